"""Choose a collective and a device, and see whose values reach it."""

from collections.abc import Callable, Iterator

import jax
import jax.numpy as jnp
from jax import lax
from jaxcourse.pictures.kit import Choice, Picture, Say, Slider, arrows, caption, code, marked, row

VALUES = [4, 8, 16, 12]
DEVICES = range(len(VALUES))
ONWARDS = [(i, (i + 1) % len(VALUES)) for i in DEVICES]
COLLECTIVES: dict[str, Callable[..., jax.Array]] = {
    "psum": lax.psum,
    "pmean": lax.pmean,
    "pmax": lax.pmax,
    "all_gather": lambda value, axis: lax.all_gather(value, axis),
    "ppermute": lambda value, axis: lax.ppermute(value, axis, ONWARDS),
}


def draw(say: Say, collective: str, device: int) -> Iterator[str]:
    call = COLLECTIVES[collective]
    results = jax.vmap(lambda v: call(v, "devices"), axis_name="devices")(jnp.array(VALUES))
    is_direct = collective == "ppermute"
    links = ONWARDS if is_direct else [(sender, device) for sender in DEVICES]
    incoming = [link for link in links if link[1] == device]
    senders = [sender for sender, _ in incoming]
    pairs = f",\n    {ONWARDS}" * is_direct
    yield code(f'lax.{collective}(value, "devices"{pairs})')
    yield row(say("before"), VALUES, marked("selected", senders), ruler=True)
    yield arrows(incoming, faded=[link for link in links if link not in incoming])
    if collective == "all_gather":
        yield row(say("after"), ["[…]"] * len(VALUES), marked("changed", [device]))
        yield row(say("holds", device=device), results[device].tolist())
    else:
        yield row(say("after"), results.tolist(), marked("changed", [device]))
    key = collective if collective in ("all_gather", "ppermute") else "reduced"
    yield caption(say(key, device=device, sender=senders[0]))


PICTURE = Picture(
    "20_devices",
    [Choice("collective", list(COLLECTIVES)), Slider("device", DEVICES, start=1)],
    draw,
)
