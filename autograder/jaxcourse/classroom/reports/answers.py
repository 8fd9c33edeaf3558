"""A page for each exercise and question, with the whole class's answers side by side."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from jaxcourse.classroom.grade import Grade
from jaxcourse.classroom.reports.pages import render
from jaxcourse.classroom.results import Results


@dataclass(frozen=True)
class Entry:
    """Those who gave one answer. It is None if none was found, and `others` are in other files.

    If it answers a `drill`, that is the NumPy function.
    """

    answer: str | None
    others: Sequence[tuple[str, str]]
    drill: str
    grades: Sequence[Grade]


def path(name: str) -> str:
    return f"answers/{name}.html"


def _entries(name: str, grades: Sequence[Grade], is_written: bool) -> Iterator[Entry]:
    alike: dict[tuple[str | None, tuple[tuple[str, str], ...], str], list[Grade]] = defaultdict(
        list
    )
    for grade in grades:
        if grade.counted and name in grade.points:
            own = grade.counted.answers.get(name)
            others = ((f.source, f.answers.get(name, "")) for f in grade.files[1:] if is_written)
            differing = tuple(each for each in others if each[1] not in ("", own))
            alike[own, differing, grade.counted.drills.get(name, "")].append(grade)
    for shown, same in alike.items():
        yield Entry(*shown, same)


def pages(results: Results, grades: Sequence[Grade], lang: str) -> dict[str, str]:
    points = {name: p for grade in grades if grade.counted for name, p in grade.points.items()}
    made = {}
    for name, worth in points.items():
        question = results.terms.questions.get(name)
        entries = list(_entries(name, grades, bool(question)))
        if not question:
            entries.sort(key=lambda each: (each.grades[0].earned.get(name, 0), -len(each.grades)))
        about = {"name": name, "work": results.title, "points": worth, "question": question}
        made[path(name)] = render("answers", lang, entries=entries, **about)
    return made
