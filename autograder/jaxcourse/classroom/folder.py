"""The results folder. The instructor's sheets are read first, so that a fault costs no work."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from jaxcourse.classroom import results, roster
from jaxcourse.classroom.decisions import Override, read_overrides
from jaxcourse.classroom.reports.everything import reports
from jaxcourse.classroom.reports.gradebook import Gradebook
from jaxcourse.classroom.results import Results
from jaxcourse.classroom.roster import Member
from jaxcourse.classroom.sheets import read_sheet
from jaxcourse.errors import UsageError
from jaxcourse.files import write_whole


@dataclass(frozen=True)
class ResultsFolder:
    """The folder `out`, and the instructor's sheets from which its reports are made."""

    out: Path
    roster: Path | None = None
    gradebook: Path | None = None
    column: str | None = None
    overrides: Path | None = None

    @property
    def files(self) -> list[Path]:
        return [self.out, *filter(None, [self.roster, self.gradebook, self.overrides])]

    def _read(self, title: str) -> tuple[list[Member], Gradebook | None, list[Override]]:
        # The gradebook's ids come first, since the marks must find its rows.
        sheets = [read_sheet(path) for path in (self.gradebook, self.roster) if path]
        book = Gradebook.choose(sheets[0], self.column, title) if self.gradebook else None
        members: list[Member] = []
        for sheet in sheets:
            known = list(members)
            members += [m for m in roster.members(sheet) if not roster.find(m.id, False, known)]
        kept = self.out / "grades.csv"
        overrides = read_overrides(kept) if kept.exists() else []
        if self.overrides:
            # What an earlier run took from that file gives way to what it says now.
            overrides = [each for each in overrides if not each.from_file]
            overrides += [replace(o, from_file=True) for o in read_overrides(self.overrides)]
        return members, book, overrides

    def verify(self, title: str) -> None:
        if self.out.exists() and not self.out.is_dir():
            raise UsageError(f"{self.out} is a file; give a folder for the results")
        if self.gradebook and self.gradebook.resolve() == (self.out / "gradebook.csv").resolve():
            raise UsageError(f"{self.gradebook} would be overwritten; keep it outside {self.out}")
        self._read(title)

    def _graded_before(self) -> set[str]:
        try:
            return {file.source for file in results.read(self.out / "results.json").submissions}
        except (OSError, UsageError):
            return set()

    def _save(self, files: Mapping[str, str | bytes]) -> None:
        path = self.out / "results.json"
        if path.exists() and path.read_bytes() != files[path.name]:
            write_whole(self.out / "results.previous.json", path.read_bytes())
        for name, content in files.items():
            write_whole(self.out / name, content)

    def write_shard(self, graded: Results) -> None:
        self._save({"results.json": results.as_json(graded.as_data())})

    def write(self, graded: Results, lang: str) -> list[str]:
        """Returns what the instructor should be told."""
        # Read again: an override may have been typed while the batch ran.
        members, book, overrides = self._read(graded.title)
        made = reports(graded, members, overrides, book, lang)
        left_out = self._graded_before() - {file.source for file in graded.submissions}
        self._save(made.files)
        warning = (
            f"{len(left_out)} files of the last run are not in this one. Their marks are only "
            "in results.previous.json: grade all the files together to have them in one sheet."
        )
        return [warning, *made.remarks] if left_out else made.remarks
