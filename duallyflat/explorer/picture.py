"""Lays a state's figure out for the window, holding its panels still while something is dragged."""

import math
from dataclasses import replace
from functools import cache, lru_cache
from typing import Any

import numpy as np

from duallyflat.diagrams.core.diagram import Diagram, Panel
from duallyflat.explorer.handles import Spot, spots
from duallyflat.explorer.state import State
from duallyflat.explorer.svg import svg
from duallyflat.figures.pages.page import Page, arrange
from duallyflat.figures.settings import style_of
from duallyflat.figures.venues import FigureOptions
from duallyflat.geometry import Array
from duallyflat.layout.labels import missing_keys, still_layers
from duallyflat.layout.panels import place_panel
from duallyflat.layout.shapes import PageShape, Viewport
from duallyflat.layout.style import Style

_TOLERANCE = 0.06  # points: about a tenth of a pixel


@cache
def screen_style(venue: str) -> Style:
    return replace(style_of(FigureOptions(venue)), tolerance=_TOLERANCE)


class FigureLayout:
    """Where a state's panels are on a page so many points wide, and what they show."""

    def __init__(self, state: State, width: float, style: Style) -> None:
        self.state, self.width, self.style, self.diagram = state, width, style, state.diagram
        self.page = self._arranged(replace(self.diagram, footer=()))

    def view(self, key: str) -> Viewport:
        panel = self.diagram.panels[key]
        return Viewport(panel.x.limits, panel.y.limits, self.page.plots[key].box)

    def flipped(self, point: Array) -> Array:
        """From the layout's page, where y runs upward, to the browser's, or back."""
        return np.array([point[0], self.page.height - point[1]])

    def picture(self, state: State, dragged: Spot | None = None) -> dict[str, Any]:
        """The picture of this layout's own state, or of another that a drag has led to."""
        diagram, style = state.diagram, self.style
        if list(diagram.panels) != list(self.diagram.panels):
            return FigureLayout(state, self.width, style).picture(state)
        diagram = replace(diagram, panels={key: self._held(state, key, dragged) for key in diagram.panels})
        panels = {key: place_panel(diagram, key, plot, style) for key, plot in self.page.plots.items()}
        shapes: list[PageShape] = []
        for key, layers in (drawn := still_layers(panels, style)).items():
            shapes += [*panels[key].decorations.shapes, *(layer.shape for layer in layers)]
        footer = self._arranged(
            replace(diagram, footer=(*missing_keys(panels, drawn), *diagram.footer))
        ).footer
        return {
            "size": (self.width, self.page.height),
            "panels": svg(shapes, self.page.height),
            "footer": svg(footer, max((line.box.top + 2 for line in footer), default=0)),
            "spots": {
                str(spot): self.flipped(view.to_page(at)).tolist()
                for spot, at in spots(state).items()
                if spot.panel in panels and _shows(view := panels[spot.panel].view, at)
            },
        }

    def _arranged(self, diagram: Diagram) -> Page:
        return arrange(diagram, self.width, math.inf, self.style)

    def _held(self, state: State, key: str, dragged: Spot | None) -> Panel:
        """The panel within this layout's limits, for as long as its points stay inside them."""
        old, new = self.diagram.panels[key], state.diagram.panels[key]
        if state == self.state:
            return new
        before, now = spots(self.state), spots(state)
        watched = [spot for spot in now if spot.panel == key and spot in before]
        watched = [dragged] if dragged in watched else watched
        view = self.view(key) if watched else None
        if not view or any(_shows(view, before[spot]) and not _shows(view, now[spot]) for spot in watched):
            return new
        return new.within(old.x.limits, old.y.limits) if new.has_axes_of(old) else new


layout_of = lru_cache(maxsize=8)(FigureLayout)


def _shows(view: Viewport, at: Array) -> bool:
    return bool(view.box.grown(1).holds(view.to_page(at)))
