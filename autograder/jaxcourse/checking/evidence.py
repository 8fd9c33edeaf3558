"""Chooses what to say of a failure. Words are used only where the results bear them out."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from jaxcourse import trees
from jaxcourse.checking.compare import compare_form, compare_values
from jaxcourse.checking.findings import Finding, from_fault
from jaxcourse.checking.readings import read_mismatch
from jaxcourse.checking.runs import Run, failures_of
from jaxcourse.messages import Message
from jaxcourse.specs.cases import Trap
from jaxcourse.specs.exercise import Exercise, Function

_OF_FORM = ("wrong-dtype", "wrong-structure")


def _agrees(runs: Sequence[Run], exercise: Exercise, mistake: Function) -> bool:
    """Whether a known mistake gives just what the answer gave, on each of these that ran."""
    ran = [run for run in runs if not run.outcome.fault]
    pairs = ((exercise.evaluate(mistake, run.trial.case), run.actual) for run in ran)
    return not any(compare_form(*pair) or compare_values(*pair) for pair in pairs)


def _supports(run: Run, trap: Trap, runs: Sequence[Run], exercise: Exercise) -> bool:
    """Whether a failure at a trap's edge is the one that the trap's words describe."""
    if run.outcome.fault:
        return bool(trap.raises and re.search(trap.raises, run.outcome.fault.error))
    assert run.mismatch
    if trap.cause in _OF_FORM and run.mismatch.cause != trap.cause:
        return False
    at_the_edge = [each for each in runs if each.trial.case.trap == trap]
    mistake = exercise.lookalikes.get(trap)
    return mistake is None or _agrees(at_the_edge, exercise, mistake)


def blamed_on(finding: Finding, trap: Trap) -> Finding:
    return replace(finding, cause=trap.cause, notes=[trap.why()], lesson=trap.lesson)


def _as_it_stands(run: Run, exercise: Exercise) -> Finding:
    if run.outcome.fault:
        return from_fault(run.outcome.fault, exercise, run.trial.case)
    assert run.mismatch
    cause, note = run.mismatch.cause, run.mismatch.note or Message("check.why.wrong-values")
    given = trees.as_arrays(run.trial.case.args)
    if note.key.endswith("not-finite") and not all(np.isfinite(each).all() for each in given):
        note = Message("check.why.input-not-finite")
    headline = Message(f"check.headline.{cause}")
    comparisons = run.mismatch.comparisons
    if exercise.predicate and cause != "wrong-structure":
        # Its reference gives a form, and its values mean nothing.
        comparisons = [replace(each, expected=None) for each in comparisons]
    return Finding(cause, headline, [note], run.trial.case, comparisons)


def _raised(run: Run, runs: Sequence[Run], exercise: Exercise) -> Finding:
    finding = _as_it_stands(run, exercise)
    if all(each.outcome.fault for each in runs) or not (finding.fault and finding.fault.error):
        return finding
    notes = [Message("check.why.some-inputs"), *finding.notes]
    return replace(finding, case=run.trial.case, notes=notes)


def _at_its_edge(run: Run, exercise: Exercise) -> Finding:
    assert run.trial.case.trap
    headline = Message("check.headline.edge", {"when": run.trial.case.trap.when})
    return replace(_as_it_stands(run, exercise), headline=headline, case=run.trial.case)


def _read(finding: Finding, runs: Sequence[Run], exercise: Exercise) -> Finding:
    """With what the results have in common, where no author has foreseen the mistake."""
    reading = None if exercise.predicate else read_mismatch(runs, exercise)
    if reading is None:
        return finding
    # General advice on where to look is needless now, but a NaN or a dtype still wants its words.
    kept = [note for note in finding.notes if note.key.endswith(("not-finite", "wrong-dtype"))]
    return replace(finding, notes=[reading, *kept])


def _a_known_edge(runs: Sequence[Run], exercise: Exercise) -> Finding | None:
    """For an answer that is right on ordinary data."""
    failures = failures_of(runs)
    for run in failures if failures[0].trial.case.trap else ():
        if (trap := run.trial.case.trap) and _supports(run, trap, runs, exercise):
            return blamed_on(_at_its_edge(run, exercise), trap)
    return None


def explained(runs: Sequence[Run], exercise: Exercise) -> Finding:
    """The smallest failure, with the best explanation that the evidence supports."""
    worst = failures_of(runs)[0]
    if worst.outcome.fault:
        return _a_known_edge(runs, exercise) or _raised(worst, runs, exercise)
    is_edge, clue = worst.trial.case.trap, worst.outcome.clue
    finding = _at_its_edge(worst, exercise) if is_edge else _as_it_stands(worst, exercise)
    if not is_edge and clue and clue.cause == "discarded-update":
        found = from_fault(clue, exercise)
        return replace(found, case=finding.case, comparisons=finding.comparisons)
    for trap, mistake in exercise.lookalikes.items():
        if _agrees(runs, exercise, mistake):
            return blamed_on(finding, trap)
    finding = replace(finding, unexplained=worst)
    return _a_known_edge(runs, exercise) or _read(finding, runs, exercise)
