"""What passes chapter 20 under `vmap` gives the same under `shard_map`, on simulated devices."""

import os
import subprocess
import sys

import jax
import jaxcourse
import numpy as np
from coursework import calls, solution
from jax.sharding import AxisType
from jax.sharding import PartitionSpec as P
from jaxcourse.content import registry

CHAPTER = "20_devices"
IN_AXES = {"add_noise": (None, 0), "parallel_update": (None, 0, 0, None)}


def on_a_mesh(answer, in_axes, args):
    count = len(jax.tree.leaves(args[in_axes.index(0)])[0])
    mesh = jax.make_mesh((count,), ("devices",), (AxisType.Auto,))

    def on_its_row(*blocks):
        pairs = zip(blocks, in_axes, strict=True)
        own = (b if axis is None else jax.tree.map(lambda x: x[0], b) for b, axis in pairs)
        return jax.tree.map(lambda x: x[None], answer(*own))

    specs = tuple(P() if axis is None else P("devices") for axis in in_axes)
    return jax.shard_map(on_its_row, mesh=mesh, in_specs=specs, out_specs=P("devices"))


def compare_all():
    for exercise in registry.chapter(CHAPTER).exercises:
        answer, compiled = solution(exercise), {}
        for mapped, args in calls(exercise, answer):
            in_axes = IN_AXES.get(exercise.name, (0,) * len(args))
            shapes = tuple(leaf.shape for leaf in jax.tree.leaves(args))
            both = compiled.setdefault(
                shapes, (jax.jit(on_a_mesh(answer, in_axes, args)), jax.jit(mapped))
            )
            results = (jax.tree.leaves(each(*args)) for each in both)
            for sharded, batched in zip(*results, strict=True):
                np.testing.assert_allclose(sharded, batched, rtol=1e-5, atol=1e-6)
        print(exercise.name)


def test_every_solution():
    """In a process of its own, since the number of devices is fixed when JAX starts."""
    environment = {"PYTHONPATH": os.pathsep.join(sys.path)}
    line = [sys.executable, __file__]
    done = subprocess.run(line, env=os.environ | environment, capture_output=True, text=True)
    names = [each.name for each in registry.chapter(CHAPTER).exercises]
    assert done.stdout.splitlines()[-len(names) :] == names, done.stderr[-3000:]
    assert "restart" not in done.stdout


if __name__ == "__main__":
    # Twice, as when a reader runs the first cell again.
    for _ in range(2):
        jaxcourse.setup(chapter=CHAPTER)
    compare_all()
