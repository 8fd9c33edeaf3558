"""Chapter 09: results whose natural length depends on the data."""

from functools import partial

import numpy as np
from jaxcourse.specs import Case, Cases, Chapter, CompilesAtMost, Rng, floats
from jaxcourse.specs import mask as random_mask
from numpy import array, ndarray

chapter = Chapter("09_static_shapes")

EMPTY_MEAN = chapter.trap("empty-mean")
WHOLE_LENGTH = chapter.trap("whole-length")
SELECTED_ZERO = chapter.trap("selected-zero")
NO_MATCH = chapter.trap("no-match")
MATCH_AT_FRONT = chapter.trap("match-at-front")
OVERHANG = chapter.trap("overhang")
START_CLAMPED = chapter.trap("start-clamped", "dynamic-slice-clamps")
MASKED_TOO_LATE = chapter.trap("masked-too-late", "dynamic-slice-clamps")
PADDING_TOO_SHORT = chapter.trap("padding-too-short", "dynamic-slice-clamps")
PADDED_IN_FRONT = chapter.trap("padded-in-front")
INDEX_CLAMPED = chapter.trap("index-clamped", "out-of-bounds", "03_scatter_gather#out-of-range")
WIDE_WINDOW = chapter.trap("wide-window", raises="slice_sizes")
NOT_MOVED = chapter.trap("not-moved")
PADDING_READ = chapter.trap("padding-read")
ALL_SELECTED = chapter.trap("all-selected")
NONE_SELECTED = chapter.trap("none-selected")
DEFAULT_PADDING = chapter.trap("default-padding")
CAPACITY = chapter.trap("capacity")
TOO_MANY_IDS = chapter.trap("too-many-ids")
ZERO_ID = chapter.trap("zero-id")
LARGE_IDS = chapter.trap("large-ids")
SPARE_ROOM = chapter.trap("spare-room", raises="broadcast")
BY_POSITION = chapter.trap("by-position")
COUNTED_FROM_ONE = chapter.trap("counted-from-one")
REST_AT_FRONT = chapter.trap("rest-at-front", lesson="size")
REST_AT_END = chapter.trap("rest-at-end", "negative-index-wraps", lesson="size")
ZEROS_COUNTED = chapter.trap("zeros-counted")
EVEN_COUNT = chapter.trap("even-count")
EMPTY_MEDIAN = chapter.trap("empty-median")
HUGE_VALUES = chapter.trap("huge-values")
NOT_FINITE = chapter.trap("not-finite")
STEP_INTO_PADDING = chapter.trap("step-into-padding")
SINGLE_READING = chapter.trap("single-reading")
LONG_RECORD = chapter.trap("long-record", raises="negative|broadcast")


def selecting(rng: Rng, n: int, count: int) -> ndarray:
    return rng.permutation(np.arange(n) < count)


def masked_mean_cases(rng: Rng) -> Cases:
    # One sign to a case, so that no mean is 0 by cancellation.
    for n, count in [(3, 2), (3, 1), (3, 3), (8, 3), (8, 6)]:
        yield Case(floats(rng, n, 1, 9), selecting(rng, n, count))
        yield Case(floats(rng, n, -9, -1), selecting(rng, n, count))
    yield Case(floats(rng, 1), array([True]))
    yield Case(array([0.0, 5.0, 4.0]), array([True, False, True])).probing(SELECTED_ZERO)
    for n in (3, 8):
        yield Case(floats(rng, n), np.zeros(n, bool)).probing(EMPTY_MEAN)


@chapter.exercise(
    masked_mean_cases, lesson="masks", lookalikes={WHOLE_LENGTH: lambda x, mask: np.mean(x * mask)}
)
def masked_mean(x: ndarray, mask: ndarray) -> float:
    return float(x[mask].mean()) if mask.any() else 0.0


def first_true_cases(rng: Rng) -> Cases:
    for n in (4, 9):
        for first in range(1, n):
            yield Case(np.arange(n) >= first)
            yield Case((np.arange(n) == first) | (random_mask(rng, n) & (np.arange(n) > first)))
    for n in (4, 1):
        yield Case(np.arange(n) % 2 == 0).probing(MATCH_AT_FRONT)
    for n in (4, 9, 1):
        yield Case(np.zeros(n, bool)).probing(NO_MATCH)


@chapter.exercise(first_true_cases, lesson="masks")
def first_true(mask: ndarray) -> int:
    return next((i for i, holds in enumerate(mask) if holds), len(mask))


def window_at_cases(rng: Rng) -> Cases:
    for n, width in [(4, 3), (8, 4), (8, 1)]:
        for start in range(n + 1):
            case = Case(floats(rng, n), start, width=width)
            yield case.probing(OVERHANG if start + width > n else None)
    # Larger than the first overhang, which is the clearer one to show.
    for start in range(3):
        yield Case(floats(rng, 2), start, width=6).probing(WIDE_WINDOW)


def clamped_window(x: ndarray, start: ndarray, *, width: int, padding: int = 0) -> ndarray:
    x = np.pad(x, (0, padding))
    first = max(min(int(start), len(x) - width), 0)
    return x[first : first + width]


def clamped_then_masked(x: ndarray, start: ndarray, *, width: int) -> ndarray:
    window = clamped_window(x, start, width=width)
    return np.where(start + np.arange(len(window)) < len(x), window, 0)


def padded_on_both_sides(x: ndarray, start: ndarray, *, width: int) -> ndarray:
    return np.pad(x, width)[start : start + width]


@chapter.exercise(
    window_at_cases,
    lesson="dynamic-slice",
    lookalikes={
        START_CLAMPED: clamped_window,
        MASKED_TOO_LATE: clamped_then_masked,
        PADDING_TOO_SHORT: lambda x, start, *, width: clamped_window(
            x, start, width=width, padding=width - 1
        ),
        PADDED_IN_FRONT: padded_on_both_sides,
        INDEX_CLAMPED: lambda x, start, *, width: x.take(start + np.arange(width), mode="clip"),
    },
)
def window_at(x: ndarray, start: ndarray, *, width: int) -> ndarray:
    out = np.zeros(width)
    inside = x[start : start + width]
    out[: len(inside)] = inside
    return out


def compact_cases(rng: Rng) -> Cases:
    yield Case(array([5.0, 8.0, 2.0, -3.0]), array([False, True, False, True]), -1.0)
    yield Case(array([5.0, 0.0, 2.0, -3.0]), array([True, True, False, True]), 2.0)
    # Past 16 entries, an unstable sort is likely to show.
    for n in (4, 4, 9, 9, 9, 24):
        yield Case(floats(rng, n), random_mask(rng, n), floats(rng, (), 10, 20))
    for n in (4, 1):
        yield Case(floats(rng, n), np.ones(n, bool), -10.0).probing(ALL_SELECTED)
        yield Case(floats(rng, n), np.zeros(n, bool), -10.0).probing(NONE_SELECTED)


def filled_with_first(x: ndarray, mask: ndarray, fill: ndarray) -> ndarray:
    return compact(x, mask, x[0])


@chapter.exercise(
    compact_cases,
    lesson="size",
    lookalikes={
        NOT_MOVED: lambda x, mask, fill: np.where(mask, x, fill),
        PADDING_READ: filled_with_first,
    },
)
def compact(x: ndarray, mask: ndarray, fill: ndarray) -> ndarray:
    out = np.full_like(x, fill)
    out[: mask.sum()] = x[mask]
    return out


def unique_padded_cases(rng: Rng) -> Cases:
    def ids(n: int, distinct: int) -> ndarray:
        return rng.permutation(np.resize(rng.choice(np.arange(1, 40), distinct, replace=False), n))

    for n, size in [(4, 3), (9, 5)]:
        for distinct in range(1, n + 1):
            case = Case(ids(n, distinct), size=size)
            yield case.probing(TOO_MANY_IDS if distinct > size else None)
    yield Case(ids(4, 3), size=1).probing(TOO_MANY_IDS)
    yield Case(array([6, 0, 6, 0]), size=3).probing(ZERO_ID)
    yield Case(array([2_000_000_001, 5, 2_000_000_000, 5]), size=3).probing(LARGE_IDS)
    for distinct in (1, 2):
        yield Case(ids(2, distinct), size=4).probing(SPARE_ROOM)


def padded_with_smallest(ids: ndarray, *, size: int) -> tuple[ndarray, int]:
    distinct, count = unique_padded(ids, size=size)
    return np.where(distinct < 0, ids.min(), distinct), count


def size_as_count(ids: ndarray, *, size: int) -> tuple[ndarray, int]:
    return unique_padded(ids, size=size)[0], size


@chapter.exercise(
    unique_padded_cases,
    lesson="size",
    lookalikes={
        DEFAULT_PADDING: padded_with_smallest,
        CAPACITY: size_as_count,
    },
)
def unique_padded(ids: ndarray, *, size: int) -> tuple[ndarray, int]:
    distinct = np.unique(ids)
    return np.append(distinct, np.full(size, -1))[:size], len(distinct)


def add_at_mask_cases(rng: Rng) -> Cases:
    def case(mask: ndarray) -> Case:
        return Case(floats(rng, len(mask)), mask, floats(rng, len(mask), 10, 40))

    yield case(array([False, True, False, True]))
    yield case(array([True, False, True, False]))
    for n in (4, 9, 9, 9):
        yield case(random_mask(rng, n))
    yield Case(floats(rng, 9), selecting(rng, 9, 5), floats(rng, 9, -40, -10))
    for n in (4, 1):
        yield case(np.ones(n, bool)).probing(ALL_SELECTED)
        yield case(np.zeros(n, bool)).probing(NONE_SELECTED)


def rest_added(x: ndarray, mask: ndarray, values: ndarray, position: int) -> ndarray:
    x[position] += values[mask.sum() :].sum()
    return add_at_mask(x, mask, values)


@chapter.exercise(
    add_at_mask_cases,
    lesson="ranks",
    lookalikes={
        BY_POSITION: lambda x, mask, values: x + mask * values,
        COUNTED_FROM_ONE: lambda x, mask, values: (
            x + mask * values.take(np.cumsum(mask), mode="clip")
        ),
        REST_AT_FRONT: partial(rest_added, position=0),
        REST_AT_END: partial(rest_added, position=-1),
    },
)
def add_at_mask(x: ndarray, mask: ndarray, values: ndarray) -> ndarray:
    x[mask] += values[: mask.sum()]
    return x


def masked_median_cases(rng: Rng) -> Cases:
    for n in (4, 9, 1):
        for count in range(1, n + 1):
            for low, high in [(1, 9), (-9, -1)]:
                case = Case(floats(rng, n, low, high), selecting(rng, n, count))
                yield case.probing(None if count % 2 else EVEN_COUNT)
    yield Case(array([2.0, -7.0, 0.0, 2.0]), array([True, False, True, True]))
    yield Case(array([3.0, 5.0, 0.0, -1.0]), array([True, False, True, True]))
    three = array([True, False, True, True])
    for sign in (1, -1):
        yield Case(sign * array([1e30, 1.0, 2e29, 5e29]), three).probing(HUGE_VALUES)
    for junk in (np.nan, np.inf, -np.inf):
        yield Case(np.where(three, floats(rng, 4), junk), three).probing(NOT_FINITE)
    for x in (floats(rng, 4), np.full(9, np.nan)):
        yield Case(x, np.zeros(len(x), bool)).probing(EMPTY_MEDIAN)


@chapter.exercise(
    masked_median_cases,
    lesson="masks",
    lookalikes={ZEROS_COUNTED: lambda x, mask: np.median(np.where(mask, x, 0))},
)
def masked_median(x: ndarray, mask: ndarray) -> float:
    return float(np.median(x[mask])) if mask.any() else 0.0


def bucketed_sum_cases(rng: Rng) -> Cases:
    for n in (3, 3, 5, 7):
        yield Case(floats(rng, n))
    # A full bucket ends in 0, so that the lookalike holds whichever sizes an answer pads to.
    yield Case(np.pad(floats(rng, 7), (0, 1)))
    yield Case(np.zeros(1)).probing(SINGLE_READING)
    yield Case(rng.integers(1, 10, 2501).astype(float)).probing(LONG_RECORD)


def many_lengths(rng: Rng) -> Cases:
    for n in (1, 2, 3, 6, 11, 23, *range(34, 1001, 42)):
        yield Case(rng.integers(1, 10, n).astype(float))


@chapter.exercise(
    bucketed_sum_cases,
    lesson="buckets",
    eager=True,
    # Two to a bucket: on some versions, `jnp.asarray` compiles a program for each shape.
    rules=[CompilesAtMost(12, many_lengths, "09_static_shapes#buckets")],
    lookalikes={STEP_INTO_PADDING: lambda x: np.abs(np.diff(x, append=0)).sum()},
)
def bucketed_sum(x: ndarray) -> float:
    return float(np.abs(np.diff(x)).sum())
