"""Arranges small multiples in a grid, and says once whatever they have in common."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise, product, zip_longest

from duallyflat.diagrams.core.diagram import Axis, Diagram, Panel
from duallyflat.diagrams.core.marks import Label
from duallyflat.figures.pages.arrangements import Arrangement, Row
from duallyflat.figures.pages.footer import clauses
from duallyflat.layout.axes import is_plain
from duallyflat.layout.style import Style
from duallyflat.layout.typeset import typeset

_LETTERS = 2  # ems: the width of a point's name
_NO_AXIS = Axis((0, 1), shown=False)
_BLANK = Panel("", _NO_AXIS, _NO_AXIS, {})


def column_counts(count: int) -> list[int]:
    """Those that fill their rows evenly."""
    return sorted({math.ceil(count / rows) for rows in range(1, count + 1)})


def as_columns(diagrams: Sequence[Diagram], titles: Sequence[str], columns: int) -> Arrangement:
    """Each diagram's panels are stacked under its title, with so many diagrams across the page."""
    footer, notes = _statements(diagrams, titles)
    levels = list(zip_longest(*(diagram.panels.items() for diagram in diagrams)))
    rows: list[Row] = []
    for start, (depth, level) in product(range(0, len(diagrams), columns), enumerate(levels)):
        band = slice(start, start + columns)
        panels = _padded(level[band], columns, len(rows))
        values = [*titles[band], *[""] * columns][:columns] if depth == 0 else [""] * columns
        headings = [[value] * bool(value) for value in values]
        if len(alike := {cell[1].title for cell in level if cell}) == 1:
            # A title that all have is said once, and the values take its place.
            panels = {
                key: replace(panels[key], title=value) for key, value in zip(panels, values, strict=True)
            }
            headings = [[title for title in alike if title and (start == 0 or levels[1:])]]
        below = [*notes[band], *[[]] * columns][:columns] if depth == len(levels) - 1 else []
        rows.append(Row(panels, headings, below))
    return Arrangement(_with_shared_axes(rows), footer, is_grid=True)


def as_rows(diagrams: Sequence[Diagram], titles: Sequence[str]) -> Arrangement:
    """Each diagram's panels are side by side under its title."""
    footer, notes = _statements(diagrams, titles)
    columns = max(len(diagram.panels) for diagram in diagrams)
    rows, above = list[Row](), [""] * columns
    for diagram, title, own in zip(diagrams, titles, notes, strict=True):
        whole = _padded([*diagram.panels.items()], columns, len(rows))
        panels = {
            key: replace(panel, title="") if panel.title == said else panel
            for (key, panel), said in zip(whole.items(), above, strict=True)
        }
        rows.append(Row(panels, [[title]], [own]))
        above = [panel.title for panel in whole.values()]
    return Arrangement(_with_shared_axes(rows), footer, is_grid=True)


def labelled_once(diagrams: Sequence[Diagram], style: Style) -> list[Diagram]:
    """The long labels that all the diagrams have are dealt out among them. Letters stay in every one."""
    panels = [dict(diagram.panels) for diagram in diagrams]
    for keys in zip(*panels, strict=False):
        labels = [
            {
                name: diagram.quote(mark.text)
                for name, mark in own[key].marks.items()
                if isinstance(mark, Label) and not mark.backdrop
            }
            for diagram, own, key in zip(diagrams, panels, keys, strict=True)
        ]
        dealt = [
            name
            for name, text in labels[0].items()
            if typeset(text, style.face).width > _LETTERS and all(own.get(name) == text for own in labels)
        ]
        for index, (own, key) in enumerate(zip(panels, keys, strict=True)):
            elsewhere = {*dealt} - {*dealt[index :: len(panels)]}
            marks = {name: mark for name, mark in own[key].marks.items() if name not in elsewhere}
            own[key] = replace(own[key], marks=marks)
    return [replace(diagram, panels=own) for diagram, own in zip(diagrams, panels, strict=True)]


def _padded(cells: Sequence[tuple[str, Panel] | None], columns: int, row: int) -> dict[str, Panel]:
    return dict(
        cell or (f"blank {row} {place}", _BLANK) for place, cell in zip_longest(range(columns), cells)
    )


def _statements(diagrams: Sequence[Diagram], titles: Sequence[str]) -> tuple[list[str], list[list[str]]]:
    """Those that all the diagrams make, and each one's others that its title does not make already."""
    made = [[clause for text in diagram.footer for clause in clauses(text)] for diagram in diagrams]
    common = [text for text in made[0] if all(text in own for own in made)]
    return [text for text in common if not all(text in title for title in titles)], [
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
