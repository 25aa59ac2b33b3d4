"""The m- and e-projections of a point P onto a flat subfamily S."""

from functools import cached_property
from typing import Any

import numpy as np

from duallyflat.diagrams.atlases import FamilyTopic, family_point
from duallyflat.diagrams.components.directions import bearing
from duallyflat.diagrams.components.feet import angle_readout, coincide
from duallyflat.diagrams.components.paths import KINDS, Kind, other_kind
from duallyflat.diagrams.components.portraits import Member, Portrait
from duallyflat.diagrams.components.stacks import stacked_bars
from duallyflat.diagrams.components.triangles import PythagoreanSplit, split
from duallyflat.diagrams.core.diagram import Diagram, Interval, Panel, framing
from duallyflat.diagrams.core.formatting import readout, written_point
from duallyflat.diagrams.core.marks import Shape, xy
from duallyflat.diagrams.core.parameters import choice, table
from duallyflat.diagrams.core.topic import Report, memoize
from duallyflat.diagrams.plot import Plot, named_points
from duallyflat.diagrams.tables import Dataset
from duallyflat.diagrams.topics.projection.stretches import Stretch
from duallyflat.diagrams.topics.projection.subfamilies import FLATNESS, NamedSubfamily
from duallyflat.errors import BadInput, blame
from duallyflat.geometry import Array
from duallyflat.geometry.core.projection import divergence

_FARTHEST = 1e9  # as a divergence


class Projection(FamilyTopic):
    video_title = "Projection onto a subfamily"
    p: Array = family_point("P, the point to project", symbol="P")
    subfamily: str = choice(
        None, "S: e-line or m-line, or for Gaussians zero-mean or unit-width", list(FLATNESS)
    )
    through: Any = table(
        None,
        'for an e-line or m-line, two of its points, as in "0,1; 1,2", or a file of them',
        components=lambda topic: topic.atlas.coordinates,
        total=lambda topic: topic.atlas.total,
    )

    def setup(self) -> None:
        atlas = self.atlas
        self._family = atlas.family
        through = () if self.through is None else self.through
        if not isinstance(through, tuple):
            through = Dataset(through, atlas, key="through").points
        self.flat = flat = NamedSubfamily(atlas, self.subfamily, through)
        self.subfamily, self.through = flat.name, None if flat.equation else flat.through
        self.kinds, self._line = flat.kinds, flat.line
        self.p = atlas.point("p", flat.usual_point if self.p is None else self.p)
        with blame("p"):
            self._feet = flat.feet(self.p)
            self.is_member = coincide(self._family, self.p, self._feet["m"])
            self.has_one_foot = coincide(self._family, *self._feet.values())
            self._least = {kind: float(self._divergence(self._feet[kind], kind)) for kind in self.kinds}
            if max(self._least.values()) > _FARTHEST:
                raise BadInput(f"it is too far from S to draw; the limit is a divergence of {_FARTHEST:g}")
            self._plot = self._legs()
            margin = 0.9 if self.is_member else min(0.85, 1.5 * np.sqrt(2 * min(self._least.values())))
            stretch = Stretch(self._plot, flat.line, self.p, self._feet, margin, self.viewpoint)
        self._stretch, self.viewpoint = stretch, stretch.column  # the coordinate along S
        onward = stretch.trace(stretch.times[0] / 2)
        self._plot.line(self._feet[self.kinds[0]], onward, self.kinds[1], "$S$", name="S", role="muted")
        self.places = {kind: float(stretch.place(foot)) for kind, foot in self._feet.items()}
        self._heights = heights = {kind: self._divergence(stretch.points, kind) for kind in self.kinds}
        # A limit that is high enough to see both graphs rise on both sides.
        self._top = 1.45 * max(max(self._least[kind], heights[kind][[0, -1]].min()) for kind in self.kinds)
        for kind in KINDS:
            self._graph(kind)
        self._plot.axes("divergences along $S$", f"${stretch.name}$ of $R$")
        self._plot.limits("graph", x=framing(stretch.places, margin=0.04), y=(0, self._top))

    def report(self) -> Report:
        return {
            "m_foot": (self._feet["m"], "the m-projection of P onto S"),
            "e_foot": (self._feet["e"], "the e-projection of P onto S"),
            "kl_m": (self._least["m"], "the divergence from P to its m-projection"),
            "kl_e": (self._least["e"], "the divergence from the e-projection to P"),
        }

    def _legs(self) -> Plot:
        family, home = self._family, self.atlas.home
        plot = named_points(self.atlas, P=self.p, **{f"Q_{kind}": foot for kind, foot in self._feet.items()})
        # The dashed leg is painted last, so that both show if they coincide.
        for kind in KINDS:
            foot, other = self._feet[kind], self._feet[other_kind(kind)]
            # In a whole chart the legs are too short for their full names.
            label, side = kind if home.whole else f"{kind}-geodesic", bearing(home.at(foot) - home.at(other))
            plot.geodesic(self.p, foot, kind, label, name=f"{kind}.leg", side=side)
            # Each corner opens away from the other foot, so that the two never cross.
            tangent = self._line.tangent(foot)
            lean = family.inner(foot, tangent, family.velocity(foot, other, self.kinds[1]))
            plot.right_angle(foot, f"{kind}.leg", -np.copysign(1, lean) * tangent, name=f"{kind}.corner")
        return plot

    def _graph(self, kind: Kind) -> None:
        plot, stretch = self._plot, self._stretch

        def trace(t: Array) -> Array:
            return xy(stretch.place(r := stretch.trace(t)), self._divergence(r, kind))

        lowest = self.places[kind], self._least[kind]
        plot.graph_point(*lowest, f"$Q_{kind}$", name=f"{kind}.lowest", shape="square", side="below")
        over, label = np.sort(stretch.times[[0, -1]]), f"${self.name(kind)}$"
        plot.graph_curve(trace, label, over=over, name=f"{kind}.graph", role=kind, side="above")

    def _divergence(self, r: Array, kind: Kind) -> Array:
        return divergence(self._family, self.p, r, kind)

    def name(self, kind: Kind, start: str = "P", end: str = "R") -> str:
        """The divergence that a projection of this kind minimises."""
        return self.atlas.divergence(start, end) if kind == "m" else self.atlas.divergence(end, start)

    def terms(self, kind: Kind) -> tuple[str, str, str]:
        """The two legs of the split at a foot, and the whole."""
        return self.name(kind, "P", f"Q_{kind}"), self.name(kind, f"Q_{kind}", "R"), self.name(kind)

    @memoize
    def slide(self, kind: Kind) -> Interval:
        """How far R can go while its graph is in view: toward the other foot, and away from it."""
        places = [*self._stretch.places[self._heights[kind] <= 0.85 * self._top], self.places[kind]]
        low, high = float(min(places)), float(max(places))
        return (low, high) if self.places[other_kind(kind)] <= self.places[kind] else (high, low)

    def _rider(self, place: float, kind: Kind) -> Array:
        return self._feet[kind] if place == self.places[kind] else self._stretch.at(place)

    def _split(self, r: Array, kind: Kind) -> PythagoreanSplit:
        return split(self._family, self.p, self._feet[kind], r, kind, other_kind(kind) in self.flat.flatness)

    @memoize
    def _tallest(self, kind: Kind) -> float:
        riders = (self._rider(place, kind) for place in np.linspace(*self.slide(kind), 5))
        return max(self._split(r, kind).height for r in riders) or 1.0

    @cached_property
    def portrait(self) -> Portrait | None:
        """There is one only for distributions, since only they have a likelihood."""
        riders = [self._rider(place, "m") for place in np.linspace(*self.slide("m"), 5)]
        return self.atlas.portrait(np.array([self.p, *riders])) if self.atlas.has_distributions else None

    def _with_r(self, r: Array, shape: Shape) -> Plot:
        plot, view = Plot(self.atlas), self._stretch.view
        plot.point(r, "$R$", name="R", shape=shape, side=view.bearing(view.at(self.p), view.at(r)))
        return plot

    def _panels(self, plot: Plot) -> dict[str, Panel]:
        return {"chart": self._plot.panel(self._stretch.view, plot), "profile": self._plot.graph_panel(plot)}

    def diagram(self, place: float, reverse: float) -> Diagram:
        """R is at this `place` on S. It is measured by KL[P:R], or with `reverse` by KL[R:P]."""
        kind: Kind = "e" if reverse else "m"
        family, r = self._family, self._rider(place, kind)
        plot, sizes, x = self._with_r(r, "ring"), self._split(r, kind), self._stretch.place(r)
        plot.point(r, name="R.marker", shape="triangle")
        plot.geodesic(self.p, r, kind, name="tether")
        plot.geodesic(self.p, r, kind, name="direct", role="gap", weight="thin")
        plot.geodesic(self._feet[kind], r, other_kind(kind), name="onward")
        plot.graph_point(x, sizes.direct, name="reading", shape="ring")
        plot.graph([x, x], [0, sizes.direct], name="reading.stem", role="muted", weight="thin")
        panels = self._panels(plot)
        panels["bars"] = stacked_bars("divergences", sizes, self.terms(kind), self._tallest(kind))
        if self.portrait:
            members = {"shown.P": Member(self.p, "muted", "$P$"), "shown.R": Member(r, "gap", "$R$", 1)}
            panels["portrait"] = self.portrait.panel(r"$P$ and \gap{$R$}", members)
        readouts = {
            "direct": readout(sizes.direct, self._top),
            "angle": angle_readout(family, self.p, r, self._line.tangent(r), kind),
            "likelihood": readout(family.dual_potential(self.p) - sizes.direct, max(1, self._top)),
        }
        return Diagram(panels, readouts)

    def _clear_of_the_feet(self, kind: Kind) -> float:
        """A place for R at which its bars are in view, with a tall second leg and room beside them."""
        places, heights = self._stretch.places, self._heights[kind]
        landmarks = np.array(list(self.places.values()))
        room = np.abs(places[:, None] - landmarks).min(axis=1) / np.ptp(places)
        merit = np.minimum(room, 1.5 * (heights - self._least[kind]) / self._top)
        inside = np.abs(places - places[[0, -1]].mean()) < 0.44 * np.ptp(places)
        return float(places[np.where(inside & (heights < 0.9 * self._top), merit, -1).argmax()])

    def figure(self) -> Diagram:
        kind = self.kinds[0]
        r = self._rider(self._clear_of_the_feet(kind), kind)
        sizes, (first, second, direct) = self._split(r, kind), self.terms(kind)
        plot, x, y = self._with_r(r, "triangle"), float(self._stretch.place(r)), sizes.first
        plot.graph_bar(x, (y, sizes.direct), f"${second}$", name="split.second", role=self.kinds[1])
        if not self.is_member:
            plot.graph([self.places[kind], x], [y, y], name="split.level", role="muted", weight="thin")
            plot.graph_bar(x, (0, y), f"${first}$", name="split.first", role=kind)
        m_foot, e_foot = (written_point(self._feet[each], 3) for each in KINDS[::-1])
        points = rf"$P = {written_point(self.p)},\ Q_m = {m_foot},\ Q_e = {e_foot}$"
        theorem = f"${direct} = {first} + {second}$"
        return self.printed(self._panels(plot), self.flat.definition, points, theorem)

    def caption(self) -> str:
        first, second, direct = self.terms(self.kinds[0])
        if self.is_member:
            return (
                "In the first panel, $P$ is in the subfamily $S$, so it is both of its own projections, "
                f"$Q_m$ and $Q_e$. In the second, as $R$ runs along $S$, ${self.name('m')}$ and "
                f"${self.name('e')}$ are least at $P$, where they are zero. "
                f"The bar is ${second}$, which is all of ${direct}$."
            )
        flat = " and ".join(f"{kind}-flat" for kind in self.flat.flatness)
        feet = "one point, $Q_m = Q_e$" if self.has_one_foot else "$Q_m$ and $Q_e$"
        return (
            "In the first panel, the m-geodesic (dashed) and the e-geodesic (solid) from $P$ meet the "
            f"subfamily $S$ at right angles in the Fisher metric, at {feet}. In the second, as $R$ "
            f"runs along $S$, ${self.name('m')}$ is least at $Q_m$ and ${self.name('e')}$ at $Q_e$. "
            f"Since $S$ is {flat}, ${direct}$ splits into ${first}$ and ${second}$ (bars) for every $R$."
        )
