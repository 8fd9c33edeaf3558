"""Chapter 14: a project, recovering a sparse signal.

A step that builds on another takes it as a static argument. A case names a stand-in, and the probe
passes the function of that name. The notebook defines the same stand-ins for the learner.
"""

from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jaxcourse.specs import (
    Case,
    Cases,
    Chapter,
    NotUnrolled,
    Observed,
    Rng,
    Uses,
    floats,
    integers,
)
from numpy import ndarray
from numpy.linalg import norm

chapter = Chapter("14_sparse_recovery")

KEEP_NONE = chapter.trap("keep-none", lesson="03_scatter_gather#out-of-range")
KEEP_ALL = chapter.trap("keep-all", lesson="03_scatter_gather#out-of-range")
SIGNED_ENTRIES = chapter.trap("signed-entries")
FULL_MOVE = chapter.trap("full-move")
ORDER_AS_RANK = chapter.trap("order-as-rank")
OUT_OF_STEPS = chapter.trap("out-of-steps", lesson="08_loops#while-loop")
FITS_AT_ONCE = chapter.trap("fits-at-once", lesson="08_loops#while-loop")
ABSOLUTE_TOLERANCE = chapter.trap("absolute-tolerance")
NO_ROUNDS = chapter.trap("no-rounds")
EARLY_FIT = chapter.trap("early-fit", lesson="pursuit")
SIGNED_SCORES = chapter.trap("signed-scores", lesson="pursuit")
EVERY_SLOT = chapter.trap("every-slot")
NO_REFIT = chapter.trap("no-refit", lesson="pursuit")
CLAMPED_SLOT = chapter.trap("clamped-slot")
SINGULAR_FIT = chapter.trap("singular-fit")
NOT_A_NUMBER = chapter.trap("not-a-number")
NO_SIGNAL = chapter.trap("no-signal")
ONE_NORM = chapter.trap("one-norm")
SHARED_BOUND = chapter.trap("shared-bound")
ABSOLUTE_ERROR = chapter.trap("absolute-error")
ON_THE_BORDER = chapter.trap("on-the-border")
NOTHING_SKIPPED = chapter.trap("nothing-skipped")
NO_BRANCH = chapter.trap("no-branch", "wrong-construct", lesson="07_cond#cond-under-vmap")
RATE_OUTSIDE = chapter.trap("rate-outside", "wrong-construct", lesson="07_cond#one-runs")

# Cases are drawn again until each discrete choice is won by this much: far above any rounding.
_MARGIN = 0.02
_TOLERANCE = 0.01


def damped_step(x: Any, a: Any, y: Any, k: Any) -> Any:
    return x + a.T @ (y - a @ x) / (k + 1)


def first_entries(a: Any, y: Any, k: Any) -> Any:
    return (a.T @ y) * (np.arange(a.shape[1]) < k)


def diverged(a: Any, y: Any, k: Any) -> Any:
    return (a.T @ y) * np.nan


def toy_rate(m: Any, k: Any) -> Any:
    return m / (m + k)


def _on_scalars(rate: Callable[..., Any]) -> Callable[..., Any]:
    """A real rate does not broadcast, so neither may its stand-in."""
    return lambda m, k: rate(jnp.reshape(m, ()), jnp.reshape(k, ()))


_STAND_INS: dict[str, Callable[..., Any]] = {
    each.__name__: each for each in (damped_step, first_entries, diverged, toy_rate)
}
_FOR_ANSWERS = _STAND_INS | {"toy_rate": _on_scalars(toy_rate)}


def with_stand_ins(answer: Callable[..., Any]) -> Callable[..., Any]:
    def call(*args: Any, **static: Any) -> Any:
        static = {name: _FOR_ANSWERS.get(value, value) for name, value in static.items()}
        return answer(*args, **static)

    return call


def _moved(x: ndarray, a: ndarray, y: ndarray, rate: float = 0.5) -> Any:
    return x + rate * a.T @ (y - a @ x)


def _keep(z: ndarray, sizes: ndarray, k: ndarray) -> ndarray:
    z[np.argsort(-sizes)[k:]] = 0
    return z


def _step_case(rng: Rng, m: int, n: int, k: int) -> Case:
    """Exact in float32, with distinct magnitudes of which the largest is negative."""
    while True:
        x, y = floats(rng, n, -4, 4), floats(rng, m)
        a = integers(rng, (m, n), -2, 3).astype(np.float32)
        z = _moved(x, a, y)
        if len({0, *abs(z)}) == n + 1 and -z.min() > z.max() > 0 and (z != x).all():
            return Case(x, a, y, k)


def threshold_step_cases(rng: Rng) -> Cases:
    for m, n, k in [(2, 3, 1), (2, 3, 2), (4, 7, 1), (4, 7, 3), (4, 7, 6), (4, 4, 2)]:
        yield _step_case(rng, m, n, k)
    yield _step_case(rng, 2, 3, 0).probing(KEEP_NONE)
    yield _step_case(rng, 2, 3, 3).probing(KEEP_ALL)


def largest_with_sign(x: ndarray, a: ndarray, y: ndarray, k: ndarray) -> ndarray:
    z = _moved(x, a, y)
    return _keep(z, z, k)


def moved_all_the_way(x: ndarray, a: ndarray, y: ndarray, k: ndarray) -> ndarray:
    z = _moved(x, a, y, rate=1)
    return _keep(z, abs(z), k)


def order_taken_for_rank(x: ndarray, a: ndarray, y: ndarray, k: ndarray) -> ndarray:
    z = _moved(x, a, y)
    return np.where(np.argsort(-abs(z)) < k, z, 0)


@chapter.exercise(
    threshold_step_cases,
    lesson="thresholding",
    lookalikes={
        SIGNED_ENTRIES: largest_with_sign,
        FULL_MOVE: moved_all_the_way,
        ORDER_AS_RANK: order_taken_for_rank,
    },
)
def threshold_step(x: ndarray, a: ndarray, y: ndarray, k: ndarray) -> ndarray:
    z = _moved(x, a, y)
    return _keep(z, abs(z), k)


def _loop_case(rng: Rng, m: int, n: int, k: int, tol: float, limit: int) -> Case:
    """The stand-in converges here, so an answer that forgets the limit still ends."""
    while True:
        a = np.round(4 * np.linalg.qr(rng.normal(size=(n, m)))[0].T) / 4 + 0.0
        y, x, misfits = floats(rng, m), np.zeros(n), []
        for _ in range(30):
            x = damped_step(x, a, y, k)
            misfits.append(norm(y - a @ x) / norm(y))
        clear = np.abs(np.array(misfits) / tol - 1).min() > _MARGIN
        if clear and misfits[-1] < tol and np.linalg.cond(a) < 2 and norm(y) > 4:
            return Case(a, y, k, tol, limit=limit, step="damped_step")


def threshold_loop_cases(rng: Rng) -> Cases:
    for m, n in [(2, 3), (4, 6)]:
        for k, tol in [(1, 0.25), (2, 0.125), (3, 0.02)]:
            yield _loop_case(rng, m, n, k, tol, 40)
    for limit in (3, 0):
        yield _loop_case(rng, 2, 3, 3, 0.02, limit).probing(OUT_OF_STEPS)
    # This norm is exactly 5 however it is computed, so the tie is a true one.
    a, y = _loop_case(rng, 2, 3, 1, 0.25, 40).args[0], np.array([3.0, -4.0])
    for tol in (1.0, 2.0):
        yield Case(a, y, 1, tol, limit=40, step="damped_step").probing(FITS_AT_ONCE)


def stopped_by_tol_alone(a: ndarray, y: ndarray, k: ndarray, tol: ndarray, **static: Any) -> Any:
    return threshold_loop(a, y, k, tol / norm(y), **static)


@chapter.exercise(
    threshold_loop_cases,
    lesson="thresholding",
    probe=with_stand_ins,
    lookalikes={ABSOLUTE_TOLERANCE: stopped_by_tol_alone},
    rules=[NotUnrolled(lambda rng, limit: _loop_case(rng, 2, 3, 2, 0.02, limit))],
)
def threshold_loop(
    a: ndarray, y: ndarray, k: ndarray, tol: ndarray, *, limit: int, step: str
) -> tuple[ndarray, int]:
    x, steps = np.zeros(a.shape[1]), 0
    while norm(y - a @ x) > tol * norm(y) and steps < limit:
        x, steps = _STAND_INS[step](x, a, y, k), steps + 1
    return x, steps


def _pursue(
    a: ndarray, y: ndarray, k: Any, size: Callable[..., Any] = np.abs
) -> tuple[ndarray, list[int], float]:
    """The estimate, the columns chosen, and the narrowest lead by which one was chosen."""
    x, lead = np.zeros(a.shape[1]), np.inf
    support: list[int] = []
    for _ in range(k):
        scores = size(a.T @ (y - a @ x))
        scores[support] = -np.inf
        second, best = np.argsort(scores)[-2:]
        lead = min(lead, (scores[best] - scores[second]) / norm(y))
        support.append(int(best))
        x[support] = np.linalg.lstsq(a[:, support].astype(float), y)[0]
    return x, support, lead


def _pursuit_case(rng: Rng, m: int, n: int, k: int, slots: int, first: int | None = None) -> Case:
    """Column `first` is chosen first: padding is most often mistaken for either end."""
    while True:
        a = np.round(8 * rng.normal(size=(m, n)) / np.sqrt(m)) / 8 + 0.0
        y = floats(rng, m)
        x, support, lead = _pursue(a, y, k)
        if k and (lead < _MARGIN or np.linalg.cond(a[:, support]) > 2.5 or x.min() >= 0):
            continue
        if first is not None:
            a[:, [first, support[0]]] = a[:, [support[0], first]]
        return Case(a, y, k, slots=slots)


def matching_pursuit_cases(rng: Rng) -> Cases:
    for m, n, slots, ks in [(3, 4, 2, (1, 2)), (8, 12, 5, (2, 3, 5))]:
        for k in ks:
            for first in (0, 1, n - 1):
                yield _pursuit_case(rng, m, n, k, slots, first)
    yield _pursuit_case(rng, 3, 4, 0, 2).probing(NO_ROUNDS)
    # Column 0 fits exactly. Whichever other column comes second, its weight is 0.
    a = np.array([[1, 0, 0, 0], [0, 1, 0, 0.5], [0, 0, 1, -0.75]])
    yield Case(a, a[:, 0] * floats(rng, (), 1, 9), 2, slots=2).probing(EARLY_FIT)
    # No float32 weight gives this `y`, so rounding leaves column 0 a score well above 1.
    yield Case(a * 1.75, a[:, 0] * 16 * (1.75 * 2**23 + 1), 2, slots=2).probing(EARLY_FIT)


def pursued_without_refitting(a: ndarray, y: ndarray, k: ndarray, slots: int) -> ndarray:
    x = np.zeros(a.shape[1])
    for _ in range(k):
        scores = a.T @ (y - a @ x)
        best = np.argmax(abs(scores))
        x[best] += scores[best] / norm(a[:, best]) ** 2
    return x


def _pursued_with(fit: Callable[[ndarray, ndarray, list[int], int], Any]) -> Callable[..., Any]:
    """`fit(a, y, support, empty)` gives the weights of a round that has empty slots."""

    def mistake(a: ndarray, y: ndarray, k: ndarray, slots: int) -> ndarray:
        x = np.zeros(a.shape[1])
        support: list[int] = []
        for empty in range(slots - 1, slots - 1 - int(k), -1):
            scores = abs(a.T @ (y - a @ x))
            scores[support] = -1
            support.append(int(np.argmax(scores)))
            x[support] = (fit if empty else _fit_with_last_column)(a, y, support, empty)
        return x

    return mistake


def _fit_with_last_column(a: ndarray, y: ndarray, support: list[int], empty: int) -> ndarray:
    return np.linalg.lstsq(a[:, support + [-1] * empty], y, rcond=1e-6)[0][: len(support)]


@chapter.exercise(
    matching_pursuit_cases,
    lesson="slots",
    lookalikes={
        SIGNED_SCORES: lambda a, y, k, slots: _pursue(a, y, k, np.positive)[0],
        EVERY_SLOT: lambda a, y, k, slots: _pursue(a, y, slots)[0],
        NO_REFIT: pursued_without_refitting,
        CLAMPED_SLOT: _pursued_with(_fit_with_last_column),
        SINGULAR_FIT: _pursued_with(lambda *_: np.nan),
    },
    rules=[NotUnrolled(lambda rng, slots: _pursuit_case(rng, slots, slots, 3, slots))],
)
def matching_pursuit(a: ndarray, y: ndarray, k: ndarray, *, slots: int) -> ndarray:
    return _pursue(a, y, k)[0]


def _trials_case(
    rng: Rng, n: int, m: int, k: int, errors: list[float], solve: str = "first_entries"
) -> Case:
    """Trials on which `first_entries` makes these relative errors, give or take 0.0005."""
    matrices = np.round(rng.uniform(1, 3, (len(errors), n - 1, n)), 1)
    signals = np.stack([floats(rng, n, 2, 9) * rng.choice([-1, 1], n) for _ in errors])
    for matrix, error in zip(matrices, errors, strict=True):
        orthonormal = np.linalg.qr(rng.normal(size=(m, k)))[0]
        matrix[:m, :k] = np.round(orthonormal * np.sqrt(m * (1 + error)), 4)
    return Case(matrices, signals, m, k, solve=solve)


def success_rate_cases(rng: Rng) -> Cases:
    yield _trials_case(rng, 3, 1, 1, [0.008, 0.5])
    yield _trials_case(rng, 3, 2, 1, [0.012, 0.0])
    for m, k, errors in [
        (3, 2, [0.0, 0.008, -0.012, 0.3, -0.007]),
        (5, 4, [0.012, 0.05, 0.008, -0.5, 0.0]),
        (4, 1, [0.0, 0.002, -0.008, 0.004, 0.007]),
        (2, 2, [0.015, -0.012, 0.05, 0.003, 1.0]),
    ]:
        yield _trials_case(rng, 6, m, k, errors)
    yield _trials_case(rng, 3, 2, 1, [0.0, 0.0], "diverged").probing(NOT_A_NUMBER)
    silent = _trials_case(rng, 3, 2, 1, [0.0, 0.0])
    silent.args[1][0] = 0
    yield silent.probing(NO_SIGNAL)


def _misses(
    matrices: ndarray, signals: ndarray, m: ndarray, k: ndarray, solve: str
) -> tuple[ndarray, ndarray]:
    """Each trial's error, and its true signal."""
    signals[:, k:] = 0
    scaled = matrices[:, :m] / np.sqrt(m)
    found = [_STAND_INS[solve](a, a @ x, k) for a, x in zip(scaled, signals, strict=True)]
    return np.array(found) - signals, signals


def judged_as_one(*args: Any, **static: Any) -> float:
    errors, signals = _misses(*args, **static)
    return float(norm(errors) < _TOLERANCE * norm(signals))


def judged_by_one_bound(*args: Any, **static: Any) -> Any:
    errors, signals = _misses(*args, **static)
    return np.mean(norm(errors, axis=1) < _TOLERANCE * norm(signals))


def judged_without_scale(*args: Any, **static: Any) -> Any:
    return np.mean(norm(_misses(*args, **static)[0], axis=1) < _TOLERANCE)


@chapter.exercise(
    success_rate_cases,
    lesson="batching",
    probe=with_stand_ins,
    lookalikes={
        ONE_NORM: judged_as_one,
        SHARED_BOUND: judged_by_one_bound,
        ABSOLUTE_ERROR: judged_without_scale,
    },
    rules=[NotUnrolled(lambda rng, trials: _trials_case(rng, 3, 2, 1, [0.0, 0.5] * (trials // 2)))],
)
def success_rate(matrices: ndarray, signals: ndarray, m: ndarray, k: ndarray, *, solve: str) -> Any:
    errors, signals = _misses(matrices, signals, m, k, solve)
    return np.mean(norm(errors, axis=1) < _TOLERANCE * norm(signals, axis=1))


def _map_case(rng: Rng, columns: int, rows: int) -> Case:
    """Even `ms` and odd `ks`, unsorted, with a pair on each side of the border and close to it."""
    ms, ks = (2 * rng.choice(size + 3, size, replace=False) + 6 for size in (columns, rows))
    ms[0], ms[1], ks[-1] = 2, 4, 2
    return Case(ms, ks + 1, rate="toy_rate")


def success_map_cases(rng: Rng) -> Cases:
    for columns, rows in [(3, 2), (3, 2), (4, 4), (4, 4), (2, 5), (2, 1)]:
        yield _map_case(rng, columns, rows)
    yield Case(np.array([2, 4, 6]), np.array([2, 4]), rate="toy_rate").probing(ON_THE_BORDER)


def runs_of_rate(answer: Callable[..., Any]) -> dict[str, int]:
    """How often `rate` runs on a map of six cells, three of them skipped."""
    runs: list[None] = []

    def rate(m: Any, k: Any) -> Any:
        jax.debug.callback(lambda *_: runs.append(None), m, k)
        return _FOR_ANSWERS["toy_rate"](m, k)

    program = jax.jit(lambda ms, ks: answer(ms, ks, rate=rate))
    jax.block_until_ready(program(jnp.array([1, 3, 9]), jnp.array([1, 3])))
    jax.effects_barrier()
    return {"runs": len(runs)}


@chapter.exercise(
    success_map_cases,
    lesson="batching",
    probe=with_stand_ins,
    lookalikes={NOTHING_SKIPPED: lambda ms, ks, rate: toy_rate(ms, ks[:, None])},
    rules=[
        NotUnrolled(lambda rng, size: _map_case(rng, size, size // 8 + 1)),
        Uses("cond", NO_BRANCH),
        Observed(runs_of_rate, lambda facts: facts["runs"] <= 3, RATE_OUTSIDE),
    ],
)
def success_map(ms: ndarray, ks: ndarray, *, rate: str) -> ndarray:
    return np.array([[_STAND_INS[rate](m, k) if k < m else 0.0 for m in ms] for k in ks])
