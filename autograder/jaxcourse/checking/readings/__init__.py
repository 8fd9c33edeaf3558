"""Reads a bare mismatch: what an answer's results have in common with the expected ones.

A reading must hold on every wrong result, and on enough numbers to be no accident.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from jaxcourse import trees
from jaxcourse.checking.readings import arguments, arrays, structure
from jaxcourse.checking.readings.reading import Reading, common
from jaxcourse.checking.runs import Run, failures_of
from jaxcourse.messages import Message
from jaxcourse.specs.exercise import Exercise


def _leaves(tree: object) -> dict[str, np.ndarray]:
    layout, leaves = trees.flatten(tree)
    return dict(zip(trees.paths(layout), map(trees.as_array, leaves), strict=True))


def _of_the_leaves(failures: Sequence[Run], exercise: Exercise, weak: bool) -> Reading | None:
    """One reading for every array that differs, in every failure."""
    found, paths = [], set()
    for run in failures:
        inputs = {
            name + path: leaf
            for name, argument in zip(exercise.parameters, run.trial.case.args, strict=False)
            for path, leaf in _leaves(argument).items()
        }
        yours = _leaves(run.actual)
        for path, expected in _leaves(run.trial.expected).items():
            if expected.dtype != yours[path].dtype or not arrays.same(expected, yours[path]):
                read = arrays.places if weak else arrays.readings
                found.append(list(read(expected, yours[path], inputs)))
                paths.add(path)
    reading = common(found)
    is_one_of_several = len(paths) == 1 and len(_leaves(failures[0].actual)) > 1
    return reading.of(paths.pop()) if reading and is_one_of_several else reading


def _candidates(runs: Sequence[Run], exercise: Exercise) -> Iterator[Reading | None]:
    failures = failures_of(runs)
    yield common([list(structure.readings(run.trial.expected, run.actual)) for run in failures])
    if any(run.mismatch and run.mismatch.cause == "wrong-structure" for run in failures):
        return
    # What is done to every result would not leave most of them right.
    ordinary = [run.failed for run in runs if not run.trial.case.trap]
    if failures[0].trial.case.trap or 2 * sum(ordinary) >= len(ordinary):
        yield _of_the_leaves(failures, exercise, weak=False)
    yield arguments.read(runs, exercise)
    yield _of_the_leaves(failures, exercise, weak=True)


def read_mismatch(runs: Sequence[Run], exercise: Exercise) -> Message | None:
    runs = [run for run in runs if not run.outcome.fault]
    try:
        with np.errstate(all="ignore"):
            reading = next(filter(None, _candidates(runs, exercise)), None)
    except Exception:
        # A student's process can send any result, and one that cannot be read still fails.
        return None
    return reading.message() if reading else None
