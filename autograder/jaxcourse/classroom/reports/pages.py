"""Renders the templates of a feedback page and a class report. Every value is escaped."""

from functools import partial
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from jaxcourse.display.html import stylesheet
from jaxcourse.messages import inline_html, text

_templates = Environment(
    loader=PackageLoader(__package__),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.filters["number"] = lambda value: "" if value is None else f"{value:g}"
_templates.filters["with_code"] = lambda sentence: Markup(inline_html(sentence))


def say(table: str, lang: str, key: str, /, **values: Any) -> str:
    return text(f"classroom.{table}.{key}", lang, **values)


def render(name: str, lang: str, /, **values: Any) -> str:
    """In the template, `say` looks in the table of that name in the classroom's messages."""
    shared = {"lang": lang, "say": partial(say, name, lang), "report_styles": Markup(stylesheet())}
    return _templates.get_template(f"{name}.html").render(shared | values)
