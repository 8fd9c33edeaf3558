"""What `jaxcourse check` prints: each failure, the whole course at a glance, and what is next."""

from collections import Counter
from collections.abc import Iterator, Sequence

from jaxcourse import course
from jaxcourse.checking.result import OUR_FAULT
from jaxcourse.display.model import MARKS
from jaxcourse.drills import library
from jaxcourse.execution.marks import Marks
from jaxcourse.learner.notebooks import OwnNotebook, Unread
from jaxcourse.messages import text

Checked = tuple[OwnNotebook, Marks]
_STATUS = {None: "passed", "not-started": "not-started", OUR_FAULT: "error"}


def _begun(marks: Marks) -> int:
    return sum(mark.cause != "not-started" for mark in marks.exercises)


def counted(checked: Sequence[Checked]) -> list[Checked]:
    """Each chapter counts once, by the copy that is furthest on. A file that was named counts."""
    effort = Counter(marks.lang for _, marks in checked for _ in range(_begun(marks)))

    def rank(pair: Checked) -> tuple[float, ...]:
        notebook, marks = pair
        return marks.earned, _begun(marks), effort[marks.lang], -len(str(notebook.path))

    best = {notebook.chapter: notebook for notebook, _ in sorted(checked, key=rank)}
    return [(n, marks) for n, marks in checked if n.is_named or n is best[n.chapter]]


def _left_out(found: Sequence[Checked], unread: Sequence[Unread], lang: str) -> Iterator[str]:
    chosen = [notebook for notebook, _ in counted(found)]
    for notebook, marks in found:
        best = next(each for each in chosen if each.chapter == notebook.chapter)
        if notebook not in chosen and _begun(marks):
            yield text("commands.check.copy", lang, path=notebook.path, best=best.path)
    for each in unread:
        yield text("commands.check.unread", lang, path=each.path, reason=each.reason)


def _practice(checked: Sequence[Checked], lang: str) -> Iterator[str]:
    """The topic that most mistakes point to, of those that the learner has reached."""
    begun = [each.chapter for each, marks in checked if _begun(marks) and not each.is_handout]
    pointing: dict[str, list[str]] = {
        topic: [] for topic in library.chapters() if not begun or topic <= max(begun)
    }
    for notebook, marks in checked:
        for name, lesson in notebook.mistakes(marks).items():
            pointing.get(lesson.partition("#")[0], []).append(name)
    topic = max(pointing, key=lambda each: (len(pointing[each]), each), default="")
    if names := pointing.get(topic):
        yield text("commands.check.practice", lang, topic=topic, names=", ".join(names))


def overview(found: Sequence[Checked], unread: Sequence[Unread]) -> Iterator[str]:
    checked = counted(found)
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
        title = notebook.chapter
        title = title if notebook.is_handout else course.chapter_title(title, marks.lang)
        title = title.replace("`", "")
        yield f"{signs:{width}}  {marks.earned:2}/{marks.possible:<2}  {title}"
    waiting = [(notebook, mark) for notebook, mark in everything if not mark.passed]
    total = len(everything)
    yield f"\n{text('notebook.progress', lang, passed=total - len(waiting), total=total)}"
    for notebook, mark in waiting[:1]:
        yield text("commands.check.next", lang, name=mark.name, path=notebook.path)
    yield from _practice(checked, lang)
    if left_out := list(_left_out(found, unread, lang)):
        yield from ["", *left_out]
