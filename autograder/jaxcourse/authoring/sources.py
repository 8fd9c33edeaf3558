"""Reads the files that authors edit: chapters and solutions, both MyST notebooks."""

import fnmatch
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jupytext
import yaml

from jaxcourse import course
from jaxcourse.course import Section
from jaxcourse.errors import UsageError

FENCE = re.compile(r"^```.*?^```$", re.MULTILINE | re.DOTALL)
HEADING = re.compile(r"^\((?P<label>[\w-]+)\)=\n## (?P<title>.+)$", re.MULTILINE)


@dataclass(frozen=True)
class Checkout:
    root: Path

    @classmethod
    def find(cls, start: Path) -> "Checkout":
        for folder in [start.resolve(), *start.resolve().parents]:
            if (folder / "book/en").is_dir() and (folder / "solutions/en").is_dir():
                return cls(folder)
        raise UsageError(f"{start.resolve()} is not inside a checkout of the course")

    def chapters(self) -> list[str]:
        return sorted(path.stem for path in self.root.glob("book/en/[0-9][0-9]_*.md"))

    def parts(self) -> dict[str, list[str]]:
        """The pages of each part of the book, by its caption in `_toc.yml`."""

        def pages(entry: dict[str, str]) -> list[str]:
            return [entry["file"]] if "file" in entry else fnmatch.filter(chapters, entry["glob"])

        chapters, toc = self.chapters(), yaml.safe_load((self.root / "_toc.yml").read_text("utf-8"))
        return {
            part["caption"]: [page for entry in part["chapters"] for page in pages(entry)]
            for part in toc["parts"]
        }

    def content(self, chapter: str) -> Path:
        return course.content(chapter, self.root / "autograder/jaxcourse")

    def name_of(self, path: Path) -> str:
        return path.relative_to(self.root).as_posix()

    def text(self, folder: str, lang: str, name: str) -> str:
        path = self.root / folder / lang / f"{name}.md"
        if not path.exists():
            raise UsageError(f"{self.name_of(path)} is missing")
        return path.read_text("utf-8")

    def cells(self, folder: str, lang: str, name: str) -> list[Any]:
        return jupytext.reads(self.text(folder, lang, name), fmt="md:myst").cells

    def title(self, lang: str, chapter: str) -> str:
        return f"{int(chapter[:2])}. {page_title(self.text('book', lang, chapter))}"

    def sections(self, lang: str, chapter: str) -> dict[str, Section]:
        headings = HEADING.finditer(self.text("book", lang, chapter))
        return {
            h["label"]: Section(chapter, h["label"], f"{int(chapter[:2])}.{i} {h['title']}", lang)
            for i, h in enumerate(headings, 1)
        }

    def following(self, chapter: str) -> str | None:
        return next((name for name in self.chapters() if name > chapter), None)


def page_title(source: str) -> str:
    found = re.search(r"^# (.+)$", source, re.MULTILINE)
    if found is None:
        raise UsageError("a page has no title: begin it with a line such as '# Title'")
    return found[1]


def tags(cell: Any) -> list[str]:
    return cell.metadata.get("tags", [])
