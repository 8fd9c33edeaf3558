"""What was graded: the content of `results.json`. It is validated here, once, on reading."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

import msgspec

from jaxcourse.errors import UsageError
from jaxcourse.execution.marks import Marks
from jaxcourse.messages import resolve_language

FORMAT = 1


@dataclass(frozen=True, kw_only=True)
class GradedFile(Marks):
    """One upload. If it is unreadable, `message` says why."""

    student: str
    source: str
    status: Literal["graded", "unreadable"]
    name: str = ""
    late: bool = False
    from_lms: bool = False
    chapter: str = ""
    message: str = ""

    def __post_init__(self) -> None:
        resolve_language(self.lang)
        if (self.status == "graded") != bool(self.exercises):
            raise ValueError("a file has exercises if it was graded, and only then")

    @property
    def score(self) -> float | None:
        return self.earned if self.exercises else None

    def as_data(self) -> dict[str, Any]:
        data = msgspec.to_builtins(self)
        if self.score is None:
            return {k: v for k, v in data.items() if k not in ("chapter", "exercises", "notes")}
        del data["message"]
        return data | {"score": self.score, "max_score": self.possible}


@dataclass(frozen=True)
class Results:
    """Shards of one run have the same `batch`. `ignored` names files that are no submission."""

    title: str
    lang: str
    batch: str
    shard: tuple[int, int]
    ignored: tuple[str, ...]
    submissions: tuple[GradedFile, ...]

    def __post_init__(self) -> None:
        resolve_language(self.lang)

    def as_data(self) -> dict[str, Any]:
        files = [each.as_data() for each in self.submissions]
        return {"format": FORMAT, **vars(self), "submissions": files}


def as_json(data: dict[str, Any]) -> bytes:
    return json.dumps(data, indent=1, ensure_ascii=False).encode(errors="replace")


def read(path: Path) -> Results:
    """`path` is the file, or the folder that holds it."""
    path = path / "results.json" if path.is_dir() else path
    try:
        data = json.loads(path.read_bytes())
        if not isinstance(data, dict) or data.get("format") != FORMAT:
            raise ValueError(f"it does not have format {FORMAT}")
        return msgspec.convert(data, Results)
    except (ValueError, msgspec.ValidationError) as error:
        problem = f"{path} is not a results file that this jaxcourse can read: {error}"
        raise UsageError(problem) from None


def merge(shards: Sequence[Results]) -> Results:
    shards = sorted(shards, key=lambda each: each.shard)
    count = shards[0].shard[1]
    if len({(each.batch, each.shard[1]) for each in shards}) > 1:
        raise UsageError("these shards differ in their files, seed, assignment or number of shards")
    numbers = [each.shard[0] for each in shards]
    for number in range(1, count + 1):
        if numbers.count(number) != 1:
            problem = "is given twice" if number in numbers else "is missing"
            raise UsageError(f"shard {number}/{count} {problem}")
    lists = [each.submissions for each in shards]
    dealt = [each[row] for row in range(len(lists[0])) for each in lists if row < len(each)]
    return replace(shards[0], shard=(1, 1), submissions=tuple(dealt))
