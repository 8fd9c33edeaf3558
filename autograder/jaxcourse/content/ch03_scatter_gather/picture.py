"""Choose the indices, the operation and an option; see where a scatter sends each value."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

import jax.numpy as jnp
import numpy as np
from jaxcourse.pictures.kit import Choice, Picture, Say, arrows, caption, code, marked, row

BINS = 5
VALUES = [5, 3, 8, 1]
INDICES = {
    "distinct": [2, 0, 4, 1],
    "repeated": [2, 0, 2, 2],
    "large": [2, 0, 7, 4],
    "negative": [2, 0, -1, 4],
}
OPTIONS: dict[str, dict[str, Any]] = {
    'mode="drop"': {"mode": "drop"},
    'mode="clip"': {"mode": "clip"},
    "wrap_negative_indices=False": {"wrap_negative_indices": False},
}


def _landings(indices: list[int], option: str) -> dict[int, int]:
    """The entry that each value reaches, found by scattering it alone. A dropped one is absent."""
    alone = (jnp.zeros(BINS).at[jnp.array([i])].add(1, **OPTIONS[option]) for i in indices)
    return {source: int(entry) for source, hit in enumerate(alone) for entry in np.flatnonzero(hit)}


def draw(say: Say, indices: str, operation: str, option: str) -> Iterator[str]:
    targets = INDICES[indices]
    update = getattr(jnp.zeros(BINS, int).at[jnp.array(targets)], operation)
    result = update(jnp.array(VALUES), **OPTIONS[option]).tolist()
    landings = _landings(targets, option)
    dropped = [source for source in range(len(targets)) if source not in landings]
    moved = {source: entry for source, entry in landings.items() if entry != targets[source]}
    shared = [entry for entry, count in Counter(landings.values()).items() if count > 1]
    unspecified = shared if operation == "set" else []

    notes = [say("dropped", index=targets[source]) for source in dropped]
    for source, entry in moved.items():
        how = "wrapped" if targets[source] < 0 else "clipped"
        notes.append(say(how, index=targets[source], entry=entry))
    for entry in shared:
        how = "unspecified" if unspecified else "combined"
        notes.append(say(how, entry=entry, operation=operation))

    yield code(f"jnp.zeros({BINS}).at[i].{operation}(\n    v, {option})")
    yield row(say("values"), VALUES, marked("faded", dropped))
    yield row(say("targets"), targets, marked("faded", dropped) | marked("selected", moved))
    yield arrows([link for link in landings.items() if link[0] not in moved], moved.items())
    yield row(
        say("result"),
        ["?" if entry in unspecified else value for entry, value in enumerate(result)],
        marked("changed", landings.values()) | marked("wrong", unspecified),
        ruler=True,
    )
    yield caption(" ".join(notes) or say("apart"))


PICTURE = Picture(
    "03_scatter_gather",
    [
        Choice("indices", list(INDICES), start=1, worded=True),
        Choice("operation", ["add", "max", "set"]),
        Choice("option", list(OPTIONS)),
    ],
    draw,
)
