"""Chapter 17: random numbers.

A predicate judges what must hold of every result, and `Frequencies` how often things happen. The
references give only a shape and a dtype.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import combinations, permutations, product

import numpy as np
from jaxcourse.specs import Call, Case, Cases, Chapter, NotUnrolled, Rng, Trap, key
from jaxcourse.specs.rules.chance import Chance, Frequencies, independent, independent_normals
from jaxcourse.trees import Key
from numpy import ndarray

Faults = Iterator[tuple[Call, Trap]]
Chances = Iterator[Chance]

chapter = Chapter("17_random")

OUTSIDE_DISC = chapter.trap("outside-disc")
UNEVEN_DISC = chapter.trap("uneven-disc", "wrong-distribution", lesson="sampling")
SPIRAL = chapter.trap("spiral", "not-independent", lesson="once")
RELATED_POINTS = chapter.trap("related-points", "not-independent", lesson="once")
IMPOSSIBLE_DAY = chapter.trap("impossible-day")
FIRST_DAY = chapter.trap("first-day", "wrong-distribution", lesson="sampling")
LATER_DAYS = chapter.trap("later-days", "wrong-distribution", lesson="loops")
FOLLOWS_BATCH = chapter.trap("follows-batch")
NOT_NORMAL = chapter.trap("not-normal", "wrong-distribution", lesson="sampling")
RELATED_NOISE = chapter.trap("related-noise", "not-independent")
NOT_A_SHUFFLE = chapter.trap("not-a-shuffle")
BAD_PADDING = chapter.trap("bad-padding", lesson="09_static_shapes#size")
FAVOURED_PLACE = chapter.trap("favoured-place", "wrong-distribution")
FAVOURED_PAIR = chapter.trap("favoured-pair", "wrong-distribution")
NOT_ALLOWED = chapter.trap("not-allowed")
PICKED_TWICE = chapter.trap("picked-twice")
OFF_LAND = chapter.trap("off-land")
STILL_WET = chapter.trap("still-wet", "wrong-distribution")
UNEVEN_FIELD = chapter.trap("uneven-field", "wrong-distribution")
IMPOSSIBLE_MEAN = chapter.trap("impossible-mean")
WRONG_SPREAD = chapter.trap("wrong-spread", "wrong-distribution")
RELATED_ROUNDS = chapter.trap("related-rounds", "not-independent", lesson="once")

# Room for rounding, at the edge of a region.
SLACK = 1e-4


def disc_below(x: float) -> float:
    """The share of the unit disc that lies to the left of `x`."""
    x = min(max(x, -1), 1)
    return 0.5 + (x * math.sqrt(1 - x * x) + math.asin(x)) / math.pi


def in_the_disc(calls: Sequence[Call]) -> Faults:
    for call in calls:
        if not ((call.result**2).sum(axis=1) <= 1 + SLACK).all():
            yield call, OUTSIDE_DISC


def disc_chances(key: Key, *, n: int) -> Chances:
    points = []
    for i in range(n):
        x, y = f"result[{i}, 0]", f"result[{i}, 1]"
        rings = [
            Chance(f"{x}**2 + {y}**2 < {area}", area, UNEVEN_DISC) for area in (0.25, 0.5, 0.9)
        ]
        sides = [f"{x} > 0", f"{y} > 0", f"{x} * {y} > 0", f"abs({x}) > abs({y})"]
        halves = [Chance(side, 0.5, UNEVEN_DISC) for side in sides]
        yield from (*rings, *halves)
        yield Chance(f"abs({x}) > 2 * abs({y})", math.atan(0.5) / (math.pi / 2), UNEVEN_DISC)
        yield from independent([rings, halves], SPIRAL)
        points.append([rings[1], *halves[:2]])
    yield from independent(points, RELATED_POINTS)


@chapter.exercise(
    lambda rng: [Case(key(rng), n=n) for n in (1, 200)],
    lesson="once",
    predicate=in_the_disc,
    rules=[Frequencies(lambda rng: [Case(key(rng), n=3)], disc_chances)],
)
def points_in_disc(key: Key, *, n: int) -> ndarray:
    return np.zeros((n, 2))


def cycle(rng: Rng, steps: int, start: int = 0) -> Case:
    return Case(key(rng), np.roll(np.eye(3), 1, axis=1), start, steps=steps)


def weather(rng: Rng) -> Cases:
    transition = np.array([[0.75, 0.25, 0], [0.125, 0.25, 0.625], [0.5, 0.125, 0.375]])
    return (Case(key(rng), transition, start, steps=4) for start in (0, 2))


def only_possible_days(calls: Sequence[Call]) -> Faults:
    for call in calls:
        _, transition, start = call.args
        days = np.append(start, call.result)
        are_states = np.isin(days, range(len(transition))).all()
        if not (are_states and transition[days[:-1], days[1:]].all()):
            yield call, IMPOSSIBLE_DAY


def weather_chances(key: Key, transition: ndarray, start: ndarray, *, steps: int) -> Chances:
    after = [np.linalg.matrix_power(transition.astype(float), days) for days in range(steps + 1)]
    states = range(len(transition))
    for day, state in product(range(steps), states):
        trap = LATER_DAYS if day else FIRST_DAY
        yield Chance(f"result[{day}] == {state}", after[day + 1][start, state], trap)
    for (day, later), state, then in product(combinations(range(steps), 2), states, states):
        chance = after[day + 1][start, state] * after[later - day][state, then]
        event = f"(result[{day}] == {state}) & (result[{later}] == {then})"
        yield Chance(event, chance, LATER_DAYS)


@chapter.exercise(
    lambda rng: [cycle(rng, 1), *(cycle(rng, 4, start) for start in range(3))],
    lesson="loops",
    predicate=only_possible_days,
    rules=[NotUnrolled(cycle), Frequencies(weather, weather_chances)],
)
def simulate_weather(key: Key, transition: ndarray, start: ndarray, *, steps: int) -> ndarray:
    return np.zeros(steps, int)


def noise_cases(rng: Rng) -> Cases:
    shared = key(rng)
    for ids in ([7], [2_000_000_011], [7, 3, 0], [0, 7, 7], [3, 2_000_000_011, 0]):
        yield Case(shared, np.array(ids), width=2)


def rows_follow_their_ids(calls: Sequence[Call]) -> Faults:
    rows: dict[int, ndarray] = {}
    for call in calls:
        for sample, row in zip(call.args[1].tolist(), call.result, strict=True):
            if not np.allclose(row, rows.setdefault(sample, row), atol=SLACK, equal_nan=True):
                yield call, FOLLOWS_BATCH


def noise_chances(key: Key, ids: ndarray, *, width: int) -> Chances:
    entries = (f"result[{i}, {j}]" for i, j in np.ndindex(len(ids), width))
    return independent_normals(entries, NOT_NORMAL, RELATED_NOISE)


def far_apart(rng: Rng) -> Cases:
    # The last two are one number in float32, and times the width they wrap round to the first two.
    yield Case(key(rng), np.array([0, 1, 2**30, 2**30 + 1]), width=4)


@chapter.exercise(
    noise_cases,
    lesson="identity",
    predicate=rows_follow_their_ids,
    rules=[Frequencies(far_apart, noise_chances)],
)
def noise_by_id(key: Key, ids: ndarray, *, width: int) -> ndarray:
    return np.zeros((len(ids), width))


def fair_order(places: Sequence[str], values: Sequence[int]) -> Chances:
    """That the places hold distinct values, with every arrangement as likely as any other."""
    for place, value in product(places, values):
        yield Chance(f"{place} == {value}", 1 / len(values), FAVOURED_PLACE)
    pairs = list(permutations(values, 2))
    for (one, other), (this, that) in product(combinations(places, 2), pairs):
        yield Chance(f"({one} == {this}) & ({other} == {that})", 1 / len(pairs), FAVOURED_PAIR)


def each_index_once(calls: Sequence[Call]) -> Faults:
    for call in calls:
        n, indices = call.static["n"], call.result.ravel()
        if (indices[n:] != n).any():
            yield call, BAD_PADDING
        elif sorted(indices[:n]) != list(range(n)):
            yield call, NOT_A_SHUFFLE


def batch_chances(key: Key, *, n: int, size: int) -> Chances:
    return fair_order([f"result[{i // size}, {i % size}]" for i in range(n)], range(n))


@chapter.exercise(
    lambda rng: [Case(key(rng), n=n, size=size) for n, size in [(1, 3), (4, 2), (22, 5)]],
    lesson="minibatches",
    predicate=each_index_once,
    rules=[Frequencies(lambda rng: [Case(key(rng), n=5, size=2)], batch_chances)],
)
def shuffled_batches(key: Key, *, n: int, size: int) -> ndarray:
    return np.zeros((math.ceil(n / size), size), int)


def pick_cases(rng: Rng) -> Cases:
    for n, allowed, k in [(2, 1, 1), (2, 1, 1), (9, 4, 4), (9, 4, 4), (9, 6, 4), (9, 9, 4)]:
        yield Case(key(rng), rng.permutation(n) < allowed, k=k)


def distinct_and_allowed(calls: Sequence[Call]) -> Faults:
    for call in calls:
        if not np.isin(call.result, np.flatnonzero(call.args[1])).all():
            yield call, NOT_ALLOWED
        elif len(set(call.result)) < len(call.result):
            yield call, PICKED_TWICE


def pick_chances(key: Key, allowed: ndarray, *, k: int) -> Chances:
    return fair_order([f"result[{i}]" for i in range(k)], np.flatnonzero(allowed).tolist())


@chapter.exercise(
    pick_cases,
    lesson="sampling",
    predicate=distinct_and_allowed,
    rules=[Frequencies(lambda rng: [Case(key(rng), rng.permutation(6) < 4, k=3)], pick_chances)],
)
def pick_distinct(key: Key, allowed: ndarray, *, k: int) -> ndarray:
    return np.zeros(k, int)


def ponds(rng: Rng, n: int) -> Cases:
    yield Case(key(rng), np.array([0.375, 0.625]), 0.25, n=n)
    yield Case(key(rng), np.array([0.5, 0.5]), 0.5, n=n)


def on_land(calls: Sequence[Call]) -> Faults:
    for call in calls:
        _, centre, radius = call.args
        is_dry = np.linalg.norm(call.result - centre, axis=1) >= radius - SLACK
        if not (is_dry.all() and (np.abs(call.result - 0.5) <= 0.5).all()):
            yield call, OFF_LAND


def tree_chances(key: Key, centre: ndarray, radius: ndarray, *, n: int) -> Chances:
    r, middle = float(radius), centre.tolist()
    pond, trees = math.pi * r**2, []

    def left_of(entry: str, bound: float, axis: int) -> Chance:
        wet = pond * disc_below((bound - middle[axis]) / r)
        return Chance(f"{entry} < {bound}", (bound - wet) / (1 - pond), UNEVEN_FIELD)

    for i in range(n):
        entries = [f"result[{i}, {axis}]" for axis in range(2)]
        square = " + ".join(f"({e} - {c})**2" for e, c in zip(entries, middle, strict=True))
        yield Chance(f"{square} < {r**2 - SLACK}", 0, STILL_WET)
        if (shore := min(*middle, 1 - max(middle))) > r:
            near = (math.pi * shore**2 - pond) / (1 - pond)
            yield Chance(f"{square} < {shore**2}", near, UNEVEN_FIELD)
        for axis, bound in product(range(2), (0.125, 0.375, 0.5, 0.625, 0.875)):
            yield left_of(entries[axis], bound, axis)
        corner = " & ".join(f"({e} < {c})" for e, c in zip(entries, middle, strict=True))
        yield Chance(corner, (math.prod(middle) - pond / 4) / (1 - pond), UNEVEN_FIELD)
        trees.append([left_of(entries[axis], 0.5, axis) for axis in range(2)])
    yield from independent(trees, RELATED_POINTS)


@chapter.exercise(
    lambda rng: ponds(rng, 8),
    lesson="rejection",
    predicate=on_land,
    rules=[Frequencies(lambda rng: ponds(rng, 2), tree_chances)],
)
def plant_trees(key: Key, centre: ndarray, radius: ndarray, *, n: int) -> ndarray:
    return np.zeros((n, 2))


def bootstrap_cases(rng: Rng) -> Cases:
    for x in ([np.nan, 4, np.nan], [2, np.nan, 5], [1, 2, 6]):
        yield Case(key(rng), np.array(x, float), ~np.isnan(x), rounds=4)


def skewed_samples(rng: Rng) -> Cases:
    for values in ([0, 0, 3, 9, 9, 9], [0, 1, 1, 1, 5, 9]):
        x = rng.permutation(values).astype(float)
        yield Case(key(rng), x, x < 9, rounds=2)


def among_the_values(calls: Sequence[Call]) -> Faults:
    for call in calls:
        real = call.args[1][call.args[2]]
        if not ((real.min() - SLACK <= call.result) & (call.result <= real.max() + SLACK)).all():
            yield call, IMPOSSIBLE_MEAN


def bootstrap_chances(key: Key, x: ndarray, mask: ndarray, *, rounds: int) -> Chances:
    """The values are small whole numbers, so a total's distribution is a few convolutions."""
    real, totals = x[mask].astype(int), np.ones(1)
    for _ in real:
        totals = np.convolve(totals, np.bincount(real) / len(real))
    bounds = [(round((t + 0.5) / len(real), 2), p) for t, p in enumerate(np.cumsum(totals)[:-1])]
    means = [
        [Chance(f"result[{i}] < {bound}", chance, WRONG_SPREAD) for bound, chance in bounds]
        for i in range(rounds)
    ]
    yield from (chance for mean in means for chance in mean)
    yield from independent([mean[::3] for mean in means], RELATED_ROUNDS)


@chapter.exercise(
    bootstrap_cases,
    lesson="sampling",
    predicate=among_the_values,
    rules=[Frequencies(skewed_samples, bootstrap_chances)],
)
def bootstrap_means(key: Key, x: ndarray, mask: ndarray, *, rounds: int) -> ndarray:
    return np.zeros(rounds)
