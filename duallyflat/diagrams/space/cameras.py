"""Parallel projection from space to the page."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from duallyflat.diagrams.core.diagram import Axis, Interval, Panel, at_aspect, framing
from duallyflat.diagrams.core.marks import Marks
from duallyflat.geometry.numerics.arrays import Array, column, floats, lerp


@dataclass(frozen=True)
class Camera:
    """Looks from `azimuth` degrees round from the x axis toward y, and `elevation` degrees above the floor.

    It shows the `box` of x, y and z as one that is 2 wide, 2 deep and 2 `tallness` high.
    """

    azimuth: float
    elevation: float
    box: tuple[Interval, Interval, Interval] = ((-1, 1), (-1, 1), (-1, 1))
    tallness: float = 1.0

    def __call__(self, points: ArrayLike) -> Array:
        """Points (..., 3) as points (..., 2) of a panel."""
        return (floats(points) - self._centre) @ self._projection

    def turned(self, by: float, raised: float = 0) -> "Camera":
        return replace(self, azimuth=self.azimuth + by, elevation=self.elevation + raised)

    def shifted(self, by: float) -> "Camera":
        """A camera that shows everything this much farther to the right."""
        x, y, z = map(tuple, (self.box - column(by * self.frame[0] / self.scale)).tolist())
        return replace(self, box=(x, y, z))

    def orbit(self, start: float = 0, stop: float = 360) -> list["Camera"]:
        """The cameras that a turn passes through, for `window`."""
        return [self.turned(by) for by in np.linspace(start, stop, 1 + math.ceil(abs(stop - start) / 5))]

    @cached_property
    def scale(self) -> Array:
        """How much each coordinate is magnified."""
        return 2 * np.array([1, 1, self.tallness]) / np.ptp(self.box, axis=1)

    @cached_property
    def frame(self) -> Array:
        """The rows point right, up and at the viewer, in the box as it is shown."""
        angles = np.radians([self.azimuth, self.elevation])
        (cos, level), (sin, rise) = np.cos(angles), np.sin(angles)
        return np.array([[-sin, cos, 0], [-rise * cos, -rise * sin, level], [level * cos, level * sin, rise]])

    @cached_property
    def toward(self) -> Array:
        """The direction from any point to the viewer, in x, y and z."""
        return self.frame[2] / self.scale

    @cached_property
    def _centre(self) -> Array:
        return np.mean(self.box, axis=1)

    @cached_property
    def _projection(self) -> Array:
        return (self.frame[:2] * self.scale).T


class Window(NamedTuple):
    """The limits of a panel that shows space: equal scales, and no axes of its own."""

    x: Interval
    y: Interval

    def toward(self, other: "Window", share: float) -> "Window":
        """The window at this share of a zoom to another."""
        (left, right), (bottom, top) = lerp(floats(self), floats(other), share).tolist()
        return Window((left, right), (bottom, top))

    def panel(self, title: str, marks: Marks) -> Panel:
        aspect = (self.x[1] - self.x[0]) / (self.y[1] - self.y[0])
        return Panel(
            title, Axis(self.x, shown=False), Axis(self.y, shown=False), marks, aspect, in_space=True
        )


def window(
    points: ArrayLike, cameras: Iterable[Camera], margin: float = 0.06, aspect: float | None = None
) -> Window:
    """Limits that hold the points as each of the cameras sees them, and so hold still through a turn."""
    seen = np.array([camera(points) for camera in cameras])
    x, y = framing(seen[..., 0], margin=margin), framing(seen[..., 1], margin=margin)
    return Window(*at_aspect(x, y, aspect)) if aspect else Window(x, y)
