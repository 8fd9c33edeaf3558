"""Rules on how an answer computes, each on an exercise made for it."""

from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax import lax
from jaxcourse.checking.check import check_exercise
from jaxcourse.specs import (
    Avoids,
    Case,
    CompilesAtMost,
    Gradient,
    NotUnrolled,
    UnderVmap,
    Uses,
    floats,
    key,
)
from jaxcourse.specs.exercise import Exercise


def vectors(rng):
    return [Case(floats(rng, 4))]


def check(answer, reference, *rules, cases=vectors, **options):
    exercise = Exercise("sample", "02_at", reference, cases, "02_at#at", rules, **options)
    result = check_exercise(exercise, answer, "en")
    assert "{" not in repr(result.describe("ko").notes) + repr(result.describe("ko").shown)
    return result


def unrolled(x):
    totals = [x[0]]
    for value in x[1:]:
        totals.append(totals[-1] + value)
    return jnp.stack(totals)


def scanned(x, unroll=1):
    return lax.scan(lambda total, v: (total + v, total + v), 0.0, x, unroll=unroll)[1]


def in_batches(x, size):
    places = jnp.arange(len(x))
    return lax.map(
        lambda i: x.sum(where=places < i) + x[i] + 0 * x[i // 2], places, batch_size=size
    )


def doubling(x):
    for step in range((len(x) - 1).bit_length()):
        x = x.at[2**step :].add(x[: -(2**step)])
    return x


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (jnp.cumsum, None),
        (scanned, None),
        (doubling, None),
        (partial(scanned, unroll=4), None),
        (partial(lax.associative_scan, jnp.add), None),
        (lambda x: jnp.tri(len(x)) @ x, None),
        (partial(in_batches, size=50), None),
        (partial(in_batches, size=100), None),
        (lambda x: unrolled(x) if len(x) > 50 else scanned(x), "unrolled-loop"),
        (unrolled, "unrolled-loop"),
        (jax.jit(unrolled), "unrolled-loop"),
        (partial(scanned, unroll=True), "unrolled-loop"),
        (lambda x: lax.cond(x[0] > 0, unrolled, scanned, x), "unrolled-loop"),
        (lambda x: scanned(x).at[40:].set(0), "wrong-values"),
    ],
)
def test_growth(answer, cause):
    result = check(answer, np.cumsum, NotUnrolled(lambda rng, n: Case(floats(rng, n))))
    assert result.cause == cause
    assert ("size 128 gave" in str(result)) == (cause == "unrolled-loop")


def root(x):
    return np.sqrt(np.maximum(x, 0))


def safe_root(x):
    return jnp.where(x > 0, jnp.sqrt(jnp.where(x > 0, x, 1)), 0)


@pytest.mark.parametrize(
    ("answer", "cause", "cause_if_any_finite"),
    [
        (safe_root, None, None),
        (lambda x: jnp.where(x > 0, jnp.sqrt(x), 0), "where-nan-gradient", "where-nan-gradient"),
        (lambda x: safe_root(lax.stop_gradient(x)), "wrong-gradient", None),
    ],
)
@pytest.mark.parametrize("weighted", [False, True])
def test_gradient(answer, cause, cause_if_any_finite, weighted):
    def edges(rng):
        return [Case(np.array([-1.0, 0.0, 4.0]))]

    def derivative(x):
        return np.array([0, np.nan, 0.75 if weighted else 0.25])

    assert check(answer, root, Gradient(edges, derivative, weighted=weighted)).cause == cause
    assert check(answer, root, Gradient(edges, None)).cause == cause_if_any_finite


def test_vmap_with_a_shared_argument_and_a_batch_of_keys():
    def single(rng):
        return [Case(key(rng), floats(rng, 3), floats(rng))]

    def batch(rng):
        return [Case([key(rng), key(rng)], floats(rng, (2, 3)), floats(rng))]

    @jax.custom_batching.custom_vmap
    def careless(x):
        return x

    careless.def_vmap(lambda size, batched, x: (x[::-1], True))
    ruled = partial(check, cases=single)
    rule = UnderVmap(batch, (0, 0, None))
    passed = ruled(lambda k, x, a: x * a, lambda k, x, a: x * a, rule)
    assert "in_axes=(0, 0, None)" in str(passed) and passed.passed
    failed = ruled(lambda k, x, a: careless(x) * a, lambda k, x, a: x * a, rule)
    assert "wrong under `vmap`" in str(failed)


def selecting(x):
    return jnp.where(x[0] > 0, x, -x)


def branching(x):
    return lax.cond(x[0] > 0, lambda: x, lambda: -x)


@pytest.mark.parametrize(
    ("answer", "has_cond"),
    [
        (branching, True),
        # A scatter is lowered with a branch for each platform, and the decision comes through it.
        (lambda x: lax.cond(x.at[x.argsort()].add(0)[0] > 0, lambda: x, lambda: -x), True),
        (jax.jit(branching), True),
        (lambda x: lax.switch(jnp.int32(x[0] > 0), [jnp.negative, jnp.positive], x), True),
        (selecting, False),
        (lambda x: (branching(x), selecting(x))[1], False),
        (lambda x: lax.cond(True, selecting, jnp.negative, x), False),
        (lambda x: jax.vmap(branching)(x[None])[0], False),
    ],
)
def test_constructs(answer, has_cond):
    def reference(x):
        return x if x[0] > 0 else -x

    assert check(answer, reference, Uses("cond")).passed == has_cond
    assert check(answer, reference, Avoids("cond")).passed != has_cond


@pytest.mark.parametrize(
    ("construct", "answer"),
    [
        ("matmul", lambda x: jnp.eye(4) @ x),
        ("scatter", lambda x: jnp.zeros(4).at[jnp.arange(4)].add(x)),
        ("sort", lambda x: jnp.sort(x)[jnp.argsort(jnp.argsort(x))]),
        ("select", lambda x: jnp.where(x > 0, x, x + 0)),
        ("loop", lambda x: lax.map(lambda value: value * 1, x)),
    ],
)
def test_a_construct_is_seen_though_each_platform_lowers_it_in_its_own_way(construct, answer):
    assert check(answer, np.positive, Uses(construct)).passed
    assert check(answer, np.positive, Avoids(construct)).cause == "wrong-construct"
    assert check(jnp.positive, np.positive, Uses(construct)).cause == "wrong-construct"


def test_an_unknown_construct_is_refused():
    with pytest.raises(ValueError, match="choose among"):
        Uses("goto")


padded_total = jax.jit(jnp.sum)


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (lambda x: padded_total(np.pad(x, (0, 8 - len(x)))), None),
        (lambda x: padded_total(jnp.pad(x, (0, 8 - len(x)))), "recompile"),
        (lambda x: jax.jit(lambda v: v.sum())(np.pad(x, (0, 8 - len(x)))), "recompile"),
        (padded_total, "recompile"),
        (np.sum, "never-compiled"),
        (lambda x: None, "returned-none"),
        (lambda x, y: x, "wrong-signature"),
        (lambda x: x.sort() or padded_total(x), "mutated-input"),
        (lambda x: padded_total(x) + 1, "wrong-values"),
    ],
)
def test_compilations(answer, cause):
    def unsorted(rng):
        return [Case(np.array([2.0, 1.0]))]

    rule = CompilesAtMost(1, lambda rng: [Case(floats(rng, n)) for n in (2, 3, 5)])
    assert check(answer, lambda x: x.sum(), rule, cases=unsorted, eager=True).cause == cause
