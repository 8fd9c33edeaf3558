"""Chapter 18: right but wasteful functions, to bring within a budget."""

import numpy as np
from jaxcourse.specs import Case, Cases, Chapter, NotUnrolled, Rng, floats, integers
from jaxcourse.specs.rules.budgets import EntriesAtMost, OperationsAtMost
from numpy import ndarray

chapter = Chapter("18_speed")

WHOLE_MATRIX = chapter.trap("whole-matrix", lesson="less-work")
SCALE_LOST = chapter.trap("scale-lost")
ALL_PAIRS = chapter.trap("all-pairs", lesson="less-work")
MATRIX_DIAGONAL = chapter.trap("matrix-diagonal")
ONE_HOT = chapter.trap("one-hot", lesson="memory")
UNLABELLED = chapter.trap("unlabelled", "negative-index-wraps", "03_scatter_gather#negative")
IN_CLASS_ZERO = chapter.trap("in-class-zero", lesson="03_scatter_gather#negative")
SUMMED_AFRESH = chapter.trap("summed-afresh", lesson="less-work")
WHOLE_WINDOW = chapter.trap("whole-window")
LARGE_COUNTS = chapter.trap("large-counts", lesson="11_numerics#precision")
WHOLE_HISTORY = chapter.trap("whole-history", lesson="memory")
START_LEFT_OUT = chapter.trap("start-left-out")
BELOW_ZERO = chapter.trap("below-zero")
NO_STEPS = chapter.trap("no-steps")
EVERY_COMPARISON = chapter.trap("every-comparison", lesson="less-work")
TIES = chapter.trap("ties")
ALL_AT_ONCE = chapter.trap("all-at-once", lesson="chunks")
TWINS = chapter.trap("twins")
FAR_AWAY = chapter.trap("far-away", lesson="11_numerics#eps-and-tiny")


def positive(rng: Rng, *shape: int) -> ndarray:
    """Sums of these do not cancel, so any order of adding gives the same digits."""
    return integers(rng, shape, 1, 17) / 8


def factors(rng: Rng, rows: int, columns: int, rank: int) -> Case:
    u, v = positive(rng, rows, rank), positive(rng, columns, rank)
    return Case(u, floats(rng, rank, 1, 9), v, positive(rng, columns))


@chapter.exercise(
    lambda rng: [factors(rng, *sizes) for sizes in [(2, 2, 1), (3, 3, 3), (5, 4, 2), (5, 4, 2)]],
    lesson="less-work",
    rules=[OperationsAtMost(1_000_000, lambda rng: factors(rng, 2000, 2000, 8), WHOLE_MATRIX)],
    lookalikes={SCALE_LOST: lambda u, s, v, x: u @ (x @ v)},
)
def apply_factors(u: ndarray, s: ndarray, v: ndarray, x: ndarray) -> ndarray:
    return u @ (s * (x.astype(float) @ v))


def forms(rng: Rng, rows: int, width: int) -> Case:
    return Case(positive(rng, rows, width), positive(rng, width, width))


@chapter.exercise(
    lambda rng: [forms(rng, *sizes) for sizes in [(1, 2), (3, 3), (5, 2), (5, 2)]],
    lesson="less-work",
    rules=[OperationsAtMost(5_000_000, lambda rng: forms(rng, 4000, 8), ALL_PAIRS)],
    lookalikes={MATRIX_DIAGONAL: lambda x, a: x**2 @ np.diag(a)},
)
def quadratic_forms(x: ndarray, a: ndarray) -> ndarray:
    return np.einsum("ij,jk,ik->i", x, a, x)


def labelled(rng: Rng, n: int, classes: int) -> Case:
    return Case(positive(rng, n), integers(rng, n, 0, classes), classes=classes)


def sum_by_label_cases(rng: Rng) -> Cases:
    yield from (labelled(rng, *sizes) for sizes in [(3, 2), (3, 2), (9, 5), (9, 5)])
    yield Case(floats(rng, 3), np.array([0, -1, 1]), classes=2).probing(UNLABELLED)


@chapter.exercise(
    sum_by_label_cases,
    lesson="memory",
    rules=[EntriesAtMost(100_000, lambda rng: labelled(rng, 4000, 1000), ONE_HOT)],
    lookalikes={
        UNLABELLED: lambda values, labels, classes: np.bincount(labels % classes, values, classes),
        IN_CLASS_ZERO: lambda values, labels, classes: np.bincount(labels.clip(0), values, classes),
    },
)
def sum_by_label(values: ndarray, labels: ndarray, *, classes: int) -> ndarray:
    return np.bincount(labels[labels >= 0], values[labels >= 0], classes)


def visits(rng: Rng, n: int, width: int) -> Case:
    return Case(integers(rng, n, 1, 30), width=width)


def window_totals_cases(rng: Rng) -> Cases:
    yield from (visits(rng, *sizes) for sizes in [(3, 2), (3, 2), (3, 1), (9, 4)])
    yield visits(rng, 3, 3).probing(WHOLE_WINDOW)
    yield Case(np.array([20_000_001, 2, 4]), width=2).probing(LARGE_COUNTS)


@chapter.exercise(
    window_totals_cases,
    lesson="less-work",
    rules=[OperationsAtMost(4_000_000, lambda rng: visits(rng, 20_000, 5000), SUMMED_AFRESH)],
)
def window_totals(x: ndarray, *, width: int) -> ndarray:
    totals = np.append(0, np.cumsum(x))
    return totals[width:] - totals[:-width]


def peak_cases(rng: Rng) -> Cases:
    for n, steps in [(3, 1), (3, 1), (7, 3), (7, 3)]:
        yield Case(floats(rng, n, 1, 40), steps=steps)
    yield Case(np.eye(7)[0] * 64, steps=3)
    yield Case(floats(rng, 3, -40, -1), steps=1).probing(BELOW_ZERO)
    yield Case(floats(rng, 3), steps=0).probing(NO_STEPS)


def peaks(ring: ndarray, steps: int, highest: ndarray) -> ndarray:
    for _ in range(steps):
        ring = (np.roll(ring, 1) + 2 * ring + np.roll(ring, -1)) / 4
        highest = np.maximum(highest, ring)
    return highest


@chapter.exercise(
    peak_cases,
    lesson="memory",
    rules=[
        NotUnrolled(lambda rng, n: Case(floats(rng, 3, 1, 40), steps=n)),
        EntriesAtMost(20_000, lambda rng: Case(positive(rng, 500), steps=1000), WHOLE_HISTORY),
    ],
    lookalikes={START_LEFT_OUT: lambda ring, steps: peaks(ring, steps, ring - np.inf)},
)
def peak_temperatures(ring: ndarray, *, steps: int) -> ndarray:
    return peaks(ring, steps, ring)


def count_smaller_cases(rng: Rng) -> Cases:
    yield from (Case(floats(rng, n)) for n in (1, 3, 3, 9, 9))
    yield Case(np.array([2.0, 5.0, 2.0])).probing(TIES)
    yield Case(integers(rng, 9, -2, 2) / 2).probing(TIES)


@chapter.exercise(
    count_smaller_cases,
    lesson="less-work",
    rules=[
        OperationsAtMost(
            60_000_000, lambda rng: Case(rng.permutation(20_000) / 4), EVERY_COMPARISON
        )
    ],
)
def count_smaller(x: ndarray) -> ndarray:
    return np.searchsorted(np.sort(x), x)


def cloud(rng: Rng, n: int) -> Case:
    return Case(np.stack([rng.permutation(4 * n)[:n] / 2 for _ in range(3)], axis=1))


def nearest_gap_cases(rng: Rng) -> Cases:
    yield from (cloud(rng, n) for n in (2, 5, 5, 37))
    twins, far = cloud(rng, 5), cloud(rng, 5)
    twins.args[0][3] = twins.args[0][1]
    yield twins.probing(TWINS)
    yield Case(far.args[0] + 50_000).probing(FAR_AWAY)


@chapter.exercise(
    nearest_gap_cases,
    lesson="chunks",
    rules=[NotUnrolled(cloud), EntriesAtMost(300_000, lambda rng: cloud(rng, 1500), ALL_AT_ONCE)],
)
def nearest_gap(points: ndarray) -> ndarray:
    squares = sum(np.subtract.outer(axis, axis) ** 2 for axis in points.T)
    return np.sqrt((squares + np.diag(np.full(len(points), np.inf))).min(axis=1))
