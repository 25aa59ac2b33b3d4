"""What is true of a family in any picture: its charts, limits, words and notation."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from duallyflat.diagrams.components.portraits import Portrait
from duallyflat.diagrams.components.sheets import Sheet
from duallyflat.diagrams.components.views import ChartDisplay
from duallyflat.diagrams.core.diagram import Interval, framing
from duallyflat.diagrams.core.formatting import round_step, written_point
from duallyflat.diagrams.core.marks import Forbidden, Marks, Polyline, xy
from duallyflat.diagrams.core.parameters import Points
from duallyflat.diagrams.core.themes import Role
from duallyflat.errors import blame, unknown
from duallyflat.geometry import Array, Family

_COMPASS = np.arange(12) * np.pi / 6
SPREAD = xy(np.arange(-2, 3)[:, None], np.arange(-2, 3)).reshape(-1, 2)  # 5 by 5, about the origin
_ROUNDING = 1e-28  # a divergence this small may be only rounding error


class Lattice(NamedTuple):
    """A grid in an atlas's first chart: the levels of each coordinate, and the roles of their lines."""

    xs: Array
    ys: Array
    roles: tuple[Role, Role]
    chequered: bool = False  # for one whose two sets of lines nearly run together in another chart


class Atlas:
    """Topics and scripts keep what only they need in tables of their own, under an atlas's `key`."""

    key: str  # the name of a built-in family, or "general"
    family: Family
    has_distributions = True  # whether its points are probability distributions
    typical: dict[str, tuple[float, ...]]  # one "point", and a pair "p" and "q" that are well apart

    home: ChartDisplay  # where points are introduced
    home_names: tuple[str, ...] = ()  # other names for it
    natural: ChartDisplay
    expectation: ChartDisplay
    displays: tuple[ChartDisplay, ...]  # every chart, starting with the one in which the `lattice` is square
    redundant: tuple[ChartDisplay, ...] = ()  # those that are the home chart but for a shift or a sign

    noun: str  # one point, as a caption would say it
    subject = "distribution"  # what a portrait shows
    yardstick = "how much the distribution changes"  # what the metric measures a step by
    divergence_name = "KL"  # as a narrator says it, before "from P to Q"

    definition: str  # text with a formula that says what the points are
    footnotes: tuple[str, ...] = ()  # what a figure must state, where the axes do not name the family
    coordinates: tuple[str, ...]  # a symbol for each of the numbers that a point is given by
    total: int | None = None  # what they add up to, if that is fixed
    divergence_symbol = r"\mathrm{KL}"
    line_element = r"\mathit{d}\theta\cdot\nabla^2\psi\ \mathit{d}\theta"  # ds² in the home chart

    @property
    def spoken_noun(self) -> str:
        return self.noun

    @property
    def symbols(self) -> str:
        """The `coordinates` as one expression, such as (μ, σ)."""
        return "(" + r",\,".join(self.coordinates) + ")"

    def display(self, chart: str) -> ChartDisplay:
        """By its key. The home chart is also called "ordinary"."""
        named = {"ordinary": self.home, **{each.key: each for each in self.displays}}
        named |= dict.fromkeys(self.home_names, self.home)
        if chart not in named:
            raise unknown("chart", chart, named)
        return named[chart]

    def charts(self, *names: str) -> list[str]:
        """The keys of these charts, each once. A `redundant` one is replaced by the home chart."""
        displays = (self.home if each in self.redundant else each for each in map(self.display, names))
        return list(dict.fromkeys(each.key for each in displays))

    def lattice(self, point: Array) -> Lattice:
        """A grid around the point, in two dimensions."""
        raise NotImplementedError

    def sites(self, point: Array) -> Array:
        """Points spread over the home chart around this one, far enough apart to draw a mark at each."""
        xs, ys, *_ = self.lattice(point)
        reach = np.maximum(point - (xs[0], ys[0]), (xs[-1], ys[-1]) - point)
        return point + 0.38 * reach * SPREAD

    def tangent(self, point: Array, change: Array) -> Array:
        """The tangent vector along which a point's `coordinates` change at these rates."""
        return change

    def change(self, point: Array, vectors: Array) -> Array:
        """The inverse of `tangent`."""
        return vectors

    def portrait(self, points: Array) -> Portrait | None:
        """A way to draw any of these points as a density or as bars, if the family has one."""
        return None

    def point(self, key: str, given: ArrayLike | None) -> Array:
        """The user's point, checked, or else the typical one of that name. Errors name the `key`."""
        with blame(key):
            return self.checked(self.family.validate(self.typical[key] if given is None else given))

    def pair(
        self, p: ArrayLike | None, q: ArrayLike | None, usual: Callable[["Atlas"], Points]
    ) -> tuple[Array, Array]:
        """The user's p and q, checked. `usual` is asked only if one is missing, since it may search."""
        if p is None or q is None:
            with blame("p" if p is None else "q"):
                first, second = usual(self)
            p, q = first if p is None else p, second if q is None else q
        return self.point("p", p), self.point("q", q)

    def checked(self, point: Array) -> Array:
        """Refuse a valid point that is too extreme to draw in floating point."""
        return point

    def with_room(self, points: Array, *ends: Array) -> Array:
        """The points and a ring around each end, so that equal points still give a view some width."""
        self.family.require_convex(points)
        apart = max(float(np.sqrt(2 * self.family.kl(ends[0], end))) for end in ends)
        radius = min(0.04 * apart, 0.1) if apart else 0.5
        rings = (
            self.family.follow(end, self.directions(end), self.clearance(end, radius), "e") for end in ends
        )
        return np.vstack([points, *rings])

    def directions(self, point: Array, angles: Array = _COMPASS) -> Array:
        """Tangent vectors of Fisher length 1, at these angles from the first coordinate's direction."""
        across = np.array([1.0, 0.0])
        return self.family.turn(point, across / self.family.norm(point, across), angles)

    def sheet(self, point: Array, *, has_grid: bool = False) -> Sheet:
        """The family as it is bent from chart to chart, in a picture around this point."""
        return Sheet(self.family, point, self.directions(point, np.array([0, np.pi / 2])), has_grid)

    def around(self, steps: ArrayLike) -> Array:
        """The points at these Fisher–Rao steps (n, 2) from a central one. They shrink to fit the family."""
        centre = self.family.geodesic(self.typical["p"], self.typical["q"], 0.5, "e")
        across, up = np.transpose(steps)
        radii, angles = np.hypot(across, up), np.arctan2(up, across)
        while True:
            # Points a tenth farther out must fit too, so that none is right at the edge.
            points, cut = self.family.ball(centre, [radii, 1.1 * radii], "fisher-rao").boundary(angles)
            if not cut.any():
                return points[0]
            radii = 0.8 * radii

    def clearance(self, point: Array, most: float, tolerance: float = 0.3) -> float:
        """A radius, up to `most`, within which the divergence from a point is close to half its square."""
        family, steps = self.family, self.directions(point)
        radii = min(most, *(0.7 * family.reach(point, step, "e") for step in steps)) * 0.85 ** np.arange(20)
        while radii[0] > 1e-150:
            with np.errstate(all="ignore"):
                gaps = family.kl(point, family.follow(point, steps, radii[:, None], "e"))
                ratios = 2 * gaps / radii[:, None] ** 2
                close = ((np.abs(np.log(ratios)) < tolerance) | (gaps < _ROUNDING)).all(axis=1)
            if close.any():
                return float(radii[close.argmax()])
            radii = radii * 0.85**20
        return 0.0

    def closer(self, display: ChartDisplay, points: Array) -> ChartDisplay:
        """The display, or a close-up of it if the points are too close together to tell apart there."""
        return display

    def divergence(self, first: str, second: str) -> str:
        return f"{self.divergence_symbol}[{first}:{second}]"

    def describe(self, point: Array) -> str:
        return f"{self.symbols} = {written_point(point)}"


def levels(low: float, high: float, step: float) -> Array:
    """The multiples of `step` that just cover an interval."""
    return step * np.arange(math.floor(low / step + 1e-9), math.ceil(high / step - 1e-9) + 1, dtype=float)


def ruled(low: float, high: float, cells: int) -> Array:
    """Round levels that cover an interval with at least so many cells, and at most about twice as many."""
    size = (high - low) / cells
    return levels(low, high, max(round_step(size), round_step(2 * size) / 2))


def only_within(x: Interval, y: Interval, allowed_x: Interval, allowed_y: Interval, text: str) -> Marks:
    """Shade the whole view except a rectangle, whose sides may be infinite."""
    left, right = np.clip(allowed_x, *framing(x, margin=1))
    bottom, top = np.clip(allowed_y, *framing(y, margin=1))
    return {
        "edge": Forbidden(
            Polyline(xy([left, right, right, left, left], [bottom, bottom, top, top, bottom])), text
        )
    }
