"""Wrong calls, wrong shapes and wrong names."""

RAISING = {
    "function-expected": """
        lax.cond(True, x, -x)
        lax.cond(True, jnp.sin(x), jnp.cos(x), x)
        lax.cond(True, x, jnp.sin, x)
        lax.switch(0, [x, -x])
        lax.switch(0, jnp.sin, jnp.cos, x)
        lax.switch([jnp.sin, jnp.cos], 0, x)
        lax.scan(0.0, step, x)
        lax.scan(step(0.0, 1.0), 0.0, x)
        lax.while_loop(i < 3, lambda c: c + 1, i)
        lax.while_loop(0, lambda c: c < 3, lambda c: c + 1)
        lax.fori_loop(0, 3, 0.0, lambda k, c: c + k)
        lax.fori_loop(lambda k, c: c + k, 0, 3, 0.0)
        lax.map(x, jnp.sin)
        lax.associative_scan(x, jnp.add)
        grad(loss(x, m))
        grad(loss(x, m))(x, m)
        jax.jit(jnp.sin(x))
        vmap(jnp.sin(x))
        jax.tree.map(params, jnp.sin)
        jax.jacfwd(jnp.sin(x))(x)
    """,
    "function-parameters": """
        lax.scan(lambda c: (c, c), 0.0, x)
        lax.scan(lambda c: (c, c), 0.0, length=3)
        lax.scan(lambda a, b, v: ((a, b), v), (0.0, 1.0), x)
        lax.fori_loop(0, 3, lambda c: c + 1, 0)
        lax.fori_loop(0, 3, lambda k, a, b: (b, a), (0, 1))
        lax.while_loop(lambda q, k: k < 3, lambda q, k: (q, k + 1), (0.0, 0))
        lax.while_loop(lambda s: s[1] < 3, lambda q, k: (q, k + 1), (0.0, 0))
        lax.cond(True, lambda v: v, lambda v: -v)
        lax.cond(True, lambda: x, lambda: -x, x)
        lax.cond(True, lambda a, b: a, lambda a, b: b, (x, x))
        lax.switch(0, [lambda: x, lambda v: v], x)
        lax.map(lambda a, b: a + b, (x, x))
        jax.tree.map(lambda p, g: p - g, params)
        jax.tree.map(lambda p: p, params, params)
        jax.tree.map_with_path(lambda p: p, params)
        grad(loss)(x)
        jax.vjp(loss, x)
    """,
    "frozen-container": """
        pair = (x, 1); pair[1] += 1
        import collections; state = collections.namedtuple("State", "a")(x); state.a = x + 1
        kind = dataclasses.make_dataclass("Kind", ["w"], frozen=True); p = kind(x); p.w = x
    """,
    "swapped-parameters": """
        lax.fori_loop(0, 3, lambda total, i: total + x[i], 0.0)
        lax.fori_loop(0, 3, lambda out, k: out.at[k].set(1.0), x)
        lax.fori_loop(0, 3, lambda state, _: (state[1], state[0]), (0.0, 1.0))
        lax.fori_loop(0, 3, lambda v, _: m.T @ m @ v, x)
        lax.scan(lambda row, carry: (carry + row.sum(), carry), 0.0, m)
        state = (0.0, 1.0); lax.scan(lambda v, state: ((state[0], v), v), state, x)
        lax.scan(lambda _, carry: ((carry[1], carry[0]), None), (0, 1), length=3)
        lax.while_loop(lambda c: c + 1.0, lambda c: c < 3, 0.0)
    """,
    "step-result": """
        lax.scan(lambda c, v: c + v, 0.0, x)
        lax.scan(lambda c, v: (c, v, v), 0.0, x)
        lax.scan(lambda c, v: None, 0.0, x)
        lax.scan(lambda c, v: (c[1], c[0] + v), (0.0, 1.0), x)
        lax.scan(lambda c, v: c + v, jnp.zeros(4), m)
    """,
    "carry-mismatch": """
        lax.scan(move, 0.0, x)
        lax.scan(lambda best, total: (jnp.maximum(best, total), best), i, x)
        lax.fori_loop(0, 3, lambda row, n: n + (m[row] > 0), 0)
        lax.scan(lambda c, v: ((c[0] + v, c[1]), c[0]), (i, i), x)
        lax.scan(lambda h, v: (h + v, h), i, x)
        lax.scan(move, (0.0, 0.0, 0.0), x)
    """,
    "scan-inputs": """
        lax.scan(lambda c, v: (c, c), 0.0, (x, m))
        lax.scan(lambda c, v: (c, c), 0.0, zip(x, x))
        lax.scan(lambda c, v: (c, c), 0.0, enumerate(x))
        lax.scan(lambda c, v: (c, c), 0.0, range(3))
        lax.scan(lambda c, v: (c, c), 0.0, 5)
        lax.scan(lambda c, v: (c, c), 0.0, [1.0, 2.0])
        lax.scan(lambda c, v: (c, c), 0.0, (x, 0.5))
        lax.scan(lambda c, v: (c, c), 0.0, (x, i))
        lax.scan(lambda c, v: (c, c), 0.0)
        lax.scan(lambda c, v: (c, c), 0.0, x, length=3)
        lax.scan(lambda c, v: (c, c), x, 0.0)
        lax.scan(lambda c, v: (c, c), 0.0, x, x)
        lax.map(jnp.sin, [1.0, 2.0])
    """,
    "non-scalar-predicate": """
        lax.cond(None, lambda: 1, lambda: 2)
        lax.while_loop(lambda c: c - 3, lambda c: c + 1, 0)
        lax.while_loop(lambda c: None, lambda c: c + 1, 0)
    """,
    "slice-arguments": """
        lax.dynamic_slice(x, 1, 2)
        lax.dynamic_slice(x, i, (2,))
        lax.dynamic_slice(m, (1,), (2,))
        lax.dynamic_slice(m, (1, 0), (2,))
        lax.dynamic_slice(x, (1,), (9,))
        lax.dynamic_slice(m, (0, 0), (2, -1))
        lax.dynamic_slice_in_dim(x, 1, 9)
        lax.dynamic_update_slice(x, x[:2], 1)
        lax.dynamic_update_slice(m, x, (1, 0))
        lax.dynamic_update_slice(x[:2], x, (0,))
        lax.dynamic_update_slice(x, (1,), x[:2])
    """,
    "result-parts": """
        ys = lax.scan(step, 0.0, x); ys.sum()
        ys = lax.scan(step, 0.0, x); ys / 2
        ys = lax.scan(step, 0.0, x); ys * 0.5
        ys = lax.scan(step, 0.0, x); ys[:, 0]
        ys = lax.scan(step, 0.0, x); jnp.mean(ys)
        lax.scan(step, 0.0, x).shape
        back = jax.vjp(jnp.sin, x); back(x)
        best = lax.top_k(x, 2); x - best
        g = jax.value_and_grad(loss)(x, m); x - 0.1 * g
        value, slope = grad(loss)(x, m)
        value, slope = grad(jnp.sin)(1.0)
        value, extra, slope = jax.value_and_grad(with_aux, has_aux=True)(x)
        total, ys = lax.fori_loop(0, 3, lambda k, c: c + k, 0)
        a, b, ys = lax.scan(move, (0.0, 0.0), x)
    """,
    "vmap-axes": """
        vmap(jnp.add)(x, m)
        vmap(jnp.dot, (0, 1))(m, m)
        vmap(loss)(x, m)
        vmap(jnp.sin)(1.0)
        rate = 2.0; vmap(lambda row, rate: row * rate)(m, rate)
        layers = [m]; vmap(lambda ws, row, heat: ws[0] @ row / heat, (None, 0, 0))(layers, m, 2.0)
        vmap(lambda row, rate: row * rate)(m, rate=2.0)
        vmap(loss, in_axes=(None, 0, 0))(x, m)
        vmap(loss, in_axes=(0,))(x, m)
        vmap(loss, in_axes=(None, 0))(x, rows=m)
        vmap(jnp.sin, in_axes=1)(x)
        vmap(jnp.sin, in_axes=None)(x)
        vmap(jnp.sin, in_axes={"x": 0})(x)
        vmap(lambda p: p["w"], in_axes=({"w": 0},))(params)
        vmap(jnp.sin, out_axes=None)(x)
        vmap(jnp.sin, out_axes=(0, 0))(x)
        vmap(jnp.sin, out_axes=2)(x)
        vmap(loss, m)
        records = [{"n": 1.0, "v": x}, {"n": 2.0, "v": x}]; vmap(lambda r: r["n"])(records)
        vmap(lambda k, v: v)(key, x)
    """,
    "tree-mismatch": """
        jax.tree.map(jnp.add, params, {"w": x})
        jax.tree.map(jnp.add, {"w": 1.0, "b": None}, {"w": 1.0, "b": 2.0})
        jax.tree.map(jnp.add, {"w": 1.0, "b": 2.0}, {"w": 1.0, "b": None})
        jax.tree.map(jnp.add, [x, x], (x, x))
        jax.tree.map(jnp.add, [x, x], [x])
        jax.tree.map(jnp.multiply, params, 0.1)
        jax.tree.map(jnp.add, {"layer": params}, {"layer": {"w": x, "bias": x}})
        jax.tree.map(jnp.add, params, jax.value_and_grad(lambda p: p["b"])(params))
        jax.tree.unflatten(jax.tree.structure(params), [x])
        jax.tree.unflatten(jax.tree.leaves(params), jax.tree.structure(params))
    """,
    "tree-as-array": """
        params - 0.1 * params
        params - params
        layers = [m, x]; 0.1 * layers
        params.shape
        jnp.sum(params)
        jnp.linalg.norm(params)
        jnp.zeros_like(params)
    """,
    "wrong-leaf": """
        jax.tree.map(lambda shape: shape[0], {"w": (2, 3)})
        jax.tree.map(lambda leaf: leaf.size, {"w": x, "name": "dense"})
        jax.tree.map(lambda leaf: 0.5 * leaf, {"w": x, "name": "dense"})
    """,
    "key-argument": """
        jax.random.normal(0, (2,))
        jax.random.normal((2, 3))
        jax.random.normal(shape=(2,))
        jax.random.uniform()
        jax.random.permutation(x)
        jax.random.normal((2,), key)
        jax.random.split(0)
        jax.random.uniform(jax.random.split(key, 6), (6,))
        jax.random.normal(jax.random.split(jax.random.PRNGKey(0)), (2,))
        jax.random.split(jax.random.split(key))
        vmap(jax.random.normal)(jax.random.PRNGKey(0))
        key + 1
        key[0]
        np.asarray(key)
        key.normal(size=3)
        jax.random.key(key)
        jax.random.key(0.5)
        jax.random.fold_in(key, jnp.arange(3))
        a, b, c = jax.random.split(key)
        a, b, c = jax.random.split(key=key)
    """,
    "key-reused": """
        jax.debug_key_reuse(True)(lambda k: [jax.random.normal(k), jax.random.normal(k)])(key)
        jax.debug_key_reuse(True)(jit)(lambda k: jax.random.normal(k) + jax.random.normal(k), key)
    """,
    "out-of-bounds": """
        checkify.checkify(lambda k: x[k], checkify.index_checks)(i + 9)[0].throw()
    """,
    "wrong-call": """
        jax.random.normal(key, size=(3, 2))
        jax.random.uniform(key, (3,), low=0, high=2)
        jax.random.normal(key, loc=1.0, scale=2.0)
        jax.random.normal(key, 0.0, 1.0, (3,))
        jax.random.uniform(key, 0.0, 1.0)
        jax.random.uniform(key, (3,), 0.0, 1.0)
        jax.random.randint(key, 0, 5, (3,))
        jax.random.randint(key, 0, 5)
        jax.random.bernoulli(key, (3,), 0.5)
        jax.random.choice(key, 3, (5,), replace=False)
        jnp.sum(m, dim=0)
        m.sum(axis=0, keepdim=True)
        x.shape()
        m.flatten(1)
        jnp.sin(x, out=x)
        jnp.sum(m, out=x)
        jnp.add(x, x, out=x)
        jnp.sort(x, kind="stable")
        jnp.where(x > 0, x)
        jnp.maximum(x)
        jnp.max(x, x)
        jnp.max(x, 0.0)
        jnp.zeros(3, 4)
        jnp.array(1.0, 2.0)
        jnp.array(1, 2, 3)
        jnp.concatenate(x, x)
        jnp.stack(x, x)
        jnp.reshape(x, 2, 2)
        jax.random.normal(key, 3, 4)
        lax.fori_loop(3, lambda k, c: c, 0)
        lax.while_loop(lambda c: c < 3, lambda c: c + 1)
        lax.while_loop(lambda a, b: a < 3, lambda a, b: (a + 1, b), 0, 0)
        lax.scan(step, 0.0, x, steps=4)
        x.at[0].set(1.0, mode="skip")
        jax.jit(loss, static_args=(1,))
        vmap(loss, axis=0)
        grad(loss, x)
        jnp.pad(m, (1, 2, 3))
    """,
    "removed-api": """
        jax.ops.index_update(x, 0, 1.0)
        from jax.ops import index_add
        jax.tree_map(jnp.sin, params)
        from jax import tree_leaves
        jax.tree_util.tree_multimap(jnp.add, params, params)
        from jax.config import config
        from jax.experimental import optimizers
        import jax.experimental.stax
        jnp.DeviceArray
        jax.random.shuffle(key, x)
        jax.random.KeyArray
        jnp.product(x)
        jnp.trapz(x)
        jnp.NaN
        jax.partial
        x.device_buffer
    """,
    "not-in-jax": """
        jnp.random.normal(size=3)
        jax.random.randn(3)
        jax.random.seed(0)
        jnp.softmax(x)
        jnp.relu(x)
        jax.scan(step, 0.0, x)
        lax.vmap(jnp.sin)
        jnp.norm(x)
        jnp.concatinate([x, x])
        jnp.loadtxt("data.txt")
        x.numpy()
        x.append(1.0)
        x.fill(0.0)
        x.abs()
        from jax.scipy.optimize import curve_fit
    """,
    "unfinished-at": """
        x.at[0] += 1
        x.at[0] + 1
        jnp.sin(x.at[0])
        m.at[0][1].set(1.0)
        x.at(0).set(1.0)
        x.at.set(0, 1.0)
        x[0].set(1.0)
        x.at[0].sum()
        x.at[0].set[1.0]
        jit(lambda v: v.at[0], x)
    """,
    "broadcast-mismatch": """
        x + jnp.ones(3)
        m / m.sum(axis=1)
        m - m.T
        x[1:] - x
        m > x[:3]
        jnp.where(m > 0, x[:3], 0.0)
        jnp.maximum(m, x[:3])
        x.at[1:].set(x)
        m.at[:, 0].set(x)
        x.at[0].set(x)
        jnp.broadcast_to(x, (4, 3))
        m[jnp.arange(2), jnp.arange(3)]
        x[m[:, 0] > 0]
        lax.add(m, x)
        jit(lambda v: v * v[:3], x)
        jnp.take_along_axis(m, jnp.arange(3), axis=1)
        jax.random.uniform(key, (3,), minval=x)
    """,
    "matmul-mismatch": """
        m @ m
        x @ m
        jnp.dot(m, x[:3])
        m.dot(m)
        m @ 2.0
        jnp.einsum("ij,jk->ik", m, m)
        jnp.einsum("ij,j->i", x, x)
        jnp.linalg.solve(m, x)
        jnp.linalg.solve(jnp.eye(3), x)
        jnp.linalg.inv(m)
        jnp.ones((2, 3, 4)) @ jnp.ones((2, 3, 4)).T
    """,
    "reshape-mismatch": """
        x.reshape(3)
        lax.scan(lambda h, state: (h, state.reshape(3)), 0.0, m)
        m.reshape(5, -1)
        jnp.reshape(m, (2, 2))
        m.reshape(-1, -1)
        jnp.split(x, 3)
        m.squeeze(0)
    """,
    "join-mismatch": """
        jnp.concatenate([x, m])
        jnp.concatenate([m, m.T])
        jnp.concatenate([0.0, x])
        jnp.concatenate([x[0], x])
        jnp.stack([x, x[1:]])
        jnp.vstack([m, x[:3]])
        jnp.hstack([m, x[:3]])
        jnp.append(m, x, axis=0)
        jnp.array([x, x[1:]])
        jnp.array([[1, 2], [3]])
        jnp.stack([])
        jnp.concatenate([x[:3], m], axis=1)
    """,
    "wrong-axis": """
        x[0, 0]
        i[0]
        vmap(lambda row: row[:, 0])(m)
        vmap(lambda row: row.sum(axis=1))(m)
        vmap(lambda row: row.shape[1])(m)
        x.sum(axis=1)
        jnp.sum(m, axis=5, out=None)
        vmap(functools.partial(jnp.sum, axis=1))(m)
        jnp.argmax(x, axis=1)
        jnp.concatenate([x, x], axis=1)
        len(i)
        [v for v in i]
        rows, columns = x.shape
        jnp.transpose(m, (0, 2, 1))
        jnp.convolve(m, x)
    """,
    "float-as-integer": """
        jnp.zeros(8 / 2)
        jnp.zeros((2.0, 3))
        m.reshape(m.size / 2, 2)
        x[1.0]
        x[len(x) / 2]
        x[1.5:]
        x[: len(x) / 2]
        x[jnp.floor(x)]
        x.at[x].add(1.0)
        jit(lambda v, t: v[t / 2], x, 2)
        jnp.take(x, x)
        jnp.take_along_axis(x, x, 0)
        jnp.bincount(x)
        jnp.linspace(0, 1, 1e2)
        jnp.eye(2.0)
        jnp.zeros([2.0, 3])
        jax.random.normal(key, (1e2,))
        jax.random.split(key, 2.0)
        jax.ops.segment_sum(x, x, 4)
        lax.fori_loop(0, 2.0, lambda k, c: c, 0)
        lax.switch(0.0, [lambda: x, lambda: -x])
        lax.dynamic_slice(x, (1.0,), (2,))
        range(x[1])
    """,
    "comparison-brackets": """
        jit(lambda k: k >= 0 & k < 5, jnp.arange(3))
        jit(lambda k: k >= 0 & k < 5, i)
        x > 0 & x < 2
        x[x < 1 | x > 2]
        jnp.where(x > 0.5 & (x < 2), x, 0)
        k = jnp.arange(3); k == 0 | k == 2
    """,
    "dtype-mismatch": """
        lax.add(x, jnp.arange(4))
        lax.sin(jnp.arange(4))
        lax.dynamic_update_slice(x, jnp.arange(2), (0,))
        x & (x > 1)
        ~x
        x ^ 2 < 1
        -(x > 1)
        (x > 1) - (x > 2)
        i ** -1
        jnp.array(2**40)
        i * 2**40
        jax.numpy_dtype_promotion("strict")(lambda: x + jnp.arange(4))()
    """,
    "non-array-operand": """
        x + None
        x + "a"
        jnp.sin(None)
        jnp.sum("word")
        x / x.sum
        jnp.sqrt(x.mean)
        x - 0.1 * grad(loss)
        jnp.array(["a", "b"])
        jnp.array(v for v in x)
        jnp.sum(v for v in x)
        jnp.stack(v for v in x)
        jnp.array([x[0], None])
        x["name"]
        jnp.array[1, 2]
        x.sum[None]
    """,
    "array-as-scalar": """
        bool(x)
        1 if x > 0 else 2
        (x > 0) and (x < 2)
        0 < x < 2
        max(x, 0)
        float(x)
        float(x[:1])
        x.item()
        math.sqrt(x)
        [1, 2][jnp.arange(2)]
        f"{x:.2f}"
        hash(x)
        {i: 1}
        jnp.arange(x)
        jnp.zeros(m)
    """,
    "grad-options": """
        grad(lambda w: (w.sum(), w.min(), w.max()), has_aux=True)(x)
        grad(loss, has_aux=True)(x, m)
        grad(loss, argnums=2)(x, m)
        grad(loss, argnums="w")(x, m)
        grad(loss)(w=x, rows=m)
        jax.jvp(jnp.sin, x, x)
        jax.jvp(jnp.sin, (x,), (m,))
        jax.jvp(loss, (x, m), (x,))
        jax.vjp(jnp.sin, x)[1](1.0)
        grad(lambda v: v * 1j)(1.0)
    """,
    "jit-options": """
        jit(loss, x, m, static_argnames="repeats")
        jit(loss, x, m, static_argnums=2)
        jax.jit(loss, static_argnums="rows")
        jax.jit(loss, static_argnames=1)
        jit(loss, x, m, donate_argnums=5)
        jit(loss, x, m, static_argnums=0, donate_argnums=0)
    """,
    "custom-derivative": """
        grad(custom_vjp(lambda v: (v, None), lambda _, g: g))(1.0)
        grad(custom_vjp(lambda v: v, lambda _, g: (g,)))(1.0)
        grad(custom_vjp(lambda v: (v, None), lambda _, g: (g, g)))(1.0)
        grad(custom_vjp(lambda v: (v, None), lambda _, g: (x,)))(1.0)
        jax.jacfwd(custom_vjp(lambda v: (v, None), lambda _, g: (g,)))(1.0)
        grad(jax.custom_vjp(jnp.sin))(1.0)
        grad(jax.custom_jvp(jnp.sin))(1.0)
        grad(custom_jvp(lambda primals, tangents: tangents[0]))(1.0)
        grad(custom_jvp(lambda primals, tangents: (primals[0], x)))(1.0)
        grad(lambda v: jax.pure_callback(np.sin, v, v))(1.0)
    """,
    "donated-buffer": """
        y = x + 1; jit(jnp.sin, y, donate_argnums=0); y + 1
        y = x + 1; jit(jnp.sin, y, donate_argnums=0); print(y)
        y = x + 1; jit(jnp.sin, y, donate_argnums=0); jit(jnp.sin, y, donate_argnums=0)
    """,
    "non-array-result": """
        jit(lambda v: "word", x)
        jit(lambda v: {"v": v, "name": "word"}, x)
        jit(lambda v: v.sum, x)
        jit(lambda v: Model(), x)
        vmap(lambda size: lambda v: v + size)(x)
        lax.cond(True, lambda: "yes", lambda: "no")
        lax.scan(lambda c, v: (c, "word"), 0.0, x)
    """,
    "nan-detected": """
        jax.debug_nans(True)(lambda: jnp.log(-x))()
        jax.debug_nans(True)(jit)(lambda v: v / v, x)
        jax.debug_nans(True)(grad(jnp.linalg.norm))(jnp.zeros(2))
        jax.debug_infs(True)(lambda: 1 / x)()
    """,
    "no-such-device": """
        jax.devices("quantum")
    """,
    "bare-check": """
        jit(lambda v: checkify.check(v.sum() > 0, "empty"), x)
        lax.scan(lambda c, v: (c, checkify.check(v > 0, "small")), 0.0, x)
    """,
    "gradient-mismatch": """
        check_grads(lax.stop_gradient, (x,), order=1)
        check_grads(custom_vjp(lambda v: (v, None), lambda _, g: (2 * g,)), (x,), 1, ["rev"])
        check_grads(custom_jvp(lambda p, t: (p[0], -t[0])), (x,), order=2)
    """,
    "transfer-refused": """
        jax.transfer_guard("disallow")(jnp.sin)(table)
        jax.transfer_guard("disallow")(jit)(jnp.add, x, table)
    """,
    "out-of-memory": """
        jnp.ones(2**47).block_until_ready()
        jit(lambda v: jnp.sort(v[:, None] - v)[:, 3], jnp.ones(2**23)).block_until_ready()
    """,
    "collective-axis": """
        vmap(lambda v: lax.psum(v, "batch"))(x)
        vmap(lambda v: lax.axis_index("d"), axis_name="devices")(x)
        vmap(lambda v: lax.ppermute(v, "d", [(0, 1), (1, 0)]), axis_name="d")(x)
    """,
    "sharding-mismatch": """
        jax.make_mesh((4096,), ("d",))
        on_devices(jnp.sum, P("d"), P())(x)
        on_devices(jnp.sum, P("d"), P("d"))(x)
        on_devices(jnp.sum, P("d", None), P())(x)
        on_devices(jnp.sin, P("e"), P("e"))(x)
    """,
}
