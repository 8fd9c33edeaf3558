"""`jaxcourse.check`: what it accepts, what it says, and what it leaves alone."""

import contextlib
import subprocess
import sys
from functools import partial

import jax
import jax.numpy as jnp
import jaxcourse
import numpy as np
import pytest
from coursework import run_source, starter
from jaxcourse import _jax, check
from jaxcourse.checking.check import check_exercise
from jaxcourse.checking.compare import differing
from jaxcourse.content import registry
from jaxcourse.exercise_texts import stored
from jaxcourse.specs import Case
from jaxcourse.specs.exercise import Exercise


def swap(x, i, j):
    return x.at[i].set(x[j]).at[j].set(x[i])


def swap_with_if(x, i, j):
    if i == j:
        return x
    return swap(x, i, j)


def swap_and_print(x, i, j):
    print("x is", x)
    jax.debug.print("{}", x, ordered=True)
    jax.lax.cond(i > 0, lambda: jax.debug.callback(print, i), lambda: None)
    return swap(x, i, j)


class CallableSwap:
    def __call__(self, vector, first, second, unused=None):
        return swap(vector, first, second)


@pytest.mark.parametrize(
    "answer", [jax.jit(swap), partial(swap), CallableSwap(), eval("lambda *args: swap(*args)")]
)
def test_any_callable_may_answer(answer):
    assert check("swap", answer).passed


def test_leftover_prints_do_no_harm_and_still_work_afterwards(capsys):
    jitted = jax.jit(swap_and_print)
    assert check("swap", jitted).passed
    assert capsys.readouterr().out.count("x is") == 1
    jitted(jnp.array([1.0, 2.0, 77.0]), np.int32(0), np.int32(1))
    jax.effects_barrier()
    assert "77." in capsys.readouterr().out


def exits(x, i, j):
    sys.exit(3)


def misspells(x, i, j):
    return jnp.swop(x)


@pytest.mark.parametrize(
    ("answer", "cause", "words"),
    [
        (lambda x: x, "wrong-signature", "swap(x, i, j)"),
        (lambda x, i, j: None, "returned-none", "return"),
        (None, "not-a-function", "NoneType"),
        (lambda x, i, j: x.at[i], "not-an-array", "x.at[i]"),
        (lambda x, i, j: list(swap(x, i, j)), "wrong-structure", "[array, array, array]"),
        (lambda x, i, j: swap(x, i, j)[None], "wrong-shape", "(1, 3)"),
        (lambda x, i, j: swap(x, i, j).astype(jnp.bfloat16), "wrong-dtype", "bfloat16"),
        (lambda x, i, j: x / 0, "wrong-values", "NaN or infinity"),
        (misspells, "not-in-jax", "return jnp.swop(x)"),
        (exits, "exception", "sys.exit(3)"),
        (swap_with_if, "python-branch-on-tracer", "if i == j:"),
        (lambda x, i, j: jax.pure_callback(swap, x, x, i, j), "callback", "JAX operations"),
    ],
)
def test_a_wrong_answer_is_a_plain_result(answer, cause, words):
    result = check("swap", answer)
    assert (result.passed, result.cause) == (False, cause)
    assert words in str(result)
    assert "Traceback" not in str(result) and "site-packages" not in str(result)


@pytest.mark.parametrize("name", ["swap", "compile_once", "freeze_by_path", "train_step"])
def test_parameters_that_do_not_fit_are_named_however_the_answer_is_called(name):
    assert check(name, lambda: 0).cause == "wrong-signature"


def test_a_misspelt_name_gets_a_suggestion():
    assert "`swap`" in str(check("swop", swap))
    assert check(swap, "swap").cause == "unknown-exercise"


def test_an_unknown_language_is_named():
    with pytest.raises(ValueError, match="en, ko, not 'fr'"):
        check("swap", swap, lang="fr")


def test_a_failure_marks_the_entry_that_differs():
    lines = str(check("swap", lambda x, i, j: swap(x, i, j).at[1].set(100))).splitlines()
    yours = next(i for i, line in enumerate(lines) if line.strip().startswith("yours"))
    assert lines[yours + 1].index("^^^^^") == lines[yours].index("100.0")
    assert lines[yours].count(",") == 2, "the smallest case has three entries"


def test_korean_results_are_korean_and_link_to_the_korean_chapter():
    assert "읽어 보기: 2.6" in str(check("swap", lambda x, i, j: x, lang="ko"))


def test_a_learners_text_stays_text_in_html():
    def answer(x, i, j):
        raise ValueError("<script>alert(1)</script>")

    assert "<script>" not in check("swap", answer)._repr_html_()


@contextlib.contextmanager
def updated(name, value):
    before = getattr(jax.config, name)
    jax.config.update(name, value)
    try:
        yield
    finally:
        jax.config.update(name, before)


@pytest.mark.parametrize(
    "setting",
    [
        partial(updated, "jax_disable_jit", True),
        partial(updated, "jax_enable_x64", True),
        partial(updated, "jax_numpy_dtype_promotion", "strict"),
        partial(updated, "jax_numpy_rank_promotion", "raise"),
        partial(updated, "jax_debug_nans", True),
        partial(updated, "jax_default_prng_impl", "rbg"),
        jax.disable_jit,
        partial(_jax.enable_x64, True),
    ],
)
def test_settings_change_no_verdict_and_are_left_as_they_were(setting):
    with setting():
        before = dict(jax.config.values)
        captured = jnp.ones(())
        assert check("swap", swap_with_if).cause == "python-branch-on-tracer"
        assert check("unit_vector", lambda i, *, n: (jnp.arange(n) == i) * 1.0 * captured).passed
        assert check("swap", lambda x, i, j: x * jnp.nan).cause == "wrong-values"
        assert dict(jax.config.values) == before


@pytest.mark.parametrize(
    "answer",
    [
        "def answer(x, i, j): return helper(x, i, j)",
        "answer = jax.jit(lambda x, i, j: helper(x, i, j))",
        "def arm(*a): return helper(*a)\nanswer = lambda *a: jax.lax.cond(a[1] < 0, arm, arm, *a)",
    ],
)
def test_a_redefined_helper_is_seen(answer):
    namespace = run_source(answer, {"jax": jax, "helper": lambda x, i, j: x})
    namespace["answer"](jnp.ones(3), np.int32(0), np.int32(1))
    assert not check("swap", namespace["answer"]).passed
    namespace["helper"] = swap
    assert check("swap", namespace["answer"]).passed


def test_a_repair_is_not_started_until_it_is_edited_even_with_no_source():
    source = stored("02_at", "en").find("edit_rows").starter
    for code, cause in [
        (source, "not-started"),
        (source.replace("0.0", "1.0"), "discarded-update"),
    ]:
        namespace = {}
        exec(code, namespace)
        assert check("edit_rows", namespace["edit_rows"]).cause == cause


def test_an_endless_compiled_loop_is_reported():
    program = """
import os, jax, jaxcourse
from jaxcourse.checking import programs
programs.SECONDS = 2
endless = lambda x, i, j: jax.lax.while_loop(lambda x: x[0] < 1e9, abs, x)
print(jaxcourse.check("swap", endless).cause, flush=True)
os._exit(0)
"""
    done = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, timeout=120
    )
    assert done.stdout.strip() == "still-running", done.stderr


def test_tolerance_follows_the_scale_of_the_expected_values():
    rng = np.random.default_rng(0)
    for scale in 10.0 ** rng.integers(-20, 20, 30):
        expected = (scale * np.array([1, -0.5, 0])).astype(np.float32)
        assert not differing(expected, expected + np.float32(5e-6 * scale)).any()
        assert differing(expected, expected + np.float32(5e-4 * scale)).all()


def test_exercises_are_in_course_order():
    chapters = [exercise.chapter for exercise in jaxcourse.exercises()]
    assert chapters == sorted(chapters) and chapters[0] == "00_start"


def test_strings_inside_an_input_are_shown():
    def cases(rng):
        return [Case({"mode": "fast", "size": 1.0, "bias": None})]

    exercise = Exercise("sample", "02_at", lambda tree: tree["size"], cases, "02_at#at")
    shown = str(check_exercise(exercise, lambda tree: -tree["size"], "en"))
    assert "tree['bias'] = None   tree['mode'] = 'fast'   tree['size'] = 1.0" in shown


@pytest.mark.parametrize(
    "inner", [lambda f, x: jax.jit(f)(x), lambda f, x: jax.lax.scan(lambda c, _: (c, f(c)), x, x)]
)
def test_a_tracer_that_leaks_inside_an_answer_is_named(inner):
    def swap(x, i, j):
        kept = []
        inner(lambda value: kept.append(value * 2), x)
        return x + kept[0]

    assert jaxcourse.check("swap", swap).cause == "leaked-tracer"


@pytest.mark.parametrize("wrapper", [jax.custom_jvp, jax.checkpoint, jax.jit])
def test_a_starter_that_has_been_wrapped_is_an_attempt(wrapper):
    given = starter(registry.named("quantise"))
    assert jaxcourse.check("quantise", given).cause == "not-started"
    assert jaxcourse.check("quantise", wrapper(given)).cause not in ("not-started", None)


def test_a_wrong_shape_shows_no_expected_values_where_there_are_none():
    result = jaxcourse.check("shuffled_batches", lambda key, *, n, size: jnp.ones((9, size), int))
    assert [each.expected for each in result.report.comparisons] == [None]
    assert "(1, 3)" in str(result) and "slice" in str(result)


def test_the_starter_of_a_repair_is_not_mended_for_the_learner():
    given = starter(registry.named("root_mean_square"))
    edited = check("root_mean_square", lambda x: np.sqrt(jnp.mean(x * x)))
    assert "jnp.sqrt(jnp.mean(x * x))" in str(edited)
    assert "Perhaps you meant" not in str(check("root_mean_square", given))
