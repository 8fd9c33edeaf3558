"""Commands for those who write the course."""

from pathlib import Path
from typing import Annotated

import typer


def sync(
    pages: Annotated[list[str] | None, typer.Argument(help="Such as 02_at. Default: all.")] = None,
    check: Annotated[bool, typer.Option("--check", help="Write nothing; fail on drift.")] = False,
    accept: Annotated[
        bool, typer.Option("--accept", help="The Korean still fits the changed English.")
    ] = False,
) -> None:
    """Copy code to the Korean pages, say what a chapter lacks, and regenerate the notebooks."""
    from jaxcourse.authoring.sources import Checkout
    from jaxcourse.authoring.sync import sync as run

    synced = run(Checkout.find(Path.cwd()), pages or [], write=not check, accept=accept)
    for name in synced.changed:
        print(f"{'out of date' if check else 'wrote'}: {name}")
    for name in synced.stale:
        print(f"the English changed: rewrite {name}, or run `jaxcourse sync --accept`")
    for gap in synced.gaps:
        print(gap)
    if synced.stale or synced.gaps or (check and synced.changed):
        raise typer.Exit(1)


COMMANDS = [sync]
