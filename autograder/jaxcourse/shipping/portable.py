"""A course notebook, changed to work away from the repository."""

import json
import re
from collections.abc import Sequence
from typing import Any

from jaxcourse import course
from jaxcourse.display import links
from jaxcourse.exercise_texts import Cell
from jaxcourse.messages import text
from jaxcourse.shipping import first_cell

Notebook = dict[str, Any]
NOTEBOOK_FORMAT = 1
FOLDERS = ("chapters", "exercises", "solutions")
_LINK = re.compile(
    r"\[(?P<text>(?:[^\[\]`]|`[^`]*`)*)\]"
    r"\(\.\./\.\./(?P<path>(?P<folder>\w+)/(?P<lang>\w+)/(?P<chapter>\w+)\.ipynb)"
    r"(?:#(?P<anchor>(?:[^()]|\([^()]*\))*))?\)"
)


def source(cell: dict[str, Any]) -> str:
    return "".join(cell["source"])


def new_cell(kind: str, identity: str, content: str) -> dict[str, Any]:
    cell = {"cell_type": kind, "id": identity, "metadata": {}, "source": content.splitlines(True)}
    unrun: dict[str, Any] = {"execution_count": None, "outputs": []} if kind == "code" else {}
    return cell | unrun


def new_notebook(cells: list[dict[str, Any]], ours: dict[str, Any]) -> Notebook:
    """`ours` is the course's own metadata, with the notebook's `lang`."""
    metadata = {
        "accelerator": "GPU",
        "colab": {"gpuType": "T4"},
        "jaxcourse": {"format": NOTEBOOK_FORMAT, **ours},
        "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
        "language_info": {"name": "python"},
    }
    return {"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}


def progress_cells(lang: str, exercises: str | list[str]) -> list[Cell]:
    """A notebook's last check, of a chapter or of the named exercises."""
    heading = f"## {text('pages.progress-title', lang)}\n\n{text('pages.progress', lang)}"
    return [Cell("markdown", heading), Cell("code", f"jaxcourse.progress({json.dumps(exercises)})")]


def as_text(notebook: Notebook) -> str:
    return json.dumps(notebook, indent=1, ensure_ascii=False) + "\n"


def _online(link: re.Match[str], site: str) -> str:
    if link["anchor"] is None:
        page = f"{site}{link['lang']}/{link['chapter']}"
        suffix = "" if link["folder"] == "chapters" else f"-{link['folder']}"
        return links.colab(site, link["path"]) or f"{page}{suffix}.html"
    sections = course.sections(link["chapter"], link["lang"])
    return links.on_site(next(s for s in sections if s.notebook_anchor == link["anchor"]), site)


def relink(
    notebook: Notebook,
    site: str | None,
    beside: Sequence[str] = (),
    online: Sequence[str] = FOLDERS,
) -> Notebook:
    """A link to a folder that is not beside this one goes to the site, or becomes plain text."""

    def rewrite(link: re.Match[str]) -> str:
        if link["folder"] in beside:
            return link[0]
        if site and link["folder"] in online:
            return f"[{link['text']}]({_online(link, site)})"
        return (
            f"{link['text']} (`{link['path']}`)" if link["folder"] == "solutions" else link["text"]
        )

    cells = [
        cell | {"source": _LINK.sub(rewrite, source(cell)).splitlines(True)}
        if cell["cell_type"] == "markdown"
        else cell
        for cell in notebook["cells"]
    ]
    return notebook | {"cells": cells}


def portable(
    notebook: Notebook,
    chapters: Sequence[str],
    site: str | None,
    *,
    from_site: bool = False,
    online: Sequence[str] = FOLDERS,
) -> Notebook:
    """Its first cell carries the checker, or with `from_site` installs it from there."""
    notebook = relink(notebook, site, online=online)
    lang, cells = notebook["metadata"]["jaxcourse"]["lang"], notebook["cells"]
    first = next(n for n, cell in enumerate(cells) if cell["cell_type"] == "code")
    if from_site and site:
        change: Notebook = {"source": first_cell.published(lang, chapters, site).splitlines(True)}
    else:
        change = {"source": first_cell.self_contained(lang, chapters, site).splitlines(True)}
        change["metadata"] = {"cellView": "form", "jupyter": {"source_hidden": True}}
    cells[first] = cells[first] | change
    return notebook
