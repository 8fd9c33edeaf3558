"""Run three lines in NumPy and in JAX; see which array each name points to."""

from collections.abc import Iterator
from types import ModuleType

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
    columns,
    marked,
    row,
)

ALIAS, SLICE = "b = a", "b = a[1:3]"
IN_PLACE, REBIND = "b += 1", "b = b + 1"
VALUES = [10, 20, 30, 40]


def _side(say: Say, xp: ModuleType, second: str, third: str, line: int) -> Iterator[str]:
    library, prefix = ("NumPy", "np") if xp is np else ("JAX", "jnp")
    marks = marked("selected", [line - 1]) | marked("faded", range(line, 3))
    yield code(f"a = {prefix}.array({VALUES})\n{second}\n{third}", marks, library)

    a = xp.array(VALUES)
    if line == 1:
        yield row(say("first-array", names="`a`"), np.array(a))
        return
    b = a if second == ALIAS else a[1:3]
    is_copy = xp is jnp and b is not a
    if line == 3 and third == IN_PLACE:
        b += 1
    elif line == 3:
        b = b + 1

    changed = marked("changed", np.flatnonzero(np.array(a) != VALUES))
    yield row(say("first-array", names="`a`, `b`" if b is a else "`a`"), np.array(a), changed)
    if b is a:
        return
    changed = marked("changed", range(len(b) if line == 3 else 0))
    if xp is np and np.shares_memory(a, b):
        yield arrows([(1, 0), (2, 1)])
        yield row(say("view"), b, marked("faded", range(len(b))) | changed)
    else:
        number = 3 if is_copy and line == 3 else 2
        yield row(say("second-array", number=number), np.array(b), changed)


def draw(say: Say, second: str, third: str, line: int) -> Iterator[str]:
    yield columns(*(_side(say, xp, second, third, line) for xp in (np, jnp)))
    captions = {
        1: "one-name",
        2: "same-array" if second == ALIAS else "sliced",
        3: "written" if third == IN_PLACE else "rebound",
    }
    yield caption(say(captions[line]))


PICTURE = Picture(
    "01_immutability",
    [
        Choice("second", [ALIAS, SLICE]),
        Choice("third", [IN_PLACE, REBIND]),
        Slider("line", [1, 2, 3], start=1),
    ],
    draw,
)
