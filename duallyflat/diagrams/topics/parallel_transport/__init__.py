"""Two vectors carried from P to Q by the e-connection and the m-connection."""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from duallyflat.diagrams.atlases import FamilyTopic, family_point
from duallyflat.diagrams.atlases.atlas import Atlas
from duallyflat.diagrams.atlases.sample_points import sample_points
from duallyflat.diagrams.components.graphs import named_graph
from duallyflat.diagrams.components.views import ChartDisplay, View, close_up, zoom
from duallyflat.diagrams.core.diagram import Axis, Diagram, Panel, framing
from duallyflat.diagrams.core.formatting import in_degrees, readout, remark, stated
from duallyflat.diagrams.core.marks import Dash, Marks, Point, xy
from duallyflat.diagrams.core.parameters import Points, number
from duallyflat.diagrams.core.themes import Role
from duallyflat.diagrams.core.topic import Report, memoize
from duallyflat.diagrams.plot import Plot
from duallyflat.diagrams.plot.named import named_points
from duallyflat.diagrams.plot.plot import Options
from duallyflat.diagrams.topics.parallel_transport.journeys import PAIRS, Journey, Rules
from duallyflat.errors import blame
from duallyflat.geometry import Array

PRODUCT = r"\langle u, v\rangle"

# The default P and Q.
_ENDS = {
    "gaussian": ((0, 1), (0.8, 1)),
    "categorical": ((0.6, 0.2, 0.2), (0.2, 0.6, 0.2)),
    "gamma": ((4, 3), (6, 3)),
    "beta": ((3, 5), (5, 5)),
    "positive-measures": ((0.5, 3), (4, 1)),
}
_DASHES: dict[Role, Dash] = {"e": "solid", "m": "dashed"}
_GRAPHS: tuple[tuple[str, str, Role], ...] = (
    ("mixed", "one by each", "ink"),
    ("e", "both by e", "e"),
    ("m", "both by m", "m"),
)
_TIMES = np.linspace(0, 1, 33)
# When a vector leaves a copy of itself. A bounded chart has room for the first copy only.
_STOPS = np.array([0, 0.5])


class Sheet(NamedTuple):
    """A chart, the vectors that it shows, and the length at which it draws a unit vector."""

    view: View
    names: str
    scale: float


class ParallelTransport(FamilyTopic):
    p: Array = family_point("where the two unit vectors u and v start")
    q: Array = family_point("where they are carried to")
    heading: float = number(
        55, "degrees from the direction of travel to u, in the Fisher metric at P", (-360, 360), wraps=True
    )
    angle: float = number(60, "degrees on from u to v", (-360, 360), wraps=True)

    def setup(self) -> None:
        atlas = self.atlas
        self.p, self.q = atlas.pair(self.p, self.q, _usual_ends)
        self.apart = not np.array_equal(self.p, self.q)
        with blame("q"):
            self._trip = Journey(atlas, self.p, self.q, self.heading, self.angle)

    def report(self) -> Report:
        mixed, both_e, both_m = (self._trip.product(self.q, pair) for pair in PAIRS)
        return {
            "inner_start": (self._trip.product(self.p, PAIRS[0]), "the inner product of u and v at P"),
            "inner_end": (mixed, "the same at Q, with one carried by each rule"),
            "inner_end_e": (both_e, "the same at Q, with both carried by the e-rule"),
            "inner_end_m": (both_m, "the same at Q, with both carried by the m-rule"),
            "u": (self._trip.u, "the first vector at P"),
            "v": (self._trip.v, "the second vector at P"),
        }

    def _sheet(self, display: ChartDisplay, names: str, *, swept: bool = False) -> Sheet:
        """A frame for the route and its arrows. A `swept` one holds all pairs of rules, and the detour."""
        points = np.vstack([self._trip.route(_TIMES[::4], detour) for detour in range(1 + swept)])
        arrows = [
            arrow
            for rules in (PAIRS if swept else PAIRS[:1])
            for name, vectors in zip("uv", self._trip.carried(points, rules), strict=True)
            for arrow in zip(points, vectors, strict=True)
            if name in names
        ]
        plot = Plot(self.atlas)
        route = plot.view(display, points, margin=0)
        # The route sets the size of the picture, which neither an arrow nor the unit ellipse may outgrow.
        steps, rim = np.array([route.push(*each) for each in arrows]), self.atlas.directions(self.p)
        longest = np.hypot(*(np.vstack([steps, 2 * route.push(self.p, rim)]) / route.size).T).max()
        scale = (0.55 if route.display.whole else 0.87) / longest
        tails = route.at(np.array([at for at, _ in arrows]))
        while route.display.whole and not route.shows(tails + scale * steps).all():
            scale *= 0.9
        for at, vector in arrows:
            plot.arrow(at, scale * vector)
        plot.ellipse(self.p, 0.15 * scale)
        return Sheet(plot.view(route.display, stretched=True), names, scale)

    @cached_property
    def _swept(self) -> dict[str, Sheet]:
        """The home chart with both vectors, and each other flat chart with the one that it keeps rigid."""
        atlas = self.atlas
        sheets = {"home": self._sheet(atlas.home, "uv", swept=True)}
        for display, name in ((atlas.natural, "u"), (atlas.expectation, "v")):
            if display is not atlas.home:
                sheets[display.key] = self._sheet(display, name)
        return sheets

    def panels_for(self, display: ChartDisplay) -> list[str]:
        """The home chart, and beside it a flat chart if that is another."""
        return ["home"] if display is self.atlas.home else ["home", display.key]

    @cached_property
    def _unit(self) -> Plot:
        """The tips of all unit vectors at P."""
        plot = Plot(self.atlas)
        plot.ellipse(self.p, self._swept["home"].scale, name="unit")
        return plot

    @cached_property
    def _approach(self) -> tuple[View, View]:
        """The home chart, and a close-up of the unit vectors at P."""
        view = self._swept["home"].view
        return view, close_up(view, self._unit.items["unit"].overhang(view.display), 0.15)

    def diagram(
        self, close: float, angle: float, time: float, pair: float, detour: float, graphed: float
    ) -> Diagram:
        """`close` zooms in on P, where the vectors start `angle` apart. They have come the share `time` of
        the way by the rules PAIRS[pair], and `detour` bows their route. `graphed` counts the graphs
        that are already complete."""
        family, rules, point = self.atlas.family, PAIRS[int(pair)], self._trip.route(np.array(time), detour)
        u, v = self._trip.carried(point, rules, angle)
        panels = {key: self._chart(sheet, time, rules, detour, angle) for key, sheet in self._swept.items()}
        unit = self._unit.marks(self._approach[0])
        panels["home"] = zoom(self._approach, close).panel(panels["home"].marks | unit)

        product = family.inner(point, u, v)
        marks: Marks = {"dot": Point(xy(time, product), role=_GRAPHS[int(pair)][2])}
        for index in range(len(PAIRS)):
            marks |= self._graph(index, time if index == pair >= graphed else 1, detour)
        amounts = {"product": product, "u": family.norm(point, u), "v": family.norm(point, v)}
        panels["products"] = self._products(marks)
        return Diagram(panels, {name: _amount(amount) for name, amount in amounts.items()})

    def _chart(self, sheet: Sheet, time: float, rules: Rules, detour: float, angle: float) -> Panel:
        passed = np.flatnonzero(time > _STOPS[: 1 if sheet.view.display.whole else None])
        copies = (self._arrows(sheet, _STOPS[k], rules, detour * k, self.angle, f".copy{k}") for k in passed)
        arrows = self._arrows(sheet, time, rules, detour, angle)
        return self._ground(detour).panel(sheet.view, arrows, *copies)

    @memoize
    def _ground(self, detour: float) -> Plot:
        plot = named_points(self.atlas, P=self.p, Q=self.q)
        plot.curve(lambda t: self._trip.route(t, detour), name="route", role="muted", weight="thin")
        return plot

    @memoize
    def _arrows(
        self, sheet: Sheet, time: float, rules: Rules, detour: float, angle: float, copy: str = ""
    ) -> Plot:
        plot, point = Plot(self.atlas), self._trip.route(np.array(time), detour)
        for name, rule, carried in zip("uv", rules, self._trip.carried(point, rules, angle), strict=True):
            if name in sheet.names:
                look = Options(
                    name=name + copy, role=rule, dash=_DASHES[rule], weight="thin" if copy else "main"
                )
                plot.arrow(point, sheet.scale * carried, "" if copy else f"${name}$", **look)
        return plot

    def _products(self, marks: Marks) -> Panel:
        x = Axis((0, 1.06), r"\mathrm{along\ the\ route}", ((0, "$P$"), (1, "$Q$")))
        return Panel(f"the inner product ${PRODUCT}$", x, self._heights, marks)

    @cached_property
    def _heights(self) -> Axis:
        """A graph that strays far from the start runs off the panel, so as not to flatten the others."""
        start = np.cos(np.radians(self.angle))
        routes = np.array([self._trip.route(_TIMES, bow) for bow in (0, 1)])
        products = np.array([self._trip.product(routes, pair) for pair in PAIRS])
        return Axis(framing(np.clip(products, start - 4, start + 4), least=0.2, margin=0.14))

    def drifts(self, rules: Rules) -> bool:
        """Whether these rules change the inner product on the way, by enough to read."""
        return bool(np.ptp(self._trip.product(self._trip.route(_TIMES), rules)) > 1e-3)

    @memoize
    def _graph(self, pair: int, until: float, detour: float) -> Marks:
        name, text, role = _GRAPHS[pair]

        def product(t: Array) -> Array:
            return self._trip.product(self._trip.route(t, detour), PAIRS[pair])

        return named_graph(f"graph.{name}", text, product, until * _TIMES, self._heights.limits, role)

    def figure(self) -> Diagram:
        panels = {
            "home": self._chart(self._sheet(self.atlas.home, "uv"), 1, PAIRS[0], 0, self.angle),
            "products": self._products(self._graph(0, 1, 0) | self._graph(1, 1, 0) | self._graph(2, 1, 0)),
        }
        inner = {name: _amount(self.values[f"inner_{name}"]) for name in ("start", "end", "end_e", "end_m")}
        footer = [
            *self.atlas.footnotes,
            stated(P=self.p, Q=self.q),
            rf"${PRODUCT} = {inner['start']}$ at $P$, ${inner['end']}$ at $Q$",
            rf"both by e: ${inner['end_e']}$, both by m: ${inner['end_m']}$",
        ]
        return Diagram(panels).for_print(*panels, footer=footer)

    def caption(self) -> str:
        opening = abs(math.remainder(self.angle, 360))
        angle = f"{in_degrees(opening)} apart in the Fisher metric" if opening else "equal at first"
        return (
            f"Two unit vectors at $P$, {angle}, are carried "
            r"to $Q$: $u$ (solid) by the e-rule, which fixes its $\theta$ components, and $v$ (dashed) by "
            r"the m-rule, which fixes its $\eta$ components. The arrows share one scale. The second panel "
            "follows their inner product, and what it would be if one rule carried both."
        ) + remark(
            (not self.apart, "Here $Q$ is $P$, so nothing moves."),
            (not any(map(self.drifts, PAIRS)), "Here neither rule alone changes it enough to see."),
        )


def _usual_ends(atlas: Atlas) -> Points:
    return _ENDS.get(atlas.key) or sample_points(atlas).middle


def _amount(amount: ArrayLike) -> str:
    """Three decimals, however near zero an inner product of unit vectors comes."""
    return readout(amount, max(1, float(np.abs(amount))))
