"""The instructor's own Canvas or Moodle sheet, with one column filled in."""

import re
from collections import defaultdict
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass

from jaxcourse.classroom import roster
from jaxcourse.classroom.grades import Grade
from jaxcourse.classroom.sheets import Sheet, cell, number, tidy
from jaxcourse.errors import UsageError

_CANVAS_COLUMN = re.compile(r"(.*) \(\d+\)")
_MOODLE_GRADE = ("Grade", "성적", "점수")


@dataclass(frozen=True)
class Gradebook:
    sheet: Sheet
    column: int

    @classmethod
    def choose(cls, sheet: Sheet, wanted: str | None, title: str) -> "Gradebook":
        headers = list(map(tidy, sheet.rows[sheet.header_row("ID") or 0]))
        titles = {i: m[1] for i, h in enumerate(headers) if (m := _CANVAS_COLUMN.fullmatch(h))}
        if wanted:
            fits = [
                i for i, header in enumerate(headers) if tidy(wanted) in (header, titles.get(i))
            ]
        elif roster.is_moodle(sheet):
            fits = [i for i, header in enumerate(headers) if header in _MOODLE_GRADE]
        else:
            fits = [i for i, each in titles.items() if each == title]
            marked = (
                i for i in titles for m in roster.members(sheet) if cell(sheet.rows[m.row], i)
            )
            # Another assignment's marks must not be replaced on a guess.
            fits = fits or sorted(titles.keys() - set(marked))
        if len(fits) != 1:
            choices = ", ".join(headers[i] for i in titles or range(len(headers)))
            raise UsageError(f"{sheet.path}: say which column to fill with --column: {choices}")
        return cls(sheet, fits[0])

    def _maximum(self, row: Sequence[str]) -> float | None:
        if roster.is_moodle(self.sheet):
            return number(cell(row, self.column + 1))
        possible = (r for r in self.sheet.rows[:5] if cell(r, 0) == "Points Possible")
        return number(cell(next(possible, []), self.column))

    def filled(self, grades: Sequence[Grade]) -> tuple[bytes, str]:
        """The sheet as it was saved, and a remark on what was done to it."""
        sheet, remark = deepcopy(self.sheet), "."
        cells = [each for row in sheet.rows for each in row]
        comma = any(re.fullmatch(r"\d+,\d\d?", each) for each in cells)
        maxima = {g.chapter: g.counted.possible for g in grades if g.counted}
        out_of = sum(maxima.values())
        scores = defaultdict(list)
        for grade in grades:
            if grade.score is not None and "override-unmatched" not in grade.flags:
                scores[grade.student].append(grade.score)
        for member in roster.members(self.sheet):
            if member.id not in scores:
                continue
            row, score = sheet.rows[member.row], sum(scores[member.id])
            maximum = self._maximum(row)
            if maximum and out_of and maximum != out_of:
                score *= maximum / out_of
                remark = f", with marks out of {out_of:g} scaled to its {maximum:g}."
            row += [""] * (self.column + 1 - len(row))
            row[self.column] = f"{round(score, 2):g}".replace(".", "," if comma else ".")
        header = sheet.rows[sheet.header_row("ID") or 0][self.column]
        return sheet.as_saved(), f"Filled the gradebook's column {header}{remark}"
