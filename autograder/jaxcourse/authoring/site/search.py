"""The search index: each section's text as a reader sees it, and the words that the book uses."""

import json
import re
from collections.abc import Collection
from pathlib import Path
from typing import Any

from bs4 import BeautifulSoup
from sphinx.application import Sphinx

from jaxcourse.diagnosis.wording import message_patterns

# Hints, choices and solutions are folded away, and a search must not open them.
_NOT_SEARCHED = (
    ".jc-hint, .jc-choice, .jc-solution, .jc-picture, .jc-entries, .jc-map, .jc-part, .jc-button, "
    ".jc-explained, .headerlink, summary"
)
_BLOCKS = ["p", "pre", "li", "td", "th", "br", "div"]
_TERM = re.compile(r"([가-힣][가-힣\w ]*) \(([a-zA-Z ]+)((?:, [가-힣 ]+)*)\):")


def _taken(elements: Collection[Any]) -> str:
    return " ".join(" ".join(each.extract().get_text() for each in elements).split())


class Search:
    """An entry's `text` may be quoted. Its `output` is only matched, since it may be an answer."""

    def __init__(self) -> None:
        self._entries: list[dict[str, str]] = []

    def add_page(self, page: str, title: str, body: str, labels: Collection[str]) -> None:
        if page.endswith("-solutions"):
            return
        soup, patterns = BeautifulSoup(body, "html.parser"), message_patterns()
        _taken(soup.select(_NOT_SEARCHED))
        for block in soup.find_all(_BLOCKS):
            block.append(" ")
        entries = []
        # Inner sections first, so that each is taken out of the one around it.
        for section in reversed(soup.select("section")):
            ids = [str(each["id"]) for each in (section, *section.select(":scope > span[id]"))]
            anchor = next((each for each in ids if each in labels), ids[0])
            entry = {"href": f"{page}.html#{anchor}", "page": title}
            entry["title"] = _taken(section.select(":scope > :is(h1, h2, h3, h4)"))
            entry["output"] = _taken(section.select(".cell_output"))
            entry["text"] = _taken([section])
            entries.append(entry | {"error": patterns.get(anchor, "") if page == "errors" else ""})
        self._entries += reversed(entries)

    def _words(self) -> dict[str, Any]:
        everything = " ".join(entry["text"] for entry in self._entries)
        glossary = " ".join(e["text"] for e in self._entries if e["href"].startswith("glossary."))
        return {
            # Whatever is written straight after a name in Latin letters is a particle or an ending.
            "endings": sorted(set(re.findall(r"(?<=[a-z)\]])[가-힣]+", everything))),
            "terms": [
                [korean.split("장 ")[-1].strip(), english.lower(), *others.split(", ")[1:]]
                for korean, english, others in _TERM.findall(glossary)
            ],
        }

    def write(self, app: Sphinx, error: Exception | None) -> None:
        if error is None:
            tables = {"SEARCH_INDEX": self._entries, "SEARCH_WORDS": self._words()}
            script = "".join(
                f"const {name} = {json.dumps(table, ensure_ascii=False)};\n"
                for name, table in tables.items()
            )
            Path(app.outdir, "search-index.js").write_text(script, "utf-8")
