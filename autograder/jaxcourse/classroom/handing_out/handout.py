"""The notebook that students get for an assignment."""

import inspect
import re
from collections.abc import Iterator, Mapping
from datetime import datetime
from typing import Any

import numpy as np

from jaxcourse import exercise_texts, trees
from jaxcourse.checking.plan import make_plan
from jaxcourse.checking.shares import shares
from jaxcourse.classroom.assignment import Assignment
from jaxcourse.classroom.handing_out.coverage import coverage
from jaxcourse.classroom.handing_out.visibility import visible
from jaxcourse.classroom.terms import Terms
from jaxcourse.classroom.words import refusal
from jaxcourse.display import links
from jaxcourse.execution import written
from jaxcourse.execution.given import needed_earlier
from jaxcourse.exercise_texts import Cell, ExerciseText, check_cell
from jaxcourse.messages import text
from jaxcourse.shipping.portable import as_text, new_cell, new_notebook, portable, progress_cells
from jaxcourse.specs import recorded
from jaxcourse.specs.exercise import Exercise
from jaxcourse.specs.recorded import ID_VARIABLE, Visible

_IMPORTS = ("import jax", "import jax.numpy as jnp", "import numpy as np")
_DOCTEST = re.compile(r"(?<!```python\n)(?<!```\n)(?<=\n\n)>>> .*(?:\n.+)*")
_LONGEST_EXAMPLE = 600
# The grader reads two megabytes of code, and the checker takes a good part of that.
_MOST_KILOBYTES = 800


def _say(key: str, lang: str, /, **values: Any) -> str:
    return text(f"classroom.handout.{key}", lang, **values)


def _from_course(exercise: Exercise, lang: str) -> list[Cell]:
    """Its own cells, with whatever its chapter gave earlier and they may need."""
    own = exercise_texts.stored(exercise.chapter, lang).find(exercise.name)
    assert own
    first, *rest = own.cells(lang)
    earlier = needed_earlier(exercise.chapter, exercise.name, lang)
    needed = [each.source for each in earlier if each.source not in _IMPORTS]
    return [first, *([Cell("code", "\n\n".join(needed))] if needed else []), *rest]


def _example(exercise: Exercise) -> str:
    assert exercise.derived
    case = exercise.derived.example

    def plain(tree: object) -> object:
        """By way of text, so that a float is as short as its 32 bits allow."""
        shortest = trees.map_arrays(
            lambda a: a.astype(str).astype(float) if a.dtype.kind == "f" else a, tree
        )
        return trees.map_arrays(np.ndarray.tolist, shortest)

    given = [*map(repr, map(plain, case.args)), *(f"{k}={v!r}" for k, v in case.static.items())]
    result = plain(exercise.evaluate(exercise.reference, case))
    shown = f"{exercise.name}({', '.join(given)})\n→ {result!r}"
    return f"```\n{shown}\n```" if len(shown) < _LONGEST_EXAMPLE else ""


def _private(exercise: Exercise, shown: Visible, lang: str) -> list[Cell]:
    prompt = [_DOCTEST.sub(r"```python\n\g<0>\n```", inspect.getdoc(exercise.reference) or "")]
    if exercise.derived:
        covered = (f"- {line}" for line in coverage(exercise, lang))
        prompt += [_example(exercise), _say("inputs", lang), "\n".join(covered)]
    if (static := shown.calls[0].case.static) and not exercise.eager:
        prompt.append(_say("static", lang, names=", ".join(f"`{name}`" for name in static)))
    body = [Cell("markdown", "\n\n".join(filter(None, prompt)))]
    body += [Cell("code", source) for source in exercise.given]
    starter = exercise.starter or f"def {exercise.signature}:\n    raise NotImplementedError"
    return ExerciseText(exercise.name, f"`{exercise.signature}`", tuple(body), starter).cells(lang)


def _marking(exercise: Exercise, shown: Visible | None, chosen: Assignment) -> str:
    """Each rule on method, whether or not the prompt mentions it; and any partial credit."""
    lang, points = chosen.lang, chosen.points[exercise.name]
    checked = [rule for rule, _ in shown.rules] if shown else exercise.rules
    unchecked = [rule.stated().render(lang) for rule in exercise.rules if rule not in checked]
    parts = shares(make_plan(exercise), chosen.weights, points) if chosen.weights else []
    worths = [[_say("points", lang, points=f"{each.points:g}")] for each in parts]
    is_shared = len(parts) > 1
    labels = [each.label for each in parts] if is_shared else [r.stated() for r in exercise.rules]
    lines = []
    for n, label in enumerate(each.render(lang) for each in labels):
        remarks = (worths[n] if is_shared else []) + [_say("in-grading", lang)] * (
            label in unchecked
        )
        lines.append(f"- {label} ({'; '.join(remarks)})" if remarks else f"- {label}")
    lead = _say("shares" if is_shared else "rules", lang)
    return "\n".join([lead, "", *(lines if is_shared else dict.fromkeys(lines))]) if lines else ""


def _exercise(exercise: Exercise, shown: Visible | None, chosen: Assignment) -> list[Cell]:
    lang = chosen.lang
    first, *rest = _private(exercise, shown, lang) if shown else _from_course(exercise, lang)
    points = _say("points", lang, points=chosen.points[exercise.name])
    prompt, hint, hints = first.source.replace("\n", f" ({points})\n", 1).partition("\n\n<details")
    marking = _marking(exercise, shown, chosen)
    return [Cell("markdown", "\n\n".join(filter(None, [prompt, marking])) + hint + hints), *rest]


def _drill(name: str, chosen: Assignment) -> list[Cell]:
    """Its parameters are the student's own, so the answer's cell cannot have them yet."""
    lang = chosen.lang
    prompt = [f"## `{name}` ({_say('points', lang, points=chosen.points[name])})"]
    prompt += [_say("drill", lang), *[_say("drill-shares", lang)] * bool(chosen.weights)]
    starter = f"def {name}(*arguments, **static):\n    # {_say('drill-starter', lang)}"
    return [
        Cell("markdown", "\n\n".join(prompt)),
        Cell("code", f'drill = jaxcourse.drill("{name}")\ndrill'),
        Cell("code", f"{starter}\n    raise NotImplementedError"),
        Cell("code", check_cell(name)),
    ]


def deadline(terms: Terms, lang: str) -> str:
    said = []
    if terms.due:
        due = datetime.fromisoformat(terms.due)
        said.append(_say("due", lang, due=f"{due:%Y-%m-%d %H:%M} {due.tzname() or ''}".strip()))
    amounts = vars(terms.penalty) if terms.penalty else {}
    stated = {name: v for name, v in amounts.items() if v or (name == "last_day" and v == 0)}
    said += [_say(f"late-{name}", lang, amount=f"{value:g}") for name, value in stated.items()]
    return " ".join([*said, *[_say("best-counts", lang)] * bool(stated)])


def _cells(chosen: Assignment, own: Mapping[str, Visible]) -> Iterator[tuple[str, str]]:
    lang = chosen.lang
    opening = [f"# {chosen.title}", chosen.introduction, deadline(chosen.terms, lang)]
    opening += [
        _say("lead", lang),
        *(text(f"pages.{k}", lang) for k in ("how-to-solve", "run-first")),
    ]
    yield "markdown", "\n\n".join(filter(None, opening))
    yield from [("code", ""), ("markdown", _say("id-for-drills" if chosen.drills else "id", lang))]
    imports = [*_IMPORTS, *["from jax import lax"] * bool(chosen.drills)]
    yield from [("code", f'{ID_VARIABLE} = ""'), ("code", "\n".join(imports))]
    for exercise in chosen.exercises:
        yield from _exercise(exercise, own.get(exercise.name), chosen)
    for name in chosen.drills:
        yield from _drill(name, chosen)
    closing = ""
    for name, question in chosen.terms.questions.items():
        title = _say(
            "question", lang, name=name, points=_say("points", lang, points=question.points)
        )
        yield "markdown", f"{written.beginning(name)}\n\n## {title}\n\n{question.prompt}"
        yield "markdown", _say("answer-here", lang)
        closing = f"{written.END}\n\n"
    heading, last = progress_cells(lang, list(chosen.points))
    yield (
        "markdown",
        closing + " ".join([heading.source, *[_say("by-a-person", lang)] * bool(closing)]),
    )
    yield last


def visible_parts(chosen: Assignment) -> dict[str, Visible]:
    own = (each for each in chosen.own.exercises if each.name in chosen.points)
    return {exercise.name: visible(exercise) for exercise in own}


def chapters_of(chosen: Assignment) -> list[str]:
    return sorted({each.chapter for each in chosen.exercises if not each.is_private})


def handout(chosen: Assignment) -> str:
    own = visible_parts(chosen)
    drills = list(map(vars, chosen.drills.values()))
    packed = recorded.pack(chosen.title, list(chosen.points), list(own.values()), drills)
    if len(packed) > _MOST_KILOBYTES * 1000:
        raise refusal("too-large", size=len(packed) // 1000, limit=_MOST_KILOBYTES)
    cells = [
        new_cell(kind, f"cell-{n}", body) for n, (kind, body) in enumerate(_cells(chosen, own))
    ]
    notebook = new_notebook(cells, {"lang": chosen.lang})
    return as_text(portable(notebook, chapters_of(chosen), links.site(), assignment=packed))
