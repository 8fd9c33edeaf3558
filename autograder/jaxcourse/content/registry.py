"""Finds the chapters: each folder `chNN_name` with a `spec.py` is one."""

from functools import cache
from importlib import import_module
from pathlib import Path

from jaxcourse.pictures.kit import Picture
from jaxcourse.specs.exercise import Chapter, Exercise


def chapter_names() -> list[str]:
    specs = Path(__file__).parent.glob("ch[0-9][0-9]_*/spec.py")
    return sorted(spec.parent.name.removeprefix("ch") for spec in specs)


@cache
def chapter(name: str) -> Chapter:
    if name not in chapter_names():
        raise ValueError(f"no chapter {name!r}; the chapters are {', '.join(chapter_names())}")
    return import_module(f"{__package__}.ch{name}.spec").chapter


def picture(name: str) -> Picture:
    return import_module(f"{__package__}.ch{chapter(name).name}.picture").PICTURE


def exercises() -> list[Exercise]:
    """Return every exercise, in course order. Each has a `name`, a `chapter` and a `signature`.

    >>> [each.signature for each in exercises() if each.chapter == "02_at"][:2]
    ['unit_vector(i, *, n)', 'swap(x, i, j)']
    """
    return [exercise for name in chapter_names() for exercise in chapter(name).exercises]


def find(name: str) -> Exercise | None:
    # Chapter by chapter, so that an early exercise does not load the whole course.
    candidates = (exercise for each in chapter_names() for exercise in chapter(each).exercises)
    return next((exercise for exercise in candidates if exercise.name == name), None)


def named(name: str) -> Exercise:
    if (exercise := find(name)) is None:
        raise ValueError(f"no exercise {name!r}")
    return exercise
