"""What was graded: the content of `results.json`. It is validated here, once, on reading."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from itertools import product
from pathlib import Path
from typing import Any, Literal

import msgspec

from jaxcourse.classroom.intake import paths
from jaxcourse.classroom.terms import Terms
from jaxcourse.classroom.words import refusal
from jaxcourse.content import registry
from jaxcourse.execution.marks import Marks
from jaxcourse.messages import resolve_language

FORMAT = 1


@dataclass(frozen=True, kw_only=True)
class GradedFile(Marks):
    """One upload. Nothing in it depends on the roster, but for whose drills it was given.

    With no roster its student is called `label`. A file from the first release is `inherited`:
    there the label is the student whom that release credited. `modules` are the files that it used.
    `answers` has each exercise's code and each question's text. `round` counts the runs that added
    to the results before its own.

    Its `drills`, each a NumPy function, were `drawn_for` that id. If another id is typed in it,
    `as_typed` is what it would score with that one's drills.
    """

    source: str
    status: Literal["graded", "unreadable", "error"]
    label: str
    label_name: str = ""
    inherited: bool = False
    marked_late: bool = False
    typed_id: str = ""
    digest: str = ""
    modules: tuple[str, ...] = ()
    chapter: str = ""
    answers: dict[str, str] = field(default_factory=dict)
    round: int = 0
    drills: dict[str, str] = field(default_factory=dict)
    drawn_for: str = ""
    as_typed: int | float | None = None

    def __post_init__(self) -> None:
        resolve_language(self.lang)
        if self.status != "error" and (self.status == "graded") != bool(self.exercises):
            raise ValueError("a file has exercises if it was graded, and only then")

    @property
    def score(self) -> float | None:
        return self.earned if self.status == "graded" else None

    @property
    def parts(self) -> tuple[str, ...]:
        return tuple(self.source.split("/"))

    def as_data(self) -> dict[str, Any]:
        """With the keys that the first release wrote, as they stand where there is no roster."""
        data: dict[str, Any] = {
            "student": self.label,
            "name": self.label_name,
            "late": self.marked_late,
        }
        data |= {"from_lms": bool(paths.sure_stamp(self.parts))} | asdict(self)
        for mark, key in product(data["exercises"], ("parts", "trap")):
            if not mark[key]:
                del mark[key]
        for key in () if self.drills else ("drills", "drawn_for", "as_typed"):
            del data[key]
        if self.status == "unreadable":
            return {k: v for k, v in data.items() if k not in ("chapter", "exercises", "notes")}
        if self.status == "error":
            return data
        del data["message"]
        return data | {"score": self.score, "max_score": self.possible}


@dataclass(frozen=True)
class Work:
    """What was set. With no assignment, `points` is empty and each file is graded as a chapter."""

    title: str
    file_name: str = ""
    points: dict[str, int | float] = field(default_factory=dict)
    chapters: tuple[str, ...] = ()
    questions: dict[str, int | float] = field(default_factory=dict)

    @property
    def asked(self) -> dict[str, int | float]:
        """The points of each exercise and question."""
        return self.points | self.questions

    @property
    def total(self) -> float:
        return round(sum(self.asked.values()), 6)

    @property
    def names(self) -> tuple[str, ...]:
        """What its grades have under `chapter`. For chapters, that is known only after grading."""
        return (self.title,) if self.points else self.chapters

    def is_same(self, other: "Work") -> bool:
        """An instructor may change the title, the file's name or the exercises, one at a time."""
        if not (self.points.keys() & other.points.keys()):
            agree = self.chapters == other.chapters or not (self.chapters and other.chapters)
            return agree and not (self.points or other.points)
        is_renamed = self.file_name and other.file_name and self.file_name != other.file_name
        changes = [self.title != other.title, is_renamed, self.points.keys() != other.points.keys()]
        return sum(map(bool, changes)) < 2


@dataclass(frozen=True)
class Results:
    """Shards of one run have the same `batch`. `ignored` names files that are no submission.

    Marks with the same `basis` come from the same exercises and seed, and can be joined.
    """

    title: str
    lang: str
    batch: str = ""
    shard: tuple[int, int] = (1, 1)
    ignored: tuple[str, ...] = ()
    submissions: tuple[GradedFile, ...] = ()
    assignment: str = ""
    points: dict[str, int | float] = field(default_factory=dict)
    terms: Terms = field(default_factory=Terms)
    basis: str = ""

    def __post_init__(self) -> None:
        resolve_language(self.lang)

    @property
    def work(self) -> Work:
        chapters = () if self.points else sorted({f.chapter for f in self.submissions} - {""})
        questions = {name: each.points for name, each in self.terms.questions.items()}
        return Work(self.title, self.assignment, self.points, tuple(chapters), questions)

    @property
    def handed_out(self) -> list[str]:
        """The names of files as students got them, which say nothing about whose they are."""
        return [*registry.chapter_names(), self.title, self.assignment]

    def as_data(self) -> dict[str, Any]:
        files = [each.as_data() for each in self.submissions]
        return {"format": FORMAT, **asdict(replace(self, submissions=())), "submissions": files}


def _upgraded(data: dict[str, Any]) -> dict[str, Any]:
    """The first release stored its guess at each file's student, and not what was set."""
    files = [
        file
        if "label" in file
        else file
        | {"label": file["student"], "label_name": file["name"], "marked_late": file["late"]}
        | {"inherited": True}
        for file in data["submissions"]
    ]
    marks = (m for f in files if f.get("chapter") == data["title"] for m in f["exercises"])
    points = data["points"] if "points" in data else {m["name"]: m["points"] for m in marks}
    return data | {"submissions": files, "points": points}


def as_json(data: dict[str, Any]) -> bytes:
    return json.dumps(data, indent=1, ensure_ascii=False).encode(errors="replace")


def read(path: Path) -> Results:
    """`path` is the file, or the folder that holds it."""
    path = path / "results.json" if path.is_dir() else path
    try:
        data = json.loads(path.read_bytes())
        if not isinstance(data, dict) or data.get("format") != FORMAT:
            raise ValueError(f"it does not have format {FORMAT}")
        return msgspec.convert(_upgraded(data), Results)
    except (ValueError, KeyError, TypeError, AttributeError, msgspec.ValidationError) as error:
        raise refusal("not-results", path=path, error=error) from None


def merge(shards: Sequence[Results]) -> Results:
    shards = sorted(shards, key=lambda each: each.shard)
    count = shards[0].shard[1]
    if len({(each.batch, each.shard[1]) for each in shards}) > 1:
        raise refusal("shards-differ")
    numbers = [each.shard[0] for each in shards]
    for number in range(1, count + 1):
        if numbers.count(number) != 1:
            raise refusal(f"shard-{'twice' if number in numbers else 'missing'}", k=number, n=count)
    lists = [each.submissions for each in shards]
    dealt = [each[row] for row in range(len(lists[0])) for each in lists if row < len(each)]
    points = max((each.points for each in shards), key=len)
    return replace(shards[0], shard=(1, 1), submissions=tuple(dealt), points=points)


def joined(earlier: Results, new: Results) -> Results:
    """With the new files as a further round. One that was graded anew keeps its place."""
    again = {(file.source, file.digest): file for file in new.submissions}
    kept = [
        replace(again.pop(key), round=file.round) if key in again else file
        for file in earlier.submissions
        for key in [(file.source, file.digest)]
    ]
    following = max((file.round + 1 for file in kept), default=0)
    added = (replace(file, round=following) for file in again.values())
    ignored = tuple(dict.fromkeys([*earlier.ignored, *new.ignored]))
    return replace(new, submissions=(*kept, *added), ignored=ignored)
