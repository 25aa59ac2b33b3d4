"""The slopes of one convex surface make a second chart, and the divergence takes a point from each."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Literal

import numpy as np

from duallyflat.diagrams.atlases import FAMILY_PARAMETERS, atlas_of
from duallyflat.diagrams.cameras import Window
from duallyflat.diagrams.diagram import Diagram, Interval, Panel
from duallyflat.diagrams.dual_grids import DualGrids
from duallyflat.diagrams.graphs import along, stretch_where
from duallyflat.diagrams.landscapes import SWING, Landscape
from duallyflat.diagrams.links import link
from duallyflat.diagrams.marks import ABOVE, Curve, Label, Marks, Polyline, between
from duallyflat.diagrams.numbers import readout, vector
from duallyflat.diagrams.parameters import Parameter, numbers
from duallyflat.diagrams.points import named_points
from duallyflat.diagrams.space import Space
from duallyflat.diagrams.topic import Topic, reused
from duallyflat.diagrams.views import View, frame
from duallyflat.geometry.arrays import Array, Mask

ORDER = 35

Kind = Literal["e", "m"]
SUM = r"${} = \e{\val{potential}} \m{\val{dual}} \val{pairing} = \gap{\val{divergence}}$"
_LINK = link((r"$\nabla\psi$", "e"), (r"$\nabla\psi^*$", "m"))


def _added(term: float, scale: float) -> str:
    return f"{{}} {'-' if term < 0 else '+'} {{}}{readout(abs(term), scale)}"


class DualCharts(Topic):
    parameters = {
        **FAMILY_PARAMETERS,
        "p": Parameter(numbers, "where the plane touches ψ; the divergence takes its η"),
        "q": Parameter(numbers, "where the height above the plane is measured; the divergence takes its θ"),
    }

    def __init__(
        self,
        family: str = "gaussian",
        p: Sequence[float] | None = None,
        q: Sequence[float] | None = None,
        domain: str | None = None,
    ) -> None:
        self.atlas = atlas = atlas_of(family, domain)
        self.p, self.q = atlas.point("p", p), atlas.point("q", q)
        self._family = atlas.family
        self.params = {"family": atlas.family.name, "domain": domain, "p": self.p, "q": self.q}
        terms, together = self._terms(self.p, self.q), self._terms(self.p, self.p)
        self.values = dict(terms)
        self._scales = {
            name: max(abs(terms[name]), abs(together[name]), terms["divergence"]) for name in terms
        }
        self.normalises = atlas.subject == "distribution" and atlas.portrait(self.p[None]) is not None
        self.statement = (
            rf"$\gap{{{atlas.divergence('P', 'Q')}}} = \e{{\psi(\theta_Q)}} + \m{{\psi^*(\eta_P)}}"
            r" - \e{\theta_Q} \cdot \m{\eta_P}$"
        )

        self._landscape = Landscape(atlas, self.p, self.q)
        rings = [
            self._family.follow(end, atlas.directions(end), atlas.clearance(end, 0.45, tolerance=0.5), "e")
            for end in (self.p, self.q)
        ]
        self._around = np.vstack([self.p, self.q, *rings])
        self._views = {
            plate.key: frame(atlas.closer(plate, self._around), self._around, margin=0.12, edge=True)
            for plate in (atlas.natural, atlas.expectation)
        }

    @cached_property
    def _window(self) -> Window:
        return self._landscape.window(SWING)

    def _terms(self, p: Array, q: Array) -> dict[str, float]:
        family = self._family
        return {
            "divergence": float(family.kl(p, q)),
            "potential": float(family.potential(q)),
            "dual_potential": float(family.dual_potential(p)),
            "pairing": float(family.natural(q) @ family.expectation(p)),
        }

    def diagram(self, turn: float = 0, e: float = 0, m: float = 0, apart: float = 1) -> Diagram:
        """P walks from -1 to 1 along a line of the θ grid with `e`, or of the η grid with `m`. Q is `apart`
        of the way from P's home to its own. The camera has made a `turn`."""
        p = self._walked("m", m) if m else self._walked("e", e) if e else self.p
        q = self.q if apart == 1 else self._family.geodesic(self.p, self.q, apart, "e") if apart else self.p
        return self._beside(self._surface(self._landscape.space(turn), self._window, p, q), self._still, p, q)

    def _beside(self, surface: Panel, under: Callable[[View], Marks], p: Array, q: Array) -> Diagram:
        natural, expectation = (
            view.panel(under(view) | named_points(view, P=p) | named_points(view, Q=q))
            for view in self._views.values()
        )
        panels = {"surface": surface, "natural": natural, "link": _LINK, "expectation": expectation}

        terms, scales = self._terms(p, q), self._scales
        readouts = {name: readout(terms[name], scales[name]) for name in ("divergence", "potential")}
        readouts["dual"] = _added(terms["dual_potential"], scales["dual_potential"])
        readouts["pairing"] = _added(-terms["pairing"], scales["pairing"])
        for name, chart in (("theta", self._family.natural), ("eta", self._family.expectation)):
            sizes = np.abs(chart(self._around)).max(axis=0)
            readouts[name] = "(" + r",\ ".join(map(readout, chart(p), sizes)) + ")"
        return Diagram(panels, readouts)

    @reused
    def _still(self, view: View) -> Marks:
        def walk(kind: Kind) -> Curve:
            return Curve(lambda share: view.at(self._walked(kind, share)), between(-1, 1), role=kind)

        return self._grids.marks(view) | {"walk.e": walk("e"), "walk.m": walk("m")}

    @cached_property
    def _grids(self) -> DualGrids:
        return DualGrids(self._family, self._views["natural"], self._around)

    def _surface(self, space: Space, window: Window, p: Array, q: Array) -> Panel:
        land = self._landscape
        touch, top, foot = land.above(p), land.above(q), land.below(q, p)
        marks: Marks = {"P": space.point(touch), "Q": space.point(top, "square")}
        marks["P.label"] = space.label("$P$", touch, side=ABOVE, size="name")
        marks["Q.label"] = space.label("$Q$", top, side=ABOVE, size="name")
        gap = space.camera([foot, top])
        marks["gap"] = Polyline(gap, "ticks", role="gap", weight="bold")
        marks["gap.label"] = Label(r"$\val{divergence}$", along(*gap), "gap", pointed=True)
        return window.panel(land.title, marks | land.body(space) | land.plane(space, p))

    @cached_property
    def roll(self) -> Interval:
        """How far P can walk along the θ grid before it leaves the surface, or its plane leaves the view."""
        return stretch_where(lambda e: self._landscape.holds(self._window, self._walked("e", e)), (-1, 1), 0)

    def _walked(self, kind: Kind, share: Array | float) -> Array:
        """Along the line through P on which only the first coordinate of θ ("e") or of η ("m") changes."""
        velocity, back, forth = self._walk(kind)
        return self._family.follow(self.p, velocity, share * np.where(np.less(share, 0), -back, forth), kind)

    @reused
    def _walk(self, kind: Kind) -> tuple[Array, float, float]:
        """A velocity at P, and the times before and after between which it stays in view."""
        family, p = self._family, self.p
        own = self._views["natural" if kind == "e" else "expectation"]
        second = family.flat_chart(kind).jacobian(p)[
            1
        ]  # how a step changes the coordinate that must not change
        velocity = second[::-1] * (1, -1)
        velocity /= np.abs(own.push(p, velocity) / own.size).max() or np.inf
        back, forth = (min(1, 0.8 * family.reach(p, way * velocity, kind)) for way in (-1, 1))

        def in_view(t: Array) -> Mask:
            points = family.follow(p, velocity, t, kind)
            cropped = [view for view in self._views.values() if view.plate.whole is None]
            offsets = [(view.at(points) - view.origin) / view.size - 0.5 for view in cropped]
            return np.abs(offsets).max(axis=(0, 2)) < 0.45

        return velocity, *stretch_where(in_view, (-back, forth), 0)

    def figure(self) -> Diagram:
        surface = self._surface(self._landscape.space(0), self._landscape.window(0), self.p, self.q)
        diagram = self._beside(surface, self._grids.marks, self.p, self.q)
        footer = [
            *self.atlas.footnotes,
            rf"$P = {vector(self.p)},\ Q = {vector(self.q)}$",
            self.statement,
            f"${self.atlas.divergence('P', 'Q')}${SUM}",
        ]
        return diagram.for_print(*diagram.panels, without=["slopes"], footer=footer)

    def caption(self) -> str:
        return (
            r"The first panel shows the potential $\psi$ over $\theta$, and its tangent plane at $P$, whose "
            r"slopes are $\eta_P$. The thick bar, the height of $Q$ above that plane, is the divergence. "
            r"The $\theta$ grid (solid) and the $\eta$ grid (dashed) are then drawn in each chart; "
            "each is straight in its own. Any shaded margin lies outside the family."
            + (" The surface is sheared to make the plane level." if self._landscape.levelled else "")
        )
