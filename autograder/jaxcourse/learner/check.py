"""The cell that checks an answer."""

import difflib
from functools import partial
from typing import Any

from jaxcourse.checking.check import check_exercise
from jaxcourse.checking.result import Result
from jaxcourse.content import registry
from jaxcourse.display import Report
from jaxcourse.messages import resolve_language, text


def check(name: str, answer: Any, lang: str | None = None) -> Result:
    """Check an answer against an exercise's hidden cases, under `jit`.

    `name` is the exercise's, and `answer` is your function. `lang` is "en" or "ko", and defaults
    to the notebook's. Returns a result with `passed` and `cause`, which prints as a report. A wrong
    answer is a result, never an exception.

    >>> result = check("swap", lambda x, i, j: x)
    >>> result.passed, result.cause
    (False, 'wrong-values')
    """
    lang = resolve_language(lang)
    exercise = registry.find(name)
    if exercise is None:
        return Result(partial(_unknown, name), lang, str(name), "unknown-exercise")
    return check_exercise(exercise, answer, lang)


def _unknown(name: Any, lang: str) -> Report:
    if not isinstance(name, str):
        headline, note = text("check.unknown.not-text", lang), text("check.unknown.usage", lang)
    else:
        close = difflib.get_close_matches(name, [each.name for each in registry.exercises()], 1)
        headline = f"{name}: {text('check.unknown.title', lang)}"
        note = text(f"check.unknown.{'close' if close else 'list'}", lang, name="".join(close))
    return Report(lang, "failed", headline, note)
