"""Names the value at fault, where the failed operation or the error's text shows it."""

import re
from typing import Any

import numpy as np
from jax import Array
from jax.core import Tracer

from jaxcourse.diagnosis.kinds import kind
from jaxcourse.diagnosis.operation import Operation

_TYPES: dict[str, Any] = {
    "item-assignment": Array | Tracer,
    "list-instead-of-array": list | tuple | range,
    "at-on-numpy-array": np.ndarray,
    "unhashable-static-argument": list | dict | set | np.ndarray | Array | Tracer,
    "leaked-tracer": Tracer,
}
_ABOUT_TRACERS = (
    "python-branch-on-tracer",
    "numpy-on-tracer",
    "python-scalar-from-tracer",
    "traced-size",
    "traced-slice-bound",
    "data-dependent-shape",
)
_ARRAY_TYPE = r"(\w+\[[\d,]*\](?:\{[\w:,]+\})?)"
_QUOTED = {
    "carry-mismatch": rf"has type {_ARRAY_TYPE}.*? has type {_ARRAY_TYPE}",
    "branch-mismatch": rf"has type {_ARRAY_TYPE}.*? has type {_ARRAY_TYPE}",
    "select-is-strict": r"got \[?(\(.*?\)|\w+), (\(.*?\)|\w+)",
    "non-array-argument": r"at path (\S+?)\.? |(?<=type )'?<class '([\w.]+)'>(?!.* at path )",
    "non-array-result": r"type <class '(?:[\w.]+\.)?(\w+)'>",
    "grad-of-non-scalar": r"Output had (shape: \(.*?\))",
    "grad-of-integer": r"but got (\w+)",
    "non-scalar-predicate": r"of (shape \(.*?\))|(bool\[[\d,]+\])",
}


def _variables(operation: Operation, wanted: Any) -> dict[str, Any]:
    found = {}
    reads = operation.reads
    for before, read in zip(["", *(each.name for each in reads)], reads, strict=False):
        owner, _, attribute = read.name.rpartition(".")
        if before == "len" and wanted is Tracer:
            continue
        if isinstance(read.value, wanted):
            found[read.name] = read.value
        elif isinstance(read.owner, wanted) and attribute not in ("shape", "size", "ndim", "dtype"):
            found[owner] = read.owner
    return found


def _listed(variables: dict[str, Any]) -> str:
    return ", ".join(f"`{name}` ({kind(value)})" for name, value in list(variables.items())[:3])


def _traced(cause: str, described: str, operation: Operation) -> str:
    tracers = _variables(operation, Tracer)
    quoted = re.search(rf"(?:shape|got) {_ARRAY_TYPE}", described)
    is_count = cause in ("traced-size", "traced-slice-bound")
    exact = {name: t for name, t in tracers.items() if quoted and kind(t) == quoted[1]}
    integers = {name: t for name, t in tracers.items() if kind(t).startswith(("int", "uint"))}
    return _listed(exact or (integers if is_count else tracers))


def suspect(cause: str, described: str, operation: Operation) -> str:
    if cause in _QUOTED:
        found = re.search(_QUOTED[cause], described)
        return " ≠ ".join(f"`{part}`" for part in found.groups() if part) if found else ""
    if cause == "item-assignment":
        return _listed(dict(list(_variables(operation, _TYPES[cause]).items())[:1]))
    if cause in _TYPES:
        variables = _variables(operation, _TYPES[cause])
        if cause == "unhashable-static-argument":
            named = re.search(r"type <class '(?:[\w.]+\.)?(\w+)'>", described)
            variables = {
                k: v for k, v in variables.items() if named and type(v).__name__ == named[1]
            }
            return (
                _listed(variables)
                if len(variables) == 1
                else f"`{named[1].replace('ArrayImpl', 'jax.Array')}`"
                if named
                else ""
            )
        return _listed(variables)
    return _traced(cause, described, operation) if cause in _ABOUT_TRACERS else ""
