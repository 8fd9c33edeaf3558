"""A call of one of JAX's functions, held against that function's signature."""

import ast
import inspect
from collections.abc import Iterator
from typing import Any

import numpy as np

from jaxcourse.diagnosis import kinds, wording
from jaxcourse.diagnosis.diagnosis import Diagnosis
from jaxcourse.diagnosis.readers.functions import usage
from jaxcourse.diagnosis.scene import Call, Part, Scene, Site, listed

_FOUND = Diagnosis("wrong-call")
# NumPy's and PyTorch's keywords, with those of JAX that do the same.
_SYNONYMS = {
    "size": ("shape",),
    "newshape": ("shape",),
    "low": ("minval",),
    "high": ("maxval",),
    "a_min": ("min",),
    "a_max": ("max",),
    "dim": ("axis",),
    "axis": ("in_axes",),
    "steps": ("length", "num"),
    "n": ("num", "length"),
    "prob": ("p",),
    "init": ("init_val",),
    "init_val": ("init",),
}
_ENTRYWISE = {"max": "maximum", "min": "minimum", "amax": "maximum", "amin": "minimum"}
# The draws whose parameters mean what NumPy's do, and how many they have.
_PARAMETERS = {"uniform": 2, "randint": 2, "bernoulli": 1}
_REDUCING = {"maximum": "max", "minimum": "min"}
_TRANSFORMATIONS = ("vmap", "grad", "value_and_grad", "jit", "jacfwd", "jacrev", "hessian")


def _is_whole(value: Any) -> bool:
    """An integer, traced or not, or a sequence of them."""
    if isinstance(value, tuple | list | range):
        return all(map(_is_whole, value))
    return value is kinds.UNKNOWN or (kinds.is_scalar(value) and not kinds.is_float(value))


def _suits(parameter: inspect.Parameter, value: Any) -> bool:
    """JAX names its parameters alike everywhere, so a name says what kind of value it takes."""
    name = parameter.name
    if value is None or value is kinds.UNKNOWN:
        return True
    if name == "dtype":
        return isinstance(value, type | str | np.dtype)
    if name == "axis":
        return _is_whole(value)
    if name in ("p", "minval", "maxval"):
        return not isinstance(value, tuple)
    # NumPy's `order` is optional. One that is required is that of a derivative or a polynomial.
    is_layout = name == "order" and parameter.default is not parameter.empty
    return not (is_layout and kinds.is_numeric(value))


def _rearranged(call: Call) -> Iterator[dict[ast.AST, str]]:
    """The call with its last few arguments in a tuple."""
    texts = [part.text for part in call.args]
    for start in range(len(texts) - 1):
        yield {call.node: call.written([*texts[:start], f"({', '.join(texts[start:])})"])}


def _as_a_draw(call: Call) -> Iterator[dict[ast.AST, str]]:
    """NumPy's draws take their parameters first and the size last; JAX's want them named."""
    assert call.signature
    names = [name for name in call.signature.parameters if name not in ("key", "shape", "dtype")]
    key, *rest = call.args
    shapes = [part for part in rest if isinstance(part.value, tuple)]
    others = [part for part in rest if part not in shapes]
    if len(shapes) < 2 and others and len(others) <= _PARAMETERS.get(call.name, 0):
        named = [f"{name}={part.text}" for name, part in zip(names, others, strict=False)]
        shape = (
            [f"shape={shapes[0].text}"] if shapes else ["shape=()"] * ("shape" not in call.keywords)
        )
        yield {call.node: call.written([key.text, *shape, *named])}


def _mended(site: Site, call: Call) -> str:
    if (twin := _ENTRYWISE.get(call.name)) and not inspect.ismethod(call.callee.value):
        entrywise = call.written(
            (part.text for part in call.args), f"{site.module('jax.numpy')}.{twin}"
        )
        return site.only_mend([{call.node: entrywise}])
    if "key" in call.bound:
        return site.only_mend(_as_a_draw(call)) if call.args else ""
    return site.only_mend(_rearranged(call))


def _unknown_keyword(site: Site, call: Call, keyword: str) -> Diagnosis:
    assert call.signature
    names = [name for name in call.signature.parameters if name not in call.bound]
    found = _FOUND.saying("no-such-keyword", call=call.callee.text, name=keyword)
    if keyword == "out":
        return _FOUND.advising("no-out")
    if keyword in ("loc", "scale") and "key" in call.bound:
        return found.advising("shift-and-scale", call=call.callee.text)
    renamed = {}
    for node in call.node.keywords:
        if node.arg and node.arg not in call.signature.parameters:
            plural = (f"{node.arg}s", f"{node.arg}s".replace("_", ""))
            new = next((n for n in (*_SYNONYMS.get(node.arg, ()), *plural) if n in names), None)
            value = site.part(node.value)
            is_bare = new == "shape" and type(value.value) is int
            renamed[node] = new and f"{new}={f'({value.text},)' if is_bare else value.text}"
    found = found.advising("usage", usage=usage(call))
    complete = {node: text for node, text in renamed.items() if text}
    return found.mending(site.mended(complete)) if complete and complete == renamed else found


def _misplaced(site: Site, call: Call, name: str, part: Part) -> Diagnosis:
    found = _FOUND.saying("taken-as", call=call.callee.text, part=part, name=name)
    if name == "axis" and call.name in _ENTRYWISE:
        found = found.advising("entrywise", name=call.name, twin=_ENTRYWISE[call.name])
    return found.advising("usage", usage=usage(call)).mending(_mended(site, call))


def applied_too_soon(scene: Scene) -> Diagnosis | None:
    """`grad(f, x)` for `grad(f)(x)`."""
    site = scene.here
    if not (site and (call := site.call) and call.name in _TRANSFORMATIONS and call.args[1:]):
        return None
    given = call.args[1].value
    if not (kinds.is_array(given) or kinds.holds_jax(given) or kinds.is_float(given)):
        return None
    function, *arrays = (part.text for part in call.args)
    mended = site.mended({call.node: f"{call.written([function])}({', '.join(arrays)})"})
    found = Diagnosis("vmap-axes" if call.name == "vmap" else "wrong-call", mended=mended)
    return found.advising("returns-a-function", call=call.callee.text)


def against_the_signature(scene: Scene) -> Diagnosis | None:
    site = scene.here
    if not (site and (call := site.call) and call.signature):
        return None
    open_ended = any(p.kind is p.VAR_KEYWORD for p in call.signature.parameters.values())
    for keyword in call.keywords:
        if (keyword == "out" and call.keywords["out"].value is not None) or not (
            open_ended or keyword in call.signature.parameters
        ):
            return _unknown_keyword(site, call, keyword)
    if scene.says(rf"TypeError: [\w.]*{call.name}\(\) (takes|missing|got) "):
        found = _FOUND.saying("arguments-do-not-fit", call=call.callee.text)
        found = found.advising("usage", usage=usage(call))
        if call.name in _REDUCING and len(call.args) == 1:
            return _FOUND.advising("entrywise", name=_REDUCING[call.name], twin=call.name)
        if call.name in ("while_loop", "fori_loop") and len(call.args) > len(call.bound):
            found = found.saying("one-carry")
        return found.mending(_mended(site, call))
    for name, part in call.bound.items():
        is_bound = name == "axis" and call.name in _ENTRYWISE and kinds.is_float(part.value)
        if is_bound or not _suits(call.signature.parameters[name], part.value):
            return _misplaced(site, call, name, part)
    if call.name == "where" and len(call.args) == 2:
        return _FOUND.advising("both-choices")
    return None


def options(scene: Scene) -> Diagnosis | None:
    """An option of `jit` or `grad` that has names where it needs numbers, or the reverse."""
    site = scene.here
    if not (site and (call := site.call) and call.name):
        return None
    for name, part in call.keywords.items():
        values = kinds.children(part.value) or [part.value]
        wrong = {"argnums": str, "argnames": int}.get(name.rpartition("_")[2])
        if wrong and any(type(value) is wrong for value in values):
            found = Diagnosis("grad-options" if name == "argnums" else "jit-options")
            return found.saying(f"{name.rpartition('_')[2]}-kind", name=name, part=part.quoted)
    return None


def refused(scene: Scene) -> Diagnosis | None:
    """The last resort: an array function raised, and we can at least say what it was given."""
    site = scene.here
    if not (site and (call := site.call) and call.signature and call.parts):
        return None
    if not isinstance(scene.error, TypeError | ValueError | NotImplementedError | IndexError):
        return None
    if scene.says(wording.NEEDS_A_VALUE):
        return None
    takes_code = any(kinds.is_function(part.value) for part in call.parts)
    if takes_code or not kinds.is_array_function(call.callee.value):
        return None
    found = _FOUND.saying("refused", call=call.callee.text, parts=listed(call.parts))
    return found.advising("usage", usage=usage(call))
