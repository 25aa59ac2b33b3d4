"""Breaks marked-up text into lines. A formula is never broken, and a colour carries over to the next line."""

import unicodedata
from functools import lru_cache
from itertools import groupby

from duallyflat.diagrams.core.markup import tokens
from duallyflat.layout.typeset import Typeface, typeset

_Word = list[tuple[str, tuple[str, ...]]]
_NEVER_FIRST = ":;!?»%、。，．：；！？）」』"


def wrapped(text: str, face: Typeface, room: float) -> list[str]:
    """Full lines, each at most `room` ems wide unless one word is wider."""
    lines: list[_Word] = []
    used = room
    for word in _words(text):
        if not lines or used + _width(word, face, trailing=False) > room:
            lines.append([])
            used = 0
        lines[-1] += word
        used += _width(word, face, trailing=True)
    return [_spelled(line[:-1] if line[-1][0] == " " else line) for line in lines]


@lru_cache(maxsize=64)
def balanced(text: str, face: Typeface, count: int) -> str:
    """At most so many lines, as narrow as they can be."""
    low, high = 0.0, 1.1 * typeset(text, face).width
    for _ in range(12):
        middle = (low + high) / 2
        low, high = (low, middle) if len(wrapped(text, face, middle)) <= count else (middle, high)
    return "\n".join(wrapped(text, face, high))


def _words(text: str) -> list[_Word]:
    """A line may break after a space, or after a character of a script that has no spaces."""
    words: list[_Word] = [[]]
    for token, colours in tokens(text):
        last = words[-1][-1][0][-1] if words[-1] else "-"
        if (last == " " or unicodedata.east_asian_width(last) in "WF") and token not in " " + _NEVER_FIRST:
            words.append([])
        words[-1].append((token, colours))
    return list(filter(None, words))


def _width(word: _Word, face: Typeface, *, trailing: bool) -> float:
    return typeset(_spelled(word if trailing or word[-1][0] != " " else word[:-1]), face).width


def _spelled(word: _Word) -> str:
    return "".join(
        "".join(colours) + "".join(token for token, _ in alike) + "}" * len(colours)
        for colours, alike in groupby(word, lambda item: item[1])
    )
