"""Geodesic balls of one radius among Gaussians, in the plane and in the triangle."""

from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from duallyflat.diagrams.components.graphs import graph
from duallyflat.diagrams.core.diagram import Axis, Diagram, Panel, framing
from duallyflat.diagrams.core.formatting import readout, written
from duallyflat.diagrams.core.marks import ABOVE, Label, Marks, Point, Shape, xy
from duallyflat.diagrams.core.parameters import number
from duallyflat.diagrams.core.topic import Report, Topic, memoize
from duallyflat.diagrams.topics.curvature_volume import balls
from duallyflat.diagrams.topics.curvature_volume.balls import LARGEST, WORLDS
from duallyflat.geometry.curved import ball_ratio, ball_series
from duallyflat.geometry.numerics.arrays import floats

FAR = 6.0  # a radius at which the series has plainly failed
_SAMPLED = np.arange(1, 9) / 8  # the radii at which the series is marked
_SIDES = {"gaussian": 135, "plane": ABOVE, "simplex": 235}
_MARKERS: dict[str, Shape] = {"gaussian": "square", "plane": "circle", "simplex": "triangle"}


class CurvatureVolume(Topic):
    video_title = "Curvature and volume"
    radius: float = number(
        1.0, "r, the Fisher–Rao radius of balls that fit in the triangle", limits=(0.01, LARGEST), symbol="r"
    )

    def setup(self) -> None:
        self.reach = min(LARGEST, 2 * self.radius)
        """The largest radius that the picture has room for."""

    def report(self) -> Report:
        r, (gaussian, simplex) = self.radius, (WORLDS[key].shape.curvature for key in ("gaussian", "simplex"))
        return {
            "ratio_gaussian": (ball_ratio(gaussian, r), "the area of a ball of Gaussians, over πr²"),
            "ratio_simplex": (ball_ratio(simplex, r), "the area of a ball in the triangle, over πr²"),
            "series_gaussian": (ball_series(gaussian, r), "1 − Rr²/24, for the scalar curvature R = −1"),
            "series_simplex": (ball_series(simplex, r), "1 − Rr²/24, for R = 1/2"),
        }

    def diagram(
        self,
        radius: float,
        reach: float,
        span: float,
        charted: float = 0,
        turn: float = 0,
        laid: float = 0,
        cut: float = 0,
    ) -> Diagram:
        """The surfaces have room for the radius `reach`, and the graph for `span`. In the charts the radius
        is `charted`. `turn` turns the camera. Balls that are `cut` are `laid` flat by that share."""
        panels = {"ratios": self._ratios_panel(radius, span)}
        readouts = {"radius": readout(radius, 1), "charted": readout(charted, 1)}
        for key, world in WORLDS.items():
            panels[key] = balls.surface_panel(key, min(radius, reach), reach, turn, laid, cut)
            panels[f"{key}-chart"] = balls.chart_panel(key, charted)
            readouts[key] = self._ratio(ball_ratio(world.shape.curvature, radius))
            readouts[f"{key}_series"] = self._ratio(ball_series(world.shape.curvature, radius))
        return Diagram(panels, readouts)

    def _ratio(self, value: ArrayLike) -> str:
        """With enough decimals to tell the given ball from a flat one."""
        return rf"\num{{{floats(value):.{4 if self.radius >= 0.2 else 7}f}}}"

    @memoize
    def _ratios(self, span: float) -> tuple[Marks, Axis]:
        marks: Marks = {}
        for key, world in WORLDS.items():
            curvature, end = world.shape.curvature, min(span, LARGEST) if key == "simplex" else span
            exact = replace(graph(partial(ball_ratio, curvature), (0, end), "fisher"), dash="solid")
            anchors, text = exact.trace(end * np.array([0.92, 0.8, 0.7, 0.55])), f"$R = {written(curvature)}$"
            marks[f"exact.{key}"] = exact
            marks[f"exact.{key}.label"] = Label(text, anchors, "fisher", _SIDES[key], "tick")
            if curvature:
                radii = span * _SAMPLED[span * _SAMPLED <= end]
                series = xy(radii, ball_series(curvature, radii))
                marks[f"series.{key}"] = Point(series, role="cross", small=True, hollow=True)
            if curvature < 0:
                name = "$1 - Rr^2/24$"
                marks["series.label"] = Label(name, series[[3, 2, 4]], "cross", 120, "tick", pointed=True)
                marks["outgrown"] = Label("series", series[-2], "cross", 300)
        excess = float(ball_ratio(-1, span)) - 1
        # Ticks very near 1 are written as offsets, from the axis's name.
        name = r"\mathrm{ratio}" if span < 0.5 else ""
        return marks, Axis(framing(max(1 - 0.8 * excess, 0.6), 1 + excess, margin=0.05), name)

    @memoize
    def _ratios_panel(self, radius: float, span: float) -> Panel:
        marks, y = self._ratios(span)
        now = {
            f"now.{key}": Point(xy(radius, ball_ratio(world.shape.curvature, radius)), _MARKERS[key])
            for key, world in WORLDS.items()
            if key != "simplex" or radius <= LARGEST
        }
        x = Axis((0, 1.04 * span), r"\mathrm{radius}\ r")
        return Panel(r"area over $\pi r^2$", x, y, marks | now, shifts=True)

    def figure(self) -> Diagram:
        ratios = replace(self._ratios_panel(self.radius, self.reach), aspect=1.2)
        panels = {"balls": balls.printed_panel(self.radius), "ratios": ratios}
        areas = [
            rf"{world.name}: ${self._ratio(self.values[f'ratio_{key}'])}\,\pi r^2$"
            for key, world in WORLDS.items()
            if world.shape.curvature
        ]
        return Diagram(panels).for_print(*panels, without=["simplex.surface.sides", "outgrown"], footer=areas)

    def caption(self) -> str:
        return (
            "Geodesic balls of radius $r$ among Gaussians, in the plane and on three outcomes, with scalar "
            "curvature $R$. Lengths on the surfaces are Fisher–Rao lengths. Below each ball, its circles are "
            "laid flat at their true lengths, so that it may overlap itself or leave a gap. The graph gives "
            r"the exact area over $\pi r^2$ (lines) and the series $1 - Rr^2/(6(n + 2))$ for dimension "
            "$n = 2$ (small circles)."
        )
