"""Whether the checker judges truly on the JAX and the device that are installed."""

from typing import Any

import numpy as np

from jaxcourse import _jax
from jaxcourse.checking.check import check_exercise
from jaxcourse.checking.settings import pinned
from jaxcourse.specs import Case, Cases, Rng
from jaxcourse.specs.exercise import Exercise


def _cases(rng: Rng) -> Cases:
    # Values that need every bit, so that a product at reduced precision would show.
    yield Case(rng.normal(size=(64, 64)), np.array([0, 0, 5]))


def _reference(a: np.ndarray, rows: np.ndarray) -> np.ndarray:
    product = a @ a
    np.add.at(product, rows, 1)
    return product


def _right(a: Any, rows: Any) -> Any:
    return (a @ a).at[rows].add(1)


def self_test(lang: str) -> list[str]:
    """What went wrong, if anything."""
    with pinned():
        if failures := _jax.self_test():
            return failures
    exercise = Exercise("self_test", "", _reference, _cases, "")
    answers = [(_right, None), (lambda a, rows: a @ a, "wrong-values")]
    results = [(check_exercise(exercise, answer, lang), cause) for answer, cause in answers]
    return [str(result) for result, cause in results if result.cause != cause]
