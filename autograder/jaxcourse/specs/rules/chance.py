"""A rule on an answer that draws random numbers: how often things happen, over many keys."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, product
from statistics import NormalDist
from typing import Any

import numpy as np

from jaxcourse.specs import probes
from jaxcourse.specs.cases import Case, Rng, Trap
from jaxcourse.specs.exercise import CaseMaker, Exercise
from jaxcourse.specs.rules.base import Evidence, Rule, Trial, Violation

KEYS = 10_000
# The most that a right answer risks in one check. The exercises and the chapter state it.
FALSE_ALARM = 1e-9


@dataclass(frozen=True)
class Chance:
    """`event` is an expression in entries of `result`. It is shown just as it is evaluated."""

    event: str
    probability: float
    trap: Trap

    def share(self, results: np.ndarray) -> float:
        # With the keys on the last axis, `result[0]` is that entry for every key.
        return float(np.mean(eval(self.event, {"result": np.moveaxis(results, 0, -1)})))


def independent(groups: Sequence[Sequence[Chance]], trap: Trap) -> Iterator[Chance]:
    """That two events of different groups come together as often as unrelated ones do."""
    for pair in combinations(groups, 2):
        for one, other in product(*pair):
            both = f"({one.event}) & ({other.event})"
            yield Chance(both, one.probability * other.probability, trap)


def _normal(entry: str, trap: Trap) -> list[Chance]:
    """That the expression `entry` is standard normal. The first two events suit pairs."""
    below = NormalDist().cdf
    return [
        Chance(f"{entry} < 0", 0.5, trap),
        Chance(f"abs({entry}) < 0.7", 2 * below(0.7) - 1, trap),
        *(Chance(f"{entry} < {bound}", below(bound), trap) for bound in (-2, -1, 1, 2)),
    ]


def independent_normals(
    entries: Iterable[str], not_normal: Trap, related: Trap
) -> Iterator[Chance]:
    """That each of the expressions is standard normal, and no two are related."""
    groups = [_normal(entry, not_normal) for entry in entries]
    yield from (chance for group in groups for chance in group)
    yield from independent([group[:2] for group in groups], related)


def surprise(share: float, probability: float, draws: int) -> float:
    """Chernoff's bound: a surprise of `s` or more has a probability of at most `2 * exp(-s)`."""
    sides = [(share, probability), (1 - share, 1 - probability)]
    terms = (seen * math.log(seen / due) if due > 0 else math.inf for seen, due in sides if seen)
    return draws * sum(terms)


def _percent(share: float) -> str:
    return f"{100 * share:.2f}".rstrip("0").rstrip(".") + "%"


class Frequencies(Rule):
    """On `cases`, each of `chances(*args, **static)` comes true as often as it should.

    The answer takes a key first and returns one array. A failure is blamed on the earliest trap
    that has one, so give the chances of single entries before those of pairs.
    """

    key = "rules.frequencies"
    suspects = ("key-reused", "host-randomness")

    def __init__(self, cases: CaseMaker, chances: Callable[..., Iterable[Chance]]) -> None:
        self.cases, self.chances = cases, chances

    def values(self) -> dict[str, Any]:
        return {"keys": f"{KEYS:,}"}

    def trials(self, exercise: Exercise, cases: Sequence[Case], rng: Rng) -> list[Trial]:
        trials = []
        for case in exercise.prepare(self.cases(rng)):
            form = exercise.evaluate(exercise.reference, case)
            stacked = np.broadcast_to(form, (KEYS, *form.shape))
            trials.append(Trial(case, stacked, probes.over_keys, {"count": KEYS}))
        return trials

    def expectation(self, trial: Trial, actual: Any) -> Any:
        return actual

    def _tests(self, evidence: Sequence[Evidence]) -> Iterator[tuple[Case, Chance, float]]:
        for each in evidence:
            case = each.trial.case
            for chance in self.chances(*case.args, **case.static):
                yield case, chance, chance.share(each.actual)

    def examine(self, evidence: Sequence[Evidence]) -> Violation | None:
        if all((each.actual == each.actual[0]).all() for each in evidence):
            why, headline = self.message("constant"), self.message("not-random")
            return Violation("key-ignored", why, case=evidence[0].trial.case, headline=headline)
        tests = list(self._tests(evidence))
        limit = math.log(2 * len(tests) / FALSE_ALARM)
        failed = [test for test in tests if surprise(test[2], test[1].probability, KEYS) > limit]
        if not failed:
            return None
        traps = list(dict.fromkeys(chance.trap for _, chance, _ in tests))
        case, chance, share = min(
            failed,
            key=lambda test: (traps.index(test[1].trap), -abs(test[2] - test[1].probability)),
        )
        shares = {"seen": _percent(share), "due": _percent(chance.probability)}
        why, trap = self.message("why", event=chance.event, **shares), chance.trap
        return Violation(trap.cause, why, trap.lesson, case, more=[trap.why()])
