"""Chapter 15: a recurrent classifier, in five steps that are checked one by one.

A step takes earlier steps as its last arguments. In a case, a string holds the place of such a
function, so that a failure can show it. The probe passes the stand-in that the string describes.
"""

from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jaxcourse.masking import freeze, is_frozen, unfreeze
from jaxcourse.specs import (
    Case,
    Cases,
    Chapter,
    Gradient,
    NotUnrolled,
    Rng,
    floats,
    integers,
    key,
    mask,
)
from numpy import ndarray

Function = Callable[..., Any]
Tree = dict[str, Any]

chapter = Chapter("15_training")

EMPTY_STROKE = chapter.trap("empty-stroke")
LONG_STROKE = chapter.trap("long-stroke")
BAD_NEIGHBOUR = chapter.trap(
    "bad-neighbour", "mask-multiply-nonfinite", "06_where_select#mask-multiply"
)
NOT_CLEARED = chapter.trap("not-cleared")
WINDOW_SLID = chapter.trap("window-slid", lesson="09_static_shapes#dynamic-slice")
STATE_DRIFTS = chapter.trap("state-drifts")
NO_MOVES = chapter.trap("no-moves")
GAPS = chapter.trap("gaps")
NAN_PADDING = chapter.trap("nan-padding", "mask-multiply-nonfinite")
NAN_GRADIENT = chapter.trap("nan-gradient", "where-nan-gradient", "06_where_select#double-where")
DROPOUT = chapter.trap("dropout")
FILLER = chapter.trap("filler")
LATE_START = chapter.trap("late-start")
ONLY_FILLER = chapter.trap("only-filler")
LARGE_LOGITS = chapter.trap("large-logits")
FROZEN_LEAF = chapter.trap("frozen-leaf", lesson="frozen", raises="_Frozen")
BAD_ENTRY = chapter.trap("bad-entry", lesson="bad-batches")
FINITE_LOSS = chapter.trap("finite-loss", lesson="bad-batches")
INFINITE_LOSS = chapter.trap("infinite-loss", lesson="bad-batches")
HUGE_GRADIENT = chapter.trap("huge-gradient", lesson="bad-batches")
SHORT_BATCH = chapter.trap("short-batch", raises="reshape")
SMALL_DATA = chapter.trap("small-data", raises="reshape")
SAME_KEY = chapter.trap("same-key", "key-reused")
OWN_KEY = chapter.trap("own-key", "key-reused")
UNSHUFFLED = chapter.trap("unshuffled")


def ragged(rng: Rng, lengths: list[int], width: int, steps: int) -> Case:
    return Case(floats(rng, (sum(lengths), width)), np.array(lengths), steps=steps)


def pad_strokes_cases(rng: Rng) -> Cases:
    for lengths in ([1, 2], [2, 1]):
        yield ragged(rng, lengths, 2, 2)
    for _ in range(3):
        yield ragged(rng, rng.permutation([1, 2, 4, 5]).tolist(), 3, 6)
    for lengths in ([0, 3, 4, 5], [6, 0, 0, 6], [4, 2, 6, 0]):
        yield ragged(rng, lengths, 3, 6).probing(EMPTY_STROKE)
    yield ragged(rng, [3, 1], 1, 2).probing(LONG_STROKE)
    yield ragged(rng, [1, 8, 2, 1], 3, 6).probing(LONG_STROKE)
    glitch = ragged(rng, [1, 2], 2, 2)
    glitch.args[0][1, 0] = np.nan
    yield glitch.probing(BAD_NEIGHBOUR)


def padded_with_neighbours(moves: ndarray, lengths: ndarray, *, steps: int) -> Any:
    rows = (np.cumsum(lengths) - lengths)[:, None] + np.arange(steps)
    return moves[np.minimum(rows, len(moves) - 1)], np.arange(steps) < lengths[:, None]


def windows_slid_back(moves: ndarray, lengths: ndarray, *, steps: int) -> Any:
    starts = np.minimum(np.cumsum(lengths) - lengths, len(moves) - steps)
    real = np.arange(steps) < lengths[:, None]
    return np.where(real[..., None], moves[starts[:, None] + np.arange(steps)], 0), real


@chapter.exercise(
    pad_strokes_cases,
    lesson="padding",
    lookalikes={NOT_CLEARED: padded_with_neighbours, WINDOW_SLID: windows_slid_back},
    rules=[
        NotUnrolled(lambda rng, n: ragged(rng, rng.permutation([1, 3] * (n // 2)).tolist(), 2, 3))
    ],
)
def pad_strokes(moves: ndarray, lengths: ndarray, *, steps: int) -> tuple[ndarray, ndarray]:
    xs = np.zeros((len(lengths), steps, moves.shape[1]))
    real = np.zeros((len(lengths), steps), bool)
    for i, stroke in enumerate(np.split(moves, np.cumsum(lengths)[:-1])):
        xs[i, : len(stroke)] = stroke[:steps]
        real[i, : len(stroke)] = True
    return xs, real


# `arcsin` is safe on zeros, as the prompt promises, but not on every filling.
CELL = "lambda params, h, x: jnp.tanh(params * h + jnp.arcsin(x.sum()))"


def with_cell(answer: Function) -> Function:
    def cell(params: jax.Array, h: jax.Array, x: jax.Array) -> jax.Array:
        return jnp.tanh(params * h + jnp.arcsin(x.sum()))

    return lambda *args: answer(*args[:-1], cell)


def stroke(rng: Rng, real: Any, hidden: int, padding: float | None = None) -> Case:
    # Small and positive: the state neither saturates nor cancels.
    xs = floats(rng, (len(real), 2), 0.02, 0.3)
    real = np.array(real, bool)
    if padding is not None:
        xs[~real] = padding
    return Case(floats(rng, hidden, 0.3, 0.9), floats(rng, hidden, 0.1, 1), xs, real, CELL)


def encode_stroke_cases(rng: Rng) -> Cases:
    for steps, hidden in [(2, 1), (5, 3)]:
        for length in range(1, steps + 1):
            yield stroke(rng, np.arange(steps) < length, hidden)
    yield stroke(rng, [0, 0], 1).probing(NO_MOVES)
    yield stroke(rng, [0, 1], 1).probing(GAPS)
    yield stroke(rng, [1, 0, 1, 1, 0], 3).probing(GAPS)
    yield stroke(rng, [1, 0], 1, np.nan).probing(NAN_PADDING)


def encode_stroke_gradient_cases(rng: Rng) -> Cases:
    yield stroke(rng, [1, 1, 1, 1, 1], 3)
    yield stroke(rng, [1, 1, 0, 0, 0], 3, np.nan).probing(NAN_GRADIENT)


def encode_stroke_derivative(
    params: ndarray, h: ndarray, xs: ndarray, mask: ndarray, cell: str
) -> ndarray:
    slope = np.zeros_like(params)
    for x in xs[mask]:
        new = np.tanh(params * h + np.arcsin(x.sum()))
        h, slope = new, (1 - new**2) * (h + params * slope)
    return slope


def fed_zeros(params: ndarray, h: ndarray, xs: ndarray, mask: ndarray, cell: str) -> Any:
    return encode_stroke(params, h, np.where(mask[:, None], xs, 0), np.ones_like(mask), cell)


@chapter.exercise(
    encode_stroke_cases,
    lesson="padding",
    probe=with_cell,
    lookalikes={STATE_DRIFTS: fed_zeros},
    rules=[
        Gradient(encode_stroke_gradient_cases, encode_stroke_derivative),
        NotUnrolled(lambda rng, n: stroke(rng, np.arange(n) < n - 2, 3)),
    ],
)
def encode_stroke(params: ndarray, h: ndarray, xs: ndarray, mask: ndarray, cell: str) -> ndarray:
    for x in xs[mask]:
        h = np.tanh(params * h + np.arcsin(x.sum()))
    return h


ENCODE = "lambda params, xs, mask: params['start'] + mask @ xs"


def with_encoder(answer: Function) -> Function:
    def encode(params: Tree, xs: jax.Array, mask: jax.Array) -> jax.Array:
        return params["start"] + mask @ xs

    return lambda *args: answer(*args[:-1], encode)


def logits_of(params: Tree, batch: Tree, drop: Any) -> ndarray:
    states = params["start"] + (batch["mask"][..., None] * batch["xs"]).sum(axis=1)
    return np.asarray(np.where(batch["keep"], states / (1 - drop), 0) @ params["out"], np.float64)


def labelled(rng: Rng, lengths: list[int], drop: float = 0.0, gain: float = 1.0) -> Case:
    rows = len(lengths)
    steps, hidden, classes = (1, 1, 2) if rows == 2 else (3, 2, 3)
    # Positive states and rows in order: the last class always leads the first.
    out = gain * np.sort(floats(rng, (hidden, classes), -1, 1))
    params = {"start": floats(rng, hidden, 0.25, 1), "out": out}
    batch = {
        "xs": floats(rng, (rows, steps, hidden), 0.25, 1),
        "mask": np.arange(steps) < np.array(lengths)[:, None],
        "labels": integers(rng, rows, 0, classes),
        "keep": mask(rng, (rows, hidden)) if drop else np.ones((rows, hidden), bool),
    }
    # One sure mistake keeps the loss away from 0, where rounding would decide the check.
    batch["labels"][np.argmax(lengths)] = 0
    return Case(params, batch, drop, ENCODE)


def stroke_loss_cases(rng: Rng) -> Cases:
    for lengths in ([1, 1], [3, 1, 2, 3], [1, 2, 2, 3], [2, 3, 1, 1]):
        yield labelled(rng, lengths)
    yield labelled(rng, [1, 1], drop=0.5).probing(DROPOUT)
    for drop in (0.25, 0.75):
        yield labelled(rng, [3, 1, 2, 3], drop).probing(DROPOUT)
    for lengths in ([1, 0], [0, 2, 0, 3]):
        yield labelled(rng, lengths).probing(FILLER)
    late = labelled(rng, [1, 3, 1, 1])
    late.args[1]["mask"][1] = [False, True, False]
    # The other strokes are labelled with the leading class, so the mean needs this one.
    late.args[1]["labels"][[0, 2, 3]] = 2
    yield late.probing(LATE_START)
    yield labelled(rng, [0, 0, 0, 0]).probing(ONLY_FILLER)
    yield labelled(rng, [1, 1], gain=2048).probing(LARGE_LOGITS)


def stroke_loss_gradient_cases(rng: Rng) -> Cases:
    yield labelled(rng, [0, 2, 1, 3], drop=0.25)
    yield labelled(rng, [0, 0, 0, 0])
    yield labelled(rng, [3, 1, 2, 3], gain=2048)


@chapter.exercise(
    stroke_loss_cases,
    lesson="loss",
    probe=with_encoder,
    rules=[Gradient(stroke_loss_gradient_cases, None)],
)
def stroke_loss(params: Tree, batch: Tree, drop: ndarray, encode: str) -> float:
    rows = zip(logits_of(params, batch, drop), batch["labels"], batch["mask"], strict=True)
    losses = [np.logaddexp.reduce(z) - z[label] for z, label, real in rows if real.any()]
    return float(np.mean(losses)) if losses else 0.0


LOSS = "lambda p, batch: p['scale'] * jnp.sum(batch * p['w'] ** 2) + jnp.sqrt(p['b'])"
# A frozen value is static, and so is a string: this one stands for it in cases and results.
SCALE = 2.0
FROZEN_SCALE = f"freeze({SCALE})"


def with_loss(answer: Function) -> Function:
    def loss(p: Tree, batch: jax.Array) -> Any:
        return p["scale"] * jnp.sum(batch * p["w"] ** 2) + jnp.sqrt(p["b"])

    def shown(leaf: Any) -> Any:
        value = unfreeze(leaf)
        is_as_given = is_frozen(leaf) and isinstance(value, float) and value == SCALE
        return FROZEN_SCALE if is_as_given else value

    def run(params: Tree, batch: jax.Array, rate: jax.Array, _: str) -> Any:
        if isinstance(params["scale"], str):
            params = params | {"scale": freeze(SCALE)}
        return jax.tree.map(shown, answer(params, batch, rate, loss), is_leaf=is_frozen)

    return run


def update(
    rng: Rng, n: int = 2, frozen: bool = False, b: float | None = None, last: float = 1.5
) -> Case:
    params = {
        "b": floats(rng, (), 1, 9) if b is None else b,
        "scale": FROZEN_SCALE if frozen else floats(rng, (), 2, 4),
        "w": floats(rng, n, 0.25, 1.5),
    }
    batch = np.concatenate([floats(rng, n - 1, 0.25, 1.5), [last]])
    return Case(params, batch, rng.choice([1 / 16, 1 / 32]), LOSS)


def train_step_cases(rng: Rng) -> Cases:
    for _ in range(3):
        yield update(rng)
        yield update(rng, frozen=True).probing(FROZEN_LEAF)
    for last in (np.nan, np.inf):
        yield update(rng, last=last).probing(BAD_ENTRY)
    # With `scale` frozen, a single entry of the whole gradient is bad.
    yield update(rng, 4, frozen=True, last=np.nan).probing(BAD_ENTRY)
    yield update(rng, b=0.0).probing(FINITE_LOSS)
    yield update(rng, b=np.inf).probing(INFINITE_LOSS)
    yield update(rng, last=1e30).probing(HUGE_GRADIENT)


@chapter.exercise(train_step_cases, lesson="frozen", probe=with_loss)
def train_step(params: Tree, batch: ndarray, rate: ndarray, loss: str) -> tuple[Tree, Any, bool]:
    frozen = isinstance(params["scale"], str)
    b, scale, w = params["b"], SCALE if frozen else params["scale"], params["w"]
    total = np.sum(batch * w**2)
    grads = {"b": 0.5 / np.sqrt(b), "w": 2 * scale * batch * w} | (
        {} if frozen else {"scale": total}
    )
    applied = all(np.isfinite(g).all() for g in grads.values())
    if applied:
        params |= {name: params[name] - rate * g for name, g in grads.items()}
    return params, scale * total + np.sqrt(b), applied


STEP = "lambda params, key, batch: (params / 2 + batch['xs'].sum(), report)"


def with_step(answer: Function) -> Function:
    """The step reports its key, and the probe turns that into whether the key was a new one."""

    def step(params: jax.Array, key: jax.Array, batch: Tree) -> tuple[jax.Array, Tree]:
        report = {"batch": batch, "key_is_new": jax.random.key_data(key)}
        return params / 2 + batch["xs"].sum(), report

    def keys_in(result: Any) -> Any:
        match result:
            case (_, {"key_is_new": jax.Array(shape=(_, 2)) as words}):
                return words
        return None

    def run(params: Any, key: Any, data: Tree, order: Any, _: str, *, size: int) -> Any:
        result = answer(params, key, data, order, step, size=size)
        if (words := keys_in(result)) is None:
            return result
        # No case has this key.
        elsewhere = keys_in(answer(params, jax.random.key(4321), data, order, step, size=size))
        equal = (words[:, None] == jnp.concatenate([elsewhere, words])).all(axis=2)
        is_new = ~jnp.tril(equal, len(words) - 1).any(axis=1)
        return result[0], result[1] | {"key_is_new": is_new}

    return run


def epoch(rng: Rng, n: int, size: int) -> Case:
    data = {"xs": floats(rng, (n, 2), 1, 9), "mask": np.ones(n, bool)}
    if n > 4:
        data["labels"] = integers(rng, n, 1, 9)
    order = rng.permutation(n)
    # Neither the identity nor its own inverse.
    while np.array_equal(order[order], np.arange(n)):
        order = rng.permutation(n)
    return Case(floats(rng, (), 1, 9), key(rng), data, order, STEP, size=size)


def train_epoch_cases(rng: Rng) -> Cases:
    for _ in range(3):
        yield epoch(rng, 4, 2)
    yield epoch(rng, 7, 3).probing(SHORT_BATCH)
    yield epoch(rng, 3, 8).probing(SMALL_DATA)


def with_new_keys(count: int) -> Function:
    def mistake(*args: Any, size: int) -> Any:
        params, reports = train_epoch(*args, size=size)
        return params, reports | {"key_is_new": np.arange(len(reports["key_is_new"])) < count}

    return mistake


def unshuffled(params: Any, key: Any, data: Tree, order: ndarray, step: str, *, size: int) -> Any:
    return train_epoch(params, key, data, np.sort(order), step, size=size)


@chapter.exercise(
    train_epoch_cases,
    lesson="epoch",
    probe=with_step,
    lookalikes={SAME_KEY: with_new_keys(1), OWN_KEY: with_new_keys(0), UNSHUFFLED: unshuffled},
    rules=[NotUnrolled(lambda rng, n: epoch(rng, n, 4))],
)
def train_epoch(
    params: ndarray, key: Any, data: Tree, order: ndarray, step: str, *, size: int
) -> tuple[ndarray, Tree]:
    starts = range(0, len(order), size)
    batches = {
        name: np.zeros((len(starts), size, *a.shape[1:]), a.dtype) for name, a in data.items()
    }
    for i, start in enumerate(starts):
        rows = order[start : start + size]
        for name, a in data.items():
            batches[name][i, : len(rows)] = a[rows]
        params = params / 2 + batches["xs"][i].sum()
    return params, {"batch": batches, "key_is_new": np.ones(len(starts), bool)}
