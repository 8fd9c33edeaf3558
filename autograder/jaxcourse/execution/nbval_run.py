"""Runs generated cells through nbval, and says how far they got."""

import io
import json
import os
import time
from collections.abc import Callable, Sequence
from contextlib import redirect_stdout
from dataclasses import dataclass, field
from pathlib import Path
from queue import Empty
from typing import Any

import pytest

from jaxcourse.execution.protocol import MIME_TYPE
from jaxcourse.execution.provisioner import KERNEL_NAME, ForkingProvisioner
from jaxcourse.sandbox.fork_server import Child, not_started

# How many time limits all the statements of a submission may take together.
BUDGET = 10


@dataclass
class Progress:
    """What each finished cell reported, and why the next did not finish within `seconds`."""

    reports: list[str | None] = field(default_factory=list)
    lost: str | None = None
    seconds: float = 0


class _Watcher:
    """A pytest plugin. nbval alone notices a dead kernel only when the time is up."""

    def __init__(self, seconds: float, statements: int) -> None:
        self.seconds, self.statements = seconds, statements
        self.started = time.monotonic()
        self.progress = Progress(seconds=seconds)
        self.kernel: Any = None

    def _await_reply(self, message_id: str, timeout: float | None = None) -> None:
        deadline = time.monotonic() + self.seconds
        spent = time.monotonic() - self.started
        if len(self.progress.reports) < self.statements and spent > BUDGET * self.seconds:
            self.progress.lost = "over-budget"
            raise ChildProcessError
        while self.kernel.is_alive():
            if time.monotonic() > deadline:
                self.progress.lost = "timeout"
                break
            try:
                reply = self.kernel.get_message("shell", timeout=0.05)
            except Empty:
                continue
            if reply["parent_header"].get("msg_id") == message_id:
                return
        raise ChildProcessError

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_call(self, item: Any) -> None:
        self.kernel = item.parent.kernel
        self.kernel.await_reply = self._await_reply

    def pytest_runtest_makereport(self, item: Any, call: Any) -> None:
        if call.when == "call" and call.excinfo:
            self.progress.lost = self.progress.lost or "crashed"
        elif call.when == "call":
            reports = (output.get("data", {}).get(MIME_TYPE) for output in item.test_outputs)
            self.progress.reports.append(next(filter(None, reports), None))

    def pytest_sessionfinish(self) -> None:
        # nbval leaves the sockets of a dead kernel open.
        if hasattr(self.kernel, "km"):
            self.kernel.stop()


def run_cells(
    sources: Sequence[str],
    statements: int,
    work: Path,
    home: Path,
    start: Callable[[str], Child],
    seconds: float,
) -> Progress:
    """The first cells are `statements`. `work` holds the notebook, and `home` the kernel."""
    cells: list[dict[str, Any]] = [
        {
            "cell_type": "code",
            "source": source,
            "metadata": {},
            "outputs": [],
            "execution_count": None,
        }
        for source in sources
    ]
    notebook = work / "grading.ipynb"
    notebook.write_text(
        json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4})
    )
    (work / "pytest.ini").write_text("[pytest]\n")
    ForkingProvisioner.folder, ForkingProvisioner.start = home, start
    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    for name in ("PYTEST_ADDOPTS", "PYTEST_PLUGINS"):
        os.environ.pop(name, None)
    watcher = _Watcher(seconds, statements)
    arguments = [
        str(notebook),
        "-p",
        "nbval.plugin",
        "--nbval-lax",
        f"--nbval-kernel-name={KERNEL_NAME}",
    ]
    arguments += ["-x", "-s", "--noconftest", "--assert=plain", "-p", "no:cacheprovider"]
    # This plugin would collect garbage twice for each notebook.
    arguments += ["-p", "no:unraisableexception"]
    with redirect_stdout(io.StringIO()):
        pytest.main(arguments, plugins=[watcher])
    if watcher.kernel is None:
        raise not_started("a kernel", home)
    return watcher.progress
