"""Who is in the class: from a plain list, a Canvas gradebook or a Moodle worksheet."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from jaxcourse.classroom.sheets import Sheet, cell
from jaxcourse.errors import UsageError

_ID_HEADERS = ("id", "student id", "student_id", "학번", "student")
_NAME_HEADERS = ("name", "full name", "이름", "성명", "전체 이름", "student")
_LATE = re.compile(r"\blate\b|늦")
_PARTICIPANT = re.compile(r"[^\W\d][^\d]*?(\d+)")


@dataclass(frozen=True)
class Member:
    """`row` is the place in the sheet. `aliases` are other ids that a file's name may carry."""

    id: str
    name: str
    row: int
    aliases: tuple[str, ...] = ()
    late: bool = False


def is_moodle(sheet: Sheet) -> bool:
    """Its headers are translated, but every row begins with a word and a participant's number."""
    if sheet.column("Identifier", "식별자") == 0:
        return True
    firsts = [cell(row, 0) for row in sheet.rows[1:] if any(row)]
    has_ids = sheet.header_row(*_ID_HEADERS) is not None
    return not has_ids and len(sheet.rows[0]) > 3 and all(map(_PARTICIPANT.fullmatch, firsts))


def _moodle_members(sheet: Sheet) -> list[Member]:
    alias = sheet.column("ID number", "학번")
    matches = ((n, row, _PARTICIPANT.fullmatch(cell(row, 0))) for n, row in enumerate(sheet.rows))
    status = sheet.column("Status", "상태")
    return [
        Member(m[1], cell(row, 1), n, (cell(row, alias),), bool(_LATE.search(cell(row, status))))
        for n, row, m in matches
        if m and n
    ]


def members(sheet: Sheet) -> list[Member]:
    top = sheet.header_row(*_ID_HEADERS)
    if is_moodle(sheet):
        found = _moodle_members(sheet)
    elif top is None:
        raise UsageError(f"{sheet.path} needs a column headed id, student or 학번")
    else:
        ids, names = sheet.column(*_ID_HEADERS, row=top), sheet.column(*_NAME_HEADERS, row=top)
        others = [sheet.column(header, row=top) for header in ("SIS User ID", "SIS Login ID")]
        found = [
            Member(cell(row, ids), cell(row, names), n, tuple(cell(row, c) for c in others))
            for n, row in enumerate(sheet.rows)
            if n > top and cell(row, ids)
        ]
    seen: dict[str, Member] = {}
    for member in found:
        if (other := seen.setdefault(member.id, member)).name != member.name:
            raise UsageError(f"{sheet.path}: {other.name} and {member.name} share id {member.id}")
    return found


def same_id(one: str, other: str) -> bool:
    """A spreadsheet drops a number's leading zeros."""
    if one.isdecimal() and other.isdecimal():
        return one.lstrip("0") == other.lstrip("0")
    return bool(one) and one.casefold() == other.casefold()


def find(student: str, from_lms: bool, roster: Sequence[Member]) -> Member | None:
    """The one member whose id the student's is, or is a word of. Never by name."""
    words = [] if from_lms else re.findall(r"\d{4,}|[A-Za-z]+\d*", student)
    # A number that is on no one's row must not fall back on a login that happens to match.
    words = [word for word in words if word.isdecimal()] or words
    tests = [
        lambda member: member.id == student,
        lambda member: same_id(member.id, student),
        lambda member: not from_lms and any(same_id(a, student) for a in member.aliases),
        lambda member: any(same_id(i, w) for i in (member.id, *member.aliases) for w in words),
    ]
    for test in tests:
        if matches := {member.id: member for member in roster if test(member)}:
            return next(iter(matches.values())) if len(matches) == 1 else None
    return None
