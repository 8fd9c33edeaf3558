"""The cell that checks an answer."""

import difflib
import sys
from collections.abc import Mapping
from functools import partial
from typing import Any

from jaxcourse.checking.check import check_exercise, unanswered
from jaxcourse.checking.result import Result, with_note
from jaxcourse.diagnosis.explanation import Fault
from jaxcourse.display import Report
from jaxcourse.learner import assigned, renames
from jaxcourse.messages import Message, resolve_language, text
from jaxcourse.specs.exercise import Exercise


def check_by_name(exercise: Exercise, namespace: Mapping[str, Any], lang: str) -> Result:
    """Check whatever a notebook has under the exercise's name, unless that has been left behind."""
    rename = renames.NOTEBOOK.rename(exercise, namespace)
    if rename and rename.confidence == "certain":
        return unanswered(exercise, Fault("renamed", subject=rename.name), lang)
    if exercise.name in namespace:
        result = check_exercise(exercise, namespace[exercise.name], lang)
    else:
        result = unanswered(exercise, Fault("missing"), lang)
    is_blank = result.cause in ("not-started", "missing")
    if rename is None or (rename.confidence == "possible" and not is_blank):
        return result
    key = "perhaps-renamed" if exercise.name in namespace else "perhaps-misnamed"
    return with_note(result, Message(f"check.{key}", {"name": exercise.name, "new": rename.name}))


def check(name: str, answer: Any, lang: str | None = None) -> Result:
    """Check an answer against an exercise's hidden cases, under `jit`.

    `name` is the exercise's, and `answer` is your function. `lang` is "en" or "ko", and defaults
    to the notebook's. Returns a result with `passed` and `cause`, which prints as a report. A wrong
    answer is a result, never an exception.

    >>> result = check("swap", lambda x, i, j: x)
    >>> result.passed, result.cause
    (False, 'wrong-values')
    """
    lang, namespace = resolve_language(lang), sys._getframe(1).f_globals
    try:
        exercise = assigned.find(name, namespace, lang)
    except assigned.NoId:
        return Result(partial(_no_id, name), lang, name, "not-started")
    if exercise is None:
        return Result(partial(_unknown, name), lang, str(name), "unknown-exercise")
    if exercise.name in namespace and namespace[exercise.name] is answer:
        return check_by_name(exercise, namespace, lang)
    result = check_exercise(exercise, answer, lang)
    rename = renames.NOTEBOOK.rename(exercise, namespace)
    if rename and namespace.get(rename.name) is answer:
        return with_note(result, Message("check.other-name", {"name": name, "new": rename.name}))
    return result


def _no_id(name: str, lang: str) -> Report:
    headline = f"{name}: {text('drills.no-id-title', lang)}"
    return Report(lang, "not-started", headline, text("drills.no-id", lang))


def _unknown(name: Any, lang: str) -> Report:
    if not isinstance(name, str):
        headline, note = text("check.unknown.not-text", lang), text("check.unknown.usage", lang)
    else:
        close = difflib.get_close_matches(name, assigned.names(), 1)
        headline = f"{name}: {text('check.unknown.title', lang)}"
        note = text(f"check.unknown.{'close' if close else 'list'}", lang, name="".join(close))
    return Report(lang, "failed", headline, note)
