"""A program that is sent as a description gets the verdict that its export gets."""

from dataclasses import replace

import jax
import jax.numpy as jnp
import jaxcourse
import pytest
from answers import WRONG
from coursework import solution
from jaxcourse.checking.described import describe, is_description
from jaxcourse.checking.outline import read_outline
from jaxcourse.checking.plan import make_plan
from jaxcourse.checking.programs import LocalRunner
from jaxcourse.checking.result import verdict
from jaxcourse.checking.tracing import exported_from, trace

WITH_PROGRAMS = [each for each in jaxcourse.exercises() if not each.eager]


def by_description(plan, answer):
    reply = trace(answer, plan.request | {"described": True})
    orders = [
        replace(each, program=exported_from(each.program)) if is_description(each.program) else each
        for each in reply.orders
    ]
    return replace(reply, orders=orders)


def constructs(reply):
    return [
        each.program and read_outline(each.program.mlir_module()).constructs
        for each in reply.orders
    ]


@pytest.mark.long
@pytest.mark.parametrize("exercise", WITH_PROGRAMS, ids=lambda e: f"{e.chapter}-{e.name}")
def test_the_verdict_and_the_constructs_are_the_same(exercise):
    plan = make_plan(exercise)
    reply = by_description(plan, solution(exercise))
    assert verdict(plan, reply, LocalRunner(), "en").passed
    if exercise.rules:
        assert constructs(reply) == constructs(trace(solution(exercise), plan.request))
    known = WRONG[exercise.name][0]
    assert (
        verdict(plan, by_description(plan, known.answer), LocalRunner(), "en").cause == known.cause
    )


def text_of(function):
    return describe(jax.make_jaxpr(function)(jnp.ones(3)), False)


def test_names_make_no_difference_and_any_number_does():
    def renamed(values):
        doubled = 2 * values
        return doubled.at[jnp.array([0, 1])].add(jax.random.normal(jax.random.key(0)))

    def with_numbers(factor, seed):
        return lambda x: (
            (factor * x).at[jnp.array([0, 1])].add(jax.random.normal(jax.random.key(seed)))
        )

    assert text_of(renamed) and text_of(renamed) == text_of(with_numbers(2, 0))
    assert len({text_of(with_numbers(*each)) for each in [(2, 0), (2, 1), (2.0000002, 0)]}) == 3


def test_a_callback_is_neither_described_nor_restored():
    assert text_of(lambda x: jax.pure_callback(abs, x, x)) is None
    for name in ("pure_callback", "ffi_call"):
        with pytest.raises(KeyError):
            exported_from(text_of(jax.lax.neg).replace('"neg"', f'"{name}"'))
