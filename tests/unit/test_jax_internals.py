"""The private uses of JAX work on this version, and say so loudly when they stop."""

import importlib
from contextlib import nullcontext

import jaxcourse
import pytest
from coursework import solution
from jaxcourse import _jax
from jaxcourse.content import registry
from jaxcourse.specs import OrderIndependent

ORDERED = next(
    each
    for each in registry.chapter("03_scatter_gather").exercises
    if any(isinstance(rule, OrderIndependent) for rule in each.rules)
)


@pytest.fixture
def untested():
    """Forget which self-tests have passed, before and after."""

    def forget():
        for test in _jax._self_tests.values():
            test.cache_clear()

    forget()
    yield
    forget()


def test_each_works_on_this_jax(untested):
    assert _jax.self_test() == []


def test_a_patch_that_jax_goes_round_is_found(untested, monkeypatch):
    monkeypatch.setattr(_jax, "_intercepting", lambda *args: nullcontext())
    failed = [failure.split()[1] for failure in _jax.self_test()]
    patching = ["without_debug_prints", "scatters_reversed", "promises_held_to"]
    assert failed == [*patching, "partial_permutations", "watching", "bodies_recorded"]
    assert not jaxcourse.doctor()


@pytest.mark.parametrize(
    ("exercise", "primitive"), [(ORDERED, "scatter"), (registry.named("remove_drift"), "sort")]
)
def test_no_verdict_rests_on_a_patch_that_does_nothing(untested, monkeypatch, exercise, primitive):
    real = _jax._intercepting
    monkeypatch.setattr(
        _jax, "_intercepting", lambda p, new: nullcontext() if p.name == primitive else real(p, new)
    )
    assert jaxcourse.check(exercise.name, solution(exercise)).cause == "checker-fault"


def test_a_renamed_event_is_found(untested, monkeypatch):
    monkeypatch.setattr(_jax, "_COMPILE_EVENT", "/renamed")
    assert [failure.split()[1] for failure in _jax.self_test()] == ["compilations"]


def test_a_name_that_has_gone_is_named(untested, monkeypatch):
    monkeypatch.delattr(importlib.import_module("jax._src.debugging"), "debug_print_p")
    (failure,) = _jax.self_test()
    assert "debug_print_p" in failure
