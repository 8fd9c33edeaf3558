"""What the instructor decided: marks set by hand, and comments."""

import re
from dataclasses import dataclass
from pathlib import Path

from jaxcourse.classroom.sheets import cell, number, read_sheet, unguarded
from jaxcourse.errors import UsageError

COLUMNS = "student name chapter status score max_score automatic override comment flags source"


@dataclass(frozen=True)
class Override:
    student: str
    chapter: str
    score: float | None
    comment: str
    from_file: bool = False


def read_overrides(path: Path) -> list[Override]:
    """A filled `override` cell; or a `score` that was typed over, which means the same."""
    sheet = read_sheet(path)
    top = sheet.header_row("override")
    if top is None or sheet.column("student", row=top) is None:
        raise UsageError(f"{path} needs columns headed student and override")
    overrides = []
    for line, row in enumerate(sheet.rows[top + 1 :], top + 2):
        cells = {name: cell(row, sheet.column(name, row=top)) for name in COLUMNS.split()}
        typed, written = cells["override"], re.search(r"overridden=(\S+)", cells["flags"])
        before = number(written[1] if written else cells["automatic"])
        is_as_written = number(typed) == (before if written else None) and bool(typed) == bool(
            written
        )
        if cells["score"] and number(cells["score"]) != before and is_as_written:
            typed = cells["score"]
        if typed and number(typed) is None:
            raise UsageError(f"{path}, line {line}: the override {typed!r} is not a number")
        if typed or cells["comment"]:
            student, chapter, comment = (
                unguarded(cells[n]) for n in ("student", "chapter", "comment")
            )
            overrides.append(
                Override(
                    student,
                    chapter,
                    number(typed),
                    comment,
                    "from-file" in cells["flags"] and is_as_written and number(typed) == before,
                )
            )
    return overrides
