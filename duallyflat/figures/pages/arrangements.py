"""The ways to put a figure's panels in rows."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from duallyflat.diagrams.core.diagram import Diagram, Panel
from duallyflat.layout.style import Style

_NARROWEST_CELL = 12  # ems of the labels
_ROOMY_CELL = 20  # what a panel gets when it is one of only two
SMALLEST_EM = 8  # points: markers and lines do not shrink with smaller type


class Row(NamedTuple):
    """The `headings` above and the `notes` below are a list for each panel, or one list for the whole row."""

    panels: dict[str, Panel]
    headings: Sequence[Sequence[str]] = ()
    notes: Sequence[Sequence[str]] = ()


class Arrangement(NamedTuple):
    rows: list[Row]
    footer: Sequence[str]
    is_grid: bool = False  # whether the rows have the same columns

    @property
    def panels(self) -> dict[str, Panel]:
        return {key: panel for row in self.rows for key, panel in row.panels.items()}


def in_rows(diagram: Diagram, count: int) -> Arrangement:
    """So many rows, evenly filled; a shorter row comes first."""
    order, charts = list(diagram.panels), diagram.numbered
    rows = []
    for row in range(count):
        first, last = charts[len(charts) * row // count], charts[len(charts) * (row + 1) // count - 1]
        rows.append(
            Row({key: diagram.panels[key] for key in order[order.index(first) : order.index(last) + 1]})
        )
    return Arrangement(rows, diagram.footer)


def roomy_rows(diagram: Diagram, width: float, style: Style) -> int:
    """The fewest rows in which any panel has room for its labels."""
    count = len(diagram.numbered)
    cell = (_ROOMY_CELL if count == 2 else _NARROWEST_CELL) * max(style.label, SMALLEST_EM)
    return math.ceil(count / max(1, int(width / cell)))
