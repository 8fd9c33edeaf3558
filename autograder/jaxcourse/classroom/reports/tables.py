"""The grades as data: `grades.csv`, `owners.csv`, and `results.json` with each file's student."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from jaxcourse.classroom.credits import Credit, file_id
from jaxcourse.classroom.decisions import OWNER_COLUMNS, Ownership
from jaxcourse.classroom.grade import Grade
from jaxcourse.classroom.results import Results, as_json
from jaxcourse.classroom.sheets import GRADE_COLUMNS, for_excel

Line = tuple[Sequence[object], Mapping[str, object]]


def _table(columns: str, lines: Sequence[Line], first: Iterable[str] = ()) -> bytes:
    """Each line has the fixed columns, and then its cells in the others, by header."""
    others = list(dict.fromkeys([*first, *(header for _, more in lines for header in more)]))
    rows = ([*fixed, *map(more.get, others)] for fixed, more in lines)
    return for_excel([[*columns.split(), *others], *rows])


def _adjustments(grade: Grade) -> Iterator[str]:
    """All that stands between `automatic` and `score`, or could. The next run reads these back."""
    marks = (mark.as_flag(grade.by_hand.get(mark.name) == mark) for mark in grade.hand_marks)
    yield from sorted(marks)
    if any(file.source == grade.files[0].source for file in grade.files[1:]):
        yield f"version={file_id(grade.files[0])}"
    if grade.counted and grade.counted.as_typed is not None:
        yield f"as-typed={grade.counted.as_typed:g}"
    yield from ["unmarked"] * bool(grade.unmarked)
    if grade.override is None and grade.lateness.percent:
        yield f"penalty={grade.lateness.percent:g}%"
    if grade.override is None and grade.score not in (None, grade.automatic):
        yield f"adjusted={grade.score:.12g}"


def _grade_line(grade: Grade) -> Line:
    shown = grade.override if grade.score is None and not grade.unmatched else grade.score
    source = (
        grade.unmatched.source if grade.unmatched else "".join(f.source for f in grade.files[:1])
    )
    # The flag records the mark as written, so that a score typed over it can be told.
    flags = " ".join(grade.flags).replace("overridden", f"overridden={grade.override}")
    flags = " ".join(filter(None, [flags, *_adjustments(grade)]))
    fixed = [grade.student, grade.name, grade.chapter, grade.status, shown, grade.max_score]
    fixed += [grade.automatic, grade.override, grade.comment, flags, source]
    return fixed, {**grade.earned, **grade.kept}


def grades_sheet(grades: Sequence[Grade]) -> bytes:
    exercises = (name for grade in grades for name in grade.points)
    return _table(GRADE_COLUMNS, list(map(_grade_line, grades)), exercises)


def owners_sheet(credits: Sequence[Credit], decisions: Sequence[Ownership]) -> bytes:
    """Every file, those that need a look first. Then the decisions that fit no file now."""
    lines: list[Line] = []
    for each in sorted(
        credits, key=lambda c: (c.is_aside, bool(c.owner.students), not c.owner.flags)
    ):
        file, owner, decision = each.file, each.owner, each.decision
        fixed = [file.source, decision and decision.owner, " + ".join(owner.students)]
        fixed += [" ".join(owner.flags), " or ".join(owner.candidates), file.typed_id]
        lines.append(([*fixed, file.score, file_id(file)], decision.kept if decision else {}))
    applied = [each.decision for each in credits]
    for left in (each for each in decisions if each not in applied):
        lines.append(
            ([left.source, left.owner, "", "no-such-file", "", "", "", left.file_id], left.kept)
        )
    return _table(OWNER_COLUMNS, lines)


def annotated(results: Results, grades: Sequence[Grade], credits: Sequence[Credit]) -> bytes:
    """The added keys are for other programs, and are never read back."""
    missing = sorted({grade.student for grade in grades if grade.status == "missing"})
    data: dict[str, Any] = results.as_data() | {"missing": missing}
    entries = dict(zip((id(each.file) for each in credits), data["submissions"], strict=True))
    for credit in credits:
        students = credit.owner.students
        entries[id(credit.file)] |= {"student": "".join(students[:1]), "students": students}
        entries[id(credit.file)] |= {"repeated": False, "counted": False}
    for grade in grades:
        for file in grade.files:
            entry, is_first = entries[id(file)], file is grade.files[0]
            if entry["student"] == grade.student:
                entry |= {"name": grade.name, "repeated": "repeated" in grade.flags}
                entry |= {"counted": file is grade.counted}
                entry |= {"final_score": grade.score} if is_first else {}
                entry["late"] |= is_first and "late" in grade.flags
                entry |= (
                    {"override": grade.override} if is_first and grade.override is not None else {}
                )
    return as_json(data)
