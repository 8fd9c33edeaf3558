"""Choose an index and an operation; see the array before, the result, and the array after."""

from collections.abc import Iterator
from typing import Any

import jax.numpy as jnp
import numpy as np
from jaxcourse.pictures.kit import Choice, Picture, Say, caption, code, marked, row

INDICES: dict[str, Any] = {
    "2": 2,
    "-1": -1,
    "1:4": slice(1, 4),
    "::2": slice(None, None, 2),
    "jnp.array([0, 5])": np.array([0, 5]),
}
OPERATIONS = {"set(0)": 0, "add(10)": 10, "multiply(2)": 2, "min(4)": 4, "max(4)": 4}


def draw(say: Say, index: str, operation: str) -> Iterator[str]:
    x = jnp.array([3, 1, 4, 1, 5, 9])
    before = np.array(x)
    method = operation.partition("(")[0]
    y = np.array(getattr(x.at[INDICES[index]], method)(OPERATIONS[operation]))
    selected = np.atleast_1d(np.arange(len(x))[INDICES[index]])
    changed = np.flatnonzero(y != before)
    yield code(f"y = x.at[{index}].{operation}")
    yield row(say("before"), before, marked("selected", selected), ruler=True)
    yield row(say("result"), y, marked("selected", selected) | marked("changed", changed))
    yield row(say("after"), np.array(x))
    yield caption(say("caption", selected=len(selected), changed=len(changed)))


PICTURE = Picture(
    "02_at", [Choice("index", list(INDICES), start=2), Choice("operation", list(OPERATIONS))], draw
)
