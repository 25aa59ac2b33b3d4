"""Chooses the limits of each chart, so that they hold the objects and little else."""

from collections.abc import Iterable, Sequence

import numpy as np

from duallyflat.diagrams.atlases.atlas import Atlas
from duallyflat.diagrams.components.views import WHOLE_ASPECT, ChartDisplay, View
from duallyflat.diagrams.core.diagram import Interval, at_aspect, framing
from duallyflat.diagrams.plot.objects.items import Item, coordinates
from duallyflat.diagrams.plot.objects.meshes import mesh_of
from duallyflat.geometry import Array, Family
from duallyflat.geometry.numerics.arrays import rows_where

MARGIN = 0.13
_ASPECT = 1.3  # of a chart that is shown at equal scales
_FAR_OUT = 4  # an outlier lies so many widths of the other points beyond them, or more if they are few
_CROPPED_REACH = 1.1  # a view goes so many widths beyond the other objects for one that it may crop


def all_points(family: Family, items: Iterable[Item]) -> Array:
    points = [np.empty((0, family.size)), *(p for each in items for p in (each.held(), each.spread()))]
    return np.asfortranarray(np.vstack(points))


def family_points(atlas: Atlas, items: Sequence[Item], *, edge: bool = False) -> Array:
    """The objects' points that are in the family, or on its `edge`, or else a few typical ones."""
    points = all_points(atlas.family, items)
    points = rows_where(points, atlas.family.contains(points) | (edge and atlas.family.on_edge(points)))
    return points if len(points) else np.array(list(atlas.typical.values()), dtype=float)


def closer(atlas: Atlas, display: ChartDisplay, points: Array) -> ChartDisplay:
    """A lone point has no size, so a close-up would show no more of it."""
    is_lone = np.allclose(points, points[0], rtol=1e-14, atol=0)
    return display if is_lone else atlas.closer(display, points)


@np.errstate(all="ignore")
def framed(
    atlas: Atlas,
    display: ChartDisplay,
    items: Sequence[Item],
    points: Array,
    margin: float = MARGIN,
    stretched: bool = False,
) -> View:
    if display.whole is not None:
        return View(display, *display.whole, WHOLE_ASPECT)
    held = _held(
        atlas, display, [each for each in items if not each.style.crop], points, 0.1 if stretched else 0.45
    )
    if len(cropped := all_points(atlas.family, (each for each in items if each.style.crop))):
        reach = _CROPPED_REACH * np.ptp(held, axis=0)
        near = np.clip(coordinates(atlas.family, display, cropped), held[0] - reach, held[1] + reach)
        held = np.vstack([held, near[~np.isnan(near[:, 0])]])
    if display.edge_near and not stretched:
        size, edge = np.ptp(held, axis=0), display.edge_near(points[:: 1 + len(points) // 100])
        beyond = np.maximum(np.maximum(held.min(axis=0) - edge, edge - held.max(axis=0)), 0) / size
        # The nearest place on the family's edge is shown if that costs little room.
        if (gaps := beyond.sum(axis=1)).min() < 0.3:
            held = np.vstack([held, edge[np.nanargmin(gaps)]])
    x, y = (framing(values, margin=margin * (1 if atlas.family.dim == 2 else 2)) for values in held.T)
    if atlas.family.dim == 1:
        graph = coordinates(atlas.family, display, mesh_of(atlas.family, View(display, x, y)).nodes[0, 3:-3])
        y = framing(_without_outliers(held, graph)[:, 1], margin=0.15, least=1e-9)
    elif display.isotropy and not stretched:
        wide, high = at_aspect(x, y, _ASPECT * display.isotropy)
        if np.ptp(wide) * np.ptp(high) < 2 * np.ptp(x) * np.ptp(y):
            return View(display, wide, high, _ASPECT)
    return View(display, x, y)


def with_limits(view: View, x: Interval | None, y: Interval | None) -> View:
    """A chart in which shape matters keeps equal scales, unless that would leave only a strip."""
    x, y, isotropy = x or view.x, y or view.y, view.display.isotropy
    aspect = (x[1] - x[0]) / (y[1] - y[0]) / isotropy if isotropy else 0
    return View(view.display, x, y, aspect if 0.7 < aspect < 2.2 else None)


@np.errstate(all="ignore")
def covering(family: Family, view: View, others: Iterable[View]) -> View:
    """A view of about what the others show. It stops short of where the chart stretches that most."""
    nodes = np.vstack([mesh_of(family, other).nodes.reshape(-1, family.size) for other in others])
    least, low, high, most = np.nanquantile(coordinates(family, view, nodes), [0, 0.1, 0.9, 1], axis=0)
    start = np.max([least, 1.5 * low - 0.5 * high, view.origin - view.size], axis=0)
    stop = np.min([most, 1.5 * high - 0.5 * low, view.origin + 2 * view.size], axis=0)
    if view.display.whole or not (start < stop).all():
        return view
    return view.within((start[0], stop[0]), (start[1], stop[1]))


def _held(atlas: Atlas, display: ChartDisplay, items: Sequence[Item], points: Array, depth: float) -> Array:
    """Coordinates to hold. The metric gives them some `depth` if they lie along one axis, or at one spot."""
    family, none = atlas.family, np.empty((0, atlas.family.size))
    firm = coordinates(family, display, np.vstack([none, *(item.held() for item in items)]))
    loose = coordinates(family, display, np.vstack([none, *(item.spread() for item in items)]))
    held = _without_outliers(np.vstack([firm, *(item.overhang(display) for item in items)]), loose)
    if not len(held):
        held = coordinates(family, display, points)
    probes = points[np.linspace(0, len(points) - 1, 5).astype(int)]
    units = [np.abs(display.push(p, atlas.directions(p))).max(axis=0) for p in probes]
    # On the rim of a ball that the edge cuts, the metric may be singular.
    units = [each for each in units if np.isfinite(each).all()] or units
    unit = np.minimum(np.median(units, axis=0), 5 * np.min(units, axis=0))  # near an edge, a step may be vast
    low, high = held.min(axis=0), held.max(axis=0)
    length = np.nanmax(((high - low) / unit)[: family.dim])
    least = np.nan_to_num(unit * min(depth * length if length > 1e-9 else np.inf, 1.2))
    half = np.maximum(high - low, least * (np.arange(2) < family.dim)) / 2
    return (low + high) / 2 + np.array([-half, half])


def _without_outliers(firm: Array, loose: Array) -> Array:
    firm, loose = firm[~np.isnan(firm[:, 0])], rows_where(loose, ~np.isnan(loose[:, 0]))
    if not len(loose):
        return firm
    bulk = np.vstack([firm, np.quantile(loose, [0.1, 0.9], axis=0, method="nearest")])
    low, high = bulk.min(axis=0), bulk.max(axis=0)
    room = np.where(high > low, _FAR_OUT * max(1, 60 / len(loose)) * (high - low), np.inf)
    near = rows_where(loose, ((loose >= low - room) & (loose <= high + room)).all(axis=1))
    return np.asfortranarray(np.vstack([firm, near]))
