"""Options and output that several commands share."""

import os
from collections.abc import Iterable, Iterator
from enum import StrEnum
from importlib.util import find_spec
from typing import Annotated, TypeVar

import typer
from rich.console import Console
from rich.progress import track

T = TypeVar("T")


class Language(StrEnum):
    en = "en"
    ko = "ko"


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


DEFAULT_JOBS = min(cores(), 8)
DEFAULT_TIMEOUT = 30.0
Jobs = Annotated[int, typer.Option(min=1, metavar="N", help="How many notebooks to run at once.")]
Timeout = Annotated[
    float,
    typer.Option(
        min=0.1, metavar="SECONDS", help="The limit for one cell or one exercise's check."
    ),
]


def require_grader() -> None:
    """Fail now, in this process, and not later in a kernel."""
    for name in ("nbval", "psutil", "flatbuffers", "jinja2", "msgspec"):
        if find_spec(name) is None:
            raise ModuleNotFoundError(name=name)


def with_progress_bar(items: Iterable[T], total: int, description: str) -> Iterator[T]:
    console = Console(stderr=True)
    yield from track(
        items, description, total, console=console, transient=True, disable=not console.is_terminal
    )
