"""Puts each exercise's solution, folded, after its last hint. The package does not have them."""

import json
from pathlib import Path

import yaml

from jaxcourse import course, exercise_texts
from jaxcourse.errors import UsageError
from jaxcourse.shipping.portable import Notebook, new_cell, source


def publishes_solutions(checkout: Path) -> bool:
    setting = yaml.safe_load((checkout / "_config.yml").read_text("utf-8"))["jaxcourse"][
        "solutions"
    ]
    if not isinstance(setting, bool):
        raise UsageError("_config.yml: jaxcourse.solutions must be true or false")
    return setting


def solutions_at_hand() -> Path | None:
    """Their folder in the course's checkout, if it is installed from one or run in one."""
    for root in (course.ROOT, Path.cwd()):
        if all((root / name).exists() for name in ("autograder/jaxcourse", "_config.yml")):
            return root / "solutions" if publishes_solutions(root) else None
    return None


def with_solutions(notebook: Notebook, chapter: str, solutions: Path) -> Notebook:
    lang, cells = notebook["metadata"]["jaxcourse"]["lang"], list(notebook["cells"])
    path = solutions / lang / f"{chapter}.ipynb"
    solved = list(map(source, json.loads(path.read_bytes())["cells"])) if path.exists() else []
    for exercise in exercise_texts.stored(chapter, lang).exercises:
        if (check := exercise_texts.check_cell(exercise.name)) in solved:
            code, _, reason = solved[solved.index(check) - 1 :][:3]
            above = range(list(map(source, cells)).index(check))
            hints = max(n for n in above if cells[n]["cell_type"] == "markdown")
            fold = exercise_texts.folded_solution(code, reason, lang)
            cells.insert(hints + 1, new_cell("markdown", f"solution-{exercise.name}", fold))
    return notebook | {"cells": cells}
