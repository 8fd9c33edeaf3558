"""A Gradescope autograder: the zip, and the step inside it that writes Gradescope's results."""

import json
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from jaxcourse.classroom import results
from jaxcourse.classroom.assignment import Assignment
from jaxcourse.classroom.results import GradedFile
from jaxcourse.errors import UsageError
from jaxcourse.files import write_whole
from jaxcourse.messages import text
from jaxcourse.shipping import wheel
from jaxcourse.shipping.contents import zipped

_SETUP = """#!/usr/bin/env bash
set -euo pipefail
root="${AUTOGRADER_ROOT:-/autograder}"
python=python3
if ! python3 -c 'import sys, ensurepip; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
  python3 -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null || python=python3.11
  apt-get update
  apt-get install -y "$python" "$python-venv"
fi
"$python" -m venv "$root/venv"
wheels=("$root"/source/jaxcourse-*.whl)
"$root/venv/bin/pip" install "${wheels[0]}[grade]"
"""
_RUN = """#!/usr/bin/env bash
set -euo pipefail
root="${AUTOGRADER_ROOT:-/autograder}"
work="$(mktemp -d)"
"$root/venv/bin/jaxcourse" grade "$root/submission" --out "$work" \\
  --assignment "$root/source/assignment/assignment.toml" --seed "$(cat "$root/source/seed")" || true
"$root/venv/bin/python" -m jaxcourse.classroom.gradescope "$work/results.json" "$root/results"
"""


def autograder_zip(assignment: Assignment, seed: int) -> bytes:
    files = {"setup.sh": _SETUP.encode(), "run_autograder": _RUN.encode(), "seed": b"%d" % seed}
    files |= {wheel.name(): wheel.build()}
    files["assignment/assignment.toml"] = assignment.path.read_bytes()
    if private := assignment.private:
        if not private.resolve().is_relative_to(assignment.path.parent.resolve()):
            raise UsageError(f"{private} must be in the folder of {assignment.path}, or below it")
        inside = private.resolve().relative_to(assignment.path.parent.resolve())
        files[f"assignment/{inside.as_posix()}"] = private.read_bytes()
    return zipped(files)


def convert(files: Sequence[GradedFile]) -> dict[str, Any]:
    """Students see at once whether their file was read, and their marks after the due date."""
    shared = {"output_format": "text", "visibility": "visible"}
    # All the files are one student's, whatever their names.
    best = max((f for f in files if f.exercises), key=lambda file: file.earned, default=None)
    if best is None:
        reasons = [f"{file.source}: {file.message}" for file in files]
        again = text("classroom.feedback.resubmit", files[0].lang if files else "en")
        # Gradescope takes no result without a score.
        return shared | {"score": 0, "output": "\n".join([again, *reasons])}
    tests = [
        {
            "name": mark.name,
            "score": mark.earned,
            "max_score": mark.points,
            "status": "passed" if mark.passed else "failed",
            "output": mark.message,
            "output_format": "text",
            "visibility": "after_due_date",
        }
        for mark in best.exercises
    ]
    said = [text("classroom.feedback.file", best.lang, source=best.source), *best.notes]
    return shared | {"score": best.score, "output": "\n\n".join(said), "tests": tests}


if __name__ == "__main__":
    graded, folder = map(Path, sys.argv[1:])
    found = results.read(graded).submissions if graded.exists() else ()
    write_whole(folder / "results.json", json.dumps(convert(found), ensure_ascii=False))
