"""The first and the last cell of a notebook."""

import inspect
import os
import sys
import tomllib
from collections.abc import Sequence
from html import escape

import jax
from IPython.display import display

from jaxcourse import course
from jaxcourse.checking.programs import device_name
from jaxcourse.checking.result import Result
from jaxcourse.content import registry
from jaxcourse.display import Brief, links
from jaxcourse.display.html import for_reader
from jaxcourse.display.model import MARKS
from jaxcourse.learner import assigned
from jaxcourse.learner.check import check_by_name
from jaxcourse.messages import inline_html, resolve_language, set_language, text
from jaxcourse.streams import legible, printable


class Unfinished(Brief, AssertionError):
    """Some exercises do not pass yet."""


def _configure_jax(chapter: str, lang: str) -> None:
    """Some of JAX's settings can be made only before it starts, which asking for a device does."""
    path = course.content(chapter) / "settings.toml"
    settings = tomllib.loads(path.read_text("utf-8")) if path.exists() else {}
    for name, value in settings.items():
        try:
            # JAX 0.7.2 refuses even the value that it has, and this cell may be run again.
            if getattr(jax.config, name) != value:
                jax.config.update(name, value)
        except RuntimeError:
            print(text("notebook.too-late", legible(lang), name=name))


def setup(
    lang: str = "en",
    chapter: str | None = None,
    site: str | None = None,
    assignment: str | None = None,
) -> None:
    """Choose this notebook's language, and print which device JAX found.

    `lang` is "en" or "ko". Given the `chapter` being read, an explanation links to no section far
    ahead of it. Given the address of the course's `site`, links lead there. A handout passes
    its `assignment`, which holds the checks of an instructor's own exercises.

    >>> setup(lang="en")  # doctest: +ELLIPSIS
    JAX ... is running on: ...
    """
    set_language(lang)
    if chapter is not None:
        course.set_reading(registry.chapter(chapter).name)
        _configure_jax(chapter, lang)
    if site is not None:
        os.environ[links.SITE_SETTING] = site
    if assignment is not None:
        assigned.open_handout(assignment)
    device, lang = device_name(jax.devices()[0]), legible(lang)
    print(text("notebook.device", lang, version=jax.__version__, device=device))
    if device == "CPU":
        where = "on-colab" if "google.colab" in sys.modules else "elsewhere"
        print(text(f"notebook.cpu-{where}", lang))


def _show_progress(results: Sequence[Result], lang: str) -> None:
    passed = sum(result.passed for result in results)
    title = text("notebook.progress", lang, passed=passed, total=len(results))
    reports = [result.report for result in results]
    lines = [f"{MARKS[report.status]} {report.headline}" for report in reports]
    status = "passed" if passed == len(results) else "not-started"
    html = (
        f'<div class="jc-report jc-{status}"><p class="jc-headline">{escape(title)} '
        f'<progress value="{passed}" max="{len(results)}"></progress></p>'
        f"{''.join(f'<p>{inline_html(line)}</p>' for line in lines)}</div>"
    )
    bundle = {
        "text/plain": printable("\n".join([title, *lines])),
        "text/html": for_reader(lambda _: html, lang),
    }
    display(bundle, raw=True)


def progress(chapter: str | Sequence[str], lang: str | None = None) -> None:
    """Check the calling notebook's answers as they are now, and show which pass.

    `chapter` is a chapter's name, or a list of exercise names. `lang` defaults to the notebook's.
    Raises an `AssertionError` unless all pass, so that nbval fails an unfinished notebook.

    >>> progress("02_at")  # doctest: +SKIP
    """
    lang = resolve_language(lang)
    namespace = inspect.stack(context=0)[1].frame.f_globals
    if isinstance(chapter, str):
        exercises = registry.chapter(chapter).exercises
    else:
        exercises = [assigned.named(name, namespace, lang) for name in chapter]
    results = [check_by_name(exercise, namespace, lang) for exercise in exercises]
    _show_progress(results, lang)
    if remaining := [result.name for result in results if not result.passed]:
        raise Unfinished(text("notebook.unfinished", lang, names=", ".join(remaining)))
