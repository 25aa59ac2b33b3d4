"""Which terms of a new formula come from the picture, and how a copy flies from there."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple, TypeGuard

from duallyflat.diagrams.core.themes import Role
from duallyflat.layout.cutouts import cut
from duallyflat.layout.fonts import Typeface
from duallyflat.layout.formula_lines import RELATIONS
from duallyflat.layout.lines import distances, first_part
from duallyflat.layout.plain import unicode
from duallyflat.layout.shapes import Box, Depth, Layer, PageShape, Stroke, Words
from duallyflat.scenes.engine.formulas.terms import SetTerm, between, eased, gap, ink, joined, read, set_terms

Sources = tuple[Layer, ...]

_HALO, _NEAR = 5, 24  # pixels: the clear space round a copy, and how far off other text gives way to it
_SMALL = 0.8  # the size at which a number leaves a line


class Flight(NamedTuple):
    """Some terms of the formula, on their way from `start` to `end` between two moments of the change."""

    places: range
    start: Words
    end: Words
    label: Words | None  # that it is copied from
    times: tuple[float, float] = (0, 1)

    def at(self, progress: float) -> tuple[Words, float]:
        """The copy and its opacity. It shows once it is clear of its label, and lands from above."""
        (leaves, lands), drop = self.times, max(self.start.y - self.end.y, 2 * self.end.size)
        share = eased(progress, leaves, lands)
        overhead = math.acos(2 * self.end.size / drop - 1) / math.pi  # when it is one line above its place
        across = eased(progress, leaves, leaves + overhead * (lands - leaves))
        copy = between(self.start, self.end, across, share)
        clear = gap(ink(copy), ink(self.label)) / _HALO - 1 if self.label else 10 * share
        return copy, _share(clear)


def sources(picture: Sequence[Layer]) -> Sources:
    """The labels and main lines that are in plain view."""
    marks = (layer for layer in picture if layer.name.partition(".")[2] not in ("", "axes", "titles"))
    return tuple(
        each
        for each in marks
        if each.opacity > 0.5 and (isinstance(each.shape, Words) or _is_line(each.shape))
    )


def origins(new: Sequence[SetTerm], last: str, marks: Sources, face: Typeface) -> Iterator[Flight]:
    """A flight for each readout or coloured phrase that the `last` formula lacked and the picture shows."""
    known = _listed(name for _, name, weight, _ in read(last) if weight)
    labels = [
        (shape, set_terms(shape.text, shape, face)) for _, shape, _ in marks if isinstance(shape, Words)
    ]
    shown = [(label, own) for label, terms in labels for _, own in _phrases(terms)]
    for places, terms in _phrases(new):
        first, names = terms[0], _listed(term.name for term in terms if term.weight)
        is_argument = places.start and new[places.start - 1].name in ("(", "[")
        if (first.role == "ink" and not first.readout) or is_argument or names in known:
            continue
        known, end = known + names, joined(terms)
        found = [
            Flight(places, joined(own), end, label) for label, own in shown if _seen(own) == _seen(terms)
        ]
        if found := found or [Flight(places, start, end, None) for start in _measured(first, end, marks)]:
            yield min(found, key=lambda flight: abs(flight.start.x - end.x))


def giving_way(layer: Layer, box: Box, label: Words | None) -> Layer:
    """While a copy of a `label` is in the box, other text near it fades, and a main line is cut round it."""
    shape = layer.shape
    if isinstance(shape, Words) and shape is not label:
        return layer._replace(opacity=layer.opacity * _share(gap(box, shape.box) / _NEAR))
    if _is_line(shape):
        return layer._replace(shape=cut(shape, [box.grown(_HALO + shape.width / 2)]))
    return layer


def _is_line(shape: PageShape) -> TypeGuard[Stroke]:
    return isinstance(shape, Stroke) and shape.depth == Depth.MAIN and bool(shape.lines)


def _share(number: float) -> float:
    return min(max(number, 0), 1)


def _phrases(terms: Sequence[SetTerm]) -> Iterator[tuple[range, Sequence[SetTerm]]]:
    """Each readout, and the mathematics or the words in one colour on one side of a relation and one line."""

    def kind(index: int) -> object:
        term = terms[index]
        line = round((term.words.y - terms[0].words.y) / term.words.size)
        return (
            index if term.readout or term.name in RELATIONS else (term.role, term.words.text[0] == "$", line)
        )

    for _, alike in groupby(range(len(terms)), kind):
        places = list(alike)
        if any(terms[index].weight for index in places):
            yield range(places[0], places[-1] + 1), [terms[index] for index in places]


def _listed(names: Iterable[str]) -> str:
    """Text in which only whole names can be found."""
    return "".join(f"\n{name}\n" for name in names)


def _seen(terms: Sequence[SetTerm]) -> tuple[Role, str]:
    """What a viewer reads, whether it was typed or quoted."""
    return terms[0].role, "".join(unicode(term.words.text) for term in terms).replace(" ", "")


def _measured(term: SetTerm, end: Words, marks: Sources) -> Iterator[Words]:
    """A readout measures the line that has its name and its colour, and starts small at its middle."""
    for name, shape, _ in marks:
        if _is_line(shape) and (name.partition(".")[2], shape.role) == (term.readout, term.role):
            (x, y), size = first_part(shape.lines[0], 0.5)[-1], _SMALL * end.size
            if distances(shape.lines[0])[-1] > _NEAR:  # or else there is no line to be seen yet
                yield replace(end, x=x - size * end.block.width / 2, y=y - size / 3, size=size)
