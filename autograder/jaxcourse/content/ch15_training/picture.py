"""Choose a stroke's length, its padding and what the mask guards; see the state and gradient."""

from collections.abc import Iterator
from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
from jaxcourse.pictures.kit import Choice, Picture, Say, Slider, caption, code, marked, row

MOVES = np.array([0.9, -0.2, 0.6, -0.8, 0.4], np.float32)
WEIGHT = 0.7
# Whether the mask guards the input, and whether it guards the state.
GUARDS = {
    "nothing": (False, False),
    "input": (True, False),
    "state": (False, True),
    "both": (True, True),
}


@jax.jit
@partial(jax.value_and_grad, has_aux=True)
def run(w: float, xs: jax.Array, advance: jax.Array) -> tuple[jax.Array, jax.Array]:
    def step(h: jax.Array, inputs: tuple[jax.Array, jax.Array]) -> tuple[jax.Array, jax.Array]:
        h = jnp.where(inputs[1], jnp.tanh(w * h + inputs[0]), h)
        return h, h

    return jax.lax.scan(step, jnp.zeros(()), (xs, advance))


def short(values: np.ndarray) -> list[str]:
    return [f"{value:.2f}".rstrip("0").rstrip(".") for value in values]


def draw(say: Say, length: int, padding: str, guard: str) -> Iterator[str]:
    real = np.arange(len(MOVES)) < length
    guards_input, guards_state = GUARDS[guard]
    xs = np.where(real, MOVES, np.float32(padding))
    fed = np.where(real, xs, 0) if guards_input else xs
    (h, states), slope = run(WEIGHT, fed, real | (not guards_state))
    (true_h, _), true_slope = run(WEIGHT, MOVES, real)
    got, wanted = np.array([h, slope]), np.array([true_h, true_slope])
    wrong = ~np.isclose(got, wanted)
    padded = marked("faded", np.flatnonzero(~real))
    drifted = marked("wrong", np.flatnonzero(~real & ~np.isclose(states, true_h)))
    yield code(f"h = tanh(w * h + x)   # w = {WEIGHT}")
    yield row(say("given"), short(xs), padded, ruler=True)
    yield row(say("fed"), short(fed), padded)
    yield row(say("state"), short(np.array(states)), padded | drifted)
    yield row(say("pair", label=say("unpadded")), short(wanted))
    yield row(say("pair", label=say("padded")), short(got), marked("wrong", np.flatnonzero(wrong)))
    yield caption(
        say("state-wrong" if wrong[0] else "gradient-wrong" if wrong[1] else "both-right")
    )


PICTURE = Picture(
    "15_training",
    [
        Slider("length", [1, 2, 3, 4, 5], start=2),
        Choice("padding", ["0", "9", "nan"]),
        Choice("guard", list(GUARDS), worded=True),
    ],
    draw,
)
