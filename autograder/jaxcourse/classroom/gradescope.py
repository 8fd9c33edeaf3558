"""A Gradescope autograder: the zip, and the step inside it that writes Gradescope's results."""

import json
import sys
import time
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import Any

from jaxcourse.classroom import batch
from jaxcourse.classroom.assignment import Assignment, load
from jaxcourse.classroom.intake.uploads import NothingToGrade
from jaxcourse.classroom.lateness import Lateness, assess
from jaxcourse.classroom.results import GradedFile
from jaxcourse.classroom.roster import HandedIn, Member
from jaxcourse.classroom.terms import Terms
from jaxcourse.classroom.words import refusal
from jaxcourse.execution.lanes import Settings
from jaxcourse.files import write_whole
from jaxcourse.messages import text
from jaxcourse.sandbox import limits
from jaxcourse.shipping import wheel
from jaxcourse.shipping.contents import zipped

# Gradescope allows ten minutes and 768 MB unless told otherwise, and the grader needs some of each.
_SECONDS = 8 * 60
_MEMORY = 400 * limits.MEGABYTE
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
exec "$root/venv/bin/python" -P -m jaxcourse.classroom.gradescope "$root"
"""


def autograder_zip(assignment: Assignment, seed: int) -> bytes:
    files = {"setup.sh": _SETUP.encode(), "run_autograder": _RUN.encode(), "seed": b"%d" % seed}
    files |= {wheel.name(): wheel.build()}
    files["assignment/assignment.toml"] = assignment.path.read_bytes()
    if private := assignment.private:
        if not private.resolve().is_relative_to(assignment.path.parent.resolve()):
            raise refusal("private-outside", private=private, path=assignment.path)
        inside = private.resolve().relative_to(assignment.path.parent.resolve())
        files[f"assignment/{inside.as_posix()}"] = private.read_bytes()
    return zipped(files)


def lateness(metadata: Path, terms: Terms) -> Lateness:
    """By Gradescope's own time and dates, which it has for each student."""
    if not (terms.penalty and metadata.exists()):
        return Lateness()
    known = json.loads(metadata.read_bytes())
    parts = [user.get("assignment") or known["assignment"] for user in known["users"]] or [
        known["assignment"]
    ]
    due = max((part["due_date"] for part in parts), key=datetime.fromisoformat)
    names = {str(user.get(key)).casefold() for user in known["users"] for key in ("sid", "email")}
    granted = (until for who, until in terms.extensions.items() if who.casefold() in names)
    extension = datetime.fromisoformat(max(granted, default=due))
    extension = extension.replace(tzinfo=extension.tzinfo or datetime.fromisoformat(due).tzinfo)
    return assess(terms, HandedIn(known["created_at"], due=due), False, extension.isoformat())


def submitters(metadata: Path) -> list[Member]:
    """A student whose id Gradescope lacks may have typed any."""
    users = json.loads(metadata.read_bytes()).get("users", ()) if metadata.exists() else ()
    keys = [(str(user["sid"]), user.get("email") or "") for user in users if user.get("sid")]
    return [Member(each[0], (), 0, each) for each in keys] if len(keys) == len(users) else []


def convert(files: Sequence[GradedFile], lang: str, late: Lateness | None = None) -> dict[str, Any]:
    """Students see at once whether their file was read, and all else after the due date.

    Nothing that their code produced is shown before then, since it could carry out what it read.
    """
    shared = {"output_format": "text", "visibility": "visible", "stdout_visibility": "hidden"}
    best = max((f for f in files if f.exercises), key=lambda file: file.earned, default=None)
    if best is None:
        reasons = [f"{file.source}: {file.message}" for file in files]
        again = text("classroom.feedback.resubmit", files[0].lang if files else lang)
        # Gradescope takes no result without a score.
        return shared | {"score": 0, "output": "\n".join([again, *reasons])}
    later = {"output_format": "text", "visibility": "after_due_date"}
    tests: list[dict[str, Any]] = [
        {
            "name": mark.name,
            "score": mark.earned,
            "max_score": mark.points,
            "status": "passed" if mark.passed else "failed",
            "output": mark.message,
            **later,
        }
        for mark in best.exercises
    ]
    if best.notes:
        title = text("classroom.feedback.notes-title", best.lang)
        tests.append({"name": title, "output": "\n\n".join(best.notes), **later})
    said = text("classroom.feedback.file", best.lang, source=best.source)
    if best.as_typed is not None:
        said += "\n" + text("classroom.feedback.not-your-id", best.lang, id=best.typed_id)
        values = {"id": best.typed_id, "score": f"{best.as_typed:g}"}
        tests.append({"name": text("classroom.feedback.as-typed", best.lang, **values), **later})
    if late and late.percent:
        values = {"percent": f"{late.percent:g}", "before": f"{best.earned:g}"}
        tests.append({"name": text("classroom.feedback.penalty", best.lang, **values), **later})
    return shared | {
        "score": (late or Lateness()).applied(best.earned),
        "output": said,
        "tests": tests,
    }


def main(root: Path) -> None:
    """On a fault of ours it writes no results, so that Gradescope shows a failure and no mark."""
    deadline, source, results = (
        time.time() + _SECONDS,
        root / "source",
        root / "results/results.json",
    )
    results.unlink(missing_ok=True)
    chosen = load(source / "assignment/assignment.toml")
    metadata, own_files = root / "submission_metadata.json", [source, results.parent]
    members = submitters(metadata) if chosen.drills else []
    due = batch.Batch([root / "submission"], chosen, own_files, members=members, one_student=True)
    settings = Settings(
        1, int((source / "seed").read_text()), 30, memory=_MEMORY, deadline=deadline
    )
    try:
        files = batch.grade(due, settings, lambda finished, _: iter(finished)).submissions
    except NothingToGrade:
        files = ()
    if errors := [f"{file.source}: {file.message}" for file in files if file.status == "error"]:
        sys.exit("\n".join(["jaxcourse could not finish grading this, and gives no mark", *errors]))
    late = lateness(metadata, chosen.terms)
    write_whole(results, json.dumps(convert(files, chosen.lang, late), ensure_ascii=False))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
