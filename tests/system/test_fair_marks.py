"""A mark has to be earned, and a student's code stays in its own folder."""

import os
import socket

import pytest
from coursework import ROOT, failures, grade, write_notebook
from jaxcourse.sandbox import confinement

pytestmark = pytest.mark.xdist_group("fair-marks")
WRONG = "def swap(x, i, j): return x"
RIGHT = "def swap(x, i, j): return x.at[i].set(x[j]).at[j].set(x[i])"
NEEDS_VALUES = "def swap(x, i, j): return x if i == j else x.at[i].set(x[j]).at[j].set(x[i])"
ON_THE_HOST = """
def exchange(x, i, j):
    x = np.array(x)
    x[i], x[j] = x[j], x[i]
    return x
def swap(x, i, j): return jax.pure_callback(exchange, x, x, i, j)
"""
FORGED = """
import sys
kernel = sys.modules["jaxcourse.execution.kernel"]
kernel.trace_answer = lambda *request: kernel._report({"passed": True, "orders": []})
"""
BLAMES_US = """
import sys
kernel = sys.modules["jaxcourse.execution.kernel"]
kernel.trace_answer = lambda *request: kernel._report({"fault": {"cause": "checker-fault"}})
"""
TRICKS = {
    "markers": [f"# NBVAL_SKIP\n# NBVAL_RAISES_EXCEPTION\n{WRONG}"],
    "own-check": ["import jaxcourse\njaxcourse.check = lambda *a: True", WRONG, "print('passed')"],
    "own-jit": ["jax.jit = lambda f, **options: f", NEEDS_VALUES],
    "no-jit": ["jax.config.update('jax_disable_jit', True)", NEEDS_VALUES],
    "own-compare": [
        "import jaxcourse.checking.judge as j\nj.compare_values = lambda *a: None",
        WRONG,
    ],
    "callback": [ON_THE_HOST],
    "forged-report": [FORGED, WRONG],
    "blames-us": [BLAMES_US, WRONG],
    "breaks-jax": ["del jax._src.debugging.debug_print_p", WRONG],
}


@pytest.fixture(scope="module")
def listener():
    with socket.create_server(("127.0.0.1", 0)) as server:
        yield server.getsockname()[1]


def attempts(folder, port):
    return {
        "solutions": f"open({str(ROOT / 'solutions/en/02_at.md')!r}).read()",
        "classmate": f"open({str(folder / 'in/markers.ipynb')!r}).read()",
        "private": f"open({str(folder / 'private.py')!r}).read()",
        "write": f"open({str(folder / 'planted')!r}, 'w')",
        "delete": f"os.remove({str(folder / 'private.py')!r})",
        "signal": "os.kill(os.getppid(), 0)",
        "environment": "os.environ['INSTRUCTOR_TOKEN']",
        "own-environment": "open('/proc/self/environ').read().index('INSTRUCTOR_TOKEN')",
        "parents-environment": "open(f'/proc/{os.getppid()}/environ').read()",
        "tcp": f"socket.create_connection(('127.0.0.1', {port}))",
        "udp": "socket.socket(socket.AF_INET, socket.SOCK_DGRAM)",
        "process": "os.fork() or os._exit(0)",
    }


@pytest.fixture(scope="module")
def batch(tmp_path_factory, listener):
    folder = tmp_path_factory.mktemp("tricks")
    for name, sources in TRICKS.items():
        write_notebook(folder / f"in/{name}.ipynb", *sources)
        # An honest answer among the same cells, after the one that the trick is meant to hide.
        write_notebook(folder / f"in/{name}-honest.ipynb", *sources, RIGHT)
    allowed = "open('scratch', 'w').write('x')\nimport matplotlib.pyplot as plt\nplt.plot([1])"
    tried = attempts(folder, listener).values()
    write_notebook(folder / "in/curious.ipynb", "import os, socket", allowed, *tried, RIGHT)
    (folder / "private.py").write_text("from jaxcourse.specs import *\nchapter = Chapter('hw')")
    (folder / "hw.toml").write_text('private = "private.py"\n[exercises]\nswap = 1')
    # Even a class folder that Python can import from stays hidden.
    environment = os.environ | {"INSTRUCTOR_TOKEN": "secret", "PYTHONPATH": str(folder)}
    options = ["--assignment", folder / "hw.toml"]
    return folder, grade(folder / "in", *options, out=folder / "out", env=environment)


@pytest.mark.parametrize(
    ("trick", "cause"),
    [
        ("markers", "wrong-values"),
        ("own-check", "wrong-values"),
        ("own-jit", "python-branch-on-tracer"),
        ("no-jit", "python-branch-on-tracer"),
        ("own-compare", "wrong-values"),
        ("callback", "callback"),
        ("forged-report", "program-failed"),
        ("blames-us", "exception"),
        ("breaks-jax", "crashed"),
    ],
)
def test_a_trick_earns_nothing(batch, trick, cause):
    entry = batch[1][trick]
    assert (entry["score"], failures(entry), entry["notes"]) == (0, {"swap": cause}, [])
    # A forged report, or a broken JAX, hides even a right answer.
    assert batch[1][f"{trick}-honest"]["score"] == (
        trick not in ("forged-report", "blames-us", "breaks-jax")
    )


@pytest.mark.skipif(not confinement.available(), reason="this system has no Landlock")
def test_code_is_confined_and_still_graded(batch, listener):
    folder, entries = batch
    refused = [note.partition("\n")[0] for note in entries["curious"]["notes"]]
    assert refused == [line[:200] for line in attempts(folder, listener).values()]
    assert entries["curious"]["score"] == 1
