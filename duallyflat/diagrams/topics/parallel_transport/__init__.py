"""Two vectors carried from P to Q by the e-connection and the m-connection."""

import math
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from duallyflat.diagrams.atlases import FamilyTopic, family_point
from duallyflat.diagrams.atlases.sample_points import sample_points
from duallyflat.diagrams.components.views import ChartDisplay, View, close_up, zoom
from duallyflat.diagrams.core.diagram import Diagram, Panel, framing
from duallyflat.diagrams.core.formatting import in_degrees, readout, remark, stated
from duallyflat.diagrams.core.marks import Dash, Marks
from duallyflat.diagrams.core.parameters import number
from duallyflat.diagrams.core.themes import Role
from duallyflat.diagrams.core.topic import Report, memoize
from duallyflat.diagrams.plot import Plot, named_points
from duallyflat.diagrams.plot.naming import Options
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
# Which of u and v each panel shows. A flat chart has the one that it keeps rigid.
_SHOWN = {"home": (0, 1), "natural": (0,), "expectation": (1,)}
_DASHES: dict[Role, Dash] = {"e": "solid", "m": "dashed"}
_GRAPHS: dict[Rules, tuple[str, str, Role]] = {
    ("e", "m"): ("graph.mixed", "one by each", "ink"),
    ("e", "e"): ("graph.e", "both by e", "e"),
    ("m", "m"): ("graph.m", "both by m", "m"),
}
_TIMES = np.linspace(0, 1, 33)


class ParallelTransport(FamilyTopic):
    video_title = "Dual parallel transport"
    p: Array = family_point("where the two unit vectors u and v start", symbol="P")
    q: Array = family_point("where they are carried to", symbol="Q")
    heading: float = number(
        55, "degrees from the direction of travel to u, in the Fisher metric at P", (-360, 360), wraps=True
    )
    angle: float = number(60, "degrees on from u to v", (-360, 360), wraps=True)

    def setup(self) -> None:
        atlas, usual = self.atlas, _ENDS.get(self.atlas.key)
        self.p, self.q = atlas.pair(self.p, self.q, lambda _: usual or sample_points(atlas).middle)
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

    def panels_for(self, display: ChartDisplay) -> list[str]:
        """The home chart, and beside it a flat chart if that is another."""
        return ["home"] if display is self.atlas.home else ["home", display.key]

    def drifts(self, rules: Rules) -> bool:
        """Whether these rules change the inner product on the way, by enough to read."""
        return bool(np.ptp(self._trip.product(self._trip.route(_TIMES), rules)) > 1e-3)

    @memoize
    def _frame(self, key: str, swept: bool) -> tuple[View, float]:
        """A view, and the length of a unit vector in it. A `swept` one holds all rules and the detour."""
        plot, trip = Plot(self.atlas), self._trip
        points = np.vstack([trip.route(_TIMES[::4], detour) for detour in range(1 + swept)])
        carried = [trip.carried(points, rules)[k] for rules in PAIRS[: 1 + 2 * swept] for k in _SHOWN[key]]
        tails, vectors = np.tile(points, (len(carried), 1)), np.vstack(carried)
        route = plot.view(self.atlas.home if key == "home" else self.atlas.display(key), points, margin=0)
        # The route sets the size of the picture, which neither an arrow nor the unit ellipse may outgrow.
        steps, rim = np.array([*map(route.push, tails, vectors)]), self.atlas.directions(self.p)
        longest = np.hypot(*(np.vstack([steps, 2 * route.push(self.p, rim)]) / route.size).T).max()
        scale = (0.55 if route.display.whole else 0.87) / longest
        while route.display.whole and not route.shows(route.at(tails) + scale * steps).all():
            scale *= 0.9
        for tail, vector in zip(tails, vectors, strict=True):
            plot.arrow(tail, scale * vector)
        plot.ellipse(self.p, 0.15 * scale)
        return plot.view(route.display, stretched=True), scale

    @cached_property
    def _unit(self) -> tuple[Marks, tuple[View, ...]]:
        """The tips of all unit vectors at P, and views of the home chart, of that and them, and of them."""
        plot, (view, scale) = Plot(self.atlas), self._frame("home", True)
        plot.ellipse(self.p, scale, name="unit")
        rim = plot.items["unit"].overhang(view.display).reshape(-1, 2)
        both = close_up(view, np.vstack([rim, view.origin, view.origin + view.size]), 0.02)
        return plot.marks(view), (view, view if view.shows(rim).all() else both, close_up(view, rim, 0.15))

    def diagram(
        self, close: float, angle: float, time: float, pair: float, detour: float, graphed: float
    ) -> Diagram:
        """`close` zooms in on P, where the vectors start `angle` apart. They have come the share `time` of
        the way by the rules PAIRS[pair], and `detour` bows their route. `graphed` counts the graphs
        that are already complete."""
        atlas, rules, point = self.atlas, PAIRS[int(pair)], self._trip.route(np.array(time), detour)
        u, v = self._trip.carried(point, rules, angle)
        keys = dict.fromkeys(self.panels_for(atlas.natural) + self.panels_for(atlas.expectation))
        panels = {key: self._chart(key, key == "home", time, rules, detour, angle) for key in keys}
        unit, approach = self._unit
        panels["home"] = zoom(approach, 2 * close).panel(panels["home"].marks | unit)

        dot, product = Plot(atlas), atlas.family.inner(point, u, v)
        dot.graph_point(time, product, name="dot", role=_GRAPHS[rules][2])
        growing = rules if pair >= graphed else None
        graphs = (self._graph(each, time if each == growing else 1, detour) for each in PAIRS)
        amounts = {"product": product, "u": atlas.family.norm(point, u), "v": atlas.family.norm(point, v)}
        readouts = {name: _amount(amount) for name, amount in amounts.items()}
        return Diagram(panels | {"products": self._axes.graph_panel(dot, *graphs)}, readouts)

    def _chart(self, key: str, swept: bool, time: float, rules: Rules, detour: float, angle: float) -> Panel:
        view, scale = self._frame(key, swept)
        arrows = [self._arrows(key, scale, time, rules, detour, angle)]
        # The vectors leave copies of themselves. A bounded chart has room for the first copy only.
        for k in np.flatnonzero(time > np.array([0] if view.display.whole else [0, 0.5])):
            arrows.append(self._arrows(key, scale, k / 2, rules, detour * k, self.angle, f".copy{k}"))
        return self._ground(detour).panel(view, *arrows)

    @memoize
    def _ground(self, detour: float) -> Plot:
        plot = named_points(self.atlas, P=self.p, Q=self.q)
        plot.curve(lambda t: self._trip.route(t, detour), name="route", role="muted", weight="thin")
        return plot

    @memoize
    def _arrows(
        self, key: str, scale: float, time: float, rules: Rules, detour: float, angle: float, copy: str = ""
    ) -> Plot:
        plot, point = Plot(self.atlas), self._trip.route(np.array(time), detour)
        vectors = self._trip.carried(point, rules, angle)
        for k in _SHOWN[key]:
            name, rule = "uv"[k], rules[k]
            look = Options(name=name + copy, role=rule, dash=_DASHES[rule], weight="thin" if copy else "main")
            plot.arrow(point, scale * vectors[k], "" if copy else f"${name}$", **look)
        return plot

    @cached_property
    def _axes(self) -> Plot:
        """A graph that strays far from the start runs off the panel, so as not to flatten the others."""
        plot, trip, start = Plot(self.atlas), self._trip, np.cos(np.radians(self.angle))
        products = [trip.product(trip.route(_TIMES, bow), rules) for bow in (0, 1) for rules in PAIRS]
        heights = framing(np.clip(products, start - 4, start + 4), least=0.2, margin=0.14)
        plot.axes(f"the inner product ${PRODUCT}$", "along the route", ticks={0: "$P$", 1: "$Q$"})
        plot.limits("graph", x=(0, 1.06), y=heights)
        return plot

    @memoize
    def _graph(self, rules: Rules, until: float = 1, detour: float = 0) -> Plot:
        plot, trip, (name, text, role) = Plot(self.atlas), self._trip, _GRAPHS[rules]
        plot.graph_curve(
            lambda t: trip.product(trip.route(t, detour), rules), text, until=until, name=name, role=role
        )
        return plot

    def figure(self) -> Diagram:
        chart = self._chart("home", False, 1, PAIRS[0], 0, self.angle)
        inner = {name: _amount(self.values[f"inner_{name}"]) for name in ("start", "end", "end_e", "end_m")}
        return self.printed(
            {"home": chart, "products": self._axes.graph_panel(*map(self._graph, PAIRS))},
            stated(P=self.p, Q=self.q),
            rf"${PRODUCT} = {inner['start']}$ at $P$, ${inner['end']}$ at $Q$",
            rf"both by e: ${inner['end_e']}$, both by m: ${inner['end_m']}$",
        )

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


def _amount(amount: ArrayLike) -> str:
    """Three decimals, however near zero an inner product of unit vectors comes."""
    return readout(amount, max(1, float(np.abs(amount))))
