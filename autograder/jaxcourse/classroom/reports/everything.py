"""Every report, as a function of the graded files, the roster and the decisions."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from jaxcourse.classroom import credits, grades
from jaxcourse.classroom.credits import Credit
from jaxcourse.classroom.decisions import NOTES, Override, Ownership
from jaxcourse.classroom.grades import Grade
from jaxcourse.classroom.intake.mentions import Directory
from jaxcourse.classroom.reports import feedback, tables
from jaxcourse.classroom.reports.gradebook import Gradebook
from jaxcourse.classroom.reports.junit import as_junit
from jaxcourse.classroom.reports.overview import Overview
from jaxcourse.classroom.results import Results
from jaxcourse.classroom.roster import Member
from jaxcourse.messages import text


@dataclass(frozen=True)
class Inputs:
    """All that the instructor's sheets say."""

    members: Sequence[Member] = ()
    book: Gradebook | None = None
    overrides: Sequence[Override] = ()
    owners: Sequence[Ownership] = ()


@dataclass(frozen=True)
class Reports:
    """The files by name, what to tell the instructor, and whether a fault of ours cost a score."""

    files: dict[str, str | bytes]
    remarks: list[str]
    has_errors: bool


def _remarks(everyone: Sequence[Grade], unowned: Sequence[Credit]) -> Iterator[str]:
    for grade in everyone:
        who = f"{grade.student} {grade.name}".strip()
        if flags := [*([grade.status] * (grade.status in ("missing", "error"))), *grade.flags]:
            yield f"Flagged {', '.join(flags)}: {who}"
        if "regraded" in grade.flags:
            now = "none" if grade.automatic is None else f"{grade.automatic:g}"
            yield f"The mark under the override of {grade.override} has changed, to {now}: {who}"
        if NOTES in grade.kept:
            yield f"Kept under {NOTES} in grades.csv, and not applied: {who}: {grade.kept[NOTES]}"
    for each in unowned:
        why = text(f"classroom.report.flags.{each.owner.flags[0]}", "en")
        yield f"Credited to nobody: {each.file.source}: {why}"
    if unowned:
        yield "Write each such file's owner in owners.csv, and run `jaxcourse merge`."


def reports(results: Results, inputs: Inputs, lang: str) -> Reports:
    directory = Directory(inputs.members, results.handed_out)
    credited = list(credits.credits(results, directory, inputs.owners))
    everyone = grades.compute(results.work, credited, directory, inputs.overrides)
    unowned = [
        each
        for each in credited
        if not (each.owner.students or each.is_aside or "set-aside" in each.owner.flags)
    ]
    submitted = [grade for grade in everyone if grade.files]
    namesakes = Counter(student for student, _ in {(g.student, g.name) for g in submitted})
    by_student = defaultdict(list)
    for grade in submitted:
        is_shared = namesakes[grade.student] > 1
        by_student[f"{grade.student} {grade.name}" if is_shared else grade.student].append(grade)
    names = feedback.file_names(by_student)
    pages = {grade: names[key] for key, own in by_student.items() for grade in own}
    overview = Overview(results.title, everyone, unowned, lang)
    files: dict[str, str | bytes] = {
        "results.json": tables.annotated(results, everyone, credited),
        "grades.csv": tables.grades_sheet(everyone),
        "owners.csv": tables.owners_sheet(credited, inputs.owners),
        "junit.xml": as_junit(
            [each for each in credited if each.owner.students or each in unowned]
        ),
        "report.html": overview.as_page(pages),
        "summary.md": overview.as_markdown(),
        **{names[key]: feedback.as_page(own, results.title) for key, own in by_student.items()},
    }
    remarks: list[str] = []
    if inputs.book:
        files["gradebook.csv"], remarks = inputs.book.filled(everyone, results.work)
    applied = [each.decision for each in credited]
    stray = (each for each in inputs.owners if each.owner and each not in applied)
    remarks += [f"Not applied, since the file has gone or changed: {each.where}" for each in stray]
    has_errors = any(g.is_undecided for g in everyone) or any(
        c.file.status == "error" for c in unowned
    )
    return Reports(files, [*remarks, *_remarks(everyone, unowned), overview.headline()], has_errors)
