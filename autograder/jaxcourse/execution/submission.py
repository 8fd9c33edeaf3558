"""Reads a notebook or a script, however it was saved. Only its code is kept."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from jaxcourse.content import registry
from jaxcourse.execution import written
from jaxcourse.execution.statements import Statement, split
from jaxcourse.files import decode
from jaxcourse.messages import LANGUAGES, Message
from jaxcourse.sandbox import limits
from jaxcourse.specs.recorded import ID_VARIABLE

_TYPED_ID = re.compile(rf"""^{ID_VARIABLE}[ \t]*+=[ \t]*+["']?([^"'#\n]*)""", re.MULTILINE)
_ASSIGNMENT = re.compile(r'^jaxcourse\.setup\(.{0,500}assignment="([^"\n]*+)"', re.MULTILINE)
_LISTED = re.compile(r"^jaxcourse\.progress\(\[([^\]]{0,10000}+)\]", re.MULTILINE)
_IMPORT = re.compile(r"^[ \t]*+(?:from|import) .*|; ?import .*", re.MULTILINE)
_COLAB_NOTICE = "# Commented out IPython magic to ensure Python compatibility."
_COLAB_CELL = re.compile(rf"^{re.escape(_COLAB_NOTICE)}\n(# %%.*(?:\n#.*)*+)", re.MULTILINE)


class Unreadable(Exception):
    def __init__(self, reason: str, **values: Any) -> None:
        self.message = Message(f"classroom.unreadable.{reason}", values)
        super().__init__(self.message.render("en"))

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(Unreadable, **self.message.values), (self.message.key.rpartition(".")[2],)


@dataclass(frozen=True)
class Submission:
    """`typed_id` is what the student wrote where a handout asks for their id.

    A handout has its `assignment`, packed, and the exercises that its last cell has `listed`.
    `written` holds the answers to its questions.
    """

    statements: list[Statement]
    lang: str
    is_chapter: bool = False
    typed_id: str = ""
    assignment: str = ""
    listed: tuple[str, ...] = ()
    written: Mapping[str, str] = field(default_factory=dict)

    @property
    def names(self) -> set[str]:
        """What it defines, itself or by importing everything from a module of its own."""
        names = {name for statement in self.statements for name in statement.defines}
        for module in (each for each in self.statements if each.writes and "*" in names):
            names |= {name for statement in split(module.source) for name in statement.defines}
        return names

    @property
    def imported(self) -> set[str]:
        """Each word of its import lines, and of those in the modules that it writes."""
        lines = (line for each in self.statements for line in _IMPORT.findall(each.source))
        return {word for line in lines for word in re.findall(r"\w+", line)}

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
    return code, "\n\n".join(map(_source, cells)), ours if isinstance(ours, dict) else {}


def _script_cells(script: str) -> Iterator[tuple[str, int]]:
    """Each part, and the lines above it. Colab turns a cell with a magic into comments."""
    script, first = re.sub(r"\r\n?", "\n", script), 0
    for position, part in enumerate(_COLAB_CELL.split(script)):
        if position % 2:
            first += 1
            yield re.sub(r"(?m)^# ?", "", part), first
        elif _COLAB_NOTICE in part:
            yield (
                re.sub(r"(?m)^([ \t]*+)# (?=%(time|run) )|^# (?=[ \t]++%time )", r"\1", part),
                first,
            )
        else:
            yield part, first
        first += part.count("\n")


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
        cells, everything = list(_script_cells(decoded)), decoded
    elif filename.lower().endswith(".ipynb") or decoded.lstrip().startswith("{"):
        sources, everything, metadata = _read_notebook(decoded)
        cells = [(source, 0) for source in sources]
    else:
        raise Unreadable("not-a-notebook")
    code = "\n".join(cell for cell, _ in cells)
    size = limits.CODE_BYTES // limits.MEGABYTE
    too_much = Unreadable("too-much-code", size=size, lines=limits.CODE_LINES)
    if len(code) > limits.CODE_BYTES or max(map(code.count, "\r\n")) > limits.CODE_LINES:
        raise too_much
    statements = [statement for cell, first in cells for statement in split(cell, first)]
    if len(statements) > limits.CODE_LINES:
        raise too_much
    typed = [each.strip()[:100] for each in _TYPED_ID.findall(code) if each.strip()]
    lang = _language(everything, metadata, default_lang)
    packed, listed = ("".join(each.findall(code)[-1:]) for each in (_ASSIGNMENT, _LISTED))
    # In a chapter's own notebook, a list is only the learner's shorter check.
    listed = "" if 'jaxcourse.progress("' in code else listed
    handout = packed, tuple(re.findall(r"\w+", listed)), written.answers(everything)
    return Submission(statements, lang, "sections" in metadata, "".join(typed[-1:]), *handout)
