"""`jaxcourse sync`: everything that is derived from the English sources."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from jaxcourse.authoring.gaps import gaps
from jaxcourse.authoring.notebooks import Notebooks
from jaxcourse.authoring.sources import Checkout
from jaxcourse.authoring.twins import align
from jaxcourse.errors import UsageError
from jaxcourse.files import write_whole
from jaxcourse.messages import LANGUAGES


@dataclass
class Synced:
    """`stale` are Korean sections older than their English, and `gaps` what a chapter lacks."""

    changed: list[str] = field(default_factory=list)
    stale: list[str] = field(default_factory=list)
    gaps: list[str] = field(default_factory=list)


def _read(path: Path) -> str | None:
    return path.read_text("utf-8") if path.exists() else None


def sync(checkout: Checkout, names: Sequence[str], *, write: bool, accept: bool) -> Synced:
    """Bring the named pages (all, if none) up to date; or only report, if not `write`."""
    synced = Synced()

    def update(files: Mapping[Path, str]) -> None:
        for path, content in files.items():
            if _read(path) != content:
                synced.changed.append(checkout.name_of(path))
                if write:
                    write_whole(path, content)

    pages = sorted(path.stem for path in checkout.root.glob("book/en/*.md"))
    if unknown := [name for name in names if name not in pages]:
        raise UsageError(f"there is no page book/en/{unknown[0]}.md")
    for page in names or pages:
        is_chapter = page in checkout.chapters()
        for folder in ("book", "solutions") if is_chapter else ("book",):
            korean, stamps = (
                f"{folder}/ko/{page}.md",
                checkout.root / f"{folder}/ko/stamps/{page}.json",
            )
            texts = [checkout.text(folder, lang, page) for lang in LANGUAGES]
            twin = align(korean, texts[0], texts[1], _read(stamps), accept)
            update({checkout.root / korean: twin.korean, stamps: twin.stamps})
            synced.stale += [f"{korean}#{label}" for label in twin.stale]
        lacking = gaps(checkout, page) if is_chapter else []
        synced.gaps += lacking
        for lang in LANGUAGES if is_chapter and not lacking else ():
            update(Notebooks(checkout, page, lang).files())
    return synced
