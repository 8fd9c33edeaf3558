"""JAX's settings during a check, whatever the learner left on."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import jax

from jaxcourse import _jax

# Context managers, not config.update: they also override a `with` block around the check.
_PINNED = {
    "check_tracer_leaks": False,
    "debug_infs": False,
    "debug_key_reuse": False,
    "debug_nans": False,
    # Accelerators multiply float32 matrices at lower precision unless told otherwise.
    "default_matmul_precision": "highest",
    "default_prng_impl": "threefry2x32",
    "disable_jit": False,
    "legacy_prng_key": "allow",
    "log_compiles": False,
    "no_tracing": False,
    "numpy_dtype_promotion": "standard",
    "numpy_rank_promotion": "allow",
    "threefry_partitionable": True,
    "transfer_guard": "allow",
}


@contextmanager
def pinned(x64: bool = False) -> Iterator[None]:
    with ExitStack() as stack:
        for name, value in _PINNED.items():
            stack.enter_context(getattr(jax, name)(value))
        stack.enter_context(_jax.enable_x64(x64))
        yield


@contextmanager
def fresh_traces() -> Iterator[None]:
    """Trace the learner's code as it is now, into programs that carry no source locations.

    JAX's caches would hide a redefined helper. They are cleared again afterwards, since what was
    traced here has lost its debug prints.
    """
    jax.clear_caches()
    try:
        with _jax.without_source_locations():
            yield
    finally:
        jax.clear_caches()
