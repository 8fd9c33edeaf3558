"""Choose how each example gets its key, and see whether its number survives another batch."""

from collections.abc import Callable, Iterator

import jax
import jax.numpy as jnp
from jax import random
from jaxcourse.pictures.kit import Choice, Picture, Say, arrows, caption, code, marked, row

EVERYONE = [0, 1, 2, 3, 4]
BATCHES = ["2, 3, 4", "0, 2, 3, 4", "4, 1, 0", "3"]
KEYS: dict[str, Callable[[jax.Array, jax.Array], jax.Array]] = {
    "shared": lambda key, numbers: jnp.broadcast_to(key, numbers.shape),
    "split": lambda key, numbers: random.split(key, len(numbers)),
    "folded": jax.vmap(random.fold_in, (None, 0)),
}
SOURCES = {
    "shared": "key",
    "split": "random.split(key, len(batch))[place]",
    "folded": "random.fold_in(key, number)",
}


def _draws(keys: str, numbers: list[int]) -> list[int]:
    own = KEYS[keys](random.key(0), jnp.array(numbers))
    return (100 * jax.vmap(random.uniform)(own)).astype(int).tolist()


def draw(say: Say, keys: str, batch: str) -> Iterator[str]:
    numbers = list(map(int, batch.split(",")))
    together, apart = _draws(keys, EVERYONE), _draws(keys, numbers)
    changed = [place for place, number in enumerate(numbers) if apart[place] != together[number]]
    yield code(SOURCES[keys])
    yield row(say("together"), together, marked("selected", numbers), ruler=True)
    yield arrows((number, place) for place, number in enumerate(numbers))
    yield row(say("apart"), apart, marked("wrong", changed))
    yield row(say("numbers"), numbers)
    yield caption(say(keys))


PICTURE = Picture(
    "17_random", [Choice("keys", list(KEYS), start=1, worded=True), Choice("batch", BATCHES)], draw
)
