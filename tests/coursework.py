"""The course's notebooks as the tests need them."""

import argparse
import json
import linecache
import re
import subprocess
import sys
import types
from functools import cache, partial
from itertools import islice
from pathlib import Path

import jax
import jaxcourse
from jaxcourse import _jax, trees
from jaxcourse.checking.plan import make_plan
from jaxcourse.content import registry

ROOT = Path(__file__).resolve().parents[1]


def chapter_name(argument):
    """For a tool's arguments: a mistyped chapter must not pass by checking nothing."""
    try:
        return registry.chapter(argument).name
    except ValueError as error:
        raise argparse.ArgumentTypeError(error) from None


def exercise_count(chapter):
    return len(registry.chapter(chapter).exercises)


def cells(folder, chapter, lang="en", kind="code"):
    notebook = json.loads((ROOT / folder / lang / f"{chapter}.ipynb").read_text("utf-8"))
    return ["".join(cell["source"]) for cell in notebook["cells"] if cell["cell_type"] == kind]


def run_source(source, namespace):
    """Execute code as a notebook would, so that tracebacks can quote its lines."""
    filename = f"<cell {hash(source)}>"
    linecache.cache[filename] = (len(source), None, source.splitlines(True), filename)
    exec(compile(source, filename, "exec"), namespace)
    return namespace


def is_plain_python(source):
    """Not a check, a drill, the first or the last cell, or a cell magic."""
    return not re.search(r"^(jaxcourse\.|drill\b)|\A%%", source, re.MULTILINE)


@cache
def definitions(folder, chapter):
    """What the exercise or solution notebook defines, without running its checks."""
    namespace = vars(types.ModuleType("__main__"))
    for source in cells(folder, chapter):
        if is_plain_python(source):
            run_source(source, namespace)
    return namespace


def solution(exercise):
    return definitions("solutions", exercise.chapter)[exercise.name]


def starter(exercise):
    return definitions("exercises", exercise.chapter)[exercise.name]


def write_notebook(path, *sources, metadata=None):
    code = [
        {"cell_type": "code", "source": s, "metadata": {}, "outputs": [], "execution_count": None}
        for s in sources
    ]
    notebook = {"cells": code, "metadata": metadata or {}, "nbformat": 4, "nbformat_minor": 0}
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(notebook), "utf-8")
    return path


def command(*arguments, **options):
    """Run `jaxcourse` as a user would."""
    line = [sys.executable, "-m", "jaxcourse", *map(str, arguments)]
    return subprocess.run(line, capture_output=True, text=True, timeout=600, **options)


def grade(*arguments, out, **options):
    """The entries of results.json, by student."""
    done = command("grade", *arguments, "--out", out, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    results = json.loads((out / "results.json").read_text("utf-8"))
    assert results["format"] == 1
    return {entry["student"]: entry for entry in results["submissions"]}


def failures(entry):
    return {each["name"]: each["cause"] for each in entry["exercises"] if not each["passed"]}


def calls(exercise, answer):
    """The function and the arguments for each hidden input, as a check calls an answer."""
    namespace = definitions("solutions", exercise.chapter)
    function = exercise.probe(answer) if exercise.probe else answer
    for trial, _ in () if exercise.eager else make_plan(exercise).stages[0].trials:
        layout, leaves = trees.flatten(trial.case.args)
        arrays = map(trees.as_array, leaves)
        args = trees.unflatten(layout, arrays, as_key=jax.random.wrap_key_data, namespace=namespace)
        yield partial(function, **trial.case.static), args


def reviews(exercise, answer, count=None):
    for function, args in islice(calls(exercise, answer), count):
        with _jax.enable_x64(exercise.x64):
            review = jaxcourse.review(function, *args)
        yield review
