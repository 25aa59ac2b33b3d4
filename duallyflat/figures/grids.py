"""Arranges small multiples in a grid, and says once whatever they have in common."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise, zip_longest

from duallyflat.diagrams.core.diagram import Axis, Diagram, Panel
from duallyflat.figures.arrangements import Arrangement, Row
from duallyflat.figures.footer import clauses
from duallyflat.layout.axes import is_plain

_NO_AXIS = Axis((0, 1), shown=False)
_BLANK = Panel("", _NO_AXIS, _NO_AXIS, {})


def column_counts(count: int) -> list[int]:
    """Those that fill their rows evenly."""
    return sorted({math.ceil(count / rows) for rows in range(1, count + 1)})


def as_columns(diagrams: Sequence[Diagram], titles: Sequence[str], columns: int) -> Arrangement:
    """Each diagram's panels are stacked under its title, with so many diagrams across the page."""
    footer, notes = _statements(diagrams, titles)
    levels = list(zip_longest(*(diagram.panels.items() for diagram in diagrams)))
    rows = []
    for start in range(0, len(diagrams), columns):
        for depth, level in enumerate(levels):
            own_titles = {cell[1].title for cell in level if cell}
            common = own_titles.pop() if len(own_titles) == 1 else ""
            panels = {}
            for index in range(start, start + columns):
                cell = level[index] if index < len(level) else None
                key, panel = cell or (f"blank {index} {depth}", _BLANK)
                lines = [titles[index] * (depth == 0), "" if common else panel.title] if cell else []
                panels[key] = replace(panel, title="\n".join(dict.fromkeys(filter(None, lines))))
            below = notes[start : start + columns] if depth == len(levels) - 1 else []
            below += [[]] * (columns - len(below))
            rows.append(Row(panels, common if start == 0 or len(levels) > 1 else "", below))
    return Arrangement(_with_shared_axes(rows), footer, is_grid=True)


def as_rows(diagrams: Sequence[Diagram], titles: Sequence[str]) -> Arrangement:
    """Each diagram's panels are side by side under its title."""
    footer, notes = _statements(diagrams, titles)
    above: list[str] = [""] * max(len(diagram.panels) for diagram in diagrams)
    rows = []
    for index, diagram in enumerate(diagrams):
        cells = [*diagram.panels.items()]
        cells += [(f"blank {index} {place}", _BLANK) for place in range(len(cells), len(above))]
        panels = {
            key: replace(panel, title="") if panel.title == title else panel
            for (key, panel), title in zip(cells, above, strict=True)
        }
        above = [panel.title for _, panel in cells]
        rows.append(Row(panels, titles[index], [notes[index]]))
    return Arrangement(_with_shared_axes(rows), footer, is_grid=True)


def _statements(diagrams: Sequence[Diagram], titles: Sequence[str]) -> tuple[list[str], list[list[str]]]:
    """Those that all the diagrams make, and each one's others that its title does not make already."""
    made = [[clause for text in diagram.footer for clause in clauses(text)] for diagram in diagrams]
    common = [text for text in made[0] if all(text in own for own in made)]
    return [text for text in common if text not in titles[0]], [
        [text for text in own if text not in common and text not in title]
        for own, title in zip(made, titles, strict=True)
    ]


def _with_shared_axes(rows: list[Row]) -> list[Row]:
    """A y axis says nothing that the one on its left says, nor an x axis what the one below it does."""
    whole = {key: panel for row in rows for key, panel in row.panels.items()}
    shared = dict(whole)
    for row in rows:
        for left, key in pairwise(row.panels):
            if whole[key].aspect == whole[left].aspect:
                shared[key] = replace(shared[key], y=_beside(whole[key].y, whole[left].y))
    for row, lower in pairwise(rows):
        for key, below in zip(row.panels, lower.panels, strict=True):
            if whole[key].aspect == whole[below].aspect and not any(row.notes):
                shared[key] = replace(shared[key], x=_beside(whole[key].x, whole[below].x))
    return [row._replace(panels={key: shared[key] for key in row.panels}) for row in rows]


def _beside(axis: Axis, outer: Axis) -> Axis:
    if axis == outer:
        return replace(axis, numbered=False)
    is_named_alike = outer.shown and axis.name == outer.name and is_plain(axis) and is_plain(outer)
    return replace(axis, name="") if is_named_alike else axis
