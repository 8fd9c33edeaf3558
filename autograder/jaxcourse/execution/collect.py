"""Gets a reply for every answer out of a submission, going on past whatever kills its kernel."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from jaxcourse.checking.plan import Plan
from jaxcourse.checking.reply import Reply
from jaxcourse.diagnosis.explanation import Fault
from jaxcourse.diagnosis.frames import Line
from jaxcourse.execution.nbval_run import Progress
from jaxcourse.execution.protocol import decode
from jaxcourse.execution.statements import Statement

_CALL = "__import__('sys').modules['jaxcourse.execution.kernel']."
# Each lost statement costs a time-out and a restart. After this many, less and less is run.
_PATIENCE = 4
_BLOCK = re.compile(r"(if|try|with)\b")


@dataclass
class Collected:
    """The replies by exercise, and the faults by statement."""

    replies: dict[str, Reply] = field(default_factory=dict)
    faults: dict[int, Fault] = field(default_factory=dict)


def _line(statement: Statement, number: int) -> Line:
    code = statement.source.split("\n")[number - statement.line]
    return Line(number, "<module>", code.strip())


def _worth_running(statement: Statement, losses: int, wanted: set[str]) -> bool:
    if losses >= 3 * _PATIENCE:
        return statement.declares and bool(statement.defines & wanted)
    if losses >= 2 * _PATIENCE:
        return statement.declares or bool(statement.defines & wanted)
    return losses < _PATIENCE or bool(statement.defines)


def _cells(statements: Mapping[int, Statement], requests: Sequence[Any], retry: bool) -> list[str]:
    return [
        *(
            f"{_CALL}run({n}, {s.source!a}, {s.line}, {sorted(s.defines)!a})"
            for n, s in statements.items()
        ),
        f"{_CALL}finish({retry})",
        *(f"{_CALL}trace_answer({request!a})" for request in requests),
    ]


def _blame_definitions(statements: Sequence[Statement], collected: Collected) -> None:
    """An answer is the last definition of its name: an earlier one does not stand in for it."""
    last = {name: n for n, statement in enumerate(statements) for name in statement.defines}
    for name, reply in collected.replies.items():
        number = last.get(name, -1)
        fault = collected.faults.get(number)
        # A block that defined the answer and failed afterwards has still defined it.
        block = fault and fault.error and _BLOCK.match(statements[number].source)
        if fault and not (block and reply.orders and not statements[number].error):
            cause = "definition-failed" if fault.error else fault.cause
            collected.replies[name] = Reply(fault=replace(fault, cause=cause))


def collect(
    statements: Sequence[Statement],
    plans: Sequence[Plan],
    run_cells: Callable[[list[str], int], Progress],
    seconds: float,
) -> Collected:
    collected = Collected()
    lost: dict[int, Fault] = {}
    wanted = {plan.exercise.name for plan in plans}
    retry, overruns = True, 0
    while pending := [plan for plan in plans if plan.exercise.name not in collected.replies]:
        runnable = {
            n: statement
            for n, statement in enumerate(statements)
            if not statement.error
            and n not in lost
            and _worth_running(statement, len(lost) + overruns * _PATIENCE, wanted)
        }
        progress = run_cells(
            _cells(runnable, [plan.request for plan in pending], retry), len(runnable)
        )
        is_overrun = progress.lost == "over-budget"
        fault = Fault(
            "timeout" if is_overrun else progress.lost or "crashed", subject=f"{seconds:g}"
        )
        done, numbers = len(progress.reports), list(runnable)
        if is_overrun and overruns < 3:
            overruns += 1
        elif is_overrun:
            collected.replies |= {plan.exercise.name: Reply(fault=fault) for plan in pending}
        elif done < len(numbers):
            culprit = statements[numbers[done]]
            lost[numbers[done]] = replace(fault, line=_line(culprit, culprit.line))
        elif done == len(numbers) and retry:
            retry = False
        elif done == len(numbers):
            collected.replies |= {plan.exercise.name: Reply(fault=fault) for plan in pending}
        else:
            raised, *reports = progress.reports[len(numbers) :]
            collected.faults = {
                n: fault
                for n, fault in decode(raised, dict[int, Fault], {}).items()
                if n in runnable
            }
            replies = [
                *(decode(r, Reply, Reply(fault=Fault("crashed"))) for r in reports),
                Reply(fault=fault),
            ]
            collected.replies |= {
                p.exercise.name: t for p, t in zip(pending, replies, strict=False)
            }
    for n, statement in enumerate(statements):
        if statement.error:
            lost[n] = Fault("exception", statement.error, _line(statement, statement.error_line))
    collected.faults |= lost
    _blame_definitions(statements, collected)
    return collected
