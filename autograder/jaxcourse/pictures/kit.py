"""What a picture is made of: controls with a few positions, and a frame of HTML for each."""

import tomllib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from html import escape
from itertools import product
from typing import Any, Literal, Protocol

import numpy as np

from jaxcourse import course
from jaxcourse.display.values import number
from jaxcourse.messages import fill, inline_html, lookup

# Each mark has its own border or lettering, so none relies on colour.
Mark = Literal["selected", "changed", "faded", "wrong"]
Marks = Mapping[Any, Mark]


@cache
def words(chapter: str) -> dict[str, Any]:
    """A picture's words, with a table for each language."""
    return tomllib.loads((course.content(chapter) / "picture.toml").read_text("utf-8"))


class Say(Protocol):
    """Looks a key up in the picture's words."""

    def __call__(self, key: str, /, **values: Any) -> str: ...


@dataclass(frozen=True)
class Choice:
    """Buttons. Options are shown as code, or if `worded`, as their messages under `options`."""

    name: str
    options: Sequence[Any]
    start: int = 0
    worded: bool = False


class Slider(Choice):
    """A choice among options that are in order."""


@dataclass(frozen=True)
class Picture:
    """`draw(say, **positions)` returns the parts of one frame, top to bottom."""

    chapter: str
    controls: Sequence[Choice]
    draw: Callable[..., Iterable[str]]

    def speaker(self, lang: str) -> Say:
        def say(key: str, /, **values: Any) -> str:
            return fill(lookup(words(self.chapter)[lang], key), values, lang)

        return say

    def labels(self, control: Choice, lang: str) -> list[str]:
        say = self.speaker(lang)
        return [say(f"options.{o}") if control.worded else str(o) for o in control.options]

    def states(self) -> list[tuple[int, ...]]:
        return list(product(*(range(len(control.options)) for control in self.controls)))

    def frame(self, state: Sequence[int], lang: str) -> str:
        chosen = {c.name: c.options[i] for c, i in zip(self.controls, state, strict=True)}
        return "".join(self.draw(self.speaker(lang), **chosen))


def marked(mark: Mark, positions: Iterable[Any]) -> dict[Any, Mark]:
    """Marks for `row`, `grid` or `code`. Combine several with `|`."""
    return {p if isinstance(p, tuple) else int(p): mark for p in positions}


def _cell(value: Any, mark: Mark | None) -> str:
    shown = value if isinstance(value, str) else number(value, 3).removesuffix(".0")
    return f'<span class="jc-cell jc-{mark or "plain"}">{escape(shown)}</span>'


def _labelled(label: str, body: str) -> str:
    label = f'<div class="jc-label">{inline_html(label)}</div>'
    return f'<div class="jc-line">{label}<div class="jc-body">{body}</div></div>'


def row(label: str, values: Iterable[Any], marks: Marks | None = None, ruler: bool = False) -> str:
    """Up to seven cells, of numbers or short strings. A `ruler` numbers them."""
    cells = [_cell(value, (marks or {}).get(i)) for i, value in enumerate(values)]
    numbers = "".join(f"<span>{i}</span>" for i in range(len(cells)))
    above = f'<div class="jc-ruler">{numbers}</div>' if ruler else ""
    return _labelled(label, f'{above}<div class="jc-cells">{"".join(cells)}</div>')


def grid(label: str, values: Any, marks: Marks | None = None) -> str:
    """A matrix, with marks by (row, column)."""
    rows = (
        "".join(_cell(value, (marks or {}).get((i, j))) for j, value in enumerate(line))
        for i, line in enumerate(values if isinstance(values, list) else np.asarray(values))
    )
    return _labelled(label, "".join(f'<div class="jc-cells">{line}</div>' for line in rows))


def arrows(links: Iterable[tuple[int, int]], faded: Iterable[tuple[int, int]] = ()) -> str:
    """Lines from cells of the row above to cells of the row below; `faded` ones are dashed."""
    lines = "".join(
        f'<line x1="{top + 0.5}" y1="0" x2="{bottom + 0.5}" y2="1" class="{style}"/>'
        for style, pairs in (("jc-solid", links), ("jc-dashed", faded))
        for top, bottom in pairs
    )
    svg = '<svg class="jc-arrows" viewBox="0 0 7 1" preserveAspectRatio="none" aria-hidden="true">'
    return _labelled("", f"{svg}{lines}</svg>")


def code(source: str, marks: Marks | None = None, label: str = "") -> str:
    """Lines of code, with marks by line number from 0."""
    lines = "".join(
        f'<div class="jc-{(marks or {}).get(i, "plain")}">{escape(line) or " "}</div>'
        for i, line in enumerate(source.splitlines())
    )
    heading = f'<div class="jc-label">{inline_html(label)}</div>' if label else ""
    return f'{heading}<div class="jc-code">{lines}</div>'


def caption(sentence: str) -> str:
    return f'<div class="jc-caption">{inline_html(sentence)}</div>'


def columns(*stacks: Iterable[str]) -> str:
    """Stacks of parts side by side, or one under another on a phone."""
    body = "".join(f"<div>{''.join(stack)}</div>" for stack in stacks)
    return f'<div class="jc-columns">{body}</div>'
