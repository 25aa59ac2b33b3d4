"""A field of Fisher ellipses, and the divergence along one step beside its parabola."""

from contextlib import suppress
from dataclasses import replace
from functools import cached_property

import numpy as np

from duallyflat.diagrams.atlases import FamilyTopic, family_point
from duallyflat.diagrams.components.portraits import Member, Portrait
from duallyflat.diagrams.components.views import View, close_up, zoom
from duallyflat.diagrams.core.diagram import Diagram, Panel
from duallyflat.diagrams.core.formatting import agree, brief, first_digit, readout, remark, stated
from duallyflat.diagrams.core.parameters import numbers
from duallyflat.diagrams.core.topic import Report, memoize
from duallyflat.diagrams.plot import Plot
from duallyflat.diagrams.topics.fisher_ellipses.packing import Packing
from duallyflat.errors import BadInput, blame
from duallyflat.geometry import Array

QUADRATIC = r"\frac{1}{2}\,\mathit{d}s^2"

_SHORTEST, _LONGEST = 1e-9, 1e3  # the Fisher length of a step
_TOUR_LENGTH = 0.16  # the preferred length of P's tour, as a share of the view
_SHARES = np.linspace(0, 1, 33)


class FisherEllipses(FamilyTopic):
    video_title = "The Fisher metric"
    point: Array = family_point("P, where the step starts", symbol="P")
    step: Array = numbers(
        None,
        "what is added to P to give Q; changes of probability must sum to 0",
        components=lambda topic: topic.atlas.coordinates,
        total=lambda topic: 0 if topic.atlas.total else None,
    )

    def setup(self) -> None:
        atlas = self.atlas
        self.point = atlas.point("point", self.point)
        self._packing = Packing(atlas, self.point)
        room = self._packing.room
        with blame("step"):
            self.step = self._usual_step(room) if self.step is None else self._checked(self.step)
        self.length = self._length(self.point, self.step)
        self.radius = self.length if 0.6 * room <= self.length <= room else first_digit(room)
        self._spoke = self.step * self.radius / self.length  # the step, made to end on the ellipse
        self._field = Plot(atlas)
        if len(self._packing.sites):
            self._field.ellipse(self._packing.sites, self.radius, name="field", weight="hair")
        self._field.ellipse(self.point, self.radius, name="ellipse")
        self._view = self._field.view(self._packing.display, self.point + self.step, margin=0.05)
        # The powers of ten by which a scene shrinks the step: a long one needs more.
        self.decades = max(0.5, 1.7 + float(np.log10(self.length / self.radius)))

    def report(self) -> Report:
        return {
            "kl": (self._cost(self.length), "the divergence from P to Q"),
            "quadratic": (self.length**2 / 2, "ds²/2, which approximates it"),
            "length": (self.length, "ds, the Fisher length of the step"),
            "radius": (self.radius, "the Fisher length of the steps that end on an ellipse"),
        }

    @property
    def is_quadratic(self) -> bool:
        """Whether the divergence is half the squared length all along the step."""
        lengths = self.length * _SHARES[8::8]
        return agree([self._cost(lengths), lengths**2 / 2])

    @cached_property
    def overshoot(self) -> float:
        """The powers of ten by which a scene can lengthen the step, within the family and the view."""
        for factor in (5, 4, 3, 2, 1.5):
            with suppress(BadInput):
                tip = self.point + self._checked(1.15 * factor * self.step)  # with room for its name
                if self._view.shows(self._view.at(tip)):
                    return float(np.log10(factor))
        return 0

    def _cost(self, ds: Array | float) -> Array:
        """The divergence from P, at this Fisher length along the step."""
        return self.atlas.family.kl(self.point, self.point + np.multiply.outer(ds / self.length, self.step))

    def _length(self, point: Array, step: Array) -> float:
        return float(self.atlas.family.norm(point, self.atlas.tangent(point, step)))

    def _usual_step(self, room: float) -> Array:
        """A step of round numbers, up and to the right, that is nearly as long as there is room for."""
        family, point = self.atlas.family, self.point
        steps = self.atlas.directions(point, np.linspace(0, 2 * np.pi, 72, endpoint=False))
        seen = self._packing.display.push(point, steps)
        best = (seen / np.abs(seen).max(axis=0) @ (0.7, 0.7)).argmax()
        exact = 0.92 * room * self.atlas.change(point, steps[best])
        for digits in range(1, 17):
            step = np.array([float(f"{each:.{digits}g}") for each in exact])
            if family.size > family.dim:
                step[point.argmax()] = float(f"{step[point.argmax()] - step.sum():.15g}")
            if 0.85 * room < self._length(point, step) <= room:
                break
        return step

    def _checked(self, step: Array) -> Array:
        family, point = self.atlas.family, self.point
        if step.shape != point.shape:
            raise BadInput(f"it has {len(step)} numbers; give {len(point)}, one for each of the point's")
        if family.size > family.dim and abs(step.sum()) > 1e-9 * np.abs(step).max():
            raise BadInput(f"its changes sum to {step.sum():g}; make them sum to 0, as in -0.1,0.05,0.05")
        way = point + _SHARES[:, None] * step
        if not family.contains(way).all():
            raise BadInput(f"it leaves the {family.name} family; shorten it or turn it round")
        family.require_convex(way)
        self.atlas.checked(way[-1])
        length, rounding = self._length(point, step), np.diag(np.spacing(point) * (step != 0))
        least = max(_SHORTEST, *(1e5 * self._length(point, each) for each in rounding))
        if length < least:
            raise BadInput(
                f"its Fisher length {length:g} is too short to draw; the limit here is {least:.0e}"
            )
        if length > _LONGEST or family.kl(point, way[-1]) > _LONGEST**2:
            raise BadInput(f"it is too long to draw, at a Fisher length of {length:g}; shorten it")
        return step

    def _turned(self, step: Array, turns: Array | float) -> Array:
        """The step from P, turned by these shares of a full turn, with the same Fisher length."""
        atlas, point = self.atlas, self.point
        return atlas.change(point, atlas.family.turn(point, atlas.tangent(point, step), 2 * np.pi * turns))

    @cached_property
    def _ends(self) -> Array:
        """Two nearby places that the step can reach, where it is about 0.8 and 1.6 times as long."""
        family, point, view, step = self.atlas.family, self.point, self._view, self._spoke
        moves = np.vstack([*np.multiply.outer([1, 0.5, -1, -0.5], self._packing.sites - point), 0 * point])
        moves = moves[view.shows(view.at(point + moves))]
        ways = point + _SHARES[:, None, None] * moves
        places = point + moves[(family.contains(ways) & family.contains(ways + 1.3 * step)).all(axis=0)]
        ratios = np.array([self._length(place, step) for place in places]) / self.radius
        away = np.abs(np.hypot(*((view.at(places) - view.at(point)) / view.size).T) - _TOUR_LENGTH)
        return places[(np.abs(np.log(ratios / np.array([[0.8], [1.6]]))) + 0.1 * away).argmin(axis=1)]

    @cached_property
    def _toured(self) -> Array:
        """The step's tail and tip at each end of the tour, and then points of P's ellipse."""
        rim = self.point + self._turned(self._spoke, _SHARES)
        return np.vstack([self._ends, self._ends + self._spoke, rim])

    @cached_property
    def _views(self) -> tuple[View, ...]:
        view, toured = self._view, self._view.at(self._toured)
        middle = view if view.display.whole else close_up(view, toured, 0.11)
        return view, middle, close_up(view, toured[4:], 0.25)

    @cached_property
    def portrait(self) -> Portrait | None:
        return self.atlas.portrait(self._toured)

    def diagram(self, close: float, tour: float, turn: float, own: float, shrink: float) -> Diagram:
        """`close` zooms in from the field to the tour and to P's ellipse. `tour`, from -1 to 1, moves P, and
        `turn` takes the step round the ellipse. `own` grows it into the given step, which `shrink` then
        divides by that power of ten, or lengthens if it is negative."""
        atlas, point = self.atlas, self.point + abs(tour) * (self._ends[int(tour > 0)] - self.point)
        share = (self.length / self.radius) ** own / 10**shrink
        step = share * (self._turned(self._spoke, turn) if turn % 1 else self._spoke)
        # A zoom changes only the limits, so the marks of the whole view serve.
        marks = self._field.marks(self._view, self._traced(turn), self._stepped(point, step), self._stops)
        panels = {"chart": zoom(self._views, close).panel(marks), "costs": self._costs(share * self.radius)}
        if self.portrait and not own:
            p, q = Member(point, "muted", "$P$"), Member(point + step, "gap", "$Q$", 1, named=True)
            panels["distribution"] = self.portrait.panel(f"the {atlas.subject}s", {"P": p, "Q": q})

        length, kl = self._length(point, step), atlas.family.kl(point, point + step)
        longest = self.length * 10**self.overshoot if shrink < 0 else self.length if own else self.radius
        scale = longest**2 / 2
        scale = scale if scale > 0.05 else min(scale, 0.009)  # three decimals would leave too few digits
        readouts = {
            "length": readout(length, self.radius),
            "kl": readout(kl, scale),
            "quadratic": readout(length**2 / 2, scale),
            "ratio": readout(2 * kl / length**2, 1),
            "radius": brief(self.radius, 3),
        }
        return Diagram(panels, readouts)

    def _stepped(self, point: Array, step: Array) -> Plot:
        plot, side = Plot(self.atlas), self._view.bearing(self._view.at(point), self._view.at(point + step))
        plot.arrow(point, step, name="step")
        plot.point(point, "$P$", name="P", small=True, side=side + 180)
        plot.text(point + step, "$Q$", name="Q.label", side=side)
        return plot

    @cached_property
    def _stops(self) -> Plot:
        """The copies that the step leaves on its tour, each with its cost and its length."""
        step, plot = self._spoke, Plot(self.atlas)
        for name, point in zip(("cheap", "costly", "home"), (*self._ends, self.point), strict=True):
            cost = brief(float(self.atlas.family.kl(point, point + step)), 3)
            length = readout(self._length(point, step), self.radius)
            plot.arrow(point, step, name=f"stops.{name}", role="muted", weight="thin")
            plot.text(point + step / 2, f"${cost}$", name=f"cost.{name}", role="gap", side=315)
            plot.text(point + step / 2, f"${length}$", name=f"length.{name}", role="fisher", side=315)
        return plot

    @memoize
    def _traced(self, turn: float) -> Plot:
        """The trail of the step's tip as it turns."""
        plot, tips = Plot(self.atlas), self.point + self._turned(self._spoke, np.linspace(0, turn, 129))
        plot.path(tips, name="trace", role="fisher", weight="thin", dots=False)
        return plot

    @memoize
    def _costs(self, end: float) -> Panel:
        """The divergence and the parabola up to this length, in a window that shrinks with it."""
        plot, cost = Plot(self.atlas), float(self._cost(end))
        kl, half = f"${self.atlas.divergence('P', 'Q')}$", f"${QUADRATIC}$"
        plot.graph_curve(self._cost, kl, over=(0, end), name="costs.kl", role="gap")
        plot.graph_curve(lambda s: s**2 / 2, half, over=(0, end), name="costs.quadratic", role="fisher")
        plot.graph_point(end, cost, name="costs.kl.end", role="gap")
        plot.graph_point(end, end**2 / 2, name="costs.quadratic.end", role="fisher")
        plot.axes("along the step", r"length $\mathit{d}s$", "cost")
        plot.limits("graph", x=(0, 1.2 * end), y=(0, 1.2 * max(cost, end**2 / 2)))
        return replace(plot.graph_panel(), shifts=True)

    def figure(self) -> Diagram:
        chart = self._field.panel(self._view, self._stepped(self.point, self.step))
        return self.printed(
            {"chart": chart, "costs": self._costs(self.length)},
            stated(**{"P": self.point, "Q - P": self.step}),
            rf"\fisher{{ellipses: Fisher radius ${brief(self.radius, 3)}$}}",
            rf"$\gap{{{self.atlas.divergence('P', 'Q')} = {brief(float(self._cost(self.length)))}}}$",
            rf"$\fisher{{{QUADRATIC} = {brief(self.length**2 / 2)}}}$",
        )

    def caption(self) -> str:
        return (
            f"In the first panel, each ellipse joins the steps of Fisher length ${brief(self.radius, 3)}$ "
            "from its centre, and the arrow is the step from $P$ to $Q$. The second follows that step, and "
            r"compares the divergence (solid) with half the square of its length $\mathit{d}s$ at $P$ "
            "(dotted)."
        ) + remark((self.is_quadratic, "Along this step the two are equal."))
