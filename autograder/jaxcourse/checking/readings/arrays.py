"""How one array may be another, changed in some simple way. The plainest readings come first."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy import ndarray

from jaxcourse.checking.compare import differing
from jaxcourse.checking.readings.reading import Reading

Inputs = Mapping[str, ndarray]
_REDUCTIONS: dict[str, Callable[..., Any]] = {
    "sum": np.sum,
    "mean": np.mean,
    "max": np.max,
    "min": np.min,
    "any": np.any,
    "all": np.all,
}
_FUNCTIONS: dict[str, Callable[[ndarray], ndarray]] = {
    "negated": np.negative,
    "absolute": np.abs,
    "truncated": np.trunc,
    "rounded-down": np.floor,
    "rounded": np.round,
    "squared": np.square,
    "square-root": np.sqrt,
    "reciprocal": np.reciprocal,
    "conjugated": np.conj,
}


def _as_numbers(array: Any) -> ndarray:
    array = np.asarray(array)
    return array.astype(complex if array.dtype.kind == "c" else float)


def same(expected: Any, yours: Any) -> bool:
    """In shape and values, whatever the dtypes."""
    expected, yours = np.asarray(expected), np.asarray(yours)
    if expected.shape != yours.shape:
        return False
    are_exact = expected.dtype.kind in "biu" and yours.dtype.kind in "biu"
    pair = (expected, yours) if are_exact else (_as_numbers(expected), _as_numbers(yours))
    return not differing(*pair).any()


def witnesses(array: ndarray) -> frozenset[object]:
    """Its distinct values; and its distinct rows, since a mask has only two values."""
    rows = {array.tobytes()} if len(np.unique(array)) > 1 else set()
    return frozenset({*array[np.isfinite(_as_numbers(array))].ravel()[:50].tolist(), *rows})


def _side(axis: int, rank: int) -> str:
    return "" if rank == 1 else f"-axis-{'last' if axis == rank - 1 else 'first'}"


def _outer_axes(array: ndarray) -> list[int]:
    return sorted({0, array.ndim - 1}) if array.ndim else []


def _reshaped(expected: ndarray, yours: ndarray) -> Iterator[Reading]:
    if expected.ndim > 1 and same(expected.swapaxes(-1, -2), yours):
        yield Reading("transposed")
    if expected.ndim > 2 and same(expected.swapaxes(0, 1), yours):
        yield Reading("first-axes-exchanged")
    if expected.shape != yours.shape and same(expected.ravel(), yours.ravel()):
        if expected.squeeze().shape == yours.squeeze().shape:
            yield Reading("extra-axis" if yours.ndim > expected.ndim else "axis-lost")
        yield Reading("other-shape")
    for axis in _outer_axes(expected) if expected.ndim == yours.ndim else ():
        wanted, got = expected.swapaxes(0, axis), yours.swapaxes(0, axis)
        shorter, longer = sorted((wanted, got), key=len)
        key = "short" if shorter is got else "long"
        count = len(longer) - len(shorter)
        for end, part in (("end", longer[: len(shorter)]), ("start", longer[count:])):
            if count and shorter.size and same(part, shorter):
                yield Reading(f"{key}-at-{end}", number=count)
                yield Reading(f"{key}-at-{end}-by-some")
    for name, reduce in _REDUCTIONS.items() if expected.size and yours.size else ():
        axes = [None, *_outer_axes(yours)] if yours.ndim > expected.ndim else []
        if any(
            same(expected, reduce(yours, axis))
            for axis in axes
            if (name in ("any", "all")) == (yours.dtype == bool)
        ):
            yield Reading("not-reduced", name)
        if yours.ndim == 0 < expected.ndim and same(reduce(expected), yours):
            yield Reading("reduced-too-far", name)


def _moved(expected: ndarray, yours: ndarray) -> Iterator[Reading]:
    for axis in _outer_axes(expected):
        if same(np.flip(expected, axis), yours):
            yield Reading(f"reversed{_side(axis, expected.ndim)}")
    for places in (1, 2):
        for axis in _outer_axes(expected):
            wanted, got = expected.swapaxes(0, axis), yours.swapaxes(0, axis)
            # What comes in at the vacated end may be anything.
            pairs = {
                "later": (wanted[:-places], got[places:]),
                "earlier": (wanted[places:], got[:-places]),
            }
            for way, pair in pairs.items():
                if same(*pair):
                    key = f"{way}{_side(axis, expected.ndim)}"
                    yield Reading(
                        key, number=places, witnesses=witnesses(pair[0]) or frozenset([None])
                    )


def _recomputed(expected: ndarray, yours: ndarray, inputs: Inputs) -> Iterator[Reading]:
    if expected.dtype == bool:
        yield from [Reading("inverted")] if same(~expected, yours) else ()
        return
    expected, yours = _as_numbers(expected), _as_numbers(yours)
    for key, function in _FUNCTIONS.items():
        is_defined = expected.dtype.kind != "c" or not key.startswith(("trunc", "round"))
        if is_defined and same(function(expected), yours):
            yield Reading(key)
    usable = np.isfinite(expected) & np.isfinite(yours)
    if not usable.any() or "c" in (expected.dtype.kind, yours.dtype.kind):
        return
    largest = np.abs(expected[usable]).argmax()
    wanted, got = expected[usable][largest], yours[usable][largest]
    sizes = {
        f"{name}.shape[{n}]": size for name, a in inputs.items() for n, size in enumerate(a.shape)
    }
    scalars = {name: float(a) for name, a in inputs.items() if not a.ndim and a.dtype.kind in "iuf"}
    is_scaled = wanted and got and same(expected * (got / wanted), yours)
    is_shifted = same(expected + (got - wanted), yours)
    yield from [Reading("scaled", number=got / wanted)] if is_scaled else ()
    yield from (
        [Reading("too-high" if got > wanted else "too-low", number=abs(got - wanted))]
        if is_shifted
        else ()
    )
    for name, value in (sizes | scalars).items():
        changes = {
            "multiplied-by": expected * value,
            "divided-by": expected / value,
            "plus": expected + value,
            "minus": expected - value,
        }
        yield from (Reading(key, name) for key, changed in changes.items() if same(changed, yours))


def _readings(expected: ndarray, yours: ndarray, inputs: Inputs) -> Iterator[Reading]:
    if same(expected, yours):
        yield Reading("only-the-dtype")
        return
    yield from (Reading("unchanged", name) for name, given in inputs.items() if same(given, yours))
    yield from _reshaped(expected, yours)
    if expected.shape == yours.shape:
        yield from _recomputed(expected, yours, inputs)
        yield from _moved(expected, yours)


def readings(expected: ndarray, yours: ndarray, inputs: Inputs) -> Iterator[Reading]:
    for reading in _readings(expected, yours, inputs):
        yield reading if reading.witnesses else replace(reading, witnesses=witnesses(expected))


def places(expected: ndarray, yours: ndarray, inputs: Inputs) -> Iterator[Reading]:
    """Where the wrong entries are, which says less than what they are."""
    if expected.shape != yours.shape or not expected.ndim:
        return
    wrong = differing(_as_numbers(expected), _as_numbers(yours))
    found = partial(Reading, witnesses=witnesses(expected[~wrong]))
    for axis in _outer_axes(expected):
        rows, side = wrong.swapaxes(0, axis), _side(axis, expected.ndim)
        for key, others in (("first", rows[1:]), ("last", rows[:-1]), ("ends", rows[1:-1])):
            yield from [found(f"only-{key}{side}")] if others.size and not others.any() else ()
    if expected.ndim == 2 and not (np.triu(wrong, 1) | np.tril(wrong, -1)).any():
        yield found("only-the-diagonal")
    if expected.dtype.kind != "c" and same(np.sort(expected, None), np.sort(yours, None)):
        yield Reading("other-order", witnesses=witnesses(expected))
    if expected.dtype.kind in "if" and same(np.abs(expected), np.abs(yours)):
        yield Reading("only-the-signs", witnesses=witnesses(expected))
    for name, given in inputs.items():
        if given.dtype == bool and given.shape == wrong.shape:
            for key, inside in (("only-where-true", given), ("only-where-false", ~given)):
                # One wrong entry is bound to lie on one side.
                seen = witnesses(expected[~inside]) if wrong.sum() > 1 else frozenset()
                yield from [Reading(key, name, witnesses=seen)] * (not wrong[~inside].any())
