"""Rules on an answer under `vmap` and `grad`."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from jaxcourse import trees
from jaxcourse.specs import probes
from jaxcourse.specs.cases import Case, Rng
from jaxcourse.specs.exercise import CaseMaker, Exercise, Function
from jaxcourse.specs.rules.base import Rule, Trial, Violation


def _leaves(tree: Any) -> list[Any]:
    return trees.flatten(tree)[1]


class UnderVmap(Rule):
    """Right for each example of a batch. `in_axes` has a 0 or a None for each argument.

    `cases(rng)` yields whole batches. A batched key is given as a list of keys.

    >>> rule = UnderVmap(lambda rng: [Case(floats(rng, (4, 3)), floats(rng))], in_axes=(0, None))
    """

    key = "rules.vmap"
    lesson = "05_vmap_grad#vmap"

    def __init__(self, cases: CaseMaker, in_axes: tuple[int | None, ...]) -> None:
        self.cases, self.in_axes = cases, in_axes

    def values(self) -> dict[str, Any]:
        return {"in_axes": self.in_axes}

    def _examples(self, case: Case) -> list[Case]:
        def pick(argument: Any, row: int) -> Any:
            if isinstance(argument, list) and isinstance(argument[0], trees.Key):
                return argument[row]
            return trees.map_arrays(lambda leaf: leaf[row], argument)

        batch = case.args[self.in_axes.index(0)]
        first = _leaves(batch)[0]
        pairs = list(zip(case.args, self.in_axes, strict=True))
        return [
            case.with_args(tuple(arg if axis is None else pick(arg, row) for arg, axis in pairs))
            for row in range(len(batch if isinstance(first, trees.Key) else first))
        ]

    def trials(self, exercise: Exercise, cases: Sequence[Case], rng: Rng) -> list[Trial]:
        trials = []
        for case in exercise.prepare(self.cases(rng)):
            results = [exercise.evaluate(exercise.reference, each) for each in self._examples(case)]
            stacked = map(np.stack, zip(*map(_leaves, results), strict=True))
            expected = trees.unflatten(trees.flatten(results[0])[0], stacked)
            trials.append(Trial(case, expected, probes.batched, {"in_axes": self.in_axes}))
        return trials


class Gradient(Rule):
    """On `cases`, the gradient of the result's sum in argument `argnum` equals `derivative`.

    `derivative` takes the exercise's arguments. Where it gives NaN, any finite value is right;
    None says that of every entry. With `weighted`, entry i of the flattened result counts i + 1
    times, for results whose plain sum is constant.

    >>> rule = Gradient(lambda rng: [Case(floats(rng, 3))], lambda x: 2 * x)  # for x ** 2
    """

    key = "rules.gradient"
    cause = "wrong-gradient"
    lesson = "05_vmap_grad#grad"
    entrywise = True

    def __init__(
        self, cases: CaseMaker, derivative: Function | None, argnum: int = 0, weighted: bool = False
    ) -> None:
        self.cases, self.derivative = cases, derivative
        self.options = {"argnum": argnum, "weighted": weighted}
        self.argnum, self.weighted = argnum, weighted

    def values(self) -> dict[str, Any]:
        kind = "finite" if self.derivative is None else "correct"
        total = "weighted" if self.weighted else "plain"
        return {
            "kind": self.fragment(kind),
            "total": self.fragment(total),
            "argument": self.argnum + 1,
        }

    def _any_finite(self, *args: Any, **static: Any) -> Any:
        return trees.map_arrays(lambda leaf: np.full_like(leaf, np.nan), args[self.argnum])

    def trials(self, exercise: Exercise, cases: Sequence[Case], rng: Rng) -> list[Trial]:
        derivative = self.derivative or self._any_finite
        return [
            Trial(case, exercise.evaluate(derivative, case), probes.differentiated, self.options)
            for case in exercise.prepare(self.cases(rng))
        ]

    def expectation(self, trial: Trial, actual: Any) -> Any:
        layout, wanted = trees.flatten(trial.expected)
        settled = [
            np.where(np.isnan(leaf), np.where(np.isfinite(got), got, 0), leaf).astype(leaf.dtype)
            for leaf, got in zip(wanted, _leaves(actual), strict=True)
        ]
        return trees.unflatten(layout, settled)

    def blame(self, trial: Trial, actual: Any) -> Violation:
        if trial.case.trap is None and not all(np.isfinite(a).all() for a in _leaves(actual)):
            is_free = any(np.isnan(leaf).any() for leaf in _leaves(trial.expected))
            why = self.message("not-finite", free=self.fragment("free") if is_free else "")
            lesson, advice = "06_where_select#nan-gradients", [self.message("mend")]
            return Violation("where-nan-gradient", why, lesson, more=advice)
        return super().blame(trial, actual)
