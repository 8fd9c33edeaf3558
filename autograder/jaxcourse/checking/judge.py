"""Runs an answer's programs on the hidden cases, and applies the rules."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import replace

from jaxcourse import trees
from jaxcourse.checking.compare import compare_form, compare_values
from jaxcourse.checking.evidence import blamed_on, explained
from jaxcourse.checking.findings import Finding, from_fault
from jaxcourse.checking.plan import Plan, Stage
from jaxcourse.checking.programs import ProgramFailed, Runner
from jaxcourse.checking.reply import Reply
from jaxcourse.checking.runs import Run, failures_of
from jaxcourse.diagnosis.frames import summary
from jaxcourse.display import Comparison
from jaxcourse.display.values import printed
from jaxcourse.messages import Message
from jaxcourse.specs.cases import Call
from jaxcourse.specs.exercise import Exercise
from jaxcourse.specs.rules.base import Rule, Violation


class Malformed(Exception):
    """Reading a reply failed. That is its sender's doing, if the sender is not to be trusted."""


@contextmanager
def _reading_the_reply() -> Iterator[None]:
    try:
        yield
    except ProgramFailed:
        raise
    except Exception as error:
        raise Malformed(summary(error)) from error


def _execute(runs: Sequence[Run], exercise: Exercise, runner: Runner, rule: Rule | None) -> None:
    due = [run for run in runs if run.trial.expected is not None and not run.outcome.fault]
    programs = [run for run in due if not run.trial.observe]
    jobs = [(run.outcome.program, trees.as_arrays(run.trial.case.args)) for run in programs]
    with _reading_the_reply():
        outputs = runner.run(jobs, exercise.x64) if jobs else []
        for run, leaves in zip(programs, outputs, strict=True):
            run.actual = trees.unflatten(run.outcome.layout, leaves)
        for run in due:
            if run.trial.observe:
                run.actual = trees.from_data(run.facts["result"])
            run.mismatch = compare_form(run.trial.expected, run.actual)
    for run in due:
        if run.mismatch or (exercise.predicate and not (rule and rule.entrywise)):
            continue
        expected = rule.expectation(run.trial, run.actual) if rule else run.trial.expected
        run.mismatch = compare_values(expected, run.actual, bool(rule and rule.entrywise))


def _judge_predicate(runs: Sequence[Run], exercise: Exercise) -> Finding | None:
    assert exercise.predicate
    by_size = sorted(runs, key=lambda run: run.trial.case.size)
    calls = {Call(r.trial.case.args, r.trial.case.static, r.actual): r for r in by_size}
    for call, trap in exercise.predicate(list(calls)):
        layout, leaves = trees.flatten(call.result)
        named = zip(trees.paths(layout), leaves, strict=True)
        outputs = [Comparison(path, None, printed(leaf)) for path, leaf in named]
        headline = Message("check.headline.property", {"when": trap.when})
        return blamed_on(Finding("", headline, (), calls[call].trial.case, outputs), trap)
    return None


def _judge_calls(runs: Sequence[Run], exercise: Exercise, runner: Runner) -> Finding | None:
    _execute(runs, exercise, runner, None)
    if any(run.failed for run in runs):
        return explained(runs, exercise)
    return _judge_predicate(runs, exercise) if exercise.predicate else None


def _from_violation(violation: Violation, rule: Rule) -> Finding:
    headline, lesson = violation.headline or rule.message("broken"), violation.lesson or rule.lesson
    return Finding(
        violation.cause, headline, [violation.why, *violation.more], violation.case, lesson=lesson
    )


def _examined(rule: Rule, runs: Sequence[Run]) -> Finding | None:
    if not (violation := rule.examine(runs)):
        return None
    shown = next((run for run in runs if run.trial.case is violation.case), None)
    return replace(_from_violation(violation, rule), unexplained=shown, suspects=rule.suspects)


def _judge_rule(
    rule: Rule, runs: Sequence[Run], exercise: Exercise, runner: Runner
) -> Finding | None:
    if not any(run.failed for run in runs):
        with _reading_the_reply() if runs and runs[0].trial.observe else nullcontext():
            violation = rule.judge(runs)
        if violation:
            return _from_violation(violation, rule)
        _execute(runs, exercise, runner, rule)
    if not (failures := failures_of(runs)):
        return _examined(rule, runs)
    worst = failures[0]
    case = worst.trial.case
    if worst.outcome.fault:
        finding = from_fault(worst.outcome.fault, exercise, None if worst.trial.observe else case)
        finding = replace(finding, lesson=finding.lesson or rule.lesson)
        if not worst.outcome.fault.error:
            return replace(finding, headline=rule.message("broken"))
        notes = [Message("check.why.under-rule", {"rule": rule.message("shown")}), *finding.notes]
        return replace(finding, headline=Message("check.headline.raised-later"), notes=notes)
    assert worst.mismatch
    finding = _from_violation(rule.blame(worst.trial, worst.actual), rule)
    finding = replace(finding, case=case, comparisons=worst.mismatch.comparisons)
    return finding if case.trap else replace(finding, unexplained=worst)


def _judge_stage(stage: Stage, plan: Plan, reply: Reply, runner: Runner) -> Finding | None:
    with _reading_the_reply():
        runs = [Run(trial, reply.orders[number], runner) for trial, number in stage.trials]
    if stage.rule is None:
        return _judge_calls(runs, plan.exercise, runner)
    return _judge_rule(stage.rule, runs, plan.exercise, runner)


def judge(plan: Plan, reply: Reply, runner: Runner) -> Finding | None:
    """The first thing wrong with the answer, or None if it passes."""
    if reply.fault:
        return from_fault(reply.fault, plan.exercise)
    try:
        findings = (_judge_stage(stage, plan, reply, runner) for stage in plan.stages)
        return next(filter(None, findings), None)
    except ProgramFailed as failure:
        return from_fault(failure.fault, plan.exercise)
