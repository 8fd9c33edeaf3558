"""`explain`, on errors of every cause and on errors that are none of its business."""

import ast
import linecache
import random
import re

import jax.numpy as jnp
import jaxcourse
import numpy as np
import pytest
from coursework import run_source
from jaxcourse.diagnosis import causes, explanation
from jaxcourse.diagnosis.diagnosis import Detail
from jaxcourse.diagnosis.evaluation import evaluate
from jaxcourse.diagnosis.explanation import Fault
from jaxcourse.diagnosis.kinds import UNKNOWN
from jaxcourse.diagnosis.recognition import recognise
from jaxcourse.diagnosis.scene import describe
from jaxcourse.messages import LANGUAGES, catalogue
from raising import CASES, PRELUDE, raised_by


@pytest.mark.parametrize(("cause", "source"), CASES)
def test_cause(cause, source):
    error = raised_by(source)
    # Not `explain`, which would hide a reader that raises.
    found = recognise(error)
    assert (found and found.cause) == cause, describe(error)
    why = jaxcourse.explain(error, "ko")
    assert why is None or re.search("[가-힣]", str(why))
    if found:
        assert all(detail.key in catalogue("en", "details") for detail in found.details)
        notes = [note for lang in LANGUAGES for note in why.describe(lang).notes]
        assert not re.search(r"\{[a-z_]+\}", "".join(notes))
    if found and found.mended and why.report.line.code == source:
        try:
            run_source(found.mended, run_source(PRELUDE, {}))
        except Exception as later:
            assert describe(later) != describe(error), f"no mend: {found.mended}"


def test_a_carry_that_comes_to_differ_between_devices():
    error = raised_by('on_devices(lambda v: lax.scan(step, 0.0, v)[1], P("d"), P("d"))(x)')
    shown = str(jaxcourse.explain(error))
    assert "the same on every device" in shown and re.search(r"\{(V:)?d\}", shown)


def test_every_cause_has_cases():
    assert set(causes.RAISED) <= {cause for cause, _ in CASES}


@pytest.mark.parametrize(
    ("source", "mended"),
    [
        ("x[1] += 2", "x = x.at[1].add(2)"),
        ("m[0][1] = 2", "m = m.at[0, 1].set(2)"),
        ("x[x > 1] = 0", "x = jnp.where(x > 1, 0, x)"),
        ("m.at[0][1].set(1.0)", "m.at[0, 1].set(1.0)"),
        ("x[x < 1 | x > 2]", "x[(x < 1) | (x > 2)]"),
        ("0 < x < 2", "(0 < x) & (x < 2)"),
        ("half = len(x) / 2\nx[:half]", "half = len(x) // 2"),
        ("x[:2] = 1, 2", "x = x.at[:2].set((1, 2))"),
        ("lax.scan(lambda c, v: (v * x, c), 0.0, x)", "lax.scan(lambda c, v: (c, v * x), 0.0, x)"),
        (
            "jit(lambda v: np.sin(v) * np.cos(v) * np.exp(1), x)",
            "jit(lambda v: jnp.sin(v) * jnp.cos(v) * np.exp(1), x)",
        ),
        ("max(min(x, 2), 1)", "jnp.maximum(jnp.minimum(x, 2), 1)"),
        ("vmap(jnp.dot(m, m))", "vmap(jnp.dot)(m, m)"),
        (
            "jax.random.uniform(key, 0, 2, (3,))",
            "jax.random.uniform(key, shape=(3,), minval=0, maxval=2)",
        ),
        (
            "lax.cond(True,\n         x,\n         -x)",
            "lax.cond(True,\n         lambda: x,\n         lambda: -x)",
        ),
        ("f = vmap(loss)\nf(2.0, m)", "f = vmap(loss, in_axes=(None, 0))"),
        (
            "def f(total, i):\n    return total + x[i]\nlax.fori_loop(0, 3, f, 0.0)",
            "def f(i, total):",
        ),
        (
            "def f(a, b):\n    return a < b\nlax.while_loop(f, f, (0, 1))",
            "def f(carry):\n    a, b = carry",
        ),
        (
            "def f(c, v):\n    a, b = c\n    return a + v, b\nlax.scan(f, (0.0, 1.0), x)[0]",
            "return (a + v, b), None",
        ),
        ("값 = x; 값[0] = 1  # 첫 칸", "값 = x; 값 = 값.at[0].set(1)  # 첫 칸"),
        ("m.view(-1, 2)", "m.reshape(-1, 2)"),
        ("m.size(0)", "m.shape[0]"),
        ("m[None].transpose(-1, -2)", "m[None].swapaxes(-1, -2)"),
        (
            "jit(lambda k: lax.dynamic_slice(x, (k,), (k + 2,)), 1)",
            "jit(lambda k: lax.dynamic_slice(x, (k,), (2,)), 1)",
        ),
        (
            "import collections\ns = collections.namedtuple('S', 'a')(x)\ns.a += 1",
            "s = s._replace(a=s.a + 1)",
        ),
        (
            "def f(v):\n    xp = v.__array_namespace__()\n    return max(v[0], 0)\njit(f, x)",
            "return xp.maximum(v[0], 0)",
        ),
        # Where the line could be mended in more than one way, it is not.
        ("x @ m", ""),
        ("jnp.take(jnp.arange(4), x)", ""),
        ("jnp.sort(x, ascending=True)", ""),
        ("[0.0] + x", ""),
        ("x.where(x > 0, 0)", ""),
        ("jax.random.uniform(0, 1)", ""),
        ("jax.random.exponential(key, 2, 5)", ""),
        ("jax.cond", ""),
        ("m.ravel()[0] = 1", ""),
        ("def f(): x[0] = 1\nf()", ""),
        ("jit(lambda v: v if v else None, 1.0)", ""),
        ("lax.scan(step, 0.0, enumerate(x, 1))", ""),
        ("m - m.mean(axis=1)", ""),
        ("x[x / 2]", ""),
        ("jax.random.normal(key, 0, 1)", ""),
        ("jit(lambda v: all(each > 0 for each in v), x)", ""),
        ("last, path = lax.scan(lambda c, v: c + v, 0.0, x)", ""),
        ("lax.fori_loop(0, 3, lambda i: i, 0)", ""),
        ("m * x[:3]", ""),
        ("jnp.maximum(x)", ""),
        ("m[:2][1] = 2", ""),
        ("x and m", ""),
        ("del key; jax.random.normal(shape=(3,))", ""),
    ],
)
def test_the_line_mended(source, mended):
    assert recognise(raised_by(source)).mended == mended


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("vmap(jnp.dot, (0, 1))(m, m)", "`m` (float32[3,4]) → 3, `m` (float32[3,4]) → 4"),
        ("m - x[:3]", "`m` (float32[3,4]) and `x[:3]` (float32[3]) do not fit"),
        ("lax.scan(move, 0.0, x)", "unpacks `state` into 2 parts, but the loop was given `0.0`"),
        (
            "old, new = [params], [{'w': m, 'b': None}]; jax.tree.map(jnp.add, old, new)",
            "`old[0]['b']` is `0.5`, and `new[0]['b']` is `None`",
        ),
        ("vmap(lambda row: row.sum(axis=1))(m)", "This ran under `vmap`"),
        ("rows = [x, x]; vmap(lambda row: row.max())(rows)", "`rows` (list) is not a batch"),
        (
            "jit(lambda v, f: v.at[9].get(mode='fill', fill_value=f), x, 1.0)",
            "`fill_value` is built",
        ),
        ("for v in jnp.sum(m): pass", "`jnp.sum(m)` (float32[]) is 0"),
        ("if jnp.isnan(m): pass", "works on `jnp.isnan(m)` (bool[3,4])"),
        ("x + step(x[1:], 1)[0]", "`step(x[1:], 1)[0]` (float32[3])"),
        ("x + lax.map(abs, x[1:])", "`(4,)`, `(3,)`"),
        ("jax.example_libraries", "Add `import jax.example_libraries`"),
        ("vmap(vmap(jnp.add))(m, m[:, 1:])", "The outer `vmap` fits"),
        (
            "import scipy.stats as st; grad(lambda v: st.norm.pdf(v))(1.0)",
            "`jax.scipy.stats.norm.pdf`",
        ),
        (
            "import scipy; from scipy.linalg import expm; jit(lambda v: expm(v), m[:, :3])",
            "`jax.scipy.linalg.expm`",
        ),
        ("jit(lambda v: v[: jnp.minimum(2, len(v))], x)", "made it traced: `jnp.minimum(2, len"),
        ("jit(lambda v: int(jnp.ceil(len(v) / 2)), x)", "made it traced: `jnp.ceil(len(v) / 2)`"),
        ("jit(lambda v: int(jnp.ceil(v[0] / len(v))), x)", "At fault: `v`"),
        ("at = jnp.nonzero(x, size=2, fill_value=0.0)[0]\nx[at]", "through `0.0`"),
        ("jnp.arange(3) * m", "`jax.nn.one_hot`"),
        ("def f(on):\n    if not on: return 0\njit(f, True)", 'static_argnames="on"'),
        ("names = np.array(list('abcd')); x == names", "`names` (<U1[4]) is not made of numbers"),
        (
            "both = jax.value_and_grad(loss)(x, m); jax.tree.map(jnp.add, [x], both)",
            "returns `(value, grads)`",
        ),
        ("np.random.shuffle(x)", "`np.random.shuffle` reorders its argument in place"),
        ("start = 2**40; jnp.arange(3) + start", "At fault: `start` = `1099511627776`"),
        ("m.reshape(3, 2)", "`(3, 2)`, has room for 6"),
        ("lax.dynamic_update_slice(m, x, (1, 0))", "`x` (float32[4]) needs as many axes"),
        ("jit(lambda v: jnp.bincount(v, minlength=4), jnp.arange(3))", "a static `length=`"),
        ("jit(lambda v: v[v > 0].mean(), x)", "v.mean(where=v > 0)"),
        ("lax.while_loop(lambda v: v > 0, jnp.sin, x)", "end the test with `.any()`"),
        ("view = np.asarray(x); view[0] = 1", "read-only view"),
        ("jax.debug_nans(True)(lambda: jnp.log(-x))()", "that made it is `log`"),
        ("y = x + 1; jit(jnp.sin, y, donate_argnums=0); y + x", "At fault: `y` (float32[4])\n"),
    ],
)
def test_speaks_in_the_learners_names(source, words):
    assert words in str(jaxcourse.explain(raised_by(source)))


@pytest.mark.parametrize(
    ("kind", "rule"),
    [
        ("vjp", "lambda v: (v, None), lambda _, g: (g * scale,)"),
        ("vjp", "lambda v: (v, scale), lambda saved, g: (g * saved,)"),
        ("jvp", "lambda primals, tangents: (primals[0], tangents[0] * scale)"),
    ],
)
def test_a_rule_that_captures_a_traced_value(kind, rule):
    source = f"""
def scaled(v, scale):
    same = jax.custom_{kind}(lambda v: v)
    same.def{kind}({rule})
    return same(v)
grad(jax.jit(scaled))(1.0, 2.0)"""
    said = str(jaxcourse.explain(raised_by(source)))
    assert "rule that reads a traced value" in said and "store it outside" not in said


def test_an_ordinary_leak_is_not_laid_to_a_rule():
    said = str(jaxcourse.explain(raised_by("jit(keep, x); kept[0] + 1")))
    assert "store it outside" in said and "custom_vjp" not in said


def test_a_traced_value_among_nondiff_argnums():
    source = """
same = jax.custom_vjp(lambda v, scale: v, nondiff_argnums=(1,))
same.defvjp(lambda v, scale: (v, None), lambda scale, _, g: (g * scale,))
jit(same, 1.0, 2.0)"""
    assert "as an ordinary argument" in str(jaxcourse.explain(raised_by(source)))


WATCHED = """
class Watched:
    shape = property(lambda self: kept.append("property") or (4,))
    def __getitem__(self, index): kept.append("item"); return x
    def __add__(self, other): kept.append("add"); return x
    def __call__(self, *args): kept.append("call"); return x
    def method(self): kept.append("method"); return x
def helper(*args): kept.append("helper"); return x
watched, items = Watched(), [x] * 99
PARTS = ["watched[0]", "(watched + 1)", "watched()", "watched.method()", "helper()", "items.pop()",
         "jnp.ones(watched.shape)", "jax.jit(helper)(x)", "lax.map(helper, m)[0]", "x", "(x * 2)"]
"""


def test_explaining_runs_no_code_of_the_learners():
    rng, namespace = random.Random(0), run_source(PRELUDE + WATCHED, {})
    for _ in range(25):
        a, b = rng.sample(namespace["PARTS"], 2)
        form = rng.choice(["({} + {}) + m.T", "jnp.stack([{}, {}[1:]])", "lax.cond(True, {}, {})"])
        with pytest.raises(Exception) as caught:
            run_source(form.format(a, b), namespace)
        before = list(namespace["kept"]), len(namespace["items"])
        assert recognise(caught.value)
        assert (namespace["kept"], len(namespace["items"])) == before


def test_large_data_is_not_looked_into():
    scope = {"rows": [[0.0] * 100] * 100, "large": np.ones((99, 99)), "x": jnp.ones(99)}
    assert evaluate(ast.parse("len(rows)", mode="eval").body, scope) is UNKNOWN
    assert evaluate(ast.parse("large @ large", mode="eval").body, scope) is UNKNOWN
    assert evaluate(ast.parse("large @ x", mode="eval").body, scope).shape == (99,)


def test_a_reader_that_fails_does_not_replace_the_error(monkeypatch):
    monkeypatch.setattr(explanation, "recognise", lambda error: ast.parse("("))
    assert jaxcourse.explain(raised_by("x[0] = 1")).cause == "item-assignment"
    assert jaxcourse.explain(raised_by("1 / 0")) is None


def test_a_fault_from_another_process_is_cut_down_to_what_can_be_shown():
    details = [Detail("no.such.sentence"), Detail("given", {"parts": "x" * 9999})]
    fault = Fault("wrong-axis", "IndexError", details=details, mended="y" * 9999)
    assert sum(len(reason.render("ko")) for reason in fault.reasons()) < 700 and not fault.mended


@pytest.mark.parametrize(
    ("source", "subject"),
    [
        ("jit(lambda v, n: v.reshape(n, -1), x, 2)", "`n` (int32[])"),
        ("jit(lambda v, k: v[:k], x, 2)", "`k` (int32[])"),
        ("jit(lambda v, keep: v[keep], x, x > 1)", "`keep` (bool[4])"),
        ("jit(lambda v, w: w if v.sum() > 0 else 0, x, m)", "`v` (float32[4])"),
        ("order = [1, 0]; x[order]", "`order` (list)"),
        ("y = x; y[0] = 1", "`y` (float32[4])"),
        ("jit(lambda k, n: lax.dynamic_slice(x, (k,), (n,)), 1, 2)", "`n` (int32[])"),
        ("p = {'w': 1.0, 'n': 3}; grad(lambda p: p['w'])(p)", "`p['n']` (3)"),
        ("table.at[0]", "`table` (float64[4])"),
        ("jit(lambda v, mode: v, x, 'fast')", "`mode`"),
        ("lax.scan(lambda c, v: (c + v, v), 0.0, m)", "`float32[]` ≠ `float32[4]`"),
        ("grad(jnp.sin)(x)", "`shape: (4,)`"),
    ],
)
def test_names_the_value_at_fault(source, subject):
    assert f"At fault: {subject}\n" in str(jaxcourse.explain(raised_by(source)))


DEEP = """
def inner(values, count):
    doubled = values * 2
    return jnp.tile(doubled, count)

def middle(values):
    return lax.scan(lambda total, row: (total, inner(row, row.argmax())), 0, values)

jit(vmap(middle), m[None])
"""


def test_names_the_innermost_line_of_the_learner():
    shown = str(jaxcourse.explain(raised_by(DEEP)))
    assert "Line 4, in `inner`" in shown and "return jnp.tile(doubled, count)" in shown


def test_needs_no_source_and_no_traceback(monkeypatch):
    error = raised_by(DEEP)
    monkeypatch.setattr(linecache, "cache", {})
    assert jaxcourse.explain(error).cause == "traced-size"
    for source, cause in [("x + m.T", "broadcast-mismatch"), ("jnp.relu", "not-in-jax")]:
        error = raised_by(source)
        linecache.cache.clear()
        assert jaxcourse.explain(error).cause == cause
    error = raised_by("assign(x, 0, 1)").with_traceback(None)
    assert jaxcourse.explain(error).cause == "item-assignment"


def test_links_no_further_ahead_than_it_must():
    assert causes.lesson("traced-slice-bound", "00_start") == "02_at#slices"
    assert causes.lesson("traced-slice-bound", "08_loops") == "02_at#slices"
    assert causes.lesson("traced-slice-bound").startswith("09_")
