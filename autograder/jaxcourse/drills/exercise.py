"""A program as an exercise, which the checker takes like any other."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any

import numpy as np

from jaxcourse.drills import arguments, library, trials
from jaxcourse.drills.dice import Dice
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

_CASES_OF_A_RULE, _BATCH = 48, 3


@dataclass(frozen=True)
class _Slip(Trap):
    """`place` tells apart the steps of one program in which it can be made."""

    place: int = 0

    def message(self, part: str, /, **values: Any) -> Message:
        return Message(self.name, values, library.story()["slips"][self.name].get)


def cause_of(slip: str) -> str:
    return library.story()["slips"][slip].get("cause", "wrong-values")


def _lookalikes(program: Program) -> dict[Trap, trials.Function]:
    found: dict[Trap, trials.Function] = {}
    for place, (name, source) in enumerate(program.slipped("numpy", program.name)):
        lesson = library.story()["slips"][name]["lesson"]
        found[_Slip("", name, cause_of(name), lesson, place=place)] = trials.as_function(source)
    return found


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
        "branch": lambda: Uses("cond"),
        "not-unrolled": lambda: NotUnrolled(
            lambda rng, days: arguments.draw(program.parameters, Dice(_seed(rng)), 0, days)
        ),
        "any-order": OrderIndependent,
        "gradient": lambda: Gradient(partial(_of_one_shape, program), None),
        "batch": lambda: UnderVmap(partial(_batches, program), (0, *[None] * others)),
    }
    return [makers[name]() for name in program.rules]


def as_exercise(program: Program, name: str) -> Exercise:
    """`name` is what the answer is called."""
    latest = max((part.step for part in program.parts), key=lambda step: step.topic)
    # The search takes longer than the rest of a check, and a learner checks many times.
    found = lru_cache(maxsize=4)(lambda seed: trials.telling_cases(program, Dice(seed)))
    return Exercise(
        name,
        latest.topic,
        trials.as_function(program.source),
        lambda rng: found(_seed(rng)),
        latest.lesson,
        _rules(program),
        _lookalikes(program),
        starter=program.starter(name),
    )
