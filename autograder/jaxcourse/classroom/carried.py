"""Carries the instructor's decisions from a results folder into its next run."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from jaxcourse.classroom import decisions, memory
from jaxcourse.classroom.decisions import Override, Ownership
from jaxcourse.classroom.memory import Memory
from jaxcourse.classroom.results import Results
from jaxcourse.content import registry
from jaxcourse.errors import UsageError


def moves(before: Results | None, now: Results) -> dict[str, str]:
    """The new source of each file that is now given by way of another folder."""
    earlier = before.submissions if before else ()
    sources = {file.source for file in now.submissions}
    moved: dict[str, str] = {}
    for old in (file for file in earlier if file.digest and file.source not in sources):
        same = [
            new.source
            for new in now.submissions
            if new.digest == old.digest
            if new.source.endswith(f"/{old.source}") or old.source.endswith(f"/{new.source}")
        ]
        moved |= {old.source: same[0]} if len(same) == 1 else {}
    return moved


def _typed_grades(folder: Path) -> list[Override]:
    last, sheet = memory.recall(folder), folder / "grades.csv"
    if not sheet.exists():
        return []
    exercises = (last and last.work.points) or [each.name for each in registry.exercises()]
    return decisions.read_grades(sheet, folder / memory.FOLDER / sheet.name, exercises)


def _typed_owners(folder: Path) -> list[Ownership]:
    sheet = folder / "owners.csv"
    return (
        list(decisions.read_owners(sheet, folder / memory.FOLDER / sheet.name))
        if sheet.exists()
        else []
    )


def overrides(
    folder: Path, now: Memory, own_file: Path | None, moved: Mapping[str, str]
) -> Iterator[Override]:
    def up_to_date(each: Override) -> Override:
        chapter = now.work.title if each.chapter in now.titles else each.chapter
        return replace(each, chapter=chapter, source=moved.get(each.source, each.source))

    last, superseded = memory.recall(folder), {}
    for each in _typed_grades(folder):
        if last and not last.work.is_same(now.work) and each.chapter in ("", last.work.title):
            # It stays with the assignment that it was typed for, even one of the same title.
            again = " (earlier)" if last.work.title == now.work.title else ""
            yield replace(each, chapter=last.work.title + again, from_file=False)
        elif each.from_file and own_file:
            # What an earlier run took from that file gives way to what it says now.
            superseded[each.student] = each
            yield from [up_to_date(replace(each, score=None, comment=""))] if each.kept else []
        else:
            yield up_to_date(each)
    for each in decisions.read_overrides(own_file) if own_file else ():
        yield up_to_date(replace(each, over=superseded.get(each.student, each).over))


def owners(folder: Path, own_file: Path | None, moved: Mapping[str, str]) -> list[Ownership]:
    """Where both speak of a file, the instructor's own file wins, and the sheet's notes stay."""
    everything: dict[tuple[str, str], Ownership] = {}
    for each in _typed_owners(folder):
        each = replace(each, source=moved.get(each.source, each.source))
        everything[each.source, each.file_id] = each
    for given in decisions.read_owners(own_file) if own_file else ():
        earlier = [everything.pop(key) for key in list(everything) if key[0] == given.source]
        kept = {header: text for each in earlier for header, text in each.kept.items()}
        everything[given.source, given.file_id] = replace(given, kept=kept)
    return list(everything.values())


def require_agreement(origin: Path, out: Path) -> None:
    """Only `out`'s sheets count, so a decision that is only in `origin`'s would be passed over."""

    def decided(folder: Path) -> set[tuple[object, ...]]:
        marks = {(each.student, each.score, each.comment) for each in _typed_grades(folder)}
        return {*marks, *((each.source, each.owner) for each in _typed_owners(folder))}

    if decided(origin) - decided(out):
        problem = f"the sheets in {origin} have decisions that those in {out} lack"
        raise UsageError(f"{problem}; merge into {origin} itself, or into a new folder")
