"""The one step that runs beside the learner's code: tracing an answer into programs."""

import inspect
import json
import linecache
import pkgutil
from collections.abc import Mapping, Sequence
from contextlib import nullcontext, redirect_stdout
from dataclasses import replace
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import export, jit

from jaxcourse import _jax, trees
from jaxcourse.analysis import clues, inspection
from jaxcourse.analysis.graph import Graph
from jaxcourse.analysis.probes import probed
from jaxcourse.checking import described, settings
from jaxcourse.checking.reply import Outcome, Reply
from jaxcourse.checking.starters import is_untouched
from jaxcourse.diagnosis import frames
from jaxcourse.diagnosis.explanation import Fault
from jaxcourse.specs.probes import Refused, returned
from jaxcourse.streams import Discarded

PLATFORMS = ("cpu", "cuda", "tpu")


def _namespace(answer: Any) -> Mapping[str, Any]:
    return getattr(inspect.unwrap(getattr(answer, "func", answer)), "__globals__", {})


def is_source(address: str | None) -> bool:
    """An instructor's probe travels as its source, and the course's own as a name."""
    return bool(address and address.startswith("def "))


def resolve(address: str) -> Any:
    if not is_source(address):
        return pkgutil.resolve_name(address)
    name = address[4 : address.index("(")]
    scope: dict[str, Any] = {"jax": jax, "jnp": jnp, "np": np}
    source, filename = f"from __future__ import annotations\n{address}", f"<probe {name}>"
    linecache.cache[filename] = (len(source), None, source.splitlines(True), filename)
    exec(compile(source, filename, "exec"), scope)
    return scope[name]


def _is_unchanged(args: Any, layout: trees.Layout, leaves: list[Any]) -> bool:
    try:
        layout_now, leaves_now = trees.flatten(args)
    except trees.UnsupportedLeaf:
        return False
    return layout_now == layout and list(map(id, leaves_now)) == list(map(id, leaves))


def _as_output(leaf: Any) -> jax.Array:
    is_key = jax.dtypes.issubdtype(jnp.result_type(leaf), jax.dtypes.prng_key)
    return jax.random.key_data(leaf) if is_key else jnp.asarray(leaf)


def _with_probes(program: Any, shapes: Sequence[Any], for_nans: bool) -> Outcome:
    traced = inspection.inspect(program, shapes)
    if not (probes := inspection.probes(traced.graph, for_nans)):
        return Outcome(findings=traced.faults)
    controls = [jax.ShapeDtypeStruct(shape, np.int32) for shape in ([len(probes) + 1], ())]
    exporting = export.export(jit(probed(traced.graph, probes)), platforms=PLATFORMS)
    suspicions = [probe.suspicion for probe in probes]
    return Outcome(
        None, exporting(*controls, *shapes), findings=traced.faults, suspicions=suspicions
    )


def _export(function: Any, order: Mapping[str, Any], namespace: Mapping[str, Any]) -> Outcome:
    output_layout: trees.Layout = {}

    def program(*inputs: jax.Array) -> list[jax.Array]:
        args = trees.unflatten(
            order["layout"], inputs, as_key=jax.random.wrap_key_data, namespace=namespace
        )
        before = trees.flatten(args)
        result = function(*args, **order["static"])
        if not _is_unchanged(args, *before):
            raise Refused("mutated-input")
        layout, leaves = returned(result)
        output_layout.update(layout)
        return [_as_output(leaf) for leaf in leaves]

    shapes = [jax.ShapeDtypeStruct(tuple(shape), dtype) for shape, dtype in order["shapes"]]
    if "review" in order:
        return _with_probes(program, shapes, **order["review"])
    jitted = jit(program)
    jaxpr = jitted.trace(*shapes).jaxpr
    if _jax.has_leaked_tracer(jaxpr, len(shapes)):
        raise Refused("leaked-tracer")
    if "described" in order and (text := described.describe(jaxpr, order["described"]["x64"])):
        return Outcome(program=text, layout=output_layout, clue=clues.clue(Graph(jaxpr)))
    try:
        exported = export.export(jitted, platforms=PLATFORMS)(*shapes)
    except Exception as error:
        # One that a derivative's rule captured lies in an inner program, and shows only now.
        if (fault := Fault.from_error(error)).cause == "leaked-tracer":
            return Outcome(fault)
        unexplained = Fault("cannot-lower", frames.summary(error))
        return Outcome(clues.callback(Graph(jaxpr)) or unexplained)
    return Outcome(program=exported, layout=output_layout, clue=clues.clue(Graph(jaxpr)))


def _fill(answer: Any, order: Mapping[str, Any], probe: str | None) -> Outcome:
    namespace = _namespace(answer)
    static = {name: trees.as_static(value) for name, value in order["static"].items()}
    view = order["view"] and resolve(order["view"])
    if "values" in order:
        args = trees.from_data(
            order["values"], as_key=jax.random.wrap_key_data, namespace=namespace
        )
        facts = view(answer, *args, **static, **order["options"])
        return Outcome(facts=json.loads(json.dumps(facts)))
    if probe:
        answer = resolve(probe)(answer)
    with _jax.without_debug_prints():
        function = view(answer, **order["options"]) if view else answer
        return _export(function, {**order, "static": static}, namespace)


def _wrong_signature(answer: Any, calls: Sequence[tuple[int, Sequence[str]]]) -> Fault | None:
    try:
        signature = inspect.signature(answer)
    except (TypeError, ValueError):
        return None
    try:
        for count, keywords in calls:
            signature.bind(*range(count), **dict.fromkeys(keywords))
    except TypeError:
        return Fault("wrong-signature", subject=str(signature))
    return None


def _attempt(answer: Any, order: Mapping[str, Any], request: Mapping[str, Any]) -> Outcome:
    try:
        return _fill(answer, order, request["probe"])
    except Refused as refused:
        return Outcome(Fault(refused.cause, subject=refused.subject))
    except (KeyboardInterrupt, _jax.JaxChanged):
        raise
    except BaseException as error:
        fault = Fault.from_error(error)
        if type(error) is NotImplementedError and not error.args:
            fault = replace(fault, cause="not-started")
        # Asked only after a failure, since a probe is free to call the answer in its own way.
        return Outcome(_wrong_signature(answer, request["calls"]) or fault)


def exported_from(description: str) -> export.Exported:
    function, shapes, x64 = described.restore(description)
    with settings.pinned(x64), _jax.without_source_locations():
        return export.export(jit(function), platforms=PLATFORMS)(*shapes)


def trace(answer: Any, request: Mapping[str, Any]) -> Reply:
    """Fill every order of the request. The answer's faults come back as data.

    If the request is for `described` programs, those that can be described are not exported.
    """
    if answer is Ellipsis:
        return Reply(fault=Fault("not-started"))
    if not callable(answer):
        return Reply(fault=Fault("not-a-function", subject=type(answer).__name__))
    orders: list[Outcome] = []
    wishes = {"described": {"x64": request["x64"]}} if request.get("described") else {}
    with settings.pinned(request["x64"]), settings.fresh_traces():
        for order in request["orders"]:
            # A learner who prints while debugging sees it once, not once for each shape.
            with redirect_stdout(Discarded()) if orders or "review" in order else nullcontext():
                orders.append(_attempt(answer, order | wishes, request))
    untouched = is_untouched(answer, request["name"], request["starter"], _namespace(answer))
    return Reply(orders, untouched=untouched)
