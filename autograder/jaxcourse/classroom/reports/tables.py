"""The grades as data: `grades.csv`, and `results.json` with what became of each file."""

from collections.abc import Sequence
from typing import Any

from jaxcourse.classroom.decisions import COLUMNS
from jaxcourse.classroom.grades import Grade
from jaxcourse.classroom.results import Results, as_json
from jaxcourse.classroom.sheets import for_excel


def as_csv(grades: Sequence[Grade]) -> bytes:
    names = list(dict.fromkeys(mark.name for grade in grades for mark in grade.marks))
    rows: list[list[object]] = [[*COLUMNS.split(), *names]]
    for grade in grades:
        row: list[object] = [grade.student, grade.name, grade.chapter, grade.status, grade.score]
        row += [grade.max_score, grade.automatic, grade.override, grade.comment]
        # The flag records the mark as written, so that a score typed over it can be told.
        flags = " ".join(grade.flags).replace("overridden", f"overridden={grade.override}")
        earned = {mark.name: mark.earned for mark in grade.marks}
        source = grade.files[0].source if grade.files else None
        rows.append([*row, flags, source, *map(earned.get, names)])
    return for_excel(rows)


def annotated(results: Results, grades: Sequence[Grade], missing: Sequence[str]) -> bytes:
    """The added keys are for other programs, and are never read back."""
    data: dict[str, Any] = results.as_data() | {"missing": missing}
    entries = dict(zip(map(id, results.submissions), data["submissions"], strict=True))
    for grade in grades:
        for file in grade.files:
            entries[id(file)] |= {
                "repeated": len(grade.files) > 1,
                "counted": file is grade.counted,
            }
        if grade.files and grade.override is not None:
            entries[id(grade.files[0])]["override"] = grade.override
    return as_json(data)
