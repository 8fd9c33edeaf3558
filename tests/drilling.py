"""Tries right and wrong ports of a drill against its check, for the tests and `make drills`."""

import functools
import linecache
import re
import types
import warnings
from collections import Counter
from contextlib import suppress
from itertools import cycle, islice, takewhile

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax
from jaxcourse import _jax
from jaxcourse.checking.check import check_exercise
from jaxcourse.checking.compare import compare_form, compare_values
from jaxcourse.checking.plan import make_plan
from jaxcourse.drills import arguments, drawing, library, mutations, near_misses, trials
from jaxcourse.drills.dice import Dice
from jaxcourse.drills.exercise import as_exercise, cause_of
from jaxcourse.drills.program import Program

# A port that passes counts as right if it also agrees on this many inputs of another seed.
FRESH_INPUTS = 3000
_BATCH = 32


def program_of(*steps):
    """Of these steps, or the steps of these names, each in its first form."""
    steps = [next((s for s in library.steps() if s.name == each), each) for each in steps]
    return Program.of("ore", [(step, dict.fromkeys(step.choose, 0)) for step in steps])


def structure(program):
    """Its code, less the names and the numbers that were chosen for it."""
    return re.sub(r"-?\d[\d.]*", "0", program.source.replace(program.scene, "x"))


def defined(source, **in_lax):
    """The function `answer`, with `in_lax` in place of those functions of `lax`."""
    filename = f"<answer {hash(source)}>"
    linecache.cache[filename] = (len(source), None, source.splitlines(True), filename)
    own = types.SimpleNamespace(**vars(lax) | in_lax) if in_lax else lax
    scope = {"__name__": "__main__", "jax": jax, "jnp": jnp, "lax": own}
    exec(compile(source, filename, "exec"), scope)
    return scope["answer"]


def swapped(program):
    return program.source.replace("np.", "jnp.").replace(f"def {program.name}(", "def answer(")


def interchangeable(programs):
    """The pairs (a, b) of positions in which a right answer to `a` gives the results of `b`."""
    # One program's loop may never end on another's inputs.
    functions = [trials.tamed(each.source) for each in programs]

    def agrees(function, case, expected):
        try:
            actual = narrow(function(*(each.copy() for each in case.args), **case.static))
            return not (compare_form(expected, actual) or compare_values(expected, actual))
        except Exception:
            return False

    narrow, pairs = as_exercise(programs[0], "answer").as_jax_sees, set()
    for b, program in enumerate(programs):
        left = set(range(len(programs))) - {b}
        for case in trials.telling_cases(program, Dice(b)):
            expected = narrow(functions[b](*(each.copy() for each in case.args), **case.static))
            with warnings.catch_warnings(action="ignore"):
                left = {a for a in left if agrees(functions[a], case, expected)}
        pairs |= {(a, b) for a in left}
    return pairs


def _switch_by_where(index, branches, *operands):
    results = [branch(*operands) for branch in branches]
    return jax.tree.map(lambda *all: jnp.stack(all)[jnp.clip(index, 0, len(all) - 1)], *results)


def _cond_by_where(holds, yes, no, *operands):
    return jax.tree.map(functools.partial(jnp.where, holds), yes(*operands), no(*operands))


def _bounded_while(goes_on, body, start):
    counted = lambda c: goes_on(c[1]) & (c[0] < 40), lambda c: (c[0] + 1, body(c[1]))
    return lax.while_loop(*counted, (0, start))[1]


def habits(program):
    """The solution with each habit that a chapter warns of, and the cause that it should get."""
    solution = program.solution("answer")
    if "branch" in program.rules:
        yield defined(solution, cond=_cond_by_where, switch=_switch_by_where), "wrong-construct"
    if "lax.scan" in solution:
        yield defined(solution, scan=functools.partial(lax.scan, unroll=True)), "unrolled-loop"
    if update := re.search(r"^    (\w+) = (?=\1\.at\[(?!.*\.(get|sum)\())", solution, re.MULTILINE):
        dropped = f"{solution[: update.start()]}    {solution[update.end() :]}"
        yield defined(dropped), "discarded-update"


def _batches(reference, cases):
    """The static values, the stacked arguments and the stacked results. All are of one length."""
    by_form = {}
    for case in cases:
        expected = reference(*(each.copy() for each in case.args), **case.static)
        form = case.args[0].shape, *case.static.items()
        by_form.setdefault(form, []).append((case.args, expected))
    return [
        (tuple(static), *jax.tree.map(lambda *all: np.array(all), *islice(cycle(some), _BATCH)))
        for (_, *static), calls in by_form.items()
        for some in (calls[n : n + _BATCH] for n in range(0, len(calls), _BATCH))
    ]


class _Ports:
    """Compiled together, once for each shape, since a whole check of each would take days."""

    def __init__(self, sources, exercise):
        self.left = {each: defined(each, while_loop=_bounded_while) for each in sources}
        self._exercise, self._compiled = exercise, {}

    def _compile(self, static, args):
        runs = {}
        for source, answer in self.left.items():
            with suppress(TypeError, ValueError, IndexError, AttributeError):
                mapped = jax.jit(jax.vmap(functools.partial(answer, **dict(static))), inline=True)
                mapped.trace(*args)
                runs[source] = mapped
        together = jax.jit(lambda *args: {source: run(*args) for source, run in runs.items()})
        return _jax.compile_quickly(together.lower(*args), jax.devices()[0])

    def agreeing(self, batches):
        """Drops those that differ on a batch, and returns the sources of the rest."""
        for static, args, results in takewhile(lambda _: self.left, batches):
            if (form := (static, args[0].shape)) not in self._compiled:
                self._compiled[form] = self._compile(static, args)
            expected, outputs = self._exercise.as_jax_sees(results), self._compiled[form](*args)
            for source in list(self.left):
                actual = jax.device_get(outputs.get(source))
                if compare_form(expected, actual) or compare_values(expected, actual, True):
                    del self.left[source]
        return list(self.left)


class Proof:
    """`tally` counts what was tried, and `faults` lists what should not have happened."""

    def __init__(self, program, seed=0):
        self.program, self.seed = program, seed
        self.exercise, self.tally, self.faults = as_exercise(program, "answer"), Counter(), []

    def check(self, answer):
        return check_exercise(self.exercise, answer, "en", self.seed)

    def expect(self, kind, holds, *shown):
        self.tally[kind if holds else f"not {kind}"] += 1
        if not holds:
            self.faults.append("\n".join(map(str, [f"not {kind}", self.program.source, *shown])))

    @functools.cached_property
    def _fresh(self):
        stream = arguments.stream(self.program.parameters, Dice("fresh", self.seed))
        return _batches(self.exercise.reference, islice(stream, FRESH_INPUTS))

    def solution(self):
        result = self.check(defined(self.program.solution("answer")))
        self.expect("solution passes", result.passed, result)

    def swap(self):
        result = self.check(defined(swapped(self.program)))
        is_explained = result.cause not in (None, "exception", "checker-fault", "wrong-values")
        self.expect("jnp for np is explained", is_explained, result)

    def habits(self):
        for answer, cause in habits(self.program):
            result = self.check(answer)
            self.expect("habit gets its cause", result.cause == cause, cause, result)

    def slips(self):
        for slip, source in self.program.slipped("jax", "answer"):
            result, words = self.check(defined(source)), library.story()["slips"][slip].get("en")
            if result.passed and _Ports([source], self.exercise).agreeing(self._fresh):
                self.tally["slip changes no value"] += 1
                continue
            is_named = result.cause == cause_of(slip)
            is_named &= result.cause != "wrong-values" or words in result.report.notes
            self.expect("slip gets its words", is_named, slip, source, result)

    def mutants(self):
        trials = make_plan(self.exercise, self.seed).stages[0].trials
        own = _batches(self.exercise.reference, (trial.case for trial, _ in trials))
        changed = mutations.changed(self.program.solution("answer"), mutations.breakages)
        stale = (each.source for each in near_misses.stale(self.program, "jax", "answer"))
        sources = dict.fromkeys([*changed, *stale])
        ports = _Ports(sources, self.exercise)
        passing = ports.agreeing(own)
        equivalent = passing and ports.agreeing(self._fresh)
        for source in sources:
            if source not in passing:
                self.tally["mutant fails"] += 1
            elif source in equivalent:
                self.tally["mutant changes no value"] += 1
            else:
                self.expect("mutant fails", not self.check(defined(source)), source)

    def run(self, *parts):
        for part in parts or ("solution", "swap", "habits", "slips", "mutants"):
            getattr(self, part)()
        return self


def with_every_step(topic):
    """A few practice drills that have all of a chapter's steps between them."""
    version = library.newest_version()
    left = {step for step in library.steps() if step.topic == topic}
    drawn = [drawing.for_practice(topic, 3, number, version) for number in range(1, 41)]
    more = (drawing.for_practice(topic, 2, number, version) for number in range(1, 500))
    while left:
        best = max(drawn, key=lambda each: sum(part.step in left for part in each.parts))
        if left.isdisjoint(part.step for part in best.parts):
            drawn = [next(more)]
        else:
            left -= {part.step for part in best.parts}
            yield best
