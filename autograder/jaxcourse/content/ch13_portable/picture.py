"""Choose a library and a way to write one entry; see who refuses, who copies and who overwrites."""

from collections.abc import Iterator
from importlib import import_module
from typing import Any

import numpy as np
from jaxcourse.pictures.kit import Choice, Picture, Say, caption, code, marked, row

LIBRARIES = {"NumPy": "numpy", "array-api-strict": "array_api_strict", "JAX": "jax.numpy"}
UPDATES = {
    "x[1] = 0": "x[1] = 0; y = x",
    ".at": "y = x.at[1].set(0)",
    "xpx.at": "y = xpx.at(x)[1].set(0)",
    "copy=True": "y = xpx.at(x)[1].set(0, copy=True)",
    "copy=False": "y = xpx.at(x)[1].set(0, copy=False)",
}
BEFORE = [3, 8, 4, 1, 5]


def draw(say: Say, library: str, update: str) -> Iterator[str]:
    x = import_module(LIBRARIES[library]).asarray(BEFORE)
    names: dict[str, Any] = {"x": x, "xpx": import_module("array_api_extra")}
    yield code(UPDATES[update])
    yield row(say("before"), BEFORE, marked("selected", [1]), ruler=True)
    try:
        # The line that is shown is the line that runs.
        exec(UPDATES[update], names)
    except (AttributeError, TypeError, ValueError) as error:
        yield row(say("result"), "-" * len(BEFORE), marked("faded", range(len(BEFORE))))
        outcome = say("refused", library=library, error=type(error).__name__)
    else:
        yield row(say("result"), np.asarray(names["y"]), marked("changed", [1]))
        outcome = say("in-place" if names["y"] is x else "new" if library == "JAX" else "copied")
    after = np.asarray(x)
    yield row(say("after"), after, marked("changed", np.flatnonzero(after != BEFORE)))
    yield caption(outcome)


PICTURE = Picture(
    "13_portable",
    [Choice("library", list(LIBRARIES)), Choice("update", list(UPDATES), start=2)],
    draw,
)
