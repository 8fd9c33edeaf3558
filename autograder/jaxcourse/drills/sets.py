"""The drills that an assignment asks for, and those that one student gets of them."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from typing import Any

from jaxcourse.drills import drawing
from jaxcourse.drills.exercise import as_exercise
from jaxcourse.drills.program import Program
from jaxcourse.specs.exercise import Exercise

MOST_IN_A_SET = 20


def plain_id(typed: object) -> str:
    """Less all that a person or a spreadsheet writes in more than one way."""
    text = unicodedata.normalize("NFKC", str(typed)).casefold().strip()
    kept = "".join(filter(str.isalnum, re.sub(r"^(\d+)\.0$", r"\1", text)))
    return kept.lstrip("0") or kept[:1]


@dataclass(frozen=True)
class Slot:
    """The drill at `place`, from 1, in the set `group`. `draw` tells assignments apart."""

    draw: str
    group: str
    topic: str
    level: int
    version: int
    place: int

    def __post_init__(self) -> None:
        if complaint := drawing.complaint(self.topic, self.level, self.version):
            raise ValueError(complaint)
        if not 1 <= self.place <= MOST_IN_A_SET:
            raise ValueError(f"a set has 1 to {MOST_IN_A_SET} drills")

    @property
    def name(self) -> str:
        return f"{self.group}_{self.place}"

    def program(self, student: str) -> Program:
        return _program(self, plain_id(student))

    def exercise(self, student: str) -> Exercise:
        return _exercise(self, plain_id(student))


@lru_cache(maxsize=256)
def _program(slot: Slot, student: str) -> Program:
    key = slot.draw, slot.group, student
    programs = drawing.for_a_student(slot.topic, slot.level, slot.version, *key)
    return next(islice(programs, slot.place - 1, None))


# An exercise keeps the cases that it has searched for, and a student checks many times.
@lru_cache(maxsize=256)
def _exercise(slot: Slot, student: str) -> Exercise:
    return as_exercise(_program(slot, student), slot.name)


def slots_from(stored: Any) -> Mapping[str, Slot]:
    """From what a handout carries, by name. Raises a `ValueError` if they cannot be drawn."""
    try:
        return {slot.name: slot for slot in (Slot(**each) for each in stored)}
    except TypeError:
        raise ValueError("the drills in the first cell are damaged: copy that cell anew") from None
