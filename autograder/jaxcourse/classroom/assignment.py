"""An assignment: its settings, with the exercises that they name and the instructor's own."""

import difflib
import hashlib
import json
from dataclasses import dataclass, replace
from functools import cache
from itertools import chain
from pathlib import Path

from jaxcourse.checking import soundness
from jaxcourse.checking.shares import Weights
from jaxcourse.classroom import settings
from jaxcourse.classroom.words import refusal, say, spoken
from jaxcourse.content import registry
from jaxcourse.errors import UsageError
from jaxcourse.specs import Chapter
from jaxcourse.specs.exercise import PRIVATE_MODULE, Exercise
from jaxcourse.specs.loading import load_chapter


@dataclass(frozen=True)
class Assignment(settings.Settings):
    """`exercises` are those that all students share, with every case that counts.

    `own` is what the instructor's file declares.
    """

    exercises: list[Exercise]
    own: Chapter

    @property
    def files(self) -> list[Path]:
        return [self.path, *filter(None, [self.private])]

    @property
    def weights(self) -> Weights | None:
        return None if self.partial_credit is None else Weights(**self.partial_credit)

    @property
    def digest(self) -> str:
        """Of what decides an automatic mark. The title and the terms do not."""
        code = self.private.read_bytes().replace(b"\r\n", b"\n") if self.private else b""
        drills = map(vars, self.drills.values())
        marking = json.dumps([self.points, self.partial_credit, *drills], sort_keys=True)
        return hashlib.sha256(marking.encode() + code).hexdigest()


def _load_private(path: Path) -> Chapter:
    chapter = load_chapter(path, PRIVATE_MODULE)
    for trap in chapter.traps:
        if "why" not in trap.words:
            raise refusal("wordless-trap", path=path, name=trap.name)
    for exercise in chapter.exercises:
        if registry.find(exercise.name):
            raise refusal("name-taken", path=path, name=exercise.name)
    return chapter


def _choose(name: str, own: Chapter, path: Path) -> Exercise:
    exercise = next((each for each in own.exercises if each.name == name), registry.find(name))
    if exercise is None:
        names = [each.name for each in [*own.exercises, *registry.exercises()]]
        close = difflib.get_close_matches(name, names, 1)
        hint = say("did-you-mean", name=close[0]) if close else ""
        raise refusal("no-such-exercise", path=path, name=name, hint=hint)
    makers = [exercise.cases, *own.more_cases.get(name, ())]
    makers += [exercise.visible] if exercise.visible and exercise.visible not in makers else []
    return replace(exercise, cases=lambda rng: chain.from_iterable(make(rng) for make in makers))


@cache
def load(path: Path) -> Assignment:
    given = settings.read(path)
    own = _load_private(given.private) if given.private else Chapter("")
    shared = [name for name in given.points if name not in given.drills]
    if unused := sorted(own.more_cases.keys() - shared):
        raise refusal("unused-cases", private=given.private, name=unused[0], path=path)
    for name in (each.name for each in own.exercises if each.name in given.drills):
        raise refusal("drill-name", path=path, name=name)
    for name in filter(registry.find, given.drills):
        raise refusal("drill-name", path=path, name=name)
    exercises = [_choose(name, own, path) for name in shared]
    return Assignment(**vars(given), exercises=exercises, own=own)


def require_sound(exercise: Exercise, seed: int) -> None:
    for fault in soundness.faults(exercise, seed, lambda trap: trap.words or None):
        raise UsageError(fault.render(spoken()))
