"""What is changed in a page once its cells have run."""

import re
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx

from jaxcourse.authoring.markup import without_fails
from jaxcourse.messages import text

_ONE_LANGUAGE = re.compile(r"<!--only (\w+)-->(.*?)<!--end only-->", re.DOTALL)
_FOLDERS = r"(?<![\w:/.])(?:/[^\s/<>&:]+)+/"
_CELL_FILE = re.compile(rf"{_FOLDERS}ipykernel_\d+/\d+\.py")
_PACKAGES = re.compile(rf"{_FOLDERS}(?:site-packages|dist-packages|autograder)/")


def label_of(section: Any, doctree: Any) -> str | None:
    """The id that an author gave it, which is the same in both languages."""
    given = (name for name in section["names"] if doctree.nametypes.get(name))
    return next((doctree.nameids[name] for name in given), None)


def labelled_sections(doctree: Any) -> dict[str, Any]:
    sections = doctree.findall(nodes.section) if doctree else ()
    return {label: each for each in sections if (label := label_of(each, doctree))}


def show_failing_cells(app: Sphinx, doctree: Any, page: str) -> None:
    """IPython's lexer leaves a magic's cell plain. In a prediction, the magic tells the answer."""
    for block in doctree.findall(nodes.literal_block):
        error, code = without_fails(block.rawsource)
        if error or code.startswith("%%when_"):
            block["language"] = "python"
        if error and "tag_hide-output" in block.parent.parent["classes"]:
            block.rawsource, block.children = code, [nodes.Text(code)]


def readable(body: str, lang: str) -> str:
    body = _ONE_LANGUAGE.sub(lambda found: found[2] if found[1] == lang else "", body)
    # An error's text names files on the machine that built the site.
    body = _PACKAGES.sub("", _CELL_FILE.sub("&lt;cell&gt;", body))
    body = body.replace(' aria-label="Toggle hidden content"', "")
    # What may scroll sideways has to be reachable by keyboard.
    body = body.replace("<pre>", '<pre tabindex="0">').replace("</table>", "</table></div>")
    body = body.replace("<table", '<div class="jc-table" tabindex="0"><table')
    return re.sub(r'(<img alt=")_images/[^"]*', rf"\g<1>{text('site.theme.plot', lang)}", body)
