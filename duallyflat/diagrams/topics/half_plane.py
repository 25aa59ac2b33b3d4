"""The shortest path between two Gaussians, in the Poincaré half-plane."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from duallyflat.diagrams.atlases.gaussian import GaussianAtlas
from duallyflat.diagrams.components.portraits import Member, Portrait
from duallyflat.diagrams.components.views import View, frame
from duallyflat.diagrams.core.diagram import Diagram, Panel
from duallyflat.diagrams.core.formatting import brief, first_digit, readout, stated
from duallyflat.diagrams.core.marks import ABOVE, BELOW, Curve, Marks, Point, Polyline, Region, Weight, xy
from duallyflat.diagrams.core.parameters import numbers
from duallyflat.diagrams.core.topic import Report, Topic, memoize
from duallyflat.diagrams.plot import Plot
from duallyflat.diagrams.plot.named import named_points
from duallyflat.errors import BadInput
from duallyflat.geometry import Array
from duallyflat.geometry.half_plane import CHART, Wiggle, arc, circle, semicircle
from duallyflat.geometry.numerics.arrays import column

ROOTS = r"\sqrt{2\,\mathrm{KL}[P:Q]}", r"\sqrt{2\,\mathrm{KL}[Q:P]}"
WIGGLES = ((1.0, 0.0, 0.0), (-1.0, 0.0, 0.0), (0.0, 0.8, 0.0), (0.0, 0.0, 0.6))  # heights of three waves

_ATLAS = GaussianAtlas()
_FAMILY = _ATLAS.family
_DISPLAY = replace(
    _ATLAS.home,
    chart=CHART,
    family=_FAMILY,
    title="the half-plane",
    axes=("u", r"\sigma"),
    axis_formulas=(r"\mu/\sqrt{2}", ""),
    edge_near=lambda points: CHART(points) * (1, -0.05),
    isotropy=1,
)
_ASPECT = 1.65
_CLOSE = 0.35  # points nearer than this are drawn close up, without the edge σ = 0
_CLOSEST = 1e-9
_SUNK = 0.3  # the share of their widths that a scene leaves P and Q, to part the chord from the geodesic
_MOST_CIRCLES = 120  # on one path; any more would be specks
_TURN = np.linspace(0, 2 * np.pi, 73)
_TIMES = np.linspace(0, 1, 65)


class HalfPlane(Topic):
    video_title = "The hyperbolic half-plane"
    p: Array = numbers(
        (-2, 0.7), "the Gaussian where the paths start, as μ, σ", _ATLAS.coordinates, symbol="P"
    )
    q: Array = numbers((2, 1.5), "where they end", _ATLAS.coordinates, symbol="Q")

    def setup(self) -> None:
        self.p, self.q = _ATLAS.point("p", self.p), _ATLAS.point("q", self.q)
        distance = float(_FAMILY.distance(self.p, self.q))
        least = _CLOSEST * max(1, abs(self.p[0]) / self.p[1] / 100)
        if 0 < distance < least:
            raise BadInput(f"q: it is too near p to draw; make them equal, or at least {least:.0e} apart")

        # Equal points have no path, so a scene starts with Q at a distance, and moves it to P at the end.
        self.apart = distance > 0
        self._far = self.q if self.apart else self.p + self.p[1] * np.array([5, 1])
        self.upright = self._far[0] == self.p[0]
        self._scale = float(_FAMILY.distance(self.p, self._far))
        self._diameter = min(1.0, first_digit(self._scale / 7))
        self._swing = min(0.45, 0.11 * self._scale)

    def report(self) -> Report:
        return {
            "distance": (float(_FAMILY.distance(self.p, self.q)), "the Fisher–Rao distance between P and Q"),
            "chord_length": (arc(self.p, self.q, 0).length, "the Fisher length of the straight chord"),
            "root_kl_pq": (_root_kl(self.p, self.q), "the square root of 2 KL[P:Q]"),
            "root_kl_qp": (_root_kl(self.q, self.p), "the square root of 2 KL[Q:P]"),
        }

    def _ends(self, level: float, reach: float, sunk: float = 0) -> tuple[Array, Array]:
        """P and Q. `level` moves them toward equal widths, and `sunk` toward narrow ones. A `reach` under 1
        moves Q back toward P."""
        p, q = np.array([self.p, self._far]) * (1, _SUNK**sunk)
        if level:
            width, shift = max(np.sqrt(p[1] * q[1]), 0.5 * max(p[1], q[1])), q[0] - p[0]
            shift = np.copysign(max(abs(shift), min(2, self._scale) * width), shift)
            p, q = p + level * (xy(p[0], width) - p), q + level * (xy(p[0] + shift, width) - q)
        return p, q if reach == 1 else _FAMILY.geodesic(p, q, reach, "fisher-rao") if reach else p

    @cached_property
    def can_sink(self) -> bool:
        """Whether narrower bells are in view, and their chord is plainly longer than their geodesic."""
        ends = self._ends(0, 1, sunk=1)
        return self._scale >= _CLOSE and arc(*ends, 0).length > 1.2 * arc(*ends, 1).length

    def _probe(self, rise: float) -> Array:
        """A point that starts at P, and goes straight up to the geodesic's summit, or a little way down."""
        summit = arc(self.p, self._far, 1)(_TIMES)[:, 1].max() / self.p[1]
        return self.p * (1, summit**rise if rise > 0 else np.exp(rise * min(0.5, 0.3 * self._scale)))

    def _view(self, *extra: Array) -> View:
        """A frame for the geodesic and its circles, and the whole semicircle if that is not much larger."""
        p, q, close = self.p, self._far, self._scale < _CLOSE
        rims = circle(arc(p, q, 1)(_TIMES)[:, None], self._diameter / 2, _TURN[::6])
        points = np.vstack([rims.reshape(-1, 2), *extra])
        if (found := semicircle(p, q)) and not close and found[1] < 1.3 * points[:, 1].max():
            centre, radius = found
            points = np.vstack([points, CHART.inverse([(centre - radius, 0), (centre + radius, 0)])])
            points = np.vstack([points, CHART.inverse((centre, radius))])
        return frame(_DISPLAY, points, aspect=_ASPECT, margin=0.17 if close else 0.08, edge=not close)

    @cached_property
    def _swept_view(self) -> View:
        wiggles = (Wiggle(self.p, self._far, self._swing * np.array(each))(_TIMES) for each in WIGGLES)
        probes = (circle(self._probe(rise), self._diameter / 2, _TURN) for rise in (-1, 1))
        return self._view(*wiggles, *probes, arc(*self._ends(1, 1), 1)(_TIMES))

    def diagram(
        self,
        rise: float,
        walked: float,
        bend: float,
        level: float,
        reach: float,
        sunk: float = 0,
        **waves: float,
    ) -> Diagram:
        """`rise` lifts a probe from P. Circles lie along the `walked` share of a path, which `bend` takes
        from the chord to the geodesic. `level`, `reach` and `sunk` move the ends; `waves` are a wiggle's
        heights."""
        view, (p, q), scale = self._swept_view, self._ends(level, reach, sunk), self._scale
        heights = tuple(waves.values())
        marks = self._paths(view, level, reach, sunk) | self._probed(view, rise) | {"field": self._field}
        marks |= self._measured(view, level, reach, bend, walked) | self._wiggled(view, heights)
        panels = {
            "plane": view.panel(marks),
            "distribution": self._distribution(rise),
            "roots": self._roots(level, reach),
        }
        distance = _FAMILY.distance(p, q)
        amounts = {"distance": distance, "wiggle": distance + self._wiggle(heights).excess}
        readouts = {name: readout(amount, scale) for name, amount in amounts.items()}
        # These can be far larger than the distance.
        forward, reverse = map(float, _root_kl(np.array([p, q]), np.array([q, p])))
        larger = {"walked": walked * arc(p, q, bend).length, "pq": forward, "qp": reverse}
        larger["chord"] = arc(p, q, 0).length
        readouts |= {name: readout(amount, max(scale, amount)) for name, amount in larger.items()}
        return Diagram(panels, readouts | {"diameter": brief(self._diameter)})

    @memoize
    def _paths(self, view: View, level: float, reach: float, sunk: float = 0) -> Marks:
        p, q = self._ends(level, reach, sunk)
        plot = named_points(_ATLAS, P=p, Q=q)
        if reach == 0:
            return plot.marks(view)
        plot.geodesic(p, q, "fisher-rao", "geodesic", side=ABOVE)
        plot.path([p, q], "chord", name="chord", role="muted", weight="thin", dots=False, side=BELOW)
        return plot.marks(view) | _semicircle(p, q, view)

    @memoize
    def _measured(self, view: View, level: float, reach: float, bend: float, walked: float) -> Marks:
        """The path that is being bent, and its circles."""
        path = arc(*self._ends(level, reach), bend)
        marks: Marks = {"path": Curve(lambda t: view.at(path(t)), walked * _TIMES)}
        if 0 < walked * path.length < _MOST_CIRCLES * self._diameter:
            # The last circle is as wide as what is left, so the diameters add up to the length.
            edges = np.append(np.arange(0, walked * path.length, self._diameter), walked * path.length)
            centres = path((edges[:-1] + edges[1:]) / 2 / path.length)
            marks["circles"] = Region(_circles(view, centres, np.diff(edges) / 2, "thin"))
        return marks

    @cached_property
    def _field(self) -> Polyline:
        """Rows of equal circles across the view, down to where they would be specks."""
        view, gap = self._swept_view, 1.2 * self._diameter / np.sqrt(2)
        lowest, rows = max(view.y[0], 0.02 * view.size[0] / gap), []
        for width in np.exp(np.arange(np.log(view.y[1]) - gap / 2, np.log(lowest), -gap)):
            count = int(view.size[0] / (gap * width))
            rows.append(xy(np.mean(view.x) + gap * width * (np.arange(count) - (count - 1) / 2), width))
        return _circles(view, CHART.inverse(np.vstack(rows)), self._diameter / 2, "hair")

    @memoize
    def _probed(self, view: View, rise: float) -> Marks:
        probe = self._probe(rise)
        return {
            "probe.circle": Region(_circles(view, probe[None], self._diameter / 2, "thin")),
            "probe": Point(view.at(probe), role="fisher", small=True),
        }

    @cached_property
    def _portrait(self) -> Portrait:
        return _ATLAS.portrait(np.array([self._probe(-1), self._probe(1), self._far]))

    @memoize
    def _distribution(self, rise: float) -> Panel:
        members = {"P": Member(self.p, "muted", "$P$"), "Q": Member(self._far, "muted", "$Q$")}
        members["probe"] = Member(self._probe(rise), "ink", "")
        return self._portrait.panel("the distributions", members)

    @memoize
    def _wiggle(self, heights: tuple[float, ...]) -> Wiggle:
        return Wiggle(self.p, self._far, self._swing * np.array(heights))

    @memoize
    def _wiggled(self, view: View, heights: tuple[float, ...]) -> Marks:
        wiggle = self._wiggle(heights)
        return {"wiggle": Curve(lambda t: view.at(wiggle(t)), _TIMES)}

    @memoize
    def _roots(self, level: float, reach: float) -> Panel:
        """Both orders of √(2 KL) against the distance, for Q at each place on the geodesic."""
        p, q = self._ends(level, reach)
        distance = _FAMILY.distance(p, q)
        dots = Plot(_ATLAS)
        dots.graph_point([distance] * 2, [_root_kl(p, q), _root_kl(q, p)], name="graph.dots", role="gap")
        dots.graph_point(distance, distance, name="graph.dot", role="fisher")
        return self._root_graphs(level).graph_panel(dots)

    @memoize
    def _root_graphs(self, level: float) -> Plot:
        p, q = self._ends(level, 1)
        path, longest = arc(p, q, 1), max(self._scale, float(_FAMILY.distance(*self._ends(1, 1))))
        larger = max(_root_kl(self.p, self._far), _root_kl(self._far, self.p))
        tallest = np.clip(larger, longest, 2.5 * longest)

        def forward(d: Array) -> Array:
            return _root_kl(p, path(d / path.length))

        def reverse(d: Array) -> Array:
            return _root_kl(path(d / path.length), p)

        plot, over = Plot(_ATLAS), (0, path.length)
        plot.axes("along the geodesic", r"$\mathrm{distance}\ d$")
        plot.limits("graph", x=(0, 1.12 * longest), y=(0, 1.15 * tallest))
        plot.graph_curve(reverse, f"${ROOTS[1]}$", over=over, name="graph.qp", role="gap", dash="dashed")
        plot.graph_curve(forward, f"${ROOTS[0]}$", over=over, name="graph.pq", role="gap")
        plot.graph_curve(lambda d: d, "$d$", over=over, name="graph.distance", role="fisher")
        return plot

    def figure(self) -> Diagram:
        view, reach = self._view() if self.apart else self._swept_view, float(self.apart)
        marks = self._paths(view, 0, reach) | self._measured(view, 0, reach, 1, 1)
        if not self.apart:
            marks["field"] = self._field
        panels = {"plane": view.panel(marks), "roots": self._roots(0, reach)}
        shown = {name: readout(value) for name, value in self.values.items()}
        footer = [
            f"${_ATLAS.symbols}$: {stated(P=self.p, Q=self.q)}",
            rf"\fisher{{geodesic $d = {shown['distance']}$}}, chord ${shown['chord_length']}$",
            rf"$\gap{{{ROOTS[0]} = {shown['root_kl_pq']}}}$",
            rf"$\gap{{{ROOTS[1]} = {shown['root_kl_qp']}}}$",
        ]
        return Diagram(panels).for_print(*panels, without=["path"], footer=footer)

    def caption(self) -> str:
        shape = "a vertical line" if self.upright else r"part of a semicircle centred on $\sigma = 0$"
        path = f"geodesic from $P$ to $Q$ (dotted) is {shape}" if self.apart else "geodesic is a single point"
        return (
            f"In the first panel the Fisher–Rao {path}. "
            f"Each whole circle is ${brief(self._diameter)}$ across; all lengths are in the Fisher "
            "metric. The second panel compares the distance $d$ from $P$ with the square root of twice the "
            "divergence, in both orders, along a geodesic."
        )


def _root_kl(p: Array, q: Array) -> Array:
    return np.sqrt(2 * _FAMILY.kl(p, q))


def _circles(view: View, centres: Array, radii: Array | float, weight: Weight) -> Polyline:
    return Polyline(view.at(circle(centres[:, None], column(radii), _TURN)), role="fisher", weight=weight)


def _semicircle(p: Array, q: Array, view: View) -> Marks:
    """The whole geodesic through two points, down to the edge."""
    found = semicircle(p, q)
    if found is None or found[1] > 1e5 * view.size[0]:
        # A circle so large is straight to the eye, and its centre is far out of sight.
        start, step = view.at(p), view.at(q) - view.at(p)
        ends = start + np.array([[-1], [1]]) * step / np.hypot(*step) * view.size.sum()
        ends[:, 1] = np.maximum(ends[:, 1], 0)
        return {"semicircle": Polyline(ends, role="muted", weight="hair")}
    centre, radius = found

    def rim(angle: Array) -> Array:
        return xy(centre - radius * np.cos(angle), radius * np.sin(angle))

    spokes = Polyline([view.at(p), xy(centre, 0), view.at(q)], role="grid", weight="hair", dash="dashed")
    return {
        "semicircle": Curve(rim, np.pi * _TIMES, role="muted", weight="hair"),
        "semicircle.spokes": spokes,
        "semicircle.centre": Point((centre, 0), role="muted", small=True),
    }
