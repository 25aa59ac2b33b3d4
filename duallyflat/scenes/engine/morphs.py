"""Turns one picture into another. Panels slide and zoom, a mark that both have travels, and the rest fades.

Text that cannot travel without meeting something leaves before anything moves, and comes once all has landed.
"""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby, product
from typing import NamedTuple

import numpy as np

from duallyflat.diagrams.core.diagram import groups
from duallyflat.geometry import Array
from duallyflat.layout.labels import is_struck
from duallyflat.layout.lines import cut_like, distances, points_at
from duallyflat.layout.shapes import Box, Fill, Layer, Markers, PageShape, Stroke, Words

_TEXT_SHARE = 0.18  # of the time, at each end
_CHECKS = 24  # places on a text's way at which it must be clear
_AWAY, _SHRUNK = 0.35, 0.7  # where a panel goes as it leaves: in its own lengths, and as a share of its size
_MOST_CORNERS = 5  # two lines with so few, such as the outlines of bars, are paired corner by corner
_FURNITURE = ("axes", "titles")  # every panel has these, so they say nothing of what it shows


class Sheet(NamedTuple):
    """A panel on the page."""

    box: Box
    layers: list[Layer]


Sheets = dict[str, Sheet]
_Track = Callable[[float], list[Layer]]  # from 0 to 1 of the way


class _Part(NamedTuple):
    """What travels as one: a mark's shapes, a label with its backing and leader, or a tick's number."""

    panel: str
    layers: tuple[Layer, ...]
    box: Box  # its panel's

    @property
    def text(self) -> str | None:
        return next((layer.shape.text for layer in self.layers if isinstance(layer.shape, Words)), None)

    @property
    def name(self) -> str:
        return self.layers[0].name


class Morph:
    """`becoming` pairs old names with new ones, for marks that are the same thing under two names."""

    def __init__(self, old: Sheets, new: Sheets, becoming: Mapping[str, str]) -> None:
        self._becoming = becoming
        olds, news = list(_parts(old)), list(_parts(new))
        forerunners = self._forerunners(old, new)
        heirs = {before: after for after, before in forerunners.items()}
        known = {(part.panel, self._kind(part, is_old=True)): part for part in olds}
        self._shapes: list[_Track] = []
        self._texts: list[tuple[_Part, _Part]] = []
        self._fading: list[tuple[_Part, bool]] = []  # text, and whether it is old
        carried: set[_Part] = set()
        for part in news:
            own = forerunners.get(part.panel)
            sources = (own,) if part.name in _FURNITURE or part.text or own == part.panel else (own, *old)
            kind = self._kind(part, is_old=False)
            source = next((known[key, kind] for key in sources if key and (key, kind) in known), None)
            if source and part.text:
                self._texts.append((source, part))
            elif source and (track := _blend(source, part)):
                is_copy = source.panel != own and source.panel in heirs
                self._shapes.append(_emerging(track) if is_copy else track)
            else:
                source = None
                self._appear(part, old[own].box if own else _aside(part.box, new), is_old=False)
            if source and (source.panel == part.panel or source.panel not in new):  # or else it is copied
                carried.add(source)
        for part in olds:
            if part not in carried:
                heir = heirs.get(part.panel)
                self._appear(part, new[heir].box if heir else _aside(part.box, old), is_old=True)
        self._shapes += self._clear_texts()

    def layers(self, progress: float) -> list[Layer]:
        moved = min(max((progress - _TEXT_SHARE) / (1 - 2 * _TEXT_SHARE), 0), 1)
        share = (1 - math.cos(math.pi * moved)) / 2
        layers = [layer for track in self._shapes for layer in track(share)]
        for part, is_old in self._fading:
            opacity = 1 - (progress if is_old else 1 - progress) / _TEXT_SHARE
            layers += [_in(part, layer, layer.shape, opacity) for layer in part.layers if opacity > 0]
        return layers

    def _renamed(self, name: str) -> str:
        group = next((group for group in groups(name) if group in self._becoming), None)
        return self._becoming[group] + name[len(group) :] if group else name

    def _kind(self, part: _Part, *, is_old: bool) -> object:
        """Parts of one kind are the same thing. Two axes may have the same number, so its side counts."""
        shapes = [layer.shape for layer in part.layers]
        is_below = (
            part.name == "axes" and isinstance(shapes[0], Words) and shapes[0].box.top < part.box.bottom
        )
        name = self._renamed(part.name) if is_old else part.name
        return name, part.text, is_below, tuple(map(type, shapes))

    def _forerunners(self, old: Sheets, new: Sheets) -> dict[str, str]:
        """For each new panel, itself or the leaving one in its place that shares most marks with it."""

        def likeness(pair: tuple[str, str]) -> tuple[int, float]:
            before, after = old[pair[0]], new[pair[1]]
            names = {self._renamed(layer.name) for layer in before.layers} - {*_FURNITURE}
            return len(names & {layer.name for layer in after.layers}), _overlap(before.box, after.box)

        found = {key: key for key in new if key in old}
        for before, after in sorted(product(old, new), key=likeness, reverse=True):
            if after not in found and before not in found.values() and likeness((before, after))[1]:
                found[after] = before
        return found

    def _appear(self, part: _Part, elsewhere: Box, *, is_old: bool) -> None:
        """It fades in on its way from another box, or if it `is_old` fades out on its way there."""

        def track(share: float) -> list[Layer]:
            gone = share if is_old else 1 - share
            box = Box(*_between(np.array(part.box), np.array(elsewhere), gone).tolist())
            return [_in(part, each, _carried(each.shape, part.box, box), 1 - gone) for each in part.layers]

        if part.text is None:
            self._shapes.append(track)
        else:
            self._fading.append((part, is_old))

    def _clear_texts(self) -> list[_Track]:
        """The tracks of the texts that meet nothing on their way. The others fade."""
        shares = np.linspace(0, 1, _CHECKS + 1).tolist()
        scenes = [[layer for track in self._shapes for layer in track(share)] for share in shares]
        clear = []
        for old, new in self._texts:
            track = _blend(old, new)
            if track and not any(
                is_struck(track(at), scene) for at, scene in zip(shares, scenes, strict=True)
            ):
                clear.append(track)
                for share, scene in zip(shares, scenes, strict=True):
                    scene += track(share)
            else:
                self._fading += [(old, True), (new, False)]
        return clear


def _parts(sheets: Sheets) -> Iterator[_Part]:
    for key, (box, layers) in sheets.items():
        for name, run in groupby(layers, lambda layer: layer.name):
            for own in zip(run) if name == "axes" else [tuple(run)]:
                yield _Part(key, own, box)


def _in(part: _Part, layer: Layer, shape: PageShape, opacity: float) -> Layer:
    return Layer(f"{part.panel}.{layer.name}", shape, layer.opacity * opacity)


def _between(start: Array, end: Array, share: float) -> Array:
    return start + share * (end - start)


def _overlap(one: Box, other: Box) -> float:
    sides = np.minimum(one[2:], other[2:]) - np.maximum(one[:2], other[:2])
    return float(np.maximum(sides, 0).prod())


def _aside(box: Box, row: Sheets) -> Box:
    """Smaller, and farther from the middle of its row."""
    centre, size = np.array(box.centre), np.array([box.width, box.height])
    outward = centre - np.mean([sheet.box.centre for sheet in row.values()], axis=0)
    centre += _AWAY * size * np.round(outward / max(np.abs(outward).max(), *size / 4))
    return Box(*(centre - _SHRUNK * size / 2), *(centre + _SHRUNK * size / 2))


def _lines(shape: PageShape) -> list[Array]:
    match shape:
        case Stroke(lines=lines) | Fill(polygons=lines):
            return lines
        case Markers():
            return [shape.points]
        case Words():
            return [np.array([[shape.x, shape.y]])]


def _with_lines(shape: PageShape, lines: list[Array]) -> PageShape:
    match shape:
        case Stroke():
            return replace(shape, lines=lines)
        case Fill():
            return replace(shape, polygons=lines)
        case Markers():
            return replace(shape, points=lines[0])
        case Words():
            return replace(shape, x=float(lines[0][0, 0]), y=float(lines[0][0, 1]))


def _carried(shape: PageShape, own: Box, box: Box) -> PageShape:
    """Where it lies in another box. Lines keep their width, and markers their size."""
    if own == box or not (lines := _lines(shape)):
        return shape
    scale = (box.width / own.width, box.height / own.height)
    return _with_lines(shape, cut_like(lines, (np.concatenate(lines) - own[:2]) * scale + box[:2]))


def _blend(old: _Part, new: _Part) -> _Track | None:
    """None if the two have not the same lines to pair up."""
    tracks = []
    for before, after in zip(old.layers, new.layers, strict=True):
        starts, ends = _lines(before.shape), _lines(after.shape)
        if len(starts) != len(ends):
            return None
        if isinstance(after.shape, Stroke) and ends:
            pairs = [_aligned(start, old.box, end, new.box) for start, end in zip(starts, ends, strict=True)]
            starts, ends = ([*lines] for lines in zip(*pairs, strict=True))
        if [*map(len, starts)] != [*map(len, ends)]:
            return None
        tracks += [_shape_track(new, before, after, starts, ends)] if ends else []
    return lambda share: [layer for track in tracks for layer in track(share)]


def _shape_track(part: _Part, old: Layer, new: Layer, starts: list[Array], ends: list[Array]) -> _Track:
    start, end = np.concatenate(starts), np.concatenate(ends)
    is_alike, is_still = _pen(old.shape) == _pen(new.shape), np.array_equal(start, end)

    def track(share: float) -> list[Layer]:
        lines = cut_like(ends, _between(start, end, share))
        shape = new.shape if is_still else _with_lines(new.shape, lines)
        if is_alike or isinstance(shape, Words):
            opacity = old.opacity + share * (new.opacity - old.opacity)
            return [_in(part, new._replace(opacity=opacity), shape, 1)]
        return [_in(part, old, _with_lines(old.shape, lines), 1 - share), _in(part, new, shape, share)]

    return track


def _emerging(track: _Track) -> _Track:
    """A copy comes out of its original, and does not at once lie on top of it."""
    return lambda share: [each._replace(opacity=each.opacity * min(1, 8 * share)) for each in track(share)]


def _pen(shape: PageShape) -> Sequence[object]:
    return [getattr(shape, key, None) for key in ("role", "width", "dashes", "alpha", "size", "marker")]


def _aligned(one: Array, its_box: Box, other: Array, other_box: Box) -> tuple[Array, Array]:
    """Both at the same shares of their lengths. Those are measured in the box, so a zoom is exact."""
    if len(one) == len(other) <= _MOST_CORNERS:
        return one, other
    along = [distances(line / (box.width, box.height)) for line, box in ((one, its_box), (other, other_box))]
    first, second = (each / max(each[-1], 1e-12) for each in along)
    shares = np.unique(np.concatenate([first, second, [1]]).round(5))
    return points_at(one, first, shares), points_at(other, second, shares)
