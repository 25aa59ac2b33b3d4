"""Where the panels of one row plot inside their cells."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from duallyflat.diagrams.core.diagram import Panel
from duallyflat.layout.axes import gutters, title_heights
from duallyflat.layout.shapes import Box
from duallyflat.layout.style import Style


class PlotArea(NamedTuple):
    box: Box
    title_baseline: float


def plots_in_row(
    panels: Sequence[Panel], cells: Sequence[Box], style: Style, presences: Sequence[float] | None = None
) -> list[PlotArea]:
    """Titles share a line, and so do level axes. A panel that is fading has that much less say in both."""
    says = presences or [1.0] * len(panels)
    axes = [say * panel.x.shown for panel, say in zip(panels, says, strict=True)]
    titles = [say * bool(panel.title) for panel, say in zip(panels, says, strict=True)]
    rooms = [_inside(cell, gutters(panel, style)) for panel, cell in zip(panels, cells, strict=True)]
    floors = _levelled(max, [room.bottom for room in rooms], axes)
    ceilings = _levelled(min, [room.top for room in rooms], titles)
    boxes = [
        _fitted(room._replace(bottom=floor, top=ceiling), panel.aspect)
        for room, floor, ceiling, panel in zip(rooms, floors, ceilings, panels, strict=True)
    ]
    bottoms = _levelled(min, [box.bottom for box in boxes], axes)
    boxes = [box._replace(bottom=low, top=low + box.height) for box, low in zip(boxes, bottoms, strict=True)]
    own = [box.top + title_heights(panel.title, style)[0] for box, panel in zip(boxes, panels, strict=True)]
    return list(map(PlotArea, boxes, _levelled(max, own, titles)))


def _levelled(
    pick: Callable[[Iterable[float]], float], heights: list[float], says: list[float]
) -> list[float]:
    """Each height that has a say is drawn to the highest or the lowest of them."""
    return [
        mine + bool(counts) * pick(say * (other - mine) for other, say in zip(heights, says, strict=True))
        for mine, counts in zip(heights, says, strict=True)
    ]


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
