"""Grades one submission after another, with a fork server and a worker of its own."""

import shutil
import tempfile
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, lru_cache, partial
from pathlib import Path

from jaxcourse.checking.described import is_description
from jaxcourse.checking.plan import Plan, Request, make_plan
from jaxcourse.checking.reply import Reply
from jaxcourse.checking.result import OUR_FAULT, Result, our_fault
from jaxcourse.checking.second_look import LIKELY, Ask
from jaxcourse.checking.self_test import SAMPLES
from jaxcourse.checking.shares import shares
from jaxcourse.diagnosis.explanation import Fault
from jaxcourse.diagnosis.frames import summary
from jaxcourse.execution.blame import fair_verdict
from jaxcourse.execution.collect import Collected, collect, collect_again, collect_at_checks
from jaxcourse.execution.history import History
from jaxcourse.execution.lanes import Settings
from jaxcourse.execution.marks import Mark, Marks, Part
from jaxcourse.execution.nbval_run import Progress, run_cells
from jaxcourse.execution.provisioner import install_kernelspec
from jaxcourse.execution.statements import split
from jaxcourse.execution.submission import Submission
from jaxcourse.execution.worker_client import RemoteRunner
from jaxcourse.messages import text
from jaxcourse.sandbox.fork_server import Child, ForkServer
from jaxcourse.specs.exercise import Exercise

Parts = tuple[Part, ...]
_NOTES_KEPT, _PLANS_KEPT = 20, 256
_SELF_TEST_SECONDS = 120
# Before a deadline, a step gets this share of what is left, and no less than a right answer needs.
_SHARE, _LEAST_SECONDS = 1 / 25, 4
_SELF_TEST = """
from jaxcourse.checking.self_test import jax_failures
assert not (failures := jax_failures()), failures[0]
"""


def _note(fault: Fault, lang: str) -> str:
    cause = "timeout" if fault.cause == "timeout" else "crashed"
    what = fault.error or text(f"check.faults.{cause}.title", lang, subject=fault.subject)
    return f"{fault.line.code}\n→ {what}" if fault.line else what


def _mark(result: Result, points: float, parts: Parts, history: History) -> Mark:
    """A failure also names the later line, if there is one, that changed what the answer means."""
    report = result.report
    if report.status == "failed" and (found := history.redefinition(result.name)):
        values = {"reused": found[0], "name": result.name, "code": found[1].quoted().code}
        note = text("check.redefined", result.lang, **values)
        report = replace(report, notes=[*report.notes, note])
    mark = Mark.of(result.name, result.cause, report, points)
    return replace(mark, parts=parts, trap=result._trap)


def _earned(parts: Parts) -> float:
    return sum(part.points for part in parts if part.passed)


def _described(plan: Plan) -> Plan:
    return replace(plan, request=plan.request | {"described": True})


def _exporting(plan: Plan) -> Plan:
    return replace(plan, request=plan.request | {"described": False})


def _given(reply: Reply, request: Request) -> Reply:
    return reply


class Grader:
    def __init__(self, server: ForkServer, folder: Path, settings: Settings) -> None:
        self._server, self._folder, self._settings = server, folder, settings
        # Each student brings drills of their own, so not every plan can be kept.
        self._plan = lru_cache(maxsize=_PLANS_KEPT)(self._new_plan)
        install_kernelspec(folder)
        (folder / "worker").mkdir()
        self._runner = RemoteRunner(folder / "worker", self._start_worker)

    def _start_worker(self, address: str) -> Child:
        return self._server.start(
            "jaxcourse.execution.worker:main", self._folder / "worker", address=address
        )

    def _seconds(self) -> float:
        """The limit for one statement or one check."""
        if self._settings.deadline is None:
            return self._settings.seconds
        left = self._settings.deadline - time.time()
        if left < _LEAST_SECONDS:
            # An answer that was never tried has not failed.
            raise TimeoutError("the time for grading ran out before every answer was tried")
        return min(self._settings.seconds, max(left * _SHARE, _LEAST_SECONDS))

    def _run_cells(
        self, directory: Path | None, seconds: float | None, cells: list[str], statements: int
    ) -> Progress:
        seconds = seconds or self._seconds()
        home = Path(tempfile.mkdtemp(prefix="", dir=self._folder))

        def start(connection_file: str) -> Child:
            arguments = {
                "connection_file": connection_file,
                "directory": directory and str(directory),
            }
            return self._server.start("jaxcourse.execution.kernel:main", home, **arguments)

        try:
            return run_cells(cells, statements, self._folder, home, start, seconds)
        finally:
            shutil.rmtree(home, ignore_errors=True)

    def _new_plan(self, exercise: Exercise) -> Plan:
        plan = make_plan(exercise, self._settings.seed)
        return _described(plan) if self._settings.repeat else plan

    def _verdict(
        self,
        plan: Plan,
        reply: Reply,
        lang: str,
        seconds: float | None = None,
        ask: Ask | None = None,
    ) -> Result:
        self._runner.begin_check(seconds or self._seconds())
        return fair_verdict(plan, reply, self._runner, lang, ask)

    def _reviewed(
        self, work: Submission, collected: Collected, asked: Mapping[Plan, Request]
    ) -> dict[Plan, Result]:
        """The failures that a review explains better. All take one more run of the notebook."""
        better, run = {}, partial(self._run_cells, None, None)
        # The marks are settled, and nothing that goes wrong here may change them.
        with suppress(Exception):
            replies = collect_again(work.statements, collected.ran, list(asked.values()), run)
            for plan, review in zip(asked, replies, strict=False):
                reply, ask = collected.replies[plan.exercise.name], partial(_given, review)
                if (result := self._verdict(plan, reply, work.lang, ask=ask)).cause in LIKELY:
                    better[plan] = result
        return better

    @cached_property
    def _self_test(self) -> str:
        """What goes wrong with known answers, in a kernel that has no student's code."""
        samples = SAMPLES if self._settings.repeat else SAMPLES[:-1]
        code = [_SELF_TEST, *(f"{exercise.name} = {answer}" for exercise, answer, _ in samples)]
        plans = [make_plan(exercise) for exercise, _, _ in samples]
        plans[2:] = map(_described, plans[2:])
        run = partial(self._run_cells, None, _SELF_TEST_SECONDS)
        collected = collect(split("\n".join(code)), plans, run)
        for fault in collected.faults.values():
            return fault.error or fault.cause
        for plan, (exercise, _, cause) in zip(plans, samples, strict=True):
            reply = collected.replies[exercise.name]
            if (result := self._verdict(plan, reply, "en", _SELF_TEST_SECONDS)).cause != cause:
                return str(result)
        return ""

    def _can_load(self, reply: Reply) -> bool:
        described = [each.program for each in reply.orders if is_description(each.program)]
        if described:
            self._runner.begin_check(self._seconds())
        return not described or self._runner.can_load(described)

    def _judged(
        self, plan: Plan, reply: Reply, lang: str, points: float, ask: Ask | None = None
    ) -> tuple[Result, Parts]:
        """The verdict, and under partial credit the parts of a failure."""
        result, weights = self._verdict(plan, reply, lang, ask=ask), self._settings.weights
        if not weights or result.report.status != "failed":
            return result, ()
        parts: list[Part] = []
        for share in shares(plan, weights, points):
            is_hopeless = bool(parts) and not parts[0].passed
            own = result if is_hopeless else self._verdict(share.plan, reply, lang)
            if own.cause == OUR_FAULT:
                return own, ()
            parts.append(Part(share.label.render(lang), share.points, own.passed))
        # What failed before, such as a program near its time limit, has not earned everything.
        return result, () if all(part.passed for part in parts) else tuple(parts)

    def _marks(
        self, work: Submission, points: Mapping[Exercise, float], own_folder: Path | None
    ) -> Marks:
        if self._self_test:
            raise RuntimeError(f"the self-test failed: {self._self_test}")
        plans, run = list(map(self._plan, points)), partial(self._run_cells, own_folder, None)
        collected, history = collect(work.statements, plans, run), History(work.statements)
        # What the worker cannot export, the kernel must, so that the verdict is a notebook's.
        again = [p for p in plans if not self._can_load(collected.replies[p.exercise.name])]
        if again:
            collected.replies |= collect(work.statements, [*map(_exporting, again)], run).replies
        asked: dict[Plan, Request] = {}
        results: dict[Plan, Result] = {}
        parts: dict[Plan, Parts] = {}
        for plan in plans:
            reply, worth = collected.replies[plan.exercise.name], points[plan.exercise]
            ask = partial(asked.__setitem__, plan)
            results[plan], parts[plan] = self._judged(plan, reply, work.lang, worth, ask)
        failed = [] if own_folder else [plan for plan in plans if not results[plan].passed]
        exporting = {_exporting(plan): plan for plan in failed}
        for twin, reply in collect_at_checks(history, collected.ran, [*exporting], run):
            plan = exporting[twin]
            if not results[plan].passed:
                earlier, its_parts = self._judged(plan, reply, work.lang, points[plan.exercise])
                if earlier.cause in (None, OUR_FAULT) or _earned(its_parts) > _earned(parts[plan]):
                    results[plan], parts[plan] = earlier, its_parts
                    asked.pop(plan, None)
        asked = {p: asked[p] for p in failed if p in asked and results[p].report.status == "failed"}
        results |= self._reviewed(work, collected, asked) if asked else {}
        marks = (_mark(results[p], points[p.exercise], parts[p], history) for p in plans)
        faults = [fault for _, fault in sorted(collected.faults.items())]
        notes = (_note(fault, work.lang) for fault in faults[:_NOTES_KEPT])
        errors = (f"{r.name}: {r.report.error}" for r in results.values() if r.cause == OUR_FAULT)
        return Marks(work.lang, tuple(marks), tuple(notes), next(errors, ""))

    def grade(
        self, work: Submission, points: Mapping[Exercise, float], own_folder: Path | None = None
    ) -> Marks:
        """A learner's own notebook runs in its `own_folder`, so that it finds its files.

        Its answers count only as they stand at the end, as they do in its last cell.
        """
        try:
            return self._marks(work, points, own_folder)
        except Exception as error:
            why = summary(error)
        marks = (
            Mark.of(each.name, OUR_FAULT, our_fault(each.name, why, work.lang).report, worth)
            for each, worth in points.items()
        )
        return Marks(work.lang, tuple(marks), message=why)
