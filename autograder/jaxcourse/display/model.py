"""The parts of a report, already in the reader's language."""

from collections.abc import Sequence
from dataclasses import dataclass

from jaxcourse.course import Section
from jaxcourse.display.values import Printed

MARKS = {"passed": "✓", "failed": "✗", "not-started": "○", "explained": "→", "error": "!"}


@dataclass(frozen=True)
class Code:
    caption: str
    code: str


@dataclass(frozen=True)
class Comparison:
    """One output, expected beside the learner's. Without a reference there is no `expected`."""

    path: str
    expected: Printed | None
    yours: Printed


@dataclass(frozen=True)
class Report:
    lang: str
    status: str
    headline: str
    lead: str = ""
    inputs: Sequence[tuple[str, Printed]] = ()
    comparisons: Sequence[Comparison] = ()
    line: Code | None = None
    error: str = ""
    notes: Sequence[str] = ()
    fix: Code | None = None
    shown: Sequence[str] = ()
    lesson: Section | None = None
