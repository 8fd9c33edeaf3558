"""One student's grade for one piece of work: the marks that count, and what they add up to."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from jaxcourse.classroom.credits import GRADE_AGAIN
from jaxcourse.classroom.decisions import EXCUSED, Override, Score
from jaxcourse.classroom.hand_marks import HandMark
from jaxcourse.classroom.lateness import Lateness
from jaxcourse.classroom.results import GradedFile, Work
from jaxcourse.execution.marks import Mark

# An error comes first: the file that could not be graded may have been the best.
_RANK = {"error": 0, "graded": 1, "unreadable": 2}


def answer_digest(file: GradedFile, name: str) -> str:
    """A mark that a person gave goes with the answer, into any file that has the same."""
    if name not in file.answers:
        return ""
    return hashlib.sha256(file.answers[name].encode(errors="replace")).hexdigest()[:8]


@dataclass(frozen=True, eq=False)
class Grade:
    """A student's files for one chapter or assignment, the one that counts first.

    Each file has its entry in `latenesses`. `unmatched` is an override that fits no grade. It is
    kept in the sheet, and applied to nothing.
    """

    student: str
    name: str
    chapter: str
    files: tuple[GradedFile, ...] = ()
    flags: tuple[str, ...] = ()
    override: Score | None = None
    comment: str = ""
    kept: Mapping[str, str] = field(default_factory=dict)
    unmatched: Override | None = None
    work: Work = field(default_factory=lambda: Work(""))
    hand_marks: tuple[HandMark, ...] = ()
    latenesses: tuple[Lateness, ...] = ()

    def _rank(self) -> tuple[float, ...]:
        """An answer that has no mark yet is taken at its full points, so that it gets one."""
        waiting = sum(points for name, points in self.points.items() if name not in self.earned)
        late, file = self.lateness, self.files[0]
        best = late.applied((self.so_far or 0) + waiting)
        return _RANK[self.status], -best, bool(waiting), late.percent, late.is_late, -file.round

    def ranked(self) -> "Grade":
        """With its best file first, after the penalty and the marks given by hand."""
        pairs = zip(self.files, self.latenesses, strict=True)
        alone = sorted(
            (replace(self, files=(f,), latenesses=(t,)) for f, t in pairs), key=Grade._rank
        )
        late = alone[0].lateness if alone else Lateness()
        rest = (flag for flag in self.flags if flag not in ("late", *self.lateness.flags))
        return replace(
            self,
            files=tuple(each.files[0] for each in alone),
            latenesses=tuple(each.lateness for each in alone),
            flags=(*["late"] * late.is_late, *rest, *late.flags),
        )

    @property
    def lateness(self) -> Lateness:
        return self.latenesses[0] if self.latenesses else Lateness()

    @property
    def status(self) -> str:
        return self.files[0].status if self.files else "" if self.unmatched else "missing"

    @property
    def state(self) -> str:
        """The status, with a file that waits for its new owner's drills told from a fault."""
        return GRADE_AGAIN if self.status == "error" and GRADE_AGAIN in self.flags else self.status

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
    def points(self) -> dict[str, float]:
        judged = {mark.name: mark.points for mark in self.marks}
        return (judged or self.work.points) | self.work.questions

    def _applies(self, mark: HandMark) -> bool:
        digest = answer_digest(self.files[0], mark.name) if self.files else ""
        return mark.answer in ("", digest)

    @property
    def by_hand(self) -> dict[str, HandMark]:
        return {mark.name: mark for mark in self.hand_marks if self._applies(mark)}

    @property
    def earned(self) -> dict[str, float]:
        """By exercise and question. A question that was left blank needs no marking."""
        answers = self.counted.answers if self.counted else {}
        blank = {name: 0 for name in self.work.questions if answers.get(name) == ""}
        given = {name: mark.points for name, mark in self.by_hand.items()}
        return {**blank, **{mark.name: mark.earned for mark in self.marks}, **given}

    @property
    def _is_begun(self) -> bool:
        return not self.unmatched and bool(self.counted or self.by_hand.keys() & self.points.keys())

    @property
    def unmarked(self) -> list[str]:
        """What a person has yet to mark before there is a score."""
        is_waiting = self._is_begun and self.override is None
        return [name for name in self.points if is_waiting and name not in self.earned]

    @property
    def so_far(self) -> float | None:
        """Before any penalty or override."""
        total = sum(mark for name, mark in self.earned.items() if name in self.points)
        return round(total, 6) if self._is_begun else None

    @property
    def max_score(self) -> float | None:
        return round(sum(self.points.values()), 6) if self._is_begun else None

    @property
    def score(self) -> float | None:
        if self.unmatched or self.override == EXCUSED:
            return None
        if self.override is not None:
            return self.override
        return None if self.so_far is None or self.unmarked else self.lateness.applied(self.so_far)

    @property
    def is_undecided(self) -> bool:
        """It has no score because of a fault of ours."""
        return self.status == "error" and self.override is None and self.score is None
