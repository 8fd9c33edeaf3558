"""Which of the options of `grad` and `jit`, or which rule of a custom derivative, is at fault."""

import ast
import difflib
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from jaxcourse.diagnosis import kinds
from jaxcourse.diagnosis.diagnosis import Diagnosis
from jaxcourse.diagnosis.scene import Scene, Site, listed, signature_of
from jaxcourse.diagnosis.source import parameters
from jaxcourse.diagnosis.transformed import transformation_of

# For each cause, the advice that goes with each of JAX's complaints. It may quote a named group.
_SENTENCES = {
    "grad-options": {
        "aux output": "aux-pair",
        "respect to argnums": "argnums-count",
        "must be tuples or lists": "jvp-tuples",
        "primal and tangent|primal shape": "jvp-tangents",
        "(?i)vjp function": "vjp-cotangent",
        "complex": "complex-output",
    },
    "grad-of-non-scalar": {r"Output was [({]": "aux-wanted", "Output was None": "returns-none"},
    "unhashable-static-argument": {"ArrayImpl|ndarray": "static-array"},
    "traced-size": {"fill_value argument": "static-fill"},
    "item-assignment": {"inplace": "not-in-place"},
    "custom-derivative": {
        "VJP bwd": "backward-rule",
        "VJP fwd": "forward-rule",
        "Custom JVP": "jvp-rule",
        "No (JVP|VJP) defined": "no-rule",
        "forward-mode": "reverse-only",
        "callbacks do not|Differentiation rule": "no-slope",
        "closed-over": "closed-over",
    },
    "non-scalar-predicate": {
        r"is None|PyTreeDef|Pred type|\((?!bool)\w+\[\]": "test-is-no-boolean",
        "cond_fun must return": "test-is-an-array",
    },
    "dtype-mismatch": {
        r": (and|or|not|xor) does not accept": "logic-on-floats",
        r"does not accept dtype bool": "arithmetic-on-booleans",
        "Overflow": "too-large",
        "negative powers": "negative-power",
        "TypePromotion": "strict-promotion",
    },
    "carry-mismatch": {
        r"manual ax\w+ (types )?do not match": "carry-varies",
        "dtypes do not match": "carry-dtype",
        "shapes do not match": "carry-shape",
        r"is a \w+ of length (?P<old>\d+) but .*? of length (?P<new>\d+)": "carry-length",
        "pytree structure": "carry-structure",
    },
    "branch-mismatch": {
        r"at path (?P<path>\S+) has type .*?the dtypes do not": "branch-dtype",
        r"at path (?P<path>\S+) has type .*?the shapes do not": "branch-shape",
        "None": "branch-returns-none",
    },
    "leaked-tracer": {
        "nondiff_argnums": "traced-nondiff",
        "No constant handler|reached lowering as a constant|closes over this": "rule-captures",
    },
    "key-reused": {"repeatedly executed": "key-in-a-loop"},
    "non-array-argument": {r"at path self\b": "jitted-method"},
    "array-as-scalar": {"unhashable": "no-dict-key", "Shapes must be": "array-as-shape"},
}


def _own_parameters(site: Site) -> list[str]:
    """Those of the function that is being jitted, by a call or by a decorator."""
    around = (node for node in site.source.around(site.node) if isinstance(node, ast.FunctionDef))
    decorated = next(around, None)
    if decorated and site.node.lineno <= decorated.lineno:
        return [each.arg for each in (*parameters(decorated), *decorated.args.kwonlyargs)]
    function = site.call and site.call.bound.get("fun")
    signature = signature_of(function.value) if function and function.known else None
    return list(signature.parameters) if signature else []


def _jit(found: Diagnosis, scene: Scene, site: Site) -> Diagnosis:
    if not (names := _own_parameters(site)):
        return found
    found = found.saying(
        "own-parameters", names=", ".join(f"`{name}` ({n})" for n, name in enumerate(names))
    )
    wrong = re.search(r"invalid argnames \{'(\w+)'\}", scene.text)
    close = difflib.get_close_matches(wrong[1], names, 1) if wrong else []
    for node in ast.walk(site.node) if close and wrong else ():
        if isinstance(node, ast.Constant) and wrong and node.value == wrong[1]:
            return found.mending(site.mended({node: f'"{close[0]}"'}))
    return found


def _jvp(found: Diagnosis, scene: Scene, site: Site) -> Diagnosis:
    bound = site.call.bound if site.call else {}
    parts = [bound[name] for name in ("primals", "tangents") if name in bound]
    if not (parts and "must be tuples" in scene.text):
        return found
    bare = [part for part in parts if not isinstance(part.value, tuple | list)]
    return found.mending(site.mended({part.node: f"({part.text},)" for part in bare}))


def _operation(found: Diagnosis, scene: Scene, site: Site) -> Diagnosis:
    # In a gradient it is a step of the chain rule, which the learner never wrote.
    if scene.under("grad", "value_and_grad"):
        return replace(found, details=()).saying("nan-under-grad")
    named = re.search(r"(?:encountered in|by primitive:) (\w+)", scene.text)
    return found.saying("made-by", name=named[1]) if named else found


def _integers(value: Any, path: str) -> Iterator[str]:
    if kinds.is_integer(value):
        yield f"`{path}`" if path == kinds.kind(value) else f"`{path}` ({kinds.kind(value)})"
    for step, child in (kinds.keyed(value) or {}).items():
        yield from _integers(child, path + step)


def _differentiated(found: Diagnosis, scene: Scene, site: Site) -> Diagnosis:
    made = transformation_of(site.call.callee.value) if site.call else None
    if not (made and site.call and made.name != "vmap"):
        return found
    numbers = np.atleast_1d(made.options["argnums"]).tolist()
    parts = [part for n, part in enumerate(site.call.args) if n in numbers]
    integers = listed(each for part in parts for each in _integers(part.value, part.text))
    return replace(found, subject=integers or found.subject)


_MENDS: dict[str, Callable[[Diagnosis, Scene, Site], Diagnosis]] = {
    "jit-options": _jit,
    "grad-options": _jvp,
    "grad-of-integer": _differentiated,
    "nan-detected": _operation,
}


def detailed(found: Diagnosis, scene: Scene) -> Diagnosis:
    for pattern, key in _SENTENCES.get(found.cause, {}).items():
        if match := re.search(pattern, scene.text):
            found = found.advising(key, **match.groupdict())
            break
    mend = _MENDS.get(found.cause)
    return mend(found, scene, scene.here) if mend and scene.here else found
