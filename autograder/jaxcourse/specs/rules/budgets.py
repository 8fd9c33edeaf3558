"""Rules on what a program costs. They are counted, so every device gives the same verdict."""

import math
from collections.abc import Callable, Sequence
from typing import Any

from jaxcourse.specs.cases import Case, Rng, Trap
from jaxcourse.specs.exercise import Exercise
from jaxcourse.specs.rules.base import Cost, Evidence, Trial, Violation
from jaxcourse.specs.rules.programs import OnLargeInput


class Budget(OnLargeInput):
    """On the large input that `case(rng)` makes, the program costs at most `limit`, and is right.

    A program that is over its budget is never run. The `trap`'s `why` says where to look.
    """

    cause = "over-budget"
    lesson = "18_speed#counting"

    def __init__(self, limit: int, case: Callable[[Rng], Case], trap: Trap) -> None:
        self.limit, self.case, self.trap = limit, case, trap

    def spent(self, cost: Cost) -> float:
        raise NotImplementedError

    def values(self) -> dict[str, Any]:
        return {"limit": f"{self.limit:,}"}

    def trials(self, exercise: Exercise, cases: Sequence[Case], rng: Rng) -> list[Trial]:
        (large,) = exercise.prepare([self.case(rng)])
        return [Trial(large, exercise.evaluate(exercise.reference, large))]

    def judge(self, evidence: Sequence[Evidence]) -> Violation | None:
        cost = evidence[0].cost
        if (spent := self.spent(cost)) <= self.limit:
            return None
        if math.isinf(spent):
            headline, why = self.message("uncounted"), self.message("endless")
            return Violation(self.cause, why, headline=headline)
        why = self.message("why", spent=f"{spent:,.0f}", shape=cost.largest)
        return Violation(self.cause, why, self.trap.lesson, more=[self.trap.why()])


class OperationsAtMost(Budget):
    """Each number that is computed counts once, and each term of a sum or a matrix product."""

    key = "rules.operations"

    def spent(self, cost: Cost) -> float:
        return cost.operations


class EntriesAtMost(Budget):
    """The entries of the largest array that the program makes."""

    key = "rules.entries"

    def spent(self, cost: Cost) -> float:
        return math.prod(cost.largest)
