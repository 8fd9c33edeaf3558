"""What a program costs, against counts made on paper."""

import math

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax import export, lax
from jaxcourse.checking.cost import read_cost
from jaxcourse.checking.tracing import PLATFORMS

N = 1024


def cost(function, *shapes):
    inputs = [jax.ShapeDtypeStruct(shape, np.float32) for shape in shapes or [(N,)]]
    return read_cost(export.export(jax.jit(function), platforms=PLATFORMS)(*inputs).mlir_module())


def repeated(x, times):
    return lax.fori_loop(0, times, lambda i, x: jnp.sin(x), x)


def by_twos(x):
    return lax.while_loop(lambda c: c[0] < 30, lambda c: (c[0] + 2, jnp.sin(c[1])), (10, x))[1]


@pytest.mark.parametrize(
    ("function", "operations"),
    [
        (lambda x: jnp.sin(x) * x, 2 * N),
        (jnp.sum, N),
        (lambda x: (jnp.sin(x), x[0])[1], 1),
        (lambda x: x.reshape(32, 32) @ x.reshape(32, 32), 32**3),
        (lambda x: jnp.einsum("bij,bkj->bik", *[x.reshape(4, 8, 32)] * 2), 4 * 8 * 8 * 32),
        (lambda x: jnp.convolve(x, x[:100], "valid"), 925 * 100),
        (lambda x: lax.reduce_window(x, 0.0, lax.add, (100,), (1,), "VALID"), 925 * 100),
        (jnp.cumsum, N),
        (jnp.sort, 10 * N),
        (jnp.fft.fft, 11 * N),
        (lambda x: repeated(x, 50), 50 * N),
        (lambda x: lax.fori_loop(0, 7, lambda i, x: repeated(x, 50), x), 350 * N),
        (by_twos, 10 * N),
        (lambda x: lax.cond(x[0] > 0, lambda: repeated(x, 50), lambda: jnp.sin(x)), 50 * N),
    ],
)
def test_operations(function, operations):
    assert cost(function).operations == pytest.approx(operations, rel=0.02, abs=1)


@pytest.mark.parametrize(
    "function",
    [
        lambda x: lax.scan(lambda total, v: (total + v, total), 0.0, x)[1],
        lambda x: lax.fori_loop(0, N, lambda i, x: x.at[i].add(x[i - 1]), x),
        lambda x: jax.random.normal(jax.random.key(0), x.shape),
    ],
)
def test_a_step_is_not_charged_for_the_array_that_it_writes_into(function):
    assert N < cost(function).operations < 400 * N


@pytest.mark.parametrize(
    "function",
    [
        lambda x: repeated(x, x[0].astype(int)),
        lambda x: lax.while_loop(lambda x: x.sum() < 9, jnp.exp, x),
        lambda x: lax.while_loop(lambda c: c[0] < 9, lambda c: (c[0] * 2, -c[1]), (1, x))[1],
    ],
)
def test_a_loop_of_unknown_length_cannot_be_counted(function):
    assert math.isinf(cost(function).operations)


def nearest(a, b):
    return jnp.abs(a[:, None] - b).min(axis=1)


@pytest.mark.parametrize(
    ("function", "entries"),
    [
        (nearest, 600 * N),
        (lambda a, b: lax.map(lambda v: nearest(v[None], b), a), N),
        (lambda a, b: lax.map(lambda v: nearest(v[None], b), a, batch_size=7), 7 * N),
        (lambda a, b: lax.cond(a[0] > 0, jax.jit(nearest), lambda a, b: a, a, b), 600 * N),
        (lambda a, b: lax.scan(lambda b, v: (b + v, b), b, a)[1].max(), 600 * N),
    ],
)
def test_the_largest_array(function, entries):
    assert math.prod(cost(function, (600,), (N,)).largest) == entries
