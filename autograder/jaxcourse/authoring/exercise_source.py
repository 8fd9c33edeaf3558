"""Reads a chapter's file in `solutions/` into a record for each exercise."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator

from jaxcourse.authoring import markup
from jaxcourse.authoring.sources import HEADING, Checkout, page_title, tags
from jaxcourse.errors import UsageError
from jaxcourse.exercise_texts import Cell, ChapterText, ExerciseText, Passage, Words

Prose = Callable[[str], str]
# Each is "markdown", "code" or a cell's tag, with its source.
Pieces = list[tuple[str, str]]
_WORDS = re.compile(r"([\w-]+): (.+(?:\n +\S.*)*)\n?")


def _sections(checkout: Checkout, lang: str, chapter: str) -> Iterator[tuple[str, str, Pieces]]:
    """Each one's label, title and pieces. The opening is labelled as the chapter."""
    label, title = chapter, page_title(checkout.text("solutions", lang, chapter))
    pieces: Pieces = []
    for cell in checkout.cells("solutions", lang, chapter):
        if cell.cell_type != "markdown":
            pieces.append((",".join(tags(cell)) or "code", cell.source))
            continue
        before, *rest = HEADING.split(cell.source)
        pieces.append(("markdown", before if pieces else before.partition("\n")[2]))
        for heading in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
            yield label, title, pieces
            label, title, pieces = heading[0], heading[1], [("markdown", heading[2])]
    yield label, title, pieces


def _words(body: str, where: str) -> Words:
    if _WORDS.sub("", body).strip():
        raise UsageError(f"{where}: write each sentence as `why: ...`, and indent its later lines")
    return {part: " ".join(sentence.split()) for part, sentence in _WORDS.findall(body)}


def _passage(label: str, title: str, pieces: Pieces, prose: Prose, path: str) -> Passage:
    blocks: dict[str, list[tuple[str, str]]] = defaultdict(list)
    answers: dict[str, str] = {}
    body: list[Cell] = []
    for kind, source in pieces:
        if kind in ("starter", "solution"):
            answers[kind] = source
            continue
        if kind not in ("markdown", "code"):
            raise UsageError(
                f"{path}: {label} has the tag {kind}; the tags are starter and solution"
            )
        for name in ("hint", "why", "trap") if kind == "markdown" else ():
            source, found = markup.take(name, source)
            blocks[name] += found
        if source and answers:
            raise UsageError(f"{path}: {label} goes on after its starter; begin a new section")
        if source or not body:
            body.append(
                Cell("markdown", prose(source)) if kind == "markdown" else Cell("code", source)
            )
    if not (answers or any(blocks.values())):
        return Passage(label, title, tuple(body))
    return ExerciseText(
        label,
        title,
        tuple(body),
        starter=answers.get("starter", ""),
        hints=tuple(prose(hint) for _, hint in blocks["hint"]),
        traps={name: _words(words, f"{path}, trap {name}") for name, words in blocks["trap"]},
        solution=answers.get("solution", ""),
        reason="\n\n".join(prose(reason) for _, reason in blocks["why"]),
    )


def read(checkout: Checkout, lang: str, chapter: str, prose: Prose = str) -> ChapterText:
    """`prose` rewrites each piece of Markdown for the place where it will be shown."""
    path = f"solutions/{lang}/{chapter}.md"
    opening, *sections = (_passage(*s, prose, path) for s in _sections(checkout, lang, chapter))
    return ChapterText(opening, tuple(sections))
