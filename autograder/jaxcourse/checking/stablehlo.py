"""An exported program's StableHLO, opened for reading."""

from collections.abc import Iterator
from typing import Any

from jaxcourse import _jax
from jaxcourse.specs.rules.base import CONSTRUCTS


def children(regions: Any) -> Iterator[Any]:
    for region in regions:
        for block in region.blocks:
            yield from (child.operation for child in block.operations)


class Module:
    def __init__(self, stablehlo: str) -> None:
        # Its operations live only as long as it does.
        self._module = _jax.parse_module(stablehlo)
        self.functions = {
            _jax.mlir().StringAttr(function.attributes["sym_name"]).value: function
            for function in children(self._module.operation.regions)
            if function.name == "func.func"
        }

    def platform_index(self, function: str) -> Any:
        """In a program for several platforms, each function's first argument says which."""
        arguments = self.functions[function].regions[0].blocks[0].arguments
        return arguments[0] if len(arguments) else None


def symbol(operation: Any, attribute: str) -> str:
    return _jax.mlir().FlatSymbolRefAttr(operation.attributes[attribute]).value


def is_argument(value: Any) -> bool:
    return isinstance(value.owner, _jax.mlir().Block)


def is_branch(operation: Any) -> bool:
    return CONSTRUCTS.get(operation.name) == "cond"


def is_settled_branch(operation: Any, platform_index: Any) -> bool:
    """Whether it is JAX's own choice among platforms, or a branch on a constant: no real `cond`."""
    pending, seen = [operation.operands[0]] if is_branch(operation) else [], set()
    while pending:
        value = pending.pop()
        if value == platform_index or value in seen:
            continue
        seen.add(value)
        if is_argument(value):
            return False
        pending.extend(value.owner.operands)
        # A branch has no operands of its own: it reads what is around it.
        if is_branch(value.owner):
            ends = (each for each in children(value.owner.regions) if each.name.endswith("return"))
            pending.extend(operand for each in ends for operand in each.operands)
    return is_branch(operation)
