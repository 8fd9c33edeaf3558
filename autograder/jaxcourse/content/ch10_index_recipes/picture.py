"""Choose a formula of i and j; see it broadcast to a table of indices, and what the table reads."""

from collections.abc import Callable, Iterator

import jax.numpy as jnp
import numpy as np
from jax import Array
from jaxcourse.pictures.kit import (
    Choice,
    Picture,
    Say,
    Slider,
    caption,
    code,
    columns,
    grid,
    marked,
    row,
)

FORMULAS: dict[str, Callable[[Array, Array], Array]] = {
    "i + j": lambda i, j: i + j,
    "2 * i + j": lambda i, j: 2 * i + j,
    "i - j": lambda i, j: i - j,
    "abs(i - j)": lambda i, j: abs(i - j),
}
ROWS, COLUMNS = 4, 3


def draw(say: Say, formula: str, i: int) -> Iterator[str]:
    x = 10 * jnp.arange(1, 8)
    down, across = jnp.arange(ROWS)[:, None], jnp.arange(COLUMNS)
    index = np.array(FORMULAS[formula](down, across))
    outside = [(r, c) for r, c in np.ndindex(index.shape) if not 0 <= index[r, c] < len(x)]
    chosen = marked("selected", [(i, c) for c in range(COLUMNS)])
    marks = chosen | marked("wrong", outside)
    stretched_i, stretched_j = jnp.broadcast_arrays(down, across)
    copies_of_i = marked("faded", [(r, c) for r, c in np.ndindex(index.shape) if c])
    copies_of_j = marked("faded", [(r, c) for r, c in np.ndindex(index.shape) if r])
    yield code(f"i = jnp.arange({ROWS})[:, None]\nj = jnp.arange({COLUMNS})\nindex = {formula}")
    yield columns([grid("`i`", stretched_i, copies_of_i)], [grid("`j`", stretched_j, copies_of_j)])
    yield columns([grid(say("index"), index, marks)], [grid(say("result"), x[index], marks)])
    read = np.array(jnp.arange(len(x))[index[i]])
    yield row(say("signal"), np.array(x), marked("selected", read), ruler=True)
    verdict = "inside" if not outside else "wrapped" if index.min() < 0 else "clamped"
    yield caption(say(verdict, i=i, positions=", ".join(map(str, index[i])), count=len(outside)))


PICTURE = Picture(
    "10_index_recipes",
    [Choice("formula", list(FORMULAS)), Slider("i", list(range(ROWS)), start=1)],
    draw,
)
