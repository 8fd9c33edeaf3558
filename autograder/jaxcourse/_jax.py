"""Every private or version-dependent use of JAX, each with a self-test.

A hook that JAX has stopped calling raises nothing, and a wrong answer would pass. So each hook's
self-test also runs before its first use.
"""

import inspect
import re
import sys
import traceback
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from dataclasses import dataclass
from functools import cache, partial, wraps
from importlib import import_module
from itertools import count, takewhile
from operator import attrgetter
from types import CodeType
from typing import Any, ParamSpec, TypeVar

import jax
import jax.numpy as jnp
import numpy as np

# Bound now: a learner may replace `jax.jit` later.
from jax import export, jit, lax, make_jaxpr
from jax.ad_checkpoint import checkpoint_name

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
# The names of the inner functions that the transformations return.
_TRANSFORMED = {
    "vmap_f": "vmap",
    "grad_f": "grad",
    "grad_f_aux": "grad",
    "value_and_grad_f": "value_and_grad",
}
_BEGINS_A_TRACE = ("trace_to_jaxpr", "trace_to_jaxpr_dynamic")
_USUAL_CONTEXT = r"compute_\w+=None, (jax_)?threefry_partitionable=True"
_MARK = "jaxcourse"
_numbers = count()
_SAMPLE = np.eye(2, dtype=np.float32)
_self_tests: dict[str, Callable[[], None]] = {}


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


def _promises_falsely(x: Any) -> Any:
    return x.at[np.array([0, 0])].add(1, unique_indices=True)


@_tested(lambda held: " nan" in str(held()(_traced)(_promises_falsely).jaxpr), hook=True)
@contextmanager
def promises_held_to() -> Iterator[None]:
    """Inside, an entry that is written twice under `unique_indices=True` is spoilt."""

    def spoiling(bind: Any, operand: Any, indices: Any, updates: Any, **params: Any) -> Any:
        result = bind(operand, indices, updates, **params | {"unique_indices": False})
        if not params["unique_indices"]:
            return result
        zeros, ones = jnp.zeros(operand.shape, int), jnp.ones(updates.shape, int)
        writes = lax.scatter_add(
            zeros, indices, ones, params["dimension_numbers"], mode=params["mode"]
        )
        spoilt = jnp.nan if jnp.issubdtype(result.dtype, jnp.inexact) else ~result
        return jnp.where(writes > 1, spoilt, result)

    with ExitStack() as stack:
        jax.clear_caches()
        stack.callback(jax.clear_caches)
        for name in ("", "_add", "_sub", "_mul", "_min", "_max"):
            stack.enter_context(_intercepting(getattr(lax, f"scatter{name}_p"), spoiling))
        yield


def _sends_to_one(x: Any) -> Any:
    return jax.vmap(lambda row: lax.ppermute(row, "i", [(0, 1)]), axis_name="i")(x)


@_tested(lambda allowed: allowed()(_sends_to_one)(_SAMPLE).tolist() == [[0, 0], [1, 0]])
@contextmanager
def partial_permutations() -> Iterator[None]:
    """Inside, `ppermute` may leave devices out under `vmap`, as on real ones. They get zeros."""

    def completed(bind: Any, *values: Any, axis_name: Any, perm: Any) -> Any:
        devices = set(range(lax.axis_size(axis_name)))
        silent, unserved = (sorted(devices - {pair[side] for pair in perm}) for side in (0, 1))
        whole = (*perm, *zip(silent, unserved, strict=False))
        moved = bind(*values, axis_name=axis_name, perm=whole)
        is_unserved = jnp.isin(lax.axis_index(axis_name), np.array(unserved, int))
        return jax.tree.map(lambda x: jnp.where(is_unserved, jnp.zeros_like(x), x), moved)

    with _intercepting(import_module("jax._src.lax.parallel").ppermute_p, completed):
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


@dataclass(frozen=True)
class JitCall:
    """What `jit` looks a program up by. `structure` outlines the call, as in ``([*, *], by=*)``."""

    function: Any
    structure: str
    arrays: dict[str, Any]
    static: dict[str, Any]


@dataclass(frozen=True)
class Compiled:
    """`call` is None for a program that did not come from `jit`."""

    name: str
    call: JitCall | None
    stack: list[tuple[str, int]]


_recorders: dict[object, list[Compiled]] = {}
_last_calls: dict[str, JitCall] = {}


def _jit_call(function: Any, info: Any, args: Any, kwargs: Any) -> JitCall:
    own = info.fun_signature.parameters.values() if info.fun_signature else ()
    names = [each.name for each in own if each.kind <= each.POSITIONAL_OR_KEYWORD]
    names = [*names, *(f"args[{n}]" for n in range(len(names), len(args)))][: len(args)]
    given = dict(zip(names, args, strict=True)) | kwargs
    fixed = {name for n, name in enumerate(names) if {n, n - len(args)} & {*info.static_argnums}}
    fixed |= {*kwargs} & {*info.static_argnames}
    traced = {name: value for name, value in given.items() if name not in fixed}
    arrays = {
        name + jax.tree_util.keystr(path): jax.typeof(leaf)
        for name in sorted(traced)
        for path, leaf in jax.tree.leaves_with_path(traced[name])
    }
    outlines = {name: str(jax.tree.structure(value))[10:-1] for name, value in traced.items()}
    by_name = [f"{name}={outlines.pop(name)}" for name in sorted(traced) if name in kwargs]
    structure = f"({', '.join([*outlines.values(), *by_name])})"
    return JitCall(function, structure, arrays, {name: given[name] for name in sorted(fixed)})


def _noting(infer: Any, function: Any, info: Any, args: Any, kwargs: Any) -> Any:
    found = infer(function, info, args, kwargs)
    # `eval_shape` takes stand-ins that have no type. It compiles nothing.
    with suppress(TypeError):
        _last_calls[found[0].params["name"]] = _jit_call(function, info, args, kwargs)
    return found


@cache
def _listen() -> None:
    def record(event: str, duration_secs: float, **kwargs: Any) -> None:
        if not (_recorders and event == _COMPILE_EVENT):
            return
        name = str(kwargs.get("fun_name")).removeprefix("jit(").removesuffix(")")
        stack = [(f.f_code.co_filename, line) for f, line in traceback.walk_stack(None)]
        call = _last_calls.pop(name, None)
        is_own = call and not str(getattr(call.function, "__module__", "")).startswith("jax")
        for recorder in _recorders.values() if is_own or name not in _TRANSFERS else ():
            recorder.append(Compiled(name, call, stack))

    jax.monitoring.register_event_duration_secs_listener(record)


def _counts_one(record: Any) -> bool:
    with record() as compiled:
        jit(lambda x, n: x, static_argnums=1)(jax.device_put(_SAMPLE), 3)
    (only,) = compiled
    return only.call.static == {"n": 3} and only.call.arrays["x"].shape == _SAMPLE.shape


@_tested(_counts_one, hook=True)
@contextmanager
def compilations() -> Iterator[list[Compiled]]:
    """The programs compiled inside the block. An operation outside `jit` is a small one too."""
    pjit: Any = import_module("jax._src.pjit")
    _listen()
    if not _recorders:
        pjit._infer_params = partial(_noting, pjit._infer_params)
    # Blocks in two threads need not end in the order in which they began.
    compiled = _recorders.setdefault(token := object(), [])
    try:
        yield compiled
    finally:
        del _recorders[token]
        if not _recorders:
            pjit._infer_params = pjit._infer_params.args[0]
            _last_calls.clear()


def _ends_with_the_trace(frames: Any) -> bool:
    codes = [code for code, _ in frames(_traced(lax.neg).jaxpr.eqns[0])]
    return [code.co_name for code in codes if code.co_filename == __file__] == ["<lambda>"]


@_tested(_ends_with_the_trace)
def source_frames(equation: Any) -> list[tuple[CodeType, int]]:
    """The code and the offset of each call that led to an equation, innermost first.

    They end where its jaxpr's trace began: JAX may have kept that from a call elsewhere.
    """
    found = equation.source_info.traceback
    frames = zip(*found.raw_frames(), strict=True) if found else ()
    return list(takewhile(lambda frame: frame[0].co_name not in _BEGINS_A_TRACE, frames))


@_tested(lambda under: "transpose" in under(_traced(jax.grad(jnp.sum)).jaxpr.eqns[-1]))
def transformations_of(equation: Any) -> set[str]:
    """Which of "jvp", "transpose" and "vmap" were at work when the equation was made."""
    stack = equation.source_info.name_stack.stack
    return {each.name for each in stack if type(each).__name__ == "Transform"}


def _sums_rows(x: Any) -> Any:
    return lax.scan(lambda total, row: (total + row * x[0, 0], None), x[0], x)


@_tested(lambda parts: parts(_traced(_sums_rows).jaxpr.eqns[-1]) == (1, 1))
def scan_operands(equation: Any) -> tuple[int, int]:
    """How many of a scan's operands are constants, and how many of the rest are its carry."""
    if "ft_in" in equation.params:
        constants, carry, _ = equation.params["ft_in"].unpack()
        return len(constants), len(carry)
    return equation.params["num_consts"], equation.params["num_carry"]


@_tested(lambda again: again(_traced(lax.neg).jaxpr.eqns[0], [_SAMPLE])[0][0, 0] == -1)
def apply(equation: Any, operands: Sequence[Any], **changes: Any) -> list[Any]:
    """The results of an equation's operation on these operands, with some parameters changed."""
    primitive = equation.primitive
    params = primitive.get_bind_params(equation.params | changes)
    functions, params = params if isinstance(params, tuple) else ((), params)
    results = primitive.bind(*functions, *operands, **params)
    return list(results) if primitive.multiple_results else [results]


@_tested(lambda table: table()["neg"] is lax.neg_p and "random_wrap" in table())
@cache
def primitives() -> dict[str, Any]:
    """Those that JAX publishes, and the two that turn numbers into keys and back, by name."""
    modules = (lax, import_module("jax.extend.core.primitives"))
    found = [each for module in modules for each in vars(module).values()]
    with jax.default_prng_impl("threefry2x32"):
        unwrapping = make_jaxpr(lambda words: jax.random.key_data(jax.random.wrap_key_data(words)))
        found += [equation.primitive for equation in unwrapping(np.zeros(2, np.uint32)).eqns]
    return {each.name: each for each in found if isinstance(each, type(lax.neg_p))}


@_tested(lambda kind: kind() is _traced(lambda x: jax.random.key(0)).jaxpr.eqns[0].params["impl"])
def default_random_kind() -> Any:
    return import_module("jax.extend.random").threefry_prng_impl


@_tested(lambda plain: plain(_traced(jnp.sum).jaxpr.eqns[0]))
def is_plain(equation: Any) -> bool:
    """Whether it has no effect, no placement, and nothing else that its parameters do not say."""
    context, params = equation.ctx, equation.params
    shardings = (*params.get("in_shardings", ()), *params.get("out_shardings", ()))
    is_placed = any(isinstance(each, jax.sharding.Sharding) for each in shardings)
    # Its attributes differ between versions more than its printed form does.
    is_special = context.xla_metadata or not re.search(_USUAL_CONTEXT, repr(context))
    return not (equation.effects or is_placed or is_special or params.get("compiler_options_kvs"))


def _traces_twice(afresh: Any) -> bool:
    traces: list[Any] = []
    helper = jit(traces.append)
    for context in (nullcontext(), afresh(), nullcontext()):
        with context:
            _traced(helper)
    return len(traces) == 2


@_tested(_traces_twice, hook=True)
def tracing_afresh() -> AbstractContextManager[Any]:
    """Inside, jitted functions and loop bodies are traced anew. What JAX has kept stays kept."""
    metadata = import_module("jax.experimental.xla_metadata")
    return metadata.set_xla_metadata(jaxcourse_trace=next(_numbers))


class _Pullback:
    def __init__(self, pull: Any, mark: Callable[[Any], Any]) -> None:
        self._pull, self._mark = pull, mark

    def __call__(self, one: Any) -> Any:
        return self._mark(self._pull(one))

    def __getattr__(self, name: str) -> Any:
        return getattr(self._pull, name)


def _marked_vjp(vjp: Any, function: Any, *primals: Any, **options: Any) -> Any:
    caller = sys._getframe(1)
    if caller.f_code.co_name != "value_and_grad_f":
        return vjp(function, *primals, **options)
    call, scope = next(_numbers), caller.f_locals
    try:
        own = list(inspect.signature(scope["fun"]).parameters)
    except (TypeError, ValueError):
        own = []
    numbers = np.atleast_1d(scope["argnums"]).tolist()
    names = [own[n] if 0 <= n < len(own) else f"args[{n}]" for n in numbers]

    def marked(role: str, name: str, tree: Any) -> Any:
        def mark(path: Any, leaf: Any) -> Any:
            is_float = isinstance(leaf, jax.Array) and jnp.issubdtype(leaf.dtype, jnp.inexact)
            label = f"{_MARK} {role} {call} {name}{jax.tree_util.keystr(path)}"
            return checkpoint_name(leaf, label) if is_float or type(leaf) is float else leaf

        return jax.tree.map_with_path(mark, tree)

    def each_marked(role: str, trees: Any) -> tuple[Any, ...]:
        return tuple(marked(role, *pair) for pair in zip(names, trees, strict=True))

    value, pull, *aux = vjp(function, *each_marked("input", primals), **options)
    return marked("value", "", value), _Pullback(pull, partial(each_marked, "gradient")), *aux


def gradient_mark(equation: Any) -> tuple[str, int, str] | None:
    """If it is one of `gradients_marked`: its role, the number of its call, and the leaf's name."""
    label = equation.params["name"] if equation.primitive.name == "name" else ""
    if not label.startswith(_MARK):
        return None
    _, role, call, name = label.split(" ", 3)
    return role, int(call), name


def _marks_each(marked: Any) -> bool:
    with marked():
        equations = _traced(jax.grad(lambda w: w.sum())).jaxpr.eqns
    marks = [(mark[0], mark[2]) for mark in map(gradient_mark, equations) if mark]
    return marks == [("input", "w"), ("value", ""), ("gradient", "w")]


@_tested(_marks_each, hook=True)
@contextmanager
def gradients_marked() -> Iterator[None]:
    """Inside, `grad` passes its "input", "value" and "gradient" through named no-ops."""
    api = import_module("jax._src.api")
    name = "_vjp" if hasattr(api, "_vjp") else "vjp"
    real = getattr(api, name)
    setattr(api, name, partial(_marked_vjp, real))
    try:
        yield
    finally:
        setattr(api, name, real)


def _records_a_body(recording: Any) -> bool:
    with recording() as bodies:
        _traced(jax.grad(jit(lambda x: (lax.cos(x), x.sum())[1])))
    return any(equation.primitive is lax.cos_p for body in bodies for equation in body.eqns)


@_tested(_records_a_body, hook=True)
@contextmanager
def bodies_recorded() -> Iterator[list[Any]]:
    """The jaxprs of jitted functions, loops and branches, before `grad` drops their unused code."""
    primitives = import_module("jax.extend.core.primitives")
    bodies: list[Any] = []

    def recording(bind: Any, *args: Any, **params: Any) -> Any:
        found = (params.get("jaxpr"), params.get("body_jaxpr"), *params.get("branches", ()))
        bodies.extend(each for each in found if hasattr(each, "in_avals"))
        return bind(*args, **params)

    with ExitStack() as stack:
        for name in ("jit_p", "scan_p", "while_p", "cond_p"):
            stack.enter_context(_intercepting(getattr(primitives, name), recording))
        yield bodies


@_tested(lambda call: call(_traced(lax.neg).jaxpr, [_SAMPLE])[0][0, 0] == -1)
def call_jaxpr(closed: Any, inputs: Sequence[Any]) -> list[Any]:
    """Under a trace, the new equations keep the source lines of the old."""
    return import_module("jax._src.core").eval_jaxpr(closed.jaxpr, closed.consts, *inputs)


def _reads_options(read: Any) -> bool:
    mapped, sloped = read(jit(jax.vmap(abs, (1,)))), read(jax.grad(abs, has_aux=True))
    return (
        mapped[1]["in_axes"] == (1,)
        and sloped[0] == "grad"
        and sloped[1]["has_aux"]
        and sloped[1]["argnums"] == 0
    )


@_tested(_reads_options)
def transformation(function: Any) -> tuple[str, dict[str, Any]] | None:
    """Whether `vmap`, `grad` or `value_and_grad` made the function, and with which options."""
    if type(function).__name__ == "PjitFunction":
        function = function.__wrapped__
    for _ in range(2):
        if not inspect.isfunction(function):
            break
        options = dict(inspect.getclosurevars(function).nonlocals)
        if made := _TRANSFORMED.get(function.__code__.co_name):
            # `grad` is a thin wrapper round `value_and_grad`, which has its options.
            inner = transformation(options.get("value_and_grad_f"))
            return made, inner[1] if inner else options
        # JAX's traceback filter is the only wrapper round it.
        function = options.get("fun") if "traceback" in function.__code__.co_name else None
    return None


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
