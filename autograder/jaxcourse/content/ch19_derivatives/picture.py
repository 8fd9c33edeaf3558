"""Start a solver from ever better guesses, and watch the derivative of its steps get worse."""

from collections.abc import Iterator

import jax
import jax.numpy as jnp
from jax import lax
from jaxcourse.pictures.kit import Picture, Say, Slider, caption, marked, row

TAX = 2.0
SHOWN = [0, 1, 2, 4, 8, 16, 24]


def _adjust(price: jax.Array, tax: jax.Array | float) -> jax.Array:
    return price + 0.3 * (8 / (price + tax) - price)


def _search(tax: jax.Array | float, guess: float) -> tuple[jax.Array, jax.Array]:
    """The price before each round, and how many rounds are taken."""

    def take_round(price: jax.Array, _: None) -> tuple[jax.Array, tuple[jax.Array, jax.Array]]:
        moving = jnp.abs(_adjust(price, tax) - price) > 1e-5
        return jnp.where(moving, _adjust(price, tax), price), (price, moving)

    prices, moving = lax.scan(take_round, jnp.float32(guess), length=SHOWN[-1] + 1)[1]
    return prices[jnp.array(SHOWN)], moving.sum()


def _short(values: jax.Array) -> list[str]:
    return [f"{round(value, 2) + 0.0:g}" for value in values.tolist()]


def draw(say: Say, guess: float) -> Iterator[str]:
    prices, through, rounds = jax.jvp(lambda t: _search(t, guess), (TAX,), (1.0,), has_aux=True)
    by_price, by_tax = jax.vmap(jax.grad(_adjust, (0, 1)), (0, None))(prices, TAX)
    implicit = by_tax / (1 - by_price)
    after = marked("faded", (i for i, shown in enumerate(SHOWN[:-1]) if shown > rounds))
    is_right, last = abs(through[-1] - implicit[-1]) < 0.002, [len(SHOWN) - 1]
    yield row(say("rounds"), SHOWN, after)
    yield row(say("price"), _short(prices), after)
    yield row(
        say("through"), _short(through), after | marked("changed" if is_right else "wrong", last)
    )
    yield row(say("implicit"), _short(implicit), after | marked("changed", last))
    yield caption(say("right" if is_right else "early", rounds=int(rounds)))


PICTURE = Picture("19_derivatives", [Slider("guess", [5.0, 2.5, 2.0003, 2.0001, 2.0])], draw)
