"""Stops a learner's Python that does not end, and finds the loop that it was in.

A thread looks at the learner's frames a few times a second. Unlike a timer signal that works on
Windows and in any thread, and unlike a trace function it costs the answer nothing.
"""

import ast
import ctypes
import gc
import linecache
import operator
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from types import FrameType
from typing import TypeVar

from jaxcourse.diagnosis.explanation import Fault
from jaxcourse.diagnosis.frames import is_learners, line_at

T = TypeVar("T")
SECONDS_IN_A_LOOP, SECONDS_IN_ALL = 10, 60
_LOOKS_A_SECOND = 4
_DEBUGGERS = ("bdb", "_pydevd")
Loop = tuple[FrameType, ast.While | ast.For]


class _Stop(KeyboardInterrupt):
    """Not an `Exception`, which the answer might catch."""


@contextmanager
def _no_collection() -> Iterator[None]:
    """For reading another thread's frames.

    Python 3.11 may collect garbage in the middle of such a read. JAX's callback then lets that
    thread run on, and the read ends in a frame that has been freed, which crashes the process.
    """
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@lru_cache(maxsize=32)
def _loops_of(source: str) -> list[ast.While | ast.For]:
    try:
        return [n for n in ast.walk(ast.parse(source)) if isinstance(n, ast.While | ast.For)]
    except (SyntaxError, ValueError):
        return []


def _open_loops(frames: list[FrameType]) -> Iterator[Loop]:
    """Outermost first."""
    for frame in frames:
        first, number = frame.f_code.co_firstlineno, frame.f_lineno or 0
        for loop in _loops_of("".join(linecache.getlines(frame.f_code.co_filename))):
            if first <= loop.lineno <= number <= (loop.end_lineno or 0):
                yield frame, loop


def _tested(node: ast.While | ast.For, variables: dict[str, object]) -> list[object]:
    """The values of the variables in a `while`'s condition."""
    names = ast.walk(node.test) if isinstance(node, ast.While) else ()
    return [variables.get(each.id) for each in names if isinstance(each, ast.Name)]


@dataclass
class _Stay:
    """A loop that has been open at every look since it was first seen."""

    tested: list[object]
    looks: int = 0
    is_moving: bool = False

    def after(self, tested: list[object]) -> "_Stay":
        has_moved = not all(map(operator.is_, tested, self.tested))
        return _Stay(tested, self.looks + 1, self.is_moving or has_moved)


def _culprit(stays: dict[Loop, _Stay]) -> Loop:
    """The innermost `while` whose condition stands still. A `for` usually ends by itself."""
    whiles = [loop for loop in stays if isinstance(loop[1], ast.While)]
    stuck = [loop for loop in whiles if not stays[loop].is_moving]
    return [*reversed(stuck), *whiles, *stays][0]


def _timeout(frame: FrameType, number: int, seconds: int) -> Fault:
    line = line_at(frame.f_code.co_filename, number, frame.f_code.co_name)
    return Fault("timeout", line=line, subject=str(seconds))


class _Watchdog(threading.Thread):
    def __init__(self, base: FrameType) -> None:
        super().__init__(daemon=True)
        self._watched, self._base = threading.get_ident(), base
        self.finished = threading.Event()
        self.fault: Fault | None = None
        self._variables: dict[FrameType, dict[str, object]] = {}

    @_no_collection()
    def _learners_frames(self) -> list[FrameType]:
        """Outermost first. There are none while a debugger holds the answer."""
        frames, frame = [], sys._current_frames().get(self._watched)
        while frame is not None and frame is not self._base:
            if str(frame.f_globals.get("__name__")).startswith(_DEBUGGERS):
                return []
            frames += [frame] if is_learners(frame.f_code.co_filename) else []
            frame = frame.f_back
        return frames[::-1] if frame else []

    @_no_collection()
    def _loops_now(self, frames: list[FrameType]) -> dict[Loop, list[object]]:
        """Each open loop, and the values that it tests."""
        loops = list(_open_loops(frames))
        in_a_while = {frame for frame, node in loops if isinstance(node, ast.While)}
        read = in_a_while | (self._variables.keys() & frames)
        # The last copies outlive the read: an array that died in it would let the thread run too.
        self._variables = {frame: dict(frame.f_locals) for frame in read}
        return {(f, node): _tested(node, self._variables.get(f, {})) for f, node in loops}

    def _watch(self) -> Fault | None:
        # Looks are counted, not seconds, so that a laptop's sleep is not the answer's time.
        looks, limit = 0, SECONDS_IN_A_LOOP * _LOOKS_A_SECOND
        stays: dict[Loop, _Stay] = {}
        while not self.finished.wait(1 / _LOOKS_A_SECOND):
            frames = self._learners_frames()
            looks += bool(frames)
            now = self._loops_now(frames)
            stays = {loop: stays.get(loop, _Stay(now[loop])).after(now[loop]) for loop in now}
            if any(stay.looks >= limit for stay in stays.values()):
                # An endless loop may have begun a little after the loop around it.
                frame, loop = _culprit({k: s for k, s in stays.items() if s.looks > limit / 2})
                return _timeout(frame, loop.lineno, SECONDS_IN_A_LOOP)
            if looks >= SECONDS_IN_ALL * _LOOKS_A_SECOND:
                return _timeout(frames[-1], frames[-1].f_lineno or 0, SECONDS_IN_ALL)
        return None

    def run(self) -> None:
        self.fault, pause = self._watch(), 0.5
        # Again and sooner each time, since a finaliser or a bare `except` may swallow it.
        while self.fault:
            if self._learners_frames():
                thread = ctypes.c_ulong(self._watched)
                ctypes.pythonapi.PyThreadState_SetAsyncExc(thread, ctypes.py_object(_Stop))
            if self.finished.wait(pause := max(pause * 0.7, 0.001)):
                return


def bounded(work: Callable[[], T]) -> T | Fault:
    """What `work` returns; or, if the learner's code in it had to be stopped, where that was."""
    watchdog = _Watchdog(sys._getframe())
    # The stop may land in a finaliser, where Python would print it and go on.
    hook = sys.unraisablehook
    sys.unraisablehook = lambda lost: None if lost.exc_type is _Stop else hook(lost)
    watchdog.start()
    try:
        try:
            return work()
        finally:
            watchdog.finished.set()
            watchdog.join()
    except _Stop:
        assert watchdog.fault
        return watchdog.fault
    finally:
        sys.unraisablehook = hook
