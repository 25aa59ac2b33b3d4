"""Turns the layout's shapes into matplotlib artists, in a chart's own coordinates."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any, cast

import matplotlib
import numpy as np
from matplotlib.artist import Artist
from matplotlib.backend_bases import RendererBase
from matplotlib.cbook import is_math_text
from matplotlib.lines import Line2D
from matplotlib.markers import MarkerStyle
from matplotlib.mathtext import MathTextParser
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.text import Text
from matplotlib.transforms import Affine2D

from duallyflat.diagrams.core.themes import Theme
from duallyflat.figures.latex import latex
from duallyflat.layout.shapes import Fill, Markers, PageShape, Stroke, Viewport, Words
from duallyflat.layout.style import Style
from duallyflat.layout.typeset import for_matplotlib


class BaselineText(Text):
    """Text that keeps its baseline. mathtext rounds heights up, which lifts a formula by up to a point."""

    def draw(self, renderer: RendererBase) -> None:
        usual, lift = self.get_transform(), 0.0
        is_math = self.get_parse_math() and is_math_text(self.get_text())
        # Outlines are set large and scaled down, so their rounding does not show.
        if is_math and not self.get_usetex() and not self.get_path_effects():
            dpi = cast(float, renderer.points_to_pixels(72))
            parsed = MathTextParser("path").parse(f"{self.get_text()} $.$", dpi, self.get_fontproperties())
            lift = parsed.glyphs[-1][-1]  # the height of the added full stop
        turn = np.radians(self.get_rotation())
        self.set_transform(usual + Affine2D().translate(lift * np.sin(turn), -lift * np.cos(turn)))
        super().draw(renderer)
        self.set_transform(usual)


def artists_of(shape: PageShape, view: Viewport, style: Style, colours: Theme) -> list[Artist]:
    colour = colours[shape.role]
    artists: list[Artist] = []
    match shape:
        case Stroke() if shape.lines:
            artists = [_line(shape, view, colour)]
        case Fill() if shape.polygons:
            path = Path.make_compound_path(*(Path(view.to_chart(p), closed=True) for p in shape.polygons))
            artists = [PathPatch(path, facecolor=colour, edgecolor="none", alpha=shape.alpha)]
        case Markers():
            artists = [_markers(shape, view, colour)]
        case Words():
            for x, y, properties in text_lines(shape, style, colours):
                artists.append(Text(*view.to_chart((x, y)).tolist(), **properties))
    for artist in artists:
        # Shapes are already clipped, and markers on the edge should show whole.
        artist.set_clip_on(False)
        artist.set_snap(False)
    return artists


def _line(stroke: Stroke, view: Viewport, colour: str) -> Line2D:
    gap = np.full((1, 2), np.nan)
    x, y = np.vstack([part for line in stroke.lines for part in (view.to_chart(line), gap)][:-1]).T
    line = Line2D(x, y, linewidth=stroke.width, color=colour, alpha=stroke.alpha)
    line.set(solid_capstyle="round", dash_capstyle="round")
    if stroke.dashes:
        line.set_dashes([length / stroke.width for length in stroke.dashes])
    return line


def _markers(markers: Markers, view: Viewport, colour: str) -> Line2D:
    outline, (x, y) = markers.marker.outline, view.to_chart(markers.points).T
    marker: Any = MarkerStyle(outline)
    marker._snap_threshold = np.inf  # or a PNG rounds a square's sides to whole pixels
    # matplotlib scales a path until its largest coordinate is half the marker size.
    size = 2 * markers.size * np.abs(outline.vertices).max()
    line = Line2D(x, y, linestyle="none", color=colour, marker=marker, markersize=size, markeredgewidth=0)
    line.set(alpha=markers.alpha, rasterized=markers.is_dense)
    return line


def text_lines(text: Words, style: Style, colours: Theme) -> Iterator[tuple[float, float, dict[str, Any]]]:
    """For each line, its place and its matplotlib properties. A line of several colours is printed in ink."""
    rows = groupby(text.block.runs, key=lambda run: run.y)
    for source, (y, runs) in zip(text.text.split("\n"), rows, strict=False):
        roles = {run.span.role or text.role for run in runs}
        properties = {
            "text": text_source(source, style),
            "color": colours[roles.pop() if len(roles) == 1 else "ink"],
            "fontproperties": style.face.font(text.size),
            # Centred, so that text which comes out wider than was measured, as TeX's may, grows both ways.
            "horizontalalignment": "center",
            "verticalalignment": "baseline",
            "rotation": 90 * text.turned,
            "rotation_mode": "anchor",
        }
        along, across = text.size * text.block.width / 2, text.size * y
        right, up = (-across, along) if text.turned else (along, across)
        yield text.x + right, text.y + up, properties


def text_source(text: str, style: Style) -> str:
    """One line for matplotlib, or for TeX if that is to set it."""
    return latex(text) if matplotlib.rcParams["text.usetex"] else for_matplotlib(text, style.face)
