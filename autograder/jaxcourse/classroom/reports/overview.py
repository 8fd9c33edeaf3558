"""The class as a whole: a report with charts, and a summary for CI that names no student."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from html import escape
from statistics import median
from typing import Any

from jaxcourse import course
from jaxcourse.classroom.credits import GRADE_AGAIN, OTHER_DRILLS, Credit
from jaxcourse.classroom.decisions import EXCUSED
from jaxcourse.classroom.grade import Grade
from jaxcourse.classroom.reports.pages import render, say
from jaxcourse.diagnosis import causes
from jaxcourse.execution.marks import Mark
from jaxcourse.messages import catalogue, text

_CAUSES_SHOWN = 10
_BANDS = 5
# Below this share of the exercises' points, a student is listed as needing help.
_STRUGGLING = 0.5


@dataclass(frozen=True)
class Overview:
    title: str
    grades: Sequence[Grade]
    unowned: Sequence[Credit]
    lang: str

    def _say(self, key: str, **values: Any) -> str:
        return say("report", self.lang, key, **values)

    def _marks(self) -> list[Mark]:
        return [each for grade in self.grades for each in grade.marks]

    def headline(self) -> str:
        statuses = Counter(grade.state for grade in self.grades)
        scores = [grade.score for grade in self.grades if grade.score is not None]
        counts = {status: statuses[status] for status in ("graded", "unreadable", "missing")}
        said = [self._say("headline", median=f"{median(scores):g}" if scores else "-", **counts)]
        problems = {"errors": statuses["error"], "unowned-count": len(self.unowned)}
        problems["again-count"] = statuses[GRADE_AGAIN]
        problems["unmarked-count"] = sum(bool(grade.unmarked) for grade in self.grades)
        return " ".join([*said, *(self._say(k, count=n) for k, n in problems.items() if n)])

    def pass_rates(self) -> list[tuple[str, int, int]]:
        tried = Counter(each.name for each in self._marks())
        passed = Counter(each.name for each in self._marks() if each.passed)
        return [(name, passed[name], count) for name, count in tried.items()]

    def spread(self) -> list[tuple[str, int]]:
        """How many students lie in each fifth of the scale, the best first."""
        bands: Counter[int] = Counter()
        for grade in (each for each in self.grades if each.max_score and each.override != EXCUSED):
            mark = grade.lateness.applied(grade.so_far or 0) if grade.score is None else grade.score
            bands[min(int(_BANDS * mark / (grade.max_score or 1) + 1e-9), _BANDS - 1)] += 1
        width = 100 // _BANDS
        tops = {n: (n + 1) * width - (n < _BANDS - 1) for n in reversed(range(_BANDS))}
        return [(f"{n * width}-{top}%", bands[n]) for n, top in tops.items()] if bands else []

    def _meaning(self, cause: str) -> str:
        meaning = catalogue(self.lang, "errors")["verdicts"].get(cause, cause)
        if cause in causes.RAISED | causes.SILENT:
            meaning = text(f"causes.{cause}.title", self.lang)
        return f"{meaning[0].upper()}{meaning[1:]}"

    def _section(self, lesson: str | None) -> str:
        section = course.section(lesson, self.lang) if lesson else None
        return section.title if section else ""

    def common_causes(self) -> list[tuple[str, int, str]]:
        """What went wrong, how often, and the section that those failures most often point to."""
        failures = defaultdict(list)
        # An answer to another id's drill fails in ways that say nothing of what was understood.
        for each in (m for g in self.grades if OTHER_DRILLS not in g.flags for m in g.marks):
            if each.cause and each.cause not in ("not-started", "missing"):
                failures[each.trap, each.cause, each.lesson].append(each.name)
        ranked = sorted(failures.items(), key=lambda item: -len(item[1]))
        rows = []
        for place, ((trap, cause, lesson), names) in enumerate(ranked):
            what = self._say("trap", name=trap) if trap else f"{self._meaning(cause)} (`{cause}`)"
            where = ", ".join(f"`{name}`" for name in dict.fromkeys(names))
            if trap or place < _CAUSES_SHOWN:
                rows.append((f"{what}: {where}", len(names), self._section(lesson)))
        return rows

    def needing_help(self) -> list[tuple[Grade, str, str]]:
        """Each with what failed, and the sections to read. A late penalty is no sign of need."""
        rows = []
        for grade in (each for each in self.grades if each.override != EXCUSED):
            earned = sum(grade.earned[mark.name] for mark in grade.marks)
            is_low = grade.counted and earned < _STRUGGLING * grade.counted.possible
            if is_low and OTHER_DRILLS in grade.flags:
                rows.append((grade, self._say(f"flags.{OTHER_DRILLS}"), ""))
            elif is_low:
                failed = [mark for mark in grade.marks if not mark.passed]
                what = ", ".join(f"`{m.name}` ({m.trap or m.cause})" for m in failed)
                sections = dict.fromkeys(filter(None, (self._section(m.lesson) for m in failed)))
                rows.append((grade, what, "; ".join(sections)))
            elif grade.status in ("missing", "unreadable") and grade.score is None:
                rows.append((grade, self._say(f"flags.{grade.status}"), ""))
        return sorted(rows, key=lambda row: (not row[0].counted, row[0].automatic or 0))

    def questions(self) -> list[tuple[str, int, int]]:
        """Each with the answers that are marked, of all."""
        graded = [grade for grade in self.grades if grade.counted]
        judged = {mark.name for mark in self._marks()}
        names = dict.fromkeys(
            name for grade in graded for name in grade.points if name not in judged
        )
        return [(n, sum(n not in grade.unmarked for grade in graded), len(graded)) for n in names]

    def remarks(self, grade: Grade) -> list[str]:
        flags = [*([] if grade.counted or grade.unmatched else [grade.state]), *grade.flags]
        flags += ["unmarked"] * bool(grade.unmarked)
        flags += ["penalty"] * bool(grade.lateness.percent and grade.override is None)
        reasons = [f"{file.source}: {file.message}" for file in grade.files if file.message]
        percent = f"{grade.lateness.percent:g}"
        said = [self._say(f"flags.{flag}", percent=percent) for flag in dict.fromkeys(flags)]
        if grade.counted and (typed := grade.counted.as_typed) is not None:
            said.append(self._say("as-typed", id=grade.counted.typed_id, score=f"{typed:g}"))
        return [*said, *reasons]

    def as_page(self, pages: Mapping[Grade, str]) -> str:
        return render("report", self.lang, overview=self, pages=pages)

    def as_markdown(self) -> str:
        rates = [(f"`{name}`", f"{passed} / {tried}") for name, passed, tried in self.pass_rates()]
        lines = [f"## {escape(self.title)}", "", self.headline()]
        tables: dict[str, Sequence[Sequence[Any]]] = {
            "spread": self.spread(),
            "rates": rates,
            "causes": self.common_causes(),
        }
        for key, rows in tables.items():
            headers = self._say(f"{key}-columns").split("|")
            table = [headers, ["---"] * len(headers), *rows]
            lines += ["", f"### {self._say(key)}", ""]
            lines += [f"| {' | '.join(map(str, row))} |" for row in table]
        return "\n".join(lines) + "\n"
