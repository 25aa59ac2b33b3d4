"""What every object of a Plot has: a name, a look, the room that it needs, and its marks in any view."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple, TypedDict

import numpy as np

from duallyflat.diagrams.atlases.atlas import Atlas
from duallyflat.diagrams.components.views import ChartDisplay, View
from duallyflat.diagrams.core.marks import Dash, Label, Marks, Shape, Size, Weight
from duallyflat.diagrams.core.markup import atoms
from duallyflat.diagrams.core.notation.terms import parsed
from duallyflat.diagrams.core.themes import Role
from duallyflat.geometry import Array, Family, NoSolution
from duallyflat.geometry.numerics.arrays import Mask
from duallyflat.geometry.numerics.exits import last_inside

# Shares of the way along a line at which its label may go, best first.
MIDWAY = np.array([0.5, 0.4, 0.6, 0.3, 0.7, 0.2, 0.8, 0.9, 0.1, 0.99])
NEAR_ENDS = np.array([0.88, 0.12, 0.78, 0.22, 0.65, 0.35, 0.5, 0.95, 0.05, 0.99])
LATE = np.array([0.85, 0.7, 0.95, 0.6, 0.5, 0.4, 0.99, 0.3, 0.2, 0.1])
_REMEMBERED_VIEWS = 12
_APPROACH = 1 - 0.25 ** np.arange(1, 14)  # shares of the way to an edge
DASHES: tuple[Dash, ...] = ("solid", "dashed", "dash-dot", "dotted")  # in the order that series take them


class _Pen(TypedDict):
    role: Role
    dash: Dash | None
    weight: Weight


class Styling(NamedTuple):
    """A `label` is markup. With no `dash`, a line takes the pattern of its role."""

    name: str
    label: str
    role: Role
    dash: Dash | None
    shape: Shape
    weight: Weight
    side: float | None = None
    leader: bool = False
    only: str = ""  # the one chart that shows it
    crop: bool = False  # whether a view may cut it off

    @property
    def pen(self) -> _Pen:
        """The keywords for a line."""
        return {"role": self.role, "dash": self.dash, "weight": self.weight}


@dataclass(eq=False)
class Item(ABC):
    atlas: Atlas
    style: Styling
    _drawn: dict[View, Marks] = field(default_factory=dict, init=False)

    @property
    def family(self) -> Family:
        return self.atlas.family

    def held(self) -> Array:
        """The points that every view must show."""
        return np.empty((0, self.family.size))

    def spread(self) -> Array:
        """More points to show, unless they lie so far out that the rest would be lost."""
        return np.empty((0, self.family.size))

    def overhang(self, display: ChartDisplay) -> Array:
        """Coordinates to show that are not those of points, such as an arrow's tip."""
        return np.empty((0, 2))

    def marks(self, view: View) -> Marks:
        """They are the same objects each time, so a frame of a video samples only what has changed."""
        if view not in self._drawn:
            if len(self._drawn) >= _REMEMBERED_VIEWS:
                self._drawn.clear()
            with np.errstate(all="ignore"):
                parts = self._draw(view)
            self._drawn[view] = {f"{self.style.name}.{key}".rstrip("."): mark for key, mark in parts.items()}
        return self._drawn[view]

    @abstractmethod
    def _draw(self, view: View) -> Marks:
        """By the names of its parts. The main part's name is empty."""


@np.errstate(all="ignore")
def coordinates(family: Family, view: View | ChartDisplay, points: Array) -> Array:
    """Those of points (n, size), with NaN for any that is outside the family or infinitely far away."""
    points = np.asfortranarray(points)  # NumPy is many times faster along long columns than along short rows
    inside, found = family.contains(points), np.full((len(points), 2), np.nan, order="F")
    rows = slice(None) if inside.all() else inside
    found[rows] = view.at(points[rows])
    if not inside.all() and (edge := family.on_edge(points)).any():
        try:
            found[edge] = view.at(points[edge])
        except NoSolution:
            found[edge] = np.nan
    return np.where(np.isfinite(found).all(axis=1, keepdims=True), found, np.nan)


def runs(line: Array) -> list[Array]:
    """The parts of a polyline between its gaps of NaN."""
    parts = np.split(line, np.flatnonzero(np.isnan(line[:, 0])))
    return [kept for part in parts if len(kept := part[~np.isnan(part[:, 0])]) > 1]


def to_the_edge(holds: Callable[[Array], Mask], start: float, end: float) -> Array:
    """Numbers from `start` towards `end`, ever closer to where a condition stops holding."""
    share = last_inside(lambda s: holds(start + s * (end - start)), 0, 1, 8)
    return start + share * (end - start) * _APPROACH


def up_to(line: Array, place: float) -> Array:
    """A polyline as far as a place, which counts its vertices from 0 and may lie between two."""
    whole, share = divmod(min(place, len(line) - 1), 1)
    kept = line[: int(whole) + 1]
    return np.vstack([kept, kept[-1] + share * (line[len(kept)] - kept[-1])]) if share else kept


def is_symbol(label: str) -> bool:
    return [each.kind for each in atoms(label)] == ["formula"]


def size_for(label: str) -> Size:
    """One symbol, with any scripts, is set larger than words and longer formulas are."""
    terms = parsed(label.replace("$", "")) if is_symbol(label) else ()
    return "name" if len(terms) == 1 and terms[0].head not in (r"\sqrt", r"\frac") else "label"


@np.errstate(all="ignore")
def before_running_away(points: Array) -> Array:
    """All the points (n, size) of a sequence, or if it diverges, those before its steps grow."""
    steps = np.abs(np.diff(points, axis=0)).max(axis=1, initial=0)
    moves = steps[(steps > 0) & (steps < np.inf)]
    if not len(moves) or moves[-3:].max() < max(1000 * moves[0], 30 * np.median(moves)):
        return points
    return points[: 1 + (steps > 10 * moves[0]).argmax()]


def label_along(line: Array, view: View, style: Styling, shares: Array = MIDWAY) -> Marks:
    """A label with anchors spread over the part of a polyline that is in view. It may have gaps of NaN."""
    if not style.label:
        return {}
    shown = view.shows(line)
    steps = np.flatnonzero(shown[:-1] & shown[1:])
    lengths = np.hypot(*((line[steps + 1] - line[steps]) / view.size).T)
    if not shown.any():
        return {}
    if not lengths.sum() > 0:
        return {
            "label": Label(style.label, np.tile(line[shown][0], (len(shares), 1)), style.role, style.side)
        }
    ends, wanted = np.cumsum(lengths), shares * lengths.sum()
    chosen = np.searchsorted(ends, wanted)
    start, stop = line[steps[chosen]], line[steps[chosen] + 1]
    anchors = stop + ((ends[chosen] - wanted) / lengths[chosen])[:, None] * (start - stop)
    pointed = style.leader or bool(ends[-1] < 0.12)
    return {"label": Label(style.label, anchors, style.role, style.side, size_for(style.label), pointed)}


def subdivided(values: Array, parts: int) -> Array:
    """With each step between two numbers, or two rows, cut into equal parts."""
    shares = (np.arange(parts) / parts).reshape(-1, *[1] * (values.ndim - 1))
    starts, steps = values[:-1, None], np.diff(values, axis=0)[:, None]
    inner = np.where(shares == 0, starts, starts + shares * steps)
    return np.concatenate([inner.reshape(-1, *values.shape[1:]), values[-1:]])
