"""A family as a sheet of rubber: where its edge, and a chart's grid and axes, lie in two views.

Places on the page are measured from the middle of the panel, whose sides are 1 long.
"""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from duallyflat.diagrams.components.views import ChartDisplay, View
from duallyflat.diagrams.core.diagram import Interval
from duallyflat.diagrams.core.formatting import round_step
from duallyflat.diagrams.core.marks import xy
from duallyflat.geometry import Array, Family
from duallyflat.geometry.numerics.arrays import Mask, column, lerp

_SHARES = np.clip(np.sin(np.linspace(0, np.pi / 2, 65)) ** 2, 1e-4, 1 - 1e-4)  # of a line, closer at its ends
_AXES = lerp(np.array([[[-0.5, 0.5]], [[0.5, -0.5]]]), np.array([-0.5, -0.5]), np.linspace(0, 1, 97))
_SHORTEST, _LONGEST = -150.0, 28.0  # the logarithm of a ray's Fisher length at the centre
_MOST_ROUNDS, _MOST_RAYS = 16, 3000


class Journey(NamedTuple):
    """The places (n, 2) of a line on the page, before a bend and after it."""

    start: Array
    end: Array


@dataclass(frozen=True, eq=False)
class Sheet:
    """`steps` are orthonormal at `centre`, a point of the picture. It `has_grid` if the picture draws one."""

    family: Family
    centre: Array
    steps: Array
    has_grid: bool = False

    def coordinates(self, display: ChartDisplay, points: Array) -> Array:
        """In one dimension only the first is wanted. The second may be a user's function, and costly."""
        if self.family.dim == 2:
            return display.at(points)
        return xy(self.family.charts[display.key](points)[..., 0], 0)

    def places(self, view: View, coordinates: Array, reach: float = 1.5) -> Array:
        """They are exact within `reach`. Anything farther is drawn in, or it would come and go in no time."""
        places = ((coordinates - view.origin) / view.size - 0.5) * (1, self.family.dim - 1)
        # A pole must outrun the points beside it, while a logarithm's edge can take its time.
        limit = reach + np.minimum(np.abs(places) / 200, 3)
        return np.clip(places, -limit, limit)


@dataclass(frozen=True, eq=False)
class Rim:
    """A loop of points at the very edge of the family, or very far out where it has none.

    It is the edge in every chart at once. It is sampled to suit two views, and serves for any near them.
    """

    sheet: Sheet
    views: tuple[View, View]

    def journey(self, old: View, new: View) -> Journey:
        start, end = map(self.sheet.places, (old, new), self._loop)
        if self.sheet.family.dim == 2:
            return Journey(start, end)
        return Journey(*(xy(ends[[0, 1, 1, 0, 0], 0], [-1, -1, 1, 1, -1]) for ends in (start, end)))

    @cached_property
    def encloses(self) -> bool:
        """Whether it winds once round the centre all the way. That of a sheet that turns over does not."""
        sheet = self.sheet
        centre = (sheet.places(view, sheet.coordinates(view.display, sheet.centre)) for view in self.views)
        start, end = (
            (loop - at) @ (1, 1j) for loop, at in zip(self.journey(*self.views), centre, strict=True)
        )
        spots = start + column(np.linspace(0, 1, 21)) * (end - start)
        turns = np.angle(spots[:, 1:] * spots[:, :-1].conj()).sum(axis=1) / (2 * np.pi)
        return set(turns.round().tolist()) in ({1}, {-1})

    @cached_property
    def _loop(self) -> Array:
        if self.sheet.family.dim == 1:
            return self._ray_ends(np.array([np.pi, 0]))
        angles = np.linspace(0, 2 * np.pi, 97)
        loop = self._ray_ends(angles)
        for _ in range(_MOST_ROUNDS):
            first, second = map(_is_coarse, map(self.sheet.places, self.views, loop))
            if not len(coarse := np.flatnonzero(first | second)) or len(angles) > _MOST_RAYS:
                break
            more = (angles[coarse, None] + np.diff(angles)[coarse, None] * (0.25, 0.5, 0.75)).ravel()
            where = np.repeat(coarse + 1, 3)
            angles = np.insert(angles, where, more)
            loop = np.insert(loop, where, self._ray_ends(more), axis=1)
        return loop

    @np.errstate(all="ignore")
    def _ray_ends(self, angles: Array) -> Array:
        """The coordinates (2, n, 2), in both charts, of the last point on each e-geodesic from the centre."""
        sheet, natural = self.sheet, self.sheet.family.charts["natural"]
        rays = xy(np.cos(angles), np.sin(angles)) @ sheet.steps @ natural.jacobian(sheet.centre).T
        start, inside, width = natural(sheet.centre), np.full(len(angles), _SHORTEST), _LONGEST - _SHORTEST
        found = np.array([[sheet.coordinates(view.display, sheet.centre)] * len(rays) for view in self.views])
        for _ in range(38):
            width /= 2
            points = natural.inverse(start + column(np.exp(inside + width)) * rays)
            rows = np.flatnonzero(sheet.family.contains(points))
            tried = np.array([sheet.coordinates(view.display, points[rows]) for view in self.views])
            finite = (np.abs(tried) < 1e100).all(axis=(0, 2))
            found[:, rows[finite]] = tried[:, finite]
            inside[rows[finite]] += width
        return found


@lru_cache(maxsize=8)
def rim_of(sheet: Sheet, old: View, new: View) -> Rim:
    return Rim(sheet, (old, new))


def _is_coarse(loop: Array) -> Mask:
    """Which segments are long, or else cut a corner in view."""
    spots = loop @ (1, 1j)
    steps, far = np.diff(spots), np.minimum(abs(spots[:-1]), abs(spots[1:]))
    turns = abs(np.angle(steps * np.roll(steps, 1).conj()))
    cut = abs(steps) * np.maximum(turns, np.roll(turns, -1)) * (far < 1)
    return (abs(steps) > 0.05 * np.maximum(1, 1.5 * far) ** 2) | (cut > 2e-3)


def _levels(limits: Interval) -> Array:
    """Round numbers, at half the usual step between ticks."""
    low, high = limits
    step = round_step((high - low) / 2)
    step = (finer if high - low < 5 * (finer := round_step(0.9 * step)) else step) / 2
    return step * np.arange(np.ceil(low / step), np.floor(high / step) + 1)


def rulings(view: View, dim: int) -> Array:
    """The ends (k, 2, 2) of the lines of a chart's own straight grid."""
    if (corners := view.display.outline) is not None:  # it has no axes, and each side is as good as another
        apex, *bases = (np.roll(corners, turn, axis=0)[:, None] for turn in range(3))
        return np.stack([lerp(apex, base, np.arange(1, 6) / 6) for base in bases], axis=2).reshape(-1, 2, 2)
    if view.display.axes is None:
        return np.empty((0, 2, 2))
    upright, level = xy(column(_levels(view.x)), view.y), xy(view.x, column(_levels(view.y)))
    return upright if dim == 1 else np.vstack([upright, level])


@np.errstate(all="ignore")
def _carried(sheet: Sheet, old: View, new: View, coordinates: Array) -> Journey:
    """The end is NaN for coordinates that no point has."""
    points = old.display.points_at(sheet.family, coordinates)
    inside, start = sheet.family.contains(points), (coordinates - old.origin) / old.size - 0.5
    end = np.full_like(start, np.nan)
    end[inside] = sheet.places(new, sheet.coordinates(new.display, points[inside]), reach=5)
    return Journey(start, end if sheet.family.dim == 2 else xy(end[..., 0], start[..., 1]))


@lru_cache(maxsize=4)
def carried_grid(sheet: Sheet, old: View, new: View) -> list[Journey]:
    """The old chart's grid, as far as it lies in the family."""
    ends = rulings(old, sheet.family.dim)
    starts, stops = _carried(sheet, old, new, lerp(ends[:, :1], ends[:, 1:], _SHARES))
    lines = zip(starts, stops, np.isfinite(stops.sum(axis=-1)), strict=True)
    return [Journey(start[known], stop[known]) for start, stop, known in lines if known.sum() > 1]


@lru_cache(maxsize=4)
def carried_axes(rim: Rim, old: View, new: View) -> list[Journey]:
    """The old chart's axes. Where one runs outside the family, it goes along with the nearest of the edge."""
    if rim.sheet.family.dim == 1 or old.display.axes is None:
        return []
    start, end = _carried(rim.sheet, old, new, old.origin + (_AXES + 0.5) * old.size)
    if (outside := ~np.isfinite(end).all(axis=-1)).any():
        before, after = rim.journey(old, new)
        lengths = np.gradient(np.cumsum(np.hypot(*np.diff(before, axis=0, prepend=before[:1]).T)))
        weights = (lengths + 1e-9) / (((start[outside, None] - before) ** 2).sum(axis=-1) + 1e-3) ** 4
        end[outside] = start[outside] + weights @ (after - before) / column(weights.sum(axis=1))
    return list(map(Journey, start, end))
