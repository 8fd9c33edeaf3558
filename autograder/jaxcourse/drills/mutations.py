"""Small changes to a function's code. Cases are good if they tell each from the original."""

import ast
import copy
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

Changes = Callable[[Any], Iterator[ast.AST]]
_PAIRS = [
    *((ast.Add, ast.Sub), (ast.Mult, ast.Div), (ast.FloorDiv, ast.Mod), (ast.BitAnd, ast.BitOr)),
    *((ast.Lt, ast.LtE), (ast.Gt, ast.GtE), (ast.Eq, ast.NotEq), (ast.And, ast.Or)),
]
_OTHER_OPERATOR: dict[type, Any] = {a: b for pair in _PAIRS for a, b in (pair, pair[::-1])}
_NAMES = [("min", "max"), ("minimum", "maximum"), ("any", "all"), ("set", "add"), ("sum", "mean")]
_OTHER_NAME = {a: b for pair in _NAMES for a, b in (pair, pair[::-1])}
# Each guard, and the arguments that can stand in its place.
_GUARDS = {
    "where": (1, 2),
    "maximum": (0,),
    "minimum": (0,),
    "clip": (0,),
    "abs": (0,),
    "conj": (0,),
}


def with_fields(node: ast.AST, **fields: object) -> ast.AST:
    changed = copy.copy(node)
    vars(changed).update(fields)
    return changed


def _with_a_bound_moved(node: ast.Slice, way: ast.operator) -> Iterator[ast.AST]:
    for side in ("lower", "upper"):
        if (bound := getattr(node, side)) and not isinstance(bound, ast.Constant):
            yield with_fields(node, **{side: ast.BinOp(bound, way, ast.Constant(1))})


def breakages(node: Any) -> Iterator[ast.AST]:
    """What a slip of the hand or the mind might make of it."""
    but = partial(with_fields, node)
    match node:
        case ast.BinOp(op=op) | ast.BoolOp(op=op) if type(op) in _OTHER_OPERATOR:
            yield but(op=_OTHER_OPERATOR[type(op)]())
        case ast.Compare(ops=ops):
            for n, sign in enumerate(ops):
                if other := _OTHER_OPERATOR.get(type(sign)):
                    yield but(ops=[*ops[:n], other(), *ops[n + 1 :]])
        case ast.Slice():
            yield from _with_a_bound_moved(node, ast.Sub())
        case ast.UnaryOp(operand=operand):
            yield operand
        case ast.Constant(value=bool(value)):
            yield but(value=not value)
        case ast.Constant(value=int(value) | float(value)):
            yield but(value=value + 1)
        case ast.Attribute(attr=name) if name in _OTHER_NAME:
            yield but(attr=_OTHER_NAME[name])
        case ast.Call(func=function, args=args, keywords=keywords):
            kept = _GUARDS.get(getattr(function, "attr", ""), ())
            yield from (args[position] for position in kept if position < len(args))
            yield from (but(keywords=[k for k in keywords if k is not each]) for each in keywords)


def other_ways(node: Any) -> Iterator[ast.AST]:
    """Off by one where `breakages` is not, so that cases lie on both sides of each bound."""
    match node:
        case ast.Constant(value=int(value) | float(value)) if value >= 1 and value is not True:
            yield with_fields(node, value=value - 1)
        case ast.Slice():
            yield from _with_a_bound_moved(node, ast.Add())


def omissions(node: Any) -> Iterator[ast.AST]:
    """Less a statement, a search or one side of a decision. If that changes nothing, it was dead.

    These decide which programs become drills, so a released version needs them as they are.
    """
    match node:
        case ast.Assign() | ast.AugAssign() | ast.Expr():
            yield ast.Pass()
        case ast.Compare():
            yield ast.BinOp(node, ast.BitOr(), ast.Constant(True))
            yield ast.BinOp(node, ast.BitAnd(), ast.Constant(False))
        case ast.If() | ast.IfExp() if not isinstance(node.test, ast.Compare):
            yield from (with_fields(node, test=ast.Constant(each)) for each in (True, False))
        case ast.Call(
            func=ast.Name("min" | "max") | ast.Attribute(attr="minimum" | "maximum"), args=[_, _]
        ):
            yield from node.args
        case ast.Call(func=ast.Attribute(attr="argmin" | "argmax"), args=[]):
            yield ast.Constant(0)


def nudges(node: Any) -> Iterator[ast.AST]:
    """A number that is one more, or a tie that goes the other way. Fixed, as `omissions` are."""
    match node:
        case ast.Constant(value=int(value) | float(value)) if type(value) is not bool:
            yield with_fields(node, value=value + 1)
        case ast.Compare(ops=[ast.Lt() | ast.LtE() | ast.Gt() | ast.GtE() as sign]):
            yield with_fields(node, ops=[_OTHER_OPERATOR[type(sign)]()])


def each_change(source: str, changes: Changes) -> Iterator[tuple[ast.Module, Any, ast.AST]]:
    """The changed tree, a node, and what stands in its place until the next is asked for."""
    tree = ast.parse(source)
    for parent in ast.walk(tree):
        for field, value in ast.iter_fields(parent):
            many = isinstance(value, list)
            for position, child in enumerate(value if many else [value]):
                for change in changes(child):
                    new = [*value[:position], change, *value[position + 1 :]] if many else change
                    setattr(parent, field, new)
                    yield tree, child, change
                    setattr(parent, field, value)


def changed(source: str, changes: Changes) -> Iterator[str]:
    return (ast.unparse(tree) for tree, _, _ in each_change(source, changes))


def mutants(source: str, changes: Changes) -> dict[str, str]:
    """Each changed source, by the first line in which it differs."""
    before, found = ast.unparse(ast.parse(source)).splitlines(), dict[str, str]()
    for after in changed(source, changes):
        lines = [b for a, b in zip(before, after.splitlines(), strict=False) if a != b]
        found |= {lines[0].strip(): after} if lines else {}
    return found
