"""The assignment file: which exercises, for how many points, and the instructor's own."""

import difflib
import hashlib
import math
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Any

from jaxcourse.content import registry
from jaxcourse.errors import UsageError
from jaxcourse.files import decode
from jaxcourse.messages import LANGUAGES
from jaxcourse.specs import Chapter
from jaxcourse.specs.exercise import PRIVATE_MODULE, Exercise
from jaxcourse.specs.loading import load_chapter

FORMAT = 1
_SETTINGS = {"format": int, "title": str, "lang": str, "seed": int, "private": str}


@dataclass(frozen=True)
class Assignment:
    path: Path
    title: str
    lang: str
    seed: int | None
    points: Mapping[str, float]
    exercises: list[Exercise]
    private: Path | None

    @property
    def files(self) -> list[Path]:
        return [self.path, *filter(None, [self.private])]

    @property
    def digest(self) -> str:
        return hashlib.sha256(b"".join(path.read_bytes() for path in self.files)).hexdigest()


def _settings(path: Path) -> dict[str, Any]:
    try:
        settings = tomllib.loads(decode(path.read_bytes()))
    except tomllib.TOMLDecodeError as error:
        raise UsageError(f"{path} is not valid TOML: {error}") from None
    if settings.get("format", FORMAT) != FORMAT:
        raise UsageError(f"{path} has format {settings['format']!r}; this jaxcourse reads {FORMAT}")
    for name, value in settings.items():
        kind = (_SETTINGS | {"exercises": dict}).get(name)
        if kind is None:
            raise UsageError(f"{path}: no setting {name!r}; use {', '.join(_SETTINGS)}, exercises")
        if type(value) is not kind:
            wanted = {int: "a whole number", str: "text in quotes", dict: "a table of points"}
            raise UsageError(f"{path}: {name} must be {wanted[kind]}")
    if settings.get("lang", "en") not in LANGUAGES:
        raise UsageError(f"{path}: lang must be one of {', '.join(LANGUAGES)}")
    if settings.get("seed", 0) < 0:
        raise UsageError(f"{path}: seed must not be negative")
    if not settings.get("exercises"):
        raise UsageError(f"{path} has no exercises: add [exercises] and lines such as swap = 2")
    return settings


def _load_private(path: Path) -> Chapter:
    chapter = load_chapter(path, PRIVATE_MODULE)
    for trap in chapter.traps:
        if "why" not in trap.words:
            raise UsageError(f"{path}: the trap {trap.name} needs when=... and why=...")
    for exercise in chapter.exercises:
        if registry.find(exercise.name):
            raise UsageError(f"{path}: the course already has an exercise named {exercise.name}")
    return chapter


def _choose(name: str, own: Chapter, path: Path) -> Exercise:
    exercise = next((each for each in own.exercises if each.name == name), registry.find(name))
    if exercise is None:
        names = [each.name for each in [*own.exercises, *registry.exercises()]]
        close = difflib.get_close_matches(name, names, 1)
        hint = f"; did you mean {close[0]}?" if close else ""
        raise UsageError(f"{path}: there is no exercise {name}{hint}")
    makers = [exercise.cases, *own.more_cases.get(name, ())]
    return replace(exercise, cases=lambda rng: chain.from_iterable(make(rng) for make in makers))


@cache
def load(path: Path) -> Assignment:
    settings = _settings(path)
    private = path.parent / settings["private"] if "private" in settings else None
    own = _load_private(private) if private else Chapter("")
    points = settings["exercises"]
    for name, value in points.items():
        if name in _SETTINGS:
            raise UsageError(f"{path}: {name} must stand above [exercises]")
        if type(value) not in (int, float) or not 0 <= value < math.inf:
            raise UsageError(f"{path}: the points for {name} must be a number, 0 or more")
    if unused := sorted(own.more_cases.keys() - points.keys()):
        raise UsageError(f"{private} adds cases to {unused[0]}, which {path} does not list")
    exercises = [_choose(name, own, path) for name in points]
    title, lang = settings.get("title", path.stem), settings.get("lang", "en")
    return Assignment(path, title, lang, settings.get("seed"), points, exercises, private)
