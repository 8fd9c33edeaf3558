"""The whole check, in one process."""

from typing import Any

from jaxcourse.checking.plan import make_plan
from jaxcourse.checking.programs import LocalRunner
from jaxcourse.checking.result import Result, verdict
from jaxcourse.checking.tracing import trace
from jaxcourse.specs.exercise import Exercise


def check_exercise(exercise: Exercise, answer: Any, lang: str, seed: int = 0) -> Result:
    plan = make_plan(exercise, seed)
    return verdict(plan, trace(answer, plan.request), LocalRunner(), lang)
