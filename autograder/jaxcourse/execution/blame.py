"""Whose fault a failure is. This runs in a lane, where no student's code does."""

import traceback
from functools import lru_cache
from unittest.mock import MagicMock

from jaxcourse.checking.judge import Malformed
from jaxcourse.checking.plan import Plan
from jaxcourse.checking.programs import Runner
from jaxcourse.checking.reply import Reply
from jaxcourse.checking.result import Result, our_fault, verdict
from jaxcourse.checking.tracing import trace
from jaxcourse.diagnosis.explanation import Fault
from jaxcourse.diagnosis.frames import summary
from jaxcourse.specs.exercise import PRIVATE_MODULE


def _is_the_instructors(error: BaseException) -> bool:
    frames = traceback.walk_tb((error.__cause__ or error).__traceback__)
    return any(frame.f_globals.get("__name__") == PRIVATE_MODULE for frame, _ in frames)


def _errors(reply: Reply) -> set[str]:
    return {each.fault.error for each in reply.orders if each.fault and each.fault.error}


@lru_cache(maxsize=256)
def _errors_of_its_probes(plan: Plan) -> set[str]:
    """What an instructor's probes raise with no student there, whatever the answer returns."""
    addresses = [plan.request["probe"], *(order["view"] for order in plan.request["orders"])]
    if not any(address and address.startswith("def ") for address in addresses):
        return set()
    expected = plan.stages[0].trials[0][0].expected
    right = trace(lambda *args, **static: expected, plan.request)
    return _errors(right) & _errors(trace(lambda *args, **static: MagicMock(), plan.request))


def fair_verdict(plan: Plan, reply: Reply, runner: Runner, lang: str) -> Result:
    """A reply that makes no sense is its student's fault. Any other failure to judge is ours."""
    name = plan.exercise.name
    try:
        if not all(isinstance(each.program, str | None) for each in reply.orders):
            raise Malformed("a program is not text")
        result = verdict(plan, reply, runner, lang)
        raised = result.describe(lang).error
        if raised and raised in _errors_of_its_probes(plan):
            return our_fault(name, raised, lang)
    except Exception as error:
        if not isinstance(error, Malformed) or _is_the_instructors(error):
            return our_fault(name, summary(error.__cause__ or error), lang)
        return verdict(plan, Reply(fault=Fault("program-failed", str(error))), runner, lang)
    return result
