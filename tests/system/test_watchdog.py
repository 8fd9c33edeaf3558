"""An answer that does not end is stopped, and the report points at its loop."""

import gc
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import jax
import jax.numpy as jnp
import pytest
from coursework import run_source
from jaxcourse import check
from jaxcourse.checking import watchdog

ENDLESS = {
    "while k > 0:": "def swap(x, i, j):\n k = 3\n while k > 0:\n  x = x + 1\n return x",
    "while True:": "def swap(x, i, j):\n for _ in range(2):\n  while True:\n   pass",
    "while n:": "def swap(x, i, j, n=1):\n while n:\n  for _ in range(9):\n   x = x * 2",
    "for v in seen:": "def swap(x, i, j):\n seen = [x]\n for v in seen:\n  seen.append(v + 1)",
    "while c:": "def step(c, _):\n while c:\n  pass\n"
    "def swap(x, i, j):\n return jax.lax.scan(lambda *_: step(1, 1), x, x)",
    "while m:": "def swap(x, i, j, m=1):\n while m:\n  n = 0\n"
    "  while n < 10**4:\n   n, x = n + 1, -x",
    "while 1:": "def swap(x, i, j):\n while 1:\n  try: x = -x\n  except Exception: pass",
}

# Frames deep in a stack lie in memory that is unmapped on return, so a late read of one crashes.
LOOKING_OFTEN = """
import gc, threading, time
from jaxcourse.checking import watchdog

watchdog._LOOKS_A_SECOND = 1000

def let_the_answer_run(seconds):
    if threading.current_thread() is not threading.main_thread():
        time.sleep(seconds)

def deep(n, last):
    return deep(n - 1, last) if n else last()
"""
DURING_A_LOOK = {
    "a collection": """
gc.callbacks.append(lambda *_: let_the_answer_run(0.002))
gc.set_threshold(1)
watchdog.bounded(lambda: [deep(n % 7 * 100, lambda: time.sleep(0.001)) for n in range(700)])
""",
    "a finaliser": """
class Array:
    def __del__(self):
        let_the_answer_run(0.03)

def loop(turns=8):
    while turns:
        held, turns, later = Array(), turns - 1, [turns]
        time.sleep(0.002)

watchdog.bounded(lambda: [(deep(500, loop), time.sleep(0.04)) for _ in range(20)])
""",
}


@pytest.fixture(autouse=True)
def impatient(monkeypatch):
    monkeypatch.setattr(watchdog, "SECONDS_IN_A_LOOP", 1)


def answer(source):
    return run_source(source, {"jax": jax})["swap"]


@pytest.mark.parametrize("header", ENDLESS)
def test_the_loop_is_quoted_and_jax_works_afterwards(header):
    result = check("swap", answer(ENDLESS[header]), "ko")
    assert (result.cause, result.report.line.code) == ("timeout", header)
    assert float(jnp.ones(2).sum()) == 2
    assert check("swap", lambda x, i, j: x.at[i].set(x[j]).at[j].set(x[i])).passed


def test_it_works_off_the_main_thread_and_leaves_none_running():
    with ThreadPoolExecutor(1) as pool:
        assert (
            pool.submit(check, "swap", answer(ENDLESS["while True:"])).result().cause == "timeout"
        )
    assert not [each for each in threading.enumerate() if isinstance(each, watchdog._Watchdog)]


def test_an_answer_with_no_loop_has_a_limit_too(monkeypatch):
    monkeypatch.setattr(watchdog, "SECONDS_IN_ALL", 1)
    slow = "def f(n): return n and f(n - 1) + f(n - 1)\ndef swap(x, i, j): return f(99)"
    assert check("swap", answer(slow)).cause == "timeout"


def test_a_loop_around_the_check_is_not_the_answers():
    for pause in [threading.Event()]:
        assert watchdog.bounded(lambda pause=pause: pause.wait(2.2)) is False


@pytest.mark.parametrize("event", DURING_A_LOOK)
def test_the_answer_cannot_return_from_a_frame_while_it_is_read(event, tmp_path):
    script = tmp_path / "answer.py"
    script.write_text(LOOKING_OFTEN + DURING_A_LOOK[event])
    run = subprocess.run([sys.executable, script], capture_output=True, text=True, timeout=120)
    assert (run.returncode, run.stderr) == (0, "")


@pytest.mark.parametrize("is_enabled", [False, True])
def test_the_collector_is_left_as_it_was(is_enabled):
    (gc.enable if is_enabled else gc.disable)()
    try:
        watchdog.bounded(lambda: threading.Event().wait(0.6))
        assert gc.isenabled() == is_enabled
    finally:
        gc.enable()


def test_an_interrupt_is_two_lines_and_still_an_interrupt():
    with pytest.raises(KeyboardInterrupt) as caught:
        check("swap", answer("def swap(x, i, j):\n raise KeyboardInterrupt"))
    assert caught.value._render_traceback_() == [
        "swap: the check was interrupted",
        "Line 2, in `swap`: raise KeyboardInterrupt",
    ]
