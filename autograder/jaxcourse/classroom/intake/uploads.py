"""Finds the submitted files, and whose they are."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from jaxcourse.classroom.intake.archives import Found, expand, in_folder, readable_name
from jaxcourse.classroom.intake.identity import Identity, from_lms, from_names
from jaxcourse.errors import UsageError

_PAPERWORK = re.compile(r".*\.(md|csv|tsv|toml|ya?ml|whl)|README.*|LICEN[CS]E.*", re.IGNORECASE)


@dataclass(frozen=True)
class Upload:
    identity: Identity
    file: Found

    @property
    def source(self) -> str:
        return "/".join(self.file.parts)


@dataclass(frozen=True)
class Uploads:
    """`ignored` names the files that are plainly nobody's submission."""

    uploads: list[Upload]
    ignored: list[str]


def _found_in(paths: Sequence[Path], skipped: set[Path]) -> list[Found]:
    """Each file once, named from the folder that all the paths have in common."""
    absolute = list(dict.fromkeys(Path(os.path.abspath(path)) for path in paths))
    root = Path(os.path.commonpath([p if p.is_dir() else p.parent for p in absolute]))
    found: dict[object, Found] = {}
    for path in absolute:
        parts = tuple(map(readable_name, path.relative_to(root).parts))
        inside = in_folder(path, skipped, parts) if path.is_dir() else expand(Found(parts, path))
        found |= {(each.path, each.entries): each for each in inside}
    return sorted(found.values(), key=lambda each: (each.parts, each.entries))


def find_uploads(
    paths: Sequence[Path], handed_out: Iterable[str] = (), skipped: Iterable[Path] = ()
) -> Uploads:
    for path in paths:
        if not path.exists():
            raise UsageError(f"{path} does not exist")
    found = _found_in(paths, {path.resolve() for path in skipped})
    names, nested = set(handed_out), len(paths) == 1
    named = {Path(os.path.abspath(path)) for path in paths}
    known = list(zip(found, from_lms([each.parts for each in found], names), strict=True))
    ignored = [
        each
        for each, identity in known
        if not identity and _PAPERWORK.fullmatch(each.parts[-1])
        if each.entries or each.path not in named
    ]
    work = [(each, identity) for each, identity in known if each not in ignored]
    if not work:
        raise UsageError(f"there is no notebook in {', '.join(map(str, paths))}")
    plain = iter(from_names([each.parts for each, identity in work if not identity], names, nested))
    uploads = [Upload(identity or next(plain), each) for each, identity in work]
    if paths[0].resolve().name.lower() == "late" and nested:
        uploads = [Upload(replace(each.identity, late=True), each.file) for each in uploads]
    return Uploads(uploads, ["/".join(each.parts) for each in ignored])
