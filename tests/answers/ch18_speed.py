import jax
import jax.numpy as jnp
from jax import lax

from answers import right, wrong


@right("apply_factors")
def ordered_by_einsum(u, s, v, x):
    return jnp.einsum("ir,r,jr,j->i", u, s, v, x)


@wrong("apply_factors", "over-budget", "whole-matrix")
def diagonal_avoided(u, s, v, x):
    return (u * s) @ v.T @ x


@wrong("apply_factors", "wrong-values", "scale-lost")
def without_the_scale(u, s, v, x):
    return u @ (v.T @ x)


@right("quadratic_forms")
def row_by_row(x, a):
    return jax.vmap(lambda row: jnp.sum(row[:, None] * a * row))(x)


@wrong("quadratic_forms", "over-budget", "all-pairs")
def brackets_moved(x, a):
    return jnp.diag(x @ (a @ x.T))


@wrong("quadratic_forms", "wrong-values", "matrix-diagonal")
def diagonal_of_the_wrong_matrix(x, a):
    return x**2 @ jnp.diag(a)


@right("sum_by_label")
def class_by_class(values, labels, *, classes):
    return lax.map(lambda label: values.sum(where=labels == label), jnp.arange(classes))


@wrong("sum_by_label", "over-budget", "one-hot")
def by_a_mask(values, labels, *, classes):
    return jnp.where(labels == jnp.arange(classes)[:, None], values, 0).sum(axis=1)


@wrong("sum_by_label", "negative-index-wraps", "unlabelled")
def plain_scatter(values, labels, *, classes):
    return jnp.zeros(classes).at[labels].add(values, mode="drop")


@right("window_totals")
def one_in_and_one_out(x, *, width):
    def slide(total, change):
        return total + change, total

    last, totals = lax.scan(slide, x[:width].sum(), x[width:] - x[:-width])
    return jnp.append(totals, last)


@wrong("window_totals", "over-budget", "summed-afresh")
def window_by_window(x, *, width):
    starts = jnp.arange(len(x) - width + 1)
    return lax.map(lambda start: lax.dynamic_slice(x, (start,), (width,)).sum(), starts)


@wrong("window_totals", "wrong-values", "large-counts")
def through_floats(x, *, width):
    return one_in_and_one_out(x.astype(float), width=width).astype(int)


def spread(ring):
    return (jnp.roll(ring, 1) + 2 * ring + jnp.roll(ring, -1)) / 4


def peaks_from(peaks, ring, steps):
    def step(_, carry):
        return spread(carry[0]), jnp.maximum(carry[1], spread(carry[0]))

    return lax.fori_loop(0, steps, step, (ring, peaks))[1]


@right("peak_temperatures")
def counted_loop(ring, *, steps):
    return peaks_from(ring, ring, steps)


@wrong("peak_temperatures", "over-budget", "whole-history")
def history_from_the_start(ring, *, steps):
    return lax.scan(lambda ring, _: (spread(ring), ring), ring, length=steps + 1)[1].max(axis=0)


@wrong("peak_temperatures", "wrong-values", "start-left-out")
def from_minus_infinity(ring, *, steps):
    return peaks_from(jnp.full_like(ring, -jnp.inf), ring, steps)


@right("count_smaller")
def first_of_each_run(x):
    order = jnp.argsort(x)
    begins = jnp.append(True, jnp.diff(x[order]) > 0)
    return jnp.zeros_like(order).at[order].set(lax.cummax(begins * jnp.arange(len(x))))


@wrong("count_smaller", "over-budget", "every-comparison")
def in_pieces(x):
    return lax.map(lambda value: jnp.sum(x < value), x, batch_size=100)


@wrong("count_smaller", "over-budget")
def for_as_long_as_the_data_says(x):
    count = jnp.isfinite(x).sum()
    return lax.fori_loop(0, count, lambda i, n: n + (x[i] < x), jnp.zeros(len(x), int))


@wrong("count_smaller", "wrong-values", "ties")
def sorted_twice(x):
    return jnp.argsort(jnp.argsort(x))


def distances(point, points):
    return jnp.linalg.norm(points - point, axis=1)


@right("nearest_gap")
def second_smallest(points):
    return lax.map(lambda point: -lax.top_k(-distances(point, points), 2)[0][1], points)


@right("nearest_gap")
def in_batches_that_leave_a_remainder(points):
    def gap(row):
        return distances(points[row], points).at[row].set(jnp.inf).min()

    return lax.map(gap, jnp.arange(len(points)), batch_size=50)


@wrong("nearest_gap", "over-budget", "all-at-once")
def mapped_all_at_once(points):
    return jax.vmap(lambda point: jnp.sort(distances(point, points))[1])(points)


@wrong("nearest_gap", "wrong-values", "twins")
def every_zero_left_out(points):
    def gap(point):
        found = distances(point, points)
        return found.min(where=found > 0, initial=jnp.inf)

    return lax.map(gap, points)
