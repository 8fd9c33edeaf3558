"""Chapter 06: choosing values, and keeping the unchosen ones out of sums and gradients."""

from collections.abc import Iterator, Sequence

import numpy as np
from jaxcourse import trees
from jaxcourse.specs import (
    Call,
    Case,
    Cases,
    Chapter,
    Gradient,
    Rng,
    Trap,
    UnderVmap,
    floats,
    key,
    mask,
)
from numpy import ndarray

chapter = Chapter("06_where_select")

INTEGER_INPUT = chapter.trap("integer-input", "wrong-dtype", lesson="where")
SLOPE_AT_ZERO = chapter.trap("slope-at-zero", "wrong-gradient", lesson="nan-gradients")
ONE_BOUND = chapter.trap("one-bound")
ON_A_BOUND = chapter.trap("on-a-bound")
MASKED_NONFINITE = chapter.trap(
    "masked-nonfinite", "mask-multiply-nonfinite", lesson="mask-multiply"
)
NOTHING_SELECTED = chapter.trap("nothing-selected")
COLUMNS_FOR_ROWS = chapter.trap("columns-for-rows", lesson="where")
LEFT_TO_WHERE = chapter.trap("left-to-where", lesson="where")
PROMOTED = chapter.trap("promoted", "wrong-dtype", lesson="select")
TINY_INPUT = chapter.trap("tiny-input", lesson="double-where")
ZERO_INPUT = chapter.trap("zero-input")
AT_A_JOIN = chapter.trap("at-a-join", "wrong-gradient", lesson="double-where")
OVERFLOW = chapter.trap("overflow", "where-nan-gradient", lesson="double-where")
FULL_RATE = chapter.trap("full-rate")
ALMOST_FULL_RATE = chapter.trap("almost-full-rate", lesson="double-where")
NOT_RESCALED = chapter.trap("not-rescaled", lesson="random-masks")
FLAG_IGNORED = chapter.trap("flag-ignored")
NOTHING_SURVIVES = chapter.trap("nothing-survives")
NOT_SHARED = chapter.trap("not-shared")
TOO_SHARED = chapter.trap("too-shared")
WRONG_SHARE = chapter.trap("wrong-share")
KEY_IGNORED = chapter.trap("key-ignored", lesson="01_immutability#keys")
LARGE_SCORES = chapter.trap("large-scores")
FINITE_FILL = chapter.trap("finite-fill")
EMPTY_ROW = chapter.trap("empty-row")

NONFINITE = (np.nan, np.inf, -np.inf)


def _both_signs(rng: Rng, n: int) -> ndarray:
    return floats(rng, n, 0, 9) * np.where(mask(rng, n), 1, -1)


def relu_cases(rng: Rng) -> Cases:
    yield Case(_both_signs(rng, 3))
    yield Case(np.array([-0.125, 0, 0.125]))
    yield Case(_both_signs(rng, 8).reshape(2, 4))
    yield Case(np.array([-2, 0, 3])).probing(INTEGER_INPUT)


def relu_gradient_cases(rng: Rng) -> Cases:
    yield Case(_both_signs(rng, 3))
    yield Case(np.array([-2.0, 0, 3])).probing(SLOPE_AT_ZERO)


@chapter.exercise(
    relu_cases, lesson="where", rules=[Gradient(relu_gradient_cases, lambda x: (x > 0) * 1.0)]
)
def relu(x: ndarray) -> ndarray:
    x[x < 0] = 0
    return x


def clamp_cases(rng: Rng) -> Cases:
    for n in (3, 8):
        for low, high in [(-2.25, 3.25), (1.25, 4.25), (-5.25, -1.25)]:
            near = [low - 0.125, (low + high) / 2, high + 0.125]
            yield Case(rng.permutation([*near, *floats(rng, n - 3)]), low, high)
    yield Case(np.array([-1.0, 0.5, 2.0]), -1.0, 2.0).probing(ON_A_BOUND)
    yield Case(np.array([-1.0, 2.0, 5.0]), 2.0, 2.0).probing(ON_A_BOUND)


@chapter.exercise(
    clamp_cases, lesson="where", lookalikes={ONE_BOUND: lambda x, low, high: np.minimum(x, high)}
)
def clamp(x: ndarray, low: ndarray, high: ndarray) -> ndarray:
    x[x < low] = low
    x[x > high] = high
    return x


def masked_sum_cases(rng: Rng) -> Cases:
    for n in (1, 3, 3, 8, 8):
        yield Case(floats(rng, n), mask(rng, n))
    yield Case(floats(rng, 3, -9, 0), np.ones(3, bool))
    yield Case(floats(rng, 3), np.zeros(3, bool)).probing(NOTHING_SELECTED)
    for bad in NONFINITE:
        keep = mask(rng, 3)
        yield Case(np.where(keep, floats(rng, 3), bad), keep).probing(MASKED_NONFINITE)


def masked_sum_batches(rng: Rng) -> Cases:
    # XLA may turn a product with a mask into a select, but not once the mask is broadcast.
    for shape in [(2, 3), (5, 8)]:
        keep = mask(rng, shape[1])
        yield Case(floats(rng, shape), keep)
        for bad in NONFINITE:
            yield Case(np.where(keep, floats(rng, shape), bad), keep).probing(MASKED_NONFINITE)


@chapter.exercise(
    masked_sum_cases, lesson="mask-multiply", rules=[UnderVmap(masked_sum_batches, (0, None))]
)
def masked_sum(x: ndarray, mask: ndarray) -> ndarray:
    return np.asarray(x[mask].sum())


def strict_select_cases(rng: Rng) -> Cases:
    for shape in [(2, 2), (2, 2), (4, 3), (4, 3)]:
        yield Case(mask(rng, shape[0]), floats(rng, shape), float(rng.integers(10, 20)))
    for dtype in (np.float16, np.int32):
        yield Case(mask(rng, 2), (2 * floats(rng, (2, 2))).astype(dtype), -20.0).probing(PROMOTED)


def columns_filled(keep: ndarray, x: ndarray, fill: ndarray) -> ndarray:
    return np.where(np.resize(keep, x.shape[1]), x, fill).astype(x.dtype)


@chapter.exercise(
    strict_select_cases,
    lesson="select",
    lookalikes={
        COLUMNS_FOR_ROWS: columns_filled,
        LEFT_TO_WHERE: lambda keep, x, fill: columns_filled(keep, x.astype(np.float32), fill),
    },
)
def strict_select(keep: ndarray, x: ndarray, fill: ndarray) -> ndarray:
    x[~keep] = fill
    return x


def safe_log_cases(rng: Rng) -> Cases:
    for n in (3, 3, 8):
        yield Case(_both_signs(rng, n))
    yield Case(np.array([-0.25, 0.25, 1e6]))
    yield Case(np.array([-1.0, 0, 2])).probing(ZERO_INPUT)
    yield Case(np.array([1e-18, 1e-9, -1e-18])).probing(TINY_INPUT)


def safe_log_gradient_cases(rng: Rng) -> Cases:
    yield Case(_both_signs(rng, 3))
    yield Case(np.array([-1.0, 0, 2]))
    yield Case(np.array([0.25, 1, 4]))
    yield Case(np.array([1e-18, 1e-9, -1e-18])).probing(TINY_INPUT)


@chapter.exercise(
    safe_log_cases,
    lesson="double-where",
    rules=[Gradient(safe_log_gradient_cases, lambda x: np.where(x > 0, 1 / x, 0))],
)
def safe_log(x: ndarray) -> ndarray:
    return np.where(x > 0, np.log(x), 0)


def piecewise_cases(rng: Rng) -> Cases:
    for _ in range(3):
        yield Case(np.array([floats(rng, (), -4, 0), rng.integers(1, 8) / 8, floats(rng, (), 2)]))
    yield Case(np.array([-0.125, 0.875, 1.125]))
    yield Case(np.array([0.0, 0.5, 1.0]))
    yield Case(np.array([-1000.0, 0.5, 1000.0]))


def piecewise_gradient_cases(rng: Rng) -> Cases:
    yield Case(np.array([floats(rng, (), -4, 0), 0.5, floats(rng, (), 2)]))
    yield Case(np.array([-0.125, 0.875, 1.125]))
    yield Case(np.array([-1000.0, 0.5, 1000.0])).probing(OVERFLOW)
    yield Case(np.array([0.0, 0.5, 1.0])).probing(AT_A_JOIN)


def piecewise_slope(x: ndarray) -> ndarray:
    return np.select([x < 0, x > 1], [np.exp(x), 1 / np.sqrt(x)], 1)


@chapter.exercise(
    piecewise_cases,
    lesson="double-where",
    rules=[Gradient(piecewise_gradient_cases, piecewise_slope)],
)
def piecewise(x: ndarray) -> ndarray:
    return np.select([x < 0, x > 1], [np.exp(x) - 1, 2 * np.sqrt(x) - 1], x)


def apply_dropout_cases(rng: Rng) -> Cases:
    for n in (3, 8):
        for rate in (0.75, 0.5, 0.25, 0.0):
            yield Case(floats(rng, n), mask(rng, n), rate)
    yield Case(floats(rng, 3), mask(rng, 3), 1.0).probing(FULL_RATE)
    yield Case(floats(rng, 3), mask(rng, 3), 1 - 2**-20).probing(ALMOST_FULL_RATE)


def apply_dropout_gradient_cases(rng: Rng) -> Cases:
    yield Case(floats(rng, 3), mask(rng, 3), 1.0)


@chapter.exercise(
    apply_dropout_cases,
    lesson="double-where",
    lookalikes={NOT_RESCALED: lambda x, keep, rate: x * (keep & (rate < 1))},
    rules=[Gradient(apply_dropout_gradient_cases, None)],
)
def apply_dropout(x: ndarray, keep: ndarray, rate: ndarray) -> ndarray:
    return np.where(keep & (rate < 1), x / (1 - rate), 0)


# Two fair, independent draws agree on all of these keys once in 2**40 times.
KEYS = 40
# Over this many draws, SLACK is more than six standard deviations of the share that is dropped.
MANY_DRAWS, SLACK = 3000, 0.06


def dropout_cases(rng: Rng) -> Cases:
    def case(x: ndarray, rate: float, *axes: int, fixed: bool = False, seed: int = 0) -> Case:
        return Case(trees.Key((0, first + seed)), x, rate, shared_axes=axes, deterministic=fixed)

    first = int(rng.integers(1000))
    for rate in (0.5, 1.0):
        yield case(floats(rng, (2, 3)), rate, 1, fixed=True)
    for shape, axes in [((2, 3), ()), ((3, 3), (0,)), ((2, 3, 2), (0, 2))]:
        x = floats(rng, shape)
        for seed in range(KEYS):
            yield case(x, 0.5, *axes, seed=seed)
        for rate in (0.0, 1.0):
            yield case(x, rate, *axes)
    for shape, axes in [((MANY_DRAWS,), ()), ((MANY_DRAWS, 2), (1,))]:
        for rate in (0.25, 0.875):
            yield case(rng.integers(1, 10, shape).astype(float), rate, *axes)


def _draws(call: Call) -> ndarray:
    """Which entries survived: a row for each independent draw, with the entries that share it."""
    axes = call.static["shared_axes"]
    kept = np.moveaxis(call.result != 0, axes, range(-len(axes), 0))
    return kept.reshape(-1, int(np.prod([call.result.shape[axis] for axis in axes])))


def _fault_in_one_call(call: Call) -> Trap | None:
    _, x, rate = call.args
    if call.static["deterministic"]:
        return None if np.allclose(call.result, x, rtol=1e-4) else FLAG_IGNORED
    if rate == 1:
        return NOTHING_SURVIVES if call.result.any() else None
    if not np.allclose(call.result, np.where(call.result != 0, x / (1 - rate), 0), rtol=1e-4):
        return NOT_RESCALED
    draws = _draws(call)
    if (draws != draws[:, :1]).any():
        return NOT_SHARED
    if rate == 0 and not draws.all():
        return WRONG_SHARE
    return None


def drops_as_asked(calls: Sequence[Call]) -> Iterator[tuple[Call, Trap]]:
    yield from ((call, trap) for call in calls if (trap := _fault_in_one_call(call)))
    random = [call for call in calls if not call.static["deterministic"]]
    fair = [call for call in random if call.args[2] == 0.5]
    for axes in dict.fromkeys(call.static["shared_axes"] for call in fair):
        group = [call for call in fair if call.static["shared_axes"] == axes]
        fates = np.stack([_draws(call)[:, 0] for call in group], axis=1)
        if (fates == fates[:, :1]).all():
            yield group[0], KEY_IGNORED
        elif len(np.unique(fates, axis=0)) < len(fates):
            yield group[0], TOO_SHARED
    for call in random:
        if len(call.result) == MANY_DRAWS and abs(np.mean(call.result == 0) - call.args[2]) > SLACK:
            yield call, WRONG_SHARE


def dropout_gradient_cases(rng: Rng) -> Cases:
    for rate in (0.0, 0.5, 1.0):
        yield Case(key(rng), floats(rng, 3), rate, shared_axes=(), deterministic=False)


@chapter.exercise(
    dropout_cases,
    lesson="random-masks",
    predicate=drops_as_asked,
    rules=[Gradient(dropout_gradient_cases, None, argnum=1)],
)
def dropout(
    key: trees.Key, x: ndarray, rate: ndarray, *, shared_axes: tuple[int, ...], deterministic: bool
) -> ndarray:
    return x


def _scores(rng: Rng) -> tuple[ndarray, ndarray]:
    """Two rows with two allowed scores each, close enough that no gradient is tiny."""
    allowed = np.stack([rng.permutation([True, True, False]) for _ in range(2)])
    return floats(rng, (2, 3), -1, 1), allowed


def masked_softmax_cases(rng: Rng) -> Cases:
    x, allowed = _scores(rng)
    yield Case(x, allowed)
    yield Case(x, np.ones_like(allowed))
    yield Case(floats(rng, (4, 4), -3, 3), np.tri(4, dtype=bool))
    yield Case(x, allowed & [[True], [False]]).probing(EMPTY_ROW)
    yield Case(x + np.array([[200], [-200]]), allowed).probing(LARGE_SCORES)
    yield Case(np.where(allowed, x, 500), allowed).probing(LARGE_SCORES)
    yield Case((x - 2) * 1e12, allowed).probing(FINITE_FILL)
    for bad in NONFINITE:
        yield Case(np.where(allowed, x, bad), allowed).probing(MASKED_NONFINITE)


def masked_softmax_gradient_cases(rng: Rng) -> Cases:
    x, allowed = _scores(rng)
    for keep in (allowed, allowed & [[True], [False]]):
        yield Case(x, keep)
        for bad in (500, *NONFINITE):
            yield Case(np.where(keep, x, bad), keep)


def masked_softmax_slope(x: ndarray, mask: ndarray) -> ndarray:
    shares = masked_softmax(x.astype(np.float64), mask)
    weights = np.arange(1, x.size + 1).reshape(x.shape)
    return np.asarray(shares * (weights - (shares * weights).sum(axis=1, keepdims=True)))


@chapter.exercise(
    masked_softmax_cases,
    lesson="double-where",
    rules=[Gradient(masked_softmax_gradient_cases, masked_softmax_slope, weighted=True)],
)
def masked_softmax(x: ndarray, mask: ndarray) -> ndarray:
    out = np.zeros_like(x)
    for i in range(len(x)):
        if mask[i].any():
            scores = x[i, mask[i]]
            weights = np.exp(scores - scores.max())
            out[i, mask[i]] = weights / weights.sum()
    return out
