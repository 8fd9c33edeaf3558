"""Finds the students whom a piece of text names, by all that the roster knows of them."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from jaxcourse.classroom.intake.paths import original_name
from jaxcourse.classroom.roster import Member, spellings

Phrase = tuple[str, ...]
# Hangul needs no space beside a number, and nor does a long number beside letters. `hw1` is a word.
_TOKEN = re.compile(r"\d{6,}|[가-힣]+|(?:(?!\d{6})[^\W_가-힣])+")
_DATE = re.compile(
    r"(?<!\d)(?:19|20)\d\d[-._][01]\d[-._][0-3]\d(?:[-_ T.][0-2]\d(?:[-:._]?[0-5]\d){1,2})?(?!\d)"
    r"|\b[a-z]{3,9} \d\d?, \d{4}(?: \d{3,4} [ap]m)?"
)


@dataclass(frozen=True)
class Mention:
    """`students` are all whom it fits: several namesakes, or none for an id on nobody's row.

    A `weak` one, such as a short number, may as well name a room, or a stranger.
    """

    start: int
    end: int
    students: frozenset[str]
    is_number: bool = False
    weak: bool = False


def _phrase(text: str) -> Phrase:
    """A spreadsheet drops a number's leading zeros, so they do not count."""
    tokens = _TOKEN.findall(text.casefold())
    return tuple(token.lstrip("0") if token.isdecimal() else token for token in tokens)


def _phrases(member: Member) -> Iterator[Phrase]:
    for key in member.keys:
        yield from map(_phrase, {key, key.partition("@")[0]})
        # People leave the hyphen out of a student number.
        yield from [_phrase(key.replace("-", ""))] if key.replace("-", "").isdecimal() else []
    for name in member.names:
        words = _phrase(name)
        if len("".join(words)) > 1:
            yield from (words[n:] + words[:n] for n in range(len(words)))
            yield from map(_phrase, spellings(name))


def _has_a_neighbour(text: str, start: int, end: int) -> bool:
    return bool(re.search(r"[^\W\d_],? $", text[:start]) or re.match(r",? [^\W\d_]", text[end:]))


class Directory:
    """`neutral` are words that name nobody, such as the assignment's title."""

    def __init__(self, members: Sequence[Member], neutral: Collection[str] = ()) -> None:
        self.members = members
        self._students: dict[Phrase, set[str]] = defaultdict(set)
        for member in members:
            for phrase in _phrases(member):
                self._students[phrase].add(member.id)
        self._logins = {_phrase(key.partition("@")[0]) for m in members for key in m.keys}
        self._neutral = set(map(_phrase, neutral))
        self._longest = max(map(len, [(), *self._students, *self._neutral]))
        numbers = (key for member in members for key in member.keys if key.isdecimal())
        self._number_shapes = {(len(key), key[:2]) for key in numbers if len(key) > 3}

    def _candidates(self, text: str) -> Iterator[tuple[int, int, Mention | None]]:
        """Every stretch that means something. None stands for one that means nobody."""
        yield from ((*date.span(), None) for date in _DATE.finditer(text))
        tokens, words = list(_TOKEN.finditer(text)), _phrase(text)
        for first, token in enumerate(tokens):
            for last in range(first, min(first + self._longest, len(tokens))):
                span, phrase = (token.start(), tokens[last].end()), words[first : last + 1]
                is_number, length = all(map(str.isdecimal, filter(None, phrase))), span[1] - span[0]
                is_whole = len(phrase) == len(tokens)
                if phrase in self._students and (is_whole or length > (2 if is_number else 1)):
                    students = frozenset(self._students[phrase])
                    # `lee` in `Dan Lee` may be a login, or a part of someone else's name.
                    is_in_a_name = (
                        first == last and token[0].isalpha() and _has_a_neighbour(text, *span)
                    )
                    weak = (is_number and length < 4) or (is_in_a_name and phrase in self._logins)
                    yield *span, Mention(*span, students, is_number, weak)
                elif phrase in self._neutral:
                    yield *span, None
                elif first == last and (length, token[0][:2]) in self._number_shapes and is_number:
                    yield *span, Mention(*span, frozenset(), is_number=True)

    def mentions(self, name: str) -> list[Mention]:
        """Whole tokens count. Of stretches that overlap, the longest wins."""
        found = list(self._candidates(original_name(name).casefold()))
        return [
            mention
            for start, end, mention in found
            if mention
            and not any(a < end and start < b and b - a > end - start for a, b, _ in found)
        ]

    def named(self, text: str) -> set[str]:
        """All whom an instructor may mean by this id, key or name."""
        by_key = self._students.get(_phrase(text), set()) if _phrase(text) else set()
        return {member.id for member in self.members if member.id == text} | by_key


def agreed(mentions: Sequence[Mention]) -> frozenset[str]:
    """Whom they all fit. An unknown id rules out a name, but not an id that is on the roster."""
    has_id = any(each.is_number and each.students for each in mentions)
    counted = [each.students for each in mentions if each.students or not has_id]
    return frozenset.intersection(*counted) if counted else frozenset()
