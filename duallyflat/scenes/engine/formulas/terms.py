"""Cuts typeset text into terms, each of which can be drawn by itself in the place that it has."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

import numpy as np
from matplotlib.path import Path

from duallyflat.diagrams.core.diagram import QUOTED
from duallyflat.diagrams.core.markup import tokens
from duallyflat.diagrams.core.notation.terms import is_symbol, name_of, parsed, source_of
from duallyflat.diagrams.core.themes import Role
from duallyflat.errors import BadInput
from duallyflat.geometry import Array
from duallyflat.layout.fonts import Typeface
from duallyflat.layout.shapes import Box, Words
from duallyflat.layout.typeset import Block, typeset

_WORD = re.compile(r"\\val\{\w+\}|\\.|[^\s\\.,:;()]+|\S")
_SLACK = 0.03  # ems; a script may be rounded to another place when its term is set alone


class SetTerm(NamedTuple):
    """A symbol with its scripts, a fraction, a sign, a number or a word."""

    name: str  # the same however it was typed, and in any colour
    words: Words
    weight: int  # how much it says: 0 for a sign, 1 for a letter or a short word, and otherwise 2
    readout: str = ""  # the one that it quotes

    @property
    def role(self) -> Role:
        return self.words.role

    @property
    def key(self) -> str:
        """A readout is the same term only while it has the same digits."""
        return self.name + self.words.text * bool(self.readout)


def set_terms(text: str, whole: Words, face: Typeface, quote: Callable[[str], str] = str) -> list[SetTerm]:
    """The terms of `whole`, which is `text` with its readouts quoted. Text that cannot be cut is one term."""
    free, found = _contours(whole.block).copy(), []
    try:
        for source, name, weight, role in read(text):
            block = typeset(quoted := quote(source), face)
            if _contours(block):
                x, y = whole.size * _claimed(block, free) + (whole.x, whole.y)
                alone = Words(quoted, block, x, y, whole.size, role or whole.role)
                found.append(SetTerm(name, alone, weight, "".join(QUOTED.findall(source))))
    except (BadInput, LookupError):  # as with \rm, which changes the terms after it
        return [SetTerm(whole.text, whole, 2)]
    return found


def joined(terms: Sequence[SetTerm]) -> Words:
    """Neighbours as one piece of text."""
    first = terms[0].words
    runs = tuple(
        run._replace(
            span=run.span._replace(role=run.span.role or term.role),
            x=run.x + (term.words.x - first.x) / first.size,
            y=run.y + (term.words.y - first.y) / first.size,
        )
        for term in terms
        for run in term.words.block.runs
    )
    blocks = [term.words.block for term in terms]
    width = runs[-1].x + runs[-1].glyphs.advance
    block = Block(runs, width, min(each.bottom for each in blocks), max(each.top for each in blocks))
    return replace(first, text=" ".join(term.words.text for term in terms), block=block)


def gap(one: Box, other: Box) -> float:
    """The clear space between two boxes, which is negative if they overlap."""
    return max(one.left - other.right, other.left - one.right, one.bottom - other.top, other.bottom - one.top)


def ink(words: Words) -> Box:
    """The box of its outlines, which is tighter than that of its line."""
    left, bottom, right, top = (words.size * em for em in _extent(words.block))
    return Box(words.x + left, words.y + bottom, words.x + right, words.y + top)


def between(start: Words, end: Words, across: float, down: float) -> Words:
    """`end`, these shares of the way from the place of `start`. It changes size as it goes across."""
    return replace(
        end,
        x=start.x + across * (end.x - start.x),
        y=start.y + down * (end.y - start.y),
        size=start.size + across * (end.size - start.size),
    )


def read(text: str) -> Iterator[tuple[str, str, int, Role | None]]:
    """Each term's markup, name, weight and colour."""
    for (kind, is_math, roles), alike in groupby(tokens(text), lambda t: (t.kind, t.is_math, t.roles)):
        source, role = "".join(token.source for token in alike), roles[-1] if roles else None
        if kind == "number":
            yield f"${source}$", source, 2, role
        elif kind == "symbol" and not is_math:
            for word in _WORD.findall(source):
                yield word, word, 2 if len(word) > 3 else int(word[0].isalnum()), role
        elif kind == "symbol" and re.search(r"\\left\b", source):  # it cannot be set without its \right
            yield f"${source}$", source, 2, role
        elif kind == "symbol":
            for term in parsed(source):
                weight = 2 if term.parts else int(is_symbol(term) or term.head.isdigit())
                yield f"${{}}{source_of(term)}$", name_of(term), weight, role


def _claimed(block: Block, free: list[Array]) -> Array:
    """Where a term starts, found by taking its contours from those of the whole that are still free."""
    shifts = []
    for contour in _contours(block):
        alike = (
            index
            for index, other in enumerate(free)
            if len(other) == len(contour) and np.ptp(other - contour, axis=0).max() < 1e-6
        )
        if (index := next(alike, None)) is None:
            raise LookupError
        shifts.append(free.pop(index)[0] - contour[0])
    if np.ptp(shifts, axis=0).max() > _SLACK:
        raise LookupError
    return shifts[0]


@lru_cache(maxsize=512)
def _contours(block: Block) -> list[Array]:
    found = []
    for run in block.runs:
        codes = np.asarray(run.glyphs.path.codes)
        drawn = codes != Path.CLOSEPOLY
        points = np.asarray(run.glyphs.path.vertices)[drawn] + (run.x, run.y)
        found += np.split(points, np.flatnonzero(codes[drawn] == Path.MOVETO))[1:]
    return found


@lru_cache(maxsize=512)
def _extent(block: Block) -> Box:
    points = np.concatenate(_contours(block) or [np.zeros((1, 2))])
    return Box(*points.min(axis=0).tolist(), *points.max(axis=0).tolist())


def eased(progress: float, start: float, end: float) -> float:
    """From 0 at `start` to 1 at `end`, as a sweep is eased."""
    if not start < progress < end:
        return float(progress >= end)
    return (1 - math.cos(math.pi * (progress - start) / (end - start))) / 2
