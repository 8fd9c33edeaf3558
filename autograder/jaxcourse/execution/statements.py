"""Splits a student's code into top-level statements, so that a fault costs only its own."""

import ast
import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass

_MAGIC = re.compile(r"(\s*)(?:[\w, ]+=\s*)?(?:[!%?]|(?:pip3?|conda|ls|cd) |.*\?\s*$)")
_TIMED_LINE = re.compile(r"^([ \t]*)%time[ \t]+", re.MULTILINE)
_CELL_MAGIC = re.compile(r"\s*%%(\w+).*")
_MAGICS_AROUND_PYTHON = ("time", "capture", "prun")
_CONTINUES = re.compile(r"$|[\s#)\]}]|(else|elif|except|finally)\b")
_NAMED = re.compile(r"^(?:(?:def|class)\s+(\w+)|(\w+)\s*=(?!=))", re.MULTILINE)
_UNFINISHED = re.compile("never closed|triple-quoted|unexpected EOF")
# Checks would only repeat the grader's work, and shell lines are never run.
_NOT_RUN = re.compile(r"jaxcourse\.\w+\(|get_ipython\(\)")
_DECLARATIONS = (ast.FunctionDef, ast.ClassDef, ast.Import, ast.ImportFrom)
_LONGEST_UNFINISHED = 1000


@dataclass(frozen=True)
class Statement:
    """`line` counts from the top of its cell. One with a syntax `error` is never run."""

    source: str
    line: int
    defines: frozenset[str]
    declares: bool = False
    error: str = ""
    error_line: int = 0


def _defined(node: ast.AST) -> Iterator[str]:
    if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
        yield node.name
    elif isinstance(node, ast.alias):
        yield node.asname or node.name.partition(".")[0]
    elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
        yield node.id
    elif not isinstance(node, ast.comprehension):
        for child in ast.iter_child_nodes(node):
            yield from _defined(child)


def _parse(lines: list[str], first: int) -> list[Statement]:
    """Parse, blanking a line as a magic only when Python itself rejects that line."""
    lines = list(lines)
    while True:
        try:
            with warnings.catch_warnings(action="ignore"):
                tree = ast.parse("\n".join(lines))
            break
        except SyntaxError as error:
            number = (error.lineno or 0) - 1
            magic = _MAGIC.match(lines[number]) if 0 <= number < len(lines) else None
            if magic is None:
                raise
            lines[number] = f"{magic[1]}pass"
    statements = []
    for node in tree.body:
        start = min(each.lineno for each in [node, *getattr(node, "decorator_list", ())])
        source = "\n".join(lines[start - 1 : node.end_lineno])
        if not isinstance(node, ast.FunctionDef | ast.ClassDef):
            source = ast.get_source_segment(source, ast.increment_lineno(node, 1 - start)) or source
        is_prose = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
        if is_prose or isinstance(node, ast.Pass) or _NOT_RUN.match(source):
            continue
        declares = isinstance(node, _DECLARATIONS)
        statements.append(Statement(source, first + start, frozenset(_defined(node)), declares))
    return statements


def _broken(lines: list[str], first: int, error: Exception) -> Statement:
    source = "\n".join(lines)
    names = frozenset(name for pair in _NAMED.findall(source) for name in pair if name)
    number = min(getattr(error, "lineno", None) or 1, len(lines))
    message = f"{type(error).__name__}: {getattr(error, 'msg', error)}"
    return Statement(source, first + 1, names, error=message, error_line=first + number)


def _piecewise(lines: list[str]) -> Iterator[Statement]:
    """For code that does not parse as a whole: each unindented line may start a statement."""
    starts = [
        i
        for i, line in enumerate(lines)
        if i == 0 or not (_CONTINUES.match(line) or lines[i - 1].startswith("@"))
    ] + [len(lines)]
    position = 0
    while position < len(starts) - 1:
        first = starts[position]
        errors: list[Exception] = []
        for end in range(position + 1, min(len(starts), position + _LONGEST_UNFINISHED)):
            try:
                yield from _parse(lines[first : starts[end]], first)
                errors, position = [], end
                break
            except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
                errors.append(error)
                if not _UNFINISHED.search(str(error)):
                    break
        if errors:
            position += 1
            yield _broken(lines[first : starts[position]], first, errors[0])


def split(cell: str) -> list[Statement]:
    cell = _TIMED_LINE.sub(r"\1", re.sub(r"\r\n?", "\n", cell))
    if magic := _CELL_MAGIC.match(cell):
        if magic[1] not in _MAGICS_AROUND_PYTHON:
            return []
        cell = "\n" * magic[0].count("\n") + cell[magic.end() :]
    lines = cell.split("\n")
    # IPython forgives a cell that is indented as a whole.
    margin = next((line[: len(line) - len(line.lstrip())] for line in lines if line.strip()), "")
    lines = [line.removeprefix(margin) for line in lines]
    try:
        return _parse(lines, 0)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return list(_piecewise(lines))
