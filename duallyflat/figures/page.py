"""Arranges a diagram's panels and footer on a page of a given width. Lengths are in points."""

import math
from typing import NamedTuple

from duallyflat.diagrams.diagram import Diagram, Panel
from duallyflat.layout.axes import gutters, plot_boxes
from duallyflat.layout.shapes import Box, Words, words
from duallyflat.layout.style import Style
from duallyflat.layout.typeset import typeset

_PADDING, _BETWEEN = 2.0, 3.0
_NARROWEST_CELL = 12.5  # ems of the labels
_ROOMY_CELL = 20  # what a panel gets when it is one of only two


class Page(NamedTuple):
    height: float
    plots: dict[str, Box]
    footer: list[Words]


def arrange(diagram: Diagram, width: float, style: Style) -> Page:
    footer, bottom = _footer(diagram.footer, width, style)
    plots: dict[str, Box] = {}
    for row in reversed(_rows(list(diagram.panels), width, style)):
        panels = [diagram.panels[key] for key in row]
        sides = [gutters(panel, style) for panel in panels]
        # Plots in a row are equally wide, whatever their ticks need.
        plot_width = (width - 2 * _PADDING - sum(side.left + side.right for side in sides)) / len(row)
        # Above rows of small panels, one that has a row to itself should not tower over them.
        tallest = style.label * (8 if len(row) == 1 and len(diagram.panels) > 3 else 17)
        height = (
            min(_plot_height(panels, plot_width, style), tallest)
            + max(s.bottom for s in sides)
            + max(s.top for s in sides)
        )
        cells, left = [], _PADDING
        for side in sides:
            cells.append(Box(left, bottom, left + side.left + plot_width + side.right, bottom + height))
            left = cells[-1].right
        plots |= zip(row, plot_boxes(panels, cells, style), strict=True)
        bottom += height + _BETWEEN
    return Page(bottom - _BETWEEN + _PADDING, {key: plots[key] for key in diagram.panels}, footer)


def _rows(keys: list[str], width: float, style: Style) -> list[list[str]]:
    """As few rows as fit, evenly filled; a shorter row comes first."""
    cell = (_ROOMY_CELL if len(keys) == 2 else _NARROWEST_CELL) * style.label
    count = math.ceil(len(keys) / max(1, int(width / cell)))
    cuts = [len(keys) * row // count for row in range(count + 1)]
    return [keys[cuts[row] : cuts[row + 1]] for row in range(count)]


def _plot_height(panels: list[Panel], width: float, style: Style) -> float:
    shaped = [width / panel.aspect for panel in panels if panel.aspect]
    if shaped:
        return max(shaped)
    return max(0.62 * width, min(width, 13 * style.label))


def _footer(texts: tuple[str, ...], width: float, style: Style) -> tuple[list[Words], float]:
    """The statements, flowed into centred lines, and the height that they reach."""
    room, gap = width - 2 * _PADDING, 1.6 * style.label
    lines: list[list[tuple[str, float]]] = []
    for text in texts:
        length = min(typeset(text, style.face).width * style.label, room)
        if not lines or sum(each + gap for _, each in lines[-1]) + length > room:
            lines.append([])
        lines[-1].append((text, length))

    placed, baseline = [], _PADDING + 0.5 * style.label
    for line in reversed(lines):
        left = (width + gap - sum(length + gap for _, length in line)) / 2
        for text, length in line:
            placed.append(words(text, (left, baseline), style, style.label, align=(0, None), room=room))
            left += length + gap
        baseline += 1.5 * style.label
    return placed, baseline - 0.4 * style.label if lines else _PADDING
