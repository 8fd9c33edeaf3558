"""Choose a guard against dividing by zero; see what it does to a signal at each scale."""

from collections.abc import Callable, Iterator

import jax
import jax.numpy as jnp
import numpy as np
from jaxcourse.pictures.kit import Choice, Picture, Say, Slider, caption, code, marked, row

FLOAT32 = np.finfo(np.float32)
DIVISORS: dict[str, Callable[[jax.Array], jax.Array]] = {
    "peak": lambda peak: peak,
    "peak + eps": lambda peak: peak + FLOAT32.eps,
    "peak + 1e-12": lambda peak: peak + 1e-12,
    "peak + tiny": lambda peak: peak + FLOAT32.tiny,
    "where(peak > 0, peak, 1)": lambda peak: jnp.where(peak > 0, peak, 1),
}
PEAKS = ["1", "1e-5", "1e-7", "1e-11", "1e-37", "0"]


def _short(values: jax.Array) -> list[str]:
    return [f"{value:.2g}".replace("e-0", "e-") for value in values.tolist()]


def draw(say: Say, divisor: str, peak: str) -> Iterator[str]:
    peaks = jnp.array([float(each) for each in PEAKS], jnp.float32)
    signals = peaks[:, None] * jnp.array([0.5, 1.0, 0.2], jnp.float32)
    results = jax.vmap(lambda x: x / DIVISORS[divisor](jnp.abs(x).max()))(signals)
    found = jnp.abs(results).max(axis=1).round(2)
    wrong = np.flatnonzero(~np.isclose(found, peaks > 0))
    chosen = PEAKS.index(peak)

    yield code(f"peak = abs(x).max()\ny = x / ({divisor})")
    yield row(say("input"), _short(signals[chosen]))
    spoilt = range(signals.shape[1]) if chosen in wrong else ()
    yield row(say("result"), _short(results[chosen].round(2)), marked("wrong", spoilt))
    yield row(say("peaks"), PEAKS, marked("selected", [chosen]))
    yield row(say("results"), _short(found), marked("selected", [chosen]) | marked("wrong", wrong))
    if peak == "0":
        yield caption(say("undefined" if chosen in wrong else "silent"))
    else:
        yield caption(say("biased" if chosen in wrong else "exact", found=_short(found)[chosen]))


PICTURE = Picture(
    "11_numerics",
    [Choice("divisor", list(DIVISORS), start=1), Slider("peak", PEAKS, start=2)],
    draw,
)
