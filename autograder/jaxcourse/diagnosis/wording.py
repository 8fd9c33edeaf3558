"""What JAX says for each cause, on every supported version.

A pattern is matched at the start of "ErrorType: message", and the first that fits is taken.
"""

import re

# Nothing but JAX says these.
OWN = {
    "non-array-result": r"TypeError: (function .* returned a value of type|Output from batched)",
    "item-assignment": r"TypeError: (JAX arrays are immutable|'_IndexUpdate\w+' object does not"
    r" support item|.*(ArrayImpl|Tracer)'>' object does not support item)"
    r"|NotImplementedError: (Because )?JAX arrays are immutable"
    r"|ValueError: jax\.numpy\.\w+ cannot modify",
    "at-on-numpy-array": r"AttributeError: 'numpy\.\w+' object has no attribute 'at'",
    "data-dependent-shape": r"NonConcreteBooleanIndexError",
    "traced-slice-bound": r"IndexError: (Slice entries must be|Array slice indices must).*Trace"
    r"|TypeError: .*call to primitive slice,.*Tracer",
    "traced-size": r"TypeError: (Shapes must be 1D sequences|expected a sequence of integers"
    r"|.*parameters to jaxpr equations must have).*Trace",
    "python-scalar-from-tracer": r"TypeError: (unsupported format string passed to \w+Tracer"
    r"|%\w format: .* not \w+Tracer|unhashable type: '\w+Tracer'|cannot use '[\w.]+Tracer' as a)",
    "list-instead-of-array": r"TypeError: (Using a non-tuple sequence for multidimensional"
    r"|[\w.]+ requires ndarray or scalar arguments, got <class '(list|tuple|range)'>"
    r"|unsupported operand type\(s\) for [^:]+: ('[\w.]*(ArrayImpl|Tracer)' and '(list|tuple)'"
    r"|'(list|tuple)' and '[\w.]*(ArrayImpl|Tracer)')"
    r"|(Argument|Value) .* type '?<class 'list'>'? is not a valid JAX type)",
    "carry-mismatch": r"TypeError: \w+ body function carry input and carry output must",
    "branch-mismatch": r"TypeError: (cond|switch) branch(es| outputs) must have",
    "non-scalar-predicate": r"TypeError: (Pred must be a scalar|Branch index must be scalar"
    r"|cond_fun must return a boolean scalar|cond predicate is None|Pred type must be)",
    "select-is-strict": r"TypeError: (select (cases|`which`)|lax\.select(_n)? requires)",
    "grad-through-while": r"ValueError: Reverse-mode differentiation does not work for lax\.while",
    "grad-of-integer": r"TypeError: (grad|jacfwd|jacrev) requires real.* but got (u?int|bool)"
    r"|TypeError: primal and tangent .*Got primal dtype (u?int|bool)",
    "grad-of-non-scalar": r"TypeError: Gradient only defined for scalar-output",
    "non-array-argument": r"TypeError: (Error interpreting argument to .* as an abstract array"
    r"|(Argument|Value) .* is not a valid JAX type|Cannot interpret value of type)",
    "unhashable-static-argument": r"ValueError: Non-hashable static arguments",
    "leaked-tracer": r"UnexpectedTracerError|Exception: Leaked (trace|sublevel)"
    r"|TypeError: No constant handler for type: .*Tracer",
    "function-expected": r"TypeError: (lax\.\w+: .* (be( a)?|sequence of) callable"
    r"|Expected a callable value|Expected a function, got a generator)",
    "step-result": r"TypeError: scan body output must be a pair",
    "scan-inputs": r"ValueError: (scan got |must provide `length`|Array inputs to associative_)",
    "slice-arguments": r"(Type|Value)Error: (Length of slice indices must|slice (slice_sizes|limit_"
    r"|start_)|dynamic_(update_)?slice (update|slice_sizes|start_indices))",
    "vmap-axes": r"(Type|Value)Error: (at )?vmap ",
    "collective-axis": r"NameError: (Found an )?unbound axis name"
    r"|AssertionError: Permutation doesn't match the axis size",
    "tree-mismatch": r"ValueError: (pytree structure error|Too (few|many) leaves for PyTreeDef"
    r"|(Dict key|List arity|Tuple arity|Named tuple arity|(Custom n|N)ode type) mismatch"
    r"|Mismatch custom (node|dataclass)|Expected None, got .* flatten-up-to)",
    "key-argument": r"(Type|Value)Error: (JAX encountered invalid PRNG key|unexpected PRNG key"
    r"|\w+ accepts a (single key|scalar)|PRNG key seed must|JAX array with PRNGKey dtype"
    r"|\w+ does not accept dtypes? .*key<)",
    "key-reused": r"KeyReuseError|Previously-consumed key",
    "out-of-bounds": r"\w+Error: out-of-bounds indexing for array",
    "unfinished-at": r"(Type|Attribute)Error: .*'[\w.]*_IndexUpdate(Ref|Helper)'",
    "broadcast-mismatch": r"(Type|Value)Error: (\w+ got incompatible shapes for broadcasting"
    r"|Incompatible (shapes|types) for broadcasting|Cannot broadcast to shape with fewer"
    r"|\w+: arrays must have the same number of dimensions)",
    "matmul-mismatch": r"TypeError: dot_general requires (contracting|lhs batch)"
    r"|ValueError: (matmul input operand \d must|inconsistent size for core dim|Incompatible \w+"
    r" for (matmul|dot)|Argument to \w+(\(\))? must have shape \[\.\.\., n, n\])",
    "reshape-mismatch": r"TypeError: (cannot reshape array of shape|can only specify one unknown)",
    "join-mismatch": r"TypeError: Cannot concatenate arrays with"
    r"|ValueError: (Zero-dimensional arrays cannot be conc|All input arrays must have the same)",
    "wrong-axis": r"IndexError: Too many indices",
    "float-as-integer": r"TypeError: (Indexer must have integer or boolean type|Index type must be"
    r"|lower and upper arguments to fori_loop must have equal types.*float"
    r"|index arguments to dynamic_\w+ must be integers.*float"
    r"|Shapes must be 1D sequences of concrete values of integer type, got .*\d\.\d+[,)])",
    "dtype-mismatch": r"TypePromotionError|OverflowError: An overflow was encountered while"
    r"|TypeError: ([\w.]+ (does not accept dtype|requires arguments to have the same dtypes)"
    r"|Integers cannot be raised to negative powers|lower and upper arguments to fori_loop)",
    "non-array-operand": r"TypeError: ([\w.]+ requires ndarray or scalar arguments"
    r"|Value .* is not a valid JAX array type|JAX does not support string indexing)"
    r"|ValueError: None is not a valid value for jnp",
    "grad-options": r"(Type|Value)Error: (expected function with aux output|differentiating with "
    r"respect to argnums|primal and tangent arguments to jax\.jvp|jvp called with different"
    r"|unexpected (JAX type .* for argument to|tree structure. The argument to a) (VJP|vjp)"
    r"|\w+ (with holomorphic=True )?requires (real-valued|inputs with complex|outputs with comp))",
    "jit-options": r"ValueError: (Jitted function has|`?static_arg(nums|names)`? .*cannot intersect"
    r"|Positional argument indices, e\.g\. for `static_argnums`)",
    "custom-derivative": r"(Type|Value|Attribute|NotImplemented)Error: (Custom (JVP|VJP) "
    r"|No (JVP|VJP) defined|can't apply forward-mode autodiff|\w+ callbacks do not support JVP"
    r"|Differentiation rule for)|Custom[JV]+PException",
    "array-as-scalar": r"TypeError: (Only (integer )?scalar arrays can be converted"
    r"|.*unhashable type: '[\w.]*ArrayImpl'|Shapes must be 1D sequences of .*, got \[)"
    r"|ValueError: jax\.numpy\.\w+: arguments must be scalars",
    "donated-buffer": r"\w+Error: (Array has been deleted|INVALID_ARGUMENT.*been deleted or donat)",
    "nan-detected": r"FloatingPointError: invalid value \((nan|inf)\) encountered"
    r"|JaxRuntimeError: nan generated by primitive",
    "no-such-device": r"RuntimeError: (Unknown backend.*(Available|requested)"
    r"|Unable to initialize backend|Backend '\w+' failed to initialize)",
    "bare-check": r"ValueError: Cannot abstractly evaluate a checkify\.check",
    "gradient-mismatch": r"AssertionError: \s*Not equal to tolerance [^\n]*\s(JVP|VJP) ",
    "transfer-refused": r"\w+Error: INVALID_ARGUMENT: Disallowed \w+-to-\w+ transfer",
    "out-of-memory": r"\w+Error: (RESOURCE_EXHAUSTED|INTERNAL: .*Out of memory allocating)",
    "sharding-mismatch": r"ValueError: (shard_map (applied to the function|\w+_specs argument)"
    r"|Number of devices \d+ must be)"
    r"|(Value|Indivisible)Error: .*(implies that array axis|should be divisible by \d+, but it)",
}
# These settle the cause, although the code may look like another: an unbound axis is a NameError.
DECISIVE = ("collective-axis",)
# Python or NumPy say these too, so they count only where the failed operation is JAX's.
SHARED = {
    "tree-mismatch": r"ValueError: Expected (dict|list|tuple|named tuple|None), got",
    "broadcast-mismatch": r"IndexError: boolean index did not match"
    r"|ValueError: (indices and arr must have the same number|operands could not be broadcast"
    r"|shape mismatch|\w+ parameter shapes must be broadcast)",
    "matmul-mismatch": r"ValueError: (Size of label|Einstein sum subscript|shapes .* not aligned"
    r"|Number of einsum subscripts|matmul: Input operand)",
    "reshape-mismatch": r"ValueError: (array split does not|cannot select an axis to squeeze)",
    "join-mismatch": r"ValueError: (Need at least one array to"
    r"|setting an array element with a sequence. The requested array has an inhomogeneous)",
    "wrong-axis": r"(Value|Index|Axis)Error: axis -?\d+ is out of bounds"
    r"|TypeError: (iteration over a 0-d|len\(\) of unsized|transpose permutation isn't)"
    r"|ValueError: (\w+\(\) only supports? 1-dim|.* must be (at least )?(\w+-dimensional|\dD))",
    "float-as-integer": r"(Type|Value|Index)Error: ('(numpy.)?float\d*' object cannot be inter"
    r"|.*must (have|be of)( an| every element be an)? integer (type|dtype)|only integers, slices"
    r"|slice indices must be integers)",
    "dtype-mismatch": r"OverflowError: Python int(eger)? .* (too large|out of bounds)",
    "non-array-operand": r"TypeError: (unsupported operand type|'\S+' not supported between)"
    r".*'(NoneType|str|function|method|PjitFunction|generator|ufunc|builtin_function_or_method)'"
    r"|(Type|Attribute)Error: '(method|function|PjitFunction|ufunc)' object (is not subs|has no)"
    r"|TypeError: object of type '(generator|map|zip)' has no len",
    "array-as-scalar": r"ValueError: (The truth value of an array|can only convert an array of)"
    r"|TypeError: unsupported format string passed to numpy",
}
# These are told by the learner's code. Their words serve only the site's search.
_TYPICAL = {
    "function-parameters": r"takes \d+ positional arguments? but|missing \d+ required positional",
    "result-parts": r"'tuple' object has no attribute|values to unpack",
    "frozen-container": r"can't set attribute|cannot assign to field|'tuple' object does not sup",
    "wrong-leaf": r"'(int|float)' object is not subscriptable",
    "swapped-parameters": r"Too many indices: (array is )?0-dim",
    "tree-as-array": r"unsupported operand type.*'dict'|can't multiply sequence by non-int",
    "wrong-call": r"unexpected keyword argument|Cannot interpret '.*' as a data type",
    "removed-api": r"'(index_update|index_add|tree_map|tree_multimap|DeviceArray)'|was removed in",
    "not-in-jax": r"module 'jax[\w.]*' has no attribute '(?!index_|tree_|DeviceArray)",
    "comparison-brackets": r"\b(and|or) does not accept dtype float",
}
FROZEN = (
    r"AttributeError: can't set attribute|FrozenInstanceError"
    r"|TypeError: '\w+' object does not support item assignment"
)
UNPACKING = r"ValueError: (too many|not enough) values to unpack|TypeError: iteration over a 0-d"
NEEDS_A_VALUE = r"ConcretizationTypeError|Tracer(Bool|Integer|Array)ConversionError"
AS_PYTHON_NUMBER = r"with the `(float|int|complex)` function|\b(item|tolist)\(\) method"
# Their result is as long as the data says, unless the call gives a size.
DATA_SIZED = (
    r"(flat)?nonzero|argwhere|unique\w*|compress|extract|setdiff1d|setxor1d|union1d|intersect1d"
    r"|trim_zeros|bincount|segment_(sum|prod|min|max)"
)


def cause_of(described: str, involves_jax: bool) -> str | None:
    patterns = [*OWN.items(), *(SHARED.items() if involves_jax else ())]
    return next((cause for cause, pattern in patterns if re.match(pattern, described)), None)


def message_patterns() -> dict[str, str]:
    """For the site's search, where a pasted message may lack its type and has no traceback."""
    patterns: dict[str, str] = {}
    for cause, text in [*OWN.items(), *SHARED.items(), *_TYPICAL.items()]:
        untyped = re.sub(r"(\([\w|]+\)|\\w\+|\b\w+)(Error|ion): ", "", text)
        patterns[cause] = "|".join(filter(None, [patterns.get(cause), untyped]))
    # A function's name counts only where JAX gives it as the reason for needing a value.
    because = "concrete value is expected(?:(?!The error occurred).)*"
    patterns["python-branch-on-tracer"] = "Attempted boolean conversion|TracerBoolConversion"
    patterns["numpy-on-tracer"] = r"__array__\(\) was called|TracerArrayConversion"
    patterns["python-scalar-from-tracer"] += rf"|{AS_PYTHON_NUMBER}|__index__\(\) method"
    patterns["data-dependent-shape"] += rf"|boolean indices must be|{because}\b({DATA_SIZED})\b"
    patterns["traced-size"] += (
        rf"|{because}jnp\.(arange|linspace|pad|repeat)|must be known statically"
    )
    patterns["leaked-tracer"] += "|an unexpected tracer"
    # A search is not anchored, so a leading wildcard would only make it slow.
    return {name: re.sub(r"(?<=[(|])\.\*", "", text) for name, text in patterns.items()}
