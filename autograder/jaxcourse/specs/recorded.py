"""An instructor's exercises as a handout carries them: inputs and expected values, and no code.

The one exception is a `probe`, without which an answer cannot be called.
"""

import base64
import inspect
import json
import zlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from jaxcourse import trees
from jaxcourse.specs import probes
from jaxcourse.specs.cases import Case, Trap
from jaxcourse.specs.exercise import Exercise
from jaxcourse.specs.rules import effects, programs, transformed
from jaxcourse.specs.rules.base import Rule, Trial

# The second has drills. A handout without them keeps the first, which older releases read.
FORMATS = (1, 2)
ID_VARIABLE = "student_id"
_MOST_BYTES = 50 * 2**20
Data = dict[str, Any]


def _no_code(*args: Any) -> Any:
    return ()


# Each rule that needs no code of the instructor's once it has its trials, from its plain settings.
_RULES: dict[str, Callable[[Data], Rule]] = {
    "Avoids": lambda s: programs.Avoids(s["construct"]),
    "CompilesAtMost": lambda s: programs.CompilesAtMost(s["limit"], _no_code, s["lesson"]),
    "Gradient": lambda s: transformed.Gradient(
        _no_code, None if "derivative" in s else _no_code, s["argnum"], s["weighted"]
    ),
    "NotUnrolled": lambda s: programs.NotUnrolled(_no_code),
    "OnNumPyInput": lambda s: effects.OnNumPyInput(),
    "OrderIndependent": lambda s: effects.OrderIndependent(),
    "UnderVmap": lambda s: transformed.UnderVmap(_no_code, tuple(s["in_axes"])),
    "Uses": lambda s: programs.Uses(s["construct"]),
}


def can_be_recorded(rule: Rule) -> bool:
    return type(rule).__name__ in _RULES and type(rule).__module__.startswith(__package__)


@dataclass(frozen=True)
class Visible:
    """What a handout checks of an exercise. `extent` is as in `Exercise`."""

    exercise: Exercise
    extent: str
    calls: Sequence[Trial]
    rules: Sequence[tuple[Rule, Sequence[Trial]]]


def _case_data(case: Case) -> Data:
    return {"args": trees.to_data(case.args), "static": case.static}


def trial_data(trial: Trial) -> Data:
    trap = trial.case.trap
    return _case_data(trial.case) | {
        "expected": trees.to_data(trial.expected),
        "trap": trap and [trap.name, trap.cause, trap.lesson, dict(trap.words), trap.raises],
        "view": trial.view and trial.view.__name__,
        "options": dict(trial.options),
        "observe": trial.observe,
    }


def _trial(data: Data) -> Trial:
    static = {name: trees.as_static(value) for name, value in data["static"].items()}
    case = Case(*trees.from_data(data["args"]), **static)
    case.probing(data["trap"] and Trap("", *data["trap"]))
    view = data["view"] and getattr(probes, data["view"])
    return Trial(case, trees.from_data(data["expected"]), view, data["options"], data["observe"])


def _rule_data(rule: Rule, trials: Sequence[Trial]) -> Data:
    plain = {k: v for k, v in vars(rule).items() if isinstance(v, int | str | tuple | list | None)}
    return {"kind": type(rule).__name__, "settings": plain, "trials": list(map(trial_data, trials))}


def _rule(data: Data) -> Rule:
    rule, trials = _RULES[data["kind"]](data["settings"]), list(map(_trial, data["trials"]))
    vars(rule)["trials"] = lambda *arguments: trials
    return rule


def _exercise_data(visible: Visible) -> Data:
    exercise = visible.exercise
    parameters = inspect.signature(exercise.reference).parameters.values()
    return {
        **{name: getattr(exercise, name) for name in ("name", "lesson", "x64", "eager", "starter")},
        "parameters": [[each.name, each.kind] for each in parameters],
        "probe": probes.address(exercise.probe),
        "extent": visible.extent,
        "calls": list(map(trial_data, visible.calls)),
        "rules": [_rule_data(*each) for each in visible.rules],
    }


def _exercise(data: Data) -> Exercise:
    calls = list(map(_trial, data.pop("calls")))
    known = {json.dumps(_case_data(trial.case)): trial.expected for trial in calls}

    def reference(*args: Any, **static: Any) -> Any:
        return known.get(json.dumps(_case_data(Case(*args, **static))))

    parameters = [inspect.Parameter(*each) for each in data.pop("parameters")]
    vars(reference)["__signature__"] = inspect.Signature(parameters)
    data["rules"] = list(map(_rule, data["rules"]))
    data["probe"] = data["probe"] and probes.Addressed(data["probe"])
    data["predicate"] = _no_code if data["extent"] == "form" else None
    cases = [trial.case for trial in calls]
    return Exercise(chapter="", reference=reference, cases=lambda rng: cases, **data)


@dataclass(frozen=True)
class HandedOut:
    """`names` are all of an assignment's exercises, and `own` those that are the instructor's.

    `drills` has the settings of each drill, from which a student's own is drawn.
    """

    title: str
    names: Sequence[str]
    own: Mapping[str, Exercise]
    drills: Sequence[Data] = ()


def pack(
    title: str, names: Sequence[str], own: Sequence[Visible], drills: Sequence[Data] = ()
) -> str:
    data = {"format": 1, "title": title, "names": names, "own": [*map(_exercise_data, own)]}
    data |= {"format": 2, "drills": drills} if drills else {}
    return base64.b64encode(zlib.compress(json.dumps(data).encode())).decode()


def unpack(packed: str) -> HandedOut:
    """Raises a `ValueError` if it is damaged, or from a later release."""
    try:
        data = json.loads(zlib.decompressobj().decompress(base64.b64decode(packed), _MOST_BYTES))
        if (stored := data["format"]) in FORMATS:
            own = {each.name: each for each in map(_exercise, data["own"])}
            return HandedOut(data["title"], data["names"], own, data.get("drills", ()))
    except (zlib.error, ValueError, LookupError, TypeError, AttributeError):
        raise ValueError(
            "the assignment in the first cell is damaged: copy that cell anew"
        ) from None
    raise ValueError(f"this assignment has format {stored}: update jaxcourse, or uninstall it")
