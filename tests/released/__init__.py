"""What each release promised. Its folder holds files exactly as that release wrote them."""

import inspect
import re
from importlib import import_module
from pathlib import Path

import jaxcourse
import typer
from coursework import ROOT
from jaxcourse.cli import app
from jaxcourse.diagnosis import causes
from jaxcourse.messages import catalogue

FIRST = Path(__file__).parent / "95e093d"


def _parameters(name, function):
    """Each way in which a caller may pass a parameter, and each default that it may rely on."""
    for position, each in enumerate(inspect.signature(function).parameters.values()):
        if each.kind in (each.POSITIONAL_ONLY, each.POSITIONAL_OR_KEYWORD):
            yield f"{name}: {each.name} at {position}"
        if each.kind in (each.KEYWORD_ONLY, each.POSITIONAL_OR_KEYWORD):
            yield f"{name}: {each.name} by name"
        if isinstance(each.default, str | int | float | None):
            yield f"{name}: {each.name} defaults to {each.default!r}"


def _names():
    for module in map(import_module, ("jaxcourse", "jaxcourse.masking", "jaxcourse.specs")):
        for name in module.__all__:
            value, name = getattr(module, name), f"{module.__name__}.{name}"
            yield name
            if getattr(value, "__module__", "").startswith("jaxcourse"):
                yield from _parameters(name, value)
    specs = import_module("jaxcourse.specs")
    for method in (specs.Case.probing, specs.Chapter.trap, specs.Chapter.add_cases):
        yield from _parameters(method.__qualname__, method)
    yield from _parameters("Chapter.exercise", specs.Chapter.exercise)


def _commands():
    for name, command in typer.main.get_command(app).commands.items():
        for each in command.params:
            for flag in [*each.opts, *each.secondary_opts]:
                yield f"jaxcourse {name} {flag}"
                yield from [] if each.required else [f"jaxcourse {name} {flag} is optional"]
            yield from [f"jaxcourse {name} reads {each.envvar}"] if each.envvar else []
    for target in re.findall(r"^([a-z-]+):", (ROOT / "Makefile").read_text(), re.MULTILINE):
        yield f"make {target}"


def interface():
    """Today's public surface, as one fact a line. A release keeps these in `interface.txt`."""
    ids = [*causes.RAISED, *causes.SILENT, *catalogue("en", "errors")["verdicts"]]
    exercises = [f"exercise {each.chapter} {each.signature}" for each in jaxcourse.exercises()]
    return [*_names(), *_commands(), *(f"cause {each}" for each in ids), *exercises]
