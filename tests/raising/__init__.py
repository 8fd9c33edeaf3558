"""Code that raises, by the cause that explains it. Each line is a case; the labels are by a model.

`jit(f, *args)` calls a compiled `f`; the other names are defined in PRELUDE.
"""

import pytest
from coursework import run_source

from raising import miscalled, traced, unrelated

PRELUDE = """
import dataclasses, functools, math
import jax, jax.numpy as jnp, numpy as np
from jax import grad, lax, vmap
from jax.experimental import checkify
from jax.sharding import AxisType, PartitionSpec as P
from jax.test_util import check_grads

x, m, i = jnp.arange(4.0), jnp.ones((3, 4)), jnp.int32(1)
table, kept, key = np.arange(4.0), [], jax.random.key(0)
params = {"w": m, "b": 0.5}

def jit(f, *args, **options): return jax.jit(f, **options)(*args)
def assign(a, index, value): a[index] = value
def keep(v): kept.append(v * 2)
def halve(v): return lax.while_loop(lambda c: c > 1, lambda c: c / 2, v)
def step(total, v): return total + v, total
def loss(w, rows): return (rows @ w).sum()
def with_aux(w): return w.sum(), w

def move(state, push):
    place, speed = state
    return (place + speed, speed + push), place

def custom_vjp(forward, backward):
    same = jax.custom_vjp(lambda v: v)
    same.defvjp(forward, backward)
    return same

def custom_jvp(rule):
    same = jax.custom_jvp(lambda v: v)
    same.defjvp(rule)
    return same

def on_devices(f, in_specs, out_specs):
    mesh = jax.make_mesh((1,), ("d",), (AxisType.Auto,))
    return jax.shard_map(f, mesh=mesh, in_specs=in_specs, out_specs=out_specs)

class Model:
    scale = 2.0

@dataclasses.dataclass
class Config:
    size: int = 2
"""

CASES = [
    (cause, line.strip())
    for module in (traced, miscalled, unrelated)
    for cause, lines in module.RAISING.items()
    for line in lines.strip().splitlines()
]


def raised_by(source):
    if "import scipy" in source:
        pytest.importorskip("scipy", reason="the newest JAX does not bring it")
    namespace = run_source(PRELUDE, {"__name__": "__main__"})
    with pytest.raises(Exception) as caught:
        run_source(source, namespace)
    return caught.value
