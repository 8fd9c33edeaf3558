"""The Sphinx extension: the course's theme, its navigation, and one language on each page."""

import re
from html import unescape
from pathlib import Path
from typing import Any

from docutils import nodes
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import get_lexer_by_name
from sphinx.application import Sphinx

from jaxcourse.authoring.site.search import write_index
from jaxcourse.course import PACKAGE
from jaxcourse.messages import LANGUAGES, catalogue, text

_HERE = Path(__file__).parent
_SHARED_STYLES = [PACKAGE / "display/report.css", PACKAGE / "pictures/picture.css"]
_ONE_LANGUAGE = re.compile(r"<!--only (\w+)-->(.*?)<!--end only-->", re.DOTALL)
_FAILING_CELL = re.compile(
    r"(?P<guess>tag_hide-output(?:(?!<pre).)*<pre><span></span>)?"
    r'(?P<magic><span class="o">%%</span><span class="k">fails</span>[^\n]*\n)(?P<code>.*?)</pre>',
    re.DOTALL,
)
_CHAPTER = re.compile(r"\d\d_\w+")


def _configure(app: Sphinx, config: Any) -> None:
    config.html_static_path += list(map(str, _SHARED_STYLES))
    # Jupyter Book fills these in for its own theme.
    config.html_theme_options = {}
    (other,) = set(LANGUAGES) - {config.language}
    config.html_context["other"] = {"code": other, "name": text("site.language", other)}
    config.html_context["say"] = catalogue(config.language, "site")["theme"]


def _inside(app: Sphinx, chapter: str, page: str, doctree: Any) -> list[dict[str, str]]:
    """What the contents list under the open chapter."""
    sections = doctree.findall(nodes.section) if page == chapter else ()
    labelled = [(i, s[0].astext()) for s in sections for i in s["ids"] if re.match(r"ch\d\d-", i)]
    exercises = text("site.theme.exercises", app.config.language)
    return [
        *({"href": f"#{anchor}", "title": title} for anchor, title in labelled),
        {"href": f"{chapter}-exercises.html", "title": exercises},
    ]


def _navigation(app: Sphinx, page: str, doctree: Any) -> dict[str, Any]:
    def entry(name: str) -> dict[str, Any]:
        inside = _inside(app, name, page, doctree) if name == chapter else []
        return {"page": name, "title": app.env.titles[name].astext(), "inside": inside}

    found = _CHAPTER.match(page)
    chapter = found[0] if found else None
    parts: dict[str, list[str]] = app.config.jaxcourse_parts
    route = ["index"]
    for name in (name for names in parts.values() for name in names):
        route += [name, f"{name}-exercises"] if _CHAPTER.match(name) else [name]
    # Solutions are off the route: they lead back to the exercises, and on to the next chapter.
    here = page.replace("-solutions", "-exercises")
    place = route.index(here) if here in route else -2
    steps = {"prev": place - (here == page), "next": place + 1}
    return {
        "chapter": chapter,
        "contents": [{"caption": c, "entries": list(map(entry, n))} for c, n in parts.items()],
        "turns": [(way, entry(route[i])) for way, i in steps.items() if 0 <= i < len(route)],
    }


def _coloured(cell: re.Match[str]) -> str:
    """Pygments leaves a magic's cell plain. In a prediction, the magic would tell the answer."""
    code = unescape(re.sub(r"<[^>]+>", "", cell["code"]))
    coloured = highlight(code, get_lexer_by_name("python"), HtmlFormatter(nowrap=True))
    return f"{cell['guess'] or cell['magic']}{coloured}</pre>"


def _readable(body: str, lang: str) -> str:
    body = _FAILING_CELL.sub(_coloured, body)
    body = _ONE_LANGUAGE.sub(lambda found: found[2] if found[1] == lang else "", body)
    body = body.replace(' aria-label="Toggle hidden content"', "")
    # What may scroll sideways has to be reachable by keyboard.
    body = body.replace("<pre>", '<pre tabindex="0">').replace("</table>", "</table></div>")
    body = body.replace("<table", '<div class="jc-table" tabindex="0"><table')
    return re.sub(r'(<img alt=")_images/[^"]*', rf"\g<1>{text('site.theme.plot', lang)}", body)


def _fill_page(
    app: Sphinx, page: str, template: str, context: dict[str, Any], doctree: Any
) -> None:
    lang = app.config.language
    title = app.env.titles.get(page)
    context["page_title"] = title.astext() if title else text("site.theme.search", lang)
    context["body"] = _readable(context.get("body", ""), lang)
    context |= _navigation(app, page, doctree)


def _without_stock_search(app: Sphinx) -> None:
    app.builder.search = False  # type: ignore[attr-defined]


def setup(app: Sphinx) -> dict[str, Any]:
    app.add_html_theme("jaxcourse", str(_HERE / "theme"))
    app.add_config_value("jaxcourse_parts", {}, "html")
    # Jupyter Book sets this for an extension that the course does not load.
    app.add_config_value("comments_config", {}, "")
    app.connect("config-inited", _configure, priority=900)
    app.connect("builder-inited", _without_stock_search)
    app.connect("html-page-context", _fill_page)
    app.connect("build-finished", write_index)
    return {"parallel_read_safe": True}
