"""Shapes as cubic Bézier curves, four points to a curve, which is how a VMobject holds its outline."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from matplotlib.path import Path

from duallyflat.diagrams.themes import Role
from duallyflat.geometry import Array
from duallyflat.layout.lines import distances, points_at
from duallyflat.layout.shapes import Fill, Markers, PageShape, Stroke, Words
from duallyflat.layout.typeset import Block, Glyphs

_NOTHING = np.empty((0, 2))
_THIRDS = np.array([0, 1 / 3, 2 / 3, 1])[:, None]


class Outline(NamedTuple):
    """Filled, or stroked if it has a `width`."""

    points: Array
    role: Role
    alpha: float = 1.0
    width: float = 0.0


@lru_cache(maxsize=256)
def outlines(shape: PageShape) -> list[Outline]:
    match shape:
        case Stroke():
            curves = [
                _dashed(line, *shape.dashes) if shape.dashes else _straight(line) for line in shape.lines
            ]
            return [Outline(np.vstack([_NOTHING, *curves]), shape.role, shape.alpha, shape.width)]
        case Fill():
            return [Outline(np.vstack([_NOTHING, *map(_straight, shape.polygons)]), shape.role, shape.alpha)]
        case Markers():
            points = (shape.points[:, None] + shape.size * _symbol(shape.shape)).reshape(-1, 2)
            return [Outline(points, shape.role, width=0.2 * shape.size * (shape.shape == "ring"))]
        case Words():
            turn = np.array([[0, 1], [-1, 0]]) if shape.turned else np.eye(2)
            return [
                Outline(points @ (shape.size * turn) + (shape.x, shape.y), role or shape.role)
                for role, points in _lettering(shape.block).items()
            ]


def _straight(line: Array) -> Array:
    return _segments(line[:-1], line[1:])


def _segments(starts: Array, ends: Array) -> Array:
    return (starts[:, None] * (1 - _THIRDS) + ends[:, None] * _THIRDS).reshape(-1, 2)


def _dashed(line: Array, on: float, off: float) -> Array:
    """Dashes are measured from the line's start, so they do not crawl as its end grows."""
    along = distances(line)
    starts = np.arange(0, along[-1], on + off)
    cuts = np.union1d(along, np.minimum(np.concatenate([starts, starts + on]), along[-1]))
    points = points_at(line, along, cuts)
    inked = (cuts[:-1] + cuts[1:]) / 2 % (on + off) < on
    return _segments(points[:-1][inked], points[1:][inked])


@lru_cache
def _symbol(shape: str) -> Array:
    if shape == "square":
        return _straight(0.45 * np.array([[-1, -1], [1, -1], [1, 1], [-1, 1], [-1, -1]]))
    if shape == "triangle":
        angles = np.radians([90, 210, 330, 90])
        return _straight(0.68 * np.stack([np.cos(angles), np.sin(angles)], axis=-1))
    return _curves(Path.unit_circle()) * (0.7 if shape == "ring" else 0.5)


@lru_cache(maxsize=256)
def _lettering(block: Block) -> dict[Role | None, Array]:
    parts: dict[Role | None, list[Array]] = {}
    for run in block.runs:
        parts.setdefault(run.piece.role, []).append(_glyph_curves(run.glyphs) + np.array([run.x, run.y]))
    return {role: np.vstack(curves) for role, curves in parts.items()}


@lru_cache(maxsize=2048)
def _glyph_curves(glyphs: Glyphs) -> Array:
    return _curves(glyphs.path)


def _curves(path: Path) -> Array:
    """A matplotlib path, with its lines and quadratic curves raised to cubics."""
    curves = []
    points, codes = np.asarray(path.vertices).tolist(), np.asarray(path.codes).tolist()
    spots = [complex(x, y) for x, y in points]
    index, start, here = 0, 0j, 0j
    while index < len(spots):
        code = codes[index]
        count = Path.NUM_VERTICES_FOR_CODE[code]
        given = [start] if code == Path.CLOSEPOLY else spots[index : index + count]
        end = given[-1]
        if code == Path.MOVETO:
            start = end
        elif count == 3:
            curves += [here, *given]
        elif count == 2:
            curves += [here, (here + 2 * given[0]) / 3, (end + 2 * given[0]) / 3, end]
        elif end != here:
            curves += [here, (2 * here + end) / 3, (here + 2 * end) / 3, end]
        index, here = index + count, end
    return np.array(curves, dtype=complex).view(float).reshape(-1, 2)
