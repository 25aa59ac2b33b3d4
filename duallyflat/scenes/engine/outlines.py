"""Shapes as cubic Bézier curves, four points to a curve, which is how a VMobject holds its outline.

Points are complex numbers here, since NumPy moves and scales those many times faster than pairs.
"""

from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

import numpy as np
from matplotlib.path import Path
from numpy.typing import NDArray

from duallyflat.diagrams.core.themes import Role
from duallyflat.geometry import Array
from duallyflat.layout.shapes import Fill, Markers, PageShape, Stroke, Words
from duallyflat.layout.typeset import Block

Points = NDArray[np.complex128]

_NOTHING: Points = np.empty(0, dtype=complex)


class Outline(NamedTuple):
    """Filled, or stroked if it has a `width`."""

    points: Points
    role: Role
    alpha: float = 1.0
    width: float = 0.0


@lru_cache(maxsize=256)
def outlines(shape: PageShape) -> list[Outline]:
    match shape:
        case Stroke():
            lines = map(_complex, shape.lines)
            curves = [_dashed(line, *shape.dashes) if shape.dashes else _straight(line) for line in lines]
            return [Outline(np.concatenate([_NOTHING, *curves]), shape.role, shape.alpha, shape.width)]
        case Fill():
            curves = [_straight(_complex(polygon)) for polygon in shape.polygons]
            return [Outline(np.concatenate([_NOTHING, *curves]), shape.role, shape.alpha)]
        case Markers():
            points = (_complex(shape.points)[:, None] + shape.size * _curves(shape.marker.outline)).ravel()
            return [Outline(points, shape.role)]
        case Words():
            scale, place = shape.size * (1j if shape.turned else 1), complex(shape.x, shape.y)
            return [
                Outline(points * scale + place, role or shape.role)
                for role, points in _text_curves(shape.block)
            ]


def _complex(pairs: Array) -> Points:
    return np.ascontiguousarray(pairs, dtype=float).view(complex)[:, 0]


def _straight(line: Points) -> Points:
    return _segments(line[:-1], line[1:])


def _segments(starts: Points, ends: Points) -> Points:
    """With its handles on its ends, Cairo sees that a curve is straight, and draws it as a line."""
    points = np.empty(4 * len(starts), dtype=complex)
    points[0::4] = points[1::4] = starts
    points[2::4] = points[3::4] = ends
    return points


def _dashed(line: Points, on: float, off: float) -> Points:
    """Dashes are measured from the line's start, so they do not crawl as its end grows."""
    along = np.concatenate([[0], np.abs(line[1:] - line[:-1]).cumsum()])
    starts = np.arange(0, along[-1], on + off)
    cuts = np.sort(np.concatenate([along, starts, np.minimum(starts + on, along[-1])]))
    points = np.interp(cuts, along, line)
    inked = ((cuts[:-1] + cuts[1:]) / 2 % (on + off) < on) & (cuts[1:] > cuts[:-1])
    return _segments(points[:-1][inked], points[1:][inked])


@lru_cache(maxsize=256)
def _text_curves(block: Block) -> list[tuple[Role | None, Points]]:
    """A long text is cut around its numbers, so that when one changes the rest is not painted again."""
    is_long = block.width > 8
    parts = groupby(block.runs, lambda run: (run.span.role, is_long and run.span.source in "0123456789."))
    return [
        (role, np.concatenate([_curves(run.glyphs.path) + complex(run.x, run.y) for run in runs]))
        for (role, _), runs in parts
    ]


@lru_cache(maxsize=2048)
def _curves(path: Path) -> Points:
    """A matplotlib path, with its lines and quadratic curves raised to cubics."""
    curves = []
    points, codes = _complex(np.asarray(path.vertices)).tolist(), np.asarray(path.codes).tolist()
    index, start, here = 0, 0j, 0j
    while index < len(points):
        code = codes[index]
        count = Path.NUM_VERTICES_FOR_CODE[code]
        given = [start] if code == Path.CLOSEPOLY else points[index : index + count]
        end = given[-1]
        if code == Path.MOVETO:
            start = end
        elif count == 3:
            curves += [here, *given]
        elif count == 2:
            curves += [here, (here + 2 * given[0]) / 3, (end + 2 * given[0]) / 3, end]
        elif end != here:
            curves += [here, here, end, end]
        index, here = index + count, end
    return np.array(curves, dtype=complex)
