"""Chapter 05: batching with `vmap`, and differentiating with `grad`."""

from collections.abc import Iterator, Sequence

import numpy as np
from jaxcourse import trees
from jaxcourse.specs import (
    Call,
    Case,
    Cases,
    Chapter,
    Gradient,
    NotUnrolled,
    Rng,
    Trap,
    floats,
    key,
)
from numpy import ndarray

chapter = Chapter("05_vmap_grad")
Params = dict[str, ndarray]

EVERY_PAIR = chapter.trap("every-pair", "wrong-shape")
DOWN_THE_COLUMNS = chapter.trap("down-the-columns", "wrong-shape", lesson="axes")
BATCH_FIRST = chapter.trap("batch-first", "wrong-shape", lesson="axes")
MAPS_SWAPPED = chapter.trap("maps-swapped", "wrong-shape")
SQUARED = chapter.trap("squared")
SAME_POINT = chapter.trap("same-point")
FAR_AWAY = chapter.trap("far-away")
IMPOSSIBLE_INDEX = chapter.trap("impossible-index")
KEY_IGNORED = chapter.trap("key-ignored")
KEY_SHARED = chapter.trap("key-shared")
WRONG_ODDS = chapter.trap("wrong-odds")
FIRST_ARGUMENT = chapter.trap("first-argument", "wrong-shape", lesson="grad")
PENALTY_CONSTANT = chapter.trap("penalty-constant")
NOT_UNIT = chapter.trap("not-unit")
PULLED_BACK = chapter.trap("pulled-back")
SUMMED = chapter.trap("summed", "wrong-shape")
AVERAGED = chapter.trap("averaged", "wrong-shape")
DIVIDED_BY_BATCH = chapter.trap("divided-by-batch")
NOT_ROUNDED = chapter.trap("not-rounded")
SLOPE_NOT_ONE = chapter.trap("slope-not-one", "wrong-gradient", lesson="no-slope")
SLOPES_MIXED = chapter.trap("slopes-mixed", "wrong-gradient", lesson="no-slope")


class NoBatchLoop(NotUnrolled):
    """A loop over a batch is cured by `vmap`, so this leads here and not to chapter 08."""

    lesson = "05_vmap_grad#vmap"


def two_matrices(rng: Rng, rows: int, columns: int = 3) -> Case:
    return Case(floats(rng, (rows, columns)), floats(rng, (rows, columns)))


def batched_dot_cases(rng: Rng) -> Cases:
    for rows, columns in [(2, 3), (2, 3), (4, 4), (7, 1)]:
        yield two_matrices(rng, rows, columns)


@chapter.exercise(
    batched_dot_cases,
    lesson="vmap",
    rules=[NoBatchLoop(two_matrices)],
    lookalikes={EVERY_PAIR: lambda a, b: a @ b.T, DOWN_THE_COLUMNS: lambda a, b: (a * b).sum(0)},
)
def batched_dot(a: ndarray, b: ndarray) -> ndarray:
    return np.array([u @ v for u, v in zip(a, b, strict=True)])


def recording(rng: Rng, sensors: int, old: int = 5, new: int = 3) -> Case:
    times = np.sort(floats(rng, old, 0, 9))
    return Case(floats(rng, new, times[0], times[-1]), times, floats(rng, (old, sensors)))


def resample_columns_cases(rng: Rng) -> Cases:
    for sensors, old, new in [(2, 4, 3), (2, 4, 3), (5, 5, 5), (3, 6, 9)]:
        yield recording(rng, sensors, old, new)


def sensors_as_rows(new_times: ndarray, times: ndarray, table: ndarray) -> ndarray:
    return resample_columns(new_times, times, table).T


@chapter.exercise(
    resample_columns_cases,
    lesson="axes",
    rules=[NoBatchLoop(recording)],
    lookalikes={BATCH_FIRST: sensors_as_rows},
)
def resample_columns(new_times: ndarray, times: ndarray, table: ndarray) -> ndarray:
    return np.stack([np.interp(new_times, times, column) for column in table.T], axis=1)


def pairwise_distances_cases(rng: Rng) -> Cases:
    for m, n, d in [(2, 3, 2), (2, 3, 2), (4, 4, 3), (5, 2, 1)]:
        yield Case(floats(rng, (m, d)), floats(rng, (n, d)))
    points = floats(rng, (3, 2))
    yield Case(points[:2], points).probing(SAME_POINT)
    yield Case(floats(rng, (2, 2)) + 20000, floats(rng, (3, 2)) + 20000).probing(FAR_AWAY)


@chapter.exercise(
    pairwise_distances_cases,
    lesson="nested",
    rules=[NoBatchLoop(two_matrices)],
    lookalikes={
        MAPS_SWAPPED: lambda a, b: np.linalg.norm(b[:, None] - a, axis=-1),
        SQUARED: lambda a, b: np.sum((a[:, None] - b) ** 2, axis=-1),
    },
)
def pairwise_distances(a: ndarray, b: ndarray) -> ndarray:
    return np.array([[np.linalg.norm(p - q) for q in b] for p in a])


EVEN_ROWS = 32
LONG_DRAW = 4096
ODDS = np.array([[0.6, 0.3, 0.1, 0.0], [0.05, 0.15, 0.3, 0.5]])
# Over six standard errors of a frequency at that length, so chance fails no right answer.
SLACK = 0.07


def even_odds(rng: Rng, rows: int) -> Case:
    return Case(key(rng), np.full((rows, 4), 0.25))


def sample_rows_cases(rng: Rng) -> Cases:
    for seed in rng.choice(1000, 16, replace=False):
        yield Case(trees.Key((0, int(seed))), np.eye(3)[rng.choice(3, 2, replace=False)])
        yield Case(trees.Key((0, int(seed))), np.full((EVEN_ROWS, 4), 0.25))
    yield Case(key(rng), ODDS[rng.permutation(LONG_DRAW) % 2])


def _follows_the_odds(probabilities: ndarray, drawn: ndarray) -> bool:
    for row in np.unique(probabilities, axis=0):
        draws = drawn[(probabilities == row).all(axis=1)]
        if np.abs(np.bincount(draws, minlength=len(row)) / len(draws) - row).max() > SLACK:
            return False
    return True


def independent_draws(calls: Sequence[Call]) -> Iterator[tuple[Call, Trap]]:
    for call in calls:
        drawn = zip(call.args[1], call.result, strict=True)
        if not all(0 <= i < len(row) and row[i] > 0 for row, i in drawn):
            yield call, IMPOSSIBLE_INDEX
            return
    even = [call for call in calls if len(call.result) == EVEN_ROWS]
    if all(np.array_equal(call.result, even[0].result) for call in even):
        yield even[0], KEY_IGNORED
    for call in even:
        if np.ptp(call.result) == 0:
            yield call, KEY_SHARED
    for call in calls:
        if len(call.result) == LONG_DRAW and not _follows_the_odds(call.args[1], call.result):
            yield call, WRONG_ODDS


@chapter.exercise(
    sample_rows_cases, lesson="keys", predicate=independent_draws, rules=[NoBatchLoop(even_odds)]
)
def sample_rows(key: trees.Key, probabilities: ndarray) -> ndarray:
    return probabilities.argmax(axis=1)


def loss_and_slope_cases(rng: Rng) -> Cases:
    # Batches of a power of two keep each mean exact, so a slope that cancels is exactly 0.
    for n, d in [(2, 2), (2, 2), (4, 3), (8, 5)]:
        yield Case(floats(rng, (n, d), -4, 4), floats(rng, n), floats(rng, d, -4, 4))


def slope_in_x(x: ndarray, y: ndarray, w: ndarray) -> tuple[ndarray, ndarray, ndarray]:
    loss, worst, _ = loss_and_slope(x, y, w)
    return loss, worst, 2 * np.outer(x @ w - y, w) / len(y)


@chapter.exercise(loss_and_slope_cases, lesson="values", lookalikes={FIRST_ARGUMENT: slope_in_x})
def loss_and_slope(x: ndarray, y: ndarray, w: ndarray) -> tuple[ndarray, ndarray, ndarray]:
    errors = x @ w - y
    return np.mean(errors**2), np.abs(errors).max(), 2 * x.T @ errors / len(y)


def ridge_step_cases(rng: Rng) -> Cases:
    for n, d in [(2, 2), (2, 2), (5, 3), (8, 5)]:
        data = floats(rng, (n, d), -3, 3), floats(rng, n)
        yield Case(floats(rng, d, -4, 4), *data, floats(rng, (), 1, 4), rng.choice([0.125, 0.25]))


def step_without_penalty(
    w: ndarray, x: ndarray, y: ndarray, decay: ndarray, rate: ndarray
) -> ndarray:
    return ridge_step(w, x, y, np.zeros_like(decay), rate)


@chapter.exercise(
    ridge_step_cases,
    lesson="no-slope",
    lookalikes={PENALTY_CONSTANT: step_without_penalty},
)
def ridge_step(w: ndarray, x: ndarray, y: ndarray, decay: ndarray, rate: ndarray) -> ndarray:
    return np.asarray(w - rate * (2 * x.T @ (x @ w - y) / len(y) + 2 * decay * w))


def point_and_direction(rng: Rng, n: int) -> Case:
    return Case(floats(rng, n, -4, 4), floats(rng, n, 1, 5) * rng.choice([-1, 1], n))


def directional_derivative_cases(rng: Rng) -> Cases:
    for n in (3, 3, 4, 9):
        yield point_and_direction(rng, n)


def twist_jacobian(x: ndarray) -> ndarray:
    jacobian = np.zeros((len(x), len(x)))
    for i in range(len(x)):
        jacobian[i, i] += np.cos(x[i]) * x[i - 1]
        jacobian[i, i - 1] += np.sin(x[i])
    return jacobian


@chapter.exercise(
    directional_derivative_cases,
    lesson="modes",
    rules=[NoBatchLoop(point_and_direction)],
    lookalikes={
        NOT_UNIT: lambda x, v: twist_jacobian(x) @ v,
        PULLED_BACK: lambda x, v: v @ twist_jacobian(x) / np.linalg.norm(v),
    },
)
def directional_derivative(x: ndarray, direction: ndarray) -> ndarray:
    return np.asarray(twist_jacobian(x) @ direction / np.linalg.norm(direction))


def labelled_batch(rng: Rng, n: int, d: int = 3) -> Case:
    params = {"w": floats(rng, d, -1, 1), "b": floats(rng, (), -1, 1)}
    return Case(params, floats(rng, (n, d), -2, 2), rng.permutation((-1.0) ** np.arange(n)))


def per_example_gradients_cases(rng: Rng) -> Cases:
    for n, d in [(3, 2), (3, 2), (4, 4), (7, 3)]:
        yield labelled_batch(rng, n, d)


def summed_gradient(params: Params, xs: ndarray, ys: ndarray) -> Params:
    return {name: g.sum(axis=0) for name, g in per_example_gradients(params, xs, ys).items()}


def shares_of_the_mean(params: Params, xs: ndarray, ys: ndarray) -> Params:
    return {name: g / len(ys) for name, g in per_example_gradients(params, xs, ys).items()}


def mean_gradient(params: Params, xs: ndarray, ys: ndarray) -> Params:
    return {name: g / len(ys) for name, g in summed_gradient(params, xs, ys).items()}


@chapter.exercise(
    per_example_gradients_cases,
    lesson="together",
    rules=[NoBatchLoop(labelled_batch)],
    lookalikes={
        SUMMED: summed_gradient,
        AVERAGED: mean_gradient,
        DIVIDED_BY_BATCH: shares_of_the_mean,
    },
)
def per_example_gradients(params: Params, xs: ndarray, ys: ndarray) -> Params:
    slopes = -ys / (1 + np.exp(ys * (xs @ params["w"] + params["b"])))
    return {"w": slopes[:, None] * xs, "b": slopes}


def round_through_cases(rng: Rng) -> Cases:
    for shape, step in [((4,), 0.5), ((4,), 3.0), ((2, 4), 0.25)]:
        # Off the grid on both sides, and never halfway.
        offsets = np.resize([0.25, -0.375, -0.25, 0.375], shape)
        yield Case((np.round(floats(rng, shape)) + offsets) * step, step)


def slope_cases(rng: Rng) -> Cases:
    return (case.probing(SLOPE_NOT_ONE) for case in round_through_cases(rng))


def own_entry_cases(rng: Rng) -> Cases:
    *_, matrix = round_through_cases(rng)
    yield matrix.probing(SLOPES_MIXED)


@chapter.exercise(
    round_through_cases,
    lesson="no-slope",
    rules=[
        Gradient(slope_cases, lambda x, step: np.ones_like(x)),
        Gradient(
            own_entry_cases,
            lambda x, step: np.ones_like(x).cumsum().reshape(x.shape),
            weighted=True,
        ),
    ],
    lookalikes={NOT_ROUNDED: lambda x, step: x},
)
def round_through(x: ndarray, step: ndarray) -> ndarray:
    return np.asarray(step * np.round(x / step))
