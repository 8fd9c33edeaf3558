"""The rule on frequencies: what it risks on a right answer, and what it finds in a wrong one."""

import math

import numpy as np
import pytest
from jaxcourse.content import registry
from jaxcourse.specs.rules.chance import FALSE_ALARM, KEYS, Frequencies, surprise

LOG_FACTORIALS = np.array([math.lgamma(count + 1) for count in range(KEYS + 1)])
RULES = [
    (exercise, rule)
    for exercise in registry.exercises()
    for rule in exercise.rules
    if isinstance(rule, Frequencies)
]


def chance_of_an_alarm(true, due, tests):
    """Exactly, from the binomial distribution."""
    counts = np.arange(KEYS + 1)
    logs = LOG_FACTORIALS[-1] - LOG_FACTORIALS - LOG_FACTORIALS[::-1]
    logs += counts * math.log(true) + counts[::-1] * math.log1p(-true)
    limit = math.log(2 * tests / FALSE_ALARM)
    return np.exp(logs[[surprise(count / KEYS, due, KEYS) > limit for count in counts]]).sum()


@pytest.mark.parametrize("probability", [1e-4, 0.02, 0.25, 0.5, 0.9])
@pytest.mark.parametrize("tests", [1, 1000])
def test_all_the_tests_together_risk_less_than_is_stated(probability, tests):
    assert 0 < tests * chance_of_an_alarm(probability, probability, tests) < FALSE_ALARM


def test_an_error_of_six_points_is_found():
    assert chance_of_an_alarm(0.56, 0.5, 1000) > 0.9999


def test_what_cannot_happen_is_found_the_first_time():
    assert surprise(0, 0, KEYS) == surprise(1, 1, KEYS) == 0
    assert surprise(1 / KEYS, 0, KEYS) == surprise(1 - 1 / KEYS, 1, KEYS) == math.inf


@pytest.mark.parametrize(("exercise", "rule"), RULES, ids=lambda each: getattr(each, "name", ""))
def test_every_chance_is_a_probability(exercise, rule):
    for case in exercise.prepare(rule.cases(np.random.default_rng(0))):
        chances = list(rule.chances(*case.args, **case.static))
        assert 0 < len(chances) <= 1000
        assert all(0 <= each.probability <= 1 for each in chances)
