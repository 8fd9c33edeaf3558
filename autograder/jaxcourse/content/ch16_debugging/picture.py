"""Run a faulty simulation for more or fewer weeks, and see how late each test notices."""

from collections.abc import Iterator

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax
from jaxcourse.pictures.kit import Choice, Picture, Say, Slider, caption, marked, row

QUOTAS = [10, 30, 2, 5, 34, 3, 3]
START = 40.0


def _history(weeks: int, *, faulty: bool) -> np.ndarray:
    def week(stock: jax.Array, quota: jax.Array) -> tuple[jax.Array, jax.Array]:
        stock = stock + 0.2 * stock * jnp.log(100 / stock)
        stock = jnp.where((stock if faulty else stock - quota) >= 20, stock - quota, stock)
        return stock, stock

    return np.asarray(lax.scan(week, jnp.float32(START), jnp.array(QUOTAS))[1])[:weeks].round()


def draw(say: Say, test: str, weeks: int) -> Iterator[str]:
    port, original = (_history(weeks, faulty=faulty) for faulty in (True, False))
    alarms = {"nan": np.isnan(port), "negative": port < 0, "compare": port != original}
    noticed, cause = (np.flatnonzero(alarms[name])[:1] for name in (test, "compare"))
    yield row(say("quotas"), QUOTAS[:weeks], ruler=True)
    yield row(say("port"), port, marked("wrong", noticed))
    if test == "compare":
        yield row(say("original"), original, marked("selected", noticed))
    if not len(noticed):
        yield caption(say("missed" if len(cause) else "right"))
    elif late := int(noticed[0] - cause[0]):
        yield caption(say("late", week=int(noticed[0]), late=late))
    else:
        yield caption(say("found", week=int(noticed[0])))


PICTURE = Picture(
    "16_debugging",
    [
        Choice("test", ["nan", "negative", "compare"], worded=True),
        Slider("weeks", range(1, len(QUOTAS) + 1), start=len(QUOTAS) - 1),
    ],
    draw,
)
