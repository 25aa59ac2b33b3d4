"""How each kind of mark becomes shapes in a viewport."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from duallyflat.diagrams.core.marks import (
    Cloud,
    Corner,
    Curve,
    Forbidden,
    Grid,
    Mark,
    Pen,
    Point,
    Polyline,
    ProjectedLines,
    Region,
    Shade,
)
from duallyflat.geometry import Array
from duallyflat.geometry.numerics.arrays import rows_where
from duallyflat.layout.lines import clipped, clipped_polygon, cut_like, distances, sampled
from duallyflat.layout.markers import MARKERS, SMALL
from duallyflat.layout.shapes import Box, Depth, Fill, Markers, PageShape, Stroke, Viewport
from duallyflat.layout.style import PATTERNS, Style

_DEPTHS = {"bold": Depth.MAIN, "main": Depth.MAIN, "thin": Depth.THIN, "hair": Depth.HAIR}
_SHADE_LAYER, _HIDDEN_LINE, _HIDDEN_HAIR = 0.03, 0.6, 0.25  # opacities
_MOST_VECTORS = 5000  # points of a cloud


@lru_cache(maxsize=128)
def shapes_of(mark: Mark, view: Viewport, style: Style) -> list[PageShape]:
    match mark:
        case Curve() | Grid():
            return [_stroke(sampled(mark, view, style.tolerance), mark, view.box, style)]
        case Polyline():
            return _polyline(mark, view, style)
        case ProjectedLines():
            return _projected(mark, view, style)
        case Shade():
            return _shade(mark, view)
        case Region():
            return _region(mark, view, style)
        case Forbidden():
            (outline,) = sampled(mark.allowed, view, style.tolerance)
            holes = [polygon[::-1] for polygon in clipped_polygon(outline, view.box)]
            shade = Fill([view.box.corners(), *holes], "grid", Depth.TINT, alpha=0.22)
            return [shade, _stroke([outline], Pen(role="grid", weight="thin"), view.box, style)]
        case Point():
            return _markers(mark, view, style)
        case Corner():
            return [_corner(mark, view, style)]
    return []  # a label, which is placed after all else


def _unit(vector: Array) -> Array:
    return vector / max(float(np.hypot(*vector)), 1e-300)


def _stroke(lines: list[Array], pen: Pen, box: Box, style: Style) -> Stroke:
    width, dash = style.lines[pen.weight], pen.pattern
    if dash == "dotted":
        width *= 1.3
    dashes = tuple(length * width for length in PATTERNS[dash]) if dash in PATTERNS else None
    box = box.grown(style.tolerance)
    whole = len(lines) > 1 and box.holds(np.concatenate(lines)).all()
    parts = lines if whole else [part for line in lines for part in clipped(line, box)]
    alpha = 0.8 if pen.weight == "hair" and pen.role != "grid" else 1.0
    return Stroke(parts, pen.role, width, _DEPTHS[pen.weight], dashes, alpha)


def _corner(mark: Corner, view: Viewport, style: Style) -> Stroke:
    at = view.to_page(mark.at)
    arms = view.push(mark.at, mark.arms)
    size = min(1.4 * style.point, 0.5 * np.hypot(*arms.T).min())
    first, second = (size * _unit(arm) for arm in arms)
    return _stroke([at + np.array([first, first + second, second])], Pen(weight="thin"), view.box, style)


def _polyline(mark: Polyline, view: Viewport, style: Style) -> list[PageShape]:
    lines = sampled(mark, view, style.tolerance)
    if mark.ends == "ticks":
        half = np.array([0.7 * style.point, 0])
        ticks = [np.array([end - half, end + half]) for end in lines[0][[0, -1]]]
        bar = _stroke(lines, mark, view.box, style)
        return [bar, replace(_stroke(ticks, mark, view.box, style), width=bar.width / 2)]
    if mark.ends == "arrow":
        ends = [_arrowhead(line[-2:], distances(line)[-1], mark, view.box, style) for line in lines]
        shafts = [np.vstack([line[:-1], neck]) for line, (neck, _) in zip(lines, ends, strict=True)]
        heads = replace(ends[0][1], polygons=[polygon for _, head in ends for polygon in head.polygons])
        return [_stroke(shafts, mark, view.box, style), heads]
    return [_stroke(lines, mark, view.box, style)]


def _arrowhead(ending: Array, length: float, pen: Pen, box: Box, style: Style) -> tuple[Array, Fill]:
    """Where the shaft stops, and the head, for an arrow of this `length` with this last segment."""
    size, depth = (0.6, Depth.HAIR) if pen.weight == "hair" else (1, Depth.MAIN)
    forward = size * min(style.point, 0.6 * length) * _unit(ending[1] - ending[0])
    neck, side = ending[1] - forward, 0.45 * forward[::-1] * (1, -1)
    head = np.array([ending[1], neck + side, neck - side])
    return neck, Fill(clipped_polygon(head, box), pen.role, depth)


def _markers(mark: Point, view: Viewport, style: Style) -> list[PageShape]:
    points = view.to_page(mark.at).reshape(-1, 2)
    marker, size = MARKERS[mark.shape], style.point * (SMALL if mark.small else 1)
    shown = rows_where(points, view.box.grown(style.tolerance).holds(points))
    markers = Markers(shown, marker, size, mark.role)
    if isinstance(mark, Cloud):
        return [_cloud(markers, mark.total)]
    if mark.hollow and marker.hole:
        return [markers, replace(markers, size=marker.hole * size, role="background")]
    return [markers]


def _cloud(markers: Markers, total: int) -> Markers:
    """Other marks must stand out from a dense class, and a rare class must not be lost."""
    points, size = markers.points, markers.size * float(np.clip(2.4 * total**-0.25, 0.13, SMALL))
    alpha, is_dense = float(np.clip(6 * max(1, len(points)) ** -0.37, 0.08, 1)), total > _MOST_VECTORS
    if is_dense:
        # A spot keeps only as many markers as half cover it, so that no heap becomes solid.
        spots = np.floor(points / size).astype(np.int64) @ (1 << 32, 1)
        order = np.argsort(spots, kind="stable")
        below = np.arange(len(spots)) - np.searchsorted(spots[order], spots[order])
        points = points[order[below * alpha < 0.7]]
    return replace(markers, points=points, size=size, depth=Depth.HAIR, alpha=alpha, is_dense=is_dense)


def _projected(mark: ProjectedLines, view: Viewport, style: Style) -> list[PageShape]:
    lines = [*mark.seen, *mark.hidden]
    if not lines:
        return []
    points = view.to_page(np.concatenate(lines))
    heads: list[PageShape] = []
    if mark.head is not None:
        tail, tip = ending = view.to_page(mark.head)
        neck, head = _arrowhead(ending, float(np.hypot(*(tip - tail))), mark, view.box, style)
        points[np.hypot(*(points - tip).T) < np.hypot(*(neck - tip))] = neck
        heads = [replace(head, alpha=_HIDDEN_LINE if mark.head_hidden else 1)]
    lines = cut_like(lines, points)
    seen, hidden = lines[: len(mark.seen)], lines[len(mark.seen) :]
    if mark.weight == "hair":
        faint = replace(_stroke(hidden, mark, view.box, style), alpha=_HIDDEN_HAIR)
    else:
        pen = Pen(role=mark.role, weight="hair" if mark.weight == "thin" else "thin", dash="dashed")
        faint = replace(_stroke(hidden, pen, view.box, style), alpha=_HIDDEN_LINE)
    return [stroke for stroke in (faint, _stroke(seen, mark, view.box, style)) if stroke.lines] + heads


def _shade(mark: Shade, view: Viewport) -> list[PageShape]:
    polygons = [polygon for layer in mark.layers for polygon in layer]
    if not polygons:
        return []
    # Clamping the vertices to the box keeps a polygon's holes, which clipping one at a time would not.
    points = np.clip(view.to_page(np.concatenate(polygons)), view.box[:2], view.box[2:])
    placed = iter(cut_like(polygons, points))
    return [
        Fill([next(placed) for _ in layer], mark.role, Depth.TINT, _SHADE_LAYER if index else mark.base)
        for index, layer in enumerate(mark.layers)
    ]


def _region(mark: Region, view: Viewport, style: Style) -> list[PageShape]:
    outlines, role = sampled(mark.outline, view, style.tolerance), mark.outline.role
    areas = outlines
    if mark.floor is not None:
        floor = view.to_page((view.x[0], mark.floor))[1]
        areas = [np.vstack([line, (line[-1, 0], floor), (line[0, 0], floor)]) for line in outlines]
    polygons = [polygon for area in areas for polygon in clipped_polygon(area, view.box)]
    shapes: list[PageShape] = []
    if mark.fill == "hatched":
        lines = [line for polygon in polygons for line in _hatching(polygon, 0.6 * style.point)]
        shapes.append(Stroke(lines, role, style.lines["thin"], Depth.MAIN))
    elif mark.fill == "solid":
        shapes.append(Fill(polygons, role, Depth.MAIN))
    else:
        shapes.append(Fill(polygons, role, Depth.TINT, alpha=0.24))
    if mark.edged:
        shapes.append(_stroke(outlines, mark.outline, view.box, style))
    return shapes


def _hatching(rectangle: Array, spacing: float) -> list[Array]:
    """Diagonals of an upright rectangle, fixed to the page so that they hold still as it grows."""
    box = Box(*rectangle.min(axis=0), *rectangle.max(axis=0))
    first, last = (box.bottom - box.right) / spacing, (box.top - box.left) / spacing
    ends = np.array([[box.left, box.left], [box.right, box.right]])
    heights = spacing * np.arange(np.ceil(first), last)
    return [part for height in heights for part in clipped(ends + np.array([0, height]), box)]
