import jax
import jax.numpy as jnp
from jax import lax, random

from answers import right, wrong


def polar(radius, turns):
    angle = 2 * jnp.pi * turns
    return radius[:, None] * jnp.stack([jnp.sin(angle), jnp.cos(angle)], axis=1)


@right("points_in_disc")
def larger_of_two(key, *, n):
    draws = random.uniform(key, (3, n))
    return polar(draws[:2].max(axis=0), draws[2])


@wrong("points_in_disc", "wrong-distribution", "uneven-disc")
def no_square_root(key, *, n):
    return polar(*random.uniform(key, (2, n)))


@wrong("points_in_disc", "key-reused", "spiral")
def one_key_for_both(key, *, n):
    return polar(jnp.sqrt(random.uniform(key, (n,))), random.uniform(key, (n,)))


@wrong("points_in_disc", "key-ignored")
def own_seed(key, *, n):
    return larger_of_two(random.key(0), n=n)


def chain(transition, start, chances):
    def day(state, chance):
        state = jnp.sum(jnp.cumsum(transition[state])[:-1] <= chance)
        return state, state

    return lax.scan(day, start, chances)[1]


@right("simulate_weather")
def all_drawn_beforehand(key, transition, start, *, steps):
    return chain(transition, start, random.uniform(key, (steps,)))


@wrong("simulate_weather", "wrong-distribution", "later-days")
def one_draw_for_every_day(key, transition, start, *, steps):
    return chain(transition, start, jnp.full(steps, random.uniform(key)))


@wrong("simulate_weather", "wrong-values", "impossible-day")
def begins_with_the_start(key, transition, start, *, steps):
    return jnp.append(start, all_drawn_beforehand(key, transition, start, steps=steps)[:-1])


@right("noise_by_id")
def in_a_loop(key, ids, *, width):
    return lax.map(lambda number: random.normal(random.fold_in(key, number), (width,)), ids)


@wrong("noise_by_id", "wrong-values", "follows-batch")
def by_position(key, ids, *, width):
    return random.normal(key, (len(ids), width))


@wrong("noise_by_id", "not-independent", "related-noise")
def from_a_small_table(key, ids, *, width):
    return random.normal(key, (4, width))[ids % 4]


def dealt(order, size):
    rows = -(-len(order) // size)
    return jnp.full(rows * size, len(order)).at[: len(order)].set(order).reshape(rows, size)


@right("shuffled_batches")
def sorted_by_chance(key, *, n, size):
    return dealt(jnp.argsort(random.uniform(key, (n,))), size)


@wrong("shuffled_batches", "wrong-values", "not-a-shuffle")
def with_replacement(key, *, n, size):
    return dealt(random.randint(key, (n,), 0, n), size)


@wrong("shuffled_batches", "wrong-distribution", "favoured-pair")
def only_shifted(key, *, n, size):
    return dealt((jnp.arange(n) + random.randint(key, (), 0, n)) % n, size)


@right("pick_distinct")
def by_choice(key, allowed, *, k):
    return random.choice(key, len(allowed), (k,), replace=False, p=allowed / allowed.sum())


@wrong("pick_distinct", "wrong-values", "picked-twice")
def one_at_a_time(key, allowed, *, k):
    return random.categorical(key, jnp.log(allowed), shape=(k,))


@wrong("pick_distinct", "wrong-distribution", "favoured-place")
def in_order(key, allowed, *, k):
    return jnp.sort(lax.top_k(allowed + random.uniform(key, allowed.shape), k)[1])


def redrawn(key, centre, radius, n, draw):
    def wet(points):
        return jnp.linalg.norm(points - centre, axis=1, keepdims=True) < radius

    def again(carry):
        turn, points = carry
        return turn + 1, jnp.where(wet(points), draw(random.fold_in(key, turn)), points)

    return lax.while_loop(lambda c: wet(c[1]).any(), again, (0, jnp.tile(centre, (n, 1))))[1]


@right("plant_trees")
def all_together(key, centre, radius, *, n):
    return redrawn(key, centre, radius, n, lambda key: random.uniform(key, (n, 2)))


@wrong("plant_trees", "not-independent", "related-points")
def one_point_for_all(key, centre, radius, *, n):
    return redrawn(key, centre, radius, n, lambda key: random.uniform(key, (2,)))


@wrong("plant_trees", "wrong-distribution", "uneven-field")
def pushed_to_the_shore(key, centre, radius, *, n):
    offsets = random.uniform(key, (n, 2)) - centre
    distance = jnp.linalg.norm(offsets, axis=1, keepdims=True)
    return centre + offsets * jnp.maximum(radius / distance, 1)


def resampled(key, x, mask, rounds):
    positions = jnp.flatnonzero(mask, size=len(x))
    return x[positions[(random.uniform(key, (rounds, len(x))) * mask.sum()).astype(int)]]


@right("bootstrap_means")
def compacted_first(key, x, mask, *, rounds):
    return resampled(key, x, mask, rounds).mean(axis=1, where=jnp.arange(len(x)) < mask.sum())


@wrong("bootstrap_means", "wrong-distribution", "wrong-spread")
def too_many_draws(key, x, mask, *, rounds):
    return resampled(key, x, mask, rounds).mean(axis=1)


@wrong("bootstrap_means", "not-independent", "related-rounds")
def one_round_repeated(key, x, mask, *, rounds):
    return jax.vmap(lambda _: compacted_first(key, x, mask, rounds=1)[0])(jnp.arange(rounds))
