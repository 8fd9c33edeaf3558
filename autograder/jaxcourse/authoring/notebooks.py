"""Generates the chapter, exercise and solution notebooks, as plain Markdown and code."""

import hashlib
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import zip_longest
from pathlib import Path
from typing import Any

from jaxcourse import course
from jaxcourse.authoring import exercise_source, markup
from jaxcourse.authoring.sources import HEADING, Checkout, tags
from jaxcourse.display import links
from jaxcourse.drills import drawing, library
from jaxcourse.errors import UsageError
from jaxcourse.exercise_texts import ChapterText, file_name
from jaxcourse.messages import text
from jaxcourse.shipping import first_cell, portable

Cell = tuple[str, str]


def serialise(cells: list[Cell], metadata: dict[str, Any], anchors: Mapping[str, str]) -> str:
    """A cell's id comes from its text, so that an edit changes only its own cell.

    One that begins with a heading in `anchors` has that heading's id, for links to find.
    """
    seen: Counter[str] = Counter()
    stored: list[dict[str, Any]] = []
    for kind, source in cells:
        seen[source] += 1
        digest = hashlib.sha256(f"{seen[source]}{source}".encode()).hexdigest()[:10]
        identity = anchors.get(source.partition("\n")[0], digest)
        stored.append(portable.new_cell(kind, identity, source))
    return portable.as_text(portable.new_notebook(stored, metadata))


def setup_cells(lang: str, chapter: str) -> list[Cell]:
    advice = text("pages.run-first", lang)
    return [("markdown", advice), ("code", first_cell.committed(lang, [chapter]))]


def drill_cells(lang: str, chapter: str, solved: bool) -> list[Cell]:
    """They come after the last check, so that no mark and no nbval run depends on them."""
    if chapter not in library.chapters():
        return []
    version = library.newest_version()
    program = drawing.for_practice(chapter, 1, 1, version)
    call = f'jaxcourse.drill("{chapter}", number=1, level=1, version={version})'
    answer = program.solution("answer") if solved else program.starter("answer")
    imports = "from jax import lax\n\n\n" * ("lax." in answer)
    return [
        ("markdown", f"## {text('pages.drill-title', lang)}\n\n{text('pages.drill', lang)}"),
        ("code", f"drill = {call}\ndrill"),
        ("code", f"{imports}{answer}\n\n\ndrill.check(answer)"),
    ]


@dataclass(frozen=True)
class Notebooks:
    """The three notebooks of one chapter in one language."""

    checkout: Checkout
    chapter: str
    lang: str

    def link(self, page: str, label: str | None = None, folder: str = "chapters") -> str:
        address = f"../../{folder}/{self.lang}/{page}.ipynb"
        if label is None:
            return address
        sections = self.checkout.sections(self.lang, page)
        if label not in sections:
            raise UsageError(
                f"{self.chapter} links to {page}.md#{label}, which has no such section"
            )
        return f"{address}{links.TO_CELL}{sections[label].anchor}"

    def _plain(self, source: str) -> str:
        return markup.redirect_links(markup.expand_admonitions(source, self.lang), self.link)

    def _footer(self, *folders: str) -> Cell:
        onward = [
            f"[{text(f'pages.to-{folder}', self.lang)}]({self.link(self.chapter, folder=folder)})"
            for folder in folders
        ]
        if following := self.checkout.following(self.chapter):
            title = self.checkout.title(self.lang, following)
            onward.append(
                f"[{text('pages.to-next', self.lang, title=title)}]({self.link(following)})"
            )
        return "markdown", portable.FOOTER_GAP.join(onward)

    def _prose(self, source: str) -> list[Cell]:
        """Each section begins a cell."""
        sections = self.checkout.sections(self.lang, self.chapter)
        before, *rest = HEADING.split(source)
        parts = zip(rest[::3], rest[2::3], strict=True)
        sources = [before, *(f"## {sections[label].title}{body}" for label, body in parts)]
        return [("markdown", self._plain(each.strip())) for each in sources if each.strip()]

    def _body(self) -> tuple[list[Cell], dict[str, str]]:
        """The chapter's cells; and the error of each prediction that fails, by its code."""
        cells: list[Cell] = []
        failing: dict[str, str] = {}
        written = self.checkout.cells("book", self.lang, self.chapter)
        for cell, following in zip_longest(written, written[1:]):
            if cell.cell_type == "markdown":
                cells += self._prose(cell.source)
            elif "predict" not in tags(cell):
                cells.append(("code", cell.source))
            else:
                # The choices come first here, since Shift+Enter shows the answer.
                choices, following.source = markup.take_choices(following and following.source)
                lead = text("pages.predict-below", self.lang)
                error, code = markup.without_fails(cell.source)
                failing |= {course.code_digest(code): error} if error else {}
                asked = markup.expand_predictions(choices, self.lang, lead)
                cells += [*self._prose(asked), ("code", code)]
        return cells, failing

    def reading(self) -> str:
        sections = self.checkout.sections(self.lang, self.chapter)
        cells, failing = self._body()
        title = self.checkout.title(self.lang, self.chapter)
        opening = cells[0][1].partition("\n")[2]
        cells[:1] = [("markdown", f"# {title}\n{opening}"), *setup_cells(self.lang, self.chapter)]
        cells.append(self._footer("exercises", "solutions"))
        titles = {label: section.title for label, section in sections.items()}
        metadata = {"lang": self.lang, "title": title, "sections": titles, "failing": failing}
        return serialise(cells, metadata, {f"## {s.title}": s.anchor for s in sections.values()})

    @cached_property
    def texts(self) -> ChapterText:
        return exercise_source.read(self.checkout, self.lang, self.chapter, self._plain)

    def exercises(self, *, solved: bool) -> str:
        lang, opening = self.lang, self.texts.opening
        lead, *imports = opening.body
        cells = [
            (
                "markdown",
                f"# {opening.title}\n\n{lead.source}\n\n{text('pages.how-to-solve', lang)}",
            ),
            *setup_cells(lang, self.chapter),
            *imports,
            *(cell for each in self.texts.sections for cell in each.cells(lang, solved=solved)),
            *portable.progress_cells(lang, self.chapter),
            *drill_cells(lang, self.chapter, solved),
            self._footer("chapters", "exercises" if solved else "solutions"),
        ]
        return serialise(cells, {"lang": lang}, {})

    def files(self) -> dict[Path, str]:
        root, name = self.checkout.root, f"{self.lang}/{self.chapter}.ipynb"
        return {
            root / "chapters" / name: self.reading(),
            root / "exercises" / name: self.exercises(solved=False),
            root / "solutions" / name: self.exercises(solved=True),
            self.checkout.content(self.chapter) / file_name(self.lang): self.texts.as_stored(),
        }
