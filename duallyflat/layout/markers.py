"""Each marker's outline, which print, video, the explorer and label placement all use.

Outlines are filled and centred on the origin. Lengths are in diameters of the circle.
"""

from typing import NamedTuple

import numpy as np
from matplotlib.path import Path

from duallyflat.diagrams.core.marks import Shape
from duallyflat.geometry import Array

SMALL = 0.7  # the scale of a small marker
_EDGE = 0.16  # the width of a hollow marker's edge


class Marker(NamedTuple):
    outline: Path
    bounds: Array  # the lower left and upper right corners
    hole: float | None  # the scale of the copy that makes it hollow; a ring is hollow already


def _marker(outline: Path, inradius: float | None) -> Marker:
    return Marker(outline, outline.get_extents().get_points(), inradius and 1 - _EDGE / inradius)


def _polygon(sides: int, inradius: float) -> Marker:
    """A regular polygon that stands on one side."""
    angles = np.pi * ((2 * np.arange(sides + 1) + 1) / sides - 0.5)
    corners = inradius / np.cos(np.pi / sides) * np.column_stack([np.cos(angles), np.sin(angles)])
    return _marker(Path(corners, closed=True), inradius)


def _ring(inner: float, outer: float) -> Marker:
    hole = Path.circle(radius=inner)
    hole = Path(np.multiply(hole.vertices, (1, -1)), hole.codes)  # mirrored, so it winds the other way
    return _marker(Path.make_compound_path(Path.circle(radius=outer), hole), None)


# The square has the circle's area. The triangle has 0.9 of it, since its corners make it look larger.
MARKERS: dict[Shape, Marker] = {
    "circle": _marker(Path.circle(radius=0.5), 0.5),
    "square": _polygon(4, 0.443),
    "triangle": _polygon(3, 0.369),
    "ring": _ring(0.66, 0.85),  # it goes round a circle or a square
}
