"""`jaxcourse.masking`: its contract, under each transformation, and beside pytreeclass."""

import collections
import copy
import dataclasses
import doctest
import pickle
import types
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jaxcourse import masking
from jaxcourse.masking import freeze, is_frozen, is_nondiff, tree_mask, tree_unmask, unfreeze


class Pair(NamedTuple):
    first: Any
    second: Any


@dataclasses.dataclass
class Settings:
    value: Any


@dataclasses.dataclass(frozen=True)
class FixedSettings:
    value: Any


@jax.tree_util.register_dataclass
@dataclasses.dataclass
class Model:
    weight: Any
    bias: Any

    def __call__(self, x):
        return self.weight * x + self.bias


@jax.tree_util.register_dataclass
@dataclasses.dataclass(eq=False)
class HashableBox:
    value: Any


@pytest.fixture
def pytreeclass():
    return pytest.importorskip("pytreeclass")


def count_traces(values):
    traces = []
    function = jax.jit(lambda frozen: traces.append(frozen))
    for value in values:
        function(freeze(value))
    return len(traces)


def test_public_names_and_examples():
    names = {"freeze", "unfreeze", "is_frozen", "is_nondiff", "tree_mask", "tree_unmask"}
    assert set(masking.__all__) == names
    outcome = doctest.testmod(masking)
    assert outcome.attempted and not outcome.failed


@pytest.mark.parametrize("value", [1, 2.5, "tanh", None, jnp.tanh, (1, 2), [1, {"a": 2}], {3}])
def test_freezing_hides_a_value_and_can_be_undone(value):
    frozen = freeze(value)
    assert is_frozen(frozen) and not is_frozen(value)
    assert jax.tree.leaves(frozen) == []
    assert freeze(frozen) is frozen
    assert unfreeze(frozen) == value and unfreeze(value) is value
    assert (repr(frozen), str(frozen)) == (f"#{value!r}", f"#{value}")


def test_a_frozen_dict_keeps_its_order():
    assert list(unfreeze(freeze({"b": 1, 2: 2, "a": 3}))) == ["b", 2, "a"]


def distinct_values():
    """Fresh objects on each call. No two may share a compiled function."""
    return [
        *(1, True, 1.0, 1 + 0j, np.int32(1), np.float32(1), np.float64(1), "1", None, jnp.tanh),
        *(0.0, -0.0, float("nan"), complex(0, -0.0), 0j, 2**80),
        *(np.arange(2), np.arange(3), np.arange(1, 3), np.arange(2).reshape(2, 1)),
        *(np.zeros(2), -np.zeros(2), np.zeros(2, int), np.full(2, np.nan)),
        *(np.array(["a"]), np.array([[1], "a"], object), np.array([[True], "a"], object)),
        *(jnp.arange(2), jnp.asarray(1.0), jnp.float32(1), jnp.bfloat16(1), jnp.float16(1)),
        *(jax.random.key(0), jax.random.key(1), jax.random.PRNGKey(0)),
        jax.random.key(0, impl="rbg"),
        *((1, 2), (1.0, 2), [1, 2], Pair(1, 2), [np.arange(2)], [np.arange(3)], [freeze(1)], [1]),
        *({1}, {True}, frozenset({1}), {1: 0}, {True: 0}, {"a": 1, "b": 2}, {"b": 2, "a": 1}),
        *(Settings(1), Settings(True), Settings(np.arange(2)), FixedSettings(1)),
        *(FixedSettings(1.0), Model(np.ones(2), 1), Model(np.ones(2), True)),
        *(collections.OrderedDict(a=np.ones(2)), bytearray(b"a"), bytearray(b"b")),
    ]


def test_frozen_values_are_equal_only_in_type_and_bits():
    first, second = (list(map(freeze, distinct_values())) for _ in range(2))
    for i, one in enumerate(first):
        assert [j for j, other in enumerate(second) if one == other] == [i], one
        assert hash(one) == hash(second[i])


def test_jit_traces_once_for_each_different_value():
    assert count_traces(distinct_values() + distinct_values()) == len(distinct_values())


def test_one_true_and_one_point_zero_keep_their_dtypes():
    as_array = jax.jit(lambda frozen: jnp.asarray(unfreeze(frozen)))
    assert [as_array(freeze(x)).dtype.kind for x in (1, True, 1.0)] == ["i", "b", "f"]


def test_an_object_that_cannot_be_compared_is_traced_again():
    assert count_traces([types.SimpleNamespace(x=np.arange(n)) for n in (2, 3)]) == 2


@pytest.mark.parametrize(
    ("wrap", "read"),
    [
        (lambda a: a, lambda a: a),
        (lambda a: {"a": [Pair(a, 1)]}, lambda tree: tree["a"][0].first),
        (HashableBox, lambda box: box.value),
        (Settings, lambda settings: settings.value),
        (FixedSettings, lambda settings: settings.value),
        (lambda a: types.SimpleNamespace(a=a), lambda space: space.a),
    ],
)
def test_changing_an_array_after_freezing_reaches_nothing(wrap, read):
    total = jax.jit(lambda frozen: jnp.sum(read(unfreeze(frozen))))
    array = np.ones(2)
    before = freeze(wrap(array))
    assert total(before) == 2
    array[0] = 5
    assert read(unfreeze(before)).tolist() == [1, 1]
    assert (total(freeze(wrap(array))), total(before)) == (6, 2)


def test_a_frozen_array_is_read_only():
    with pytest.raises(ValueError, match="read-only"):
        unfreeze(freeze(np.ones(2)))[0] = 5


def test_a_masked_tree_can_be_copied_and_pickled():
    masked = tree_mask({"ids": np.arange(2), "name": "tanh", "weight": 0.5})
    assert pickle.loads(pickle.dumps(masked)) == copy.deepcopy(masked) == masked


def test_only_floating_and_complex_values_are_differentiable():
    inexact = [1.0, 1j, np.float16(1), np.complex64(1), np.ones(2), np.ones(2, jnp.bfloat16)]
    inexact += [
        jnp.ones(2),
        jnp.ones(2, jnp.bfloat16),
        jnp.ones(2, complex),
        jnp.bfloat16.dtype.type(1),
    ]
    others = [1, True, "a", None, jnp.tanh, float, np.float32, [1.0], freeze(1.0), np.int8(1)]
    others += [np.arange(2), np.array(["a"]), jnp.ones(2, bool), np.zeros(2, jax.dtypes.float0)]
    others += [jax.random.key(0), jax.random.PRNGKey(0), types.SimpleNamespace(dtype=np.float32)]
    assert all(is_nondiff(value) is False for value in inexact)
    assert all(is_nondiff(value) is True for value in others)
    seen = []
    jax.jit(lambda *tracers: seen.extend(map(is_nondiff, tracers)))(1.0, 1, jax.random.key(0))
    assert seen == [False, True, True]


def test_def_type_extends_the_default_mask():
    class Constant(float):
        pass

    class Gravity(Constant):
        pass

    is_nondiff.def_type(Constant, lambda value: value > 0)
    assert jax.tree.leaves(tree_mask([Gravity(9.8), Constant(-1), 2.0])) == [-1, 2]


def test_masks_as_predicates_and_as_trees():
    tree = {"a": [1, 2.0], "b": Pair("x", None)}
    chosen = {"a": [np.True_, jnp.array(False)], "b": Pair(True, None)}
    masked = {"a": [freeze(1), 2.0], "b": Pair(freeze("x"), None)}
    assert tree_mask(tree) == tree_mask(tree, chosen) == tree_mask(masked, chosen) == masked
    assert tree_unmask(masked) == tree_unmask(masked, chosen) == tree
    only_a = {"a": [True, True], "b": Pair(False, None)}
    partly = {"a": [1, 2.0], "b": Pair(freeze("x"), None)}
    assert tree_unmask(masked, only_a) == tree_unmask(masked, lambda x: unfreeze(x) == 1) == partly


def test_masking_a_masked_tree():
    masked = tree_mask(["a", 1.0, -1.0])
    expected = [freeze("a"), freeze(1.0), -1.0]
    assert tree_mask(masked, lambda x: x > 0) == expected
    assert tree_mask(masked, jax.tree.map(lambda x: x > 0, masked)) == expected


def test_is_leaf_takes_containers_whole():
    tree, whole = {"a": (1.0, 2.0), "b": 3.0}, {"is_leaf": lambda node: isinstance(node, tuple)}
    expected = {"a": freeze((1.0, 2.0)), "b": 3.0}
    assert tree_mask(tree, **whole) == tree_mask(tree, {"a": True, "b": False}, **whole) == expected


def test_callable_trees_are_not_taken_for_predicates():
    assert tree_mask(Model(1.0, 2.0), Model(True, False)) == Model(freeze(1.0), 2.0)
    assert is_frozen(tree_mask(lambda x: x, lambda leaf: True))


@pytest.mark.parametrize("function", [tree_mask, tree_unmask])
@pytest.mark.parametrize(
    "mask",
    [
        True,
        None,
        [True],
        (True, True),
        [True, [True]],
        [True, None],
        [True, "no"],
        [True, np.ones(2, bool)],
    ],
    ids=repr,
)
def test_a_wrong_mask_is_explained(function, mask):
    with pytest.raises(ValueError, match="mask must .* structure of the tree"):
        function([freeze(1), 2.0], mask)


def mixed():
    return {
        "weight": jnp.array([1.0, 2.0]),
        "power": 2,
        "name": "negate",
        "activation": jnp.abs,
        "order": np.array([1, 0]),
        "ids": jnp.arange(2),
        "key": jax.random.key(0),
    }


def score(masked):
    tree = tree_unmask(masked)
    weight = tree["activation"](tree["weight"])[tree["order"]] ** tree["power"]
    noise = jax.random.uniform(tree["key"], maxval=1e-9)
    return (-1 if tree["name"] == "negate" else 1) * jnp.sum(weight * (tree["ids"] + 1)) + noise


def test_transformations_take_a_masked_tree():
    masked = tree_mask(mixed())
    assert jax.jit(score)(masked) == -6
    grads = jax.jit(jax.grad(score))(masked)
    assert jax.tree.structure(grads) == jax.tree.structure(masked)
    assert grads["weight"].tolist() == [-4, -4]
    batch = jax.tree.map(lambda x: jnp.stack([x, 2 * x]), masked)
    assert jax.vmap(score)(batch).tolist() == [-6, -24]

    def step(carry, _):
        # Fresh wrappers around fresh values, so that scan has to compare them while tracing.
        return tree_mask(tree_unmask(carry) | {"weight": 2 * carry["weight"]}), score(carry)

    last, scores = jax.lax.scan(step, masked, length=2)
    assert scores.tolist() == [-6, -24] and tree_unmask(last)["name"] == "negate"


def test_a_tracer_can_be_frozen_inside_jit():
    @jax.jit
    def product(masked):
        x, count = tree_unmask(masked)
        return x * count

    @jax.jit
    def slopes(x, count):
        return [jax.grad(product)(tree_mask((x, n)))[0] for n in (count, count + 1)]

    assert slopes(1.0, 3) == [3, 4] and slopes(1.0, 5) == [5, 6]


def test_a_frozen_tracer_that_is_returned_is_reported_as_a_leak():
    escaped = jax.jit(freeze)(jnp.arange(3))
    with pytest.raises(jax.errors.UnexpectedTracerError):
        unfreeze(escaped) + 1


def random_tree(rng, depth=3):
    if depth == 0 or (depth < 3 and rng.random() < 0.3):
        n = int(rng.integers(5))
        leaves = [n, n / 2, n * 1j, n > 2, str(n), None, jnp.tanh, np.arange(n)]
        leaves += [jnp.asarray(np.arange(n, dtype=dtype)) for dtype in ("int32", "float32")]
        return leaves[rng.integers(len(leaves))]
    children = [random_tree(rng, depth - 1) for _ in range(rng.integers(2, 5))]
    named = dict(zip("dcba", children, strict=False))
    return [children, tuple(children), named, Pair(*children[:2])][rng.integers(4)]


def described(tree, library):
    leaves, structure = jax.tree.flatten(tree, is_leaf=library.is_frozen)
    return structure, [(library.is_frozen(x), repr(library.unfreeze(x))) for x in leaves]


@pytest.mark.parametrize("seed", range(25))
def test_agrees_with_pytreeclass(pytreeclass, seed):
    rng = np.random.default_rng(seed)
    tree = random_tree(rng)
    first, second = (jax.tree.map(lambda _: bool(rng.integers(2)), tree) for _ in range(2))

    def results(library):
        masked = library.tree_mask(tree)
        trees = [
            masked,
            library.tree_mask(masked),
            library.tree_mask(tree, first),
            library.tree_mask(tree, lambda x: isinstance(x, str | float)),
            library.tree_mask(tree, is_leaf=lambda x: isinstance(x, Pair)),
            library.tree_unmask(masked),
            library.tree_unmask(library.tree_mask(tree, first), second),
            library.tree_unmask(masked, lambda x: isinstance(library.unfreeze(x), int)),
        ]
        return [described(each, library) for each in trees]

    assert results(masking) == results(pytreeclass)


def test_arrays_of_two_lengths_where_pytreeclass_raises(pytreeclass):
    def totals(library):
        total = jax.jit(lambda frozen: jnp.sum(library.unfreeze(frozen)))
        return [total(library.freeze(np.arange(n))) for n in (2, 3)]

    assert totals(masking) == [1, 3]
    with pytest.raises(ValueError):
        totals(pytreeclass)


@pytest.mark.parametrize("value", [np.float32(1), np.ones(2)], ids=repr)
def test_numpy_floats_where_pytreeclass_freezes_them(pytreeclass, value):
    assert pytreeclass.is_nondiff(value) and not is_nondiff(value)
    (slope,) = jax.tree.leaves(jax.grad(lambda t: jnp.sum(t[0] ** 2))(tree_mask([value, "a"])))
    assert np.all(slope == 2)
