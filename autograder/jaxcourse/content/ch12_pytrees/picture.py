"""Choose a mask and a transformation; see a tree's leaves before and after, and what JAX says."""

from collections.abc import Iterator
from typing import Any

import jax
import jax.numpy as jnp
from jaxcourse.masking import is_frozen, is_nondiff, tree_mask, tree_unmask
from jaxcourse.pictures.kit import Choice, Picture, Say, arrows, caption, code, marked, row

MODEL = {"gain": 1.5, "offset": 0.5, "unit": "C", "window": 3}
MASKS: dict[str, tuple[str, Any]] = {
    "nothing": ("lambda x: False", lambda x: False),
    "strings": ("lambda x: type(x) is str", lambda x: type(x) is str),
    "nondiff": ("is_nondiff", is_nondiff),
    "all-but-offset": (
        '{k: k != "offset" for k in model}',
        {name: name != "offset" for name in MODEL},
    ),
}


def _loss(masked: Any) -> jax.Array:
    model = tree_unmask(masked)
    return jnp.sum(model["gain"] * jnp.ones(model["window"]) + model["offset"])


def _outcome(transformation: str, masked: Any) -> str:
    try:
        jax.eval_shape(lambda: getattr(jax, transformation)(_loss)(masked))
    except TypeError:
        return f"{transformation}-integer" if is_frozen(masked["unit"]) else "string"
    return f"{transformation}-works"


def draw(say: Say, mask: str, transformation: str) -> Iterator[str]:
    source, chooser = MASKS[mask]
    masked = tree_mask(MODEL, chooser)
    frozen = [i for i, name in enumerate(MODEL) if is_frozen(masked[name])]
    kept = [i for i in range(len(MODEL)) if i not in frozen]
    leaves = jax.tree.leaves(masked)
    refused = [i for i, leaf in enumerate(leaves) if is_nondiff(leaf)]
    yield code(f"mask = {source}\nmasked = tree_mask(model, mask)")
    yield row(say("before"), map(repr, jax.tree.leaves(MODEL)), marked("selected", frozen))
    yield arrows((old, new) for new, old in enumerate(kept))
    yield row(say("after"), map(repr, leaves), marked("wrong", refused))
    lines = [
        f"{name!r}: {'*' if i in kept else repr(masked[name])}" for i, name in enumerate(MODEL)
    ]
    yield code("{" + ",\n ".join(lines) + "}", marked("selected", frozen), say("structure"))
    yield caption(say(f"outcomes.{_outcome(transformation, masked)}", leaves=len(leaves)))


PICTURE = Picture(
    "12_pytrees",
    [Choice("mask", list(MASKS), start=2, worded=True), Choice("transformation", ["grad", "jit"])],
    draw,
)
