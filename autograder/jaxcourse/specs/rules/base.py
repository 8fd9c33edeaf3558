"""What a rule is: the trials that it asks for, and its verdict on what came of them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from jaxcourse.messages import Message
from jaxcourse.specs.cases import Case, Rng
from jaxcourse.specs.exercise import Exercise, Function

CONSTRUCTS = {
    "stablehlo.case": "cond",
    "stablehlo.if": "cond",
    "stablehlo.while": "loop",
    "stablehlo.sort": "sort",
    "stablehlo.scatter": "scatter",
    "stablehlo.select": "select",
    "stablehlo.dot_general": "matmul",
}


@dataclass(frozen=True)
class Trial:
    """One thing to ask of an answer.

    Without `observe`, the answer is traced on the case's shapes, through `view` if there is one,
    and the program's output is compared with `expected` if there is one. With `observe`, the view
    is called beside the answer on the case's values, and returns named plain data; there
    `expected` is compared with its "result", as `trees.to_data` gives it.
    """

    case: Case
    expected: Any = None
    view: Function | None = None
    options: Mapping[str, Any] = field(default_factory=dict)
    observe: bool = False


@dataclass(frozen=True)
class Outline:
    """What a program consists of, with its calls counted in."""

    operations: int
    constructs: frozenset[str]


@dataclass(frozen=True)
class Cost:
    """The arithmetic of one run, infinite if a loop's length is unknown; and the largest shape."""

    operations: float
    largest: tuple[int, ...]


class Evidence(Protocol):
    """What came of a trial. Its output, `actual`, is there only once the program has run."""

    @property
    def trial(self) -> Trial: ...

    @property
    def facts(self) -> Mapping[str, Any]: ...

    @property
    def outline(self) -> Outline: ...

    @property
    def cost(self) -> Cost: ...

    @property
    def actual(self) -> Any: ...


@dataclass(frozen=True)
class Violation:
    cause: str
    why: Message
    lesson: str | None = None
    case: Case | None = None
    headline: Message | None = None
    more: Sequence[Message] = ()


class Rule:
    """Its words are `shown`, `broken` and `why`, under its `key` in the messages."""

    key: str
    cause = "wrong-values"
    lesson: str | None = None
    entrywise = False
    # The silent mistakes that could account for what `examine` finds.
    suspects: Sequence[str] = ()

    def values(self) -> dict[str, Any]:
        """What any of its messages may quote."""
        return {}

    def fragment(self, part: str) -> Message:
        return Message(f"{self.key}.{part}")

    def message(self, part: str, **values: Any) -> Message:
        return Message(f"{self.key}.{part}", self.values() | values)

    def stated(self) -> Message:
        """As a handout asks for it."""
        return self.message("shown")

    def trials(self, exercise: Exercise, cases: Sequence[Case], rng: Rng) -> list[Trial]:
        raise NotImplementedError

    def judge(self, evidence: Sequence[Evidence]) -> Violation | None:
        """Look at the programs or facts. Expected values are compared after this."""
        return None

    def examine(self, evidence: Sequence[Evidence]) -> Violation | None:
        """Look at the outputs, once each has matched its expectation."""
        return None

    def expectation(self, trial: Trial, actual: Any) -> Any:
        """What the output must equal, where more than one value is right."""
        return trial.expected

    def blame(self, trial: Trial, actual: Any) -> Violation:
        """Explain a trial whose output is not the expected one."""
        if trap := trial.case.trap:
            return Violation(trap.cause, trap.why(), trap.lesson or self.lesson)
        return Violation(self.cause, self.message("why"), self.lesson)
