"""What a two-dimensional family supplies, so that no topic needs a branch for it."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from duallyflat.diagrams.diagram import Interval, framing
from duallyflat.diagrams.marks import Forbidden, Marks, Polyline, xy
from duallyflat.diagrams.numbers import vector
from duallyflat.diagrams.parameters import blame
from duallyflat.diagrams.portraits import Portrait
from duallyflat.diagrams.themes import Role
from duallyflat.diagrams.views import Plate
from duallyflat.geometry import Array, Family


class Lattice(NamedTuple):
    """A grid in the first chart of the tour: the levels of each coordinate, and the roles of their lines."""

    xs: Array
    ys: Array
    roles: tuple[Role, Role]


class Atlas(ABC):
    name: str
    family: Family
    noun: str  # one point, as a caption would say it
    symbols: str  # the ordinary parameters
    defaults: dict[
        str, tuple[float, ...]
    ]  # point; p and q for geodesics; corner_p and corner_q for Pythagoras
    default_leg: float

    home: Plate  # where points are introduced
    natural: Plate
    expectation: Plate
    tour: tuple[Plate, ...]  # every chart, starting with the one whose grid is bent
    area_formula: str  # a cell's area in the expectation chart over its area in the first chart
    area_caption: str
    e_caption: str = r"Average the exponents, and you walk the \e{e-geodesic}."
    m_caption: str

    @abstractmethod
    def lattice(self, point: Array) -> Lattice:
        """A grid around the point."""

    @abstractmethod
    def portrait(self, points: Array) -> Portrait:
        """A way to draw any of these points as a distribution."""

    def point(self, key: str, given: Sequence[float] | None, default: str | None = None) -> Array:
        """The user's point, checked, or else the default."""
        with blame(key):
            return self.checked(
                self.family.validate(self.defaults[default or key] if given is None else given)
            )

    def checked(self, point: Array) -> Array:
        """Refuse a valid point that is past what floating point can draw."""
        return point

    def with_room(self, points: Array, *ends: Array) -> Array:
        """The points and a ring around each end, so that equal points still give a view some width."""
        family = self.family
        apart = max(float(np.sqrt(2 * family.kl(ends[0], end))) for end in ends)
        radius = min(0.04 * apart, 0.1) if apart else 0.5
        rings = [points]
        for end in ends:
            across = np.array([1.0, 0.0])
            steps = family.turn(end, across / family.norm(end, across), np.arange(8) * np.pi / 4)
            rings.append(family.follow(end, steps, min(radius, 0.3 * self.clearance(end, steps)), "e"))
        return np.vstack(rings)

    def clearance(self, point: Array, steps: Array) -> float:
        """How many times any of these steps can be taken, in θ or in η, without leaving the family."""
        return min(self.family.reach(point, step, kind) for step in steps for kind in ("e", "m"))

    def closer(self, plate: Plate, points: Array) -> Plate:
        """The plate, or a close-up of it if the points would be lost in it."""
        return plate

    def divergence(self, first: str, second: str) -> str:
        return rf"\mathrm{{KL}}[{first}:{second}]"

    def describe(self, point: Array) -> str:
        return f"{self.symbols} = {vector(point)}"


def levels(low: float, high: float, step: float) -> Array:
    """The multiples of `step` that just cover an interval."""
    return step * np.arange(math.floor(low / step + 1e-9), math.ceil(high / step - 1e-9) + 1, dtype=float)


def only_within(x: Interval, y: Interval, allowed_x: Interval, allowed_y: Interval, text: str) -> Marks:
    """Shade all of the view but a rectangle, whose sides may be infinite."""
    left, right = np.clip(allowed_x, *framing(x, margin=1))
    bottom, top = np.clip(allowed_y, *framing(y, margin=1))
    return {
        "edge": Forbidden(
            Polyline(xy([left, right, right, left, left], [bottom, bottom, top, top, bottom])), text
        )
    }
