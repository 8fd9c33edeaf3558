"""Lists that are made from the course, for a page to ask for with a line such as `<!-- map -->`."""

import re
from html import escape

from jaxcourse.authoring.sources import Checkout, page_title
from jaxcourse.exercise_texts import stored
from jaxcourse.messages import inline_html, text

_HEADING = re.compile(r"^\(([\w-]+)\)=\n(#{2,3}) (.+)$", re.MULTILINE)


def _begin(checkout: Checkout, lang: str) -> str:
    """For a reader who has begun, the theme's script turns it into "Continue"."""
    resume, begin = (escape(text(f"site.{key}", lang)) for key in ("resume", "begin"))
    target = f'href="{checkout.chapters()[0]}.html" data-resume="{resume}"'
    return f'<p class="jc-resume"><a class="jc-button" {target}>{begin}</a></p>'


def _cards(checkout: Checkout, lang: str, chapters: list[str]) -> str:
    done = text("site.theme.done", lang)
    tick = f'<span class="jc-tick" role="img" aria-label="{done}" hidden>✓</span>'
    counts = {name: len(stored(name, lang).exercises) for name in chapters}
    cards = (
        f'<li data-chapter="{name}"><a href="{name}.html"><b>{int(name[:2])}{tick}</b> '
        f"<span>{inline_html(page_title(checkout.text('book', lang, name)))}</span> "
        f"<small>{text('site.count', lang, count=count)}</small></a></li>"
        for name, count in counts.items()
    )
    return f'<ol class="jc-map">{"".join(cards)}</ol>'


def _map(checkout: Checkout, lang: str) -> str:
    return "".join(
        f'<p class="jc-part">{escape(text(f"site.parts.{name}", lang))}</p>'
        + _cards(checkout, lang, pages)
        for name, pages in checkout.parts().items()
        if set(pages) & set(checkout.chapters())
    )


def _entries(source: str) -> str:
    """The page's deepest headings, in groups under the others."""
    headings = _HEADING.findall(source)
    deepest = max(level for _, level, _ in headings)
    lines = (
        f"- [{title}](#{label})" if level == deepest else f"\n[**{title}**](#{label})\n"
        for label, level, title in headings
    )
    return "\n".join(['<div class="jc-entries">', "", *lines, "", "</div>"])


def expand_overviews(source: str, checkout: Checkout, lang: str) -> str:
    def expand(mark: re.Match[str]) -> str:
        if mark[1] == "entries":
            return _entries(source)
        return (_map if mark[1] == "map" else _begin)(checkout, lang)

    return re.sub(r"^<!-- (begin|map|entries) -->$", expand, source, flags=re.MULTILINE)
