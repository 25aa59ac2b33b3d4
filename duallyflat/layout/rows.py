"""Places the plot area of each panel of a row inside its cell."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from duallyflat.diagrams.core.diagram import Panel
from duallyflat.layout.axes import gutters, title_heights
from duallyflat.layout.shapes import Box
from duallyflat.layout.style import Style


class PlotArea(NamedTuple):
    box: Box
    title_baseline: float
    title_room: float = 0  # if its title may be wider than the box


def plots_in_row(panels: Sequence[Panel], cells: Sequence[Box], style: Style) -> list[PlotArea]:
    """Titles share a line, and so do x axes."""
    axes, titles = [float(panel.x.shown) for panel in panels], [float(bool(panel.title)) for panel in panels]
    rooms = [_inside(cell, gutters(panel, style)) for panel, cell in zip(panels, cells, strict=True)]
    floors = _aligned(max, [room.bottom for room in rooms], axes)
    ceilings = _aligned(min, [room.top for room in rooms], titles)
    boxes = [
        _fitted(room._replace(bottom=floor, top=ceiling), panel.aspect)
        for room, floor, ceiling, panel in zip(rooms, floors, ceilings, panels, strict=True)
    ]
    bottoms = _aligned(min, [box.bottom for box in boxes], axes)
    boxes = [box._replace(bottom=low, top=low + box.height) for box, low in zip(boxes, bottoms, strict=True)]
    own = [box.top + title_heights(panel.title, style)[0] for box, panel in zip(boxes, panels, strict=True)]
    return list(map(PlotArea, boxes, _aligned(max, own, titles)))


def _aligned(pick: Callable[[list[float]], float], heights: list[float], weights: list[float]) -> list[float]:
    """Moves each height to the highest or the lowest of them. One of weight 0 stays, and moves no other."""
    pairs = list(zip(heights, weights, strict=True))
    return [own + bool(counts) * pick([w * (other - own) for other, w in pairs]) for own, counts in pairs]


def _inside(cell: Box, sides: Box) -> Box:
    return Box(
        cell.left + sides.left, cell.bottom + sides.bottom, cell.right - sides.right, cell.top - sides.top
    )


def _fitted(room: Box, aspect: float | None) -> Box:
    """The largest centred box of the given shape."""
    if aspect is None:
        return room
    half_width = min(room.width, room.height * aspect) / 2
    x, y = room.centre
    return Box(x - half_width, y - half_width / aspect, x + half_width, y + half_width / aspect)
