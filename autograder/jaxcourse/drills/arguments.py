"""Random arguments for a program. Its numbers lie close together, so ties are common."""

from collections.abc import Iterator, Mapping
from itertools import cycle
from math import prod
from typing import Any

import numpy as np

from jaxcourse.drills.dice import Dice
from jaxcourse.drills.library import Input
from jaxcourse.specs import Case

Parameters = Mapping[str, Input]
# The days in each set of shapes. The third is for a static value that is an edge.
DAYS = (8, 13, 8)


def _resolved(written: Any, days: int) -> Any:
    if not isinstance(written, str):
        return written
    lengths = {"n": days, "c": 3 if days == DAYS[0] else 4, "m": days // 2}
    return lengths[written[0]] + int(written[1:].replace(" ", "") or 0)


def _numbers(dice: Dice, given: Input, days: int, count: int) -> list[float]:
    low, high = (_resolved(bound, days) for bound in given.range)
    step = given.grid if given.dtype == "float32" else 1
    grid = [low + n * step for n in range(int((high - low) / step) + 1)]
    if given.distinct:
        return dice.shuffled(grid)[:count]
    if not given.shape:
        return [dice.pick([low, high] if dice.chance(0.2) else grid)]
    if step == 0.5 and dice.chance(0.6):
        grid = [each for each in grid if each == int(each)]
    # A narrow range gives what a wide one rarely does: no day above a mark, or no day for a crew.
    if dice.chance(0.4):
        first, last = sorted([dice.below(len(grid)), dice.below(len(grid))])
        grid = grid[first : last + 1]
    lowest = dice.pick([0, 0, 0.25])
    values = [low if dice.chance(lowest) else dice.pick(grid) for _ in range(count)]
    return sorted(values, reverse=dice.chance(0.4)) if dice.chance(0.15) else values


def _array(dice: Dice, given: Input, days: int) -> np.ndarray:
    shape = [_resolved(length, days) for length in given.shape]
    count, values = prod(shape), list[float]()
    if given.dtype == "bool":
        share = dice.pick([0, 0.25, 0.25, 0.25, 0.5, 0.5, 0.75, 1]) if shape else 0.5
        values += [dice.chance(share) for _ in range(count)]
    else:
        values += _numbers(dice, given, days, count)
    if given.gap is not None:
        share = dice.pick([0.125, 0.25, 0.25, 0.5, 0.75])
        values = [given.gap if dice.chance(share) else each for each in values]
    return np.array(values, given.dtype).reshape(shape)


def draw(parameters: Parameters, dice: Dice, form: int, days: int = 0) -> Case:
    """`form` is a position in `DAYS`, which also chooses the static values."""
    days = days or DAYS[form]
    traced = [_array(dice, each, days) for each in parameters.values() if not each.static]
    static = {
        name: _resolved(each.static[form % len(each.static)], days)
        for name, each in parameters.items()
        if each.static
    }
    return Case(*traced, **static)


def blend(parameters: Parameters, dice: Dice, base: Case, other: Case) -> Case:
    """`base`, with some entries from `other`, which has the same shapes."""
    share, blended = dice.pick([0.125, 0.25, 0.5]), []
    for given, one, two in zip(parameters.values(), base.args, other.args, strict=False):
        taken = [dice.chance(share) for _ in range(1 if given.distinct else one.size)]
        blended.append(np.where(np.resize(taken, one.shape), two, one))
    return base.with_args(tuple(blended))


def stream(parameters: Parameters, dice: Dice) -> Iterator[Case]:
    """Without end, through each set of shapes in turn."""
    forms = max(2, *(len(each.static) for each in parameters.values()))
    return (draw(parameters, dice, form) for form in cycle(range(forms)))
