"""Paints a diagram as a real matplotlib Figure: one Axes for each panel, in the chart's own coordinates."""

import base64
import io
from collections.abc import Iterator
from itertools import groupby
from typing import Any, cast

import matplotlib
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.cbook import is_math_text
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.markers import MarkerStyle
from matplotlib.mathtext import MathTextParser
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.text import Text
from matplotlib.transforms import Affine2D

from duallyflat.diagrams.core.diagram import Diagram
from duallyflat.diagrams.core.themes import Theme
from duallyflat.figures.excerpts import excerpt
from duallyflat.figures.latex import latex
from duallyflat.figures.page import arrange
from duallyflat.figures.settings import PNG_DPI, require_tex, required_settings, style_of, tex_settings
from duallyflat.figures.venues import FigureOptions
from duallyflat.layout.axes import TICK_LENGTH, TICK_PAD
from duallyflat.layout.labels import still_layers
from duallyflat.layout.panels import PlacedPanel, place_panel
from duallyflat.layout.shapes import Fill, Layer, Markers, Stroke, Viewport, Words
from duallyflat.layout.style import Style
from duallyflat.layout.typeset import for_matplotlib, stock_settings


class PaperFigure(Figure):
    """A Figure that saves at its exact size with TrueType fonts, whatever the global settings are."""

    settings: dict[str, Any]
    options: FigureOptions

    def savefig(self, *args: Any, **kwargs: Any) -> None:
        with stock_settings(self.settings):
            super().savefig(*args, **kwargs)

    def draw(self, renderer: RendererBase) -> None:
        # A notebook draws without saving, and TeX's font is read from the settings only now.
        with stock_settings(self.settings):
            super().draw(renderer)

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        """For notebooks, with two pixels to each of the page's so that it is sharp on any screen."""
        image = io.BytesIO()
        self.savefig(image, format="png", dpi=2 * self.dpi)
        return image.getvalue(), {"width": round(self.dpi * self.get_figwidth())}

    def _ipython_display_(self) -> None:
        """Once pyplot is in use, IPython would pass over `_repr_png_` for a cropped and coarser image."""
        from IPython.display import publish_display_data

        image, size = self._repr_png_()
        shown = {"image/png": base64.b64encode(image).decode(), "text/plain": repr(self)}
        publish_display_data(shown, {"image/png": size})  # type: ignore[no-untyped-call]


class _BaselineText(Text):
    """Text that keeps its baseline. mathtext rounds heights up, which lifts a formula by up to a point."""

    def draw(self, renderer: RendererBase) -> None:
        usual, lift = self.get_transform(), 0.0
        if is_math_text(self.get_text()) and not self.get_usetex():
            dpi = cast(float, renderer.points_to_pixels(72))
            parsed = MathTextParser("path").parse(f"{self.get_text()} $.$", dpi, self.get_fontproperties())
            lift = parsed.glyphs[-1][-1]  # the height of the added full stop
        self.set_transform(usual + Affine2D().translate(0, -lift))
        super().draw(renderer)
        self.set_transform(usual)


def paint(diagram: Diagram, options: FigureOptions) -> Figure:
    colours, page_width, style = options.look.palette(), options.points, style_of(options)
    settings = required_settings(options) | tex_settings(options) | PNG_DPI
    diagram = excerpt(diagram, options)
    page = arrange(diagram, page_width, 72 * options.preset.tallest, style)
    panels = {key: place_panel(diagram, key, plot, style) for key, plot in page.plots.items()}
    layers = still_layers(panels, style)

    with stock_settings(settings):
        if options.usetex:
            require_tex()
        figure = PaperFigure((page_width / 72, page.height / 72), dpi=150, facecolor=colours["background"])
        figure.settings, figure.options = settings, options
        size = np.array([page_width, page.height])
        for key, placed in panels.items():
            box = placed.view.box
            axes = figure.add_axes((*(box[:2] / size), *((box.width, box.height) / size)), label=key)
            _decorate(axes, placed, style, colours)
            for layer in layers[key]:
                _paint_layer(axes, layer, placed.view, style, colours)
        for statement in page.footer:
            for x, y, properties in _text_lines(statement, style, colours):
                figure.add_artist(_BaselineText(x / page_width, y / page.height, **properties))
    return figure


def _decorate(axes: Axes, placed: PlacedPanel, style: Style, colours: Theme) -> None:
    """Uses matplotlib's own spines, ticks, axis labels and title, so that the usual calls edit them."""
    panel, parts, box = placed.panel, placed.decorations, placed.view.box
    axes.set(xlim=panel.x.limits, ylim=panel.y.limits, facecolor="none")
    for side, shown in (("bottom", panel.x.shown), ("left", panel.y.shown), ("top", False), ("right", False)):
        axes.spines[side].set(visible=shown, color=colours["muted"], linewidth=style.lines["thin"])
    axes.tick_params(
        colors=colours["muted"],
        width=style.lines["thin"],
        length=TICK_LENGTH * style.tick,
        pad=TICK_PAD * style.tick,
    )

    def set_text(artist: Text, text: Words) -> tuple[float, float]:
        ((x, y, properties),) = _text_lines(text, style, colours)
        artist.set(**properties)
        return (x - box.left) / box.width, (y - box.bottom) / box.height

    for axis, scale, name in ((axes.xaxis, parts.x, parts.x_name), (axes.yaxis, parts.y, parts.y_name)):
        texts = [_source(text, style) for _, text in scale.ticks]
        axis.set_ticks([value for value, _ in scale.ticks], texts, fontproperties=style.face.font(style.tick))
        if name:
            axis.set_label_coords(*set_text(axis.label, name))
    axes.set(xlim=panel.x.limits, ylim=panel.y.limits)
    if parts.title:
        title = axes.set_title("", y=1, pad=0)
        title.set_position(set_text(title, parts.title))


def _paint_layer(axes: Axes, layer: Layer, view: Viewport, style: Style, colours: Theme) -> None:
    shape, colour = layer.shape, colours[layer.shape.role]
    artists: list[Artist] = []
    match shape:
        case Stroke() if shape.lines:
            artists = [axes.add_line(_line(shape, view, colour))]
        case Fill() if shape.polygons:
            path = Path.make_compound_path(*(Path(view.to_chart(p), closed=True) for p in shape.polygons))
            artists = [axes.add_patch(PathPatch(path, facecolor=colour, edgecolor="none", alpha=shape.alpha))]
        case Markers():
            artists = [axes.add_line(_markers(shape, view, colour))]
        case Words():
            for x, y, properties in _text_lines(shape, style, colours):
                x, y = view.to_chart((x, y))
                artists.append(axes.text(x, y, ""))
                artists[-1].set(**properties)
    for artist in artists:
        # Shapes are already clipped, and markers on the edge should show whole.
        artist.set(gid=f"{axes.get_label()}.{layer.name}", zorder=3 + shape.depth, clip_on=False, snap=False)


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
    return Line2D(x, y, linestyle="none", color=colour, marker=marker, markersize=size, markeredgewidth=0)


def _text_lines(text: Words, style: Style, colours: Theme) -> Iterator[tuple[float, float, dict[str, Any]]]:
    """For each line, its place and its matplotlib properties. A line of several colours is printed in ink."""
    rows = groupby(text.block.runs, key=lambda run: run.y)
    for source, (y, runs) in zip(text.text.split("\n"), rows, strict=False):
        roles = {run.span.role or text.role for run in runs}
        properties = {
            "text": _source(source, style),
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


def _source(text: str, style: Style) -> str:
    """One line for matplotlib, or for TeX if that is to set it."""
    return latex(text) if matplotlib.rcParams["text.usetex"] else for_matplotlib(text, style.face)
