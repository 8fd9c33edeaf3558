"""What a learner reads of a drill, in Markdown: the task, the hints and the solution."""

import textwrap
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from jaxcourse import course
from jaxcourse.display.values import number
from jaxcourse.drills import library, trials
from jaxcourse.drills.library import Input
from jaxcourse.drills.program import Part, Program
from jaxcourse.messages import text
from jaxcourse.specs.exercise import Exercise

Link = Callable[[course.Section], str]
_WIDTH = 88
_IMPORTS = {"jax": "import jax", "jnp": "import jax.numpy as jnp", "lax": "from jax import lax"}


def say(key: str, lang: str, /, **values: Any) -> str:
    return text(f"drills.{key}", lang, **values)


def fenced(code: str) -> str:
    return f"```python\n{code}\n```"


def _values(given: Input, lang: str) -> str:
    if given.static:
        return say("static", lang)
    shape = ", ".join(map(str, given.shape)) + "," * (len(given.shape) == 1)
    low, high = (f"`{each}`" if isinstance(each, str) else each for each in given.range)
    bounds = [say("range", lang, low=low, high=high)] * (given.dtype != "bool")
    if given.gap is not None and given.range[0] != given.gap:
        bounds.append(say("gap", lang, gap="NaN" if np.isnan(given.gap) else given.gap))
    return ", ".join([given.dtype, f"shape `({shape})`" if shape else say("scalar", lang), *bounds])


def _arguments(program: Program, lang: str) -> str:
    rows = (
        f"- `{name}` ({_values(given, lang)}): {getattr(given, lang)}"
        for name, given in program.parameters.items()
    )
    written = str([(each.shape, each.range, each.static) for each in program.parameters.values()])
    lengths = [say(f"length-{each}", lang) for each in "cm" if f"'{each}" in written]
    return "\n".join([" ".join([say("arguments", lang), *lengths]), "", *rows])


def _literal(array: Any) -> str:
    if np.ndim(array) == 0:
        return number(array, 4).replace("nan", "np.nan")
    return f"[{', '.join(map(_literal, array))}]"


def _assignment(name: str, array: np.ndarray) -> str:
    if array.ndim < 2:
        return (
            f"{name} = np.array({_literal(array)})" if array.ndim else f"{name} = {_literal(array)}"
        )
    rows = "".join(f"    {_literal(row)},\n" for row in array)
    return f"{name} = np.array([\n{rows}])"


def example(program: Program, exercise: Exercise) -> str:
    """It can be pasted and run. The call gets a copy, since NumPy would write into the input."""
    case = trials.example(program)
    results = exercise.evaluate(exercise.reference, case)
    given = dict(zip(program.parameters, case.args, strict=False))
    passed = [
        f"{program.scene}.copy()",
        *[*given][1:],
        *(f"{k}={v}" for k, v in case.static.items()),
    ]
    lines = [*map(_assignment, given, given.values()), "", f"{program.name}({', '.join(passed)})"]
    named = zip(program.results, results if type(results) is tuple else [results], strict=True)
    for name, result in named:
        rows = f",\n#{' ' * (len(name) + 4)}".join(map(_literal, result)) if result.ndim > 1 else ""
        lines.append(f"# {name}: {f'[{rows}]' if rows else _literal(result)}")
    return "\n".join(lines)


def _step(part: Part, program: Program, lang: str) -> str:
    does = part.words(part.step.does, lang)
    earlier = program.parts[: program.parts.index(part)]
    is_the_only_array = part.x == program.scene and not any(each.step.gives for each in earlier)
    is_clear = is_the_only_array or f"`{part.x}`" in does
    return does if is_clear else say("from", lang, array=part.x, does=does)


def task(program: Program, exercise: Exercise, lang: str) -> str:
    steps = [_step(part, program, lang) for part in program.parts]
    listed = [f"{n}. {each}" for n, each in enumerate(steps, 1)] if steps[1:] else steps
    rules = [f"- {say(f'rule.{name}', lang, array=program.scene)}" for name in program.rules]
    monday = say("monday", lang) * any(part.step.weekdays for part in program.parts)
    scene = library.story()["scenes"][program.scene][lang]
    blocks = [
        " ".join(filter(None, [say("scene", lang, scene=scene), monday, say("port", lang)])),
        "\n".join(listed),
        fenced(program.source),
        _arguments(program, lang),
        say("example", lang),
        fenced(example(program, exercise)),
        *([say("rules", lang), "\n".join(rules)] if rules else ()),
        say("starter", lang),
        fenced(exercise.starter),
    ]
    return "\n\n".join(blocks)


def hints(program: Program, lang: str, link: Link) -> Iterator[str]:
    """First the idea of every step, and then the way through one step after another."""

    def labelled(numbers: list[int], words: str) -> str:
        label = say("steps" if numbers[1:] else "step", lang, number=", ".join(map(str, numbers)))
        return f"{label} {words}" if program.parts[1:] else words

    lessons, ideas = [part.step.lesson for part in program.parts], []
    for lesson in dict.fromkeys(lessons):
        section = course.section(lesson, lang)
        reading = f" {text('check.read', lang)} {link(section)}" if section else ""
        numbers = [n for n, each in enumerate(lessons, 1) if each == lesson]
        ideas.append(labelled(numbers, library.story()["ideas"][lesson][lang] + reading))
    yield "\n\n".join(ideas)
    for n, part in enumerate(program.parts, 1):
        yield labelled([n], part.words(part.step.hint, lang))


def worked_solution(program: Program, name: str, lang: str) -> str:
    """Each step's code stands under its hint."""

    def comment(words: str) -> str:
        lines = textwrap.wrap(words, _WIDTH if lang == "en" else _WIDTH * 2 // 3)
        return "".join(f"# {line}\n" for line in lines)

    blocks = (comment(p.words(p.step.hint, lang)) + p.code("jax") for p in program.parts)
    used = (line for module, line in _IMPORTS.items() if f"{module}." in program.solution(name))
    return "\n".join([*used, "", "", program.function(name, blocks)]).lstrip()
