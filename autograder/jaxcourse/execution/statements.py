"""Splits a student's code into top-level statements, so that a fault costs only its own."""

import ast
import re
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from jaxcourse.diagnosis.frames import Line
from jaxcourse.execution import lexing

_TIMED_LINE = re.compile(r"^([ \t]*+)%time[ \t]+", re.MULTILINE)
_RUN_LINE = re.compile(
    r"^([ \t]*+)%run[ \t]++(?:-i[ \t]++)?(?:\./)?(\w++)\.py[ \t]*$", re.MULTILINE
)
_PROMPT = re.compile(r"(>>>|\.\.\.:?|In \[\d+\]:)( |$)|\s++\.\.\.: ?")
_CELL_MAGIC = re.compile(r"(?:\s*+#.*+)*+\s*+%%(\w+)(.*)")
_MAGICS_AROUND_PYTHON = ("time", "capture", "prun")
_NAMED = re.compile(r"^(?:(?:def|class)\s++(\w+)|(\w++)[ \t]*+=(?!=))", re.MULTILINE)
# Checks would only repeat the grader's work, and shell lines are never run.
_NOT_RUN = re.compile(r"jaxcourse\.\w+\(|get_ipython\(\)")
_DECLARATIONS = (ast.FunctionDef, ast.ClassDef, ast.Import, ast.ImportFrom)
_REFUSED = (SyntaxError, ValueError, RecursionError, MemoryError)
# How many times over a cell may be read in search of a bracket or a quote that never closes.
_REREADINGS = 20


@dataclass(frozen=True)
class Statement:
    """`line` counts from the top of its cell. One with a syntax `error` is never run.

    `uses` are the outer names that it reads. `checks` has the exercise and the answer of each
    check that it calls. With `writes`, the source is no code to run but the content of that file.
    """

    source: str
    line: int
    defines: frozenset[str] = frozenset()
    declares: bool = False
    error: str = ""
    error_line: int = 0
    uses: frozenset[str] = frozenset()
    checks: tuple[tuple[str, str], ...] = ()
    writes: str = ""
    appends: bool = False

    @property
    def runs(self) -> bool:
        return bool(self.writes or self.source) and not self.error

    def quoted(self) -> Line:
        """The line of its syntax error, or else its first."""
        number = self.error_line or self.line
        return Line(number, "<module>", self.source.split("\n")[number - self.line].strip())


def _defined(node: ast.AST) -> Iterator[str]:
    pending = [node]
    while pending:
        node = pending.pop()
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            yield node.name
        elif isinstance(node, ast.alias):
            yield node.asname or node.name.partition(".")[0]
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            yield node.id
        elif not isinstance(node, ast.comprehension):
            pending += ast.iter_child_nodes(node)


def _used(node: ast.stmt) -> frozenset[str]:
    inside = list(ast.walk(node))
    names = [each for each in inside if isinstance(each, ast.Name)]
    own = {each.arg for each in inside if isinstance(each, ast.arg)}
    if isinstance(node, _DECLARATIONS):
        own |= {each.id for each in names if isinstance(each.ctx, ast.Store)}
    return frozenset(each.id for each in names if isinstance(each.ctx, ast.Load)) - own


def _checks(node: ast.stmt) -> Iterator[tuple[str, str]]:
    for each in () if isinstance(node, _DECLARATIONS) else ast.walk(node):
        match each:
            case ast.Call(
                func=ast.Name(id="check") | ast.Attribute(attr="check"),
                args=[ast.Constant(value=str(exercise)), answer, *_],
            ):
                yield exercise, ast.unparse(answer)


def _exported_magic(node: ast.stmt) -> str | None:
    """The cell that a call in Jupyter's own export of a notebook stands for."""
    match node:
        case ast.Expr(ast.Call(ast.Attribute(attr="run_cell_magic" | "run_line_magic"), args)):
            match [getattr(each, "value", None) for each in args]:
                case [str(name), str(line), str(body)]:
                    return f"%%{name} {line}\n{body}"
                case [str(name), str(line)]:
                    return f"%{name} {line}"
    return None


def _source(node: ast.stmt, encoded: Sequence[bytes], start: int) -> str:
    """Not `ast.get_source_segment`, which splits the whole source again for each statement."""
    lines = list(encoded[start - 1 : node.end_lineno])
    begin = node.col_offset if start == node.lineno else 0
    if len(lines) == 1:
        return lines[0][begin : node.end_col_offset].decode()
    return b"\n".join([lines[0][begin:], *lines[1:-1], lines[-1][: node.end_col_offset]]).decode()


def _parse(lines: list[str], first: int) -> list[Statement]:
    with warnings.catch_warnings(action="ignore"):
        tree = ast.parse("\n".join(lines))
    encoded = [line.encode() for line in lines]
    statements = []
    for node in tree.body:
        start = min(each.lineno for each in [node, *getattr(node, "decorator_list", ())])
        source, checks = _source(node, encoded, start), tuple(_checks(node))
        is_prose = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
        if cell := _exported_magic(node):
            statements += split(cell, first + start - 1)
        elif is_prose or isinstance(node, ast.Pass) or _NOT_RUN.match(source):
            statements += [Statement("", first + start, checks=checks)] if checks else []
        else:
            names, declares = frozenset(_defined(node)), isinstance(node, _DECLARATIONS)
            statements.append(
                Statement(source, first + start, names, declares, uses=_used(node), checks=checks)
            )
    return statements


def _broken(lines: list[str], first: int, error: Exception) -> Statement:
    source = "\n".join(lines)
    names = frozenset(name for pair in _NAMED.findall(source) for name in pair if name)
    number = min(getattr(error, "lineno", None) or 1, len(lines))
    message = f"{type(error).__name__}: {getattr(error, 'msg', error)}"
    return Statement(source, first + 1, names, error=message, error_line=first + number)


def _piecewise(lines: list[str], first: int) -> Iterator[Statement]:
    """For code that does not parse as a whole. After a fault, each unindented line starts anew."""
    position, allowance = 0, _REREADINGS * (len(lines) + sum(map(len, lines)))
    while position < len(lines):
        following = lexing.next_start(lines, position)
        taken = lexing.statement_at(lines, position, len(lines) if allowance > 0 else following)
        try:
            yield from _parse(taken, first + position)
            position += len(taken)
        except _REFUSED as error:
            allowance -= len(taken) + sum(map(len, taken))
            end = min(following, position + len(taken))
            yield _broken(lines[position:end], first + position, error)
            position = end


def split(cell: str, first: int = 0) -> list[Statement]:
    """`first` is how many lines of its file stand above the cell."""
    cell, position = re.sub(r"\r\n?", "\n", cell), 0
    while magic := _CELL_MAGIC.match(cell, position):
        options, position = magic[2].split(), magic.end()
        if magic[1] in ("writefile", "file") and options:
            appends, name = bool({"-a", "--append"} & set(options)), options[-1].strip("'\"")
            content = cell[position + 1 :].removesuffix("\n") + "\n"
            return [Statement(content, first + 1, declares=True, writes=name, appends=appends)]
        if magic[1] not in _MAGICS_AROUND_PYTHON:
            return []
    first += cell.count("\n", 0, position)
    cell = _RUN_LINE.sub(r"\1from \2 import *", _TIMED_LINE.sub(r"\1", cell[position:]))
    lines = cell.split("\n")
    # IPython forgives a cell that was pasted with its prompts, or is indented as a whole.
    if cell.lstrip().startswith((">>> ", "In [")):
        lines = [line[m.end() :] if (m := _PROMPT.match(line)) else line for line in lines]
    code = (line for line in lines if line.strip() and not line.lstrip().startswith("#"))
    margin = lexing.margin(next(code, ""))
    lines = [line.removeprefix(margin) for line in lines]
    try:
        return _parse(lines, first)
    except _REFUSED:
        return list(_piecewise(lines, first))
