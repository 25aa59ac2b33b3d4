"""The few kinds of mark that every picture is made of.

A mark has a role, never a colour. Marks compare by identity, so one that a topic reuses from
frame to frame is sampled and clipped only once.
"""

from collections import UserDict
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property
from typing import Any, Literal, cast

import numpy as np
from numpy.typing import ArrayLike

from duallyflat.diagrams.core.themes import Role
from duallyflat.geometry.numerics.arrays import Array, floats, stacked

Weight = Literal["bold", "main", "thin", "hair"]
Dash = Literal["solid", "dashed", "dotted", "dash-dot"]
Shape = Literal["circle", "square", "triangle", "diamond", "ring"]
Size = Literal["name", "label", "tick"]

# Directions in which a label would rather sit, in degrees.
RIGHT, ABOVE, LEFT, BELOW = 0.0, 90.0, 180.0, 270.0
# Printed in grey, blue and orange look alike, so the pattern carries the meaning.
_ROLE_DASHES: dict[str, Dash] = {"m": "dashed", "fisher": "dotted"}


def xy(x: ArrayLike, y: ArrayLike) -> Array:
    """Pair up two broadcastable coordinates as points of shape (..., 2)."""
    return stacked(x, y)


def even_knots(start: float, stop: float) -> Array:
    """Evenly spaced knots for a curve whose parameter runs from `start` to `stop`."""
    return np.linspace(start, stop, 25)


@dataclass(frozen=True, eq=False, kw_only=True)
class Mark:
    backdrop: bool = False  # it is part of the panel, and comes and goes with the axes
    opacity: float = 1.0  # in a scene, on top of what its script says


@dataclass(frozen=True, eq=False)
class Pen(Mark):
    """How a line is stroked. With no `dash`, main lines take the pattern of their role."""

    _: KW_ONLY
    role: Role = "ink"
    weight: Weight = "main"
    dash: Dash | None = None

    @property
    def pattern(self) -> Dash:
        return self.dash or (_ROLE_DASHES.get(self.role, "solid") if self.weight == "main" else "solid")


@dataclass(frozen=True, eq=False)
class Curve(Pen):
    """The exact curve `trace(t)`, refined between its `knots` to the page's tolerance."""

    trace: Callable[[Array], Array]
    knots: Array = field(default_factory=lambda: even_knots(0, 1))


@dataclass(frozen=True, eq=False)
class Grid(Pen):
    """The curves `trace(t, level)`, one for each level, refined together."""

    trace: Callable[[Array, Array], Array]
    knots: Array
    levels: Array


@dataclass(frozen=True, eq=False)
class Polyline(Pen):
    """Straight segments through `points`: shape (n, 2), or a list of such for separate lines."""

    points: ArrayLike
    ends: Literal["plain", "ticks", "arrow"] = "plain"

    @property
    def lines(self) -> list[Array]:
        points: Any = self.points
        return [floats(points)] if len(points) and np.ndim(points[0]) == 1 else [*map(floats, points)]


@dataclass(frozen=True, eq=False)
class ProjectedLines(Pen):
    """Lines in space as a camera sees them: the parts in plain view, and faintly those that are `hidden`.

    A straight arrow has a `head`: its two ends, the tip last.
    """

    seen: list[Array]
    hidden: list[Array] = field(default_factory=list)
    head: Array | None = None
    head_hidden: bool = False


@dataclass(frozen=True, eq=False)
class Shade(Mark):
    """Faint layers of closed polygons, each painted over the last. `base` is the first one's opacity."""

    layers: list[list[Array]]
    role: Role = "muted"
    base: float = 0.08


@dataclass(frozen=True, eq=False)
class Region(Mark):
    """The inside of a closed outline, which is stroked too unless `edged` is false.

    With a `floor`, it is the area between the outline and that height.
    """

    outline: Curve | Polyline
    fill: Literal["tint", "solid", "hatched"] = "tint"
    edged: bool = True
    floor: float | None = None


@dataclass(frozen=True, eq=False)
class Forbidden(Mark):
    """The shaded part of a chart outside the `allowed` outline; `text` goes in it if there is room."""

    allowed: Curve | Polyline
    text: str
    legible: float = 1.0  # the opacity of the text


@dataclass(frozen=True, eq=False)
class Point(Mark):
    """One marker, or several alike if `at` has shape (k, 2). One behind a surface is `hollow`."""

    at: ArrayLike
    shape: Shape = "circle"
    role: Role = "ink"
    small: bool = False
    hollow: bool = False


@dataclass(frozen=True, eq=False)
class Cloud(Point):
    """Part of a scatter plot, whose markers shrink as the `total` number of points grows, and fade."""

    total: int = 1


@dataclass(frozen=True, eq=False)
class Corner(Mark):
    """A right-angle sign at `at`, with its arms along two tangent vectors, however skewed they look."""

    at: Array
    arms: Array


@dataclass(frozen=True, eq=False)
class Label(Mark):
    """Text beside one of its `anchors`: (2,) or (k, 2), best first. The layout finds a clear spot.

    Short of room, an `optional` label breaks into two lines, then gets smaller, and then is left out.
    If that happens in every panel of a figure, its `key` goes in the footer, with its text for `NAMED`.
    """

    text: str
    anchors: ArrayLike
    role: Role = "ink"
    side: float | None = None
    size: Size = "label"
    pointed: bool = False  # always with a leader line, for a curve that runs between others
    optional: bool = False
    key: str = ""
    firm: bool = False  # whether it may lie only on its `side`


Marks = dict[str, Mark]
NAMED = r"$\named$"  # a formula, so that a translation of a key has a placeholder for it


class Deferred(UserDict[str, Mark]):
    """Stands for all of a panel's marks, which are made when they are first read."""

    def __init__(self, make: Callable[[], Marks]) -> None:
        self._make = make

    @cached_property
    def data(self) -> Marks:  # type: ignore[override]
        return self._make()

    def __or__(self, other: Any) -> Any:
        return {**self, **other}

    def __ror__(self, other: Any) -> Any:
        return {**other, **self}


def deferred(make: Callable[[], Marks]) -> Marks:
    """For marks that take long to make, since a frame seldom shows every panel."""
    return cast(Marks, Deferred(make))
