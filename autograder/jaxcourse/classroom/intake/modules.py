"""The modules that a student handed in beside their notebook, and never a classmate's."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from jaxcourse.classroom.intake import paths
from jaxcourse.classroom.intake.uploads import Upload
from jaxcourse.execution import submission
from jaxcourse.execution.statements import Statement
from jaxcourse.execution.submission import Submission
from jaxcourse.files import decode

_MOST = 50


@dataclass(frozen=True)
class Script:
    """A `.py` file that an upload might import. `is_own` if it surely has the same owner."""

    upload: Upload
    is_own: bool


def scripts_for(uploads: Sequence[Upload], owners: Sequence[object]) -> list[list[Script]]:
    """For each upload, its owner's other scripts, and those in its folder that are nobody's.

    An owner is any value that one student's files share. A false one means that nobody is named.
    """
    owned, loose = defaultdict(list), defaultdict(list)
    with_notebooks = {each.file.parts[:-1] for each in uploads if ".ipynb" in each.file.parts[-1]}
    for upload, owner in zip(uploads, owners, strict=True):
        parts = upload.file.parts
        if parts[-1].endswith(".py") and owner:
            owned[owner].append(Script(upload, True))
        elif parts[-1].endswith(".py") and parts[-1][:-3].isidentifier():
            # A folder with no notebook of its own may be a package of the one above.
            for folder in {parts[:-1], parts[: -1 if parts[:-1] in with_notebooks else -2]}:
                loose[folder].append(Script(upload, False))
    return [
        [s for s in [*owned[owner], *loose[upload.file.parts[:-1]]] if s.upload is not upload]
        for upload, owner in zip(uploads, owners, strict=True)
    ]


def _places(script: Script, beside: Upload, imported: Collection[str]) -> Iterator[str]:
    """Where it may have stood in the student's own session, if they import it."""
    stamp, parts = paths.sure_stamp(script.upload.file.parts), script.upload.file.parts
    folder = beside.file.parts[:-1]
    below = parts[len(folder) :] if parts[: len(folder)] == folder else parts[-1:]
    # Canvas adds a number to a name that it has seen before.
    name = re.sub(r"-\d+(?=\.py$)", "", stamp.own[-1] if stamp else parts[-1])
    if len(below) > 1 and (below[0] in imported or name[:-3] in imported):
        yield "/".join(below)
    for module in imported if script.is_own or len(below) == 1 else ():
        # An LMS may have written something before the name.
        if name == f"{module}.py" or (script.is_own and name.endswith(f"_{module}.py")):
            yield f"{module}.py"


def with_modules(
    work: Submission, upload: Upload, scripts: Sequence[Script], exercises: Collection[str]
) -> tuple[Submission, tuple[str, ...]]:
    """The submission, begun by writing the modules that it imports; and their sources."""
    used: dict[str, Script] = {}
    pending = work.imported
    asked = set(pending)
    while pending and len(used) < _MOST:
        found = [(place, s) for s in scripts for place in _places(s, upload, pending)]
        pending = set()
        for place, script in found[:_MOST]:
            with suppress(submission.Unreadable):
                content = script.upload.file.read()
                module = submission.read(place, content) if content.strip() else None
                # A script with an answer in it is a submission, and may be a classmate's.
                if place in used or (module and not script.is_own and module.names & {*exercises}):
                    continue
                written = Statement(decode(content), 1, declares=True, writes=place)
                work, used[place] = replace(work, statements=[written, *work.statements]), script
                pending |= module.imported - asked if module else set()
        asked |= pending
    return work, tuple(dict.fromkeys(script.upload.source for script in used.values()))
