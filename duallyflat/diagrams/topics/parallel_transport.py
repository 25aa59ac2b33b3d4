"""Carry one vector by the e-rule and another by the m-rule, and their inner product never changes."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from duallyflat.diagrams.atlases import FAMILY_PARAMETERS, atlas_of
from duallyflat.diagrams.diagram import Axis, Diagram, Panel, framing
from duallyflat.diagrams.marks import Curve, Dash, Marks, Point, Region, xy
from duallyflat.diagrams.numbers import brief, readout, vector
from duallyflat.diagrams.parameters import Parameter, blame, numbers
from duallyflat.diagrams.plots import named_graph
from duallyflat.diagrams.points import named_points
from duallyflat.diagrams.ranges import ranged
from duallyflat.diagrams.tangents import arrow, ellipse, tip_label
from duallyflat.diagrams.themes import Role
from duallyflat.diagrams.topic import Topic, reused
from duallyflat.diagrams.views import WHOLE_ASPECT, Plate, View, close_up, holding, zoom
from duallyflat.errors import BadInput
from duallyflat.geometry import Array
from duallyflat.geometry.arrays import between, column

ORDER = 46

Rule = Literal["e", "m"]

# The rules for u and for v.
PAIRS: tuple[tuple[Rule, Rule], ...] = (("e", "m"), ("e", "e"), ("m", "m"))
PRODUCT = r"\langle u, v\rangle"

_GRAPHS: tuple[tuple[str, str, Role, Dash], ...] = (
    ("mixed", "one by each", "ink", "solid"),
    ("e", "both by e", "e", "solid"),
    ("m", "both by m", "m", "dashed"),
)
_TIMES = np.linspace(0, 1, 33)
_STOPS = np.array([0, 0.5])  # where a vector leaves a copy of itself
_MOST_STRETCH = 1e7  # of the product of the two lengths; beyond it, rounding shows in the inner product


class Sheet(NamedTuple):
    """A chart, the vectors that it shows, and the length at which it draws a unit vector."""

    view: View
    names: str
    scale: float


class ParallelTransport(Topic):
    parameters = {
        **FAMILY_PARAMETERS,
        "p": Parameter(numbers, "where the two unit vectors u and v start"),
        "q": Parameter(numbers, "where they are carried to"),
        "heading": ranged(
            -360.0, 360.0, "degrees from the direction of travel to u, in the Fisher metric at P"
        ),
        "angle": ranged(-360.0, 360.0, "degrees on from u to v"),
    }

    def __init__(
        self,
        family: str = "gaussian",
        p: Sequence[float] | None = None,
        q: Sequence[float] | None = None,
        heading: float = 55,
        angle: float = 60,
        domain: str | None = None,
    ) -> None:
        self.atlas = atlas = atlas_of(family, domain)
        start, end = atlas.short_trip
        self.p, self.q = (
            atlas.point("p", start if p is None else p),
            atlas.point("q", end if q is None else q),
        )
        self.angle = angle
        self._u = atlas.family.turn(self.p, self._forward(self.p), np.radians(heading))
        self._v = atlas.family.turn(self.p, self._u, np.radians(angle))
        with blame("q"):
            self._check_route()

        self.params = {
            "family": atlas.family.name,
            "domain": domain,
            "p": self.p,
            "q": self.q,
            "heading": heading,
            "angle": angle,
        }
        mixed, both_e, both_m = (self._product(self.q, pair) for pair in PAIRS)
        self.values = {
            "inner_start": self._product(self.p, PAIRS[0]),
            "inner_end": mixed,
            "inner_end_e": both_e,
            "inner_end_m": both_m,
            "u": self._u,
            "v": self._v,
        }

    def _forward(self, point: Array) -> Array:
        """The unit vector at a point that heads the way that Q lies from P."""
        step = self.atlas.tangent(point, self.q - self.p)
        length = self.atlas.family.norm(point, step)
        return step / length if length else self.atlas.directions(point)[0]

    def _check_route(self, detour: Array | float = 0) -> None:
        """Refuse a route that leaves the family, or on which the vectors blow up."""
        family, t = self.atlas.family, np.linspace(0, 1, 129)
        # Each pass closes in on where v is longest, since a typed metric can vanish between two samples.
        for _ in range(7):
            route = self._route(t) + _bow(t) * detour
            if not family.contains(route).all():
                raise BadInput("the straight route from p leaves the domain; move it to the same side as p")
            family.require_convex(route)
            try:
                u, v = (family.norm(route, each) for each in self._carried(route, PAIRS[0]))
            except np.linalg.LinAlgError:
                u = v = np.array(np.inf)
            if not (u * v).max() < _MOST_STRETCH:
                raise BadInput(
                    f"the metric on the way makes the vectors stretch more than {_MOST_STRETCH:g} "
                    "times; move it nearer p"
                )
            t = np.clip(t[v.argmax()] + np.ptp(t) * np.linspace(-1, 1, 129) / 128, 0, 1)

    def _route(self, t: Array, detour: float = 0) -> Array:
        """Straight in the home chart, or bowed aside by a `detour` of up to 1."""
        straight = np.where(self.p == self.q, self.p, between(self.p, self.q, t))
        return straight + detour * _bow(t) * self._aside if detour else straight

    @cached_property
    def _aside(self) -> Array:
        """A step to the right of the route's middle, short enough for the detour to stay in the family."""
        atlas, middle = self.atlas, (self.p + self.q) / 2
        length = atlas.family.norm(middle, atlas.tangent(middle, self.q - self.p)) or 1
        right = atlas.family.turn(middle, self._forward(middle), -np.pi / 2)
        aside = min(0.3 * length, 1) * atlas.change(middle, right)
        for share in 0.7 ** np.arange(20):
            with suppress(BadInput):
                self._check_route(1.3 * share * aside)
                return share * aside
        return 0 * aside

    def _carried(self, points: Array, rules: tuple[Rule, Rule], angle: float | None = None) -> list[Array]:
        family = self.atlas.family
        v = self._v if angle in (None, self.angle) else family.turn(self.p, self._u, np.radians(angle))
        return [
            family.transport(self.p, points, each, rule)
            for each, rule in zip((self._u, v), rules, strict=True)
        ]

    def _product(self, points: Array, rules: tuple[Rule, Rule]) -> Array:
        return self.atlas.family.inner(points, *self._carried(points, rules))

    def _sheet(self, plate: Plate, names: str, *, swept: bool = False, aspect: float = 1.35) -> Sheet:
        """A frame for the route and its arrows. A `swept` one holds all pairs of rules, and the detour."""
        pairs, detours = (PAIRS, [0, 1]) if swept else (PAIRS[:1], [0])
        points = np.vstack([self._route(_TIMES[::4], detour) for detour in detours])
        plate = self.atlas.closer(plate, points)
        carried = [dict(zip("uv", self._carried(points, pair), strict=True)) for pair in pairs]
        vectors = np.stack([each[name] for each in carried for name in names], axis=1)
        tails = plate.at(points)
        arrows = np.array([plate.push(*each) for each in zip(points, vectors, strict=True)])
        rim = plate.push(self.p, self.atlas.directions(self.p))

        # The route sets the size of the picture, and the metric gives it depth if the route is level.
        unit = np.abs(rim).max(axis=0)
        span = (np.ptp(tails, axis=0) / unit).max() or self.atlas.clearance(self.p, 0.5)
        size = np.maximum(np.ptp(tails, axis=0), 0.8 * span * unit)
        if plate.whole is not None:
            size = np.full(2, max(0.55, 0.8 * size.max()))
        scale = min(0.8 / np.hypot(*(arrows / size).T).max(), 0.45 / np.hypot(*(rim / size).T).max())
        while True:
            tips = (tails[:, None] + scale * arrows).reshape(-1, 2)
            held = np.vstack([tails, tips, tails[0] + scale * rim * (1 if swept else 0.3)])
            view = holding(plate, held, aspect=WHOLE_ASPECT if self.atlas.home.whole else aspect, margin=0.11)
            if view.shows(tips).all():
                return Sheet(view, names, scale)
            scale *= 0.9

    @cached_property
    def _swept(self) -> dict[str, Sheet]:
        """The home chart with both vectors, and each other flat chart with the one that it keeps rigid."""
        atlas = self.atlas
        sheets = {"home": self._sheet(atlas.home, "uv", swept=True)}
        for plate, name in ((atlas.natural, "u"), (atlas.expectation, "v")):
            if plate is not atlas.home:
                sheets[plate.key] = self._sheet(plate, name)
        return sheets

    def panels_for(self, plate: Plate) -> list[str]:
        """The home chart, and beside it a flat chart if that is another."""
        return ["home"] if plate is self.atlas.home else ["home", plate.key]

    @cached_property
    def _approach(self) -> tuple[View, View]:
        """The home chart, and a close-up of the unit vectors at P."""
        view, _, scale = self._swept["home"]
        rim = view.at(self.p) + scale * view.push(self.p, self.atlas.directions(self.p))
        return view, close_up(view, rim, 0.25)

    def diagram(
        self, close: float, angle: float, time: float, pair: float, detour: float, graphed: float
    ) -> Diagram:
        """`close` zooms in on P, where the vectors start `angle` apart. They have come the share `time` of
        the way by the rules PAIRS[pair], and `detour` bows their route. The first `graphed` graphs are
        whole."""
        family, rules, point = self.atlas.family, PAIRS[int(pair)], self._route(np.array(time), detour)
        u, v = self._carried(point, rules, angle)
        sheets = dict(self._swept)
        sheets["home"] = sheets["home"]._replace(view=zoom(self._approach, close))
        panels = {key: self._chart(sheet, time, (u, v), rules, detour) for key, sheet in sheets.items()}

        product = family.inner(point, u, v)
        marks: Marks = {"dot": Point(xy(time, product), role=_GRAPHS[int(pair)][2])}
        for index in range(len(PAIRS)):
            marks |= self._graph(index, time if index == pair >= graphed else 1, detour)
        amounts = {"product": product, "u": family.norm(point, u), "v": family.norm(point, v)}
        return Diagram(
            panels | {"products": self._products(marks)}, {k: _said(a) for k, a in amounts.items()}
        )

    def _chart(
        self, sheet: Sheet, time: float, vectors: Sequence[Array], rules: tuple[Rule, Rule], detour: float
    ) -> Panel:
        view, point = sheet.view, self._route(np.array(time), detour)
        marks = dict(self._ground(sheet, detour))
        for name, rule, carried in zip("uv", rules, vectors, strict=True):
            if name in sheet.names:
                marks[name] = shaft = arrow(view, point, sheet.scale * carried, rule)
                tail, tip = np.asarray(shaft.points)
                marks[f"{name}.label"] = tip_label(view, f"${name}$", tail, tip, rule)
        for index in np.flatnonzero(time > _STOPS):
            marks |= self._copies(sheet, index, rules, detour if index else 0)
        return view.panel(marks)

    @reused
    def _ground(self, sheet: Sheet, detour: float) -> Marks:
        view = sheet.view
        route = Curve(lambda t: view.at(self._route(t, detour)), _TIMES, role="muted", weight="thin")
        marks = named_points(view, P=self.p, Q=self.q) | {"route": route}
        if len(sheet.names) > 1:
            marks["unit"] = Region(ellipse(self.atlas.family, view, self.p, sheet.scale * self._u))
        return marks

    @reused
    def _copies(self, sheet: Sheet, index: int, rules: tuple[Rule, Rule], detour: float) -> Marks:
        point = self._route(_STOPS[index], detour)
        return {
            f"{name}.copy{index}": arrow(
                sheet.view, point, sheet.scale * carried, rule, "dashed" if rule == "m" else None, "thin"
            )
            for name, rule, carried in zip("uv", rules, self._carried(point, rules), strict=True)
            if name in sheet.names
        }

    def _products(self, marks: Marks) -> Panel:
        x = Axis((0, 1.06), r"\mathrm{along\ the\ route}", ((0, "$P$"), (1, "$Q$")))
        return Panel(f"the inner product ${PRODUCT}$", x, self._heights, marks)

    @cached_property
    def _heights(self) -> Axis:
        """A graph that strays far from the start runs off the panel, so as not to flatten the others."""
        start, routes = np.cos(np.radians(self.angle)), np.array([self._route(_TIMES, bow) for bow in (0, 1)])
        products = np.array([self._product(routes, pair) for pair in PAIRS])
        return Axis(framing(np.clip(products, start - 4, start + 4), least=0.2, margin=0.14))

    def drifts(self, rules: tuple[Rule, Rule]) -> bool:
        """Whether these rules change the inner product on the way, by enough to read."""
        return bool(np.ptp(self._product(self._route(_TIMES), rules)) > 1e-3)

    @reused
    def _graph(self, pair: int, until: float, detour: float) -> Marks:
        name, text, role, dash = _GRAPHS[pair]

        def product(t: Array) -> Array:
            return self._product(self._route(t, detour), PAIRS[pair])

        return named_graph(f"graph.{name}", text, product, until * _TIMES, self._heights.limits, role, dash)

    def figure(self) -> Diagram:
        sheet = self._sheet(self.atlas.home, "uv", aspect=1.7)
        panels = {
            "home": self._chart(sheet, 1, self._carried(self.q, PAIRS[0]), PAIRS[0], 0),
            "products": self._products(self._graph(0, 1, 0) | self._graph(1, 1, 0) | self._graph(2, 1, 0)),
        }
        said = {name: _said(value) for name, value in self.values.items() if name.startswith("inner")}
        footer = [
            *self.atlas.footnotes,
            rf"$P = {vector(self.p)},\ Q = {vector(self.q)}$",
            rf"${PRODUCT} = {said['inner_start']}$ at $P$, ${said['inner_end']}$ at $Q$",
            rf"both by e: ${said['inner_end_e']}$, both by m: ${said['inner_end_m']}$",
        ]
        return Diagram(panels).for_print(*panels, without=["unit"], footer=footer)

    def caption(self) -> str:
        return (
            f"Two unit vectors at $P$, ${brief(self.angle)}$ degrees apart in the Fisher metric, are carried "
            r"to $Q$: $u$ (solid) by the e-rule, which fixes its $\theta$ components, and $v$ (dashed) by "
            r"the m-rule, which fixes its $\eta$ components. The arrows share one scale. The second panel "
            "follows their inner product, and what it would be if one rule carried both."
        )


def _bow(t: Array) -> Array:
    return column(2 * t * (1 - t))


def _said(amount: ArrayLike) -> str:
    """Three decimals, however near zero an inner product of unit vectors comes."""
    return readout(amount, max(1, float(np.abs(amount))))
