"""Step through a `lax.map` at each batch size, and see how much of the table exists at once."""

import math
from collections.abc import Iterator

import jax.numpy as jnp
import numpy as np
from jaxcourse.pictures.kit import Picture, Say, Slider, caption, code, grid, marked, row

STARS = [11, 13, 14, 18, 20, 26]
COUNT = len(STARS)


def draw(say: Say, size: int, step: int) -> Iterator[str]:
    table = jnp.abs(jnp.array(STARS)[:, None] - jnp.array(STARS))
    distances, medians = table.tolist(), jnp.median(table, axis=1).tolist()
    steps = math.ceil(COUNT / size)
    step = min(step, steps)
    now = range((step - 1) * size, min(step * size, COUNT))
    held = [line if i in now else [""] * COUNT for i, line in enumerate(distances)]
    yield code(f"lax.map(f, stars, batch_size={size})")
    yield row(say("stars"), STARS, marked("selected", now))
    cells = (cell for cell in np.ndindex(COUNT, COUNT) if cell[0] not in now)
    yield grid(say("distances"), held, marked("faded", cells))
    so_far = [median if i < now.stop else "" for i, median in enumerate(medians)]
    yield row(say("medians"), so_far, marked("changed", now))
    key = "whole" if steps == 1 else "caption"
    yield caption(say(key, step=step, steps=steps, held=len(now) * COUNT, all=COUNT**2))


PICTURE = Picture(
    "18_speed",
    [Slider("size", [1, 2, 3, 4, 6], start=1), Slider("step", range(1, COUNT + 1))],
    draw,
)
