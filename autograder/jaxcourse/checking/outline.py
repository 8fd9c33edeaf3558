"""Reads a program's StableHLO: how many operations it has, and which constructs it uses."""

from collections.abc import Iterator
from typing import Any

from jaxcourse import _jax
from jaxcourse.specs.rules.base import CONSTRUCTS, Outline


def _children(regions: Any) -> Iterator[Any]:
    for region in regions:
        for block in region.blocks:
            yield from (child.operation for child in block.operations)


def _depends_on_input(value: Any, platform_index: Any) -> bool:
    pending, seen = [value], set()
    while pending:
        value = pending.pop()
        if value == platform_index or value in seen:
            continue
        seen.add(value)
        if isinstance(value.owner, _jax.mlir().Block):
            return True
        pending.extend(value.owner.operands)
        # A branch has no operands of its own: it reads what is around it.
        if CONSTRUCTS.get(value.owner.name) == "cond":
            ends = (each for each in _children(value.owner.regions) if each.name.endswith("return"))
            pending.extend(operand for each in ends for operand in each.operands)
    return False


def read_outline(stablehlo: str) -> Outline:
    ir, module = _jax.mlir(), _jax.parse_module(stablehlo)
    functions = {
        ir.StringAttr(function.attributes["sym_name"]).value: function
        for function in _children(module.operation.regions)
        if function.name == "func.func"
    }
    known: dict[str, Outline] = {}

    def of_function(name: str) -> Outline:
        if name not in known:
            # In a program for several platforms, each function's first argument says which.
            arguments = functions[name].regions[0].blocks[0].arguments
            known[name] = of_body(functions[name].regions, arguments[0] if len(arguments) else None)
        return known[name]

    def of_body(regions: Any, platform_index: Any) -> Outline:
        count, constructs = 0, frozenset[str]()
        for operation in _children(regions):
            construct = CONSTRUCTS.get(operation.name)
            if operation.name == "func.call":
                inner = of_function(ir.FlatSymbolRefAttr(operation.attributes["callee"]).value)
            elif construct == "cond" and not _depends_on_input(
                operation.operands[0], platform_index
            ):
                # JAX's own choice among platforms, or a branch on a constant: no real `cond`.
                # What only some platforms do is JAX's affair, and not the answer's.
                branches = [of_body([region], platform_index) for region in operation.regions]
                shared = frozenset.intersection(*(branch.constructs for branch in branches))
                inner, construct = Outline(sum(b.operations for b in branches), shared), None
            else:
                inner = of_body(operation.regions, platform_index)
            is_work = not operation.name.endswith((".return", ".constant", ".call"))
            count += is_work + inner.operations
            constructs |= inner.constructs | frozenset([construct] if construct else [])
        return Outline(count, constructs)

    return of_function("main")
