"""Where a function of two variables takes given values."""

from collections.abc import Callable
from typing import cast

import numpy as np
from contourpy import contour_generator

from duallyflat.geometry.numerics.arrays import Array, column, lerp, stacked

_HALVINGS = 30


def level_curves(function: Callable[[Array], Array], xs: Array, ys: Array, levels: Array) -> list[Array]:
    """Lines (n, 2) through the points at which the level curves cut a grid, each found by bisection.

    The function takes points (..., 2), and is NaN outside its domain, whose pieces must be convex.
    """
    nodes = stacked(xs, column(ys))
    values = function(nodes)
    contours = contour_generator(z=values, line_type="Separate", corner_mask=False)
    found = [(level, line) for level in levels for line in cast(list[Array], contours.lines(level))]
    if not found:
        return []
    lengths = [len(line) for _, line in found]
    level = np.repeat([level for level, _ in found], lengths)
    # Each point is on a side of a cell, with one end above its level and one below.
    places = np.vstack([line for _, line in found])
    places = np.where(np.abs(places - places.round()) < 1e-12, places.round(), places)
    first, last = (tuple(end.astype(int).T[::-1]) for end in (np.floor(places), np.ceil(places)))
    starts_above, share, width = values[first] > level, np.zeros(len(level)), 1.0
    for _ in range(_HALVINGS):
        width /= 2
        above = function(lerp(nodes[first], nodes[last], share + width)) > level
        share += width * (above == starts_above)
    points = lerp(nodes[first], nodes[last], share + width / 2)
    # Between two pieces of the domain, such as the halves of a double cone, bisection finds only a pole.
    nearer = np.minimum(np.abs(values[first] - level), np.abs(values[last] - level))
    met = np.abs(function(points) - level) <= nearer + np.nanmedian(np.abs(values))
    cuts = np.union1d(np.cumsum(lengths)[:-1], np.flatnonzero(np.diff(met)) + 1).astype(int)
    return [line for line, start in zip(np.split(points, cuts), [0, *cuts], strict=True) if met[start]]
