"""Runs a program in NumPy beside its near misses: to see that it all matters, and to find cases."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache, partial, wraps
from itertools import chain, islice, repeat
from typing import Any

import numpy as np

from jaxcourse.drills import arguments, mutations, near_misses
from jaxcourse.drills.dice import Dice
from jaxcourse.drills.program import Program
from jaxcourse.specs import Case

Function = Callable[..., Any]
# No right program's loop comes near this on the short inputs that near misses get.
_MOST_TURNS = 100
# These decide which programs become drills, so a released version needs them as they are.
_FEW_INPUTS, _INPUTS_TO_SHOW_LIFE, _INPUTS_TO_SHOW_A_NUDGE = 40, 80, 200

_ORDINARY_CASES, _EXAMPLES_TRIED = 32, 40
_SEARCHED_BEFORE_BLENDS = 400
# Many stale reads change nothing, so they are given up first. Slips are what learners really write.
_SEARCHED_FOR_A_STALE_READ, _SEARCHED_FOR_A_CHANGE, _SEARCHED_FOR_A_SLIP = 2000, 4000, 16000


def as_function(source: str) -> Function:
    """It gets NumPy scalars for 0-d arrays, as a person would pass: `+=` would write into those."""
    defined: dict[str, Any] = {}
    exec(compile(source, "<drill>", "exec"), {"np": np}, defined)
    (function,) = defined.values()
    return wraps(function)(lambda *args, **static: function(*(a[()] for a in args), **static))


def tamed(source: str) -> Function:
    """For changed code. It gives None where that raises or does not end."""
    # A change may leave part of an array unwritten, and a drill must not depend on what lay there.
    safe = source.replace("np.empty", "np.ones").replace("while ", "while next(turns) and ")
    compiled = cache(partial(as_function, safe))

    def call(*args: Any, **static: Any) -> Any:
        vars(compiled())["__wrapped__"].__globals__["turns"] = repeat(True, _MOST_TURNS)
        with suppress(Exception), warnings.catch_warnings(action="ignore"):
            return compiled()(*args, **static)
        return None

    return call


def _outcome(function: Function, case: Case) -> list[np.ndarray] | None:
    result = function(*(each.copy() for each in case.args), **case.static)
    results = result if type(result) is tuple else [result]
    return None if result is None else [np.array(each, float) for each in results]


def _differ(expected: list[np.ndarray], actual: list[np.ndarray] | None) -> bool:
    """By far more than rounding could, so that every machine agrees."""
    return actual is None or any(
        a.shape != b.shape or not (abs(a - b) <= 1e-3 * (1 + abs(a))).all()
        for a, b in zip(expected, actual, strict=True)
    )


class _NearMisses:
    """Changed forms of a source, less those that a case has told from it so far."""

    def __init__(self, source: str, changed: Iterable[str]) -> None:
        self._right = tamed(source)
        self.left = {each: tamed(each) for each in changed}

    def told_by(self, case: Case) -> list[str]:
        with np.errstate(all="ignore"):
            expected = _outcome(self._right, case)
            assert expected is not None, "a drill's own code failed"
            return [s for s, run in self.left.items() if _differ(expected, _outcome(run, case))]

    def strike_out(self, case: Case) -> bool:
        told = self.told_by(case)
        for each in told:
            del self.left[each]
        return bool(told)

    def all_told(self, cases: Iterable[Case]) -> bool:
        return not self.left or any(self.strike_out(case) and not self.left for case in cases)


def _nudges_that_show(
    program: Program, position: int, result: str, cases: Iterable[Case]
) -> Iterator[str]:
    """The program with each nudge of one step that changes what this step passes on."""
    blocks = program.blocks()
    before, own, after = blocks[:position], blocks[position], blocks[position + 1 :]
    nudged = {
        each: program.function("f", [*before, each], [result])
        for each in mutations.changed(own, mutations.nudges)
    }
    misses = _NearMisses(program.function("f", [*before, own], [result]), nudged.values())
    misses.all_told(cases)
    for each in (each for each, cut_short in nudged.items() if cut_short not in misses.left):
        yield program.function("f", [*before, each, *after])


def is_alive(program: Program) -> bool:
    """Whether each step, statement and side of a decision matters, and no step hides another."""

    def cases(count: int) -> Iterator[Case]:
        return islice(arguments.stream(program.parameters, Dice()), count)

    # Half a swap changes a total, though the whole swap does not.
    blocks = program.blocks()
    lacking = (program.function("f", blocks[:n] + blocks[n + 1 :]) for n in range(len(blocks)))
    omitted = mutations.changed(program.source, mutations.omissions)
    dead = _NearMisses(program.source, chain(lacking, omitted))
    if not dead.all_told(cases(_INPUTS_TO_SHOW_LIFE)):
        return False
    steps = (_nudges_that_show(program, *s, cases(_FEW_INPUTS)) for s in program.passed_on())
    hidden = _NearMisses(program.source, chain.from_iterable(steps))
    return hidden.all_told(cases(_INPUTS_TO_SHOW_A_NUDGE))


def example(program: Program) -> Case:
    """A short input with no dull array, in which as much as possible has an effect."""
    misses = _NearMisses(program.source, mutations.changed(program.source, mutations.omissions))

    def interest(case: Case) -> tuple[int, ...]:
        variety = [len(np.unique(each)) for each in case.args if each.ndim]
        return min(variety) > 1, len(misses.told_by(case)), sum(variety)

    dice = Dice()
    tried = (arguments.draw(program.parameters, dice, 0) for _ in range(_EXAMPLES_TRIED))
    return max(tried, key=interest)


def _candidates(program: Program, dice: Dice, kept: Sequence[Case]) -> Iterator[Case]:
    """Fresh inputs, and after a while blends with those kept, which hold what is rare."""
    for count, case in enumerate(arguments.stream(program.parameters, dice)):
        if count > _SEARCHED_BEFORE_BLENDS and dice.chance(0.7):
            form = case.args[0].shape, case.static
            alike = [each for each in kept if (each.args[0].shape, each.static) == form]
            case = arguments.blend(program.parameters, dice, dice.pick(alike), case)
        yield case


def telling_cases(program: Program, dice: Dice) -> list[Case]:
    """Ordinary inputs, and one more for each near miss that those do not tell from the program."""
    slips = [source for _, source in program.slipped("numpy", program.name)]
    changed, stale = (
        [each.source for each in kind(program)] for kind in (near_misses.changed, near_misses.stale)
    )
    stale += near_misses.undoing(program)
    misses, cases = _NearMisses(program.source, [*slips, *changed, *stale]), list[Case]()
    given_up = {_SEARCHED_FOR_A_STALE_READ: stale, _SEARCHED_FOR_A_CHANGE: changed}
    for count, case in enumerate(islice(_candidates(program, dice, cases), _SEARCHED_FOR_A_SLIP)):
        for each in given_up.get(count, ()):
            misses.left.pop(each, None)
        if misses.strike_out(case) or len(cases) < _ORDINARY_CASES:
            cases.append(case)
        elif not misses.left:
            break
    return [*cases, example(program)]
