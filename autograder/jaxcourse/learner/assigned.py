"""Finds an exercise by its name: one of the open handout's, or else one of the course's."""

from collections.abc import Mapping
from typing import Any

from jaxcourse.content import registry
from jaxcourse.display import Brief
from jaxcourse.drills.sets import Slot, plain_id, slots_from
from jaxcourse.messages import text
from jaxcourse.specs import recorded
from jaxcourse.specs.exercise import Exercise

Namespace = Mapping[str, Any]
_own: dict[str, Exercise] = {}
_slots: dict[str, Slot] = {}


class NoId(Brief, ValueError):
    """A drill cannot be drawn until the student has said who they are."""


def open_handout(packed: str) -> None:
    handed_out = recorded.unpack(packed)
    slots = slots_from(handed_out.drills)
    _own.clear()
    _slots.clear()
    _own.update(handed_out.own)
    _slots.update(slots)


def slot(name: object) -> Slot | None:
    return _slots.get(name) if isinstance(name, str) else None


def student(namespace: Namespace, lang: str) -> str:
    typed = namespace.get(recorded.ID_VARIABLE)
    if not plain_id("" if typed is None else typed):
        raise NoId(text("drills.no-id", lang))
    return str(typed)


def find(name: str, namespace: Namespace, lang: str) -> Exercise | None:
    if drill := slot(name):
        return drill.exercise(student(namespace, lang))
    return (isinstance(name, str) and _own.get(name)) or registry.find(name)


def named(name: str, namespace: Namespace, lang: str) -> Exercise:
    return find(name, namespace, lang) or registry.named(name)


def names() -> list[str]:
    return [*_own, *_slots, *(each.name for each in registry.exercises())]
