"""Reviews a wrong answer on the input that it failed, and names what is found as the likely cause.

The answer is traced once more, into a program with probes. As always, only shapes go to it.
"""

from collections.abc import Callable, Collection, Iterator
from dataclasses import replace

import numpy as np

from jaxcourse import trees
from jaxcourse.analysis import inspection
from jaxcourse.analysis.experiment import Experiment, count_nans
from jaxcourse.checking.findings import Finding
from jaxcourse.checking.plan import Plan, Request
from jaxcourse.checking.reply import Outcome, Reply
from jaxcourse.checking.runs import Run
from jaxcourse.diagnosis import causes
from jaxcourse.diagnosis.explanation import Fault
from jaxcourse.messages import Message

Ask = Callable[[Request], Reply | None]
# A long loop is slow, and that never makes a result wrong.
LIKELY = {*causes.SILENT, "nan-detected"} - {"unrolled-loop"}
_GENERAL_ADVICE = (
    "check.why.wrong-values",
    "check.why.not-finite",
    "check.why.input-not-finite",
    "rules.gradient.mend",
)


def _request(run: Run, plan: Plan) -> Request:
    numbers = (n for stage in plan.stages for trial, n in stage.trials if trial is run.trial)
    has_nans = bool(count_nans(trees.as_arrays(run.actual)))
    order = plan.request["orders"][next(numbers)] | {"review": {"for_nans": has_nans}}
    return plan.request | {"orders": [order]}


def _faults(outcome: Outcome, run: Run, x64: bool) -> Iterator[Fault]:
    def execute(*controls: np.ndarray) -> list[np.ndarray]:
        inputs = [*controls, *trees.as_arrays(run.trial.case.args)]
        return run.runner.run([(outcome.program, inputs)], x64)[0]

    yield from outcome.findings
    if outcome.suspicions:
        yield from inspection.judge(Experiment(outcome.suspicions, execute))


def _likely_cause(run: Run, suspects: Collection[str], plan: Plan, ask: Ask) -> Fault | None:
    reply = None if run.trial.observe else ask(_request(run, plan))
    faults = _faults(reply.orders[0], run, plan.exercise.x64) if reply and reply.orders else ()
    return next((fault for fault in faults if fault.cause in suspects and fault.line), None)


def reviewed(finding: Finding, plan: Plan, ask: Ask) -> Finding:
    run, suspects = finding.unexplained, finding.suspects or LIKELY
    try:
        fault = run and _likely_cause(run, suspects, plan, ask)
    except Exception:
        # The verdict stands without it, and what a student's process sent may be anything.
        return finding
    if not fault:
        return finding
    likely = Message("check.why.likely", {"title": Message(f"causes.{fault.cause}.title")})
    kept = [note for note in finding.notes if note.key not in _GENERAL_ADVICE]
    notes, lesson = [*kept, likely, *fault.reasons()], fault.lesson(plan.exercise.chapter)
    return replace(finding, cause=fault.cause, notes=notes, fault=fault, lesson=lesson)
