import jax
import jax.numpy as jnp
from jax import lax

from answers import right, wrong


def shop(demand, stock, lead, available):
    def day(recent, wanted):
        sold = jnp.minimum(wanted, available(stock - recent[1:].sum()))
        return jnp.append(recent[1:], sold), sold

    return lax.scan(day, jnp.zeros(lead, int), demand)[1]


@right("run_shop")
def from_what_is_on_order(demand, stock, *, lead):
    return shop(demand, stock, lead, lambda on_hand: on_hand)


@wrong("run_shop", "wrong-values", "still-oversells")
def from_the_opening_stock(demand, stock, *, lead):
    return shop(demand, stock, lead, lambda on_hand: stock)


@wrong("run_shop", "wrong-values")
def a_day_late(demand, stock, *, lead):
    return from_what_is_on_order(demand, stock, lead=lead + 1)


def fitted(volts, targets, steps, rate=0.1):
    design = jnp.hstack([volts - volts.mean(axis=0), jnp.ones((len(volts), 1))])
    gradient = jax.grad(lambda w: jnp.mean((design @ w - targets) ** 2))
    start = jnp.zeros(design.shape[1])
    return design @ lax.fori_loop(0, steps, lambda _, w: w - rate * gradient(w), start)


@right("fit_sensors")
def bias_as_a_column(volts, celsius, *, steps):
    return fitted(volts, celsius, steps)


@wrong("fit_sensors", "wrong-values", "still-flat")
def every_pair_compared(volts, celsius, *, steps):
    return fitted(volts, celsius[:, None], steps)


@wrong("fit_sensors", "wrong-values")
def rate_raised(volts, celsius, *, steps):
    return fitted(volts, celsius, steps, 0.3)


def mapped(clicks, seconds, size, bands, **options):
    offsets = clicks - clicks.min(axis=0)
    cells = tuple((offsets * bands // jnp.maximum(offsets.max(axis=0), 1)).T)
    zeros = jnp.zeros((size, size))
    totals, counts = (zeros.at[cells].add(each, **options) for each in (seconds, 1.0))
    return totals / jnp.maximum(counts, 1)


@right("heat_map")
def clipped_writes(clicks, seconds, *, size):
    return mapped(clicks, seconds, size, size, mode="clip")


@wrong("heat_map", "wrong-values", "still-missing")
def dropped_writes(clicks, seconds, *, size):
    return mapped(clicks, seconds, size, size)


@wrong("heat_map", "wrong-values", "bands-moved")
def one_band_fewer(clicks, seconds, *, size):
    return mapped(clicks, seconds, size, size - 1)


def flown(start, targets, speed, share):
    def second(position, target):
        distance = jnp.linalg.norm(target - position)
        position = position + share(distance) * (target - position)
        return position, (position, jnp.minimum(distance, speed))

    path, hops = lax.scan(second, start, targets)[1]
    return path, hops.sum()


@right("follow")
def all_the_way_when_near(start, targets, speed):
    return flown(start, targets, speed, lambda d: jnp.where(d > speed, speed / d, 1))


@wrong("follow", "wrong-values", "still-nan")
def unguarded(start, targets, speed):
    return flown(start, targets, speed, lambda d: jnp.minimum(d, speed) / d)


@wrong("follow", "wrong-values", "tiny-hops")
def with_an_epsilon(start, targets, speed):
    return flown(start, targets, speed, lambda d: jnp.minimum(d, speed) / (d + 1e-8))


def scores_of(query, items):
    return 2 * items @ query / jnp.linalg.norm(query) / jnp.linalg.norm(items, axis=1)


@right("match_loss")
def by_log_softmax(query, items, right):
    return -jax.nn.log_softmax(scores_of(query / lax.stop_gradient(abs(query).max()), items))[right]


@wrong("match_loss", "wrong-gradient", "still-skewed")
def half_stopped(query, items, right):
    scores = scores_of(query / lax.stop_gradient(abs(query).max()), items)
    top = scores.max()
    return top + jax.nn.logsumexp(scores - lax.stop_gradient(top)) - scores[right]


@wrong("match_loss", "wrong-gradient", "tiny-query")
def nothing_stopped(query, items, right):
    return -jax.nn.log_softmax(scores_of(query / abs(query).max(), items))[right]


@wrong("match_loss", "wrong-values", "extreme-scale")
def unscaled(query, items, right):
    return -jax.nn.log_softmax(scores_of(query, items))[right]


def billed(customer, seconds, customers, energy, per_kwh=3_600_000):
    def total(values):
        return jnp.zeros(customers, values.dtype).at[customer].add(values)

    kwh = total(jnp.where(seconds >= 60, energy, 0)) / per_kwh
    return jnp.maximum(0.2 * kwh, 0.3 * kwh - 5) + total(5.0 * (seconds > 14_400))


@right("charging_bills")
def in_hours(customer, seconds, watts, *, customers):
    return billed(customer, seconds, customers, seconds / 3600 * watts, 1000)


@wrong("charging_bills", "wrong-values", "still-negative")
def in_joules(customer, seconds, watts, *, customers):
    return billed(customer, seconds, customers, seconds * watts)


@wrong("charging_bills", "integer-overflow")
def converted_after_the_product(customer, seconds, watts, *, customers):
    return billed(customer, seconds, customers, (seconds * watts).astype(float))


def clustered(points, centres, steps, move):
    for _ in range(steps):
        labels = jnp.linalg.norm(points[:, None] - centres, axis=2).argmin(axis=1)
        members = jax.nn.one_hot(labels, len(centres), axis=0)
        centres = move(centres, members @ points, members.sum(axis=1, keepdims=True))
    return centres


@right("k_means")
def by_one_hot(points, centres, *, steps):
    return clustered(points, centres, steps, lambda old, sums, n: jnp.where(n, sums / n, old))


@wrong("k_means", "wrong-values", "still-flying")
def to_the_sum(points, centres, *, steps):
    return clustered(points, centres, steps, lambda old, sums, n: sums)


@wrong("k_means", "wrong-values")
def empty_back_to_the_start(points, centres, *, steps):
    return clustered(points, centres, steps, lambda old, sums, n: jnp.where(n, sums / n, centres))


@wrong("k_means", "wrong-values", "second-bug")
def empty_to_the_origin(points, centres, *, steps):
    return clustered(points, centres, steps, lambda old, sums, n: sums / jnp.maximum(n, 1))
