"""Every report, as a function of the graded files, the roster and the decisions."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby

from jaxcourse.classroom import credits, grades
from jaxcourse.classroom.credits import Credit
from jaxcourse.classroom.decisions import Override, Ownership
from jaxcourse.classroom.grade import Grade
from jaxcourse.classroom.intake import paths
from jaxcourse.classroom.intake.mentions import Directory
from jaxcourse.classroom.lateness import Clock
from jaxcourse.classroom.reports import answers, feedback, returns, tables
from jaxcourse.classroom.reports.changes import COLUMNS, Change, changes
from jaxcourse.classroom.reports.gradebook import Gradebook
from jaxcourse.classroom.reports.junit import as_junit
from jaxcourse.classroom.reports.overview import Overview
from jaxcourse.classroom.results import Results
from jaxcourse.classroom.roster import HandedIn, Member
from jaxcourse.classroom.rows import NOTES, Row
from jaxcourse.classroom.sheets import for_excel
from jaxcourse.classroom.terms import Terms
from jaxcourse.classroom.words import say, spoken
from jaxcourse.messages import text
from jaxcourse.streams import legible


@dataclass(frozen=True)
class Inputs:
    """All that the instructor's sheets say, and have said `before`. `seen` is a `Clock`'s."""

    members: Sequence[Member] = ()
    book: Gradebook | None = None
    overrides: Sequence[Override] = ()
    owners: Sequence[Ownership] = ()
    seen: Mapping[str, HandedIn] = field(default_factory=dict)
    before: Sequence[Row] = ()


@dataclass(frozen=True)
class Reports:
    """The files by name, what to tell the instructor, and whether a fault of ours cost a score."""

    files: dict[str, str | bytes]
    remarks: list[str]
    has_errors: bool
    grades: Sequence[Grade] = ()
    seen: Mapping[str, HandedIn] = field(default_factory=dict)
    unowned: int = 0


# These are about the LMS's times, and their names alone would not say what to do.
_SPELT_OUT = (
    "days-unknown",
    "extension-unchecked",
    "time-outdated",
    "time-illegible",
    "newer-upload",
    "time-missing",
    "time-shared",
)
_ADVISED = (credits.OTHER_DRILLS, "shared-id", credits.GRADE_AGAIN)


def _shown(mark: float | None) -> str:
    return say("none") if mark is None else f"{mark:g}"


def _flag(name: str) -> str:
    return text(f"classroom.report.flags.{name}", spoken())


def _remarks(everyone: Sequence[Grade], unowned: Sequence[Credit]) -> Iterator[str]:
    for grade in everyone:
        who = f"{grade.student} {grade.name}".strip()
        flags = [*([grade.state] * (grade.state in ("missing", "error"))), *grade.flags]
        if plain := [flag for flag in flags if flag not in _SPELT_OUT]:
            yield say(
                "flagged",
                flags=", ".join(plain if spoken() == "en" else map(_flag, plain)),
                who=who,
            )
        yield from (f"{who}: {_flag(flag)}" for flag in flags if flag in _SPELT_OUT)
        for file in (f for f in grade.files if f.score is not None and f.as_typed is not None):
            marks = {"own": _shown(file.score), "typed": _shown(file.as_typed)}
            yield say("as-typed", who=who, source=file.source, id=file.typed_id, **marks)
        if "regraded" in grade.flags:
            yield say("regraded", override=grade.override, now=_shown(grade.automatic), who=who)
        if held := sorted({mark.name for mark in grade.hand_marks} - grade.by_hand.keys()):
            yield say("held", names=", ".join(held), who=who)
        if NOTES in grade.kept:
            yield say("kept-as-notes", who=who, notes=grade.kept[NOTES])
    raised = {flag for grade in everyone for flag in grade.flags}
    yield from (say(f"{flag}-advice") for flag in _ADVISED if flag in raised)
    for each in unowned:
        yield say("unowned", source=each.file.source, why=_flag(each.owner.flags[0]))
    yield from [say("unowned-advice")] * bool(unowned)
    for name, count in Counter(name for grade in everyone for name in grade.unmarked).items():
        yield say("to-mark", name=name, count=count, page=answers.path(name))


def _on_the_terms(terms: Terms, everyone: Sequence[Grade], clock: Clock) -> Iterator[str]:
    students = {grade.student for grade in everyone}
    yield from (say("extension-unused", who=who) for who in clock.extensions.keys() - students)
    stamps = (paths.sure_stamp(file.parts) for grade in everyone for file in grade.files)
    is_canvas = any(stamp and stamp.lms == "canvas" for stamp in stamps)
    has_times = any(grade.lateness.days is not None for grade in everyone)
    yield from [say("no-times")] * bool(terms.penalty and not (has_times or is_canvas))


def _changed(changed: Sequence[Change]) -> Iterator[str]:
    for (student, name), own in groupby(changed, key=lambda change: change[:2]):
        marks = (f"{mark} {old:g} → {_shown(new)}" for _, _, mark, old, new in own)
        yield say("changed", who=f"{student} {name}".strip(), marks=", ".join(marks))


def reports(results: Results, inputs: Inputs, lang: str) -> Reports:
    directory = Directory(inputs.members, results.handed_out)
    credited = list(credits.credits(results, directory, inputs.owners))
    clock = Clock(results.terms, directory, inputs.seen)
    everyone = grades.compute(results.work, credited, directory, inputs.overrides, clock)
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
        **answers.pages(results, everyone, lang),
    }
    drawn = {names[key]: feedback.as_page(own, results.title) for key, own in by_student.items()}
    archives, left = returns.zips({grade: drawn[name] for grade, name in pages.items()}, directory)
    files |= {**drawn, **archives}
    remarks: list[str] = []
    if inputs.book:
        files["gradebook.csv"], remarks = inputs.book.filled(everyone, results.work)
    if changed := list(changes(inputs.before, everyone)):
        files["changes.csv"] = for_excel([COLUMNS, *changed])
    applied = [each.decision for each in credited]
    stray = (each for each in inputs.owners if each.owner and each not in applied)
    remarks += [say("owner-not-applied", where=each.where) for each in stray]
    remarks += [*_changed(changed), *_remarks(everyone, unowned)]
    remarks += _on_the_terms(results.terms, everyone, clock)
    remarks += [say("not-in-the-zip", students=", ".join(left))] * bool(left)
    has_errors = any(g.is_undecided for g in everyone) or any(
        c.file.status == "error" for c in unowned
    )
    remarks.append(replace(overview, lang=legible(lang)).headline())
    return Reports(files, remarks, has_errors, everyone, clock.seen, len(unowned))
