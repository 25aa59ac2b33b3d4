"""The critical points of the divergence from a point P along a curved subfamily S."""

from abc import ABC, abstractmethod
from dataclasses import replace
from functools import cached_property

import numpy as np

from duallyflat.diagrams.atlases import atlas_of
from duallyflat.diagrams.components.directions import bearing, unit_vector
from duallyflat.diagrams.components.feet import angle_readout, coincide
from duallyflat.diagrams.components.graphs import graph
from duallyflat.diagrams.components.paths import Kind
from duallyflat.diagrams.components.tosses import BINOMIALS, MODEL, OUTCOMES, arch, with_true_angles
from duallyflat.diagrams.components.views import FLAT_PLANE, View
from duallyflat.diagrams.core.diagram import Axis, Diagram, Interval, Panel, at_aspect, framing, within
from duallyflat.diagrams.core.formatting import readout, remark, stated
from duallyflat.diagrams.core.marks import ABOVE, BELOW, Curve, Label, Marks, Point, Shape, even_knots, xy
from duallyflat.diagrams.core.parameters import choice, numbers
from duallyflat.diagrams.core.topic import Report, Topic, memoize
from duallyflat.diagrams.plot import Plot
from duallyflat.errors import BadInput, blame
from duallyflat.geometry import Arc, Array, CriticalPoint, Euclidean, Family
from duallyflat.geometry.coins import TOSSES, heads
from duallyflat.geometry.core.projection import divergence

_PLANE = Euclidean(2)
_DEFAULTS = {"binomial": (0.47, 0.08, 0.45), "circle": (0.35, 0.2)}
_WITH_ONE_FOOT = (0.44, 0.13, 0.43)
_RAREST, _NEAREST, _FARTHEST = 1e-12, 1e-6, 10
_SHAPES: dict[str, Shape] = {"minimum": "square", "maximum": "triangle", "inflection": "circle"}
_SHORT_NAMES = {"minimum": "min", "maximum": "max", "inflection": "inflection"}


class Profile(ABC):
    """The divergence from P along a curve S, and its critical points. A place is a value of S's parameter."""

    family: Family
    kind: Kind
    measure: str  # the divergence, as mathematics
    axis: Axis
    slide: Interval  # the places between which R moves
    outline: Marks  # S itself

    def __init__(self, p: Array, view: View, critical: list[CriticalPoint]) -> None:
        self.p, self.view, self.critical = p, view, critical

    @abstractmethod
    def at(self, place: Array) -> Array: ...

    @abstractmethod
    def tangent(self, r: Array) -> Array: ...

    def height(self, place: Array) -> Array:
        return divergence(self.family, self.p, self.at(place), self.kind)

    def with_nature(self, nature: str) -> list[CriticalPoint]:
        return [each for each in self.critical if each.nature == nature]

    @property
    def holds_p(self) -> bool:
        """Whether P is on S. It is then its own nearest point, with no perpendicular to reach it by."""
        return any(coincide(self.family, self.p, each.point) for each in self.critical)

    @cached_property
    def limits(self) -> Interval:
        heights = self.height(even_knots(*self.slide))
        return framing(heights, [each.divergence for each in self.critical], margin=0.4)

    @cached_property
    def feet(self) -> Marks:
        plot = Plot(atlas_of(self.family))
        plot.point(self.p, "$P$", name="P")
        for index, foot in enumerate(self.critical):
            name, at = f"feet.{index}", foot.point
            plot.point(at, name=f"{name}.point", shape=_SHAPES[foot.nature])
            plot.geodesic(self.p, at, self.kind, name=f"{name}.leg")
            plot.right_angle(at, f"{name}.leg", self.tangent(at), name=f"{name}.corner")
        return plot.marks(self.view)

    @cached_property
    def graph(self) -> Marks:
        marks: Marks = {"graph": graph(self.height, self.slide, "gap")}
        for index, foot in enumerate(self.critical):
            spot, side = xy(foot.parameter, foot.divergence), BELOW if foot.nature == "minimum" else ABOVE
            marks[f"feet.{index}.level"] = Point(spot, _SHAPES[foot.nature])
            text = f"{_SHORT_NAMES[foot.nature]}\n${readout(foot.divergence, self.limits[1])}$"
            marks[f"feet.{index}.level.label"] = Label(text, spot, side=side)
        return marks

    def panel(self, marks: Marks, limits: Interval) -> Panel:
        return Panel(rf"\gap{{${self.measure}$}} along $S$", self.axis, Axis(limits), marks)

    @memoize
    def with_r_at(self, place: float) -> tuple[Marks, Marks, dict[str, str]]:
        """With R at a place on S: its marks on the chart and on the graph, and its readouts."""
        exact = {each.parameter: each.point for each in self.critical}
        r = exact[place] if place in exact else self.at(np.asarray(place))
        height = float(divergence(self.family, self.p, r, self.kind))
        plot = Plot(atlas_of(self.family))
        plot.point(r, "$R$", name="R", shape="ring")
        plot.geodesic(self.p, r, self.kind, name="R.tether")
        readouts = {
            "height": readout(height, self.limits[1]),
            "angle": angle_readout(self.family, self.p, r, self.tangent(r), self.kind),
        }
        return plot.marks(self.view), {"R": Point(xy(place, height), "ring")}, readouts


class Circle(Profile):
    """The unit circle, with places in degrees."""

    family, kind, measure = _PLANE, "e", r"\frac{1}{2}PR^2"

    def __init__(self, p: Array) -> None:
        if not _NEAREST <= np.hypot(*p) <= _FARTHEST:
            raise BadInput(
                f"its distance from the centre must be from {_NEAREST:g} to {_FARTHEST:g}; "
                "at the centre, every point of the circle is critical"
            )
        start = bearing(p) - 90
        self.slide = (start, start + 360)
        ticks = tuple((at, rf"$\num{{{at}}}^\circ$") for at in range(-360, 541, 90) if 0 <= at - start <= 360)
        self.axis = Axis(framing(self.slide, margin=0.04), r"\mathrm{direction\ of}\ R", ticks)
        x, y = (framing([-1, 1, each], margin=0.14) for each in p)
        circle = Arc(_PLANE, self.at, self.slide, closed=True, tangent=self.tangent)
        view = View(FLAT_PLANE, *at_aspect(x, y, 1.2), 1.2)
        super().__init__(p, view, circle.critical_points(p, self.kind))
        anchors = self.at(start + np.array([180, 0, 150, 30]))
        self.outline = {
            # It runs clockwise from the bottom, as the arch does, so that it can open out into that.
            "model": Curve(lambda turned: self.at(270 - turned), even_knots(0, 360), role="muted"),
            "model.label": Label("$S$", anchors, "muted", start + 180, "name"),
        }

    def at(self, place: Array) -> Array:
        return unit_vector(place)

    def tangent(self, r: Array) -> Array:
        return xy(-r[..., 1], r[..., 0])


class Arch(Profile):
    """The binomials, with the chance of heads as the place."""

    family, axis = TOSSES, Axis((-0.05, 1.05), r"u\ \mathrm{of}\ R")

    def __init__(self, p: Array, view: View, kind: Kind) -> None:
        if p.min() < _RAREST:
            raise BadInput(f"a probability of {p.min():g} is too small to draw; the limit is {_RAREST:g}")
        self.kind, self.measure = kind, r"\mathrm{KL}[R:P]" if kind == "e" else r"\mathrm{KL}[P:R]"
        critical = [replace(c, parameter=float(heads(c.point))) for c in BINOMIALS.critical_points(p, kind)]
        # KL[P:R] is infinite at both ends, and KL[R:P] is not.
        short = min(0.1 if kind == "m" else 1e-3, critical[0].parameter / 2, (1 - critical[-1].parameter) / 2)
        self.slide = (short, 1 - short)
        super().__init__(p, view, critical)
        self.outline = arch(view, "$S$")

    def at(self, place: Array) -> Array:
        return BINOMIALS(place)

    def tangent(self, r: Array) -> Array:
        return BINOMIALS.tangent(r)


class CriticalPoints(Topic):
    video_title = "A right angle is not enough"
    p: Array = numbers(
        None,
        "P: the chances of 0, 1 and 2 heads in two tosses, or for the circle x and y",
        components=lambda topic: ("x", "y") if topic.subfamily == "circle" else ("p_0", "p_1", "p_2"),
        total=lambda topic: None if topic.subfamily == "circle" else 1,
        symbol="P",
    )
    subfamily: str = choice(
        None, "S: binomial, measured by KL[R:P], or circle, the unit circle in the plane", list(_DEFAULTS)
    )

    def setup(self) -> None:
        if self.subfamily is None:
            self.subfamily = "circle" if self.p is not None and len(self.p) == 2 else "binomial"
        points = _DEFAULTS | ({} if self.p is None else {self.subfamily: self.p})
        with blame("p"):
            self.circle = Circle(_PLANE.validate(points["circle"]))
            tosses = TOSSES.validate(points["binomial"])
            self.arch = Arch(tosses, with_true_angles(tosses), "e")
        self.chosen = self.circle if self.subfamily == "circle" else self.arch
        self.p = self.chosen.p

    def report(self) -> Report:
        report: Report = {}
        for name, nature in (("minima", "minimum"), ("maxima", "maximum")):
            found = self.chosen.with_nature(nature)
            report[name] = np.array([each.point for each in found]), f"the points of S at local {name}"
            report[f"divergences_at_{name}"] = [each.divergence for each in found], "the divergence at each"
        return report

    @cached_property
    def reverse(self) -> Arch:
        return Arch(self.arch.p, self.arch.view, "m")

    @memoize
    def _moved(self, share: float) -> Arch:
        """With P moved by this share of the way to a point that has a different number of feet."""
        goal = _WITH_ONE_FOOT if len(self.arch.critical) > 1 else _DEFAULTS["binomial"]
        p = TOSSES.geodesic(self.arch.p, goal, share, "m")
        return Arch(p, self.arch.view, "e") if share else self.arch

    @cached_property
    def _room_to_move(self) -> Interval:
        return framing(self.arch.limits, self._moved(1).limits, margin=0)

    def diagram(
        self, circle: float, arch: float, reverse: float, moved: float = 0, room: float = 0
    ) -> Diagram:
        """R's place on the `circle`, on the `arch`, and on the arch under the `reverse` divergence.

        `moved`, from 0 to 1, moves P, and `room` first extends the graph's limits to allow for that.
        """
        low, high = np.add(np.multiply(1 - room, self.arch.limits), np.multiply(room, self._room_to_move))
        charts, panels = {}, {}
        readouts: dict[str, str] = {}
        for name, profile, place, limits in (
            ("circle", self.circle, circle, self.circle.limits),
            ("arch", self.arch, arch, (low, high)),
            ("reverse", self.reverse, reverse, self.reverse.limits),
        ):
            on_chart, on_graph, texts = profile.with_r_at(place)
            shown = self._moved(moved) if profile is self.arch else profile
            charts[name] = within(name, shown.feet | on_chart)
            panels[name] = shown.panel(within(name, shown.graph | on_graph), limits)
            readouts |= {f"{name}_{key}": text for key, text in texts.items()}
        panels["plane"] = self.circle.view.panel(charts["circle"] | self.circle.outline)
        panels["triangle"] = self.arch.view.panel(charts["arch"] | charts["reverse"] | self.arch.outline)
        return Diagram(panels, readouts)

    def figure(self) -> Diagram:
        chosen, is_circle = self.chosen, self.subfamily == "circle"
        panels = {
            "chart": chosen.view.panel(chosen.feet | chosen.outline),
            "profile": chosen.panel(chosen.graph, chosen.limits),
        }
        footer = ["$S$ is the unit circle"] if is_circle else [OUTCOMES, f"$S$ is ${MODEL}$"]
        return Diagram(panels).for_print("chart", "profile", footer=[*footer, stated(P=chosen.p)])

    def caption(self) -> str:
        chosen = self.chosen
        line, metric = ("segment", "") if chosen is self.circle else ("e-geodesic", " in the Fisher metric")
        chart = r"It projects $\sqrt{p}$ stereographically, which keeps angles. " if metric else ""
        angle = f"the curve $S$ at a right angle{metric}"
        level = "in the second, the divergence of $R$ along $S$ is level"
        if len(chosen.critical) - chosen.holds_p == 0:
            return (
                f"The first panel has $P$ on the curve $S$. {chart}"
                f"$P$ itself (square) is the only point at which, {level}: a minimum of zero."
            )
        if len(chosen.critical) - chosen.holds_p == 1:
            nature = chosen.critical[-1].nature
            return (
                f"The first panel has the one {line} from $P$ that meets {angle}. {chart}"
                f"Its foot ({_SHAPES[nature]}) is a point at which, {level}: a {nature}."
            ) + remark((chosen.holds_p, "The minimum (square) is $P$ itself, which is on $S$."))
        return (
            f"The first panel has all the {line}s from $P$ that meet {angle}. {chart}"
            f"Their feet are the points at which, {level}: squares mark minima, and triangles maxima."
        ) + remark((bool(chosen.with_nature("inflection")), "A circle marks an inflection."))
