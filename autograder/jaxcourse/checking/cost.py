"""Counts what a program asks for, as it was exported: before any compiler has improved it.

Where the count is in doubt it is low, so that no right answer is charged for work that it does
not do. A routine from outside, such as LAPACK's, counts as one pass over its largest array.
"""

import math
import re
from functools import cache
from typing import Any

from jaxcourse import _jax
from jaxcourse.checking.stablehlo import (
    Module,
    children,
    is_argument,
    is_branch,
    is_settled_branch,
    symbol,
)
from jaxcourse.specs.rules.base import Cost

_FREE = ("return", "constant", "reshape", "broadcast_in_dim", "optimization_barrier")


def _kind(operation: Any) -> str:
    return operation.name.rpartition(".")[2]


def _shape(value: Any) -> tuple[int, ...]:
    tensor = _jax.mlir().RankedTensorType
    return tuple(tensor(value.type).shape) if str(value.type).startswith("tensor") else ()


def _size(value: Any) -> int:
    return math.prod(_shape(value))


def _listed(operation: Any, attribute: str, pattern: str) -> list[str]:
    found = re.search(pattern, str(operation.attributes[attribute]))
    return found[1].split(", ") if found else []


def _terms_in_a_window(operation: Any) -> int:
    window = list(map(int, _listed(operation, "window_dimensions", r"i64: (.*)>")))
    # `cumsum` is written as a window as long as its axis, and no device computes it that way.
    lengths = zip(window, _shape(operation.operands[0]), strict=True)
    return math.prod(1 if width == length else width for width, length in lengths)


def _work(operation: Any) -> float:
    """Of an operation that holds no program of its own."""
    operands, written = list(operation.operands), max(map(_size, operation.results), default=0)
    match _kind(operation):
        case kind if kind in _FREE:
            return 0
        case "dot_general":
            axes = _listed(operation, "dot_dimension_numbers", r"lhs_contracting\w* = \[(.+?)\]")
            return written * math.prod(_shape(operands[0])[int(axis)] for axis in axes)
        case "convolution":
            outputs = _listed(operation, "dimension_numbers", r"x\[(.+?)\]").index("o")
            return written * _size(operands[1]) / max(_shape(operands[1])[outputs], 1)
        case "reduce_window":
            return max(written * _terms_in_a_window(operation), _size(operands[0]))
        case "sort":
            axis = int(_listed(operation, "dimension", r"(-?\d+)")[0])
            return written * math.log2(max(_shape(operands[0])[axis], 2))
        case "fft":
            return written * math.log2(max(_shape(operands[0])[-1], 2))
        case "dynamic_update_slice":
            return _size(operands[1])
        case "scatter":
            return _size(operands[-1])
        case "gather" | "slice" | "dynamic_slice":
            return written
    return max([written, *map(_size, operands)])


def _made_by(value: Any, kind: str) -> list[Any]:
    """The operands of the operation that made a value, if that is of this kind."""
    return [] if is_argument(value) or _kind(value.owner) != kind else list(value.owner.operands)


def _integer(value: Any) -> int | None:
    (value,) = _made_by(value, "convert") or [value]
    is_constant = not is_argument(value) and _kind(value.owner) == "constant"
    digits = _listed(value.owner, "value", r"^dense<(-?\d+)>") if is_constant else []
    return int(digits[0]) if digits else None


def _steps(loop: Any) -> float:
    """How often a loop runs, if it counts up between constants as `scan` does. Else infinity."""
    test, body = (region.blocks[0] for region in loop.regions)
    (verdict,), results = (list(list(block.operations)[-1].operands) for block in (test, body))
    counter, bound = _made_by(verdict, "compare") or (None, None)
    if counter is None or not _listed(verdict.owner, "comparison_direction", r"\b(LT)\b"):
        return math.inf
    for before, inside, start, after in zip(
        test.arguments, body.arguments, loop.operands, results, strict=True
    ):
        terms = _made_by(after, "add")
        if before == counter and terms and terms[0] == inside:
            first, last, stride = _integer(start), _integer(bound), _integer(terms[1])
            if first is not None and last is not None and stride and stride > 0:
                return max(math.ceil((last - first) / stride), 0)
    return math.inf


def read_cost(stablehlo: str) -> Cost:
    module = Module(stablehlo)

    @cache
    def of_function(name: str) -> Cost:
        return of_body(module.functions[name].regions, module.platform_index(name))

    def of_operation(operation: Any, platform_index: Any) -> Cost:
        if _kind(operation) == "call":
            return of_function(symbol(operation, "callee"))
        if _kind(operation) == "while":
            step, steps = of_body(operation.regions, platform_index), _steps(operation)
            return Cost(steps and steps * step.operations, step.largest)
        if is_branch(operation):
            branches = [of_body([region], platform_index) for region in operation.regions]
            # What one platform needs beyond another is JAX's affair, and not the answer's.
            choose = min if is_settled_branch(operation, platform_index) else max
            largest = choose((branch.largest for branch in branches), key=math.prod)
            return Cost(choose(branch.operations for branch in branches), largest)
        return Cost(_work(operation), ())

    def of_body(regions: Any, platform_index: Any) -> Cost:
        total, largest = 0.0, tuple[int, ...]()
        for operation in children(regions):
            cost = of_operation(operation, platform_index)
            total += cost.operations
            largest = max(largest, cost.largest, *map(_shape, operation.results), key=math.prod)
        return Cost(total, largest)

    return of_function("main")
