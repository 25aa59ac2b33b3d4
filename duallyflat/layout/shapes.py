"""The shapes that painters draw. Coordinates are on the page, with y upward."""

from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property, lru_cache, partial
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from duallyflat.diagrams.core.diagram import Interval
from duallyflat.diagrams.core.themes import Role
from duallyflat.geometry.numerics.arrays import Array, Mask
from duallyflat.layout.markers import Marker
from duallyflat.layout.style import Style
from duallyflat.layout.typeset import Block, typeset


class Box(NamedTuple):
    left: float
    bottom: float
    right: float
    top: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.top - self.bottom

    @property
    def centre(self) -> tuple[float, float]:
        return (self.left + self.right) / 2, (self.bottom + self.top) / 2

    def grown(self, by: float) -> "Box":
        return Box(self.left - by, self.bottom - by, self.right + by, self.top + by)

    def holds(self, points: Array) -> Mask:
        x, y = points[..., 0], points[..., 1]
        return (x >= self.left) & (x <= self.right) & (y >= self.bottom) & (y <= self.top)

    def meets(self, other: "Box") -> bool:
        is_level = self.bottom <= other.top and other.bottom <= self.top
        return is_level and self.left <= other.right and other.left <= self.right

    def corners(self) -> Array:
        left, bottom, right, top = self
        return np.array([[left, bottom], [right, bottom], [right, top], [left, top], [left, bottom]])


class Viewport(NamedTuple):
    """A panel's limits and the box that they fill."""

    x: Interval
    y: Interval
    box: Box

    def to_page(self, points: ArrayLike) -> Array:
        origin, size, lowest, highest, corner, extent = _mapping(self)
        return (np.minimum(np.maximum(points, lowest), highest) - origin) / size * extent + corner

    def push(self, point: Array, vectors: Array) -> Array:
        """Vectors at a point of the chart, as they lie on the page."""
        return vectors / np.ptp([self.x, self.y], axis=1) * (self.box.width, self.box.height)

    def to_chart(self, points: ArrayLike) -> Array:
        (left, right), (bottom, top) = self.x, self.y
        unit = (np.asarray(points) - self.box[:2]) / (self.box.width, self.box.height)
        return unit * (right - left, top - bottom) + (left, bottom)


@lru_cache(maxsize=16)
def _mapping(view: Viewport) -> tuple[Array, ...]:
    """The arrays that `to_page` needs."""
    origin, end = np.transpose([view.x, view.y])
    size = end - origin
    # Far enough out to be off any page, near enough to be squared.
    reach = np.minimum(size, 1e200) * 1e100
    corner, extent = np.array([view.box[:2], (view.box.width, view.box.height)])
    return origin, size, origin - reach, origin + reach, corner, extent


class Depth(IntEnum):
    """Painting order. A label's backing hides the grid and nothing else."""

    HAIR = 0
    BACKING = 1
    TINT = 2
    THIN = 3
    MAIN = 4
    MARKER = 5
    TEXT = 6


@dataclass(frozen=True, eq=False)
class Stroke:
    """`dashes` are the lengths on and off in turn, with round caps."""

    lines: list[Array]
    role: Role
    width: float
    depth: Depth
    dashes: tuple[float, ...] | None = None
    alpha: float = 1.0

    @cached_property
    def box(self) -> Box:
        """Around the middles of its lines."""
        x, y = np.concatenate([np.empty((0, 2)), *self.lines]).T
        low, high = partial(np.fmin.reduce, initial=np.inf), partial(np.fmax.reduce, initial=-np.inf)
        return Box(low(x), low(y), high(x), high(y))


@dataclass(frozen=True, eq=False)
class Fill:
    """Closed polygons; one that winds against another is a hole in it."""

    polygons: list[Array]
    role: Role
    depth: Depth
    alpha: float = 1.0


@dataclass(frozen=True, eq=False)
class Markers:
    """A marker's outline at each of the points, scaled by `size`."""

    points: Array
    marker: Marker
    size: float
    role: Role
    depth: Depth = Depth.MARKER
    alpha: float = 1.0
    is_dense: bool = False  # so many that a painter may draw them as pixels, or leave out those that coincide


@dataclass(frozen=True, eq=False)
class Words:
    """Text whose first baseline starts at (x, y), running upward if it is `turned`."""

    text: str
    block: Block
    x: float
    y: float
    size: float
    role: Role
    turned: bool = False
    depth: Depth = Depth.TEXT

    @cached_property
    def box(self) -> Box:
        length, low, high = (self.size * em for em in (self.block.width, self.block.bottom, self.block.top))
        if self.turned:
            return Box(self.x - high, self.y, self.x - low, self.y + length)
        return Box(self.x, self.y + low, self.x + length, self.y + high)


PageShape = Stroke | Fill | Markers | Words


class Layer(NamedTuple):
    """A shape, with the name of the mark that it came from."""

    name: str
    shape: PageShape
    opacity: float = 1.0


@lru_cache(maxsize=256)
def words(
    text: str,
    at: tuple[float, float],
    style: Style,
    size: float,
    role: Role = "ink",
    *,
    align: tuple[float, float | None] = (0.5, 0.5),
    room: float = np.inf,
    turned: bool = False,
) -> Words:
    """Text with the point `align` of its box (0 to 1, along and across) at `at`, shrunk to fit `room`.

    With None across, `at` is on the baseline.
    """
    block = typeset(text, style.face)
    if block.width * size > room:
        size = max(room / block.width, min(size, style.smallest))
    along = size * block.width * align[0]
    across = 0 if align[1] is None else size * (block.bottom + (block.top - block.bottom) * align[1])
    x, y = (at[0] + across, at[1] - along) if turned else (at[0] - along, at[1] - across)
    return Words(text, block, x, y, size, role, turned)
