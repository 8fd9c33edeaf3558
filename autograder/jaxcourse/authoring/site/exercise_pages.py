"""A chapter's exercises, and its solutions, as pages to read. Nothing on them is executed."""

import re

from jaxcourse.authoring.notebooks import Notebooks
from jaxcourse.authoring.sources import Checkout
from jaxcourse.display import links
from jaxcourse.drills import library
from jaxcourse.exercise_texts import Cell, ExerciseText, folded_solution
from jaxcourse.messages import text
from jaxcourse.shipping.portable import copy_path


def buttons(folder: str, lang: str, chapter: str, *more: tuple[str, str]) -> str:
    """The ways to open a notebook. Colab's is there only once the site has an address."""
    notebook = copy_path(folder, lang, chapter)
    colab = links.colab(links.site(), notebook)
    targets = [(f'href="{colab}"', "colab")] if colab else []
    targets.append((f'download href="../downloads/{notebook}"', "download"))
    targets += [(f'href="{address}"', key) for address, key in more]
    anchors = (f'<a class="jc-button" {to}>{text(f"site.{key}", lang)}</a>' for to, key in targets)
    return f"<p>{''.join(anchors)}</p>"


def site_link(checkout: Checkout, lang: str, page: str, label: str | None) -> str:
    if label and page in checkout.chapters():
        return f"#{checkout.sections(lang, page)[label].anchor}"
    return f"#{label}" if label else f"{page}.md"


def _as_markdown(cell: Cell) -> str:
    if cell.kind == "markdown":
        return cell.source
    return "```python\n{}\n```".format(re.sub(r"\A%%.*\n", "", cell.source))


class ExercisePages(Notebooks):
    def link(self, page: str, label: str | None = None, folder: str = "chapters") -> str:
        return site_link(self.checkout, self.lang, page, label)

    def page(self, *, solved: bool, with_solutions: bool) -> str:
        folder = "solutions" if solved else "exercises"
        chapter = self.checkout.title(self.lang, self.chapter)
        lead, *imports = self.texts.opening.body
        blocks = [
            f"# {text(f'site.{folder}-title', self.lang, chapter=chapter)}",
            lead.source,
            text(f"site.{folder}-lead", self.lang),
            buttons(folder, self.lang, self.chapter),
            *map(_as_markdown, imports),
        ]
        for section in self.texts.sections:
            label = f"({'solution' if solved else 'ex'}-{section.name.replace('_', '-')})=\n"
            cells = section.cells(self.lang, solved=solved, checked=False)
            if with_solutions and not solved and isinstance(section, ExerciseText):
                fold = folded_solution(section.solution, section.reason, self.lang)
                hints = max(n for n, cell in enumerate(cells) if cell.kind == "markdown")
                cells.insert(hints + 1, Cell("markdown", fold))
            blocks.append(label + "\n\n".join(map(_as_markdown, cells)))
        if self.chapter in library.chapters() and not solved:
            lead_in = text("site.drills", self.lang, topic=self.chapter)
            blocks.append(f"## {text('pages.drill-title', self.lang)}\n\n{lead_in}")
        if with_solutions and not solved:
            invitation = text("site.to-solutions", self.lang)
            blocks.append(f"---\n\n[{invitation}]({self.chapter}-solutions.md)")
        return "\n\n".join(blocks) + "\n"
