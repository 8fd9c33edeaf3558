"""Splitting a student's cells into statements."""

import ast
import random

import pytest
from coursework import cells
from jaxcourse.execution.statements import split


@pytest.mark.parametrize(
    ("cell", "sources"),
    [
        ("!pip install jax\n%matplotlib inline\nx = 1", ["x = 1"]),
        ("pip install jax\nfiles = !ls\njnp.sum?\nx = 1", ["x = 1"]),
        ("if a:\n    !ls\nx = 1", ["if a:\n    pass", "x = 1"]),
        ("!ls\ny = (a\n% 2\n!= 0)", ["y = (a\n% 2\n!= 0)"]),
        ("%%time\nx = 1\n%time y = 2", ["x = 1", "y = 2"]),
        ("#@title\n%%capture\n%%time\nx = 1", ["x = 1"]),
        ("!pip install a \\\n  b\nx = f(  # why?\n1)", ["x = f(  # why?\n1)"]),
        ("    # TODO\nif a:\n    b", ["if a:\n    b"]),
        ("# TODO\n  x = 1\n  y = 2", ["x = 1", "y = 2"]),
        (">>> if a:\n...     b", ["if a:\n    b"]),
        ("In [1]: if a:\n   ...:     b", ["if a:\n    b"]),
        ("%run helpers.py", ["from helpers import *"]),
        ("get_ipython().run_cell_magic('time', '', 'x = 1\\ny = 2')", ["x = 1", "y = 2"]),
        ("!ls\n@jit(\na)\ndef f(): pass", ["@jit(\na)\ndef f(): pass"]),
        ("%%bash\nx=1", []),
        ('"""# Prose"""\njaxcourse.check("f", f)\nget_ipython().system("ls")', []),
        ("a = '한글'; b = 2", ["a = '한글'", "b = 2"]),
        ("  x = 1\r\n  y = 2", ["x = 1", "y = 2"]),
        ("@jit\ndef f():\n    return 1\nf()", ["@jit\ndef f():\n    return 1", "f()"]),
        ('x = """\n!not a magic\ndef f(:\n"""\n1 +', ['x = """\n!not a magic\ndef f(:\n"""']),
    ],
)
def test_what_is_run(cell, sources):
    assert [statement.source for statement in split(cell) if statement.runs] == sources


def test_damage_to_one_function_never_costs_another():
    functions = [cell for cell in cells("solutions", "02_at") if cell.startswith("def ")]
    names = [next(iter(split(function)[0].defines)) for function in functions]
    rng = random.Random(0)
    for _ in range(200):
        victim = rng.randrange(len(functions))
        source = functions[victim]
        at = rng.randrange(4, len(source))
        damaged = (
            source[:at] + rng.choice(["(", "]", "'", '"""', "\n", "\0", ":", "\t"]) + source[at:]
        )
        script = "\n\n".join([*functions[:victim], damaged, *functions[victim + 1 :]])
        whole = {name for s in split(script) if not s.error for name in s.defines}
        assert whole >= set(names) - {names[victim]}, damaged


@pytest.mark.parametrize(
    "line",
    ["f(\n", "x = [\ny\n", '"""\n!ls\n(\n', "!ls\n", "x = \\\n", "@f\n", "if a:\n", "(((\n)\n"],
)
def test_the_work_grows_with_the_length_and_not_its_square(monkeypatch, line):
    parsed, parse = [], ast.parse
    monkeypatch.setattr(ast, "parse", lambda source: parsed.append(len(source)) or parse(source))
    cell = line * 400 + "x=1\n" * 400 + "def f(): pass"
    assert "f" in split(cell)[-1].defines
    assert sum(parsed) < 30 * len(cell)
