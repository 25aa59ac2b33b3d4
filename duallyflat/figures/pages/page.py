"""Sets rows of panels, and the statements around them, on a page of a given width. Lengths are in points."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from duallyflat.diagrams.core.diagram import Diagram, Interval, Panel
from duallyflat.figures.pages.arrangements import SMALLEST_EM, Arrangement, Row, in_rows, roomy_rows
from duallyflat.figures.pages.footer import depth, flowed, moved
from duallyflat.layout.axes import gutters
from duallyflat.layout.rows import PlotArea, plots_in_row
from duallyflat.layout.shapes import Box, Words
from duallyflat.layout.style import Style

_PADDING, _BETWEEN, _AFTER_TEXT = 2.0, 5.0, 2.0
_FLATTEST = 7  # ems: the least height to which the `tallest` page flattens plots that share a row


class Page(NamedTuple):
    width: float
    height: float
    plots: dict[str, PlotArea]
    footer: list[Words]
    remarks: list[Words]  # the rows' headings and notes


class _Strip(NamedTuple):
    """A row, measured. Its texts hang from a height of 0."""

    panels: dict[str, Panel]
    spans: list[Interval]  # the left and the right of each plot
    plot_height: float
    margins: float  # below and above the plots
    headings: list[Words]
    notes: list[Words]

    @property
    def fixed_height(self) -> float:
        return _room_for(self.headings) + self.margins + _room_for(self.notes)


def _room_for(texts: list[Words]) -> float:
    return depth(texts) + _AFTER_TEXT * bool(texts)


def arrange(diagram: Diagram, width: float, tallest: float, style: Style) -> Page:
    """The roomy arrangement, which asks nothing of the labels."""
    return set_page(in_rows(diagram, roomy_rows(diagram, width, style)), width, style, tallest=tallest)


def set_page(
    arrangement: Arrangement,
    width: float,
    style: Style,
    *,
    tallest: float = math.inf,
    highest_plot: float = math.inf,
    height: float = 0,
) -> Page:
    """The plots take up any `height`. Else they are flattened towards the `tallest` page while legible."""
    footer = flowed(arrangement.footer, width - 2 * _PADDING, style.label, style)
    strips = _strips(arrangement, width, style)
    fixed = 2 * _PADDING + depth(footer) + sum(strip.fixed_height + _BETWEEN for strip in strips) - _BETWEEN
    natural = [min(strip.plot_height, highest_plot) for strip in strips]
    scale = ((height or tallest) - fixed) / sum(natural)

    plots: dict[str, PlotArea] = {}
    remarks, bottom = [], _PADDING + depth(footer)
    footer = moved(footer, width / 2, bottom)
    for strip, own in zip(strips[::-1], natural[::-1], strict=True):
        flattest = min(own, _FLATTEST * style.label) if len(strip.panels) > 1 else own
        floor = bottom + _room_for(strip.notes)
        ceiling = floor + strip.margins + (scale * own if height else max(min(scale, 1) * own, flattest))
        plots |= _plots(strip, floor, ceiling, style)
        top = ceiling + _room_for(strip.headings)
        remarks += moved(strip.notes, 0, floor) + moved(strip.headings, 0, top)
        bottom = top + _BETWEEN
    plots = {key: plots[key] for key in arrangement.panels}
    return Page(width, height or bottom - _BETWEEN + _PADDING, plots, footer, remarks)


def _plots(strip: _Strip, floor: float, ceiling: float, style: Style) -> dict[str, PlotArea]:
    panels = list(strip.panels.values())
    cells = [
        Box(left - gutters(panel, style).left, floor, right + gutters(panel, style).right, ceiling)
        for panel, (left, right) in zip(panels, strip.spans, strict=True)
    ]
    # A low plot of a fixed shape is narrower than its span, but its title need not be.
    return {
        key: plot._replace(title_room=right - left)
        for key, plot, (left, right) in zip(
            strip.panels, plots_in_row(panels, cells, style), strip.spans, strict=True
        )
    }


def _strips(arrangement: Arrangement, width: float, style: Style) -> list[_Strip]:
    sides = [[gutters(panel, style) for panel in row.panels.values()] for row in arrangement.rows]
    if arrangement.is_grid:
        widest = [Box(*map(max, zip(*column, strict=True))) for column in zip(*sides, strict=True)]
        sides = [widest] * len(sides)
    return [
        _strip(row, own, arrangement, width, style) for row, own in zip(arrangement.rows, sides, strict=True)
    ]


def _strip(row: Row, sides: list[Box], whole: Arrangement, width: float, style: Style) -> _Strip:
    panels = list(row.panels.values())
    charts = [panel for panel in panels if not panel.connector]
    room = width - 2 * _PADDING - sum(side.left + side.right for side in sides)
    room -= sum(panel.connector for panel in panels) * style.label
    # Plots in a row are equally wide, whatever their ticks need, or equally high if all have a fixed shape.
    shaped = all(panel.aspect for panel in charts) and not whole.is_grid
    shares = [panel.aspect if shaped and panel.aspect else 1 for panel in panels]
    unit = room / sum(share for panel, share in zip(panels, shares, strict=True) if not panel.connector)
    spans, edge = [], _PADDING
    for panel, side, share in zip(panels, sides, shares, strict=True):
        spans.append((edge + side.left, edge + side.left + (panel.connector * style.label or share * unit)))
        edge = spans[-1][1] + side.right

    # A stack of rows should not take a whole column of the paper.
    total = sum(not panel.connector for panel in whole.panels.values())
    ems = 17 if len(charts) == total else 8 if len(charts) == 1 and total > 3 else 13
    height = min(unit if shaped else _plot_height(charts, unit, style), max(ems * style.label, 0.25 * width))
    own = [gutters(panel, style) for panel in panels]
    margins = max(side.bottom for side in own) + max(side.top for side in own)

    headings = _hung(row.headings, spans, sides, style.label, style)
    notes = _hung(row.notes, spans, sides, style.tick, style)
    return _Strip(row.panels, spans, max(height, 1), margins, headings, notes)


def _hung(
    lists: Sequence[Sequence[str]], spans: list[Interval], sides: list[Box], size: float, style: Style
) -> list[Words]:
    """Each list centred on its plot, where side by side they would run into the next; or one on the row."""
    if len(lists) == 1:
        spans, sides = [(spans[0][0], spans[-1][1])], [sides[0]._replace(right=sides[-1].right)]
    hung = []
    for texts, (left, right), side in zip(lists, spans, sides, strict=False):
        room = right - left + 2 * min(side.left, side.right) - style.label
        hung += moved(flowed(texts, room, size, style, stacked=len(lists) > 1), (left + right) / 2, 0)
    return hung


def _plot_height(panels: list[Panel], width: float, style: Style) -> float:
    shaped = (width / panel.aspect for panel in panels if panel.aspect)
    return max(shaped, default=max(0.62 * width, min(width, 13 * style.label), 8 * SMALLEST_EM))
