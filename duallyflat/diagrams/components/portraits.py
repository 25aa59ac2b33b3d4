"""Ways to show which distribution a point is: density curves, or bars of probability."""

from collections.abc import Callable, Mapping, Sequence
from copy import copy
from dataclasses import replace
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike

from duallyflat.diagrams.components.graphs import zero_line
from duallyflat.diagrams.core.diagram import Axis, Interval, Panel, framing
from duallyflat.diagrams.core.formatting import brief, readout
from duallyflat.diagrams.core.marks import (
    ABOVE,
    BELOW,
    Curve,
    Dash,
    Label,
    Marks,
    Polyline,
    Region,
    even_knots,
    xy,
)
from duallyflat.diagrams.core.themes import Role
from duallyflat.diagrams.core.topic import memoize
from duallyflat.geometry import Array, Poisson


class Member(NamedTuple):
    """A distribution to show. Bar charts stand in order of `place`.

    A density is labelled only if it is `named` or has the role "muted", which is for fixed references.
    """

    point: Array
    role: Role
    label: str
    place: int = 0
    named: bool = False
    dash: Dash | None = None


class Portrait(Protocol):
    def panel(self, title: str, members: Mapping[str, Member]) -> Panel: ...

    def mixture(self, p: Array, q: Array, t: float) -> Marks:
        """The mixture (1 - t) p + t q, if it is not itself in the family."""


_QUANTILES = np.array([1e-5, 0.001, 0.01, 0.05, 0.15, 0.3, 0.5, 0.7, 0.85, 0.95, 0.99, 0.999, 1 - 1e-5])
_LABELLED = np.array([0.5, 0.3, 0.7, 0.12, 0.88, 0.04, 0.96])  # the quantiles at which a name may go


class Univariate(Protocol):
    def density(self, p: ArrayLike, x: ArrayLike) -> Array: ...

    def quantile(self, p: ArrayLike, u: ArrayLike) -> Array: ...


class Densities:
    def __init__(self, family: Univariate, points: Array) -> None:
        """Framed to hold the density of any of the `points`, of shape (n, dim)."""
        self._family = family
        quantiles = family.quantile(points[:, None], _QUANTILES)
        bulk = framing(quantiles[:, [1, -2]], margin=0)
        support = family.quantile(points[0], np.array([0.0, 1.0]))
        # The view extends to an end of the support that is nearly in it.
        low, high = np.where(np.abs(support - bulk) < 0.25 * np.ptp(bulk), support, bulk)
        self._x = (float(low), float(high))
        self._y = (0.0, 1.25 * float(self._density(points, quantiles[:, 4:-4]).max()))

    def panel(self, title: str, members: Mapping[str, Member]) -> Panel:
        marks: Marks = {}
        for name, member in members.items():
            curve = self._member(tuple(member.point), member.role, member.dash)
            marks[name] = Region(curve, floor=0) if len(members) == 1 else curve
            # Moving curves cross each other, and their colour and pattern already identify them.
            if member.label and (member.named or member.role == "muted"):
                spots = curve.trace(self._family.quantile(member.point, _LABELLED))
                marks[f"{name}.label"] = Label(
                    member.label, spots, member.role if member.named else "ink", ABOVE
                )

        def refill(x: Interval, y: Interval) -> Marks:
            wider = copy(self)
            wider._x, wider._y = x, y
            return wider.panel(title, members).marks

        return Panel(title, Axis(self._x, "x"), Axis(self._y, shown=False), marks, refill=refill)

    def mixture(self, p: Array, q: Array, t: float) -> Marks:
        curve = self._curve(np.array([p, q]), np.array([1 - t, t]), "m")
        spots = self._family.quantile(q, np.array([0.9, 0.95, 0.8]))
        return {
            "mixture": Region(curve, edged=False, floor=0),
            "mixture.label": Label("mixture\n(shaded)", curve.trace(spots), "m", 45, "tick", pointed=True),
        }

    @memoize
    def _member(self, point: tuple[float, ...], role: Role, dash: Dash | None) -> Curve:
        return replace(self._curve(np.array([point]), np.ones(1), role), dash=dash)

    def _density(self, points: Array, x: Array) -> Array:
        """Capped, since it can be infinite at an end of the support."""
        return np.minimum(self._family.density(points[:, None], x), 1e200)

    def _curve(self, points: Array, weights: Array, role: Role) -> Curve:
        # Knots at its own quantiles, so that a narrow peak cannot slip between two samples.
        knots = np.union1d(
            even_knots(*self._x), np.clip(self._family.quantile(points[:, None], _QUANTILES), *self._x)
        )
        return Curve(
            lambda x: xy(x, weights @ self._density(points, x)),
            knots,
            role=role,
            weight="thin" if role == "muted" else "main",
        )


class Bars:
    def __init__(
        self, names: Sequence[str], tallest: float, heights: Callable[[Array], Array] = np.asarray
    ) -> None:
        self._names, self._tallest, self._heights = names, tallest, heights

    def panel(self, title: str, members: Mapping[str, Member]) -> Panel:
        """One small bar chart for each member, side by side."""
        marks: Marks = {}
        alone, places = len(members) == 1, 1 + max(member.place for member in members.values())
        for name, (shown, role, label, place, *_) in members.items():
            point = self._heights(shown)
            pitch = (1 if alone else 0.8) / len(point)
            centres = place + 0.5 + (np.arange(len(point)) - (len(point) - 1) / 2) * pitch
            sides = centres[:, None] + np.array([-1, -1, 1, 1, -1]) * 0.4 * pitch
            outline = Polyline(xy(sides, point[:, None] * (0, 1, 1, 0, 0)), role=role, weight="thin")
            marks[name] = Region(outline, "tint" if alone or role == "muted" else "solid")
            if alone:
                marks |= self._bar_labels(name, centres, point)
            elif label:
                marks[f"{name}.label"] = Label(
                    label, (place + 0.5, 0), "ink" if role == "muted" else role, BELOW
                )
        y = Axis((-0.2 * self._tallest, 1.15 * self._tallest), shown=False)
        marks["backdrop.floor"] = zero_line((0, places))
        return Panel(title, Axis((0, places), shown=False), y, marks)

    def _bar_labels(self, name: str, centres: Array, heights: Array) -> Marks:
        """Each bar's outcome below it, and its height above."""
        marks: Marks = {}
        for index, (x, height) in enumerate(zip(centres, heights, strict=True)):
            amount = readout(height, self._tallest) if height > 5e-4 * self._tallest else brief(height, 2)
            marks[f"{name}.outcome{index}"] = Label(f"${self._names[index]}$", (x, 0), side=BELOW)
            marks[f"{name}.share{index}"] = Label(f"${amount}$", (x, height), side=ABOVE, size="tick")
        return marks

    def mixture(self, p: Array, q: Array, t: float) -> Marks:
        return {}


class Masses:
    """The probability of each count, as steps."""

    def __init__(self, family: Poisson, points: Array) -> None:
        self._family, reach = family, 4 * np.sqrt(points.max()) + 1
        ends = max(0, points.min() - reach), points.max() + reach
        self._counts = np.unique(np.linspace(*ends, 2000).round())
        self._tallest = float(family.probability(points, np.floor(points[:, 0])).max())

    def panel(self, title: str, members: Mapping[str, Member]) -> Panel:
        marks: Marks = {}
        sides = (self._counts[:, None] + (-0.5, 0.5)).ravel()
        for name, member in members.items():
            heights = self._family.probability(member.point, self._counts)
            steps = Polyline(xy(sides, np.repeat(heights, 2)), role=member.role, dash=member.dash)
            marks[name] = Region(steps, floor=0) if len(members) == 1 else steps
            if member.label:
                tops = xy(self._counts, heights)[np.argsort(-heights)[:3]]
                marks[f"{name}.label"] = Label(member.label, tops, member.role, ABOVE)
        y = Axis((0, 1.25 * self._tallest), shown=False)
        return Panel(title, Axis((sides[0], sides[-1]), "k"), y, marks)

    def mixture(self, p: Array, q: Array, t: float) -> Marks:
        return {}
