import math

import jax
import jax.numpy as jnp
from jax import lax

from answers import right, wrong


@right("curvature")
def along_a_line(x, v, f):
    return jax.grad(jax.grad(lambda t: f(x + t * v / jnp.linalg.norm(v))))(0.0)


@wrong("curvature", "over-budget", "whole-hessian")
def with_the_matrix(x, v, f):
    return v @ jax.hessian(f)(x) @ v / (v @ v)


@wrong("curvature", "wrong-values", "length-ignored")
def not_divided(x, v, f):
    return jax.grad(jax.grad(lambda t: f(x + t * v)))(0.0)


@right("gauss_newton_vector")
def gradient_of_a_square(x, v, f):
    _, linear = jax.linearize(f, x)
    return jax.grad(lambda v: jnp.sum(linear(v) ** 2) / 2)(v)


@wrong("gauss_newton_vector", "over-budget", "whole-jacobian")
def half_repaired(x, v, f):
    return jax.jvp(f, (x,), (v,))[1] @ jax.jacrev(f)(x)


@wrong("gauss_newton_vector", "wrong-values", "value-for-change")
def first_of_the_pair(x, v, f):
    return jax.vjp(f, x)[1](jax.jvp(f, (x,), (v,))[0])[0]


@jax.custom_jvp
def rounded(x):
    return jnp.round(x)


rounded.defjvp(lambda primals, tangents: (rounded(*primals), *tangents))


@right("quantise")
def by_a_rule(x, step):
    return step * rounded(jnp.clip(x, -1, 1) / step)


@wrong("quantise", "wrong-gradient", "beyond-range")
def clipping_hidden_too(x, step):
    return x + lax.stop_gradient(by_a_rule(x, step) - x)


@wrong("quantise", "wrong-gradient", "not-through")
def still_flat(x, step):
    return jnp.round(jnp.clip(x, -1, 1) / step) * step


def on_the_way_back(change):
    same = jax.custom_vjp(lambda x, limit: x)
    same.defvjp(lambda x, limit: (x, limit), lambda limit, g: (change(g, limit), 0 * limit))
    return same


@right("clip_gradient")
def by_a_factor(x, limit):
    return on_the_way_back(lambda g, most: g * jnp.minimum(1, most / jnp.linalg.norm(g)))(x, limit)


@wrong("clip_gradient", "leaked-tracer")
def limit_captured(x, limit):
    same = jax.custom_vjp(lambda x: x)
    same.defvjp(
        lambda x: (x, None), lambda _, g: (g * limit / jnp.maximum(jnp.linalg.norm(g), limit),)
    )
    return same(x)


@wrong("clip_gradient", "wrong-gradient", "long-gradient")
def entry_by_entry(x, limit):
    return on_the_way_back(lambda g, most: jnp.clip(g, -most, most))(x, limit)


@wrong("clip_gradient", "wrong-gradient", "short-gradient")
def always_to_the_limit(x, limit):
    return on_the_way_back(lambda g, most: g * most / jnp.linalg.norm(g))(x, limit)


@wrong("clip_gradient", "wrong-gradient", "no-gradient")
def direction_times_length(x, limit):
    def change(g, most):
        return g / jnp.linalg.norm(g) * jnp.minimum(most, jnp.linalg.norm(g))

    return on_the_way_back(change)(x, limit)


def newton(angle, m, e):
    return angle - (angle - e * jnp.sin(angle) - m) / (1 - e * jnp.cos(angle))


def solved(m, e):
    search = lax.fori_loop(0, 20, lambda _, angle: newton(angle, m, e), jnp.full_like(m, jnp.pi))
    return lax.stop_gradient(search)


@right("solve_kepler")
def one_last_step_of_newton(m, e):
    return newton(solved(m, e), m, e)


@wrong("solve_kepler", "wrong-gradient", "in-time")
def one_last_plain_step(m, e):
    return m + e * jnp.sin(solved(m, e))


@wrong("solve_kepler", "wrong-gradient", "in-shape")
def change_in_e_forgotten(m, e):
    return newton(solved(m, e), m, lax.stop_gradient(e))


@right("equilibrium")
def a_long_scan(a, b, guess):
    return lax.fori_loop(0, 100, lambda _, x: jnp.tanh(a @ x + b), guess)


@wrong("equilibrium", "wrong-gradient", "feedback")
def only_the_last_step(a, b, guess):
    return jnp.tanh(a @ lax.stop_gradient(a_long_scan(a, b, guess)) + b)


@wrong("equilibrium", "wrong-gradient", "good-guess")
def spare_steps_masked(a, b, guess):
    def step(_, x):
        new = jnp.tanh(a @ x + b)
        return jnp.where(jnp.abs(new - x).max() > 2e-7, new, x)

    return lax.fori_loop(0, 100, step, guess)


def advanced(x, steps, count, wrap=lambda step: step):
    step = wrap(lambda _, x: x + jnp.sin(jnp.roll(x, 1)) / steps)
    return lax.fori_loop(0, count, step, x)


@right("long_gradient")
def blocks_by_counter(x, *, steps):
    side = math.isqrt(steps)
    block = jax.checkpoint(lambda _, x: advanced(x, steps, side, jax.checkpoint))
    return jax.grad(lambda x: lax.fori_loop(0, side, block, x).sum())(x)


@wrong("long_gradient", "over-budget", "every-state")
def checkpoint_on_the_step(x, *, steps):
    return jax.grad(lambda x: advanced(x, steps, steps, jax.checkpoint).sum())(x)


@wrong("long_gradient", "wrong-values", "one-block")
def a_single_block(x, *, steps):
    return jax.grad(lambda x: advanced(x, steps, math.isqrt(steps)).sum())(x)
