"""Walks a jaxpr and those nested in it."""

from collections.abc import Collection, Iterator
from typing import Any


def nested(jaxpr: Any, outside: Collection[str] = ()) -> Iterator[Any]:
    """This jaxpr and all inside it, less those inside a primitive named in `outside`."""
    yield jaxpr
    for equation in jaxpr.eqns:
        for parameter in () if equation.primitive.name in outside else equation.params.values():
            for value in parameter if isinstance(parameter, tuple) else [parameter]:
                if hasattr(value, "eqns"):
                    yield from nested(getattr(value, "jaxpr", value), outside)


def equations(jaxpr: Any, outside: Collection[str] = ()) -> Iterator[Any]:
    return (equation for each in nested(jaxpr, outside) for equation in each.eqns)
