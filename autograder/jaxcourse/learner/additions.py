"""Gives a learner's notebook the exercises that the course has gained. It only ever adds cells."""

import re
from collections.abc import Collection
from typing import Any
from uuid import uuid4

from jaxcourse import exercise_texts
from jaxcourse.execution.given import needed_earlier
from jaxcourse.execution.statements import split
from jaxcourse.shipping.portable import Notebook, new_cell, source

Cells = list[dict[str, Any]]
_PROGRESS, _DRILL = r"jaxcourse\.progress\(", r"jaxcourse\.drill\("


def _code(cells: Cells) -> list[str]:
    return [source(cell) for cell in cells if cell["cell_type"] == "code"]


def _defined(cells: Cells) -> set[str]:
    return {name for code in _code(cells) for each in split(code) for name in each.defines}


def _start(cells: Cells, end: int) -> int:
    """Where the section begins that has the cell `end`."""
    above = range(end + 1)
    headings = (n for n in above if re.match("#+ ", source(cells[n])))
    return max((n for n in headings if cells[n]["cell_type"] == "markdown"), default=end)


def _find(cells: Cells, pattern: str) -> int | None:
    code = (n for n, cell in enumerate(cells) if cell["cell_type"] == "code")
    return next((n for n in code if re.search(pattern, source(cells[n]))), None)


def _check_of(cells: Cells, name: str) -> int | None:
    return _find(cells, rf"""check\(\s*["']{name}["']""")


def _place(cells: Cells, earlier: list[str], later: list[str]) -> int:
    """Before the next exercise or the last cell, and never inside an earlier exercise."""
    floor = max((n + 1 for name in earlier if (n := _check_of(cells, name)) is not None), default=0)
    ends = [*(_check_of(cells, name) for name in later), _find(cells, _PROGRESS)]
    end = next((n for n in ends if n is not None and n >= floor), None)
    return len(cells) if end is None else max(floor, _start(cells, end))


def _as_new(added: Cells, own: Notebook) -> Cells:
    cells = [cell | {"id": uuid4().hex[:10]} for cell in added]
    # Colab saves in a version of the format whose cells have no ids.
    for cell in cells if own.get("nbformat_minor", 0) < 5 else ():
        del cell["id"]
    return cells


def add_new_exercises(
    own: Notebook, fresh: Notebook, chapter: str, unwanted: Collection[str] = ()
) -> tuple[Notebook, list[str]]:
    """The notebook with them, and their names. One that it checks or defines is not new."""
    lang, cells = fresh["metadata"]["jaxcourse"]["lang"], list(own["cells"])
    names = [each.name for each in exercise_texts.stored(chapter, lang).exercises]
    unchecked = [name for name in names if _check_of(cells, name) is None]
    new = [name for name in unchecked if name not in {*unwanted, *_defined(cells)}]
    for name in new:
        place = _place(cells, names[: names.index(name)], names[names.index(name) + 1 :])
        check = _check_of(fresh["cells"], name)
        assert check is not None
        first, *rest = fresh["cells"][_start(fresh["cells"], check) : check + 1]
        defined = _defined(cells[:place])
        lacking = [s.source for s in needed_earlier(chapter, name, lang) if s.defines - defined]
        given = [new_cell("code", "", "\n\n".join(lacking))] if lacking else []
        cells[place:place] = _as_new([first, *given, *rest], own)
    drills, shown = f'drill("{chapter}")', _find(fresh["cells"], _DRILL)
    # Their cells must not write over a name that the learner's answers use.
    is_free = _find(cells, _DRILL) is None and _defined(cells).isdisjoint({"drill", "answer"})
    if shown and is_free and drills not in unwanted:
        last = _find(cells, _PROGRESS)
        place = len(cells) if last is None else last + 1
        cells[place:place] = _as_new(fresh["cells"][shown - 1 : shown + 2], own)
        new.append(drills)
    return own | {"cells": cells}, new
