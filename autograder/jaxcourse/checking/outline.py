"""Reads a program's StableHLO: how many operations it has, and which constructs it uses."""

from functools import cache
from typing import Any

from jaxcourse.checking.stablehlo import Module, children, is_settled_branch, symbol
from jaxcourse.specs.rules.base import CONSTRUCTS, Outline


def read_outline(stablehlo: str) -> Outline:
    module = Module(stablehlo)

    @cache
    def of_function(name: str) -> Outline:
        return of_body(module.functions[name].regions, module.platform_index(name))

    def of_body(regions: Any, platform_index: Any) -> Outline:
        count, constructs = 0, frozenset[str]()
        for operation in children(regions):
            construct = CONSTRUCTS.get(operation.name)
            if operation.name == "func.call":
                inner = of_function(symbol(operation, "callee"))
            elif is_settled_branch(operation, platform_index):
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
