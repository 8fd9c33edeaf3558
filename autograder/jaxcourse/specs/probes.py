"""The parts of the rules that run beside the answer, in the learner's process."""

import inspect
import textwrap
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from jaxcourse import _jax, trees
from jaxcourse.diagnosis import compilations
from jaxcourse.specs.exercise import PRIVATE_MODULE


class Refused(Exception):
    """The answer ran, but did something that no right answer does."""

    def __init__(self, cause: str, subject: str = "") -> None:
        self.cause, self.subject = cause, subject


@dataclass(frozen=True)
class Addressed:
    """A probe of which only the address is at hand."""

    address: str


def address(function: Any) -> str | None:
    """How the answer's process finds a probe. It cannot read a private one, so that is sent."""
    if function is None or isinstance(function, Addressed):
        return function.address if function else None
    if function.__module__ == PRIVATE_MODULE:
        return textwrap.dedent(inspect.getsource(function))
    return f"{function.__module__}:{function.__qualname__}"


def returned(result: Any) -> tuple[trees.Layout, list[Any]]:
    """An answer's result, flattened."""
    if result is None:
        raise Refused("returned-none")
    try:
        return trees.flatten(result)
    except trees.UnsupportedLeaf as unsupported:
        raise Refused("not-an-array", str(unsupported)) from None


def _as_typed(args: Any) -> Any:
    """Scalars as Python numbers, the way a person passes them."""
    return trees.map_arrays(lambda a: a.item() if type(a) is np.ndarray and not a.ndim else a, args)


def call_eagerly(answer: Callable[..., Any], /, *args: Any, **static: Any) -> dict[str, Any]:
    args = _as_typed(args)
    before = trees.to_data(args)
    layout, leaves = returned(answer(*args, **static))
    if trees.to_data(args) != before:
        raise Refused("mutated-input")
    return {"result": trees.to_data(trees.unflatten(layout, leaves, as_key=lambda key: key))}


def compiled_by(calls: Iterable[Callable[[], Any]]) -> dict[str, Any]:
    """Make the calls, starting from empty caches: what was compiled, in which call, and why."""
    jax.clear_caches()
    numbers: list[int] = []
    with _jax.compilations() as compiled:
        for number, call in enumerate(calls, 1):
            call()
            numbers += [number] * (len(compiled) - len(numbers))
    names = [each.name for each in compiled]
    return {"compiled": names, "in_call": numbers, "repeats": compilations.repeats(compiled)}


def count_compilations(
    answer: Callable[..., Any], /, *calls: Any, keywords: Sequence[dict[str, Any]]
) -> dict[str, Any]:
    return compiled_by(
        partial(answer, *_as_typed(args), **{k: trees.as_static(v) for k, v in static.items()})
        for args, static in zip(calls, keywords, strict=True)
    )


def batched(answer: Callable[..., Any], in_axes: Sequence[int | None]) -> Callable[..., Any]:
    def stack_keys(argument: Any) -> Any:
        is_list = isinstance(argument, list) and trees.is_key(argument[0])
        return jnp.stack(argument) if is_list else argument

    def call(*args: Any, **static: Any) -> Any:
        return jax.vmap(partial(answer, **static), tuple(in_axes))(*map(stack_keys, args))

    return call


def over_keys(answer: Callable[..., Any], count: int) -> Callable[..., Any]:
    def call(key: jax.Array, *args: Any, **static: Any) -> Any:
        return jax.vmap(lambda own: answer(own, *args, **static))(jax.random.split(key, count))

    return call


def differentiated(answer: Callable[..., Any], argnum: int, weighted: bool) -> Callable[..., Any]:
    def total(*args: Any, **static: Any) -> jax.Array:
        leaves = map(jnp.ravel, jax.tree.leaves(answer(*args, **static)))
        flat = jnp.concatenate([a for a in leaves if jnp.issubdtype(a.dtype, jnp.floating)])
        return jnp.sum(flat * jnp.arange(1, flat.size + 1) if weighted else flat)

    # So that a review knows the arguments by the answer's names for them.
    vars(total)["__wrapped__"] = answer
    return jax.grad(total, argnum)


def call_on_numpy(answer: Callable[..., Any], /, *args: Any, **static: Any) -> dict[str, Any]:
    before = trees.to_data(args)
    answer(*args, **static)
    return {"changed": trees.to_data(args) != before}


def writing_backwards(answer: Callable[..., Any]) -> Callable[..., Any]:
    """The answer, with the writes of every overwriting scatter in the opposite order."""

    def call(*args: Any, **static: Any) -> Any:
        with _jax.scatters_reversed():
            return answer(*args, **static)

    return call


def held_to_its_promises(answer: Callable[..., Any]) -> Callable[..., Any]:
    def call(*args: Any, **static: Any) -> Any:
        with _jax.promises_held_to():
            return answer(*args, **static)

    return call
