"""Chapter 11: precision, guards against zero, and tolerances."""

import numpy as np
from jaxcourse.specs import Case, Cases, Chapter, Gradient, Rng, floats, integers
from numpy import ndarray

chapter = Chapter("11_numerics")

NEGATIVE_PEAK = chapter.trap("negative-peak")
COMPLEX_NORMS = chapter.trap("complex-norms")
INTEGER_SQUARES = chapter.trap("integer-squares")
HALF_SQUARES = chapter.trap("half-squares")
FRACTIONS_DROPPED = chapter.trap("fractions-dropped")
WIDENED_TOO_LATE = chapter.trap("widened-too-late", "float64-silently-32")
NARROWED = chapter.trap("narrowed", "float64-silently-32")
CONSTANT = chapter.trap("constant")
NARROW_RANGE = chapter.trap("narrow-range")
LARGE_OFFSET = chapter.trap("large-offset", lesson="tolerances")
SMALL_END = chapter.trap("small-end")
NO_RANGE = chapter.trap("no-range")
SHORT_VECTOR = chapter.trap("short-vector")
LONG_VECTOR = chapter.trap("long-vector", lesson="eps-and-tiny")
ZERO_VECTOR = chapter.trap("zero-vector")
ROOT_OF_ZERO = chapter.trap("root-of-zero", "where-nan-gradient", "06_where_select#double-where")
NEAR_THE_LIMIT = chapter.trap("near-the-limit")
LARGE_PAIR = chapter.trap("large-pair")
OTHER_UNITS = chapter.trap("other-units")
NEGATIVE_SCALE = chapter.trap("negative-scale")
NO_DIFFERENCE = chapter.trap("no-difference")
ROUNDED_PRODUCTS = chapter.trap("rounded-products")
SLIGHTLY_OFF = chapter.trap("slightly-off")
COMPLEX_PRODUCTS = chapter.trap("complex-products", lesson="promotion")
ALL_ENERGY = chapter.trap("all-energy")
NO_ENERGY = chapter.trap("no-energy")
EXACT_SHARE = chapter.trap("exact-share")
FAINT_SIGNAL = chapter.trap("faint-signal", lesson="guards")
COMPLEX_ENERGY = chapter.trap("complex-energy", lesson="promotion")


def complexes(rng: Rng, shape: int | tuple[int, ...]) -> ndarray:
    return floats(rng, shape) + 1j * floats(rng, shape)


def vector_norms_cases(rng: Rng) -> Cases:
    yield Case(floats(rng, 1, 1, 9))
    for n in (3, 3, 8, 8):
        yield Case(rng.permutation([*floats(rng, n - 2), -2.5, 12.0]))
    yield Case(rng.permutation([*floats(rng, 2), -12.0])).probing(NEGATIVE_PEAK)
    for n in (2, 2, 5):
        yield Case(complexes(rng, n)).probing(COMPLEX_NORMS)


@chapter.exercise(vector_norms_cases, lesson="promotion")
def vector_norms(x: ndarray) -> tuple[float, float, float]:
    sizes = [abs(entry) for entry in x.tolist()]
    return sum(sizes), sum(size**2 for size in sizes) ** 0.5, max(sizes)


def column_norms_cases(rng: Rng) -> Cases:
    for shape in [(2, 3), (2, 3), (5, 5), (1, 2)]:
        yield Case(integers(rng, shape, -9, 10).astype(np.float32))
    yield Case(floats(rng, (2, 3)) / 8).probing(FRACTIONS_DROPPED)
    for low, high in [(200, 900), (-32768, -30000)]:
        yield Case(integers(rng, (4, 2), low, high).astype(np.int16)).probing(INTEGER_SQUARES)
    for scale in (1000, 1e-4):
        yield Case((floats(rng, (4, 2)) * scale).astype(np.float16)).probing(HALF_SQUARES)


@chapter.exercise(column_norms_cases, lesson="promotion")
def column_norms(a: ndarray) -> ndarray:
    return np.array([sum(entry**2 for entry in column) ** 0.5 for column in a.T.tolist()])


def precise_sum_cases(rng: Rng) -> Cases:
    for n in (1, 3, 3, 40):
        yield Case(floats(rng, n, 1, 9))
    yield Case(floats(rng, 3, 1, 9).astype(np.float64))
    # In every position, so that no order of float32 additions gets them all right.
    for shift in range(3):
        x = np.roll([1e8, floats(rng, (), 0.5, 3.5), -1e8], shift)
        yield Case(x.astype(np.float32)).probing(WIDENED_TOO_LATE)
    large = floats(rng, 15, 1, 9) * 1e8
    x = rng.permutation(np.concatenate([large, -large, floats(rng, 10, 0.5, 3.5)]))
    yield Case(x.astype(np.float32)).probing(WIDENED_TOO_LATE)
    # Each large entry cancels against two halves, so adding the largest first does not help.
    large = 1e8 * np.sqrt(np.arange(2, 12))
    x = np.concatenate([large, -large / 2, -large / 2, np.full(10, 1.5)])
    yield Case(x.astype(np.float32)).probing(WIDENED_TOO_LATE)
    yield Case(np.array([1e6 + 0.01, 0.02, -1e6])).probing(NARROWED)


@chapter.exercise(precise_sum_cases, lesson="precision", x64=True)
def precise_sum(x: ndarray) -> float:
    return float(sum(x.tolist()))


def rescale_cases(rng: Rng) -> Cases:
    for n in (2, 3, 8):
        for low, high in [(-9, 9), (1, 9), (-9, -1)]:
            yield Case(floats(rng, n, low, high))
    for n, value in [(3, floats(rng, (), 1, 9)), (3, 0.0), (8, -2.5), (1, 4.0)]:
        yield Case(np.full(n, value)).probing(CONSTANT)
    for span in (1e-6, 1.01e-10):
        yield Case(rng.permutation([0, 0.25, 1]) * span).probing(NARROW_RANGE)
    yield Case(rng.permutation([0, 0.25, 1]) + 1e6).probing(LARGE_OFFSET)


@chapter.exercise(rescale_cases, lesson="guards")
def rescale(x: ndarray) -> ndarray:
    if x.min() == x.max():
        return np.zeros_like(x)
    return np.asarray((x - x.min()) / (x.max() - x.min()))


def undo_rescale_cases(rng: Rng) -> Cases:
    for n in (3, 3, 8, 8):
        y = rng.permutation([0, 1, *floats(rng, n - 2, 0.1, 0.9)])
        yield Case(y, *np.sort(floats(rng, 2)))
    yield Case(np.zeros(3), 2.5, 2.5).probing(NO_RANGE)
    # One end at a time: beside the large end, the comparison would overlook the small one.
    for large, small in [(1e6, 0.01), (1e3, 1e-7)]:
        yield Case(np.ones(1), -large, small).probing(SMALL_END)
        yield Case(np.zeros(1), small, large).probing(SMALL_END)


@chapter.exercise(undo_rescale_cases, lesson="eps-and-tiny")
def undo_rescale(y: ndarray, low: ndarray, high: ndarray) -> ndarray:
    return np.where(y == 1, high, float(low) + y.astype(float) * (float(high) - float(low)))


def of_length(rng: Rng, n: int, length: float) -> ndarray:
    x = floats(rng, n).astype(float)
    return np.asarray(x * length / np.linalg.norm(x))


def normalize_cases(rng: Rng) -> Cases:
    for n in (1, 2, 2, 7, 7):
        yield Case(floats(rng, n))
    yield Case(np.array([0.0, -3.0]))
    yield Case(np.array([2.0, -2.0]))
    yield Case(np.array([3e-8, 4e-8])).probing(SHORT_VECTOR)
    for n in (2, 7):
        yield Case(of_length(rng, n, 1.01e-10)).probing(SHORT_VECTOR)
        yield Case(of_length(rng, n, 0.99e10)).probing(LONG_VECTOR)
        yield Case(np.zeros(n)).probing(ZERO_VECTOR)


def zero_vectors(rng: Rng) -> Cases:
    yield Case(np.zeros(2)).probing(ROOT_OF_ZERO)


@chapter.exercise(normalize_cases, lesson="guards", rules=[Gradient(zero_vectors, None)])
def normalize(x: ndarray) -> ndarray:
    return x / np.linalg.norm(x.astype(float)) if x.any() else x


def nearly_symmetric(rng: Rng, n: int, gap: float) -> ndarray:
    """The largest entry is 16, and one pair near zero differs by `gap` times that."""
    upper = np.triu(floats(rng, (n, n))).astype(float)
    a = upper + np.triu(upper, 1).T
    i, j = rng.choice(n, 2, replace=False)
    a[i, i], a[i, j], a[j, i] = 16, 16 * gap, 0
    return np.asarray(a)


def is_symmetric_cases(rng: Rng) -> Cases:
    yield Case(floats(rng, (1, 1), 1, 9), 1e-5)
    for n in (2, 5):
        for gap in (0, 0.25, -0.25):
            yield Case(nearly_symmetric(rng, n, gap), 1e-5)
        for tol in (1e-5, 1e-2):
            for share in (0.8, 1.25):
                yield Case(nearly_symmetric(rng, n, share * tol), tol).probing(NEAR_THE_LIMIT)
    yield Case(np.array([[1.0, 10.0], [9.99985, 2.0]]), 1e-5).probing(LARGE_PAIR)
    for scale, gap in [(1e-12, 0.25), (1e-12, 5e-6), (1e12, 0.25), (1e12, 5e-6)]:
        yield Case(nearly_symmetric(rng, 5, gap) * scale, 1e-5).probing(OTHER_UNITS)
    yield Case(-np.abs(nearly_symmetric(rng, 5, 8e-6)), 1e-5).probing(NEGATIVE_SCALE)
    yield Case(np.zeros((2, 2)), 1e-5).probing(NO_DIFFERENCE)
    yield Case(nearly_symmetric(rng, 2, 0), 0.0).probing(NO_DIFFERENCE)


@chapter.exercise(is_symmetric_cases, lesson="tolerances")
def is_symmetric(a: ndarray, tol: ndarray) -> bool:
    limit = tol * np.abs(a).max()
    return all(abs(a[i, j] - a[j, i]) <= limit for i, j in np.ndindex(a.shape))


def has_orthonormal_axis_cases(rng: Rng) -> Cases:
    for shape, axis in [((2, 2), 0), ((4, 3), 0), ((4, 3), 1)]:
        exact = rng.permutation(np.eye(*shape)) * rng.choice([-1, 1], shape[1])
        rounded = np.linalg.qr(rng.normal(size=shape))[0]
        identity = np.eye(shape[1])
        corner = np.eye(shape[1], k=shape[1] - 1)
        last = np.diag(identity[-1])
        repeated = exact[:, [0, *range(shape[1] - 1)]]
        ordinary = [exact, 2 * exact, exact @ (identity - last / 2), repeated]
        within = [rounded, rounded @ (identity + 7e-5 * corner), rounded * (1 - 3.5e-5)]
        beyond = [rounded @ (identity - 1.4e-4 * corner), rounded @ (identity + 7e-5 * last)]
        for matrices, trap in [
            (ordinary, None),
            (within, ROUNDED_PRODUCTS),
            (beyond, SLIGHTLY_OFF),
        ]:
            for a in matrices:
                yield Case(a.T if axis else a, axis=axis).probing(trap)
    yield Case(np.eye(3, 4), axis=0)
    unitary = np.linalg.qr(complexes(rng, (4, 4)).astype(complex))[0]
    # The second has orthogonal columns only if imaginary parts are dropped.
    for a in (unitary, unitary[:, [0, 0, 2, 3]] * [1, 1j, 1, 1]):
        yield Case(a[:, :3], axis=0).probing(COMPLEX_PRODUCTS)
        yield Case(a[:, :3].T, axis=1).probing(COMPLEX_PRODUCTS)


@chapter.exercise(has_orthonormal_axis_cases, lesson="tolerances")
def has_orthonormal_axis(a: ndarray, *, axis: int) -> bool:
    vectors = list(enumerate((a if axis else a.T).astype(complex)))
    return all(abs(np.vdot(u, v) - int(i == j)) <= 1e-4 for i, u in vectors for j, v in vectors)


def share_between_steps(x: ndarray, count: int) -> float:
    """A fraction that takes `count` entries, too far from either step for rounding to matter."""
    energy = np.sort(np.abs(x).astype(float) ** 2)[::-1]
    return round(float((energy[:count].sum() - energy[count - 1] / 2) / energy.sum()), 5)


def energy_count_cases(rng: Rng) -> Cases:
    for n in (1, 4, 9):
        for count in range(1, n + 1):
            x = floats(rng, n)
            yield Case(x, share_between_steps(x, count))
    for count in range(1, 5):
        z, x = complexes(rng, 4), floats(rng, 4)
        yield Case(z, share_between_steps(z, count)).probing(COMPLEX_ENERGY)
        yield Case(x * 2e-9, share_between_steps(x, count)).probing(FAINT_SIGNAL)
    for q in (0.25, 0.5):
        yield Case(rng.choice([-1.0, 1.0], 4), q).probing(EXACT_SHARE)
    for faint in (1e-5, 1e-9):
        yield Case(rng.permutation([3, faint, 0, -4]), 1.0).probing(ALL_ENERGY)
    for _ in range(8):
        yield Case(floats(rng, 9), 1.0).probing(ALL_ENERGY)
    yield Case(floats(rng, 9), 0.0).probing(NO_ENERGY)
    for q in (0.5, 1.0):
        yield Case(np.zeros(9), q).probing(NO_ENERGY)


@chapter.exercise(energy_count_cases, lesson="thresholds")
def energy_count(x: ndarray, q: ndarray) -> int:
    if q == 1:
        return int(np.count_nonzero(x))
    energy = sorted((abs(entry) ** 2 for entry in x.tolist()), reverse=True)
    return next(k for k in range(len(x) + 1) if sum(energy[:k]) >= float(q) * sum(energy))
