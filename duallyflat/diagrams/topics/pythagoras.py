"""A triangle with an m-leg and an e-leg, and the divergences along its sides."""

from dataclasses import replace
from functools import cached_property
from itertools import product
from typing import NamedTuple

import numpy as np

from duallyflat.diagrams.atlases import FamilyTopic, atlas_of, family_point
from duallyflat.diagrams.atlases.atlas import Atlas
from duallyflat.diagrams.atlases.sample_points import sample_points
from duallyflat.diagrams.components.directions import bearing
from duallyflat.diagrams.components.graphs import along
from duallyflat.diagrams.components.paths import Kind
from duallyflat.diagrams.components.stacks import stacked_bars
from duallyflat.diagrams.components.triangles import Hinge, Triangle
from duallyflat.diagrams.components.views import FLAT_PLANE, View
from duallyflat.diagrams.core.diagram import Diagram, Panel, within
from duallyflat.diagrams.core.formatting import brief, in_degrees, readout, written, written_point
from duallyflat.diagrams.core.marks import Label, Marks, Polyline, Region
from duallyflat.diagrams.core.parameters import Points, number
from duallyflat.diagrams.core.themes import Role
from duallyflat.diagrams.core.topic import Report, memoize
from duallyflat.diagrams.plot import Plot
from duallyflat.diagrams.plot.framing import family_points
from duallyflat.diagrams.plot.named import named_points
from duallyflat.errors import blame
from duallyflat.geometry import Array, Euclidean

SWING = 25.0  # degrees that a scene tilts the second leg each way
SCHOOL_SWING = 15.0

# The default P and Q, and the default leg where it is not 1.
_ENDS = {
    "gaussian": ((-1.5, 1.2), (0, 2)),
    "categorical": ((0.75, 0.15, 0.1), (0.25, 0.55, 0.2)),
    "gamma": ((1.5, 1), (5, 4)),
    "beta": ((1.5, 2), (5, 5)),
    "positive-measures": ((1, 1), (3, 2)),
}
_LEGS = {"gaussian": 1.8, "categorical": -1.0, "positive-measures": -1.0}

_SCHOOL = Hinge(Euclidean(2), np.array([4.0, 0.0]), np.zeros(2))
_SCHOOL_CENTRE = np.array([1.5, 2])
_SCHOOL_VIEW = View(FLAT_PLANE, (-6.1, 6.1), (-6.1, 6.1), 1)
# The symmetries of a square: quarter turns, with and without a flip.
_SYMMETRIES = [np.diag(signs)[order] for signs in product((1, -1), repeat=2) for order in ([0, 1], [1, 0])]


class Sweeps(NamedTuple):
    """What only a scene needs: legs short enough for every tilt, and limits that hold them all."""

    leg: float
    dual_leg: float
    dual_hinge: Hinge
    view: View
    tallest: float
    dual_tallest: float
    symmetry: int  # that which lays the school triangle most like this one, so that it can become it


class Pythagoras(FamilyTopic):
    video_title = "Pythagoras for divergences"
    p: Array = family_point("P, where the m-leg starts", symbol="P")
    q: Array = family_point("Q, the corner", symbol="Q")
    leg: float = number(None, "the e-leg's speed at Q in the Fisher metric; its sign picks the side")
    tilt: float = number(0, "degrees by which the angle at Q exceeds a right angle", limits=(-90, 90))

    def setup(self) -> None:
        atlas, tilt = self.atlas, self.tilt
        self.p, self.q = atlas.pair(self.p, self.q, _usual_ends)
        self._hinge = Hinge(atlas.family, self.p, self.q)
        self._tilts = np.linspace(min(-SWING, tilt), max(SWING, tilt), 21)
        # If Q is near P, a shorter leg keeps the two legs in proportion.
        longest = _LEGS.get(atlas.key, 1.0)
        self._usual = usual = np.copysign(min(abs(longest), 2.5 * self._hinge.speed or np.inf), longest)
        if self.leg is None:
            self.leg = self._hinge.fitting(usual, self._tilts)
        with blame("leg"):
            self._still = triangle = self._hinge.checked(self.leg, tilt, atlas.checked)

        self.has_first_leg = not np.array_equal(self.p, self.q)
        self.has_corner = self.has_first_leg and self.leg != 0
        self.has_leftover = self.has_corner and tilt != 0
        self._still_view = self._view([triangle])

    def report(self) -> Report:
        return {
            "r": (self._still.r, "R, where the e-leg ends"),
            "kl_pq": (self._still.first, "the divergence from P to Q"),
            "kl_qr": (self._still.second, "the divergence from Q to R"),
            "kl_pr": (self._still.direct, "the divergence from P to R"),
            "leftover": (self._still.leftover, "how far the last exceeds the sum of the other two"),
        }

    @cached_property
    def sweeps(self) -> Sweeps:
        dual_hinge = Hinge(self.atlas.family, self.p, self.q, dual=True)
        leg = self._hinge.fitting(self.leg or self._usual, self._tilts)
        swept = [self._still, *(self._hinge.triangle(leg, tilt) for tilt in (*self._tilts[::5], 0))]
        dual_leg = _dual_leg(dual_hinge, leg, self._view(swept))
        mirrored = dual_hinge.triangle(dual_leg, 0)
        view = self._view([*swept, mirrored])
        symmetry = _likest(view, swept[-1])
        return Sweeps(leg, dual_leg, dual_hinge, view, _tallest(swept), _tallest([mirrored]), symmetry)

    def _view(self, triangles: list[Triangle]) -> View:
        plot = Plot(self.atlas)
        for each in triangles:
            plot.geodesic(self.p, self.q, each.kinds[0])
            plot.geodesic(self.q, each.r, each.kinds[1])
        self.atlas.family.require_convex(family_points(self.atlas, list(plot.items.values())))
        return plot.view(self.atlas.home, margin=0.2)

    def diagram(
        self, leg: float, tilt: float, walked: float, dual: float, school_tilt: float = 0, settled: float = 0
    ) -> Diagram:
        """`walked` takes a ring along the legs, from 0 at P to 2 at R. With `dual` the legs change kinds.
        `school_tilt` tilts the plane's triangle. With `settled`, the bars are scaled for this one alone."""
        sweeps = self.sweeps
        triangle = (sweeps.dual_hinge if dual else self._hinge).triangle(leg, tilt)
        tallest = _tallest([triangle]) if settled else sweeps.dual_tallest if dual else sweeps.tallest
        readouts = {
            "leftover": readout(triangle.leftover, tallest, signed=True),
            "angle": rf"\num{{{90 + tilt:.0f}}}\!^\circ",
        }
        panels = self._panels(sweeps.view, triangle, tallest)
        marks = panels["chart"].marks
        marks.update(_walker(self.atlas, triangle, walked).marks(sweeps.view))
        if isinstance(label := marks.get("direct.label"), Label):  # a sweep may leave it no room
            marks["direct.label"] = replace(label, optional=True)
        return Diagram(_school(school_tilt, sweeps.symmetry) | panels, readouts)

    def _panels(self, view: View, triangle: Triangle, tallest: float) -> dict[str, Panel]:
        pairs = ("PQ", "QR", "PR") if triangle.kinds[0] == "m" else ("QP", "RQ", "RP")
        names = [self.atlas.divergence(*pair) for pair in pairs]
        return {
            "chart": view.panel(_legs(self.atlas, view, triangle, names[2])),
            "bars": stacked_bars("divergences", triangle, names, tallest),
        }

    def figure(self) -> Diagram:
        first, second, direct = (self.atlas.divergence(*pair) for pair in ("PQ", "QR", "PR"))
        p, q, r = written_point(self.p), written_point(self.q), written_point(self.values["r"], 3)
        footer = [
            *self.atlas.footnotes,
            rf"$P = {p},\ Q = {q},\ R = {r}$",
            f"${direct} = {first} + {second}" + (r" + \mathrm{leftover}$" if self.has_leftover else "$"),
            *([rf"angle at $Q$: ${written(90 + self.tilt)}^\circ$"] if self.has_leftover else []),
        ]
        panels = self._panels(self._still_view, self._still, _tallest([self._still]))
        return Diagram(panels).for_print(*panels, footer=footer)

    def caption(self) -> str:
        first, second, direct = (self.atlas.divergence(*pair) for pair in ("PQ", "QR", "PR"))
        m_leg, e_leg = "the m-geodesic (dashed) from $P$ to $Q$", "the e-geodesic (solid) from $Q$ to $R$"
        if self.has_corner:
            angle = in_degrees(90 + self.tilt) if self.tilt else "a right angle"
            legs = f"{m_leg} meets {e_leg} at {angle} in the Fisher metric; a thin line closes the triangle"
        elif self.has_first_leg:
            legs = f"$R$ is $Q$, so there is no corner, only {m_leg}"
        else:
            legs = f"$P$ is $Q$, so there is no corner, only {e_leg}" if self.leg else "$P = Q = R$"
        outcome = (
            "the hatched leftover is the difference" if self.has_leftover else "the two heights are equal"
        )
        return (
            f"In the first panel, {legs}. "
            f"The second stacks ${first}$ and ${second}$ beside ${direct}$; {outcome}."
        )


def _usual_ends(atlas: Atlas) -> Points:
    return _ENDS.get(atlas.key) or sample_points(atlas).oblique


def _dual_leg(hinge: Hinge, leg: float, view: View) -> float:
    """A long leg that stays near the view, and whose rounded readouts add up as the exact ones do."""

    def faults(each: float) -> tuple[float, int]:
        triangle = hinge.triangle(each, 0)
        astray = np.abs((view.at(triangle.r) - view.origin) / view.size - 0.5).max()
        first, second, direct = (round(1e3 * kl) for kl in (triangle.first, triangle.second, triangle.direct))
        return max(astray, 0.6), abs(first + second - direct)

    return min(hinge.fitting(leg, np.zeros(1)) * np.linspace(1, 0.3, 29), key=faults)


def _likest(view: View, triangle: Triangle) -> int:
    school = _SCHOOL.triangle(3, 0)
    corners = view.at(np.array([triangle.p, triangle.q, triangle.r])) / view.size
    likeness = (corners - corners.mean(axis=0)).T @ np.array([school.p, school.q, school.r])
    return int(np.argmax([(likeness * each).sum() for each in _SYMMETRIES]))


def _tallest(triangles: list[Triangle]) -> float:
    return max(each.height for each in triangles) or 1.0


@memoize
def _first_leg(atlas: Atlas, p: tuple[float, ...], q: tuple[float, ...], kind: Kind) -> Plot:
    plot = Plot(atlas)
    plot.geodesic(p, q, kind, f"{kind}-geodesic", name="first")
    return plot


def _walker(atlas: Atlas, triangle: Triangle, walked: float) -> Plot:
    plot, leg = Plot(atlas), int(walked > 1)
    start, end = (triangle.p, triangle.q, triangle.r)[leg : leg + 2]
    plot.point(
        atlas.family.geodesic(start, end, walked - leg, triangle.kinds[leg]), name="walker", shape="ring"
    )
    return plot


def _legs(atlas: Atlas, view: View, triangle: Triangle, direct: str) -> Marks:
    first, second = triangle.kinds
    plot = _first_leg(atlas, tuple(triangle.p), tuple(triangle.q), first).copy()
    plot.geodesic(triangle.q, triangle.r, second, f"{second}-geodesic", name="second")
    if triangle.is_right:
        plot.right_angle(triangle.q, "first", "second", name="corner")
    marks = named_points(atlas, P=triangle.p, Q=triangle.q, R=triangle.r).marks(view, plot)
    if triangle.first > 0 < triangle.second:
        ends = view.at(np.array([triangle.p, triangle.r]))
        outward = view.bearing(view.at(triangle.q), ends.mean(axis=0))
        marks["direct"] = Polyline(ends, role="gap", weight="thin")
        marks["direct.label"] = Label(f"${direct}$", along(*ends)[:3], "gap", outward)
    return marks


@memoize
def _school(tilt: float, symmetry: int) -> dict[str, Panel]:
    triangle = _SCHOOL.triangle(3, tilt)
    squares = (r"\frac{1}{2}PQ^2", r"\frac{1}{2}QR^2", r"\frac{1}{2}PR^2")
    return {
        "plane": _SCHOOL_VIEW.panel(_squares(triangle, _SYMMETRIES[symmetry])),
        "areas": stacked_bars("half the areas", triangle, squares, _SCHOOL.triangle(3, SCHOOL_SWING).direct),
    }


def _squares(triangle: Triangle, symmetry: Array) -> Marks:
    """The school picture: a square on each side."""
    p, q, r = (np.array([triangle.p, triangle.q, triangle.r]) - _SCHOOL_CENTRE) @ symmetry.T
    plot = named_points(atlas_of("euclidean"), P=p, Q=q, R=r)
    if triangle.is_right:
        plot.right_angle(q, p - q, r - q, name="sides.corner")
    marks = plot.marks(_SCHOOL_VIEW)
    sides: dict[Role, tuple[Array, Array]] = {"m": (q, p), "e": (r, q), "gap": (p, r)}
    for role, (start, end) in sides.items():
        outward = (end - start)[::-1] * (1, -1) * np.linalg.det(symmetry)
        square = [start, end, end + outward, start + outward, start]
        marks[f"squares.{role}"] = Region(Polyline(square, role=role, weight="thin"))
        marks[f"sides.{role}"] = Polyline(
            [start, end] if role == "gap" else [end, start], role=role
        )  # as the legs run
        length = f"${brief(float(np.hypot(*outward)), 3)}$"
        marks[f"sides.{role}.label"] = Label(length, (start + end) / 2, role, bearing(outward))
    return within("school", marks)
