"""The learner's own copy of the course."""

import json
from itertools import count
from pathlib import Path

from jaxcourse import course
from jaxcourse.display import links
from jaxcourse.errors import UsageError
from jaxcourse.files import write_whole
from jaxcourse.messages import text
from jaxcourse.shipping.portable import as_text, relink

EARLIER = "earlier"


def notebooks(lang: str) -> list[Path]:
    """Relative paths, the same in the installed course and in a learner's copy."""
    return [
        path.relative_to(course.ROOT)
        for folder in ("chapters", "exercises")
        for path in sorted((course.ROOT / folder / lang).glob("*.ipynb"))
    ]


def fresh_copy(name: Path) -> str:
    notebook = json.loads((course.ROOT / name).read_text("utf-8"))
    return as_text(relink(notebook, links.site(), beside=("chapters", "exercises")))


def add_missing(folder: Path, lang: str) -> list[Path]:
    """Copy the notebooks that the folder lacks. One that is there is never touched."""
    if folder.exists() and not folder.is_dir():
        raise UsageError(f"{folder} is a file; give a folder for the course")
    missing = [name for name in notebooks(lang) if not (folder / name).exists()]
    for name in missing:
        write_whole(folder / name, fresh_copy(name))
    return missing


def set_aside(folder: Path, lang: str, chapter: str) -> list[Path]:
    """Move a chapter's notebooks out of the way, under names that are not taken."""
    wanted = chapter.removesuffix(".ipynb").zfill(2)
    names = [name for name in notebooks(lang) if wanted in (name.stem, name.stem[:2])]
    if not names:
        raise UsageError(text("commands.start.no-chapter", lang, name=chapter))
    moved = []
    for name in (name for name in names if (folder / name).exists()):
        places = (
            folder / EARLIER / lang / f"{name.stem}.{name.parts[0]}-{n}.ipynb" for n in count(1)
        )
        moved.append(next(place for place in places if not place.exists()))
        moved[-1].parent.mkdir(parents=True, exist_ok=True)
        (folder / name).rename(moved[-1])
    return moved
