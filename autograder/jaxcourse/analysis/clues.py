"""Signs of a mistake in a jaxpr. They explain a failure, and never decide a verdict.

`traced_in` is the file that traced the function. Frames from there on are not the function's own.
"""

from typing import Any

from jaxcourse import _jax
from jaxcourse.analysis import jaxprs
from jaxcourse.diagnosis.explanation import Fault
from jaxcourse.diagnosis.frames import Line, is_learners, line_at


def _line(equation: Any, traced_in: str) -> Line | None:
    for filename, number, function in _jax.source_frames(equation):
        if filename == traced_in:
            break
        if is_learners(filename):
            return line_at(filename, number, function.split(".")[-1])
    return None


def discarded_update(closed: Any, traced_in: str) -> Fault | None:
    for jaxpr in jaxprs.nested(closed.jaxpr):
        used = {id(variable) for equation in jaxpr.eqns for variable in equation.invars}
        used |= set(map(id, jaxpr.outvars))
        for equation in jaxpr.eqns:
            updates = equation.primitive.name.startswith(("scatter", "dynamic_update_slice"))
            unused = updates and id(equation.outvars[0]) not in used
            if unused and (line := _line(equation, traced_in)):
                return Fault("discarded-update", line=line)
    return None


def callback(closed: Any, traced_in: str) -> Fault | None:
    for equation in jaxprs.equations(closed.jaxpr):
        if "callback" in equation.primitive.name:
            return Fault("callback", line=_line(equation, traced_in))
    return None
