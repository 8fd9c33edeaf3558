"""Follow the values through both sides of a `where`, then follow the gradient back."""

from collections.abc import Callable, Iterator

import jax
import jax.numpy as jnp
import numpy as np
from jaxcourse.pictures.kit import Choice, Mark, Picture, Say, caption, code, marked, row

FUNCTIONS: dict[str, Callable[[jax.Array], jax.Array]] = {
    "x ** 1.5": lambda x: x**1.5,
    "jnp.sqrt(x)": jnp.sqrt,
    "1 / x": lambda x: 1 / x,
}


def _not_finite(values: jax.Array) -> dict[int, Mark]:
    return marked("wrong", np.flatnonzero(~np.isfinite(values)))


def draw(say: Say, function: str, guard: str, direction: str) -> Iterator[str]:
    risky, guarded = FUNCTIONS[function], guard == "double"
    x = jnp.array([-4.0, -1.0, 0.0, 1.0, 4.0])
    chosen, others = np.flatnonzero(x > 0), np.flatnonzero(x <= 0)

    def fed(x: jax.Array) -> jax.Array:
        return jnp.where(x > 0, x, 1.0) if guarded else x

    def choose(side: jax.Array) -> jax.Array:
        return jnp.where(x > 0, side, 0.0)

    side = risky(fed(x))
    inner = "safe = jnp.where(x > 0, x, 1)\n" if guarded else ""
    expression = function.replace("x", "safe") if guarded else function
    yield code(f"{inner}y = jnp.where(x > 0, {expression}, 0)")
    yield row(say("input"), np.array(x), marked("selected", chosen))
    if guarded:
        yield row(say("safe"), np.array(fed(x)), marked("changed", others))

    if direction == "forward":
        bad = _not_finite(side)
        marks = marked("selected", chosen) | marked("faded", others) | bad
        yield row(say("true"), np.array(side), marks)
        yield row(say("false"), [0] * len(x), marked("faded", chosen) | marked("selected", others))
        yield row(say("result"), np.array(choose(side)))
        yield caption(say("harmless") if guarded else say("discarded", count=len(bad)))
        return

    received = jax.grad(lambda side: choose(side).sum())(side)
    slope = jax.vmap(jax.grad(risky))(fed(x))
    gradient = jax.grad(lambda x: choose(risky(fed(x))).sum())(x)
    bad = _not_finite(gradient)
    yield row(say("received"), np.array(received), marked("selected", chosen))
    yield row(say("slope"), np.array(slope), _not_finite(slope))
    # Adding zero turns -0 into 0, whose sign would only distract.
    yield row(say("gradient"), np.array(gradient) + 0.0, bad)
    yield caption(say("leaks", count=len(bad)) if bad else say("sealed"))


PICTURE = Picture(
    "06_where_select",
    [
        Choice("function", list(FUNCTIONS)),
        Choice("guard", ["single", "double"], worded=True),
        Choice("direction", ["forward", "backward"], worded=True),
    ],
    draw,
)
