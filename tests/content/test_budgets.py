"""Budgets are so wide that no version of JAX could count its way to another verdict."""

import jaxcourse
import pytest
from answers import RIGHT, WRONG
from coursework import solution, starter
from jaxcourse.checking.plan import make_plan
from jaxcourse.checking.programs import LocalRunner
from jaxcourse.checking.tracing import trace
from jaxcourse.exercise_texts import stored
from jaxcourse.messages import LANGUAGES
from jaxcourse.specs.rules.budgets import Budget

MARGIN = 4
BUDGETED = [
    each for each in jaxcourse.exercises() if any(isinstance(rule, Budget) for rule in each.rules)
]


@pytest.mark.parametrize("exercise", BUDGETED, ids=lambda each: f"{each.chapter}-{each.name}")
def test_the_margins_and_the_prompt(exercise):
    plan = make_plan(exercise)
    (stage,) = (each for each in plan.stages if isinstance(each.rule, Budget))
    request = plan.request | {"orders": [plan.request["orders"][stage.trials[0][1]]]}

    def spent(answer):
        (outcome,) = trace(answer, request).orders
        return stage.rule.spent(LocalRunner().cost(outcome.program)) / stage.rule.limit

    wasteful = [known.answer for known in WRONG[exercise.name] if known.cause == "over-budget"]
    if "NotImplementedError" not in stored(exercise.chapter, "en").find(exercise.name).starter:
        wasteful.append(starter(exercise))
    assert max(map(spent, [solution(exercise), RIGHT[exercise.name][0]])) < 1 / MARGIN
    assert min(map(spent, wasteful)) > MARGIN
    for lang in LANGUAGES:
        assert f"{stage.rule.limit:,}" in stored(exercise.chapter, lang).find(exercise.name).prompt
