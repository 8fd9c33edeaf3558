import jax
import jax.numpy as jnp
from jax import lax, random

from answers import right, wrong


def whole(x):
    return lax.all_gather(x, "devices", tiled=True)


def own_part(values, size):
    return lax.dynamic_slice_in_dim(values, lax.axis_index("devices") * size, size)


@right("global_mean")
def weighted_entries(x, mask):
    count = jnp.maximum(lax.psum(mask, "devices").sum(), 1)
    return lax.psum(mask * x / count, "devices").sum()


@wrong("global_mean", "wrong-values", "mean-of-means")
def averaged_means(x, mask):
    return lax.pmean(x @ mask / jnp.maximum(mask.sum(), 1), "devices")


@wrong("global_mean", "wrong-values", "empty-device")
def guarded_too_early(x, mask):
    return lax.psum(x @ mask, "devices") / lax.psum(jnp.maximum(mask.sum(), 1), "devices")


@wrong("global_mean", "collective-axis")
def another_axis_name(x, mask):
    return lax.psum(x @ mask, "device") / lax.psum(mask.sum(), "device")


@right("global_softmax")
def by_log_sums(x):
    centred = x - lax.all_gather(x.max(), "devices").max()
    return jnp.exp(centred - jax.nn.logsumexp(whole(centred)))


@wrong("global_softmax", "wrong-values", "own-maximum")
def own_maximum(x):
    weights = jnp.exp(x - x.max())
    return weights / lax.psum(weights.sum(), "devices")


@wrong("global_softmax", "wrong-values", "large-scores")
def nothing_subtracted(x):
    return jnp.exp(x) / lax.psum(jnp.exp(x).sum(), "devices")


@right("global_argmax")
def candidates_gathered(x):
    winner = lax.all_gather(x.max(), "devices").argmax()
    return winner * len(x) + lax.all_gather(x.argmax(), "devices")[winner]


@wrong("global_argmax", "wrong-values", "local-position")
def offset_forgotten(x):
    return whole(x).argmax() % len(x)


@wrong("global_argmax", "wrong-values", "tied")
def winners_added_up(x):
    position = lax.axis_index("devices") * len(x) + x.argmax()
    return lax.psum(position * (x.max() == lax.pmax(x.max(), "devices")), "devices")


def with_halo(x, shift):
    def sent(value, by):
        count = lax.axis_size("devices")
        pairs = [(i, (i + by) % count) for i in range(count)]
        # In two parts, which `vmap` alone would refuse.
        return sum(lax.ppermute(value, "devices", part) for part in (pairs[:1], pairs[1:]) if part)

    padded = jnp.hstack([sent(x[-1], shift), x, sent(x[0], -shift)])
    return jnp.convolve(padded, jnp.array([0.25, 0.5, 0.25]), "valid")


@right("smooth_ring")
def by_partial_permutations(x):
    return with_halo(x, 1)


@wrong("smooth_ring", "wrong-values", "wrong-way")
def sent_the_other_way(x):
    return with_halo(x, -1)


@wrong("smooth_ring", "wrong-values", "own-block")
def a_ring_on_each_device(x):
    return (jnp.roll(x, 1) + 2 * x + jnp.roll(x, -1)) / 4


@right("global_cumsum")
def handed_along(x):
    count, before = lax.axis_size("devices"), 0
    for by in range(1, count):
        before += lax.ppermute(x.sum(), "devices", [(i, i + by) for i in range(count - by)])
    return jnp.cumsum(x) + before


@wrong("global_cumsum", "wrong-values", "own-total-twice")
def own_total_included(x):
    return jnp.cumsum(x) + lax.all_gather(x.sum(), "devices").cumsum()[lax.axis_index("devices")]


@wrong("global_cumsum", "wrong-values", "own-block")
def no_exchange(x):
    return jnp.cumsum(x)


@right("add_noise")
def cut_from_one_draw(key, x):
    return x + own_part(random.normal(key, (lax.axis_size("devices") * len(x),)), len(x))


@wrong("add_noise", "not-independent", "same-noise")
def split_alike_everywhere(key, x):
    return x + random.normal(random.split(key)[1], x.shape)


@wrong("add_noise", "not-independent", "same-noise")
def keys_for_four_devices(key, x):
    return x + random.normal(random.split(key, 4)[lax.axis_index("devices")], x.shape)


@wrong("add_noise", "wrong-distribution", "not-normal")
def uniform_noise(key, x):
    return x + random.uniform(random.fold_in(key, lax.axis_index("devices")), x.shape)


def is_finite(tree):
    return jax.tree.reduce(jnp.logical_and, jax.tree.map(lambda g: jnp.isfinite(g).all(), tree))


def stepped(params, grads, weight, rate, is_fine):
    def update(p, g):
        total = lax.psum(jnp.where(weight > 0, weight * g, 0), "devices")
        return jnp.where(is_fine, p - rate * total / lax.psum(weight, "devices"), p)

    return jax.tree.map(update, params, grads)


def all_fine(grads, count):
    return lax.pmin((is_finite(grads) | (count == 0)).astype(int), "devices")


@right("parallel_update")
def by_a_vote(params, grads, count, rate):
    return stepped(params, grads, count, rate, all_fine(grads, count))


@wrong("parallel_update", "wrong-values", "unweighted")
def every_device_alike(params, grads, count, rate):
    return stepped(params, grads, jnp.minimum(count, 1), rate, all_fine(grads, count))


@wrong("parallel_update", "wrong-values", "bad-gradient")
def each_decides_alone(params, grads, count, rate):
    return stepped(params, grads, count, rate, is_finite(grads) | (count == 0))
