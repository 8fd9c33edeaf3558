"""A program with one thing changed. Cases must tell each from it, and an answer may match one."""

import ast
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from jaxcourse.drills import mutations
from jaxcourse.drills.program import Program
from jaxcourse.messages import Message

_STALE = "as_it_was"


@dataclass(frozen=True)
class NearMiss:
    """`why` says how `source` differs from the program, and `lesson` what to read about that."""

    source: str
    why: Message
    lesson: str


def _said(key: str, **values: object) -> Message:
    return Message("drills.near.lead", {"change": Message(f"drills.near.{key}", values)})


def _described(node: ast.AST, change: ast.AST, line: str) -> Message:
    match change:
        case ast.Pass():
            return _said("left-out", line=line)
        case ast.BinOp(right=ast.Constant(bool(holds))):
            return _said("fixed", test=ast.unparse(node), holds=holds)
        case ast.If(test=ast.Constant(holds)) | ast.IfExp(test=ast.Constant(holds)):
            return _said("fixed", test=ast.unparse(vars(node)["test"]), holds=holds)
    return _said("changed", old=ast.unparse(node), new=ast.unparse(change), line=line)


def changed(program: Program, language: str = "numpy", name: str = "f") -> Iterator[NearMiss]:
    """With another number or operator, or less a statement or one side of a decision."""
    blocks = program.blocks(language)
    for changes in (mutations.breakages, mutations.other_ways, mutations.omissions):
        for n, part in enumerate(program.parts):
            for tree, node, change in mutations.each_change(blocks[n], changes):
                source = program.function(name, [*blocks[:n], ast.unparse(tree), *blocks[n + 1 :]])
                line = blocks[n].splitlines()[node.lineno - 1].strip()
                yield NearMiss(source, _described(node, change, line), part.step.lesson)


def _reads(code: str, array: str) -> list[ast.Name]:
    """Of the array's values. Its length, and the place that an update writes to, are none."""
    nodes, others = list(ast.walk(ast.parse(code))), list[ast.AST]()
    for node in nodes:
        match node:
            case ast.Subscript(owner, _, ast.Store()) | ast.Attribute(owner, "shape"):
                others.append(owner)
            case ast.Call(function, [first, *_]):
                others += [first] * ast.unparse(function).endswith(("len", "_like", ".at"))
    names = (node for node in nodes if isinstance(node, ast.Name) and node not in others)
    reads = (each for each in names if each.id == array and isinstance(each.ctx, ast.Load))
    return sorted(reads, key=lambda each: (each.lineno, each.col_offset))


def _reading_stale(line: str, reads: Sequence[ast.Name], stale: str) -> str:
    for each in reversed(reads):
        line = line[: each.col_offset] + stale + line[each.end_col_offset :]
    return line


def _with_stale_reads(code: str, array: str) -> Iterator[tuple[int, str]]:
    """Each line's number, and the code in which that line has one stale read, or all."""
    lines, loops = code.splitlines(), re.findall(rf"for (\w+), (\w+) in enumerate\({array}\)", code)
    # A loop's variable is a read too: its port reads the array wherever that stands.
    readers = {array: _STALE} | {entry: f"{_STALE}[{index}]" for index, entry in loops}
    for name, stale in readers.items():
        for number, group in groupby(_reads(code, name), lambda each: each.lineno):
            reads = list(group)
            for some in [reads, *([each] for each in reads if reads[1:])]:
                line = _reading_stale(lines[number - 1], some, stale)
                yield number, "\n".join([*lines[: number - 1], line, *lines[number:]])


def _updates(program: Program) -> Iterator[tuple[int, int]]:
    """The position of each step, with that of each one up to it that updates the same array."""
    for n, part in enumerate(program.parts):
        for since, earlier in enumerate(program.parts[: n + 1]):
            if earlier.x == part.x and not earlier.gives:
                yield n, since


def _with_a_copy(blocks: Sequence[str], n: int, code: str, array: str, since: int) -> list[str]:
    """`code` in place of step `n`, and the array copied for it before step `since`."""
    return [*blocks[:since], f"{_STALE} = {array}.copy()", *blocks[since:n], code, *blocks[n + 1 :]]


def undoing(program: Program) -> Iterator[str]:
    """What a step leaves alone is as it was before an earlier one.

    NumPy has no line for that, but `cond` and `where` have a second side, which can be stale.
    """
    blocks = program.blocks()
    for n, since in _updates(program):
        x = program.parts[n].x
        whole, each = f"({x} == entering).all()", f"{x} == entering"
        for alone in (whole, each) if since < n and not program.parts[n].gives else ():
            step = f"entering = {x}.copy()\n{blocks[n]}\n{x} = np.where({alone}, {_STALE}, {x})"
            yield program.function("f", _with_a_copy(blocks, n, step, x, since))


def stale(program: Program, language: str = "numpy", name: str = "f") -> Iterator[NearMiss]:
    """A line reads the array as it was before an update. In JAX, the old array is still there."""
    blocks = program.blocks(language)
    for n, since in _updates(program):
        x = program.parts[n].x
        for number, code in _with_stale_reads(blocks[n], x):
            own = _with_a_copy(blocks, n, code, x, since)
            line = blocks[n].splitlines()[number - 1].strip()
            key = "stale" if since < n else "stale-in-step"
            why = _said(key, line=line, array=x, step=since + 1)
            if since < n or number > 1:
                yield NearMiss(program.function(name, own), why, "02_at#chains")
