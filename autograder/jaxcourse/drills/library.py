"""The steps that drills are made of, and what they share, as their TOML files have them."""

import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

HERE = Path(__file__).parent
# A program takes its steps in this order.
STAGES = ("table", "merge", "first", "repair", "adjust", "derive", "refine", "report")
Words = Mapping[str, str]


@dataclass(frozen=True)
class Input:
    """A bound or a length is a number, or text such as "n - 2". `gap` stands for no value."""

    en: str
    ko: str
    dtype: str = ""
    shape: Sequence[int | str] = ()
    range: Sequence[float | str] = (0, 1)
    grid: float = 0.5
    distinct: bool = False
    gap: float | None = None
    static: Sequence[int | str] = ()


@dataclass(frozen=True, eq=False)
class Step:
    """One idea, in NumPy and in JAX. `docs/drills.md` describes each field."""

    name: str
    topic: str
    stage: str
    lesson: str
    numpy: str
    jax: str
    does: Words
    hint: Words
    takes: Sequence[str]
    kind: str = ""
    gives: Sequence[str] = ()
    choose: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    slips: Mapping[str, Mapping[str, Sequence[str]]] = field(default_factory=dict)
    about: Sequence[str] = ()
    concerns: str = ""
    rules: Sequence[str] = ()
    gap: float | None = None
    effort: int = 2
    weekdays: bool = False
    since: int = 1


def _read(path: Path) -> dict[str, Any]:
    return tomllib.loads(path.read_text("utf-8"))


@cache
def story() -> dict[str, Any]:
    return _read(HERE / "story.toml")


@cache
def inputs(table: str = "inputs") -> dict[str, Input]:
    return {name: Input(**each) for name, each in story()[table].items()}


@cache
def chapters() -> tuple[str, ...]:
    """Those that have steps."""
    return tuple(sorted(path.stem for path in (HERE / "steps").glob("*.toml")))


def _step(topic: str, name: str, data: dict[str, Any]) -> Step:
    data.setdefault("takes", ["table" if data["stage"] in ("table", "merge") else "days"])
    data.setdefault("kind", "days" if data["stage"] == "merge" else "")
    data["lesson"] = f"{topic}#{data['lesson']}"
    return Step(name, topic, **data)


@cache
def steps() -> tuple[Step, ...]:
    """In the order in which a program takes them."""
    files = ((topic, _read(HERE / "steps" / f"{topic}.toml")) for topic in chapters())
    found = [_step(topic, *each) for topic, table in files for each in table.items()]
    return tuple(sorted(found, key=lambda step: STAGES.index(step.stage)))


def newest_version() -> int:
    return max(step.since for step in steps())
