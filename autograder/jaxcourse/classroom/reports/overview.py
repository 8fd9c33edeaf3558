"""The class as a whole: a report with charts, and a summary for CI that names no student."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from html import escape
from statistics import median
from typing import Any

from jaxcourse import course
from jaxcourse.classroom.credits import Credit
from jaxcourse.classroom.grades import Grade
from jaxcourse.classroom.reports.pages import render, say
from jaxcourse.diagnosis import causes
from jaxcourse.execution.marks import Mark
from jaxcourse.messages import catalogue, text

_CAUSES_SHOWN = 10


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
        statuses = Counter(grade.status for grade in self.grades)
        scores = [grade.score for grade in self.grades if grade.score is not None]
        counts = {status: statuses[status] for status in ("graded", "unreadable", "missing")}
        said = [self._say("headline", median=f"{median(scores):g}" if scores else "-", **counts)]
        problems = {"errors": statuses["error"], "unowned-count": len(self.unowned)}
        return " ".join([*said, *(self._say(k, count=n) for k, n in problems.items() if n)])

    def pass_rates(self) -> list[tuple[str, int, int]]:
        tried = Counter(each.name for each in self._marks())
        passed = Counter(each.name for each in self._marks() if each.passed)
        return [(name, passed[name], count) for name, count in tried.items()]

    def common_causes(self) -> list[tuple[str, int, str]]:
        """What went wrong, how often, and the section that those failures most often point to."""
        failures = defaultdict(list)
        for each in self._marks():
            if each.cause not in (None, "not-started", "missing"):
                failures[each.cause, each.lesson].append(each.name)
        ranked = sorted(failures.items(), key=lambda item: -len(item[1]))[:_CAUSES_SHOWN]
        rows = []
        for (cause, lesson), names in ranked:
            meaning = catalogue(self.lang, "errors")["verdicts"].get(cause, cause)
            if cause in causes.RAISED | causes.SILENT:
                meaning = text(f"causes.{cause}.title", self.lang)
            where = ", ".join(f"`{name}`" for name in dict.fromkeys(names))
            section = course.section(lesson, self.lang) if lesson else None
            what = f"{meaning[0].upper()}{meaning[1:]} (`{cause}`): {where}"
            rows.append((what, len(names), section.title if section else ""))
        return rows

    def remarks(self, grade: Grade) -> list[str]:
        flags = [*([] if grade.counted or grade.unmatched else [grade.status]), *grade.flags]
        reasons = [f"{file.source}: {file.message}" for file in grade.files if file.message]
        return [*(self._say(f"flags.{flag}") for flag in flags), *reasons]

    def as_page(self, pages: Mapping[Grade, str]) -> str:
        return render("report", self.lang, overview=self, pages=pages)

    def as_markdown(self) -> str:
        rates = [(f"`{name}`", f"{passed} / {tried}") for name, passed, tried in self.pass_rates()]
        lines = [f"## {escape(self.title)}", "", self.headline()]
        tables: dict[str, Sequence[Sequence[Any]]] = {
            "rates": rates,
            "causes": self.common_causes(),
        }
        for key, rows in tables.items():
            headers = self._say(f"{key}-columns").split("|")
            table = [headers, ["---"] * len(headers), *rows]
            lines += ["", f"### {self._say(key)}", ""]
            lines += [f"| {' | '.join(map(str, row))} |" for row in table]
        return "\n".join(lines) + "\n"
