"""Every file of a results folder, as a function of what was graded, who is who, and overrides."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from jaxcourse.classroom import grades
from jaxcourse.classroom.decisions import Override
from jaxcourse.classroom.reports import feedback, tables
from jaxcourse.classroom.reports.gradebook import Gradebook
from jaxcourse.classroom.reports.junit import as_junit
from jaxcourse.classroom.reports.overview import Overview
from jaxcourse.classroom.results import Results
from jaxcourse.classroom.roster import Member


@dataclass(frozen=True)
class Reports:
    """The files by their names, and what the instructor should be told."""

    files: dict[str, str | bytes]
    remarks: list[str]


def reports(
    results: Results,
    members: Sequence[Member],
    overrides: Sequence[Override],
    book: Gradebook | None,
    lang: str,
) -> Reports:
    listed = tuple(grades.as_listed(file, members) for file in results.submissions)
    results, everyone = (
        replace(results, submissions=listed),
        grades.compute(listed, members, overrides),
    )
    by_student = defaultdict(list)
    for grade in everyone:
        if grade.files:
            by_student[grade.student].append(grade)
    absent = sorted({member.id for member in members} - by_student.keys())
    pages = feedback.file_names(by_student)
    overview = Overview(results.title, everyone, lang)
    files: dict[str, str | bytes] = {
        "results.json": tables.annotated(results, everyone, absent),
        "grades.csv": tables.as_csv(everyone),
        "junit.xml": as_junit(listed),
        "report.html": overview.as_page(pages),
        "summary.md": overview.as_markdown(),
        **{pages[s]: feedback.as_page(own, results.title) for s, own in by_student.items()},
    }
    remarks = []
    if book:
        files["gradebook.csv"], remark = book.filled(everyone)
        remarks.append(remark)
    for grade in everyone:
        if flags := [*(["missing"] if grade.student in absent else []), *grade.flags]:
            remarks.append(f"Flagged {', '.join(flags)}: {grade.student} {grade.name}")
    return Reports(files, [*remarks, overview.headline()])
