"""Step through a `scan`, in either direction, and follow its carry."""

from collections.abc import Iterator
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax
from jaxcourse.pictures.kit import (
    Choice,
    Picture,
    Say,
    Slider,
    arrows,
    caption,
    code,
    marked,
    row,
)

RAINS = [5, 0, 9, 3, 0, 1]
INIT = 4


def _day(level: jax.Array, rain: jax.Array) -> tuple[jax.Array, tuple[jax.Array, ...]]:
    water = jnp.maximum(level + rain - 2, 0)
    kept = jnp.minimum(water, 10)
    return kept, (level, kept, water - kept)


def draw(say: Say, step: int, reverse: bool) -> Iterator[str]:
    _, history = lax.scan(_day, jnp.int32(INIT), jnp.array(RAINS), reverse=reverse)
    before, after, ys = (np.asarray(column).tolist() for column in history)
    order = sorted(range(len(RAINS)), reverse=reverse)
    done = order[:step]
    now = done[-1:]

    def so_far(values: list[int], known: list[int]) -> list[Any]:
        return [value if i in known else "" for i, value in enumerate(values)]

    source = f"lax.scan(day, {INIT}, xs{', reverse=True' if reverse else ''})"
    for i in now:
        source += f"\nday({before[i]}, {RAINS[i]}) -> ({after[i]}, {ys[i]})"
    spent = marked("faded", done[:-1])
    entering = now or order[:1]
    handovers = list(zip(done[1:], done, strict=False))
    yield code(source)
    yield row(say("xs"), RAINS, marked("selected", now), ruler=True)
    yield row(
        say("carry-in"), so_far(before, done + entering), spent | marked("selected", entering)
    )
    yield arrows(handovers[-1:], faded=handovers[:-1])
    yield row(say("carry-out"), so_far(after, done), spent | marked("changed", now))
    yield row(say("ys"), so_far(ys, done), marked("changed", now))
    if not now:
        yield caption(say("start", carry=INIT))
        return
    i = now[0]
    key = "end" if step == len(RAINS) else "caption"
    yield caption(say(key, before=before[i], after=after[i], y=ys[i], position=i))


PICTURE = Picture(
    "08_loops",
    [Slider("step", range(len(RAINS) + 1), start=3), Choice("reverse", [False, True])],
    draw,
)
