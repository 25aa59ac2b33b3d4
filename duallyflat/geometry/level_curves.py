"""Where a function of two variables takes given values."""

from collections.abc import Callable
from typing import cast

import numpy as np
from contourpy import contour_generator

from duallyflat.geometry.numerics.arrays import Array, Rows, column, lerp, stacked

Function = Callable[[Array], Array]

_SAG = 0.015  # how far a chord may be from its curve, in cells


def level_curves(
    function: Function,
    xs: Array,
    ys: Array,
    levels: Array,
    values: Array | None = None,
    *,
    halvings: int = 30,
    splits: int = 0,
) -> list[Array]:
    """Lines (n, 2) through the points at which the level curves cut a grid, each found by bisection.

    The function takes points (..., 2), and is NaN outside its domain, whose pieces must be convex.
    Its `values` on the grid may be known. A chord far from its curve is halved up to `splits` times.
    """
    nodes = stacked(xs, column(ys))
    values = function(nodes) if values is None else values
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
    points = _crossings(
        function, nodes[first], nodes[last], level, stacked(values[first], values[last]), halvings
    )
    # Between two pieces of the domain, such as the halves of a double cone, bisection finds only a pole.
    nearer = np.minimum(np.abs(values[first] - level), np.abs(values[last] - level))
    met = np.abs(function(points) - level) <= nearer + np.nanmedian(np.abs(values))
    cuts = np.union1d(np.cumsum(lengths)[:-1], np.flatnonzero(np.diff(met)) + 1).astype(int)
    lines = np.searchsorted(cuts, np.arange(len(points)), side="right")
    points, level, lines = points[met], level[met], lines[met]
    for _ in range(splits):
        points, level, lines = _split(function, points, level, lines, _SAG * (xs[1] - xs[0]), halvings)
    return np.split(points, np.flatnonzero(np.diff(lines)) + 1) if len(points) else []


@np.errstate(all="ignore")
def _crossings(
    function: Function, starts: Array, ends: Array, level: Array, values: Array, halvings: int
) -> Array:
    """`values` (n, 2) are those at both ends. The piece that bisection leaves is taken to be linear."""
    share, width, (before, after) = np.zeros(len(level)), 1.0, values.T - level
    for _ in range(halvings):
        width /= 2
        middle = function(lerp(starts, ends, share + width)) - level
        is_short = (middle > 0) == (values[:, 0] > level)
        share += width * is_short
        before, after = np.where(is_short, middle, before), np.where(is_short, after, middle)
    return lerp(
        starts, ends, share + width * np.clip(np.nan_to_num(before / (before - after), nan=0.5), 0, 1)
    )


def _split(
    function: Function, points: Array, level: Array, lines: Rows, sag: float, halvings: int
) -> tuple[Array, Array, Rows]:
    """Adds a point of the curve across the middle of each chord that meets another at a sharp angle."""
    steps = np.diff(points, axis=0)
    headings, is_chord = steps[:, 0] + 1j * steps[:, 1], np.diff(lines) == 0
    turns = np.pad(np.abs(np.angle(headings[1:] * headings[:-1].conj())) * (is_chord[1:] & is_chord[:-1]), 1)
    coarse = np.flatnonzero(is_chord & (np.abs(headings) * np.maximum(turns[:-1], turns[1:]) > 8 * sag))
    if not len(coarse):
        return points, level, lines
    middles, across = points[coarse] + steps[coarse] / 2, steps[coarse, ::-1] * (0.5, -0.5)
    values = function(np.array([middles - across, middles + across])).T
    met = (values - column(level[coarse])).prod(axis=1) < 0
    coarse, middles, across = coarse[met], middles[met], across[met]
    found = _crossings(function, middles - across, middles + across, level[coarse], values[met], halvings)
    return (
        np.insert(points, coarse + 1, found, axis=0),
        np.insert(level, coarse + 1, level[coarse]),
        np.insert(lines, coarse + 1, lines[coarse]),
    )
