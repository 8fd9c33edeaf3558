"""The process that compiles and runs students' programs. It runs none of their Python."""

import json
import re
from dataclasses import asdict
from functools import lru_cache
from multiprocessing.connection import Listener
from typing import Any

from jaxcourse import _jax, trees
from jaxcourse.checking.described import is_description
from jaxcourse.checking.programs import (
    LocalRunner,
    ProgramFailed,
    from_text,
    judging_device,
    run_jobs,
)
from jaxcourse.checking.tracing import exported_from
from jaxcourse.diagnosis.frames import summary
from jaxcourse.sandbox.limits import REPLY_BYTES
from jaxcourse.specs.rules.base import Cost, Outline

_CALLS_PYTHON = re.compile(r"custom_call @\S*(callback|python)", re.I)


@lru_cache(maxsize=512)
def _load(content: str) -> Any:
    program = exported_from(content) if is_description(content) else from_text(content)
    text = program.mlir_module()
    if "lapack_" in text:
        _jax.load_lapack()
    # An honest export has no callback. A forged one could carry any pointer.
    if _CALLS_PYTHON.search(text):
        raise ProgramFailed("program-failed", "the program calls back into Python")
    return program


@lru_cache(maxsize=512)
def _outline(content: str) -> Outline:
    return LocalRunner().outline(_load(content))


@lru_cache(maxsize=512)
def _cost(content: str) -> Cost:
    return LocalRunner().cost(_load(content))


def _answer(request: dict[str, Any]) -> dict[str, Any]:
    programs = [_load(content) for content in request["programs"]]
    if "loading" in request:
        return {}
    if "costing" in request:
        return asdict(_cost(request["programs"][0]))
    if "jobs" not in request:
        outline = _outline(request["programs"][0])
        return {"operations": outline.operations, "constructs": sorted(outline.constructs)}
    jobs = [(programs[number], trees.from_data(inputs)) for number, inputs in request["jobs"]]
    outputs = run_jobs(jobs, request["x64"], judging_device())
    if sum(array.nbytes for arrays in outputs for array in arrays) > REPLY_BYTES // 4:
        raise ProgramFailed("program-failed", "the result is too large")
    return {"outputs": trees.to_data(outputs)}


def main(address: str) -> None:
    with Listener(address) as listener, listener.accept() as connection:
        while True:
            request = json.loads(connection.recv_bytes())
            try:
                reply = _answer(request)
            except ProgramFailed as failure:
                reply = {"error": failure.fault.error}
            except Exception as error:
                reply = {"error": summary(error)}
            connection.send_bytes(json.dumps(reply).encode())
