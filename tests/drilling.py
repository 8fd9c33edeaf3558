"""Tries right and wrong ports of a drill against its check. `make drills` and the tests share it."""

import ast
import functools
import linecache
import re
import types
from collections import Counter
from itertools import islice

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax

from jaxcourse.checking.check import check_exercise
from jaxcourse.checking.compare import compare_form, compare_values
from jaxcourse.checking.plan import make_plan
from jaxcourse.drills import arguments, library, mutations
from jaxcourse.drills.dice import Dice
from jaxcourse.drills.exercise import as_exercise, cause_of

# A port that passes counts as right if it also agrees on this many inputs of another seed.
FRESH_INPUTS = 3000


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


def _agrees(function, exercise, calls):
    for case, expected in calls:
        actual = exercise.as_jax_sees(function(*map(jnp.asarray, case.args), **case.static))
        if compare_form(expected, actual) or compare_values(expected, actual):
            return False
    return True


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

    def _calls(self, cases):
        return [(case, self.exercise.evaluate(self.exercise.reference, case)) for case in cases]

    @functools.cached_property
    def _fresh(self):
        stream = arguments.stream(self.program.parameters, Dice("fresh", self.seed))
        return self._calls(islice(stream, FRESH_INPUTS))

    def is_right(self, source):
        """All the inputs of one shape go through it at once."""
        by_form = {}
        for case, expected in self._fresh:
            form = case.args[0].shape, *case.static.items()
            by_form.setdefault(form, []).append((case.args, expected))
        for (_, *static), calls in by_form.items():
            args, expected = jax.tree.map(lambda *all: np.stack(all), *calls)
            port = functools.partial(defined(source, while_loop=_bounded_while), **dict(static))
            if compare_values(expected, jax.device_get(jax.jit(jax.vmap(port))(*args)), True):
                return False
        return True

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
            if result.passed and self.is_right(source):
                self.tally["slip changes no value"] += 1
                continue
            is_named = result.cause == cause_of(slip) and words in (None, *result.report.notes)
            self.expect("slip gets its words", is_named, slip, source, result)

    def _fails_a_case(self, source, calls):
        """Operation by operation, since to compile each mutant would take days."""
        try:
            with jax.disable_jit():
                return not _agrees(defined(source, while_loop=_bounded_while), self.exercise, calls)
        except (TypeError, ValueError, IndexError, ZeroDivisionError, AttributeError):
            return True

    def mutants(self):
        calls = [(t.case, t.expected) for t, _ in make_plan(self.exercise, self.seed).stages[0].trials]
        changed = mutations.changed(self.program.solution("answer"), mutations.breakages)
        for source in dict.fromkeys(map(ast.unparse, changed)):
            if self._fails_a_case(source, calls):
                self.tally["mutant fails"] += 1
            elif self.is_right(source):
                self.tally["mutant changes no value"] += 1
            else:
                self.expect("mutant fails", not self.check(defined(source)), source)

    def run(self, *parts):
        for part in parts or ("solution", "swap", "habits", "slips", "mutants"):
            getattr(self, part)()
        return self
