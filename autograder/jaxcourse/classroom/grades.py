"""One grade for each student, computed from the graded files, the roster and the decisions."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from jaxcourse.classroom import roster
from jaxcourse.classroom.decisions import Override
from jaxcourse.classroom.results import GradedFile
from jaxcourse.execution.marks import Mark


@dataclass(frozen=True)
class Grade:
    """A student's files for one chapter or assignment, the best first."""

    student: str
    name: str
    chapter: str
    files: tuple[GradedFile, ...] = ()
    flags: tuple[str, ...] = ()
    override: float | None = None
    comment: str = ""

    @property
    def status(self) -> str:
        return self.files[0].status if self.files else "missing"

    @property
    def counted(self) -> GradedFile | None:
        return self.files[0] if self.status == "graded" else None

    @property
    def marks(self) -> tuple[Mark, ...]:
        return self.counted.exercises if self.counted else ()

    @property
    def automatic(self) -> float | None:
        return self.counted.earned if self.counted else None

    @property
    def max_score(self) -> float | None:
        return self.counted.possible if self.counted else None

    @property
    def score(self) -> float | None:
        return self.automatic if self.override is None else self.override


def as_listed(file: GradedFile, members: Sequence[roster.Member]) -> GradedFile:
    """The file under its student's id and name on the roster."""
    member = roster.find(file.student, file.from_lms, members)
    if member is None:
        return file
    name, late = member.name or file.name, member.late or file.late
    return replace(file, student=member.id, name=name, late=late)


def _grouped(files: Sequence[GradedFile], listed: dict[str, str]) -> Iterator[Grade]:
    by_student = defaultdict(list)
    for file in files:
        by_student[file.student].append(file)
    for student, own in by_student.items():
        for chapter in sorted({each.chapter for each in own if each.exercises}) or [""]:
            ranked = sorted(
                (each for each in own if each.chapter in (chapter, "")),
                key=lambda each: (each.score is None, -each.earned, each.late),
            )
            flags = {"late": ranked[0].late, "repeated": len(ranked) > 1}
            flags["not-on-roster"] = bool(listed) and student not in listed
            raised = tuple(flag for flag, holds in flags.items() if holds)
            yield Grade(student, ranked[0].name, chapter, tuple(ranked), raised)
    yield from (Grade(each, name, "") for each, name in listed.items() if each not in by_student)


def _overridden(grade: Grade, override: Override) -> Grade:
    comment, chapter = override.comment or grade.comment, grade.chapter or override.chapter
    grade = replace(grade, comment=comment, chapter=chapter)
    if override.score is None:
        return grade
    in_range = 0 <= override.score <= (grade.counted.possible if grade.counted else override.score)
    marks = {"overridden": True, "from-file": override.from_file, "out-of-range": not in_range}
    flags = [flag for flag in grade.flags if flag not in marks]
    flags += [flag for flag, holds in marks.items() if holds]
    return replace(grade, override=override.score, flags=tuple(flags))


def _applied(override: Override, grades: list[Grade]) -> list[Grade]:
    own = [grade for grade in grades if grade.student.strip() == override.student]
    own = own or [grade for grade in grades if roster.same_id(grade.student, override.student)]
    own = [g for g in own if "" in (g.chapter, override.chapter) or g.chapter == override.chapter]
    if len(own) == 1:
        return [_overridden(grade, override) if grade is own[0] else grade for grade in grades]
    # Kept in the sheet, so that it is there when the student is graded again.
    orphan = Grade(override.student, "", override.chapter, flags=("override-unmatched",))
    return [*grades, _overridden(orphan, override)]


def compute(
    files: Sequence[GradedFile], members: Sequence[roster.Member], overrides: Sequence[Override]
) -> list[Grade]:
    grades = list(_grouped(files, {member.id: member.name for member in members}))
    submitted = {file.student for file in files}
    for override in overrides:
        member = (
            None if override.student in submitted else roster.find(override.student, False, members)
        )
        grades = _applied(replace(override, student=member.id) if member else override, grades)
    return sorted(grades, key=lambda grade: (grade.student, grade.chapter))
