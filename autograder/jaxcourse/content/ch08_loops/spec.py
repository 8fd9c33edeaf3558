"""Chapter 08: loops that compile."""

import math

import numpy as np
from jaxcourse.specs import Case, Cases, Chapter, Gradient, NotUnrolled, Rng, floats, integers, mask
from numpy import ndarray

chapter = Chapter("08_loops")

STARTED_AT_ZERO = chapter.trap("started-at-zero")
SWAPPED_WEIGHTS = chapter.trap("swapped-weights")
ONE_STEP_LATE = chapter.trap("one-step-late", lesson="scan")
EXTREME_ALPHA = chapter.trap("extreme-alpha")
SINGLE_ENTRY = chapter.trap("single-entry")
MANY_AXES = chapter.trap("many-axes")
INTEGER_INPUT = chapter.trap("integer-input", "wrong-dtype")
LARGE_INTEGERS = chapter.trap("large-integers")
FIRST_ROW_TWICE = chapter.trap("first-row-twice")
CARRY_IGNORED = chapter.trap("carry-ignored")
NO_STEPS = chapter.trap("no-steps")
MANY_STEPS = chapter.trap("many-steps")
STEP_SHORT = chapter.trap("step-short")
RAN_FORWARDS = chapter.trap("ran-forwards")
LEFT_REVERSED = chapter.trap("left-reversed")
NO_FUTURE = chapter.trap("no-future")
NO_DISCOUNT = chapter.trap("no-discount")
NEGATIVE_READINGS = chapter.trap("negative-readings")
RESET_LATE = chapter.trap("reset-late")
ALREADY_ONE = chapter.trap("already-one")
COUNTED_NUMBERS = chapter.trap("counted-numbers")
LONG_PATH = chapter.trap("long-path")
OUT_OF_BUDGET = chapter.trap("out-of-budget")
CLOSE_AT_ONCE = chapter.trap("close-at-once")
ABSOLUTE_TOLERANCE = chapter.trap("absolute-tolerance")
VALVE_CLOSED = chapter.trap("valve-closed")
OVERSHOOT = chapter.trap("overshoot")
STOPPED_SHORT = chapter.trap("stopped-short")
SPARE_STEPS = chapter.trap("spare-steps", "where-nan-gradient", lesson="differentiating")


def moving_average_cases(rng: Rng) -> Cases:
    for n in (3, 8):
        for alpha in (0.25, 0.75, 0.125):
            yield Case(floats(rng, n), alpha)
    for alpha in (0.0, 1.0):
        yield Case(floats(rng, 3), alpha).probing(EXTREME_ALPHA)
    yield Case(floats(rng, 1), 0.25).probing(SINGLE_ENTRY)


def averaged_from(average: ndarray | float, x: ndarray, alpha: ndarray) -> ndarray:
    out = []
    for sample in x:
        average = (1 - alpha) * average + alpha * sample
        out.append(average)
    return np.array(out)


@chapter.exercise(
    moving_average_cases,
    lesson="scan",
    rules=[NotUnrolled(lambda rng, n: Case(floats(rng, n), 0.75))],
    lookalikes={
        STARTED_AT_ZERO: lambda x, alpha: averaged_from(0.0, x, alpha),
        SWAPPED_WEIGHTS: lambda x, alpha: averaged_from(x[0], x, 1 - alpha),
        ONE_STEP_LATE: lambda x, alpha: np.append(x[0], averaged_from(x[0], x, alpha)[:-1]),
    },
)
def moving_average(x: ndarray, alpha: ndarray) -> ndarray:
    return averaged_from(x[0], x, alpha)


def cumulative_sum_cases(rng: Rng) -> Cases:
    for shape in [(3,), (3,), (3, 2), (3, 2)]:
        yield Case(floats(rng, shape))
    yield Case(floats(rng, (4, 2, 3))).probing(MANY_AXES)
    yield Case(floats(rng, (1, 2))).probing(SINGLE_ENTRY)
    yield Case(integers(rng, (3, 2), 1, 10)).probing(INTEGER_INPUT)
    # An odd number above 2**24 has no float32.
    yield Case(np.array([[20_000_001, 1], [2, -3], [4, 5]])).probing(LARGE_INTEGERS)


@chapter.exercise(
    cumulative_sum_cases,
    lesson="carry",
    rules=[NotUnrolled(lambda rng, n: Case(floats(rng, (n, 2))))],
    lookalikes={
        ONE_STEP_LATE: lambda x: np.cumsum(x, axis=0) - x,
        FIRST_ROW_TWICE: lambda x: np.cumsum(x, axis=0) + x[0],
    },
)
def cumulative_sum(x: ndarray) -> ndarray:
    for i in range(1, len(x)):
        x[i] += x[i - 1]
    return x


def power_case(rng: Rng, n: int, steps: int) -> Case:
    # A heavy diagonal slows convergence, so that one step more or less shows.
    a = floats(rng, (n, n), 0.5, 3) + np.diag(12.0 + 4 * rng.permutation(n))
    return Case(a, floats(rng, n, 1, 9), steps=steps)


def power_iteration_cases(rng: Rng) -> Cases:
    for n, steps in [(2, 1), (2, 1), (3, 4), (3, 4)]:
        yield power_case(rng, n, steps)
    yield power_case(rng, 2, 0).probing(NO_STEPS)
    yield power_case(rng, 2, 36).probing(MANY_STEPS)


def one_step_short(a: ndarray, v: ndarray, steps: int) -> ndarray:
    return power_iteration(a, v, steps=steps - 1)


def first_step_only(a: ndarray, v: ndarray, steps: int) -> ndarray:
    return power_iteration(a, v, steps=min(steps, 1))


@chapter.exercise(
    power_iteration_cases,
    lesson="fori-loop",
    rules=[NotUnrolled(lambda rng, n: power_case(rng, 3, n))],
    lookalikes={STEP_SHORT: one_step_short, CARRY_IGNORED: first_step_only},
)
def power_iteration(a: ndarray, v: ndarray, *, steps: int) -> ndarray:
    for _ in range(steps):
        v = a @ v
        v /= np.linalg.norm(v)
    return v


def discounted_returns_cases(rng: Rng) -> Cases:
    for n in (3, 8):
        for gamma in (0.5, 0.25, 0.875):
            yield Case(floats(rng, n), gamma)
    yield Case(floats(rng, 3), 0.0).probing(NO_FUTURE)
    yield Case(floats(rng, 3), 1.0).probing(NO_DISCOUNT)
    yield Case(floats(rng, 1), 0.5).probing(SINGLE_ENTRY)


def returns_of_the_past(rewards: ndarray, gamma: ndarray) -> ndarray:
    return discounted_returns(rewards[::-1], gamma)[::-1]


def returns_reversed(rewards: ndarray, gamma: ndarray) -> ndarray:
    return discounted_returns(rewards, gamma)[::-1]


@chapter.exercise(
    discounted_returns_cases,
    lesson="scan",
    rules=[NotUnrolled(lambda rng, n: Case(floats(rng, n), 0.25))],
    lookalikes={
        RAN_FORWARDS: returns_of_the_past,
        LEFT_REVERSED: returns_reversed,
    },
)
def discounted_returns(rewards: ndarray, gamma: ndarray) -> ndarray:
    for t in reversed(range(len(rewards) - 1)):
        rewards[t] += gamma * rewards[t + 1]
    return rewards


def running_max_cases(rng: Rng) -> Cases:
    third = np.arange(4) == 2
    # Falling readings show a missed reset, and rising ones a record that never moves.
    rising = np.sort(floats(rng, 4, 1, 9))
    yield Case(rising[::-1], third)
    yield Case(rising, third)
    for reset in [mask(rng, 9), mask(rng, 9), np.arange(9) % 4 == 0, np.zeros(9, bool)]:
        yield Case(floats(rng, 9, 1, 20), reset)
    yield Case(rising[::-1], np.ones(4, bool))
    for scale in (1, 1e30):
        yield Case(floats(rng, 4, -9, -1) * scale, third).probing(NEGATIVE_READINGS)
    yield Case(floats(rng, 1, 1, 9), np.array([False])).probing(SINGLE_ENTRY)


def reset_one_step_late(x: ndarray, reset: ndarray) -> ndarray:
    return running_max_with_reset(x, np.append(False, reset[:-1]))


@chapter.exercise(
    running_max_cases,
    lesson="scan",
    rules=[NotUnrolled(lambda rng, n: Case(floats(rng, n), rng.random(n) < 0.1))],
    lookalikes={RESET_LATE: reset_one_step_late},
)
def running_max_with_reset(x: ndarray, reset: ndarray) -> ndarray:
    for i in range(1, len(x)):
        if not reset[i]:
            x[i] = max(x[i], x[i - 1])
    return x


def collatz_steps_cases(rng: Rng) -> Cases:
    for n in (6, 2, 3, *rng.integers(7, 27, 4)):
        yield Case(n)
    yield Case(1).probing(ALREADY_ONE)
    # In range, 77031 has the longest path and 77671 the highest.
    for n in (27, 77031, 77671, 100000, *rng.integers(1000, 100000, 4)):
        yield Case(n).probing(LONG_PATH)


def numbers_on_the_path(n: ndarray) -> int:
    return collatz_steps(n) + 1


@chapter.exercise(
    collatz_steps_cases,
    lesson="while-loop",
    lookalikes={COUNTED_NUMBERS: numbers_on_the_path},
)
def collatz_steps(n: ndarray) -> int:
    number, steps = int(n), 0
    while number != 1:
        number = 3 * number + 1 if number % 2 else number // 2
        steps += 1
    return steps


def newton(a: float, allowed: float, max_steps: int) -> tuple[float, int]:
    x, steps = 1.0, 0
    while abs(x * x - a) > allowed and steps < max_steps:
        x = (x + a / x) / 2
        steps += 1
    return x, steps


def newton_sqrt_cases(rng: Rng) -> Cases:
    for low, high, tol in [(2, 50, 0.01), (2, 50, 0.25), (1e3, 1e4, 1e-3), (0.01, 0.2, 1e-3)]:
        # Rounding must not decide the count, so it has to be the same for a nearby tolerance.
        clear = [
            a
            for a in floats(rng, 12, low, high).tolist()
            if newton(a, 0.9 * tol * a, 40) == newton(a, 1.1 * tol * a, 40)
        ]
        for a in clear[:3]:
            yield Case(a, tol, 40)
    for a, max_steps in [(400.0, 3), (400.0, 0), (0.0, 10)]:
        yield Case(a, 0.01, max_steps).probing(OUT_OF_BUDGET)
    for a in (1.0, 1.125):
        yield Case(a, 0.25, 40).probing(CLOSE_AT_ONCE)
    # The first error equals the tolerance, with no rounding.
    yield Case(2.0, 0.5, 40).probing(CLOSE_AT_ONCE)


@chapter.exercise(
    newton_sqrt_cases,
    lesson="while-loop",
    lookalikes={ABSOLUTE_TOLERANCE: lambda a, tol, max_steps: newton(a, tol, max_steps)},
)
def newton_sqrt(a: ndarray, tol: ndarray, max_steps: ndarray) -> tuple[float, int]:
    return newton(float(a), float(tol * a), int(max_steps))


def levels(level: ndarray, rate: ndarray, floor: ndarray, max_steps: int) -> list[float]:
    """The first level, and the one after each step that is taken."""
    path = [float(level)]
    while len(path) <= max_steps and path[-1] > floor:
        path.append(path[-1] - float(rate) * math.sqrt(path[-1]))
    return path


def slopes(level: ndarray, rate: ndarray, floor: ndarray, *, max_steps: int) -> tuple[float, float]:
    in_level, in_rate = 1.0, 0.0
    for before in levels(level, rate, floor, max_steps)[:-1]:
        factor = 1 - float(rate) / (2 * math.sqrt(before))
        in_level, in_rate = factor * in_level, factor * in_rate - math.sqrt(before)
    return in_level, in_rate


def draining_cases(rng: Rng) -> Cases:
    """Tanks that stop above zero, at the valve or for want of steps."""
    for max_steps in (2, 12):
        for level in floats(rng, 3, 9, 20):
            rate = floats(rng, (), 0.25, 0.75)
            *_, before, after = levels(level, rate, np.array(0), int(rng.integers(3, 5)))
            # Midway between two levels, so that rounding cannot move the stop.
            yield Case(level, rate, round((before + after) / 2, 1), max_steps=max_steps)


def stop_early_cases(rng: Rng) -> Cases:
    yield from draining_cases(rng)
    for level in (0.0, 1.0, 2.0):
        yield Case(level, 0.5, 2.0, max_steps=2).probing(VALVE_CLOSED)
    yield Case(4.0, 1.5, 0.5, max_steps=12).probing(OVERSHOOT)


def stop_early_gradient_cases(rng: Rng) -> Cases:
    yield from (case for case in draining_cases(rng) if case.static["max_steps"] == 12)
    yield Case(400.0, 0.5, 1.0, max_steps=12)
    for level, rate, floor in [(4.0, 1.5, 0.5), (0.25, 0.75, 0.125), (0.0, 0.5, 2.0)]:
        yield Case(level, rate, floor, max_steps=12).probing(SPARE_STEPS)


def last_level_above(level: ndarray, rate: ndarray, floor: ndarray, max_steps: int) -> float:
    path = levels(level, rate, floor, max_steps)
    return min((each for each in path if each > floor), default=path[0])


@chapter.exercise(
    stop_early_cases,
    lesson="differentiating",
    rules=[
        NotUnrolled(lambda rng, n: Case(100.0, 0.0625, 1.0, max_steps=n)),
        Gradient(stop_early_gradient_cases, lambda *args, **static: slopes(*args, **static)[0]),
        Gradient(stop_early_gradient_cases, lambda *args, **static: slopes(*args, **static)[1], 1),
    ],
    lookalikes={STOPPED_SHORT: last_level_above},
)
def stop_early_differentiably(
    level: ndarray, rate: ndarray, floor: ndarray, *, max_steps: int
) -> float:
    return levels(level, rate, floor, max_steps)[-1]
