"""Lists and reads the files in folders and zips. A zip is read in memory, and never unpacked."""

import io
import lzma
import os
import re
import unicodedata
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO

from jaxcourse.execution.submission import Unreadable, too_large
from jaxcourse.files import encoding_of
from jaxcourse.sandbox import limits

_UTF8_FLAG = 0x800
_CLUTTER = re.compile(
    r"\.[^.].*|__MACOSX|__pycache__|Thumbs\.db|desktop\.ini|~\$.*|venv|site-packages|node_modules"
)
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, lzma.LZMAError),
    *(EOFError, RuntimeError, OverflowError, ValueError, OSError),
)


@dataclass(frozen=True)
class Found:
    """A file. `parts` is its path as people read it, and `entries` leads to it through zips."""

    parts: tuple[str, ...]
    path: Path
    entries: tuple[int, ...] = ()
    problem: Unreadable | None = None

    def read(self) -> bytes:
        """At most one byte more than the limit, which is enough to refuse the file."""
        if self.problem:
            raise self.problem
        try:
            with ExitStack() as stack:
                return self._open(stack).read(limits.FILE_BYTES + 1)
        except _DAMAGE as error:
            raise _damaged(error, bool(self.entries)) from None

    def _open(self, stack: ExitStack) -> IO[bytes]:
        if not self.entries:
            return stack.enter_context(self.path.open("rb"))
        archive = stack.enter_context(replace(self, entries=self.entries[:-1]).as_zip())
        entry = archive.infolist()[self.entries[-1]]
        # Python unpacks the rarer methods without a bound on memory.
        if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise ValueError("it uses an unusual compression method")
        if entry.file_size > limits.FILE_BYTES:
            raise too_large()
        return stack.enter_context(archive.open(entry))

    def as_zip(self) -> zipfile.ZipFile:
        return zipfile.ZipFile(io.BytesIO(self.read()) if self.entries else self.path)


def _damaged(error: Exception, in_zip: bool) -> Unreadable:
    if "password" in str(error):
        return Unreadable("password")
    return Unreadable("bad-zip" if in_zip else "cannot-open", error=str(error)[:200])


def _decode_names(names: Sequence[bytes]) -> list[str]:
    """One encoding for them all, since some Korean Windows names are valid UTF-8 too."""
    encoding = encoding_of(b"/".join([b"", *names]), "cp437")
    return [name.decode(encoding, "replace") for name in names]


def _entry_names(entries: Sequence[zipfile.ZipInfo]) -> list[str]:
    unmarked = [e.filename.encode("cp437", "replace") for e in entries if not _is_marked(e)]
    decoded = iter(_decode_names(unmarked))
    return [entry.filename if _is_marked(entry) else next(decoded) for entry in entries]


def _is_marked(entry: zipfile.ZipInfo) -> bool:
    # From Python 3.12, a name may also come from an extra field, already decoded.
    return bool(entry.flag_bits & _UTF8_FLAG) or entry.filename != entry.orig_filename


def readable_name(name: str) -> str:
    """macOS spells Hangul letter by letter, and an unzipped Windows name may not be UTF-8."""
    return unicodedata.normalize("NFC", _decode_names([os.fsencode(name)])[0])


def _entries(archive: Found) -> Iterator[tuple[Found, int]]:
    """Each file that the zip itself lists, and its size."""
    if len(archive.entries) >= limits.ARCHIVE_DEPTH:
        raise Unreadable("zip-too-deep")
    try:
        with archive.as_zip() as opened:
            entries = opened.infolist()
    except _DAMAGE as error:
        raise _damaged(error, in_zip=True) from None
    for position, name in enumerate(_entry_names(entries)):
        steps = re.split(r"[\\/]", unicodedata.normalize("NFC", name))
        parts = tuple(step for step in steps if step not in ("", ".", ".."))
        if parts and steps[-1] and not any(map(_CLUTTER.fullmatch, parts)):
            found = Found(archive.parts + parts, archive.path, (*archive.entries, position))
            yield found, entries[position].file_size


def _is_zip(found: Found) -> bool:
    return found.parts[-1].lower().endswith(".zip")


def _require_within_limits(found: Sequence[Found], size: int) -> None:
    scripts = sum(each.parts[-1].endswith((".py", ".ipynb", ".zip")) for each in found)
    too_many = len(found) > limits.ARCHIVE_ENTRIES or scripts > limits.ARCHIVE_SCRIPTS
    if too_many or size > limits.UNPACKED_BYTES:
        counts = {"count": limits.ARCHIVE_ENTRIES, "scripts": limits.ARCHIVE_SCRIPTS}
        raise Unreadable("zip-too-large", size=limits.UNPACKED_BYTES // limits.MEGABYTE, **counts)


def _in_one_upload(archive: Found) -> list[Found]:
    """All that a zip inside another holds, however deep, counted together."""
    found: list[Found] = []
    pending, size = [archive], 0
    while pending:
        current = pending.pop()
        try:
            inside = dict(_entries(current))
        except Unreadable as problem:
            inside = {replace(current, problem=problem): 0}
        for each in inside:
            (pending if _is_zip(each) and not each.problem else found).append(each)
        size += sum(inside.values())
        _require_within_limits([*found, *pending], size)
    return found


def expand(found: Found, is_the_class: bool = False) -> list[Found]:
    """The file itself, or what it holds if it is a zip.

    A zip on disk may be a whole class's, so what is inside each zip in it counts only there.
    """
    if not _is_zip(found):
        return [found]
    try:
        if found.entries:
            inside = _in_one_upload(found)
        else:
            listed = [entry for entry, _ in _entries(found)]
            _require_within_limits([] if is_the_class else listed, 0)
            inside = [each for entry in listed for each in expand(entry)]
    except Unreadable as problem:
        return [replace(found, problem=problem)]
    return inside or [replace(found, problem=Unreadable("empty"))]


def in_folder(folder: Path, skipped: set[Path], parts: tuple[str, ...] = ()) -> Iterator[Found]:
    for path in sorted(folder.iterdir()):
        found = Found((*parts, readable_name(path.name)), path)
        if _CLUTTER.fullmatch(path.name) or (not path.is_symlink() and path.resolve() in skipped):
            continue
        # A link in a student's repository could point at someone else's answer.
        if path.is_symlink() or not (path.is_dir() or path.is_file()):
            yield replace(found, problem=Unreadable("link"))
        elif path.is_dir():
            yield from in_folder(path, skipped, found.parts)
        else:
            yield from expand(found)
