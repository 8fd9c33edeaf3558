"""The notebook that students get for an assignment."""

import inspect
import re
from collections.abc import Iterator

from jaxcourse import exercise_texts
from jaxcourse.classroom.assignment import Assignment
from jaxcourse.display import links
from jaxcourse.errors import UsageError
from jaxcourse.execution.statements import split
from jaxcourse.execution.submission import ID_VARIABLE
from jaxcourse.exercise_texts import Cell, ExerciseText
from jaxcourse.messages import text
from jaxcourse.shipping.portable import as_text, new_cell, new_notebook, portable, progress_cells
from jaxcourse.specs.exercise import Exercise

_IMPORTS = ("import jax", "import jax.numpy as jnp", "import numpy as np")


def _from_course(exercise: Exercise, lang: str) -> list[Cell]:
    """Its own cells, with whatever its chapter gave earlier and they may need."""
    chapter = exercise_texts.stored(exercise.chapter, lang)
    own = chapter.find(exercise.name)
    assert own
    first, *rest = own.cells(lang)
    given = [s for passage in chapter.before(own) for code in passage.given for s in split(code)]
    needed: list[str] = []
    for statement in reversed(given):
        words = set(re.findall(r"\w+", "\n".join([*needed, *(c.source for c in (first, *rest))])))
        is_import = statement.source.startswith(("import ", "from "))
        if (is_import or statement.defines & words) and statement.source not in _IMPORTS:
            needed.insert(0, statement.source)
    return [first, *([Cell("code", "\n\n".join(needed))] if needed else []), *rest]


def _private(exercise: Exercise, lang: str) -> list[Cell]:
    prompt = inspect.getdoc(exercise.reference)
    if not prompt:
        raise UsageError(f"{exercise.name} needs a docstring, which is its prompt")
    body = Cell("markdown", f"{prompt}\n\n{text('classroom.handout.unchecked', lang)}")
    starter = f"def {exercise.signature}:\n    raise NotImplementedError"
    own = ExerciseText(exercise.name, f"`{exercise.signature}`", (body,), starter)
    return own.cells(lang, checked=False)


def _cells(assignment: Assignment) -> Iterator[tuple[str, str]]:
    lang = assignment.lang
    how = [text(key, lang) for key in ("classroom.handout.lead", "pages.how-to-solve")]
    yield "markdown", "\n\n".join([f"# {assignment.title}", *how, text("pages.run-first", lang)])
    yield from [("code", ""), ("markdown", text("classroom.handout.id", lang))]
    yield from [("code", f'{ID_VARIABLE} = ""'), ("code", "\n".join(_IMPORTS))]
    for exercise in assignment.exercises:
        first, *rest = (_private if exercise.is_private else _from_course)(exercise, lang)
        points = text("classroom.handout.points", lang, points=assignment.points[exercise.name])
        yield "markdown", first.source.replace("\n", f" ({points})\n", 1)
        yield from rest
    if public := [each.name for each in assignment.exercises if not each.is_private]:
        yield from progress_cells(lang, public)


def handout(assignment: Assignment) -> str:
    cells = [new_cell(kind, f"cell-{n}", body) for n, (kind, body) in enumerate(_cells(assignment))]
    chapters = sorted({each.chapter for each in assignment.exercises if not each.is_private})
    notebook = new_notebook(cells, {"lang": assignment.lang})
    return as_text(portable(notebook, chapters, links.site()))
