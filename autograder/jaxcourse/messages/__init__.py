"""The engine's words. Each language has one TOML file for each first part of a key."""

import html
import re
import tomllib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

LANGUAGES = ("en", "ko")
_default_language = "en"


def set_language(lang: str) -> None:
    """Choose the language of calls that name none."""
    global _default_language
    _default_language = resolve_language(lang)


def resolve_language(lang: str | None) -> str:
    if lang is None:
        return _default_language
    if lang not in LANGUAGES:
        raise ValueError(f"lang must be one of {', '.join(LANGUAGES)}, not {lang!r}")
    return lang


@cache
def catalogue(lang: str, name: str) -> dict[str, Any]:
    return tomllib.loads((Path(__file__).parent / lang / f"{name}.toml").read_text("utf-8"))


def lookup(table: Any, key: str) -> str:
    """The unfilled text of a key such as ``"headline.passed"``."""
    for part in key.split("."):
        table = table[part]
    return table.strip()


def fill(template: str, values: Mapping[str, Any], lang: str) -> str:
    def value_of(match: re.Match[str]) -> str:
        value = values.get(match[1], match[0])
        return value.render(lang) if isinstance(value, Message) else str(value)

    # Not str.format: messages quote code, braces included.
    return re.sub(r"\{(\w+)\}", value_of, template)


def text(key: str, lang: str, /, **values: Any) -> str:
    return Message(key, values).render(lang)


@dataclass(frozen=True)
class Message:
    """A sentence whose language is chosen later. Its values may be messages too.

    Its words stand under `key` in the catalogues, unless `words(lang)` gives them.
    """

    key: str
    values: Mapping[str, Any] = field(default_factory=dict)
    words: Callable[[str], str] | None = None

    def render(self, lang: str) -> str:
        name, _, key = self.key.partition(".")
        template = self.words(lang) if self.words else lookup(catalogue(lang, name), key)
        return fill(template, self.values, lang)


def inline_html(sentence: str) -> str:
    """Escape a sentence, and set what stands in backticks as code."""
    return re.sub(r"`([^`]+)`", r"<code>\1</code>", html.escape(sentence))
