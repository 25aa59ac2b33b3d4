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


def sampled(mark: Curve | Grid | Polyline, view: Viewport, tolerance: float) -> list[Array]:
    """The mark as unclipped polylines that are accurate to `tolerance` inside the view."""
    if isinstance(mark, Polyline):
        lines = mark.lines
        return cut_like(lines, view.to_page(np.concatenate(lines))) if lines else []
    _, curve, points = _refined(mark, view, tolerance, _strays)
    return np.split(points, np.flatnonzero(np.diff(curve)) + 1)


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
    t, curve = np.tile(mark.knots, count), np.repeat(np.arange(count), len(mark.knots))
    points = view.to_page(_traced(mark, t, curve))
    unchecked = np.flatnonzero(curve[:-1] == curve[1:])
    for _ in range(_MOST_ROUNDS):
        if not len(unchecked) or len(t) > _MOST_POINTS * count:
            break
        inner_t = t[unchecked, None] + (t[unchecked + 1] - t[unchecked])[:, None] * (1 / 3, 2 / 3)
        inner = view.to_page(_traced(mark, inner_t.ravel(), np.repeat(curve[unchecked], 2))).reshape(-1, 2, 2)
        split = too_coarse(points[unchecked], points[unchecked + 1], inner, view.box, tolerance)
        split &= (inner_t[:, 0] != t[unchecked]) & (inner_t[:, 1] != t[unchecked + 1])
        starts = unchecked[split]
        where = np.repeat(starts + 1, 2)
        t = np.insert(t, where, inner_t[split].ravel())
        curve = np.insert(curve, where, curve[where])
        points = np.insert(points, where, inner[split].reshape(-1, 2), axis=0)
        unchecked = ((starts + 2 * np.arange(len(starts)))[:, None] + (0, 1, 2)).ravel()
    return t, curve, points


def _strays(start: Array, end: Array, inner: Array, box: Box, tolerance: float) -> Mask:
    """Whether the two inner points fail to lie evenly along the chord."""
    chord, offsets = (end - start)[:, None], inner - start[:, None]
    length = np.hypot(chord[..., 0], chord[..., 1])
    along = (offsets * chord).sum(axis=-1) / np.maximum(length**2, 1e-200)
    miss = offsets - np.clip(along, 0, 1)[..., None] * chord
    bent = np.hypot(miss[..., 0], miss[..., 1]) > tolerance
    # Where the speed changes sharply, both inner points can hug one end and hide a bend.
    lopsided = (np.abs(along - (1 / 3, 2 / 3)) > 0.15) & (length > 2 * tolerance)
    low = np.minimum(np.minimum(start, end), inner.min(axis=1))
    high = np.maximum(np.maximum(start, end), inner.max(axis=1))
    slack = high - low
    near = ((high + slack >= box[:2]) & (low - slack <= box[2:])).all(axis=-1)
    return (bent | lopsided).any(axis=1) & near


def _strays_or_crosses(start: Array, end: Array, inner: Array, box: Box, tolerance: float) -> Mask:
    meets = ((np.maximum(start, end) >= box[:2]) & (np.minimum(start, end) <= box[2:])).all(axis=-1)
    kept = box.grown(tolerance)
    return _strays(start, end, inner, box, tolerance) | (meets & ~(kept.holds(start) & kept.holds(end)))


def clipped(line: Array, box: Box) -> list[Array]:
    """The parts of a polyline that are inside the box."""
    if box.holds(line).all():
        return [line]
    start, step = line[:-1], np.diff(line, axis=0)
    enters, leaves = _passage(start, step, box)
    seen = np.flatnonzero(enters < leaves)
    breaks = np.flatnonzero((np.diff(seen) > 1) | (leaves[seen[:-1]] < 1)) + 1
    parts = []
    for run in np.split(seen, breaks) if len(seen) else []:
        first = start[run[0]] + enters[run[0]] * step[run[0]]
        share = leaves[run, None]
        parts.append(np.vstack([first, np.where(share < 1, start[run] + share * step[run], line[run + 1])]))
    return [np.clip(part, box[:2], box[2:]) for part in parts]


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
    enters = np.maximum(np.minimum(to_low, to_high).max(axis=1), 0)
    return enters, np.minimum(np.maximum(to_low, to_high).min(axis=1), 1)


def clipped_polygon(outline: Array, box: Box) -> list[Array]:
    """The part of a polygon that is inside the box, closed and wound counter-clockwise."""
    closed = np.vstack([outline, outline[:1]])
    if not box.holds(closed).all():
        closed = np.asarray(Path(closed, closed=True).clip_to_bbox(Bbox.from_extents(*box)).vertices)
        if len(closed) < 4:
            return []
        closed = np.vstack([closed[:-1], closed[:1]])
    x, y = closed.T
    return [closed if x[:-1] @ y[1:] >= x[1:] @ y[:-1] else closed[::-1]]


def distances(line: Array) -> Array:
    """The distance along a polyline to each of its points."""
    return np.concatenate([[0], np.cumsum(np.hypot(*np.diff(line, axis=0).T))])


def points_at(line: Array, along: Array, at: Array) -> Array:
    """The points at the distances `at`, given the line's own `distances`."""
    return np.stack([np.interp(at, along, line[:, 0]), np.interp(at, along, line[:, 1])], axis=-1)


def first_part(line: Array, fraction: float) -> Array:
    """The first part of a polyline, by length."""
    along = distances(line)
    end = fraction * along[-1]
    return np.vstack([line[along < end], points_at(line, along, np.array([end]))])
