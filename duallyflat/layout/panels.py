"""One panel on the page: its layers, and the labels that still need a place."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from matplotlib.path import Path

from duallyflat.diagrams.core.diagram import Diagram, Panel
from duallyflat.diagrams.core.marks import NAMED, Forbidden, Label, Mark, xy
from duallyflat.errors import blame
from duallyflat.geometry import Array
from duallyflat.layout.axes import Decorations, decorations
from duallyflat.layout.drawing import shapes_of
from duallyflat.layout.lines import first_part
from duallyflat.layout.rows import PlotArea
from duallyflat.layout.shapes import Box, Fill, Layer, PageShape, Stroke, Viewport, Words, words
from duallyflat.layout.style import Style
from duallyflat.layout.wrapping import balanced

_LATTICE = xy(np.array([0.5, 0.6, 0.4, 0.7, 0.3, 0.8, 0.2]), np.linspace(0.04, 0.96, 47)[:, None])
_LONG = 4.5  # ems; a label that is wider may break

# For a mark and its name: how much of it is drawn, and its opacity.
Reveal = Callable[[str, Mark], tuple[float, float]]


Half = tuple[float, float]  # of a text's width and height


class Extent(NamedTuple):
    """All that the places of a label's slots depend on."""

    halves: tuple[Half, ...]  # of each form
    anchors: Array
    inline: bool


@dataclass(frozen=True)
class PendingLabel:
    """A label that is yet to be placed. An `inline` one is centred on an anchor, or left out if none fits.

    Its `forms` are the ways to set it, best first. Only an optional label has several.
    """

    forms: tuple[Words, ...]
    anchors: Array
    side: float | None
    opacity: float
    inline: bool = False
    pointed: bool = False
    key: str = ""
    firm: bool = False

    @property
    def is_optional(self) -> bool:
        return len(self.forms) > 1

    @property
    def extent(self) -> Extent:
        halves = tuple((float(form.box.right), float(form.box.top)) for form in self.forms)
        return Extent(halves, self.anchors, self.inline)


@dataclass(frozen=True)
class PlacedPanel:
    panel: Panel
    view: Viewport
    decorations: Decorations
    layers: list[Layer]
    labels: dict[str, PendingLabel]


def place_panel(
    diagram: Diagram,
    key: str,
    plot: PlotArea,
    style: Style,
    reveal: Reveal = lambda *_: (1, 1),
    view: Viewport | None = None,
) -> PlacedPanel:
    panel, box = diagram.panels[key], plot.box
    view = view or Viewport(panel.x.limits, panel.y.limits, box)
    layers: list[Layer] = []
    labels = {}
    for name, mark in panel.marks.items():
        drawn, opacity = reveal(name, mark)
        opacity *= mark.opacity * (panel.backdrop if mark.backdrop else 1)
        if drawn * opacity == 0:
            continue
        shapes = shapes_of(mark, view, style)
        layers += [_partly(name, shape, drawn, opacity) for shape in shapes]
        if isinstance(mark, Label):
            with blame(name):
                forms = _forms(diagram.quote(mark.text), mark, style)
            anchors = view.to_page(mark.anchors).reshape(-1, 2)
            labels[name] = PendingLabel(
                forms,
                anchors,
                mark.side,
                drawn * opacity,
                False,
                mark.pointed,
                diagram.quote(mark.key.replace(NAMED, mark.text)),
                mark.firm,
            )
        elif isinstance(mark, Forbidden) and mark.text and mark.legible and isinstance(shapes[0], Fill):
            text = words(mark.text, (0, 0), style, style.tick, "muted")
            anchors = _shaded_spots(shapes[0], box)
            shown = drawn * opacity * mark.legible
            labels[f"{name}.text"] = PendingLabel((text,), anchors, None, shown, inline=True)
    parts = decorations(panel.title, panel.x, panel.y, *plot, style)
    return PlacedPanel(panel, view, parts, layers, labels)


def _forms(text: str, label: Label, style: Style) -> tuple[Words, ...]:
    whole = words(text, (0, 0), style, getattr(style, label.size), label.role)
    if not label.optional:
        return (whole,)
    broken = balanced(text, style.face, 2) if whole.block.width > _LONG else text
    sizes = whole.size, min(whole.size, style.tick)
    return whole, *(words(broken, (0, 0), style, size, label.role) for size in sizes)


def _partly(name: str, shape: PageShape, drawn: float, opacity: float) -> Layer:
    """Lines are drawn from their start; anything else fades in."""
    if drawn < 1 and isinstance(shape, Stroke):
        return Layer(name, replace(shape, lines=[first_part(line, drawn) for line in shape.lines]), opacity)
    return Layer(name, shape, drawn * opacity)


def _shaded_spots(shade: Fill, box: Box) -> Array:
    """A lattice over the box, with the points that are not shaded moved out of reach."""
    spots = _LATTICE.reshape(-1, 2) * (box.width, box.height) + box[:2]
    for hole in shade.polygons[1:]:
        spots[Path(hole).contains_points(spots)] = -1e9
    return spots
