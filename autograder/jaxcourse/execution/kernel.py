"""What runs in a student's kernel. Nothing here is trusted: it only reports programs."""

import builtins
import linecache
import os
import sys
from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from IPython import get_ipython

import jaxcourse
from jaxcourse import _jax
from jaxcourse.checking.reply import Reply
from jaxcourse.checking.tracing import trace
from jaxcourse.diagnosis.explanation import Fault
from jaxcourse.execution.forgiving import Modules, Scope
from jaxcourse.execution.protocol import MIME_TYPE, encode
from jaxcourse.sandbox.limits import REPLY_BYTES

# The usual imports are there even if the student deleted their cell.
_scope = Scope({"__name__": "__main__", "jax": jax, "jnp": jnp, "np": np, "jaxcourse": jaxcourse})
_failed: dict[int, tuple[Fault, Callable[[], None], list[str]]] = {}
_last_definition: dict[str, int] = {}
_publish: Callable[..., None]
_modules: Modules


def _ignore(*args: Any, **kwargs: Any) -> None:
    pass


def _no_drill(*args: Any, **kwargs: Any) -> SimpleNamespace:
    return SimpleNamespace(source="", check=_ignore, hint=_ignore, solution=str)


def main(connection_file: str, directory: str | None) -> None:
    global _publish, _modules
    # ipykernel does without its debugger, which takes longer to import than the rest to start.
    sys.modules["debugpy"] = None  # type: ignore[assignment]
    from ipykernel.kernelapp import IPKernelApp
    from traitlets.config import Config

    config = Config({"HistoryManager": {"enabled": False}})
    # With no stream class, a flood of prints goes to the null device and not to the grader.
    app = IPKernelApp.instance(config=config, connection_file=connection_file, outstream_class=None)
    app.initialize([])
    # IPython would still keep a copy of all that is printed, until the memory ran out.
    get_ipython()._tee = lambda channel: nullcontext()
    publisher = get_ipython().display_pub
    _publish, publisher.publish = publisher.publish, _ignore
    vars(jaxcourse).update(
        dict.fromkeys(("check", "doctor", "picture", "progress", "setup"), _ignore)
    )
    vars(jaxcourse)["drill"] = _no_drill
    builtins.breakpoint = _ignore
    # A cell that restarts the runtime would stop the kernel a moment later, in an innocent cell.
    get_ipython().unobserve_all("exit_now")
    _modules = Modules(Path.cwd())
    if directory:
        os.chdir(directory)
    with _jax.every_platform_as_the_cpu():
        app.start()


def _report(data: Any) -> None:
    _publish({MIME_TYPE: encode(data)})


def run(number: int, source: str, line: int, defines: list[str]) -> None:
    filename = f"<statement {number}>"
    source = "\n" * (line - 1) + source + "\n"
    linecache.cache[filename] = (len(source), None, source.splitlines(True), filename)
    _last_definition.update(dict.fromkeys(defines, number))
    _failed.pop(number, None)
    if fault := _scope.run(source, filename):
        _failed[number] = fault, lambda: run(number, source, 1, defines), defines


def write(number: int, name: str, content: str, appends: bool) -> None:
    def on_fault(fault: Fault) -> None:
        _failed.setdefault(number, (fault, _ignore, []))

    try:
        _modules.write(name, content, appends, on_fault)
    except (OSError, ValueError) as error:
        on_fault(Fault.from_error(error))


def finish(retry: bool) -> None:
    """Retry definitions that came before what they need, and report what still fails."""
    while retry:
        before = len(_failed)
        for number, (fault, again, defines) in sorted(_failed.items()):
            is_last = defines and all(_last_definition[name] == number for name in defines)
            if is_last and fault.error.startswith("NameError"):
                again()
        retry = len(_failed) < before
    _report({number: entry[0] for number, entry in _failed.items()})


def trace_answer(request: dict[str, Any], expression: str) -> None:
    try:
        answer = eval(expression, _scope.names)
    except Exception:
        reply = Reply(fault=Fault("missing"))
    else:
        reply = trace(answer, request)
    if len(report := encode(reply)) > REPLY_BYTES:
        report = encode(Reply(fault=Fault("program-failed", "the program is too large")))
    _publish({MIME_TYPE: report})
