"""Redraws a panel within the limits that it had when a drag began."""

from dataclasses import replace

import numpy as np

from duallyflat.diagrams.core.diagram import Interval, Panel
from duallyflat.diagrams.core.marks import Curve, Forbidden, Mark, Polyline, Region
from duallyflat.errors import BadInput


def with_held_axes(old: Panel, new: Panel) -> Panel | None:
    """The new panel within the old one's limits, or None if their axes differ in anything else."""
    x, y = replace(new.x, limits=old.x.limits), replace(new.y, limits=old.y.limits)
    if (x, y) != (old.x, old.y):
        return None
    marks = {
        name: _extended(mark, old.marks.get(name), new.x.limits, x.limits)
        for name, mark in new.marks.items()
        if not _fills_the_view(mark)
    }
    marks |= {name: mark for name, mark in old.marks.items() if _fills_the_view(mark)}
    return replace(new, x=x, y=y, marks=marks)


def _fills_the_view(mark: Mark) -> bool:
    return mark.cropped or isinstance(mark, Forbidden)


def _extended(mark: Mark, before: Mark | None, own: Interval, held: Interval) -> Mark:
    """A graph or a line that ran from side to side of its own panel does so in the held one too."""
    if own[0] <= held[0] and held[1] <= own[1]:
        return mark
    match mark, before:
        case Curve(), Curve():
            return _longer_graph(mark, before, own)
        case Polyline(ends="plain"), _:
            return _longer_line(mark, own, held)
        case Region(outline=Curve() as outline), Region(outline=Curve() as earlier):
            return replace(mark, outline=_longer_graph(outline, earlier, own))
    return mark


def _longer_graph(curve: Curve, before: Curve, own: Interval) -> Curve:
    """The curve extended over its earlier knots, which are known to be inside the function's domain."""
    first, last = curve.knots[[0, -1]]
    left, right = _reaches((first, last), own)
    more = before.knots[(left & (before.knots < first)) | (right & (before.knots > last))]
    if not len(more):
        return curve
    knots = np.union1d(curve.knots, more)
    try:
        with np.errstate(all="ignore"):
            points = curve.trace(knots)
    except BadInput:
        return curve
    is_a_graph = np.array_equal(points[:, 0], knots) and np.isfinite(points).all()
    return replace(curve, knots=knots) if is_a_graph else curve


def _longer_line(line: Polyline, own: Interval, held: Interval) -> Polyline:
    points = np.asarray(line.points, dtype=float)
    if points.ndim != 2 or len(points) < 2 or not all(_reaches(points[[0, -1], 0].tolist(), own)):
        return line
    (run, rise), offsets = points[-1] - points[0], points - points[0]
    if not np.allclose(offsets[:, 1], offsets[:, 0] * rise / run, atol=0):
        return line
    return replace(line, points=points[0] + np.outer(held - points[0, 0], (1, rise / run)))


def _reaches(ends: Interval, limits: Interval) -> tuple[bool, bool]:
    slack = 1e-6 * (limits[1] - limits[0])
    return ends[0] <= limits[0] + slack, ends[1] >= limits[1] - slack
