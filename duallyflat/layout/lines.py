"""Polylines on the page: sampling exact curves, clipping, and measuring along them."""

from collections.abc import Callable
from itertools import accumulate, pairwise

import numpy as np
from matplotlib.path import Path
from matplotlib.transforms import Bbox
from numpy.typing import NDArray

from duallyflat.diagrams.core.marks import Curve, Grid, Polyline
from duallyflat.geometry.numerics.arrays import Array, Mask
from duallyflat.layout.shapes import Box, Viewport

_MOST_ROUNDS = 40
_MOST_POINTS = 4000  # for each curve; reached only where rounding noise cannot be refined away
_THIRDS, _PARTS = np.array([[1 / 3], [2 / 3]]), np.array([[0], [1], [2]])


def sampled(mark: Curve | Grid | Polyline, view: Viewport, tolerance: float) -> list[Array]:
    """The mark as unclipped polylines that are accurate to `tolerance` inside the view."""
    if isinstance(mark, Polyline):
        lines = mark.lines
        return cut_like(lines, view.to_page(np.concatenate(lines))) if lines else []
    _, curve, points = _refined(mark, view, tolerance, _strays)
    if not len(curve) or not curve[-1]:
        return [points]
    return [points[start:stop] for start, stop in pairwise(curve.searchsorted(range(curve[-1] + 2)).tolist())]


def cut_like(lines: list[Array], points: Array) -> list[Array]:
    """Many short lines are quicker to move as one array of `points`, which this cuts up again."""
    return [points[start:stop] for start, stop in pairwise(accumulate(map(len, lines), initial=0))]


def exact_parts(mark: Curve | Grid | Polyline, view: Viewport, tolerance: float) -> list[Array]:
    """The parts of the mark that are in view, as its own points, in chart coordinates."""
    box = view.box.grown(tolerance)
    if isinstance(mark, Polyline):
        limits = Box(*view.to_chart(box[:2]), *view.to_chart(box[2:]))
        return [part for line in mark.lines for part in clipped(line, limits)]
    # Cutting a chord at the edge would leave the curve, so the samples close in on the edge instead.
    t, curve, points = _refined(mark, view, tolerance, _strays_or_crosses)
    seen = np.flatnonzero(box.holds(points))
    breaks = np.flatnonzero((np.diff(seen) > 1) | (np.diff(curve[seen]) > 0)) + 1
    return [part for part in np.split(_traced(mark, t, curve)[seen], breaks) if len(part) > 1]


def _traced(mark: Curve | Grid, t: Array, curve: NDArray[np.intp]) -> Array:
    return mark.trace(t, mark.levels[curve]) if isinstance(mark, Grid) else mark.trace(t)


def _refined(
    mark: Curve | Grid,
    view: Viewport,
    tolerance: float,
    too_coarse: Callable[[Array, Array, Array, Box, float], Mask],
) -> tuple[Array, NDArray[np.intp], Array]:
    """Trisects each interval that is too coarse. Gives each sample's t, curve index and page point."""
    count = len(mark.levels) if isinstance(mark, Grid) else 1
    curve, knot = np.divmod(np.arange(count * len(mark.knots)), len(mark.knots))
    t = np.asarray(mark.knots, dtype=float)[knot]
    points = view.to_page(_traced(mark, t, curve))
    (unchecked,) = (curve[:-1] == curve[1:]).nonzero()
    for _ in range(_MOST_ROUNDS):
        if not len(unchecked) or len(t) > _MOST_POINTS * count:
            break
        following = unchecked + 1
        first, last = t[unchecked], t[following]
        inner_t = first + (last - first) * _THIRDS
        curves = np.concatenate([curve[unchecked]] * 2)
        inner = view.to_page(_traced(mark, inner_t.ravel(), curves)).reshape(2, -1, 2)
        split = too_coarse(points.take(unchecked, 0), points.take(following, 0), inner, view.box, tolerance)
        (split,) = (split & (inner_t[0] != first) & (inner_t[1] != last)).nonzero()
        if not len(split):
            break
        starts, copies = unchecked[split], np.ones(len(t), dtype=int)
        copies[starts] = 3
        t, curve, points = t.repeat(copies), curve.repeat(copies), points.repeat(copies, axis=0)
        places = starts + np.arange(0, 2 * len(starts), 2) + _PARTS
        t[places[1:]], points[places[1:]] = inner_t.take(split, 1), inner.take(split, 1)
        unchecked = places.T.ravel()
    return t, curve, points


def as_complex(pairs: Array) -> NDArray[np.complex128]:
    """NumPy is many times quicker with these than along a short last axis."""
    return np.ascontiguousarray(pairs, dtype=float).view(complex)[..., 0]


def _strays(start: Array, end: Array, inner: Array, box: Box, tolerance: float) -> Mask:
    """Whether the two inner points, of shape (2, n, 2), fail to lie evenly along the chord."""
    origin = as_complex(start)
    chord, offsets = as_complex(end) - origin, as_complex(inner) - origin
    length = np.abs(chord)
    along = (offsets * chord.conj()).real / np.maximum(length * length, 1e-200)
    bent = np.abs(offsets - np.minimum(np.maximum(along, 0), 1) * chord) > tolerance
    # Where the speed changes sharply, both inner points can hug one end and hide a bend.
    strays = bent | ((np.abs(along - _THIRDS) > 0.15) & (length > 2 * tolerance))
    strays = strays[0] | strays[1]
    if not strays.any() or box.holds(start).all():
        return strays
    low = np.minimum(np.minimum(start, end), np.minimum(*inner))
    high = np.maximum(np.maximum(start, end), np.maximum(*inner))
    slack = high - low
    near = (high + slack >= box[:2]) & (low - slack <= box[2:])
    return strays & near[:, 0] & near[:, 1]


def _strays_or_crosses(start: Array, end: Array, inner: Array, box: Box, tolerance: float) -> Mask:
    meets = ((np.maximum(start, end) >= box[:2]) & (np.minimum(start, end) <= box[2:])).all(axis=-1)
    kept = box.grown(tolerance)
    return _strays(start, end, inner, box, tolerance) | (meets & ~(kept.holds(start) & kept.holds(end)))


def clipped(line: Array, box: Box) -> list[Array]:
    """The parts of a polyline that are inside the box."""
    if box.holds(line).all():
        return [line]
    start, step = line[:-1], line[1:] - line[:-1]
    enters, leaves = _passage(start, step, box)
    (seen,) = (enters < leaves).nonzero()
    if not len(seen):
        return []
    start, step, share = start.take(seen, 0), step.take(seen, 0), leaves[seen, None]
    ends = np.where(share < 1, start + share * step, line.take(seen + 1, 0))
    (breaks,) = ((seen[1:] - seen[:-1] > 1) | (share[:-1, 0] < 1)).nonzero()
    parts = (
        np.concatenate([[start[first] + enters[seen[first]] * step[first]], ends[first:stop]])
        for first, stop in pairwise([0, *(breaks + 1).tolist(), len(seen)])
    )
    return [np.minimum(np.maximum(part, box[:2]), box[2:]) for part in parts]


def outside(line: Array, box: Box) -> list[Array]:
    """The parts of a polyline that are not inside the box."""
    start, step = line[:-1], np.diff(line, axis=0)
    enters, leaves = _passage(start, step, box)
    parts, way_out, resumed = [], line[:0], 0
    for index in np.flatnonzero(enters < leaves).tolist():
        if enters[index] > 0:
            parts.append(
                np.vstack([way_out, line[resumed : index + 1], start[index] + enters[index] * step[index]])
            )
        way_out = start[index] + leaves[index] * step[index] if leaves[index] < 1 else line[:0]
        resumed = index + 1
    return [part for part in (*parts, np.vstack([way_out, line[resumed:]])) if len(part) > 1]


def _passage(start: Array, step: Array, box: Box) -> tuple[Array, Array]:
    """The shares of each segment at which it enters the box and leaves it."""
    divisor = np.where(step == 0, 1e-100, step)
    to_low, to_high = (box[:2] - start) / divisor, (box[2:] - start) / divisor
    first, last = np.minimum(to_low, to_high), np.maximum(to_low, to_high)
    return np.maximum(np.maximum(*first.T), 0), np.minimum(np.minimum(*last.T), 1)


def clipped_polygon(outline: Array, box: Box) -> list[Array]:
    """The part of a polygon that is inside the box, closed and wound counter-clockwise."""
    closed = np.concatenate([outline, outline[:1]])
    if not box.holds(closed).all():
        closed = np.asarray(Path(closed, closed=True).clip_to_bbox(Bbox.from_extents(*box)).vertices)
        if len(closed) < 4:
            return []
        closed = np.vstack([closed[:-1], closed[:1]])
    x, y = closed.T
    return [closed if x[:-1] @ y[1:] >= x[1:] @ y[:-1] else closed[::-1]]


def distances(line: Array) -> Array:
    """The distance along a polyline to each of its points."""
    return np.concatenate([[0], np.hypot(*(line[1:] - line[:-1]).T).cumsum()])


def points_at(line: Array, along: Array, at: Array) -> Array:
    """The points at the distances `at`, given the line's own `distances`."""
    return np.array([np.interp(at, along, line[:, 0]), np.interp(at, along, line[:, 1])]).T


def first_part(line: Array, fraction: float) -> Array:
    """The first part of a polyline, by length."""
    along = distances(line)
    end = fraction * along[-1]
    return np.concatenate([line[along < end], points_at(line, along, np.array([end]))])
