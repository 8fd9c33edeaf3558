"""Reads and validates an assignment's TOML file. It runs no code of the instructor's."""

import math
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from datetime import date, datetime, time
from pathlib import Path
from typing import Any

from jaxcourse.classroom.sheets import GRADE_COLUMNS
from jaxcourse.classroom.terms import Penalty, Question, Terms
from jaxcourse.classroom.words import refusal, say
from jaxcourse.drills import drawing, library
from jaxcourse.drills.sets import MOST_IN_A_SET, Slot
from jaxcourse.files import decode
from jaxcourse.messages import LANGUAGES

FORMAT = 1
_KINDS: dict[str, tuple[type, ...]] = {
    "format": (int,),
    "title": (str,),
    "lang": (str,),
    "seed": (int,),
    "private": (str,),
    "introduction": (str,),
    "column": (str,),
    "due": (datetime, date),
    "late": (dict,),
    "partial_credit": (dict, bool),
    "extensions": (dict,),
    "questions": (dict,),
    "exercises": (dict,),
    "drills": (dict,),
    "draw": (str,),
}
_WEIGHTS = ("values", "edges", "rule")
# Level 1 has so few programs that classmates often get the same.
_OF_A_SET: dict[str, Any] = {"topic": None, "level": 2, "count": 1, "points": 1, "version": 1}


@dataclass(frozen=True)
class Settings:
    """`partial_credit` holds the weights that were given, or is None if there is none.

    `points` are those of the exercises, and then of the `drills`.
    """

    path: Path
    title: str
    lang: str
    seed: int | None
    private: Path | None
    points: Mapping[str, float]
    introduction: str
    column: str | None
    partial_credit: Mapping[str, float] | None
    terms: Terms
    drills: Mapping[str, Slot]


def _parsed(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(decode(path.read_bytes()))
    except tomllib.TOMLDecodeError as error:
        raise refusal("not-toml", path=path, error=error) from None


def language_of(path: Path) -> str:
    """Known first, so that a fault in the rest is told in it."""
    lang = _parsed(path).get("lang", "en")
    if lang not in LANGUAGES:
        raise refusal("language", path=path, languages=", ".join(LANGUAGES))
    return lang


def _is_amount(value: Any) -> bool:
    return type(value) in (int, float) and 0 <= value < math.inf


def _require_known(path: Path, table: Mapping[str, Any], known: Any, prefix: str = "") -> None:
    for name, value in table.items():
        if name in _KINDS and name not in known and prefix:
            raise refusal("misplaced", path=path, name=name, table=prefix.rstrip("."))
        if name not in known:
            raise refusal("no-setting", path=path, name=prefix + name, known=", ".join(known))
        if not prefix and type(value) not in _KINDS[name]:
            wanted = say(f"kinds.{_KINDS[name][0].__name__}")
            raise refusal("wrong-kind", path=path, name=name, wanted=wanted)


def _amounts(path: Path, table: Mapping[str, Any], known: Any, prefix: str) -> Mapping[str, Any]:
    _require_known(path, table, known, prefix)
    for name in (name for name, value in table.items() if not _is_amount(value)):
        raise refusal("wrong-kind", path=path, name=prefix + name, wanted=say("kinds.amount"))
    return table


def _moment(path: Path, name: str, value: Any) -> str:
    """A day lasts to its end."""
    if type(value) not in _KINDS["due"]:
        raise refusal("wrong-kind", path=path, name=name, wanted=say("kinds.datetime"))
    whole = value if type(value) is datetime else datetime.combine(value, time(23, 59))
    return whole.isoformat()


def _question(path: Path, name: str, table: Any, taken: Any) -> Question:
    if isinstance(table, dict):
        _require_known(path, table, ("points", "prompt"), f"questions.{name}.")
    is_whole = isinstance(table, dict) and _is_amount(table.get("points"))
    if not (is_whole and type(table.get("prompt")) is str):
        raise refusal("question", path=path, name=name)
    if not name.isidentifier() or name in {*taken, *GRADE_COLUMNS.split(), "notes"}:
        raise refusal("question-name", path=path, name=name)
    return Question(table["points"], table["prompt"].strip())


def _penalty(path: Path, table: Mapping[str, Any]) -> Penalty:
    penalty = Penalty(**_amounts(path, table, [each.name for each in fields(Penalty)], "late."))
    if type(penalty.last_day) is float:
        raise refusal("wrong-kind", path=path, name="late.last_day", wanted=say("kinds.int"))
    if any(each > 100 or 0 < each < 1 for each in (penalty.percent, penalty.percent_a_day)):
        raise refusal("percent", path=path)
    return penalty


def _drills(path: Path, draw: str, group: str, table: Any) -> dict[Slot, float]:
    """Those of one set, each with its points."""
    if not (isinstance(table, dict) and group.isidentifier()):
        raise refusal("drill-set", path=path, name=group)
    _require_known(path, table, _OF_A_SET, f"drills.{group}.")
    given = _OF_A_SET | table
    offered: dict[str, Sequence[Any]] = {
        "topic": drawing.topics(),
        "level": drawing.LEVELS,
        "count": range(1, MOST_IN_A_SET + 1),
        "version": range(1, library.newest_version() + 1),
    }
    for name, choices in offered.items():
        if type(given[name]) is not type(choices[0]) or given[name] not in choices:
            wanted = f"1, …, {MOST_IN_A_SET}" if name == "count" else ", ".join(map(str, choices))
            raise refusal("one-of", path=path, name=f"drills.{group}.{name}", wanted=wanted)
    if not _is_amount(given["points"]):
        raise refusal("points", path=path, name=f"drills.{group}")
    common = draw, group, given["topic"], given["level"], given["version"]
    return {Slot(*common, place + 1): given["points"] for place in range(given["count"])}


def _terms(path: Path, given: Mapping[str, Any], taken: Any) -> Terms:
    extensions, questions = given.get("extensions", {}), given.get("questions", {})
    for name in extensions.keys() & _KINDS.keys():
        raise refusal("misplaced", path=path, name=name, table="extensions")
    return Terms(
        _moment(path, "due", given["due"]) if "due" in given else "",
        _penalty(path, given["late"]) if "late" in given else None,
        {who: _moment(path, f"extensions.{who}", until) for who, until in extensions.items()},
        {name: _question(path, name, q, taken) for name, q in questions.items()},
    )


def _weights(path: Path, given: Any) -> Mapping[str, float] | None:
    if type(given) is bool:
        return {} if given else None
    if _amounts(path, given, _WEIGHTS, "partial_credit.").get("values") == 0:
        raise refusal("no-values", path=path)
    return given


def read(path: Path) -> Settings:
    given = _parsed(path)
    if given.get("format", FORMAT) != FORMAT:
        raise refusal("format", path=path, stored=repr(given["format"]), known=FORMAT)
    _require_known(path, given, _KINDS)
    lang = language_of(path)
    if given.get("seed", 0) < 0:
        raise refusal("negative-seed", path=path)
    title, exercises = given.get("title", path.stem), given.get("exercises", {})
    drills: dict[Slot, float] = {}
    for group, table in given.get("drills", {}).items():
        drills |= _drills(path, given.get("draw", title), group, table)
    if not (exercises or drills):
        raise refusal("no-exercises", path=path)
    for name in (slot.name for slot in drills if slot.name in exercises):
        raise refusal("drill-name", path=path, name=name)
    points = exercises | {slot.name: worth for slot, worth in drills.items()}
    for name, value in exercises.items():
        if name in ("format", "seed") or (name in _KINDS and not _is_amount(value)):
            raise refusal("misplaced", path=path, name=name, table="exercises")
        if not _is_amount(value):
            raise refusal("points", path=path, name=name)
    return Settings(
        path=path,
        title=title,
        lang=lang,
        seed=given.get("seed"),
        private=path.parent / given["private"] if "private" in given else None,
        points=points,
        introduction=given.get("introduction", "").strip(),
        column=given.get("column"),
        partial_credit=_weights(path, given.get("partial_credit", False)),
        terms=_terms(path, given, points),
        drills={slot.name: slot for slot in drills},
    )
