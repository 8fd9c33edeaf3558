"""Choose how a branch is batched; see which side runs for each example, and what is discarded."""

from collections.abc import Callable, Iterator

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax
from jaxcourse.pictures.kit import Choice, Picture, Say, caption, code, marked, row

BATCHES = {"none": [1, 4, 2, 3, 5], "one": [1, 40, 2, 3, 5], "most": [10, 40, 2, 30, 50]}
BRANCHES: dict[str, Callable[[jax.Array], jax.Array]] = {
    "fix": lambda x: x / 10,
    "keep": lambda x: x,
}
SOURCES = {
    "alone": "[clean(v) for v in x]\n    ↓\ncond(v > 5, fix, keep, v)",
    "batched": "vmap(clean)(x)\n    ↓\nselect(x > 5, fix(x), keep(x))",
    "gated": "cond((x > 5).any(),\n     vmap(clean), keep, x)",
}


def _run(form: str, x: jax.Array) -> tuple[list[float], dict[str, set[float]]]:
    """The result, and the inputs on which each branch really ran."""
    seen: dict[str, set[float]] = {name: set() for name in BRANCHES}

    def watched(name: str) -> Callable[[jax.Array], jax.Array]:
        def branch(value: jax.Array) -> jax.Array:
            jax.debug.callback(lambda v: seen[name].update(np.ravel(v).tolist()), value)
            return BRANCHES[name](value)

        return branch

    fix, keep = watched("fix"), watched("keep")

    def clean(value: jax.Array) -> jax.Array:
        chosen: jax.Array = lax.cond(value > 5, fix, keep, value)
        return chosen

    if form == "alone":
        result = jnp.stack([clean(value) for value in x])
    elif form == "batched":
        result = jax.vmap(clean)(x)
    else:
        result = lax.cond((x > 5).any(), jax.vmap(clean), keep, x)
    values = result.tolist()
    jax.effects_barrier()
    return values, seen


def draw(say: Say, form: str, spikes: str) -> Iterator[str]:
    x = jnp.array(BATCHES[spikes], jnp.float32)
    result, seen = _run(form, x)
    spiky = np.array(x > 5)
    yield code(SOURCES[form], {} if form == "gated" else marked("selected", [2]))
    yield row(say("input"), x.tolist())
    yield row(say("predicate"), ["T" if each else "F" for each in spiky])
    for name, wanted in [("fix", spiky), ("keep", ~spiky)]:
        ran = np.isin(x, list(seen[name]))
        outputs = zip(BRANCHES[name](x).tolist(), ran, strict=True)
        marks = marked("faded", np.flatnonzero(~wanted)) | marked(
            "selected", np.flatnonzero(wanted)
        )
        yield row(say(name), [value if computed else "·" for value, computed in outputs], marks)
    yield row(say("result"), result, marked("changed", np.flatnonzero(spiky)))
    how = form if form != "gated" else "gate-open" if spiky.any() else "gate-shut"
    count = say("count", ran=len(seen["fix"]), size=len(x), needed=int(spiky.sum()))
    yield caption(f"{say(how)} {count} {say('legend')}")


PICTURE = Picture(
    "07_cond",
    [
        Choice("form", list(SOURCES), worded=True),
        Choice("spikes", list(BATCHES), start=1, worded=True),
    ],
    draw,
)
