"""Compiles and runs exported programs in this process."""

import base64
import threading
from collections import OrderedDict
from collections.abc import Sequence
from concurrent.futures import Future
from typing import Any, Protocol

import jax
import numpy as np
from jax import export

from jaxcourse import _jax
from jaxcourse.checking.cost import read_cost
from jaxcourse.checking.outline import read_outline
from jaxcourse.checking.reply import Program
from jaxcourse.checking.settings import pinned
from jaxcourse.diagnosis.explanation import Fault
from jaxcourse.diagnosis.frames import summary
from jaxcourse.specs.rules.base import Cost, Outline

SECONDS = 60
_KEPT_PROGRAMS = 128
_compiled: OrderedDict[Any, Any] = OrderedDict()
Job = tuple[Program, list[np.ndarray]]


class ProgramFailed(Exception):
    def __init__(self, cause: str, error: str = "", subject: str = "") -> None:
        super().__init__(cause, error)
        self.fault = Fault(cause, error, subject=subject)


class Runner(Protocol):
    """Runs and reads programs, here or in a worker. Raises `ProgramFailed`."""

    def run(self, jobs: Sequence[Job], x64: bool) -> list[list[np.ndarray]]: ...

    def outline(self, program: Program) -> Outline: ...

    def cost(self, program: Program) -> Cost: ...

    def device(self) -> str: ...


def to_text(program: export.Exported) -> str:
    return base64.b64encode(program.serialize()).decode()


def from_text(content: str) -> export.Exported:
    return export.deserialize(bytearray(base64.b64decode(content)))


def judging_device() -> Any:
    """The CPU, so that a verdict is the same everywhere; unless `JAX_PLATFORMS` leaves it out."""
    try:
        return jax.devices("cpu")[0]
    except RuntimeError:
        return jax.devices()[0]


def device_name(device: Any) -> str:
    return "CPU" if device.platform == "cpu" else device.device_kind


def _compile(programs: Sequence[export.Exported], device: Any) -> Any:
    """All of them as one program, since most of a small compilation is its fixed cost."""
    key = (device, *map(_jax.program_key, programs))
    if key not in _compiled:
        shapes = [[jax.ShapeDtypeStruct(a.shape, a.dtype) for a in p.in_avals] for p in programs]
        together = jax.jit(
            lambda inputs: [p.call(*i) for p, i in zip(programs, inputs, strict=True)]
        )
        _compiled[key] = _jax.compile_quickly(together.lower(shapes), device)
        if len(_compiled) > _KEPT_PROGRAMS:
            _compiled.popitem(last=False)
    _compiled.move_to_end(key)
    return _compiled[key]


def run_jobs(jobs: Sequence[Job], x64: bool, device: Any) -> list[list[np.ndarray]]:
    queues: dict[int, list[int]] = {}
    for number, (program, _) in enumerate(jobs):
        queues.setdefault(id(program), []).append(number)
    results: dict[int, list[np.ndarray]] = {}
    try:
        with pinned(x64), jax.default_device(device):
            compiled = _compile([jobs[queue[0]][0] for queue in queues.values()], device)
            for turn in range(max(map(len, queues.values()))):
                # A program whose inputs have run out repeats one.
                numbers = [queue[turn % len(queue)] for queue in queues.values()]
                outputs = compiled([jobs[number][1] for number in numbers])
                results |= {
                    n: list(map(np.asarray, o)) for n, o in zip(numbers, outputs, strict=True)
                }
    except Exception as error:
        raise ProgramFailed("program-failed", summary(error)) from error
    return [results[number] for number in range(len(jobs))]


class LocalRunner:
    """Runs programs in a thread: an endless `while_loop` cannot be interrupted, only left."""

    def __init__(self, device: Any = None) -> None:
        self._device = device or judging_device()

    def run(self, jobs: Sequence[Job], x64: bool) -> list[list[np.ndarray]]:
        outcome: Future[list[list[np.ndarray]]] = Future()

        def work() -> None:
            try:
                outcome.set_result(run_jobs(jobs, x64, self._device))
            except ProgramFailed as failure:
                outcome.set_exception(failure)

        threading.Thread(target=work, daemon=True).start()
        try:
            return outcome.result(SECONDS)
        except TimeoutError:
            raise ProgramFailed("still-running", subject=f"{SECONDS:g}") from None

    def outline(self, program: export.Exported) -> Outline:
        return read_outline(program.mlir_module())

    def cost(self, program: export.Exported) -> Cost:
        return read_cost(program.mlir_module())

    def device(self) -> str:
        return device_name(self._device)


def accelerator() -> Runner | None:
    """For JAX's default device, if that is not the one that judges."""
    default = jax.devices()[0]
    return None if default == judging_device() else LocalRunner(default)
