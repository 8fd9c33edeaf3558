"""Tells whether an answer is still the starter that the notebook handed out."""

import ast
import dis
import inspect
import textwrap
from collections.abc import Mapping
from types import CodeType
from typing import Any


def _instructions(code: CodeType) -> list[Any]:
    """What the code does, less the details that depend on how it was compiled."""
    return [
        _instructions(step.argval) if isinstance(step.argval, CodeType) else repr(step.argval)
        for step in dis.get_instructions(code)
        if step.arg is not None and "JUMP" not in step.opname and step.opname != "FOR_ITER"
    ]


def _is_as_defined(function: Any, definition: ast.FunctionDef) -> bool:
    # A wrapper that the starter lacks, such as `custom_jvp`, is the learner's work.
    function = inspect.unwrap(function) if definition.decorator_list else function
    if not inspect.isfunction(function) or hasattr(function, "__wrapped__"):
        return False
    try:
        source = ast.parse(textwrap.dedent(inspect.getsource(function)))
    except (OSError, SyntaxError):
        module = compile(ast.Module([definition], []), "<starter>", "exec")
        (code,) = (c for c in module.co_consts if getattr(c, "co_name", "") == definition.name)
        return _instructions(code) == _instructions(function.__code__)
    return ast.dump(source.body[0]) == ast.dump(definition)


def is_untouched(answer: Any, name: str, starter: str, namespace: Mapping[str, Any]) -> bool:
    """True if every function of the starter, helpers included, is as it was."""
    functions = {**namespace, name: answer}
    definitions = [node for node in ast.parse(starter).body if isinstance(node, ast.FunctionDef)]
    return any(node.name == name for node in definitions) and all(
        _is_as_defined(functions.get(node.name), node) for node in definitions
    )
