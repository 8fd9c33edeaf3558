"""Tries an assignment before anyone gets it, and says what only the grader will check."""

import inspect
import linecache
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from jaxcourse import trees
from jaxcourse.checking.check import check_exercise
from jaxcourse.checking.compare import compare_form, compare_values
from jaxcourse.checking.plan import Plan, make_plan
from jaxcourse.checking.result import OUR_FAULT
from jaxcourse.checking.shares import shares
from jaxcourse.classroom.assignment import Assignment, require_sound
from jaxcourse.classroom.handing_out.coverage import coverage
from jaxcourse.classroom.handing_out.visibility import visible
from jaxcourse.classroom.words import refusal, say, spoken
from jaxcourse.content import registry
from jaxcourse.diagnosis.frames import summary
from jaxcourse.specs import Call, Observed, recorded
from jaxcourse.specs.exercise import Exercise
from jaxcourse.specs.recorded import Visible

_SEEDS = (0, 1, 2)


def _require_compilable(plans: Sequence[Plan]) -> None:
    """Under `jit`, the shapes of the arguments decide those of the result."""
    forms: dict[str, Any] = {}
    for plan in plans:
        for trial, number in plan.stages[0].trials:
            first = forms.setdefault(repr(plan.request["orders"][number]), trial.expected)
            if compare_form(first, trial.expected) and not plan.exercise.eager:
                raise refusal("shape-varies", name=plan.exercise.name)


def _require_a_fair_reference(plan: Plan, again: Plan) -> None:
    exercise, trials = plan.exercise, [trial for trial, _ in plan.stages[0].trials]
    if exercise.predicate is None:
        for first, (second, _) in zip(trials, again.stages[0].trials, strict=False):
            is_same_case = trees.to_data(first.case.args) == trees.to_data(second.case.args)
            pair = first.expected, second.expected
            if is_same_case and (compare_form(*pair) or compare_values(*pair)):
                raise refusal("random-reference", name=exercise.name)
        return
    try:
        list(exercise.predicate([Call(t.case.args, t.case.static, t.expected) for t in trials]))
    except Exception as error:
        raise refusal("predicate", name=exercise.name, error=summary(error)) from None


def _require_variety(plans: Sequence[Plan]) -> None:
    """The handout prints the example's result, which must not be the answer to every case."""
    exercise = plans[0].exercise
    if exercise.derived and not exercise.derived.sizes:
        raise refusal("nothing-derived", name=exercise.name)
    results = ({repr(trees.to_data(t.expected)) for t, _ in p.stages[0].trials} for p in plans)
    if exercise.derived and not exercise.predicate and any(len(each) == 1 for each in results):
        raise refusal("one-result", name=exercise.name)


def _starter(exercise: Exercise) -> Any:
    namespace = {"__name__": "__main__", "jax": jax, "jnp": jnp, "np": np}
    for number, source in enumerate([*exercise.given, exercise.starter]):
        filename = f"<cell {number} of {exercise.name}>"
        linecache.cache[filename] = (len(source), None, source.splitlines(True), filename)
        try:
            exec(compile(source, filename, "exec"), namespace)
        except Exception as error:
            raise refusal("cell-fails", name=exercise.name, error=summary(error)) from None
    if exercise.starter and exercise.name not in namespace:
        raise refusal("starter-lacks", name=exercise.name)
    return namespace.get(exercise.name)


def _require_a_failing_starter(exercise: Exercise, seed: int) -> None:
    starter = _starter(exercise)
    if starter is not None:
        result = check_exercise(exercise, starter, spoken(), seed)
        if result.cause in (None, OUR_FAULT):
            raise refusal(
                "starter-passes" if result else "broken", name=exercise.name, report=result
            )


def _as_students_get_it(shown: Visible) -> Exercise:
    return recorded.unpack(recorded.pack("", [], [shown])).own[shown.exercise.name]


def _require_a_passing_model(exercise: Exercise, shown: Visible, seeds: Sequence[int]) -> None:
    for each, seed in [*((exercise, seed) for seed in seeds), (_as_students_get_it(shown), 0)]:
        if not (result := check_exercise(each, exercise.model, spoken(), seed)):
            raise refusal("model-fails", name=exercise.name, report=result)


def _only_in_grading(plan: Plan, shown: Visible | None) -> Iterator[str]:
    exercise, lang = plan.exercise, spoken()
    public = [] if shown else make_plan(registry.named(exercise.name)).stages[0].trials
    seen = shown.calls if shown else [trial for trial, _ in public]
    cases = [trial.case for trial, _ in plan.stages[0].trials]
    if shown and shown.extent != "values":
        yield say(f"assign.only-{shown.extent}")
    yield say("assign.other-inputs", count=len(cases))
    edges = {case.trap for case in cases} - {trial.case.trap for trial in seen} - {None}
    yield from sorted(say("assign.edge", when=trap.when.render(lang)) for trap in edges if trap)
    checked = [rule for rule, _ in shown.rules] if shown else exercise.rules
    yield from (rule.stated().render(lang) for rule in exercise.rules if rule not in checked)


def _warnings(exercise: Exercise, shown: Visible, chosen: Assignment) -> Iterator[str]:
    if exercise.model is None:
        yield say("assign.no-model")
    if exercise.probe:
        yield say("assign.probe")
    for rule in exercise.rules:
        if isinstance(rule, Observed) and "shown" not in rule.trap.words:
            yield say("assign.unstated", name=rule.trap.name)
    if exercise.starter:
        starter = _starter(exercise)
        bare = replace(exercise, starter="")
        if check_exercise(_as_students_get_it(replace(shown, exercise=bare)), starter, "en"):
            yield say("assign.starter-looks-right")
        if chosen.weights and len(shares(make_plan(exercise), chosen.weights, 1)) > 1:
            yield from [say("assign.starter-earns")] * _is_right_on_ordinary(bare, starter)


def _is_right_on_ordinary(exercise: Exercise, answer: Any) -> bool:
    ordinary = replace(exercise, cases=lambda rng: (c for c in exercise.cases(rng) if not c.trap))
    return check_exercise(replace(ordinary, rules=()), answer, "en").passed


def _vetted(exercise: Exercise, chosen: Assignment) -> Iterator[str]:
    seeds = list(dict.fromkeys([chosen.seed or 0, *_SEEDS]))[: len(_SEEDS)]
    for seed in seeds:
        require_sound(exercise, seed)
    plans = [make_plan(exercise, seed) for seed in seeds]
    declared = next((each for each in chosen.own.exercises if each.name == exercise.name), None)
    try:
        shown = visible(declared) if declared else None
    except Exception as error:
        raise refusal("broken", name=exercise.name, report=summary(error)) from None
    if shown:
        _require_compilable(plans)
        if not inspect.getdoc(exercise.reference):
            raise refusal("no-prompt", name=exercise.name)
        _require_a_fair_reference(plans[0], make_plan(exercise, seeds[0]))
        _require_a_failing_starter(exercise, seeds[0])
        _require_variety(plans)
        if exercise.model:
            _require_a_passing_model(exercise, shown, seeds)
    yield say("assign.model-passes", name=exercise.name) if exercise.model else exercise.name
    if exercise.derived:
        yield f"  {say('assign.derived')}"
        yield from (f"    {line}" for line in coverage(exercise, spoken()))
    yield f"  {say('assign.only-in-grading')}"
    yield from (f"    {line}" for line in _only_in_grading(plans[0], shown))
    yield from (f"  {line}" for line in (_warnings(exercise, shown, chosen) if shown else ()))


def vet(chosen: Assignment) -> Iterator[str]:
    """The lines to tell the instructor. It raises at the first exercise that cannot be set."""
    for exercise in chosen.exercises:
        yield from _vetted(exercise, chosen)
    for name, slot in chosen.drills.items():
        yield say("assign.drill", name=name, topic=slot.topic, level=slot.level)
    for slot in [*chosen.drills.values()][:1]:
        yield say("assign.drills", draw=slot.draw)
