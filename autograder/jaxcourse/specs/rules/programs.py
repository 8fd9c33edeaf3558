"""Rules on the compiled program: its size, its constructs, and how often it is compiled."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from jaxcourse.diagnosis.compilations import sentences
from jaxcourse.messages import Message
from jaxcourse.specs import probes
from jaxcourse.specs.cases import Case, Rng, Trap
from jaxcourse.specs.exercise import CaseMaker, Exercise
from jaxcourse.specs.rules.base import CONSTRUCTS, Evidence, Rule, Trial, Violation


class OnLargeInput(Rule):
    """It also tries an input far larger than the cases, where the answer must still be right."""

    def blame(self, trial: Trial, actual: Any) -> Violation:
        why, headline = "check.why.wrong-values", "rules.not-unrolled.wrong-when-long"
        return Violation("wrong-values", Message(why), headline=Message(headline))


class NotUnrolled(OnLargeInput):
    """The program grows at most logarithmically. `case(rng, n)` makes an input of size `n`.

    The sizes are 8, 32 and 128, and the answer must be right at the last.

    >>> rule = NotUnrolled(lambda rng, n: Case(floats(rng, n)))
    """

    key = "rules.not-unrolled"
    cause = "unrolled-loop"
    lesson = "08_loops#unrolling"
    SIZES = (8, 32, 128)
    # A library may take a longer route on longer input; a loop adds 96 steps or more.
    _SLACK = 16

    def __init__(self, case: Callable[[Rng, int], Case]) -> None:
        self.case = case

    def stated(self) -> Message:
        return self.message("stated")

    def trials(self, exercise: Exercise, cases: Sequence[Case], rng: Rng) -> list[Trial]:
        *smaller, largest = exercise.prepare(self.case(rng, size) for size in self.SIZES)
        return [
            *map(Trial, smaller),
            Trial(largest, exercise.evaluate(exercise.reference, largest)),
        ]

    def judge(self, evidence: Sequence[Evidence]) -> Violation | None:
        small, medium, large = (each.outline.operations for each in evidence)
        # Four times the input adds as much again if growth is logarithmic, and fourfold if linear.
        allowed = 2 * max(medium - small, 0) + self._SLACK
        if medium <= small and "loop" in evidence[-1].outline.constructs:
            # A loop over batches has its body twice, once there is a whole batch and a remainder.
            allowed += 2 * medium
        if large - medium <= allowed:
            return None
        sizes = {"small": self.SIZES[0], "large": self.SIZES[-1]}
        return Violation(self.cause, self.message("grows", few=small, many=large, **sizes))


class _AboutConstruct(Rule):
    cause = "wrong-construct"

    def __init__(self, construct: str, trap: Trap | None = None) -> None:
        if construct not in CONSTRUCTS.values():
            known = ", ".join(sorted(set(CONSTRUCTS.values())))
            raise ValueError(f"no construct {construct!r}; choose among {known}")
        self.construct, self.trap = construct, trap

    def values(self) -> dict[str, Any]:
        return {"construct": Message(f"rules.constructs.{self.construct}")}

    def trials(self, exercise: Exercise, cases: Sequence[Case], rng: Rng) -> list[Trial]:
        # The largest alone: an answer may well take a short cut on a tiny or special input.
        return [Trial(max(cases, key=lambda case: (case.trap is None, case.size)))]

    def _violation(self) -> Violation:
        if self.trap:
            return Violation(self.trap.cause, self.trap.why(), self.trap.lesson)
        return Violation(self.cause, self.message("why"))


class Uses(_AboutConstruct):
    """The program has a `construct`: "cond", "loop", "sort", "scatter", "select" or "matmul".

    A `trap` replaces the general reason with its own `why`.

    >>> rule = Uses("cond")
    """

    key = "rules.uses"

    def judge(self, evidence: Sequence[Evidence]) -> Violation | None:
        return None if self.construct in evidence[0].outline.constructs else self._violation()


class Avoids(_AboutConstruct):
    """The program lacks a `construct`. The arguments are those of `Uses`.

    Integer indexing has a "select" of its own, and some `jnp` functions have a "loop".

    >>> rule = Avoids("sort")
    """

    key = "rules.avoids"

    def judge(self, evidence: Sequence[Evidence]) -> Violation | None:
        return self._violation() if self.construct in evidence[0].outline.constructs else None


def what_changed(facts: Mapping[str, Any]) -> list[Message]:
    """Why programs were compiled again, from the facts of `probes.compiled_by`."""
    places = [Message("compilations.call", {"number": int(n)}) for n in facts["in_call"]]
    return list(sentences(facts["repeats"], places))


class CompilesAtMost(Rule):
    """Called without `jit` on each of `calls` in turn, the answer compiles 1 to `limit` programs.

    For an `eager` exercise. `calls(rng)` yields cases, whose arguments arrive as NumPy arrays, or
    Python numbers where 0-d. Each `jnp` call outside `jit` counts. A failure links to `lesson`.

    >>> rule = CompilesAtMost(1, lambda rng: [Case(floats(rng, n)) for n in (2, 3, 5)])
    """

    key = "rules.compilations"

    def __init__(
        self,
        limit: int,
        calls: CaseMaker,
        lesson: str = "04_tracing#recompiling",
    ) -> None:
        self.limit, self.calls, self.lesson = limit, calls, lesson

    def values(self) -> dict[str, Any]:
        return {"limit": self.limit}

    def trials(self, exercise: Exercise, cases: Sequence[Case], rng: Rng) -> list[Trial]:
        calls = exercise.prepare(self.calls(rng))
        together = Case(*(call.args for call in calls))
        options = {"keywords": [call.static for call in calls]}
        return [Trial(together, view=probes.count_compilations, options=options, observe=True)]

    def judge(self, evidence: Sequence[Evidence]) -> Violation | None:
        names = [str(name)[:40] for name in evidence[0].facts["compiled"]]
        if not names:
            return Violation("never-compiled", self.message("never"), headline=self.message("none"))
        if len(names) <= self.limit:
            return None
        listed = ", ".join(f"`{n}` × {names.count(n)}" for n in list(dict.fromkeys(names))[:5])
        calls = len(evidence[0].trial.case.args)
        why = self.message("why", calls=calls, count=len(names), names=listed)
        return Violation("recompile", why, more=what_changed(evidence[0].facts))
