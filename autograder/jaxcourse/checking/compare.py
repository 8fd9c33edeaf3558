"""Compares an output with the expected one: structure, then shape, dtype and values."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from jaxcourse import trees
from jaxcourse.display import Comparison
from jaxcourse.display.values import plain, printed, with_note
from jaxcourse.messages import Message

RTOL, ATOL = 1e-4, 1e-5


@dataclass(frozen=True)
class Mismatch:
    cause: str
    comparisons: list[Comparison]
    note: Message | None = None


def differing(expected: np.ndarray, actual: np.ndarray, entrywise: bool = False) -> np.ndarray:
    """Which entries differ. `entrywise` keeps a huge entry from hiding errors in the others."""
    if expected.dtype.kind not in "fc":
        return np.asarray(expected != actual)
    scale = float(np.abs(expected[np.isfinite(expected)]).max(initial=0))
    atol = ATOL * (min(scale, 1) if entrywise else scale)
    with np.errstate(all="ignore"):
        return np.asarray(~np.isclose(actual, expected, rtol=RTOL, atol=atol, equal_nan=True))


def _leaves(expected: Any, actual: Any) -> list[tuple[str, Any, Any]]:
    layout, wanted = trees.flatten(expected)
    return list(zip(trees.paths(layout), wanted, trees.flatten(actual)[1], strict=True))


def _one_length(wanted: tuple[int, ...], got: tuple[int, ...]) -> bool:
    """Whether the shapes have the same axes, and differ on one that was not reduced to 1."""
    pairs = [pair for pair in zip(wanted, got, strict=False) if pair[0] != pair[1]]
    return len(wanted) == len(got) and len(pairs) == 1 and pairs[0][1] != 1


def compare_form(expected: Any, actual: Any) -> Mismatch | None:
    layouts = [trees.flatten(tree)[0] for tree in (expected, actual)]
    if layouts[0] != layouts[1]:
        sketches = Comparison("", plain(trees.sketch(layouts[0])), plain(trees.sketch(layouts[1])))
        return Mismatch("wrong-structure", [sketches], Message("check.why.wrong-structure"))
    for attribute in ("shape", "dtype"):
        for path, wanted, got in _leaves(expected, actual):
            forms = [getattr(trees.as_array(leaf), attribute) for leaf in (wanted, got)]
            if forms[0] != forms[1]:
                notes = [f"{attribute} {form}" for form in forms]
                shown = Comparison(path, with_note(wanted, notes[0]), with_note(got, notes[1]))
                part = "length" if attribute == "shape" and _one_length(*forms) else attribute
                why = Message(f"check.why.wrong-{part}", {"wanted": forms[0], "got": forms[1]})
                return Mismatch(f"wrong-{attribute}", [shown], why)
    return None


def compare_values(expected: Any, actual: Any, entrywise: bool = False) -> Mismatch | None:
    """For trees in which `compare_form` found no difference."""
    comparisons, note = [], None
    for path, wanted, got in _leaves(expected, actual):
        differs = differing(trees.as_array(wanted), trees.as_array(got), entrywise)
        if differs.any():
            comparisons.append(Comparison(path, printed(wanted, differs), printed(got, differs)))
            if not np.isfinite(trees.as_array(got)[differs]).all():
                note = Message("check.why.not-finite")
    return Mismatch("wrong-values", comparisons[:3], note) if comparisons else None
