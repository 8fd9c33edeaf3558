"""Every private or version-dependent use of JAX, each with a self-test.

A hook that JAX has stopped calling raises nothing, and a wrong answer would pass. So each hook's
self-test also runs before its first use.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import cache, partial, wraps
from importlib import import_module
from operator import attrgetter
from typing import Any, ParamSpec, TypeVar

import jax
import jax.numpy as jnp
import numpy as np

# Bound now: a learner may replace `jax.jit` later.
from jax import export, jit, lax, make_jaxpr

P = ParamSpec("P")
T = TypeVar("T")

_COMPILE_EVENT = "/jax/core/compile/backend_compile_duration"
# Handing a value to JAX compiles one of these on some versions, and nothing on others.
_TRANSFERS = ("stage", "convert_element_type")
_LOCATIONS = "jax_traceback_in_locations_limit"
# A check runs on a few numbers, so optimising its machine code costs far more than it saves.
_UNOPTIMISED = {"xla_backend_optimization_level": 0, "xla_cpu_parallel_codegen_split_count": 1}
# The first that this version of XLA knows is used.
_QUICK_ON_A_CPU = [_UNOPTIMISED | {"xla_cpu_use_fusion_emitters": False}, _UNOPTIMISED]
# The primitives that can be watched: where each stands in `lax`, and a call that uses it.
_WATCHABLE: dict[str, tuple[str, Callable[[Any], Any]]] = {
    "sort": ("sort_p", jnp.sort),
    "top_k": ("top_k_p", partial(lax.top_k, k=1)),
    "svd": ("linalg.svd_p", jnp.linalg.svd),
    "eigh": ("linalg.eigh_p", jnp.linalg.eigh),
}
_SAMPLE = np.eye(2, dtype=np.float32)
_self_tests: dict[str, Callable[[], None]] = {}
_counters: list[list[str]] = []


class JaxChanged(RuntimeError):
    """The installed JAX does not behave as the checker needs."""


def _tested(
    works: Callable[[Any], Any], hook: bool = False
) -> Callable[[Callable[P, T]], Callable[P, T]]:
    """Register `works(function)` as a function's self-test."""

    def register(function: Callable[P, T]) -> Callable[P, T]:
        @cache
        def self_test() -> None:
            failure = f"jaxcourse's {function.__name__} does not work on JAX {jax.__version__}"
            try:
                passed = works(function)
            except Exception as error:
                raise JaxChanged(f"{failure}: {type(error).__name__}: {error}") from error
            if not passed:
                raise JaxChanged(failure)

        @wraps(function)
        def guarded(*args: P.args, **kwargs: P.kwargs) -> T:
            self_test()
            return function(*args, **kwargs)

        _self_tests[function.__name__] = self_test
        return guarded if hook else function

    return register


def self_test() -> list[str]:
    """What does not work on the installed JAX. Call it under JAX's default settings."""
    failures = []
    for test in _self_tests.values():
        try:
            test()
        except JaxChanged as error:
            failures.append(str(error))
    return failures


def _traced(function: Callable[[Any], Any]) -> Any:
    # A new function each time, so that JAX does not answer from its cache.
    return jit(lambda x: function(x)).trace(_SAMPLE)


def _exported(function: Callable[[Any], Any]) -> Any:
    return export.export(jit(function))(_SAMPLE)


@contextmanager
def _intercepting(primitive: Any, replacement: Callable[..., Any]) -> Iterator[None]:
    """Inside, each use of the primitive calls `replacement(bind, *args, **params)`."""
    primitive.bind = partial(replacement, primitive.bind)
    try:
        yield
    finally:
        del primitive.bind


@_tested(lambda enable: enable(True)(lambda: jnp.result_type(float))() == np.float64)
def enable_x64(enabled: bool) -> AbstractContextManager[Any]:
    """JAX 0.7.2 has it only under `experimental`, and later versions only at the top."""
    home = import_module("jax" if hasattr(jax, "enable_x64") else "jax.experimental")
    return home.enable_x64(enabled)


@_tested(lambda hidden: __file__ not in hidden()(_exported)(lambda x: -x).mlir_module())
@contextmanager
def without_source_locations() -> Iterator[None]:
    """Inside, two answers that compute alike export the same program."""
    before = getattr(jax.config, _LOCATIONS)
    jax.config.update(_LOCATIONS, 0)
    try:
        yield
    finally:
        jax.config.update(_LOCATIONS, before)


def _prints(x: Any) -> None:
    jax.debug.print("{}", x)
    jax.debug.callback(print, x)


@_tested(lambda silenced: not silenced()(_traced)(_prints).jaxpr.eqns, hook=True)
@contextmanager
def without_debug_prints() -> Iterator[None]:
    """A leftover `jax.debug.print` does no harm, but a program that has one cannot be exported."""
    debugging = import_module("jax._src.debugging")
    with ExitStack() as stack:
        for primitive in (debugging.debug_callback_p, debugging.debug_print_p):
            stack.enter_context(_intercepting(primitive, lambda *args, **params: []))
        yield


def _sets_rows(x: Any) -> Any:
    return x.at[np.array([0, 0])].set(x)


@_tested(lambda reversed_: " rev[" in str(reversed_()(_traced)(_sets_rows).jaxpr), hook=True)
@contextmanager
def scatters_reversed() -> Iterator[None]:
    """Inside, every overwriting scatter makes its writes in the opposite order."""

    def backwards(bind: Any, operand: Any, indices: Any, updates: Any, **params: Any) -> Any:
        layout = params["dimension_numbers"]
        axes = [axis for axis in range(updates.ndim) if axis not in layout.update_window_dims]
        free = [i for i in range(len(axes)) if i not in layout.scatter_indices_batching_dims]
        indices, updates = lax.rev(indices, free), lax.rev(updates, [axes[i] for i in free])
        return bind(operand, indices, updates, **params | {"indices_are_sorted": False})

    with ExitStack() as stack:
        # A jitted helper would otherwise reuse its trace in the usual order, or keep this one.
        jax.clear_caches()
        stack.callback(jax.clear_caches)
        stack.enter_context(_intercepting(lax.scatter_p, backwards))
        yield


def _sees_each(watch: Any) -> bool:
    with watch(_WATCHABLE) as used:
        make_jaxpr(lambda x: [call(x) for _, call in _WATCHABLE.values()])(_SAMPLE)
    return used == set(_WATCHABLE)


@_tested(_sees_each, hook=True)
@contextmanager
def watching(primitives: Iterable[str]) -> Iterator[set[str]]:
    """Switch `jit` off, and collect which of the named primitives are used."""
    used: set[str] = set()

    def record(name: str, bind: Any, *args: Any, **params: Any) -> Any:
        used.add(name)
        return bind(*args, **params)

    with ExitStack() as stack, jax.disable_jit():
        for name in primitives:
            primitive = attrgetter(_WATCHABLE[name][0])(lax)
            stack.enter_context(_intercepting(primitive, partial(record, name)))
        yield used


@cache
def _listen() -> None:
    def record(event: str, duration_secs: float, **kwargs: Any) -> None:
        for counter in _counters if event == _COMPILE_EVENT else ():
            name = str(kwargs.get("fun_name")).removeprefix("jit(").removesuffix(")")
            counter += [] if name in _TRANSFERS else [name]

    jax.monitoring.register_event_duration_secs_listener(record)


def _counts_one(count: Any) -> bool:
    with count() as compiled:
        jit(_sets_rows)(jax.device_put(_SAMPLE))
    return compiled == [_sets_rows.__name__]


@_tested(_counts_one, hook=True)
@contextmanager
def compilations() -> Iterator[list[str]]:
    """The names of the programs compiled inside the block, starting from empty caches.

    An operation outside `jit` is a small program too.
    """
    _listen()
    jax.clear_caches()
    _counters.append([])
    try:
        yield _counters[-1]
    finally:
        _counters.pop()


@_tested(lambda frames: __file__ in [f[0] for f in frames(_traced(lax.neg).jaxpr.eqns[0])])
def source_frames(equation: Any) -> list[tuple[str, int, str]]:
    """The file, line and function of each call that led to an equation, innermost first."""
    frames = getattr(equation.source_info.traceback, "frames", ())
    return [(frame.file_name, frame.line_num, frame.function_name) for frame in frames]


def _finds_a_leak(has_leak: Any) -> bool:
    kept: list[Any] = []
    _traced(kept.append)
    return has_leak(_traced(lambda x: x + kept[0]).jaxpr, 1) and not has_leak(_traced(abs).jaxpr, 1)


@_tested(_finds_a_leak)
def has_leaked_tracer(closed: Any, inputs: int) -> bool:
    """A tracer from a finished trace becomes a constant or an extra input, by version."""
    constants = (isinstance(each, jax.core.Tracer) for each in closed.consts)
    return len(closed.in_avals) > inputs or any(constants)


@_tested(lambda on_cpu: on_cpu()(jax.devices)("tpu")[0].platform == "cpu")
@contextmanager
def every_platform_as_the_cpu() -> Iterator[None]:
    """Inside, code that asks for a GPU or a TPU gets the CPU."""
    bridge: Any = import_module("jax._src.xla_bridge")
    real, cpu = bridge._get_backend_uncached, bridge.get_backend("cpu")
    bridge._get_backend_uncached = lambda platform=None: cpu
    bridge.get_backend.cache_clear()
    try:
        yield
    finally:
        bridge._get_backend_uncached = real
        bridge.get_backend.cache_clear()


@cache
def load_lapack() -> None:
    """JAX 0.7.2 loads it only on lowering, so a program from elsewhere would crash without this.

    See https://github.com/jax-ml/jax/issues/29610. The grader's self-test covers it.
    """
    _traced(jnp.linalg.cholesky).lower()


def mlir() -> Any:
    """MLIR's Python bindings."""
    return import_module("jax.extend.mlir.ir")


@_tested(lambda parse: "stablehlo.negate" in str(parse(_exported(lax.neg).mlir_module())))
def parse_module(stablehlo: str) -> Any:
    return mlir().Module.parse(stablehlo, import_module("jax.interpreters.mlir").make_ir_context())


@_tested(lambda key: len({key(_exported(f)) for f in (lax.neg, lax.abs)}) == 2)
def program_key(program: Any) -> tuple[Any, ...]:
    """Equal only for exported programs that compute the same."""
    return program.mlir_module_serialized, program.module_kept_var_idx, program.in_avals


@_tested(lambda build: build(_traced(lax.neg).lower(), jax.devices()[0])(_SAMPLE)[0, 0] == -1)
def compile_quickly(lowered: Any, device: Any) -> Any:
    for options in _QUICK_ON_A_CPU if device.platform == "cpu" else ():
        try:
            return lowered.compile(options)
        except jax.errors.JaxRuntimeError as error:
            if "No such compile option" not in str(error):
                raise
    return lowered.compile()
