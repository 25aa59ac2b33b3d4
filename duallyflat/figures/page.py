"""Arranges a diagram's panels and footer on a page of a given width. Lengths are in points."""

import math
import re
from itertools import accumulate, pairwise
from typing import NamedTuple

from duallyflat.diagrams.core.diagram import Diagram, Panel
from duallyflat.diagrams.core.markup import tokens
from duallyflat.layout.axes import gutters
from duallyflat.layout.rows import PlotArea, plots_in_row
from duallyflat.layout.shapes import Box, Words, words
from duallyflat.layout.style import Style
from duallyflat.layout.typeset import typeset
from duallyflat.layout.wrapping import wrapped

_PADDING, _BETWEEN = 2.0, 5.0
_NARROWEST_CELL = 12  # ems of the labels
_ROOMY_CELL = 20  # what a panel gets when it is one of only two
_SMALLEST_EM = 8  # points: markers and lines do not shrink with smaller type
_FLATTEST = 7  # ems: the least height of plots that share a row

# Where a statement may be cut, best first, with the text that ends one part and starts the next.
_BREAKS = ((r",\\ ", ",$", "$"), (r"(?<=\$), ", ",", ""), (r"(?<=\]) = ", "$", "${} = "))


class Page(NamedTuple):
    height: float
    plots: dict[str, PlotArea]
    footer: list[Words]


class _Row(NamedTuple):
    panels: list[Panel]
    edges: list[float]  # of the cells, from left to right
    plot_height: float
    margins: float  # below and above the plots


def arrange(diagram: Diagram, width: float, tallest: float, style: Style) -> Page:
    """If the page would be taller than `tallest`, its plots are flattened as far as they stay legible."""
    footer, bottom = _footer(diagram.footer, width, style)
    order, charts = list(diagram.panels), diagram.numbered
    keys = [order[order.index(row[0]) : order.index(row[-1]) + 1] for row in _rows(charts, width, style)]
    rows = [_row([diagram.panels[key] for key in row], len(charts), width, style) for row in keys]
    room = tallest - bottom - _PADDING - sum(row.margins + _BETWEEN for row in rows)
    squeeze = min(1, room / sum(row.plot_height for row in rows))

    plots: dict[str, PlotArea] = {}
    for names, row in zip(keys[::-1], rows[::-1], strict=True):
        flattest = min(row.plot_height, _FLATTEST * style.label) if len(names) > 1 else row.plot_height
        top = bottom + row.margins + max(squeeze * row.plot_height, flattest)
        cells = [Box(left, bottom, right, top) for left, right in pairwise(row.edges)]
        plots |= zip(names, plots_in_row(row.panels, cells, style), strict=True)
        bottom = top + _BETWEEN
    return Page(bottom - _BETWEEN + _PADDING, {key: plots[key] for key in order if key in plots}, footer)


def _row(panels: list[Panel], total: int, width: float, style: Style) -> _Row:
    """One row of a page that has `total` numbered panels."""
    sides = [gutters(panel, style) for panel in panels]
    charts = [panel for panel in panels if not panel.connector]
    room = width - 2 * _PADDING - sum(side.left + side.right for side in sides)
    room -= sum(panel.connector for panel in panels) * style.label
    # Plots in a row are equally wide, whatever their ticks need, or equally high if all have a fixed shape.
    shaped = all(panel.aspect for panel in charts)
    shares = [panel.aspect if shaped and panel.aspect else 1 for panel in panels]
    unit = room / sum(share for panel, share in zip(panels, shares, strict=True) if not panel.connector)
    widths = (
        side.left + (panel.connector * style.label or share * unit) + side.right
        for panel, side, share in zip(panels, sides, shares, strict=True)
    )
    edges = accumulate(widths, initial=_PADDING)
    # A stack of rows should not take a whole column of the paper.
    ems = 17 if len(charts) == total else 8 if len(charts) == 1 and total > 3 else 13
    height = min(unit if shaped else _plot_height(charts, unit, style), max(ems * style.label, 0.25 * width))
    return _Row(panels, list(edges), height, max(s.bottom for s in sides) + max(s.top for s in sides))


def _rows(keys: list[str], width: float, style: Style) -> list[list[str]]:
    """As few rows as fit, evenly filled; a shorter row comes first."""
    cell = (_ROOMY_CELL if len(keys) == 2 else _NARROWEST_CELL) * max(style.label, _SMALLEST_EM)
    count = math.ceil(len(keys) / max(1, int(width / cell)))
    cuts = [len(keys) * row // count for row in range(count + 1)]
    return [keys[cuts[row] : cuts[row + 1]] for row in range(count)]


def _plot_height(panels: list[Panel], width: float, style: Style) -> float:
    shaped = (width / panel.aspect for panel in panels if panel.aspect)
    return max(shaped, default=max(0.62 * width, min(width, 13 * style.label)))


def _footer(texts: tuple[str, ...], width: float, style: Style) -> tuple[list[Words], float]:
    """The statements, flowed into centred lines, and the height that they reach."""
    room, gap = width - 2 * _PADDING, 1.6 * style.label
    lines: list[list[tuple[str, float]]] = []
    for text in (part for whole in texts for part in _broken(whole, room, style)):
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
    return placed, baseline - 0.2 * style.label if lines else _PADDING


def _broken(text: str, room: float, style: Style) -> list[str]:
    """A statement in parts that fit, cut at the clause nearest its middle."""
    if typeset(text, style.face).width * style.label <= room:
        return [text]
    for pattern, ending, opening in _BREAKS:
        outside = [match for match in re.finditer(pattern, text) if _closed(text[: match.start()])]
        if outside:
            cut = min(outside, key=lambda match: abs(match.start() - len(text) / 2))
            parts = (text[: cut.start()] + ending, opening + text[cut.end() :])
            return [piece for part in parts for piece in _broken(part, room, style)]
    if typeset(text, style.face).width * style.smallest <= room:
        return [text]
    # One that shrinking would not save is broken at its first equals sign, or else between words.
    left, sign, right = text.partition(" = ")
    if sign and _closed(left) and [*tokens(left + " ")][-1].is_math:
        return [piece for part in (f"{left}$", f"${{}}= {right}") for piece in _broken(part, room, style)]
    return wrapped(text, style.face, room / style.label)


def _closed(text: str) -> bool:
    return text.count("{") == text.count("}")
