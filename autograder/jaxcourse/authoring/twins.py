"""Keeps a Korean page in step with its English twin: the same code, and prose no older."""

import hashlib
import json
import re
from dataclasses import dataclass

from jaxcourse.authoring.sources import FENCE
from jaxcourse.errors import UsageError

STAMP_FORMAT = 1
_LABEL = re.compile(r"^\(([\w-]+)\)=$", re.MULTILINE)


@dataclass(frozen=True)
class Twin:
    korean: str
    stamps: str
    stale: list[str]


def _sections(source: str) -> dict[str, str]:
    opening, *rest = _LABEL.split(source)
    return {"opening": opening, **dict(zip(rest[::2], rest[1::2], strict=True))}


def _digest(section: str) -> str:
    prose = " ".join(FENCE.sub("", section).split())
    return hashlib.sha256(prose.encode()).hexdigest()[:10]


def align(name: str, english: str, korean: str, stamps: str | None, accept: bool) -> Twin:
    """Copy the code across, and find sections whose English changed while the Korean did not.

    A stamp holds the digests of a section's two texts from when they last agreed.
    """
    sources, targets = _sections(english), _sections(korean)
    if list(sources) != list(targets):
        lacking = [(name, label) for label in sources if label not in targets]
        lacking += [(name.replace("/ko/", "/en/"), each) for each in targets if each not in sources]
        said = "; ".join(f"{path} lacks the section ({label})=" for path, label in lacking)
        raise UsageError(said or f"{name}: its sections are in another order than the English")
    old = json.loads(stamps)["sections"] if stamps else {}
    new, stale = {}, []
    for label, source in sources.items():
        wanted, found = (len(FENCE.findall(section)) for section in (source, targets[label]))
        if wanted != found:
            raise UsageError(
                f"{name}: section {label} has {found} code blocks, the English {wanted}"
            )
        new[label] = f"{_digest(source)} {_digest(targets[label])}"
        before = old.get(label, new[label])
        if not accept and before != new[label] and before.split()[1] == new[label].split()[1]:
            new[label] = before
            stale.append(label)
    blocks = iter(FENCE.findall(english))
    content = json.dumps({"format": STAMP_FORMAT, "sections": new}, indent=1) + "\n"
    return Twin(FENCE.sub(lambda _: next(blocks), korean), content, stale)
