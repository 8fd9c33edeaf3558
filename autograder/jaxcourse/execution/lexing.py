"""Finds where a top-level statement ends, in code that Python refuses as a whole."""

import re
from collections.abc import Sequence

_TOKEN = re.compile(
    r"""#.*|\\$|\?\s*+$|\'\'\'|\"\"\"|'(?:\\.|[^'\\])*+'?|"(?:\\.|[^"\\])*+"?|[()\[\]{}]"""
)
_CLOSING = {q: re.compile(rf"(?:\\.|(?!{q}).)*+{q}") for q in ("'" * 3, '"' * 3)}
_MAGIC = re.compile(
    r"""\s*+(?:(?:[\w, ]++=\s*+)?[!%?]|(?:pip3?|conda|ls|cd)\s++(?:[\w~/$'"]|-[-\w]|\.\.))"""
)
_CONTINUES = re.compile(r"$|[\s#)\]}]|(else|elif|except|finally)\b")
_DEFINITION = re.compile(r"(def|class|import) ")


def margin(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]


def _scan(line: str, depth: int, quote: str) -> tuple[int, str, str]:
    """The open brackets and the open long string after this line, and its last token."""
    position, token = 0, ""
    while (
        found := _CLOSING[quote].match(line, position) if quote else _TOKEN.search(line, position)
    ):
        position, token = found.end(), "" if quote else found[0]
        quote = token if token in _CLOSING else ""
        depth = max(0, depth + (token in ("(", "[", "{")) - (token in (")", "]", "}")))
    return depth, quote, token


def next_start(lines: Sequence[str], first: int) -> int:
    """The next unindented line, whatever is open there."""
    for number in range(first + 1, len(lines)):
        if not (_CONTINUES.match(lines[number]) or lines[number - 1].startswith("@")):
            return number
    return len(lines)


def statement_at(lines: Sequence[str], first: int, limit: int) -> list[str]:
    """Its lines, up to `limit` at most, with IPython's magics and shell lines made harmless."""
    taken: list[str] = []
    depth, quote, token, in_magic, decorated = 0, "", "", False, False
    for number in range(first, limit):
        line = lines[number]
        is_fresh = not (depth or quote or token == "\\")
        begins = not (_CONTINUES.match(line) or decorated) if is_fresh else False
        # No bracket holds a definition, so one that is still open there was never closed.
        if taken and not in_magic and (begins or (depth and not quote and _DEFINITION.match(line))):
            break
        after = _scan(line, depth, quote)
        if in_magic or (is_fresh and (_MAGIC.match(line) or after[2].startswith("?"))):
            taken.append("" if in_magic else f"{margin(line)}pass")
            in_magic = line.endswith("\\")
            continue
        if is_fresh and line.strip() and not line.lstrip().startswith("#"):
            decorated = line.startswith("@")
        depth, quote, token = after
        taken.append(line)
    return taken
