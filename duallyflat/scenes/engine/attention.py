"""Guides the eye: dims what is out of focus, makes a colour glow, and sketches what is coming."""

import math
from collections.abc import Iterator
from itertools import groupby

import numpy as np

from duallyflat.diagrams.core.diagram import groups
from duallyflat.layout.drawing import shapes_of
from duallyflat.layout.panels import PlacedPanel
from duallyflat.layout.shapes import Depth, Fill, Layer, Markers, PageShape, Stroke, Words
from duallyflat.layout.style import Style
from duallyflat.scenes.engine.timeline import mark_value
from duallyflat.scenes.moves import DIMMED, State, visible

_DIM = 0.28  # the opacity that is left to a mark out of focus
_GLOW = 0.3  # its opacity at the height of a pulse
_SKETCH = 0.4  # its opacity


def in_focus(state: State, panel: str, name: str) -> float:
    """By how much a mark's opacity is multiplied, in a state that dims some."""
    focus = max(state.get(("focus", group), 0) for group in (panel, *groups(name)))
    return 1 - (1 - _DIM) * max(0, state[DIMMED] - focus)


def glows(state: State, marks: list[Layer], words: list[Layer], style: Style) -> Iterator[Layer]:
    """A halo on the marks of the pulsing colour, and on the caption's words in it, unless no mark has it."""
    for role, phase in visible(state, "pulse"):
        swell = math.sin(math.pi * phase) * (phase < 1)
        own = [layer for layer in marks if layer.shape.role == role and layer.opacity > 2 * _DIM]
        # A grid glows only if nothing else has its colour.
        bold = [
            layer for layer in own if layer.shape.depth != Depth.HAIR and not isinstance(layer.shape, Words)
        ]
        halos = [halo for layer in bold or own if (halo := _halo(layer.shape, swell, style))]
        if halos:
            captions = (shape for name, shape, _ in words if name == "caption" and isinstance(shape, Words))
            halos += [band for caption in captions for band in _bands(caption, role)]
        yield from (Layer("glow", halo, swell) for halo in halos)


def _halo(shape: PageShape, swell: float, style: Style) -> PageShape | None:
    spread = style.point * swell
    match shape:
        case Stroke():
            width = shape.width + spread * (0.3 if shape.depth == Depth.HAIR else 1)
            return Stroke(shape.lines, shape.role, width, Depth.TINT, alpha=_GLOW)
        case Markers() if shape.depth != Depth.HAIR:
            return Markers(shape.points, shape.marker, shape.size + spread, shape.role, Depth.TINT, _GLOW)
        case Fill() if shape.depth == Depth.TINT:
            return Fill(shape.polygons, shape.role, Depth.TINT, shape.alpha)
    return None


def _bands(text: Words, role: str) -> Iterator[Stroke]:
    """Behind each stretch of words in that colour."""
    for (own, y), found in groupby(text.block.runs, lambda run: (run.span.role, run.y)):
        if own and own == role:
            runs = list(found)
            ends = [(runs[0].x + 0.4, y + 0.25), (runs[-1].x + runs[-1].glyphs.advance - 0.4, y + 0.25)]
            line = text.size * np.array(ends) + (text.x, text.y)
            yield Stroke([line], own, 1.2 * text.size, Depth.TINT, alpha=0.8 * _GLOW)


def sketches(state: State, placed: PlacedPanel, style: Style) -> Iterator[Layer]:
    """Marks that are about to be drawn. They fade late, so that the line is traced over them."""
    for name, mark in placed.panel.marks.items() if visible(state, "sketch") else ():
        if faint := _SKETCH * mark_value(state, "sketch", name) ** 0.4 * (not mark.backdrop):
            yield from (Layer(name, shape, faint) for shape in shapes_of(mark, placed.view, style))
