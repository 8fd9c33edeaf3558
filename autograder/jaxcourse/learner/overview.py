"""What `jaxcourse check` prints: each failure, the whole course at a glance, and what is next."""

from collections import Counter
from collections.abc import Iterator, Sequence

from jaxcourse import course
from jaxcourse.checking.result import OUR_FAULT
from jaxcourse.display.model import MARKS
from jaxcourse.execution.marks import Marks
from jaxcourse.learner.notebooks import OwnNotebook
from jaxcourse.messages import text

Checked = tuple[OwnNotebook, Marks]
_STATUS = {None: "passed", "not-started": "not-started", OUR_FAULT: "error"}


def _begun(marks: Marks) -> int:
    return sum(mark.cause != "not-started" for mark in marks.exercises)


def relevant(checked: Sequence[Checked]) -> list[Checked]:
    """Someone who has both languages works in one. The other's untouched copies do not count."""
    effort = Counter(marks.lang for _, marks in checked for _ in range(_begun(marks)))
    ranked = sorted(checked, key=lambda pair: (pair[1].earned, effort[pair[1].lang]))
    best = {notebook.chapter: marks.lang for notebook, marks in ranked}
    return [(n, marks) for n, marks in checked if marks.lang == best[n.chapter] or _begun(marks)]


def overview(checked: Sequence[Checked]) -> Iterator[str]:
    lang = checked[0][1].lang
    everything = [(notebook, mark) for notebook, marks in checked for mark in marks.exercises]
    for _, mark in everything:
        if mark.cause not in (None, "not-started"):
            yield f"{mark.message}\n"
        elif len(checked) == 1:
            yield mark.message.partition("\n")[0]
    width = max(len(marks.exercises) for _, marks in checked)
    for notebook, marks in checked if len(checked) > 1 else ():
        signs = "".join(MARKS[_STATUS.get(mark.cause, "failed")] for mark in marks.exercises)
        title = course.chapter_title(notebook.chapter, marks.lang).replace("`", "")
        yield f"{signs:{width}}  {marks.earned:2}/{marks.possible:<2}  {title}"
    waiting = [(notebook, mark) for notebook, mark in everything if not mark.passed]
    total = len(everything)
    yield f"\n{text('notebook.progress', lang, passed=total - len(waiting), total=total)}"
    for notebook, mark in waiting[:1]:
        yield text("commands.check.next", lang, name=mark.name, path=notebook.path)
