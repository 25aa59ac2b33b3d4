"""Surfaces in space: what each hides from a camera, its outline, its mesh and its shading.

Shading is a pile of faint regions, one inside another, so it has no seams. The regions cover only what
can be seen, so nothing depends on the order in which they are painted. More layers are darker on white
but lighter on black, so they cannot stand for shadow. They stand for nearness, which suits both themes.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import cast

import numpy as np
from contourpy import ContourGenerator, contour_generator
from numpy.typing import ArrayLike

from duallyflat.diagrams.core.diagram import Interval
from duallyflat.diagrams.core.marks import xy
from duallyflat.diagrams.space.cameras import Camera
from duallyflat.geometry.numerics.arrays import Array, Mask, column, floats, lerp, stacked, total

Layers = list[list[Array]]  # for each layer of shading, its closed polygons
_Packed = tuple[list[Array | None], list[Array]]  # contourpy's points, and where each line starts
PACKING = "ChunkCombinedOffset"

CORNERS = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]])  # of a square, anticlockwise
TURN = np.linspace(0, 2 * np.pi, 109)
_THICKNESS = 2e-3  # of the box; a point this near a surface counts as on it, so chords of its curves do
_STEP = 1e-6
_DARKEST = np.array([0.6, -0.3, 0.74])  # where a sphere is shaded most; on white it looks lit from opposite
_TONES = np.linspace(0.06, 0.94, 10)
_ALONG_A_RAY = np.linspace(0, 1, 9)
_PROBES = np.linspace(0, 1, 129)

# Closer together near the rim, where what is hidden changes fastest.
_EVEN = np.linspace(-1, 1, 35)
_NODES = (_EVEN + np.sin(np.pi / 2 * _EVEN)) / 2


def subdivided(lines: Array, cuts: int) -> Array:
    """Lines (..., n, d) with each segment cut into `cuts` equal ones."""
    inner = lerp(lines[..., :-1, None, :], lines[..., 1:, None, :], np.arange(cuts) / cuts)
    return np.concatenate(
        [inner.reshape(*lines.shape[:-2], -1, lines.shape[-1]), lines[..., -1:, :]], axis=-2
    )


class Surface(ABC):
    @abstractmethod
    def hides(self, points: Array, camera: Camera) -> Mask:
        """Whether the surface lies between each of the points (n, 3) and the viewer."""

    @abstractmethod
    def shading(self, camera: Camera) -> Layers:
        """In the panel's coordinates. The first layer is all that is seen; near parts have most layers."""

    @abstractmethod
    def folds(self, camera: Camera) -> list[Array]:
        """The silhouette, where the surface turns away from the viewer, in the panel's coordinates."""

    @property
    @abstractmethod
    def rim(self) -> Array:
        """Its edges, as lines (k, n, 3)."""

    @property
    @abstractmethod
    def mesh(self) -> Array:
        """Lines (k, n, 3) that show its shape."""


class Sphere(Surface):
    """The unit sphere, for a camera with the default box."""

    def hides(self, points: Array, camera: Camera) -> Mask:
        nearness, squared = points @ camera.toward, total(points * points)
        inside, on = squared < 1 - 2 * _THICKNESS, squared < 1 + 2 * _THICKNESS
        return inside | ((nearness < 0) & (on | (squared - nearness**2 < 1)))

    def shading(self, camera: Camera) -> Layers:
        return [self.folds(camera), *(_band(_DARKEST, tone, 2) for tone in _TONES)]

    def folds(self, camera: Camera) -> list[Array]:
        return [xy(np.cos(TURN), np.sin(TURN))]

    def zone(self, low: float, high: float, camera: Camera) -> list[Array]:
        """What is seen of it between two heights, as polygons in the panel's coordinates."""
        return _band(camera.frame[:, 2], low, high)

    @property
    def rim(self) -> Array:
        return np.empty((0, 2, 3))

    @cached_property
    def mesh(self) -> Array:
        """Meridians and parallels, 30° apart."""
        cos, sin = np.cos(TURN), np.sin(TURN)
        longitudes, latitudes = column(np.radians(range(0, 180, 30))), column(np.radians(range(-60, 90, 30)))
        meridians = stacked(np.cos(longitudes) * sin, np.sin(longitudes) * sin, cos)
        return np.vstack(
            [meridians, stacked(np.cos(latitudes) * cos, np.cos(latitudes) * sin, np.sin(latitudes))]
        )


def _band(axis: Array, low: float, high: float) -> list[Array]:
    """The near side of the unit sphere between two levels along an axis (right, up, toward the viewer)."""
    aside = column(np.linspace(0, np.pi / 2, 25))
    x, y = np.sin(aside) * np.cos(TURN), np.sin(aside) * np.sin(TURN)
    contours = contour_generator(x, y, stacked(x, y, np.cos(aside)) @ axis, fill_type=PACKING)
    return unpacked(contours.filled(low, high))


def unpacked(packed: object) -> list[Array]:
    """The lines or polygons that contourpy gives with this `PACKING`."""
    (points,), (cuts,) = cast(_Packed, packed)
    return [] if points is None else np.split(points, cuts[1:-1].tolist())


@dataclass(frozen=True, eq=False)
class Floor:
    """The points `centre + (u, v) @ arms` with u² ≤ 1 and `disc` u² + v² ≤ 1.

    So (u, v) is in a square when `disc` is 0, in a disc when it is 1, and in a barrel in between.
    """

    centre: Array
    arms: Array
    disc: float = 0

    @classmethod
    def rectangle(cls, x: Interval, y: Interval) -> "Floor":
        return cls(np.mean([x, y], axis=1), np.diag(np.ptp([x, y], axis=1) / 2))

    @classmethod
    def circle(cls, radius: float) -> "Floor":
        return cls(np.zeros(2), radius * np.eye(2), disc=1)

    def at(self, u: ArrayLike, v: ArrayLike) -> Array:
        return self.centre + xy(u, v) @ self.arms

    @cached_property
    def nodes(self) -> Array:
        """A grid (n, n, 2) that fills it."""
        u, v = np.meshgrid(_NODES + self.disc * (_NODES - _EVEN), _NODES)
        return self.at(u, v * self.half_width(u))

    def half_width(self, u: Array) -> Array:
        return np.sqrt(np.maximum(1 - self.disc * u * u, 0))

    def crossing(self, starts: Array, direction: Array) -> tuple[Array, Array]:
        """The times at which lines enter and leave. One that misses leaves no later than it enters."""
        at, step = (starts - self.centre) @ self._inverse, direction @ self._inverse
        step = np.where(np.abs(step) < 1e-12, 1e-12, step)
        weights = np.array([self.disc, 1])
        speed = step**2 @ weights
        middle = -(at @ (weights * step)) / speed
        half = np.sqrt(np.maximum(1 - self.disc * (at @ (step[1], -step[0])) ** 2 / speed, 0) / speed)
        level, reach = -at[..., 0] / step[0], 1 / abs(step[0])
        return np.maximum(middle - half, level - reach), np.minimum(middle + half, level + reach)

    @cached_property
    def _inverse(self) -> Array:
        return floats(np.linalg.inv(self.arms))


@dataclass(frozen=True, eq=False)
class Graph(Surface):
    """z = height(points (..., 2)) over a floor, with a mesh of `cells` by `cells`.

    No line of sight may meet it more than twice, which holds for any convex or quadratic function.
    """

    height: Callable[[Array], Array]
    floor: Floor
    cells: int = 8

    def above(self, points: ArrayLike) -> Array:
        """The points (..., 3) of the surface over these points (..., 2)."""
        points = floats(points)
        return stacked(points[..., 0], points[..., 1], self.height(points))

    @cached_property
    def nodes(self) -> Array:
        """Points (n, n, 3) all over it."""
        return self.above(self.floor.nodes)

    @cached_property
    def rim(self) -> Array:
        corners = self.floor.at(CORNERS[:, 0], CORNERS[:, 1] * self.floor.half_width(np.ones(1)))
        if not self.floor.disc:
            return self._sections(corners, np.roll(corners, -1, axis=0), 49)
        u = np.cos(TURN[: len(TURN) // 2 + 1])
        sides = self.above(self.floor.at(u, self.floor.half_width(u) * [[1], [-1]]))
        if self.floor.disc == 1:
            return sides
        return np.vstack([sides, self._sections(corners[[1, 3]], corners[[2, 0]], len(u))])

    @cached_property
    def mesh(self) -> Array:
        floor, levels = self.floor, np.linspace(-1, 1, self.cells + 1)[1:-1]
        wide = floor.half_width(levels)
        long = np.sqrt((1 - levels**2) / np.maximum(floor.disc, 1 - levels**2))
        starts, stops = (
            np.vstack([floor.at(levels, way * wide), floor.at(way * long, levels)]) for way in (-1, 1)
        )
        return self._sections(starts, stops, 31)

    def _sections(self, starts: Array, stops: Array, count: int) -> Array:
        """The curves above segments of the floor, with their points closest where they bend most."""
        starts, stops = starts[:, None], stops[:, None]
        heights = self.height(lerp(starts, stops, _PROBES))
        bends = np.abs(np.diff(heights, 2)) / (np.ptp(heights) or 1)
        needs = np.cumsum(np.sqrt(np.pad(bends, ((0, 0), (1, 0)), "edge")) + _PROBES[1], axis=1)
        even = np.linspace(0, 1, count)
        shares = [np.interp(even * need[-1], np.append(0, need), _PROBES) for need in needs]
        return self.above(lerp(starts, stops, shares))

    def hides(self, points: Array, camera: Camera) -> Mask:
        enters, leaves = self.floor.crossing(points[:, :2], camera.toward[:2])
        hidden = np.maximum(enters, 0) + 2 * _STEP < leaves
        starts, enters, leaves = points[hidden], np.maximum(enters[hidden], 0), leaves[hidden]
        first, last = self._clearance(starts, xy(enters, leaves), camera).T
        on = (enters < _STEP) & (np.abs(first) < _THICKNESS)
        # A ray that starts on the surface is hidden if it sets out on one side and ends on the other.
        out = self._clearance(starts, column(enters + _STEP), camera)[:, 0]
        blocked = np.where(on, (out - first) * (last - first), first * last) < 0
        # Any other may also go through and come back.
        if (unsure := ~(on | blocked)).any():
            blocked[unsure] = self._dips(starts[unsure], enters[unsure], leaves[unsure], camera)
        hidden[hidden] = blocked
        return hidden

    def _clearance(self, starts: Array, times: Array, camera: Camera) -> Array:
        """How far above the surface the rays from `starts` (..., 3) are at the `times` (..., k)."""
        points = starts[..., None, :] + column(times) * camera.toward
        return (points[..., 2] - self.height(points[..., :2])) * camera.scale[2]

    def _dips(self, starts: Array, enters: Array, leaves: Array, camera: Camera) -> Mask:
        """Tries each ray at even steps, then at the vertex of the parabola through its closest three."""
        step = (leaves - enters) * _ALONG_A_RAY[1]
        gaps = self._clearance(starts, column(enters) + column(leaves - enters) * _ALONG_A_RAY, camera)
        side = np.sign(gaps[:, :1])
        gaps *= side
        closest = np.clip(gaps.argmin(axis=1), 1, len(_ALONG_A_RAY) - 2)
        before, middle, after = np.take_along_axis(gaps, closest[:, None] + (-1, 0, 1), axis=1).T
        shift = np.clip((before - after) / np.maximum(2 * (before - 2 * middle + after), 1e-12), -1, 1)
        vertex = side * self._clearance(starts, column(enters + (closest + shift) * step), camera)
        return np.minimum(gaps.min(axis=1), vertex[:, 0]) < -1e-12

    def shading(self, camera: Camera) -> Layers:
        normals = self._normals / camera.scale * camera.scale[2]
        lengths = np.sqrt(total(normals * normals))
        tangent = normals @ camera.frame[2]
        reach = np.maximum(self.floor.crossing(self.floor.nodes, camera.toward[:2])[1], _STEP)
        secant = self._clearance(self.nodes, column(reach), camera)[..., 0] / reach
        # Positive exactly where the surface is seen. It fades away beside whatever is in front.
        seen = np.tanh(6 * secant * tangent / (tangent**2 + 1e-12)) * np.tanh(6 * np.abs(tangent) / lengths)
        nearness = (self.nodes * camera.scale) @ camera.frame[2]
        nearness = (nearness - nearness.min()) / (np.ptp(nearness) or 1)
        aside = np.sign(tangent) * (normals @ camera.frame[0]) / lengths
        contours = self._contours(seen * (0.25 + 0.7 * nearness + 0.22 * aside))
        layers = [unpacked(contours.filled(least, 2)) for least in (0, *_TONES)]
        polygons = [polygon for layer in layers for polygon in layer]
        if not polygons:
            return [[]]
        # They are lifted from the floor all at once, since each call of `height` can be expensive.
        ends = np.cumsum([len(polygon) for polygon in polygons])
        lifted = iter(np.split(camera(self.above(np.vstack(polygons))), ends))
        return [[next(lifted) for _ in layer] for layer in layers if layer]

    def folds(self, camera: Camera) -> list[Array]:
        contours = self._contours(self._normals @ camera.toward)
        # A fold is nearly straight on the floor, but bends with the surface, so it takes more points.
        return [camera(self.above(subdivided(line, 2))) for line in unpacked(contours.lines(0))]

    def _contours(self, values: Array) -> ContourGenerator:
        x, y = self.floor.nodes.T
        return contour_generator(x, y, values.T, line_type=PACKING, fill_type=PACKING)

    @cached_property
    def _normals(self) -> Array:
        """At the nodes. They point upward, and are not of unit length."""
        steps = 10 * _STEP * self.floor.arms
        ahead, behind = (self.height(self.floor.nodes[..., None, :] + way * steps) for way in (1, -1))
        slopes = (ahead - behind) @ np.linalg.inv(2 * steps).T
        return stacked(-slopes[..., 0], -slopes[..., 1], 1)
