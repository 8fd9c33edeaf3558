"""The causes that the error index lists, each with the sections that teach it, earliest first.

The ids are stable: they name anchors in the index and columns in a class report.
"""

from collections.abc import Iterable

RAISED = {
    "python-branch-on-tracer": [
        "00_start#three-rules",
        "04_tracing#static-arguments",
        "07_cond#choosing",
    ],
    "numpy-on-tracer": ["00_start#traced", "04_tracing#concrete-values"],
    "python-scalar-from-tracer": ["00_start#traced", "04_tracing#concrete-values"],
    "traced-size": ["00_start#three-rules", "04_tracing#static-arguments"],
    "traced-slice-bound": ["02_at#slices", "09_static_shapes#dynamic-slice"],
    "data-dependent-shape": ["00_start#three-rules", "09_static_shapes#masks"],
    "item-assignment": ["01_immutability#no-assignment", "02_at#at"],
    "at-on-numpy-array": ["02_at#at"],
    "list-instead-of-array": ["02_at#indices"],
    "non-array-argument": ["04_tracing#static-arguments"],
    "unhashable-static-argument": ["04_tracing#static-arguments"],
    "leaked-tracer": ["04_tracing#side-effects"],
    "grad-of-integer": ["05_vmap_grad#grad"],
    "grad-of-non-scalar": ["05_vmap_grad#grad"],
    "select-is-strict": ["06_where_select#select"],
    "non-scalar-predicate": ["07_cond#cond"],
    "branch-mismatch": ["07_cond#matching-branches"],
    "carry-mismatch": ["08_loops#carry"],
    "grad-through-while": ["08_loops#differentiating", "19_derivatives#fixed-points"],
    "function-expected": ["00_start#transformations", "07_cond#cond"],
    "function-parameters": ["07_cond#cond", "08_loops#slips"],
    "swapped-parameters": ["08_loops#slips"],
    "step-result": ["08_loops#scan", "08_loops#slips"],
    "scan-inputs": ["08_loops#scan", "08_loops#slips"],
    "slice-arguments": ["09_static_shapes#dynamic-slice"],
    "result-parts": ["05_vmap_grad#values", "08_loops#slips"],
    "vmap-axes": ["05_vmap_grad#axes"],
    "tree-mismatch": ["01_immutability#pytrees", "12_pytrees#leaves"],
    "tree-as-array": ["01_immutability#pytrees"],
    "frozen-container": ["01_immutability#containers"],
    "wrong-leaf": ["01_immutability#pytrees", "12_pytrees#leaves"],
    "key-argument": ["01_immutability#keys", "05_vmap_grad#keys"],
    "wrong-call": ["00_start#habits"],
    "removed-api": ["00_start#habits"],
    "not-in-jax": ["00_start#habits"],
    "unfinished-at": ["02_at#at", "02_at#slices"],
    "broadcast-mismatch": ["04_tracing#shape-errors"],
    "matmul-mismatch": ["04_tracing#shape-errors"],
    "reshape-mismatch": ["04_tracing#shape-errors"],
    "join-mismatch": ["04_tracing#shape-errors"],
    "wrong-axis": ["04_tracing#shape-errors"],
    "float-as-integer": ["02_at#indices", "04_tracing#shape-errors"],
    "comparison-brackets": ["06_where_select#conditions"],
    "dtype-mismatch": ["06_where_select#select", "11_numerics#promotion"],
    "non-array-operand": ["00_start#habits"],
    "array-as-scalar": ["06_where_select#conditions"],
    "grad-options": ["05_vmap_grad#values"],
    "jit-options": ["04_tracing#static-arguments"],
    "non-array-result": ["04_tracing#static-arguments"],
    "custom-derivative": ["05_vmap_grad#own-rules", "19_derivatives#custom-vjp"],
    "donated-buffer": ["01_immutability#copies"],
    "nan-detected": ["06_where_select#nan-gradients", "16_debugging#nans"],
    "no-such-device": ["00_start#device"],
    "bare-check": ["16_debugging#checks"],
    "gradient-mismatch": ["16_debugging#gradients"],
    "transfer-refused": ["18_speed#transfers"],
    "out-of-memory": ["18_speed#memory"],
    "collective-axis": ["20_devices#one-device"],
    "sharding-mismatch": ["20_devices#sharding", "20_devices#shard-map"],
}
SILENT = {
    "discarded-update": ["02_at#keep-the-result"],
    "key-reused": ["01_immutability#keys", "17_random#once"],
    "duplicate-indices": ["03_scatter_gather#repeats"],
    "out-of-bounds": ["03_scatter_gather#out-of-range"],
    "negative-index-wraps": ["03_scatter_gather#negative"],
    "stale-capture": ["04_tracing#side-effects"],
    "recompile": ["04_tracing#recompiling"],
    "mask-multiply-nonfinite": ["06_where_select#mask-multiply"],
    "where-nan-gradient": ["06_where_select#nan-gradients"],
    "cond-under-vmap": ["07_cond#cond-under-vmap"],
    "unrolled-loop": ["08_loops#unrolling"],
    "dynamic-slice-clamps": ["09_static_shapes#dynamic-slice"],
    "float64-silently-32": ["00_start#jnp", "11_numerics#precision"],
    "host-randomness": ["01_immutability#keys", "04_tracing#side-effects"],
    "zero-gradient": ["05_vmap_grad#no-slope"],
    "accidental-broadcast": ["04_tracing#shape-errors"],
    "integer-overflow": ["11_numerics#precision"],
    "differs-from-original": ["11_numerics#tolerances"],
}
# The silent mistakes that raise once one of JAX's checks is on.
CHECKED = ("key-reused", "out-of-bounds")
# Verdicts of a check that have a section of their own.
FAULTS = {
    "discarded-update": "02_at#keep-the-result",
    "mutated-input": "01_immutability#containers",
    "timeout": "08_loops#while-loop",
    "wrong-signature": "00_start#static",
}
# Where a detail points to another section than its cause does.
_OF_DETAILS = {
    "argnums-count": "05_vmap_grad#grad",
    "argnums-kind": "05_vmap_grad#grad",
    "jvp-tuples": "05_vmap_grad#modes",
    "jvp-tangents": "05_vmap_grad#modes",
    "carry-varies": "20_devices#varying",
    "vjp-cotangent": "05_vmap_grad#modes",
}


def lesson(cause: str, chapter: str = "99", details: Iterable[str] = ()) -> str:
    """The fullest section that a reader of `chapter` has met, or else the first."""
    sections = (RAISED | SILENT)[cause]
    met = [each for each in sections if each[:2] <= chapter[:2]]
    return next(filter(None, map(_OF_DETAILS.get, details)), met[-1] if met else sections[0])
