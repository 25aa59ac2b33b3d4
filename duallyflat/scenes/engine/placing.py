"""Lays out a script's row of panels: as that row, or on a narrow page in the rows that suit it."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import accumulate, combinations, pairwise
from typing import NamedTuple

import numpy as np

from duallyflat.diagrams.core.diagram import Panel
from duallyflat.diagrams.core.marks import Label, Marks, Polyline
from duallyflat.geometry import Array
from duallyflat.layout.axes import gutters
from duallyflat.layout.rows import PlotArea, plots_in_row
from duallyflat.layout.shapes import Box
from duallyflat.scenes.engine.page import Page
from duallyflat.scenes.engine.pictures import Pictures
from duallyflat.scenes.engine.timeline import Shot
from duallyflat.scenes.moves import State, visible

_WIDEST_CELL = 1360
_TALLEST, _FLATTEST = 0.85, 2.4  # width over height, past which a plot of no fixed shape gains nothing
_MOST_ROWS, _GAP = 4, 28

_Row = tuple[tuple[str, float, float], ...]  # panels from left to right, each with its edges from 0 to 1
Cells = list[dict[str, Box]]  # a row at a time, from the top


class Placed(NamedTuple):
    panel: Panel
    plot: PlotArea


class Placing:
    """Cells are planned from a row's panels as they are first seen, and so hold still in a sweep."""

    def __init__(self, page: Page, shots: Sequence[Shot], pictures: Pictures) -> None:
        self._page, self._style, self._shots, self._pictures = page, page.style, shots, pictures
        self._first_seen, self._best = cache(self._panels_in), cache(self._best_rows)
        self._stacked = cache(self._cells_in)

    def cells(self, state: State, room: Box) -> Cells:
        if self._page.is_wide or not (row := _row(state)):
            shown = (key for key, _ in visible(state, "panel"))
            return [{key: _cell(room, state["left", key], state["right", key]) for key in shown}]
        return self._stacked(self._best(row), room)

    def plots(self, state: State, room: Box, panels: Mapping[str, Panel]) -> dict[str, Placed]:
        return self._placed(self.cells(state, room), panels)

    def _placed(self, rows: Cells, panels: Mapping[str, Panel]) -> dict[str, Placed]:
        """A connector that has a row to itself is turned, to join the panels above and below it."""
        found = {}
        for cells in rows:
            row = [_turned(panels[key]) if _joins(cells, panels) else panels[key] for key in cells]
            plots = plots_in_row(row, [*cells.values()], self._style)
            for (key, cell), panel, plot in zip(cells.items(), row, plots, strict=True):
                middle = plot.box.centre[0]
                spare = 2 * min(middle - cell.left, cell.right - middle) - self._style.label
                found[key] = Placed(panel, plot if self._page.is_wide else plot._replace(title_room=spare))
        return found

    def _panels_in(self, row: _Row) -> Mapping[str, Panel]:
        states = (state for shot in self._shots for state in (shot.before, shot.state(1)))
        return self._pictures.diagram(next(state for state in states if _row(state) == row)).panels

    def _best_rows(self, row: _Row) -> tuple[_Row, ...]:
        """Those that give the largest plots. The title has no say, so its coming and going only zooms."""
        panels, room = self._first_seen(row), self._page.panels()

        def size(rows: tuple[_Row, ...]) -> float:
            placed = self._placed(self._stacked(rows, room), panels).values()
            return math.prod(_useful_area(plot.box) for panel, plot in placed if not panel.connector)

        return max(_cuts(row, panels), key=size)

    def _cells_in(self, rows: tuple[_Row, ...], room: Box) -> Cells:
        """Plots have heights in the script's shares. What one cannot use goes to the others."""
        panels, style = self._first_seen(sum(rows, ())), self._style
        spans = self._aligned([_across(row, room, panels) for row in rows], panels)
        edges, most, shares = np.transpose(
            [self._needs(span, row, panels) for span, row in zip(spans, rows, strict=True)]
        )
        free = room.height - edges.sum() - _GAP * (len(rows) - 1)
        heights = edges + _shared(max(free, style.label * len(rows)), shares, most)
        # Of any height that is left, equal parts go above, between and below.
        spare = (room.height - heights.sum() + _GAP * 2) / (len(rows) + 1)
        tops = room.top + _GAP + heights - np.cumsum(heights + spare)
        return [
            {key: cell._replace(bottom=top - height, top=top) for key, cell in span.items()}
            for span, top, height in zip(spans, tops.tolist(), heights.tolist(), strict=True)
        ]

    def _aligned(self, spans: Cells, panels: Mapping[str, Panel]) -> Cells:
        """Plots that are alone in their rows and have y axes share a left edge, if they are free to."""
        lefts = {
            key: gutters(panels[key], self._style).left
            for span in spans
            for key in span
            if len(span) == 1 and panels[key].y.shown and not panels[key].aspect
        }
        insets = {key: max(lefts.values()) - left for key, left in lefts.items()}
        return [
            {key: cell._replace(left=cell.left + insets.get(key, 0)) for key, cell in span.items()}
            for span in spans
        ]

    def _needs(self, span: Mapping[str, Box], row: _Row, panels: Mapping[str, Panel]) -> tuple[float, ...]:
        """Of a row: the height of its gutters, the most that its plots can use, and its share."""
        sides = {key: gutters(panels[key], self._style) for key in span}
        edges = max(side.top for side in sides.values()) + max(side.bottom for side in sides.values())
        if _joins(span, panels):
            return edges + panels[row[0][0]].connector * self._style.label, 0, 1
        most = max(
            max(span[key].width - side.left - side.right, 1) / (panels[key].aspect or _TALLEST)
            for key, side in sides.items()
            if len(span) == 1 or not panels[key].connector
        )
        return edges, most, (row[-1][2] - row[0][1]) / len(row)


def _row(state: State) -> _Row:
    edges = ((key, state["left", key], state["right", key]) for key, _ in visible(state, "panel"))
    return tuple(sorted(edges, key=lambda each: each[1]))


def _cell(room: Box, start: float, end: float) -> Box:
    left, right = (room.left + share * room.width for share in (start, end))
    spare = max(0, right - left - _WIDEST_CELL) / 2
    return room._replace(left=left + spare, right=right - spare)


def _across(row: _Row, room: Box, panels: Mapping[str, Panel]) -> dict[str, Box]:
    """Plots of no fixed shape can grow upward, so a row of them shares the scarce width evenly."""
    is_even = not any(panels[key].aspect or panels[key].connector for key, _, _ in row)
    shares = [1 if is_even else right - left for _, left, right in row]
    edges = pairwise(edge / sum(shares) for edge in accumulate(shares, initial=0))
    return {key: _cell(room, *ends) for (key, _, _), ends in zip(row, edges, strict=True)}


def _cuts(row: _Row, panels: Mapping[str, Panel]) -> Iterator[tuple[_Row, ...]]:
    """Each way to cut a row into rows, shorter above longer, that leaves connectors between their panels."""
    yield (row,)
    for count in range(1, _MOST_ROWS):
        for cuts in combinations(range(1, len(row)), count):
            rows = tuple(row[start:stop] for start, stop in pairwise((0, *cuts, len(row))))
            ends = (key for each in rows for key, _, _ in (each[0], each[-1]))
            is_joined = len(rows) == len(row) or not any(panels[key].connector for key in ends)
            if is_joined and all(len(upper) <= len(lower) for upper, lower in pairwise(rows)):
                yield rows


def _joins(cells: Mapping[str, Box], panels: Mapping[str, Panel]) -> bool:
    return len(cells) == 1 and all(panels[key].connector for key in cells)


def _shared(total: float, shares: Array, most: Array) -> Array:
    """The total in these shares, but none past its most."""
    found, left = np.zeros(len(shares)), shares.sum()
    for index in np.argsort(most / shares).tolist():
        found[index] = min(most[index], total * shares[index] / left)
        total, left = total - found[index], left - shares[index]
    return found


def _useful_area(box: Box) -> float:
    width, height = max(box.width, 1), max(box.height, 1)
    return min(width, _FLATTEST * height) * height


def _turned(panel: Panel) -> Panel:
    """Mirrored in its diagonal, so that what went right goes down. Only lines and labels can be."""
    marks: Marks = {}
    for name, mark in panel.marks.items():
        if isinstance(mark, Polyline):
            marks[name] = replace(mark, points=[-line[:, ::-1] for line in mark.lines])
        elif isinstance(mark, Label):
            side = None if mark.side is None else (270 - mark.side) % 360
            marks[name] = replace(mark, anchors=-np.flip(mark.anchors, -1), side=side)
    x, y = (replace(axis, limits=(-axis.limits[1], -axis.limits[0])) for axis in (panel.y, panel.x))
    return replace(panel, x=x, y=y, marks=marks, aspect=panel.aspect and 1 / panel.aspect)
