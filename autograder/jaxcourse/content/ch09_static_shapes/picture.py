"""Choose a threshold, a size and a padding; see a mask become a result of fixed length."""

from collections.abc import Iterator

import jax.numpy as jnp
import numpy as np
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

RAIN = [2.0, 0.0, 7.0, 0.0, 4.0, 9.0, 1.0]
FILL_VALUES = {"default": 0, "length": len(RAIN)}


def draw(say: Say, threshold: int, size: int, padding: str) -> Iterator[str]:
    rain, fill_value = jnp.array(RAIN), FILL_VALUES[padding]
    wet = rain > threshold
    days = jnp.flatnonzero(wet, size=size, fill_value=fill_value)
    result = rain.at[days].get(mode="fill")
    selected = np.flatnonzero(wet).tolist()
    kept, lost = selected[:size], selected[size:]
    real, spare = range(len(kept)), range(len(kept), size)
    disguised = spare if fill_value < len(RAIN) else ()

    if spare:
        outcome = say("disguised" if disguised else "visible")
    else:
        outcome = say("lost", lost=len(lost)) if lost else say("exact")

    yield code(
        f"wet = rain > {threshold}\n"
        f"days = jnp.flatnonzero(\n    wet, size={size}, fill_value={fill_value})\n"
        'rain.at[days].get(mode="fill")'
    )
    yield row(say("rain"), RAIN, marked("selected", selected), ruler=True)
    yield row(
        say("mask"),
        ["T" if holds else "F" for holds in wet.tolist()],
        marked("selected", kept) | marked("wrong", lost),
    )
    yield arrows(zip(kept, real, strict=True), [(fill_value, slot) for slot in disguised])
    yield row(say("days"), days.tolist(), marked("selected", real) | marked("faded", spare))
    yield row(
        say("result"),
        result.tolist(),
        marked("changed", real) | marked("faded", spare) | marked("wrong", disguised),
    )
    yield caption(f"{say('count', count=len(selected), size=size)} {outcome}")


PICTURE = Picture(
    "09_static_shapes",
    [
        Slider("threshold", [0, 1, 3, 5, 8, 9], start=2),
        Slider("size", [1, 3, 5, 7], start=2),
        Choice("padding", list(FILL_VALUES), worded=True),
    ],
    draw,
)
