"""The cell that shows a drill, and all that a learner can ask of it."""

import secrets
import sys
from collections.abc import Callable
from numbers import Integral
from typing import Any

from jaxcourse import course
from jaxcourse.checking.check import check_exercise
from jaxcourse.checking.result import Result
from jaxcourse.display import links
from jaxcourse.drills import drawing, library, sheet
from jaxcourse.drills.exercise import as_exercise
from jaxcourse.drills.program import Program
from jaxcourse.drills.sheet import say
from jaxcourse.learner import assigned
from jaxcourse.messages import resolve_language
from jaxcourse.streams import printable

_FRESH_NUMBERS = 99_999
# A topic, a level and a version.
Identity = tuple[str, int, int]


class Text(str):
    """Prints as it is, and is drawn from its Markdown in a notebook."""

    _markdown: str

    @classmethod
    def of(cls, plain: str, markdown: str) -> "Text":
        shown = cls(plain)
        shown._markdown = markdown
        return shown

    def __repr__(self) -> str:
        return printable(str(self))

    def _repr_markdown_(self) -> str:
        return self._markdown


def _address(section: course.Section) -> str:
    return f"{section.title} ({links.address(section)})"


def _link(section: course.Section) -> str:
    return f"[{section.title}]({target})" if (target := links.href(section)) else section.title


def topic_title(topic: str, lang: str) -> str:
    if topic == drawing.MIXED:
        return say("mixed", lang)
    return course.chapter_title(topic, lang).partition(". ")[2] or topic


class Drill:
    """A NumPy function to port. It prints as its task, and `jaxcourse.drill` makes one.

    `source` is the function, as text. `topic`, `number`, `level` and `version` give the same drill
    again. One of an assignment has no number.
    """

    def __init__(
        self, program: Program, name: str, lang: str, identity: Identity, number: int | None = None
    ) -> None:
        self.topic, self.level, self.version = identity
        self.number, self.source = number, program.source
        self._program, self._exercise, self._lang = program, as_exercise(program, name), lang
        self._hints_shown = 0

    def _repr_markdown_(self) -> str:
        lang, kind = self._lang, "assigned" if self.number is None else "practice"
        values = vars(self) | {"title": topic_title(self.topic, lang), "name": self._exercise.name}
        task = sheet.task(self._program, self._exercise, lang)
        title, closing = (say(f"{kind}.{part}", lang, **values) for part in ("title", "closing"))
        return f"### {title}\n\n{task}\n\n{closing}"

    def __repr__(self) -> str:
        return printable(self._repr_markdown_())

    def check(self, answer: Any) -> Result:
        """Check your function `answer`, and return a result as `jaxcourse.check` does."""
        return check_exercise(self._exercise, answer, self._lang)

    def hint(self) -> str:
        """Return the hints so far, and one more than the last time."""
        self._hints_shown += 1

        def written(link: Callable[[course.Section], str]) -> str:
            hints, lang = list(sheet.hints(self._program, self._lang, link)), self._lang
            shown = enumerate(hints[: self._hints_shown], 1)
            blocks = [f"#### {say('hint', lang, number=n)}\n\n{each}" for n, each in shown]
            if self._hints_shown < len(hints):
                return "\n\n".join([*blocks, say("more-hints", lang)])
            last = "last-hint" if self.number is None else "last-hint-solution"
            return "\n\n".join([*blocks, say(last, lang)])

        return Text.of(written(_address), written(_link))

    def solution(self) -> str:
        """Return the code of a worked solution, unless the drill is an assignment's."""
        if self.number is None:
            refusal = say("no-solution", self._lang, topic=self.topic, level=self.level)
            return Text.of(refusal, refusal)
        code = sheet.worked_solution(self._program, self._exercise.name, self._lang)
        return Text.of(code, sheet.fenced(code))


def _whole(value: Any) -> Any:
    """A NumPy integer is as good as Python's."""
    return int(value) if isinstance(value, Integral) and not isinstance(value, bool) else value


def drill(
    topic: str,
    number: int | None = None,
    level: int = 1,
    *,
    version: int | None = None,
    lang: str | None = None,
) -> Drill:
    """Return a NumPy function to port to JAX, with its task, its check, hints and a solution.

    `topic` is "02_at", "03_scatter_gather", "06_where_select", "07_cond", "08_loops",
    "09_static_shapes" or "mixed". `level` is how many ideas it combines, from 1 to 3. The same
    `number` and `version` always give the same drill; with no number, it is a fresh one. `lang`
    defaults to the notebook's. In a handout, `topic` may be the name of one of its drills.

    >>> one = drill("08_loops", number=7, level=2)
    >>> one.source.startswith("def ")
    True
    >>> one.check(lambda *arguments: 0).passed
    False
    """
    lang, namespace = resolve_language(lang), sys._getframe(1).f_globals
    if slot := assigned.slot(topic):
        if (number, level, version) != (None, 1, None):
            raise ValueError(f"{topic} is a drill of this assignment, so it takes only its name")
        program = slot.program(assigned.student(namespace, lang))
        return Drill(program, slot.name, lang, (slot.topic, slot.level, slot.version))
    number = 1 + secrets.randbelow(_FRESH_NUMBERS) if number is None else _whole(number)
    level, version = _whole(level), library.newest_version() if version is None else _whole(version)
    if complaint := drawing.complaint(topic, level, version):
        raise ValueError(complaint)
    if type(number) is not int or number < 0:
        raise ValueError(f"number must be a whole number, 0 or more, not {number!r}")
    program = drawing.for_practice(topic, level, number, version)
    return Drill(program, "answer", lang, (topic, level, version), number)
