"""Step through a function as it is traced; see what each line adds to the jaxpr."""

from collections.abc import Iterator
from string import ascii_lowercase
from typing import Any

import jax
import jax.numpy as jnp
from jaxcourse.pictures.kit import (
    Choice,
    Picture,
    Say,
    Slider,
    caption,
    code,
    columns,
    marked,
)

SOURCE = """\
def mean_of(t, fahrenheit):
    print("tracing")
    n = len(t)
    t = t - offset
    if fahrenheit:
        t = t * 1.8 + 32.0
    return jnp.sum(t) / n"""
# For each step, the line that it starts on and its caption.
STEPS = {1: (1, "print"), 2: (2, "length"), 3: (3, "offset"), 4: (4, "taken"), 5: (6, "result")}


def recorded(step: int, fahrenheit: bool, length: int) -> list[str]:
    """The jaxpr of `SOURCE` up to this step, without the details that vary with JAX's version."""

    def so_far(t: jax.Array) -> jax.Array:
        if step >= 3:
            t = t - 0.5
        if step >= 4 and fahrenheit:
            t = t * 1.8 + 32.0
        return jnp.sum(t) / length if step >= 5 else t

    jaxpr = jax.make_jaxpr(so_far)(jax.ShapeDtypeStruct((length,), jnp.float32)).jaxpr
    variables = [*jaxpr.invars, *(equation.outvars[0] for equation in jaxpr.eqns)]
    names = dict(zip(map(id, variables), ascii_lowercase, strict=False))

    def name(atom: Any) -> str:
        return names.get(id(atom)) or str(round(float(atom.val), 3))

    def typed(variable: Any) -> str:
        return f"{name(variable)}:f32{list(variable.aval.shape)}"

    lines = [f"{{ lambda ; {typed(jaxpr.invars[0])}. let"]
    for equation in jaxpr.eqns:
        operands = " ".join(map(name, equation.invars))
        lines.append(f"  {typed(equation.outvars[0])} = {equation.primitive.name} {operands}")
    return [*lines, f"  in ({name(jaxpr.outvars[0])},) }}"] if step == len(STEPS) else lines


def draw(say: Say, step: int, fahrenheit: bool, length: int) -> Iterator[str]:
    line, story = STEPS[step]
    running = [line, line + 1] if story == "taken" and fahrenheit else [line]
    if story == "taken" and not fahrenheit:
        story = "skipped"
    before, now = (recorded(upto, fahrenheit, length) for upto in (step - 1, step))
    yield columns(
        [code(SOURCE, marked("selected", running), say("python"))],
        [code("\n".join(now), marked("changed", range(len(before), len(now))), say("jaxpr"))],
    )
    yield caption(say(f"captions.{story}", length=length))


PICTURE = Picture(
    "04_tracing",
    [
        Slider("step", list(STEPS), start=3),
        Choice("fahrenheit", [False, True], start=1),
        Choice("length", [4, 24]),
    ],
    draw,
)
