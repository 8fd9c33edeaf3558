"""A learner's own notebooks, for `jaxcourse check`, and the results that it remembers."""

import hashlib
import json
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from jaxcourse import course
from jaxcourse.checking.result import OUR_FAULT, blank_report
from jaxcourse.content import registry
from jaxcourse.drills.sets import slots_from
from jaxcourse.errors import UsageError
from jaxcourse.execution import submission
from jaxcourse.execution.marks import Mark, Marks
from jaxcourse.files import write_whole
from jaxcourse.learner.workspace import EARLIER
from jaxcourse.messages import LANGUAGES, Message
from jaxcourse.shipping.contents import digest, package_files
from jaxcourse.specs import recorded
from jaxcourse.specs.exercise import Exercise
from jaxcourse.streams import legible

if TYPE_CHECKING:
    from jaxcourse.execution.grader import Grader

_FORMAT = 1
_SOLUTIONS = re.compile(r"(^|/)(solutions/\w\w/\d\d_\w+\.ipynb|\d\d_\w+-solutions[^/]*)$")
# These may not happen again, so they are never remembered.
_PASSING_TROUBLE = ("timeout", "crashed", "program-failed", OUR_FAULT)
_NO_MISTAKES = (None, "not-started", "missing", "renamed", *_PASSING_TROUBLE)


@dataclass(frozen=True)
class _Remembered:
    format: int
    key: str
    entry: Marks
    mistakes: dict[str, str] = field(default_factory=dict)


@cache
def _checker_digest() -> bytes:
    return digest(package_files()).encode()


@dataclass(frozen=True)
class OwnNotebook:
    """It `is_named` if the command was given this very file, and not its folder.

    A handout has its title for a `chapter`.
    """

    path: Path
    work: submission.Submission
    chapter: str
    is_named: bool

    @property
    def is_handout(self) -> bool:
        return self.chapter not in registry.chapter_names() or bool(self.work.assignment)

    @property
    def _record(self) -> Path:
        return self.path.parent / ".jaxcourse" / f"{self.path.name}.json"

    def _key(self) -> str:
        """Covers its code, the modules beside it and the checker. Outputs do not count."""
        code = [
            self.work.lang,
            self.work.assignment,
            self.work.listed,
            *((each.source, each.line, each.writes, each.checks) for each in self.work.statements),
        ]
        modules = map(Path.read_bytes, sorted(self.path.parent.glob("*.py")))
        return hashlib.sha256(
            b"".join([repr(code).encode(), _checker_digest(), *modules])
        ).hexdigest()

    def _untouched(self) -> Marks | None:
        lang = self.work.lang
        paths = (course.ROOT / "exercises" / each / f"{self.chapter}.ipynb" for each in LANGUAGES)
        handed_out = (submission.read(path.name, path.read_bytes()).statements for path in paths)
        if self.work.statements not in handed_out:
            return None
        names = [each.name for each in registry.chapter(self.chapter).exercises]
        return Marks(
            lang, tuple(Mark.of(n, "not-started", blank_report(n, lang), 1) for n in names)
        )

    def _recall(self) -> _Remembered | None:
        with suppress(OSError, ValueError, msgspec.ValidationError):
            record = msgspec.convert(json.loads(self._record.read_bytes()), _Remembered)
            return record if record.format == _FORMAT else None
        return None

    def known_marks(self) -> Marks | None:
        """Those that can be had without running it."""
        with suppress(OSError):
            if (record := self._recall()) and record.key == self._key():
                return record.entry
        return None if self.is_handout else self._untouched()

    def mistakes(self, marks: Marks) -> dict[str, str]:
        """Each exercise that fails now or once did, and the section that its failure pointed to."""
        record = self._recall()
        failed = (each for each in marks.exercises if each.cause not in _NO_MISTAKES)
        return (record.mistakes if record else {}) | {m.name: m.lesson for m in failed if m.lesson}

    def remember(self, marks: Marks) -> None:
        if all(mark.cause not in _PASSING_TROUBLE for mark in marks.exercises):
            # A folder that cannot be written is only checked more slowly.
            with suppress(OSError):
                record = _Remembered(_FORMAT, self._key(), marks, self.mistakes(marks))
                write_whole(self._record, json.dumps(msgspec.to_builtins(record)))


@cache
def _handed_out(packed: str, listed: tuple[str, ...], student: str) -> tuple[str, list[Exercise]]:
    """The title and the exercises. A handout of the first release only lists the course's."""
    try:
        own = (
            recorded.unpack(packed) if packed else recorded.HandedOut(", ".join(listed), listed, {})
        )
        drills = {name: slot.exercise(student) for name, slot in slots_from(own.drills).items()}
        theirs = {**own.own, **drills}
        return own.title, [theirs.get(name) or registry.named(name) for name in own.names]
    except ValueError as error:
        raise submission.Unreadable("bad-handout", error=str(error)) from None


def _title(work: submission.Submission) -> str:
    is_handout = work.assignment or work.listed
    return (
        _handed_out(work.assignment, work.listed, work.typed_id)[0]
        if is_handout
        else work.chapter()
    )


def grade(grader: "Grader", notebook: OwnNotebook) -> Marks:
    if notebook.is_handout:
        work = notebook.work
        exercises = _handed_out(work.assignment, work.listed, work.typed_id)[1]
    else:
        exercises = registry.chapter(notebook.chapter).exercises
    points = dict.fromkeys(exercises, 1)
    return grader.grade(notebook.work, points, notebook.path.resolve().parent)


@dataclass(frozen=True)
class Unread:
    path: Path
    reason: Message

    def is_only_copy(self, notebooks: Sequence[OwnNotebook]) -> bool:
        """Whether its name is that of a chapter which has no other."""
        lacking = set(registry.chapter_names()) - {each.chapter for each in notebooks}
        return self.path.name.startswith(tuple(lacking))


def _read(path: Path, is_named: bool) -> OwnNotebook | Unread | None:
    """A folder may hold other notebooks too, and one that cannot be read stops nothing."""
    work = None
    try:
        work = submission.read(path.name, path.read_bytes())
        work = replace(work, lang=legible(work.lang))
        is_wanted = is_named or not work.is_chapter
        return OwnNotebook(path, work, _title(work), is_named) if is_wanted else None
    except submission.Unreadable as error:
        if is_named:
            raise UsageError(f"{path}: {error}") from None
        return None if work and not work.assignment else Unread(path, error.message)
    except OSError as error:
        if is_named:
            raise
        return Unread(path, Message("classroom.unreadable.cannot-open", {"error": error.strerror}))


def _is_own_work(path: Path) -> bool:
    """Not a hidden file, a copy that was set aside, or the course's solutions."""
    is_apart = any(part[0] == "." or part == EARLIER for part in path.parts)
    return not (is_apart or _SOLUTIONS.search(path.as_posix()))


def own_notebooks(paths: Sequence[Path]) -> tuple[list[OwnNotebook], list[Unread]]:
    found = []
    for path in paths:
        if not path.exists():
            raise UsageError(f"{path} does not exist")
        for each in sorted(path.rglob("*.ipynb")) if path.is_dir() else [path]:
            if each == path or _is_own_work(each.relative_to(path)):
                found.append(_read(each, is_named=each == path))
    notebooks = [each for each in found if isinstance(each, OwnNotebook)]
    unread = [each for each in found if isinstance(each, Unread)]
    if not notebooks:
        reasons = (f"\n{each.path}: {each.reason.render('en')}" for each in unread)
        places = ", ".join(map(str, paths))
        raise UsageError(f"there is no exercise notebook in {places}{''.join(reasons)}")
    return sorted(notebooks, key=lambda notebook: notebook.chapter), unread
