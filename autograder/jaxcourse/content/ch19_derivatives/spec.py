"""Chapter 19: derivatives of your own.

In a case, a string holds the place of a function, so that a failure can show it. The probe passes
the function that the string describes.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jaxcourse.specs import Case, Cases, Chapter, Gradient, NotUnrolled, Rng, floats
from jaxcourse.specs.exercise import Exercise
from jaxcourse.specs.rules.base import Trial
from jaxcourse.specs.rules.budgets import EntriesAtMost
from numpy import ndarray

Function = Callable[..., Any]

chapter = Chapter("19_derivatives")

WHOLE_HESSIAN = chapter.trap("whole-hessian", lesson="hessian")
LENGTH_IGNORED = chapter.trap("length-ignored")
WHOLE_JACOBIAN = chapter.trap("whole-jacobian", lesson="products")
VALUE_FOR_CHANGE = chapter.trap("value-for-change")
NOT_THROUGH = chapter.trap("not-through", "wrong-gradient", lesson="straight-through")
BEYOND_RANGE = chapter.trap("beyond-range", "wrong-gradient", lesson="straight-through")
SHORT_GRADIENT = chapter.trap("short-gradient", "wrong-gradient", lesson="custom-vjp")
LONG_GRADIENT = chapter.trap("long-gradient", "wrong-gradient", lesson="custom-vjp")
NO_GRADIENT = chapter.trap("no-gradient", "wrong-gradient", lesson="11_numerics#guards")
IN_TIME = chapter.trap("in-time", "wrong-gradient", lesson="fixed-points")
IN_SHAPE = chapter.trap("in-shape", "wrong-gradient", lesson="fixed-points")
FEEDBACK = chapter.trap("feedback", "wrong-gradient", lesson="fixed-points")
IN_MATRIX = chapter.trap("in-matrix", "wrong-gradient", lesson="fixed-points")
GOOD_GUESS = chapter.trap("good-guess", "wrong-gradient", lesson="fixed-points")
EVERY_STATE = chapter.trap("every-state", lesson="checkpoint")
ONE_BLOCK = chapter.trap("one-block")

ENERGY = "lambda x: jnp.sum(jnp.exp(x) * jnp.roll(x, 1))"
RESIDUALS = "lambda x: x[1:] * jnp.sin(x[:-1])"


def with_energy(answer: Function) -> Function:
    return lambda x, v, _: answer(x, v, lambda x: jnp.sum(jnp.exp(x) * jnp.roll(x, 1)))


def with_residuals(answer: Function) -> Function:
    return lambda x, v, _: answer(x, v, lambda x: x[1:] * jnp.sin(x[:-1]))


def direction(rng: Rng, n: int, function: str) -> Case:
    return Case(floats(rng, n, 0.25, 1.5), floats(rng, n, 0.5, 4), function)


def bend(x: ndarray, v: ndarray, f: str) -> ndarray:
    return np.sum(np.exp(x) * v * (v * np.roll(x, 1) + 2 * np.roll(v, 1)))


@chapter.exercise(
    lambda rng: [direction(rng, n, ENERGY) for n in (2, 2, 5, 5)],
    lesson="hessian",
    probe=with_energy,
    rules=[EntriesAtMost(30_000, lambda rng: direction(rng, 1000, ENERGY), WHOLE_HESSIAN)],
    lookalikes={LENGTH_IGNORED: bend},
)
def curvature(x: ndarray, v: ndarray, f: str) -> ndarray:
    return bend(x, v, f) / (v @ v)


def pulled_back(x: ndarray, weights: ndarray) -> ndarray:
    return np.pad(weights * x[1:] * np.cos(x[:-1]), (0, 1)) + np.pad(
        weights * np.sin(x[:-1]), (1, 0)
    )


@chapter.exercise(
    lambda rng: [direction(rng, n, RESIDUALS) for n in (2, 2, 5, 5)],
    lesson="products",
    probe=with_residuals,
    rules=[EntriesAtMost(30_000, lambda rng: direction(rng, 1000, RESIDUALS), WHOLE_JACOBIAN)],
    lookalikes={VALUE_FOR_CHANGE: lambda x, v, f: pulled_back(x, x[1:] * np.sin(x[:-1]))},
)
def gauss_newton_vector(x: ndarray, v: ndarray, f: str) -> ndarray:
    return pulled_back(x, v[1:] * np.sin(x[:-1]) + x[1:] * np.cos(x[:-1]) * v[:-1])


def off_the_ties(rng: Rng, n: int, limit: float) -> ndarray:
    """Odd multiples of 1/32, which lie neither on a level nor midway between two."""
    odd = np.arange(1 - int(32 * limit), 32 * limit, 2)
    return rng.choice(odd, n, replace=False) / 32


def quantise_cases(rng: Rng) -> Cases:
    for step in (0.5, 0.25, 0.125):
        yield Case(off_the_ties(rng, 2, 1), step)
        yield Case(np.append(off_the_ties(rng, 4, 2), [-1.5, 3.0]), step)


def quantise_gradient_cases(rng: Rng) -> Cases:
    yield Case(off_the_ties(rng, 3, 1), 0.25).probing(NOT_THROUGH)
    yield Case(np.array([-31, 1, 31]) / 32, 0.5).probing(NOT_THROUGH)
    yield Case(np.array([-1.0625, 0.375, 1.0625]), 0.5).probing(BEYOND_RANGE)


def weights_of(x: ndarray) -> ndarray:
    return np.arange(1.0, x.size + 1).reshape(x.shape)


@chapter.exercise(
    quantise_cases,
    lesson="straight-through",
    rules=[
        Gradient(quantise_gradient_cases, lambda x, _: weights_of(x) * (abs(x) < 1), weighted=True)
    ],
)
def quantise(x: ndarray, step: ndarray) -> ndarray:
    return np.round(np.clip(x, -1, 1) / step) * step


def clip_gradient_cases(rng: Rng) -> Cases:
    yield Case(floats(rng, 3), 5.0).probing(SHORT_GRADIENT)
    for shape, limit in [((3,), 2.5), ((3,), 0.5), ((2, 3), 7.0)]:
        yield Case(floats(rng, shape), limit).probing(LONG_GRADIENT)


def times_zero(answer: Function) -> Function:
    """With `jit` inside `grad`, where a rule that captures `limit` fails."""
    return jax.grad(lambda x, limit: 0 * jax.jit(answer)(x, limit).sum())


class OfNothing(Gradient):
    """The gradient that reaches the answer is all zeros."""

    def trials(self, exercise: Exercise, cases: Sequence[Case], rng: Rng) -> list[Trial]:
        trials = super().trials(exercise, cases, rng)
        return [replace(trial, view=times_zero, options={}) for trial in trials]


def shortened(x: ndarray, limit: ndarray) -> ndarray:
    return weights_of(x) * min(1, limit / np.linalg.norm(weights_of(x)))


@chapter.exercise(
    lambda rng: [Case(floats(rng, shape), 0.5) for shape in (3, (2, 3))],
    lesson="custom-vjp",
    rules=[
        Gradient(clip_gradient_cases, shortened, weighted=True),
        OfNothing(lambda rng: [Case(floats(rng, 3), 0.5).probing(NO_GRADIENT)], lambda x, _: 0 * x),
    ],
)
def clip_gradient(x: ndarray, limit: ndarray) -> ndarray:
    return x


def orbits(rng: Rng) -> Cases:
    return (Case(floats(rng, 3, 0.25, 2.5), e) for e in (0.5, 0.25, 0.875, 0.0))


def angle_in_m(m: ndarray, e: ndarray) -> ndarray:
    return weights_of(m) / (1 - e * np.cos(solve_kepler(m, e)))


def angle_in_e(m: ndarray, e: ndarray) -> ndarray:
    return np.sum(angle_in_m(m, e) * np.sin(solve_kepler(m, e)))


@chapter.exercise(
    orbits,
    lesson="fixed-points",
    rules=[
        Gradient(lambda rng: (c.probing(IN_TIME) for c in orbits(rng)), angle_in_m, 0, True),
        Gradient(lambda rng: (c.probing(IN_SHAPE) for c in orbits(rng)), angle_in_e, 1, True),
    ],
)
def solve_kepler(m: ndarray, e: ndarray) -> ndarray:
    angle = np.full(m.shape, np.pi)
    for _ in range(30):
        angle -= (angle - e * np.sin(angle) - m) / (1 - e * np.cos(angle))
    return angle


def network(rng: Rng, n: int) -> Case:
    # Positive throughout, so that no entry of the result or of a gradient is near 0.
    return Case(floats(rng, (n, n), 0.1, 0.8) / n, floats(rng, n, 0.1, 0.6), np.zeros(n))


def equilibrium_cases(rng: Rng) -> Cases:
    yield from (network(rng, n) for n in (1, 3, 3))
    a, b, _ = network(rng, 3).args
    yield Case(a, b, np.full(3, 2.0))
    # The first unit is at rest from the start, and the others are not.
    yield Case(np.diag(a.diagonal()), b * [0, 1, 1], np.zeros(3))


def networks(rng: Rng) -> Cases:
    yield from (network(rng, 2).probing(FEEDBACK) for _ in range(3))
    a, b, guess = network(rng, 2).args
    yield Case(a, b, equilibrium(a, b, guess)).probing(GOOD_GUESS)


def in_b(a: ndarray, b: ndarray, guess: ndarray) -> ndarray:
    gain = 1 - equilibrium(a, b, guess) ** 2
    return gain * np.linalg.solve((np.eye(len(b)) - gain[:, None] * a).T, np.ones(len(b)))


def in_a(a: ndarray, b: ndarray, guess: ndarray) -> ndarray:
    return np.outer(in_b(a, b, guess), equilibrium(a, b, guess))


@chapter.exercise(
    equilibrium_cases,
    lesson="fixed-points",
    rules=[
        Gradient(networks, in_b, 1),
        Gradient(lambda rng: [network(rng, 2).probing(IN_MATRIX)], in_a, 0),
    ],
)
def equilibrium(a: ndarray, b: ndarray, guess: ndarray) -> ndarray:
    x = guess.astype(float)
    for _ in range(150):
        x = np.tanh(a @ x + b)
    return x


def swings(rng: Rng, n: int, steps: int) -> Case:
    return Case(floats(rng, n, 0.125, 1), steps=steps)


def adjoint(x: ndarray, steps: int, taken: int) -> ndarray:
    states, gradient = [x.astype(float)], np.ones(len(x))
    for _ in range(taken - 1):
        states.append(states[-1] + np.sin(np.roll(states[-1], 1)) / steps)
    for state in reversed(states):
        gradient += np.roll(gradient, -1) * np.cos(state) / steps
    return gradient


@chapter.exercise(
    lambda rng: [swings(rng, *sizes) for sizes in [(2, 1), (3, 4), (3, 4), (4, 9)]],
    lesson="checkpoint",
    rules=[
        NotUnrolled(lambda rng, n: swings(rng, 2, math.isqrt(n) ** 2)),
        EntriesAtMost(90_000, lambda rng: swings(rng, 500, 1024), EVERY_STATE),
    ],
    lookalikes={ONE_BLOCK: lambda x, steps: adjoint(x, steps, math.isqrt(steps))},
)
def long_gradient(x: ndarray, *, steps: int) -> ndarray:
    return adjoint(x, steps, steps)
