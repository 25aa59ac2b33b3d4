"""The potential ψ as a surface, beside the θ and η charts."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, partial

import numpy as np

from duallyflat.diagrams.atlases import FamilyTopic, family_point
from duallyflat.diagrams.atlases.atlas import Atlas
from duallyflat.diagrams.components.graphs import stretch_where
from duallyflat.diagrams.components.paths import Kind
from duallyflat.diagrams.components.views import View, frame
from duallyflat.diagrams.core.diagram import Axis, Diagram, Interval, Panel
from duallyflat.diagrams.core.formatting import readout, stated
from duallyflat.diagrams.core.marks import ABOVE, BELOW, Curve, Label, Marks, Point, Polyline, even_knots
from duallyflat.diagrams.core.topic import Report, memoize
from duallyflat.diagrams.plot.named import named_points
from duallyflat.diagrams.topics.dual_charts.dual_grids import DualGrids
from duallyflat.diagrams.topics.dual_charts.landscapes import Landscape
from duallyflat.errors import BadInput
from duallyflat.geometry.numerics.arrays import Array, Mask

SUM = r"${} = \e{\val{potential}} \m{\val{dual}} \val{pairing} = \gap{\val{divergence}}$"
_ARROWS: Marks = {
    "forth": Polyline([(-0.85, 0.4), (0.85, 0.4)], "arrow", role="e", dash="solid"),
    "forth.label": Label(r"$\nabla\psi$", (0, 0.4), "e", ABOVE),
    "back": Polyline([(0.85, -0.4), (-0.85, -0.4)], "arrow", role="m", dash="solid"),
    "back.label": Label(r"$\nabla\psi^*$", (0, -0.4), "m", BELOW),
}
# The arrows keep to the left, away from the name of the next panel's axis.
_LINK = Panel(
    "", Axis((-0.88, 1.16), shown=False), Axis((-2.5, 2.5), shown=False), _ARROWS, 0.4, connector=2.8
)
# For each chart, the point whose coordinates the divergence takes from it, their symbol and their role.
_TAKEN: tuple[tuple[str, str, Kind], ...] = (("Q", r"\theta", "e"), ("P", r"\eta", "m"))


def _named(atlas: Atlas, view: View, points: dict[str, Array], taken: str, symbol: str, role: Kind) -> Marks:
    """The points. The group "taken" rings one of them, and names each by its coordinates."""
    marks = named_points(atlas, **points).marks(view)
    for name in points:
        if isinstance(label := marks.get(f"{name}.label"), Label):
            same = [other for other in points if np.array_equal(points[other], points[name])]
            text = " = ".join(f"{symbol}_{each}" for each in same)
            marks[f"taken.{name}"] = replace(label, text=f"${text}$", role=role if taken in same else "muted")
    if taken in points:
        marks["taken"] = Point(view.at(points[taken]), "ring", role)
    return marks


def _added(term: float, scale: float) -> str:
    """A term of a sum, with its sign as the operator."""
    return f"{{}} {'-' if term < 0 else '+'} {{}}{readout(abs(term), scale)}"


class DualCharts(FamilyTopic):
    video_title = "Two charts, one potential"
    p: Array = family_point("where the plane touches ψ; the divergence takes its η", symbol="P")
    q: Array = family_point(
        "where the height above the plane is measured; the divergence takes its θ", symbol="Q"
    )
    viewpoint: Landscape

    def setup(self) -> None:
        atlas = self.atlas
        self.p, self.q = atlas.point("p", self.p), atlas.point("q", self.q)
        self.apart = not np.array_equal(self.p, self.q)
        self._family = atlas.family
        terms, together = self._terms(self.p, self.q), self._terms(self.p, self.p)
        self._scales = {
            name: max(abs(terms[name]), abs(together[name]), terms["divergence"]) for name in terms
        }
        self._divergence = atlas.divergence("P", "Q")
        self.statement = (
            rf"$\gap{{{self._divergence}}} = \e{{\psi(\theta_Q)}} + \m{{\psi^*(\eta_P)}}"
            r" - \e{\theta_Q} \cdot \m{\eta_P}$"
        )

        own = Landscape(atlas, self.p, self.q)  # which refuses points that could not be drawn afresh
        if self.viewpoint and np.abs(self.viewpoint.place(np.array([self.p, self.q]))).max() > 1:
            raise BadInput("the point has left the surface")
        self.viewpoint = self.viewpoint or own
        rings = [
            self._family.follow(end, atlas.directions(end), atlas.clearance(end, 0.22, tolerance=0.5), "e")
            for end in (self.p, self.q)
        ]
        self._around = np.vstack([self.p, self.q, *rings])
        self._views = {
            display.key: frame(atlas.closer(display, self._around), self._around, margin=0.11, edge=True)
            for display in (atlas.natural, atlas.expectation)
        }

    def report(self) -> Report:
        terms = self._terms(self.p, self.q)
        return {
            "divergence": (terms["divergence"], "the divergence from P to Q, which is ψ + ψ* − θ·η"),
            "potential": (terms["potential"], "ψ at Q"),
            "dual_potential": (terms["dual_potential"], "ψ* at P"),
            "pairing": (terms["pairing"], "θ·η, with the θ of Q and the η of P"),
        }

    def _terms(self, p: Array, q: Array) -> dict[str, float]:
        family = self._family
        return {
            "divergence": float(family.kl(p, q)),
            "potential": float(family.potential(q)),
            "dual_potential": float(family.dual_potential(p)),
            "pairing": float(family.natural(q) @ family.expectation(p)),
        }

    def diagram(
        self,
        turn: float = 0,
        e: float = 0,
        m: float = 0,
        apart: float = 1,
        bar: float = 1,
        carried: float = 1,
    ) -> Diagram:
        """P walks from -1 to 1 along a line of the θ grid with `e`, or of the η grid with `m`. `apart` moves
        Q from the given p to the given q. `turn` turns the camera. With `bar`, the surface has room for the
        bar's name, and otherwise it has a floor. `carried` bends the θ grid into its shape in η."""
        p = self._walked("m", m) if m else self._walked("e", e) if e else self.p
        q = self.q if apart == 1 else self._family.geodesic(self.p, self.q, apart, "e") if apart else self.p
        name = rf"${self._divergence} = \val{{divergence}}$"
        surface = self.viewpoint.panel(turn, p, q, name, self.q, *((0.72, 1.8) if bar else (0, 1.2)))
        under = partial(self._still, carried)
        return self._beside(surface, under, {"P": p, "Q": q} if apart else {"P": p})

    def _beside(self, surface: Panel, under: Callable[[View], Marks], points: dict[str, Array]) -> Diagram:
        natural, expectation = (
            view.panel(under(view) | _named(self.atlas, view, points, *taken))
            for view, taken in zip(self._views.values(), _TAKEN, strict=True)
        )
        panels = {"surface": surface, "natural": natural, "link": _LINK, "expectation": expectation}

        p, q = points["P"], points.get("Q", self.p)
        terms, scales = self._terms(p, q), self._scales
        readouts = {name: readout(terms[name], scales[name]) for name in ("divergence", "potential")}
        readouts["dual"] = _added(terms["dual_potential"], scales["dual_potential"])
        readouts["pairing"] = _added(-terms["pairing"], scales["pairing"])
        for name, flat in (("theta", self._family.natural), ("eta", self._family.expectation)):
            sizes = np.abs(flat(self._around)).max(axis=0)
            readouts[name] = "(" + r",\ ".join(map(readout, flat(p), sizes)) + ")"
        return Diagram(panels, readouts)

    @memoize
    def _still(self, carried: float, view: View) -> Marks:
        def walk(kind: Kind) -> Curve:
            return Curve(lambda share: view.at(self._walked(kind, share)), even_knots(-1, 1), role=kind)

        return self._grids.marks(view, carried) | {"walk.e": walk("e"), "walk.m": walk("m")}

    @cached_property
    def _grids(self) -> DualGrids:
        return DualGrids(self._family, self._views["natural"], self._around)

    @cached_property
    def roll(self) -> Interval:
        """How far P can walk along the θ grid before it leaves the surface, or its plane leaves the view."""
        return stretch_where(lambda e: self.viewpoint.holds(self._walked("e", e)), (-1, 1), 0)

    def _walked(self, kind: Kind, share: Array | float) -> Array:
        """Along the line through P on which only the first coordinate of θ ("e") or of η ("m") changes."""
        velocity, back, forth = self._walk(kind)
        return self._family.follow(self.p, velocity, share * np.where(np.less(share, 0), -back, forth), kind)

    @memoize
    def _walk(self, kind: Kind) -> tuple[Array, float, float]:
        """A velocity at P, and the times before and after between which it stays in view."""
        family, p = self._family, self.p
        own = self._views["natural" if kind == "e" else "expectation"]
        # The velocity is orthogonal to the gradient of the coordinate that must not change.
        second = family.flat_chart(kind).jacobian(p)[1]
        velocity = second[::-1] * (1, -1)
        velocity /= np.abs(own.push(p, velocity) / own.size).max() or np.inf
        back, forth = (min(1, 0.8 * family.reach(p, way * velocity, kind)) for way in (-1, 1))

        def in_view(t: Array) -> Mask:
            points = family.follow(p, velocity, t, kind)
            cropped = [view for view in self._views.values() if view.display.whole is None]
            offsets = [(view.at(points) - view.origin) / view.size - 0.5 for view in cropped]
            return np.abs(offsets).max(axis=(0, 2)) < 0.45

        return velocity, *stretch_where(in_view, (-back, forth), 0)

    def figure(self) -> Diagram:
        name = f"${self.atlas.divergence_symbol}$"
        surface = self.viewpoint.panel(0, self.p, self.q, name, self.q, 0.2, 1.08)
        diagram = self._beside(surface, self._grids.marks, {"P": self.p, "Q": self.q})
        footer = [
            *self.atlas.footnotes,
            stated(P=self.p, Q=self.q),
            self.statement + r"${} = \gap{\val{divergence}}$",
        ]
        return diagram.for_print(*diagram.panels, without=["slopes", "taken"], footer=footer)

    def caption(self) -> str:
        height = (
            "The thick bar, the height of $Q$ above that plane, is the divergence."
            if self.apart
            else "The divergence is the height of $Q$ above that plane, which is zero since $Q$ is $P$."
        )
        return (
            r"The first panel shows the potential $\psi$ over $\theta$, and its tangent plane at $P$, whose "
            rf"slopes are $\eta_P$. {height} "
            r"A grid of $\theta$ (chequered) and one of $\eta$ (dashed) are then drawn in both charts; "
            "each is straight in its own. Any shaded margin lies outside the family."
            + (" The surface is sheared to make the plane level." if self.viewpoint.levelled else "")
        )
