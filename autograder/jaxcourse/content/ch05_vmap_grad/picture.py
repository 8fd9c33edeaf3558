"""Choose an axis for each argument; see what one example consists of, and what it gives."""

from collections.abc import Iterator

import jax
import numpy as np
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

A = np.array([[1, 2, 3], [4, 5, 6]])
B = np.array([[10, 20], [30, 40], [50, 60]])
AXES = [0, 1, None]


def argument(say: Say, name: str, values: np.ndarray, axis: int | None, call: int) -> str:
    seen = [at for at in np.ndindex(values.shape) if axis is None or at[axis] == call]
    if axis is None:
        label = say("whole", name=name)
    else:
        label = say("sees", name=name, shape=values.take(0, axis).shape)
    return grid(label, values, marked("selected", seen))


def draw(say: Say, a: int | None, b: int | None, call: int) -> Iterator[str]:
    sizes = [values.shape[axis] for values, axis in ((A, a), (B, b)) if axis is not None]
    yield code(f"f = lambda a, b: a.sum() + b.sum()\njax.vmap(f, in_axes={a, b})(a, b)")
    yield columns([argument(say, "a", A, a, call)], [argument(say, "b", B, b, call)])
    if not sizes:
        yield caption(say("nothing"))
    elif len(set(sizes)) > 1:
        yield caption(say("mismatch", a=sizes[0], b=sizes[1]))
    else:
        result = jax.vmap(lambda a, b: a.sum() + b.sum(), in_axes=(a, b))(A, B)
        yield row(say("result"), np.array(result), marked("changed", [call]), ruler=True)
        yield caption(
            say("caption" if call < sizes[0] else "past-the-end", count=sizes[0], call=call)
        )


PICTURE = Picture(
    "05_vmap_grad", [Choice("a", AXES), Choice("b", AXES, start=2), Slider("call", range(3))], draw
)
