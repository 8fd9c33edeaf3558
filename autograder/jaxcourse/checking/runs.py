"""A trial and what came of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from jaxcourse.checking.compare import Mismatch
from jaxcourse.checking.programs import Runner
from jaxcourse.checking.reply import Outcome
from jaxcourse.specs.rules.base import Cost, Outline, Trial


@dataclass
class Run:
    trial: Trial
    outcome: Outcome
    runner: Runner
    actual: Any = None
    mismatch: Mismatch | None = None

    @property
    def facts(self) -> Mapping[str, Any]:
        return self.outcome.facts

    @cached_property
    def outline(self) -> Outline:
        return self.runner.outline(self.outcome.program)

    @property
    def cost(self) -> Cost:
        return self.runner.cost(self.outcome.program)

    @property
    def failed(self) -> bool:
        return bool(self.outcome.fault or self.mismatch)


def failures_of(runs: Sequence[Run]) -> list[Run]:
    """The failures, ordinary data first: an edge says little if an answer is wrong everywhere."""
    failures = [run for run in runs if run.failed]
    return sorted(failures, key=lambda run: (bool(run.trial.case.trap), run.trial.case.size))
