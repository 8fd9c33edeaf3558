"""A program as an exercise, which the checker takes like any other."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import chain
from typing import Any

import numpy as np

from jaxcourse.drills import arguments, library, near_misses, trials
from jaxcourse.drills.dice import Dice
from jaxcourse.drills.near_misses import NearMiss
from jaxcourse.drills.program import Program
from jaxcourse.messages import Message
from jaxcourse.specs import (
    Case,
    Gradient,
    NotUnrolled,
    OrderIndependent,
    Rng,
    Trap,
    UnderVmap,
    Uses,
)
from jaxcourse.specs.exercise import Exercise
from jaxcourse.specs.rules.base import Rule
from jaxcourse.specs.rules.effects import PromisesKept

_CASES_OF_A_RULE, _BATCH = 48, 3


@dataclass(frozen=True, eq=False)
class _Mistake(Trap):
    """Its `name` is its place among the program's, since one slip may fit several steps."""

    said: Message = Message("")

    def message(self, part: str, /, **values: Any) -> Message:
        return self.said


def cause_of(slip: str) -> str:
    return library.story()["slips"][slip].get("cause", "wrong-values")


def _mistakes(program: Program) -> Iterator[tuple[str, NearMiss]]:
    """Each with its cause. Those that a step's author foresaw have the better words."""
    for name, source in program.slipped("numpy", program.name):
        slip = library.story()["slips"][name]
        yield cause_of(name), NearMiss(source, Message(name, words=slip.get), slip["lesson"])
    for each in chain(near_misses.stale(program), near_misses.changed(program)):
        yield "wrong-values", each


def _lookalikes(program: Program) -> dict[Trap, trials.Function]:
    return {
        _Mistake("", str(n), cause, each.lesson, said=each.why): trials.tamed(each.source)
        for n, (cause, each) in enumerate(_mistakes(program))
    }


class _Branches(Uses):
    lesson = "07_cond#cond"


def _seed(rng: Rng) -> int:
    return int(rng.integers(2**62))


def _of_one_shape(program: Program, rng: Rng) -> list[Case]:
    dice = Dice(_seed(rng))
    return [arguments.draw(program.parameters, dice, 0) for _ in range(_CASES_OF_A_RULE)]


def _batches(program: Program, rng: Rng) -> list[Case]:
    """Several records of output, with all else in common."""
    cases = _of_one_shape(program, rng)
    groups = (cases[start : start + _BATCH] for start in range(0, len(cases), _BATCH))
    return [g[0].with_args((np.stack([c.args[0] for c in g]), *g[0].args[1:])) for g in groups]


def _rules(program: Program) -> list[Rule]:
    others = sum(not each.static for each in program.parameters.values()) - 1
    makers: dict[str, Callable[[], Rule]] = {
        "branch": lambda: _Branches("cond"),
        "not-unrolled": lambda: NotUnrolled(
            lambda rng, days: arguments.draw(program.parameters, Dice(_seed(rng)), 0, days)
        ),
        "any-order": OrderIndependent,
        "promises": PromisesKept,
        "gradient": lambda: Gradient(partial(_of_one_shape, program), None),
        "batch": lambda: UnderVmap(partial(_batches, program), (0, *[None] * others)),
    }
    return [makers[name]() for name in program.rules]


def as_exercise(program: Program, name: str) -> Exercise:
    """`name` is what the answer is called."""
    # With several ideas, a failure that nothing explains could be in any.
    lesson, *others = {part.step.lesson for part in program.parts}
    # The search takes longer than the rest of a check, and a learner checks many times.
    found = lru_cache(maxsize=4)(lambda seed: trials.telling_cases(program, Dice(seed)))
    return Exercise(
        name,
        max(part.step.topic for part in program.parts),
        trials.as_function(program.source),
        lambda rng: found(_seed(rng)),
        "" if others else lesson,
        _rules(program),
        _lookalikes(program),
        starter=program.starter(name),
    )
