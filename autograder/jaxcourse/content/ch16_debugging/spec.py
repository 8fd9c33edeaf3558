"""Chapter 16: programs with a silent bug.

Each starter's bug is a lookalike whose words name a tool and not the line, and none is an edge.
So the check does not give the bug away while it is still there.
"""

from functools import partial

import numpy as np
from jaxcourse.specs import Case, Cases, Chapter, Gradient, Rng, floats, integers
from numpy import ndarray

chapter = Chapter("16_debugging")

STILL_OVERSELLS = chapter.trap("still-oversells")
NEXT_MORNING = chapter.trap("next-morning")
STILL_FLAT = chapter.trap("still-flat")
NO_STEPS = chapter.trap("no-steps")
STILL_MISSING = chapter.trap("still-missing")
BANDS_MOVED = chapter.trap("bands-moved")
BANDS_WIDER = chapter.trap("bands-wider")
ONE_LINE = chapter.trap("one-line")
STILL_NAN = chapter.trap("still-nan")
TINY_HOPS = chapter.trap("tiny-hops", lesson="11_numerics#guards")
STILL_SKEWED = chapter.trap("still-skewed", "wrong-gradient", lesson="gradients")
EXTREME_SCALE = chapter.trap("extreme-scale", lesson="11_numerics#eps-and-tiny")
TINY_QUERY = chapter.trap("tiny-query", "wrong-gradient", lesson="11_numerics#eps-and-tiny")
STILL_NEGATIVE = chapter.trap("still-negative")
ROUNDED_DOWN = chapter.trap("rounded-down")
STILL_FLYING = chapter.trap("still-flying")
SECOND_BUG = chapter.trap("second-bug")


def run_shop_cases(rng: Rng) -> Cases:
    yield Case(np.array([4, 3, 2]), 5, lead=2)
    for lead in (2, 3):
        for _ in range(3):
            yield Case(integers(rng, 12, 0, 8), rng.integers(6, 10), lead=lead)
    yield Case(np.array([4, 7, 2]), 5, lead=1).probing(NEXT_MORNING)


def sales(demand: ndarray, stock: ndarray, *, lead: int, oversells: bool = False) -> ndarray:
    on_hand, sold = int(stock), np.zeros_like(demand)
    for day, wanted in enumerate(demand):
        on_hand += sold[day - lead] if day >= lead else 0
        sold[day] = min(wanted, stock if oversells else on_hand)
        on_hand -= sold[day]
    return sold


@chapter.exercise(
    run_shop_cases,
    lesson="printing",
    lookalikes={STILL_OVERSELLS: partial(sales, oversells=True)},
)
def run_shop(demand: ndarray, stock: ndarray, *, lead: int) -> ndarray:
    return sales(demand, stock, lead=lead)


def fit_sensors_cases(rng: Rng) -> Cases:
    for rows, sensors, steps in [(2, 1, 2), (2, 1, 2), (3, 3, 5), (6, 2, 20), (6, 2, 20)]:
        volts = floats(rng, (rows, sensors), 0.25, 2)
        yield Case(volts, floats(rng, rows, 10, 30), steps=steps)
    yield Case(floats(rng, (2, 1), 0.25, 2), floats(rng, 2, 10, 30), steps=0).probing(NO_STEPS)


def only_the_mean(volts: ndarray, celsius: ndarray, *, steps: int) -> ndarray:
    return np.full_like(celsius, celsius.mean() * (1 - 0.8**steps))


@chapter.exercise(fit_sensors_cases, lesson="shapes", lookalikes={STILL_FLAT: only_the_mean})
def fit_sensors(volts: ndarray, celsius: ndarray, *, steps: int) -> ndarray:
    centred = volts - volts.mean(axis=0)
    weights, bias = np.zeros(volts.shape[1]), 0.0
    for _ in range(steps):
        errors = centred @ weights + bias - celsius
        weights -= 0.2 * errors @ centred / len(errors)
        bias -= 0.2 * errors.mean()
    return centred @ weights + bias


def heat_map_cases(rng: Rng) -> Cases:
    yield Case(np.array([[0, 8], [6, 2], [2, 4]]), floats(rng, 3, 1, 9), size=2)
    yield Case(np.array([[3, 4], [4, 4], [3, 5]]), floats(rng, 3, 1, 9), size=2)
    for high in (3, 7, 10, 40, 2000):
        yield Case(integers(rng, (12, 2), 1, high), floats(rng, 12, 1, 30), size=3)
    yield Case(np.array([[5, 5]]), floats(rng, 1, 1, 9), size=2).probing(ONE_LINE)


def mean_seconds(clicks: ndarray, seconds: ndarray, *, size: int, slip: str = "") -> ndarray:
    offsets = clicks - clicks.min(axis=0)
    spans = np.maximum(offsets.max(axis=0) + (slip == "wider"), 1)
    cells = offsets * (size - (slip == "moved")) // spans
    cells = cells if slip else np.minimum(cells, size - 1)
    means = np.zeros((size, size))
    for cell in np.ndindex(size, size):
        if (here := (cells == cell).all(axis=1)).any():
            means[cell] = seconds[here].mean()
    return means


@chapter.exercise(
    heat_map_cases,
    lesson="checks",
    lookalikes={
        STILL_MISSING: partial(mean_seconds, slip="dropped"),
        BANDS_MOVED: partial(mean_seconds, slip="moved"),
        BANDS_WIDER: partial(mean_seconds, slip="wider"),
    },
)
def heat_map(clicks: ndarray, seconds: ndarray, *, size: int) -> ndarray:
    return mean_seconds(clicks, seconds, size=size)


def follow_cases(rng: Rng) -> Cases:
    start = floats(rng, 2)
    yield Case(start, np.stack([start, start + floats(rng, 2)]), 2.0)
    for speed in (1.5, 6.0, 40.0):
        yield Case(floats(rng, 2, 10, 15), floats(rng, (5, 2)), speed)
    yield Case(start, np.stack([start + 1, start]), 0.0)
    yield Case(np.zeros(2), floats(rng, (2, 2), 1, 9) * 1e-12, 2.0).probing(TINY_HOPS)


def flight(
    start: ndarray, targets: ndarray, speed: ndarray, idle: float = 0
) -> tuple[ndarray, float]:
    position, path, flown = start.astype(float), [], 0.0
    for target in targets:
        distance = np.linalg.norm(target - position)
        hop = np.minimum(distance, speed)
        position = position + (hop * (target - position) / distance if distance else idle)
        path.append(position)
        flown += hop
    return np.array(path), flown


@chapter.exercise(follow_cases, lesson="nans", lookalikes={STILL_NAN: partial(flight, idle=np.nan)})
def follow(start: ndarray, targets: ndarray, speed: ndarray) -> tuple[ndarray, float]:
    return flight(start, targets, speed)


def _unit(vectors: ndarray) -> ndarray:
    vectors = vectors.astype(float)
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def match_case(rng: Rng, items: int, scale: float = 1) -> Case:
    query, rows = floats(rng, 3), floats(rng, (items, 3))
    # The worst match, whose loss and gradient are far from 0.
    return Case(query * scale, rows, np.argmin(_unit(rows) @ query))


def match_loss_cases(rng: Rng) -> Cases:
    yield from (match_case(rng, items) for items in (3, 3, 6, 6))
    yield Case(np.array([0.0, 3.0, -4.0]), np.eye(3), 2)
    yield from (match_case(rng, 3, scale).probing(EXTREME_SCALE) for scale in (1e-25, 1e25))


def match_gradient_cases(rng: Rng) -> Cases:
    yield from (match_case(rng, 6).probing(STILL_SKEWED) for _ in range(3))
    yield match_case(rng, 6, 1e-25).probing(TINY_QUERY)


def match_gradient(query: ndarray, items: ndarray, right: ndarray) -> ndarray:
    directions, heading = _unit(items), _unit(query)
    weights = np.exp(2 * directions @ heading)
    pull = 2 * (weights @ directions / weights.sum() - directions[right])
    return (pull - heading * (pull @ heading)) / np.linalg.norm(query.astype(float))


@chapter.exercise(
    match_loss_cases,
    lesson="gradients",
    rules=[Gradient(match_gradient_cases, match_gradient)],
)
def match_loss(query: ndarray, items: ndarray, right: ndarray) -> float:
    scores = 2 * _unit(items) @ _unit(query)
    return np.log(np.exp(scores).sum()) - scores[right]


def charging_bills_cases(rng: Rng) -> Cases:
    def sessions(count: int, longest: int, watts: int) -> Case:
        seconds = integers(rng, count, longest // 2, longest)
        power = integers(rng, count, watts // 2, watts)
        return Case(integers(rng, count, 0, 2), seconds, power, customers=3)

    for longest, watts in [(3000, 7000), (12_000, 7000), (30_000, 11_000), (86_400, 150_000)]:
        yield sessions(9, longest, watts)
    yield Case(np.arange(3), np.array([59, 60, 61]), np.full(3, 7000), customers=3)
    yield Case(np.arange(3), np.array([14_399, 14_400, 14_401]), np.full(3, 100), customers=3)
    yield Case(np.array([1, 1, 1]), np.full(3, 40_000), np.full(3, 22_000), customers=3)


def bills(
    customer: ndarray, seconds: ndarray, watts: ndarray, *, customers: int, slip: str = ""
) -> ndarray:
    joules = np.zeros(customers, np.int32 if slip == "wraps" else np.int64)
    fees = np.zeros(customers)
    for who, duration, power in zip(customer, seconds.tolist(), watts.tolist(), strict=True):
        used = duration * power * (duration >= 60)
        used -= used % 3_600_000 if slip == "floored" else 0
        joules[who] += np.array(used).astype(joules.dtype)
        fees[who] += 5 * (duration > 14_400)
    kwh = joules.astype(float) / 3_600_000
    return 0.2 * np.minimum(kwh, 50) + 0.3 * np.maximum(kwh - 50, 0) + fees


@chapter.exercise(
    charging_bills_cases,
    lesson="shrink",
    lookalikes={
        STILL_NEGATIVE: partial(bills, slip="wraps"),
        ROUNDED_DOWN: partial(bills, slip="floored"),
    },
)
def charging_bills(
    customer: ndarray, seconds: ndarray, watts: ndarray, *, customers: int
) -> ndarray:
    return bills(customer, seconds, watts, customers=customers)


def lloyd(points: ndarray, centres: ndarray, steps: int, bugs: int = 0) -> tuple[ndarray, float]:
    """The centres, and how near any point came to a tie. The starter has two `bugs`."""
    centres, margin = centres.astype(float), np.inf
    for _ in range(steps):
        distances = ((points[:, None] - centres) ** 2).sum(axis=2)
        best, second = np.sort(distances, axis=1).T[:2]
        margin = min(margin, (1 - best / second).min())
        for label in range(len(centres)):
            if len(members := points[distances.argmin(axis=1) == label]):
                centres[label] = members.sum(axis=0) / (1 if bugs == 2 else len(members))
            elif bugs:
                centres[label] = 0
    return centres, margin


def k_means_cases(rng: Rng) -> Cases:
    def clear_case(count: int, steps: int, far: float) -> Case:
        while True:
            points, centres = floats(rng, (count, 2), 1, 9), floats(rng, (3, 2), 1, 9)
            centres[2] += far
            if lloyd(points, centres, steps)[1] > 0.01:
                return Case(points, centres, steps=steps)

    yield from (clear_case(3, 1, far) for far in (0, 50))
    yield from (clear_case(10, 3, far) for far in (0, 0, 0, 50))
    # The middle centre moves, and then loses its points.
    yield Case(np.array([[2.0], [3], [7], [8]]), np.array([[0], [4.5], [10.5]]), steps=2)
    yield clear_case(3, 0, 0).probing(NO_STEPS)


@chapter.exercise(
    k_means_cases,
    lesson="compare",
    lookalikes={
        STILL_FLYING: lambda points, centres, steps: lloyd(points, centres, steps, 2)[0],
        SECOND_BUG: lambda points, centres, steps: lloyd(points, centres, steps, 1)[0],
    },
)
def k_means(points: ndarray, centres: ndarray, *, steps: int) -> ndarray:
    return lloyd(points, centres, steps)[0]
