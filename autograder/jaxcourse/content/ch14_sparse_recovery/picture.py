"""Choose how many measurements there are, and go through the rounds of matching pursuit."""

from collections.abc import Iterator

import jax.numpy as jnp
import numpy as np
from jaxcourse.pictures.kit import Picture, Say, Slider, caption, marked, row

# With these weights every round has a clear winner, and five measurements are the fewest that do.
WEIGHTS = np.array(
    [
        [3, -2, -2, 0, 3, -3, -2],
        [0, -2, -1, -1, -3, -3, -3],
        [1, 3, 3, 1, 3, 0, 0],
        [1, -1, -2, 1, -1, 0, -3],
        [-2, -3, 1, 2, 3, 2, 3],
        [-3, 2, -1, 1, -3, -2, 0],
    ]
)
SIGNAL = np.array([0.0, 3.0, 0.0, 0.0, -2.0, 0.0, 1.0])
SLOTS, K = 4, 3


def _shown(values: object) -> np.ndarray:
    # Adding zero turns a rounded -0.0 into 0.0.
    return np.round(np.asarray(values, float), 1) + 0.0


def draw(say: Say, m: int, rounds: int) -> Iterator[str]:
    rows, n = WEIGHTS.shape
    a = jnp.where(jnp.arange(rows)[:, None] < m, WEIGHTS / np.sqrt(m), 0.0)
    y = a @ SIGNAL
    support, x, scores = jnp.full(SLOTS, n), jnp.zeros(n), jnp.zeros(n)
    for slot in range(rounds):
        scores = jnp.abs(a.T @ (y - a @ x))
        support = support.at[slot].set(jnp.argmax(scores))
        columns = a.at[:, support].get(mode="fill", fill_value=0)
        x = x.at[support].set(jnp.linalg.lstsq(columns, y)[0], mode="drop")

    chosen = support.tolist()[:rounds]
    mistaken = [i for i in chosen if not SIGNAL[i]]
    slots = marked("faded", range(rounds, SLOTS)) | marked("changed", range(rounds)[-1:])
    yield row(say("signal"), SIGNAL, ruler=True)
    yield row(say("scores"), _shown(scores) if rounds else [""] * n, marked("changed", chosen[-1:]))
    yield row(say("estimate"), _shown(x), marked("selected", chosen) | marked("wrong", mistaken))
    yield row(say("support"), support.tolist(), slots)
    yield row(say("residual"), _shown(y - a @ x), marked("faded", range(m, rows)))
    if rounds < K:
        yield caption(say("going", used=rounds, slots=SLOTS, m=m, rows=rows))
    else:
        yield caption(say("missed" if mistaken else "recovered", m=m))


PICTURE = Picture(
    "14_sparse_recovery",
    [Slider("m", [3, 4, 5, 6], start=2), Slider("rounds", range(K + 1), start=1)],
    draw,
)
