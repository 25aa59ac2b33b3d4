"""Breaks marked-up text into lines. A formula is never broken, and a colour carries over to the next line."""

import unicodedata
from functools import lru_cache

from duallyflat.diagrams.core.markup import Token, atoms, from_atoms
from duallyflat.layout.fonts import Typeface
from duallyflat.layout.typeset import typeset

_NEVER_FIRST = " :;!?»%、。，．：；！？）」』"


def wrapped(text: str, face: Typeface, room: float) -> list[str]:
    """Lines filled greedily, each at most `room` ems wide unless one word is wider."""
    lines: list[list[Token]] = []
    used = room
    for word in _words(text):
        if not lines or used + _width(_trimmed(word), face) > room:
            lines.append([])
            used = 0
        lines[-1] += word
        used += _width(word, face)
    return [from_atoms(_trimmed(line)) for line in lines]


@lru_cache(maxsize=64)
def balanced(text: str, face: Typeface, count: int) -> str:
    """The text in at most `count` lines, as narrow as they can be."""
    low, high = 0.0, 1.1 * typeset(text, face).width
    for _ in range(12):
        middle = (low + high) / 2
        low, high = (low, middle) if len(wrapped(text, face, middle)) <= count else (middle, high)
    return "\n".join(wrapped(text, face, high))


def _words(text: str) -> list[list[Token]]:
    """A line may break after a space, or after a character of a script that has no spaces."""
    words: list[list[Token]] = [[]]
    for atom in atoms(text):
        last = words[-1][-1].source[-1] if words[-1] else "-"
        if (last == " " or unicodedata.east_asian_width(last) in "WF") and atom.source not in _NEVER_FIRST:
            words.append([])
        words[-1].append(atom)
    return list(filter(None, words))


def _trimmed(word: list[Token]) -> list[Token]:
    return word[:-1] if word[-1].source == " " else word


def _width(word: list[Token], face: Typeface) -> float:
    return typeset(from_atoms(word), face).width
