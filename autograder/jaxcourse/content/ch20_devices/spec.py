"""Chapter 20: the function that one device runs.

A case has a row for each device, and so has the result. The probes map an answer over those rows
with a named `vmap`, which gives collectives their meaning on a single device.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import jax
import numpy as np
from jaxcourse import _jax
from jaxcourse.specs import Call, Case, Cases, Chapter, Rng, Trap, floats, integers, key
from jaxcourse.specs.rules.chance import Chance, Frequencies, independent_normals
from jaxcourse.trees import Key
from numpy import ndarray

Function = Callable[..., Any]
Tree = dict[str, ndarray]

chapter = Chapter("20_devices")

MEAN_OF_MEANS = chapter.trap("mean-of-means")
OWN_BLOCK = chapter.trap("own-block")
EMPTY_DEVICE = chapter.trap("empty-device")
NOTHING_REAL = chapter.trap("nothing-real")
LARGE_SCORES = chapter.trap("large-scores", lesson="15_training#loss")
OWN_MAXIMUM = chapter.trap("own-maximum")
LOCAL_POSITION = chapter.trap("local-position")
TIED = chapter.trap("tied")
WRONG_WAY = chapter.trap("wrong-way")
ONE_DEVICE = chapter.trap("one-device")
OWN_TOTAL_TWICE = chapter.trap("own-total-twice")
NOT_FINITE = chapter.trap("not-finite")
NOT_NORMAL = chapter.trap("not-normal", "wrong-distribution", lesson="17_random#sampling")
SAME_NOISE = chapter.trap("same-noise", "not-independent")
UNWEIGHTED = chapter.trap("unweighted")
IDLE_DEVICE = chapter.trap("idle-device")
BAD_GRADIENT = chapter.trap("bad-gradient")

# Devices, and entries on each. The two differ, and no count of devices can be taken for granted.
LAYOUTS = [(2, 3), (2, 3), (4, 2), (4, 2), (3, 1)]


def _mapped(answer: Function, in_axes: Any) -> Function:
    def call(*args: Any) -> Any:
        with _jax.partial_permutations():
            return jax.vmap(answer, in_axes, axis_name="devices")(*args)

    return call


def all_split(answer: Function) -> Function:
    return _mapped(answer, 0)


def key_shared(answer: Function) -> Function:
    return _mapped(answer, (None, 0))


def params_and_rate_shared(answer: Function) -> Function:
    return _mapped(answer, (None, 0, 0, None))


def blocks(rng: Rng) -> Cases:
    return (Case(floats(rng, layout)) for layout in LAYOUTS)


def alone(reference: Function, *args: ndarray) -> ndarray:
    """What devices that never communicate would give."""
    return np.concatenate([reference(*(a[[i]] for a in args)) for i in range(len(args[0]))])


def uneven(rng: Rng) -> Cases:
    for counts, width in [([1, 3], 3), ([2, 1], 3), ([2, 1, 2, 1], 2)]:
        real = np.arange(width) < np.array(counts)[:, None]
        yield Case(floats(rng, real.shape, 1, 20), rng.permuted(real, axis=1))


def global_mean_cases(rng: Rng) -> Cases:
    yield from uneven(rng)
    for counts, trap in [([0, 2], EMPTY_DEVICE), ([1, 0], EMPTY_DEVICE), ([0, 0], NOTHING_REAL)]:
        real = np.arange(3) < np.array(counts)[:, None]
        yield Case(floats(rng, (2, 3), 1, 20), real).probing(trap)


def own_means(x: ndarray, mask: ndarray) -> ndarray:
    return alone(global_mean, x, mask)


def mean_of_means(x: ndarray, mask: ndarray) -> ndarray:
    return np.full(len(x), own_means(x, mask).mean())


@chapter.exercise(
    global_mean_cases,
    lesson="collectives",
    probe=all_split,
    lookalikes={
        MEAN_OF_MEANS: mean_of_means,
        OWN_BLOCK: own_means,
    },
)
def global_mean(x: ndarray, mask: ndarray) -> ndarray:
    return np.full(len(x), x[mask].mean() if mask.any() else 0.0)


def global_softmax_cases(rng: Rng) -> Cases:
    yield from (Case(floats(rng, layout, -3, 3)) for layout in LAYOUTS)
    for offsets in (500, -500, [[0], [500]], [0, -500, 500]):
        yield Case(floats(rng, (2, 3), -3, 3) + np.array(offsets)).probing(LARGE_SCORES)


def own_softmax(x: ndarray) -> ndarray:
    return alone(global_softmax, x)


def shifted_by_own_maximum(x: ndarray) -> ndarray:
    return global_softmax(x - x.max(axis=1, keepdims=True))


@chapter.exercise(
    global_softmax_cases,
    lesson="collectives",
    probe=all_split,
    lookalikes={
        OWN_BLOCK: own_softmax,
        OWN_MAXIMUM: shifted_by_own_maximum,
    },
)
def global_softmax(x: ndarray) -> ndarray:
    weights = np.exp(x - x.max())
    return weights / weights.sum()


def global_argmax_cases(rng: Rng) -> Cases:
    yield from blocks(rng)
    for place in range(6):
        yield Case(np.roll(np.sort(floats(rng, 6, -9, -1)), place).reshape(2, 3))
    for tied in ([[1, 2, 7], [7, 0, 3]], [[1, 2, 3], [0, 7, 7]]):
        yield Case(np.array(tied, float)).probing(TIED)


@chapter.exercise(
    global_argmax_cases,
    lesson="who-am-i",
    probe=all_split,
    lookalikes={
        OWN_BLOCK: lambda x: x.argmax(axis=1),
        LOCAL_POSITION: lambda x: np.full(len(x), x.argmax() % x.shape[1]),
    },
)
def global_argmax(x: ndarray) -> ndarray:
    return np.full(len(x), x.argmax())


def with_one_device(rng: Rng) -> Cases:
    yield from blocks(rng)
    yield Case(floats(rng, (1, 3))).probing(ONE_DEVICE)


def own_ring(x: ndarray) -> ndarray:
    return alone(smooth_ring, x)


def swapped_neighbours(x: ndarray) -> ndarray:
    padded = np.hstack([np.roll(x, -1, axis=0)[:, -1:], x, np.roll(x, 1, axis=0)[:, :1]])
    return (padded[:, :-2] + 2 * x + padded[:, 2:]) / 4


@chapter.exercise(
    with_one_device,
    lesson="who-am-i",
    probe=all_split,
    lookalikes={OWN_BLOCK: own_ring, WRONG_WAY: swapped_neighbours},
)
def smooth_ring(x: ndarray) -> ndarray:
    return (np.roll(x, 1) + 2 * x + np.roll(x, -1)) / 4


def global_cumsum_cases(rng: Rng) -> Cases:
    yield from (Case(integers(rng, layout, 1, 10)) for layout in LAYOUTS)
    yield Case(integers(rng, (1, 3), 1, 10)).probing(ONE_DEVICE)


@chapter.exercise(
    global_cumsum_cases,
    lesson="who-am-i",
    probe=all_split,
    lookalikes={
        OWN_BLOCK: lambda x: x.cumsum(axis=1),
        OWN_TOTAL_TWICE: lambda x: x.cumsum().reshape(x.shape) + x.sum(axis=1, keepdims=True),
    },
)
def global_cumsum(x: ndarray) -> ndarray:
    return x.cumsum().reshape(x.shape)


def finite(calls: Sequence[Call]) -> Iterator[tuple[Call, Trap]]:
    return ((call, NOT_FINITE) for call in calls if not np.isfinite(call.result).all())


def noise_chances(key: Key, x: ndarray) -> Iterator[Chance]:
    entries = (f"result[{i}, {j}] - {x[i, j]}" for i, j in np.ndindex(x.shape))
    return independent_normals(entries, NOT_NORMAL, SAME_NOISE)


def twin_blocks(rng: Rng) -> Cases:
    """Equal, so that a key which is made from the data is the same on two devices."""
    yield Case(key(rng), np.tile(floats(rng, 2, 1, 9), (9, 1)))


@chapter.exercise(
    lambda rng: [Case(key(rng), floats(rng, (2, 3)))],
    lesson="who-am-i",
    probe=key_shared,
    predicate=finite,
    rules=[Frequencies(twin_blocks, noise_chances)],
)
def add_noise(key: Key, x: ndarray) -> ndarray:
    return x


def update_case(rng: Rng, counts: list[int], **spoilt: tuple[int, float]) -> Case:
    params = {"w": floats(rng, 3, 10, 20), "b": floats(rng, (), 10, 20)}
    grads = {name: floats(rng, (len(counts), *leaf.shape)) for name, leaf in params.items()}
    for name, (device, value) in spoilt.items():
        grads[name].reshape(len(counts), -1)[device, -1] = value
    return Case(params, grads, np.array(counts), rng.choice([0.25, 0.5]))


def parallel_update_cases(rng: Rng) -> Cases:
    yield from (update_case(rng, counts) for counts in ([1, 3], [6, 2], [4, 1, 2, 1]))
    yield update_case(rng, [1, 0], w=(1, np.nan), b=(1, np.nan)).probing(IDLE_DEVICE)
    yield update_case(rng, [2, 2], w=(1, np.nan)).probing(BAD_GRADIENT)
    yield update_case(rng, [1, 3], b=(0, np.inf)).probing(BAD_GRADIENT)


def unweighted_update(params: Tree, grads: Tree, count: ndarray, rate: ndarray) -> Tree:
    return parallel_update(params, grads, np.minimum(count, 1), rate)


@chapter.exercise(
    parallel_update_cases,
    lesson="data-parallel",
    probe=params_and_rate_shared,
    lookalikes={UNWEIGHTED: unweighted_update},
)
def parallel_update(params: Tree, grads: Tree, count: ndarray, rate: ndarray) -> Tree:
    busy = count > 0
    means = {name: np.average(leaf[busy], 0, count[busy]) for name, leaf in grads.items()}
    if all(np.isfinite(mean).all() for mean in means.values()):
        params = {name: leaf - rate * means[name] for name, leaf in params.items()}
    return {name: np.stack([leaf] * len(count)) for name, leaf in params.items()}
