"""Choose a transformation and move an input; see what goes in, what `f` sees, and the result."""

from collections.abc import Callable, Iterator

import jax
import jax.numpy as jnp
import numpy as np
from jaxcourse.pictures.kit import (
    Choice,
    Picture,
    Say,
    Slider,
    caption,
    code,
    grid,
    marked,
    row,
)


def f(x: jax.Array) -> jax.Array:
    return jnp.sum(x**2)


CALLS: dict[str, tuple[str, Callable[[jax.Array], jax.Array]]] = {
    "plain": ("f(x)", f),
    "jit": ("jax.jit(f)(x)", jax.jit(f)),
    "grad": ("jax.grad(f)(x)", jax.grad(f)),
    "vmap": ("jax.vmap(f)(x)", jax.vmap(f)),
}


def draw(say: Say, transformation: str, first: int) -> Iterator[str]:
    call, function = CALLS[transformation]
    rows = np.array([[first, 1, 2], [1, 1, 1], [0, 3, 4]], np.float32)
    x = rows if transformation == "vmap" else rows[0]
    y = np.atleast_1d(function(jnp.array(x)))
    yield code(f"def f(x):\n    return jnp.sum(x**2)\n\n{call}", marked("selected", [3]))
    yield grid(say("input"), np.atleast_2d(x), marked("selected", [(0, 0)]))
    if transformation in ("jit", "vmap"):
        yield row(say("inside"), "???", marked("faded", range(3)))
    else:
        yield row(say("inside"), x, marked("selected", [0]))
    yield row(say("output"), y, marked("changed", [0]))
    yield caption(say(f"captions.{transformation}", slope=f"{y[0]:g}"))


PICTURE = Picture(
    "00_start",
    [Choice("transformation", list(CALLS), worded=True), Slider("first", range(-3, 4), start=6)],
    draw,
)
