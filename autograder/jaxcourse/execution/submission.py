"""Reads a notebook or a script, however it was saved. Only its code is kept."""

import json
import re
from collections import Counter
from dataclasses import dataclass
from functools import partial
from typing import Any

from jaxcourse.content import registry
from jaxcourse.execution.statements import Statement, split
from jaxcourse.files import decode
from jaxcourse.messages import LANGUAGES, Message
from jaxcourse.sandbox import limits


class Unreadable(Exception):
    def __init__(self, reason: str, **values: Any) -> None:
        self.message = Message(f"classroom.unreadable.{reason}", values)
        super().__init__(self.message.render("en"))

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(Unreadable, **self.message.values), (self.message.key.rpartition(".")[2],)


@dataclass(frozen=True)
class Submission:
    statements: list[Statement]
    lang: str
    is_chapter: bool = False

    @property
    def names(self) -> set[str]:
        return {name for statement in self.statements for name in statement.defines}

    def chapter(self) -> str:
        """The chapter with the most exercises defined here, as a share of them on a tie."""
        names = self.names
        counts = Counter(each.chapter for each in registry.exercises() if each.name in names)
        if not counts:
            raise Unreadable("no-exercises")
        return max(counts, key=lambda c: (counts[c], -len(registry.chapter(c).exercises)))


def _source(cell: dict[str, Any]) -> str:
    source = cell.get("source") or ""
    return "".join(map(str, source)) if isinstance(source, list) else str(source)


def _read_notebook(content: str) -> tuple[list[str], str, dict[str, Any]]:
    """Its code cells, its prose, and the course's metadata. Not nbformat, which rejects more."""
    try:
        notebook = json.loads(content, strict=False)
    except json.JSONDecodeError as error:
        is_page = content.lstrip().startswith("<")
        raise Unreadable("web-page" if is_page else "not-json", line=error.lineno) from None
    except (RecursionError, ValueError):
        raise Unreadable("not-a-notebook") from None
    if not isinstance(notebook, dict) or not isinstance(notebook.get("cells"), list):
        raise Unreadable("not-a-notebook")
    cells = [cell for cell in notebook["cells"] if isinstance(cell, dict)]
    metadata = notebook.get("metadata")
    ours = metadata.get("jaxcourse") if isinstance(metadata, dict) else None
    code = [_source(cell) for cell in cells if cell.get("cell_type") == "code"]
    return code, "".join(map(_source, cells)), ours if isinstance(ours, dict) else {}


def _language(everything: str, metadata: dict[str, Any], default: str) -> str:
    chosen = re.search(r"""jaxcourse\.setup\((?:lang=)?["'](\w+)""", everything)
    lang = chosen[1] if chosen else metadata.get("lang")
    if isinstance(lang, str) and lang in LANGUAGES:
        return lang
    return "ko" if re.search("[가-힣]", everything) else default


def too_large() -> Unreadable:
    return Unreadable("too-large", limit=limits.FILE_BYTES // limits.MEGABYTE)


def read(filename: str, content: bytes, default_lang: str = "en") -> Submission:
    if len(content) > limits.FILE_BYTES:
        raise too_large()
    decoded = decode(content)
    if not decoded.strip():
        raise Unreadable("empty")
    metadata: dict[str, Any] = {}
    if filename.lower().endswith(".py") and not decoded.lstrip().startswith("{"):
        cells, everything = [decoded], decoded
    elif filename.lower().endswith(".ipynb") or decoded.lstrip().startswith("{"):
        cells, everything, metadata = _read_notebook(decoded)
    else:
        raise Unreadable("not-a-notebook")
    code = "\n".join(cells)
    if len(code) > limits.CODE_BYTES or code.count("\n") > limits.CODE_LINES:
        size = limits.CODE_BYTES // limits.MEGABYTE
        raise Unreadable("too-much-code", size=size, lines=limits.CODE_LINES)
    statements = [statement for cell in cells for statement in split(cell)]
    return Submission(
        statements, _language(everything, metadata, default_lang), "sections" in metadata
    )
