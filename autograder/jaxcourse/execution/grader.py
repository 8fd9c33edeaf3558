"""Grades one submission after another, with a fork server and a worker of its own."""

import shutil
import tempfile
from collections.abc import Mapping
from functools import partial
from pathlib import Path

from jaxcourse.checking.plan import Plan, make_plan
from jaxcourse.checking.reply import Reply
from jaxcourse.checking.result import Result, verdict
from jaxcourse.diagnosis.explanation import Fault
from jaxcourse.execution.collect import collect
from jaxcourse.execution.marks import Mark, Marks
from jaxcourse.execution.nbval_run import Progress, run_cells
from jaxcourse.execution.provisioner import install_kernelspec
from jaxcourse.execution.submission import Submission
from jaxcourse.execution.worker_client import RemoteRunner
from jaxcourse.messages import text
from jaxcourse.sandbox.fork_server import Child, ForkServer
from jaxcourse.specs.exercise import Exercise

_NOTES_KEPT = 20


def _note(fault: Fault, lang: str) -> str:
    what = fault.error or text(f"check.faults.{fault.cause}.title", lang, subject=fault.subject)
    return f"{fault.line.code}\n→ {what}" if fault.line else what


class Grader:
    def __init__(self, server: ForkServer, folder: Path, seed: int, seconds: float) -> None:
        self._server, self._folder, self._seed, self._seconds = server, folder, seed, seconds
        self._plans: dict[Exercise, Plan] = {}
        install_kernelspec(folder)
        (folder / "worker").mkdir()
        self._runner = RemoteRunner(folder / "worker", self._start_worker, seconds)

    def _start_worker(self, address: str) -> Child:
        return self._server.start(
            "jaxcourse.execution.worker:main", self._folder / "worker", address=address
        )

    def _run_cells(self, directory: Path | None, cells: list[str], statements: int) -> Progress:
        home = Path(tempfile.mkdtemp(prefix="", dir=self._folder))

        def start(connection_file: str) -> Child:
            arguments = {
                "connection_file": connection_file,
                "directory": directory and str(directory),
            }
            return self._server.start("jaxcourse.execution.kernel:main", home, **arguments)

        try:
            return run_cells(cells, statements, self._folder, home, start, self._seconds)
        finally:
            shutil.rmtree(home, ignore_errors=True)

    def _plan(self, exercise: Exercise) -> Plan:
        if exercise not in self._plans:
            self._plans[exercise] = make_plan(exercise, self._seed)
        return self._plans[exercise]

    def _verdict(self, plan: Plan, reply: Reply, lang: str) -> Result:
        self._runner.begin_check()
        try:
            result = verdict(plan, reply, self._runner, lang)
            str(result)
        except Exception as error:
            # The reply is the student's data, and may be malformed in any way.
            fault = Fault("program-failed", f"{type(error).__name__}: {error}"[:200])
            return verdict(plan, Reply(fault=fault), self._runner, lang)
        return result

    def grade(
        self,
        submission: Submission,
        points: Mapping[Exercise, float],
        directory: Path | None = None,
    ) -> Marks:
        """`directory` is where a learner's own notebook lies, so that it finds its files."""
        plans, lang = list(map(self._plan, points)), submission.lang
        run = partial(self._run_cells, directory)
        collected = collect(submission.statements, plans, run, self._seconds)
        marks = []
        for plan in plans:
            result = self._verdict(plan, collected.replies[plan.exercise.name], lang)
            report = result.describe(lang)
            marks.append(Mark.of(result.name, result.cause, report, points[plan.exercise]))
        faults = [fault for _, fault in sorted(collected.faults.items())][:_NOTES_KEPT]
        return Marks(lang, tuple(marks), tuple(_note(fault, lang) for fault in faults))
