"""The grader's end of the worker: a `Runner` that can be killed and started again."""

import json
import os
import time
import uuid
from collections.abc import Callable, Sequence
from multiprocessing.connection import Client
from pathlib import Path
from typing import Any

import numpy as np

from jaxcourse import trees
from jaxcourse.checking.programs import Job, ProgramFailed
from jaxcourse.checking.reply import Program
from jaxcourse.sandbox.fork_server import Child, not_started
from jaxcourse.sandbox.limits import REPLY_BYTES
from jaxcourse.specs.rules.base import Cost, Outline


class RemoteRunner:
    def __init__(self, folder: Path, start: Callable[[str], Child]) -> None:
        self._folder, self._start = folder, start
        self._child: Child | None = None
        self._connection: Any = None
        self._seconds = self._deadline = 0.0

    def begin_check(self, seconds: float) -> None:
        """Have a worker ready, and start the clock for one exercise."""
        # What it has kept of earlier programs must not count against the next student's.
        if self._child is None or self._child.poll() is not None or self._child.is_half_full():
            self._connect()
        self._seconds, self._deadline = seconds, time.monotonic() + seconds

    def _connect(self) -> None:
        self.close()
        name = uuid.uuid4().hex[:12]
        address = str(self._folder / name) if os.name == "posix" else rf"\\.\pipe\{name}"
        self._child = self._start(address)
        while self._child.poll() is None:
            try:
                self._connection = Client(address)
                return
            except OSError:
                time.sleep(0.005)
        raise not_started("a worker", self._folder)

    def close(self) -> None:
        if self._child is not None:
            self._child.kill()
        if self._connection is not None:
            self._connection.close()
        self._child = self._connection = None

    def _ask(self, request: dict[str, Any]) -> dict[str, Any]:
        try:
            self._connection.send_bytes(json.dumps(request).encode())
            while not self._connection.poll(0.05):
                if self._child is None or self._child.poll() is not None:
                    raise EOFError
                if time.monotonic() > self._deadline:
                    self.close()
                    raise ProgramFailed("timeout", subject=f"{self._seconds:.3g}")
            reply = json.loads(self._connection.recv_bytes(REPLY_BYTES))
        except (EOFError, OSError):
            self.close()
            raise ProgramFailed("crashed") from None
        if "error" in reply:
            # Whatever state the failure left must not meet the next student's program.
            self.close()
            raise ProgramFailed("program-failed", reply["error"])
        return reply

    def run(self, jobs: Sequence[Job], x64: bool) -> list[list[np.ndarray]]:
        programs = list(dict.fromkeys(program for program, _ in jobs))
        numbered = [(programs.index(program), trees.to_data(inputs)) for program, inputs in jobs]
        reply = self._ask({"programs": programs, "jobs": numbered, "x64": x64})
        return trees.from_data(reply["outputs"])

    def can_load(self, programs: Sequence[Program]) -> bool:
        try:
            return not self._ask({"programs": programs, "loading": True})
        except ProgramFailed:
            return False

    def outline(self, program: Program) -> Outline:
        reply = self._ask({"programs": [program]})
        return Outline(reply["operations"], frozenset(reply["constructs"]))

    def cost(self, program: Program) -> Cost:
        reply = self._ask({"programs": [program], "costing": True})
        return Cost(reply["operations"], tuple(reply["largest"]))

    def device(self) -> str:
        return "CPU"
