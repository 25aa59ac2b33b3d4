"""Paints a diagram as a real matplotlib Figure: one Axes for each panel, in the chart's own coordinates."""

import base64
import io
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.text import Text

from duallyflat.diagrams.core.diagram import Diagram, Multiples
from duallyflat.diagrams.core.themes import Theme
from duallyflat.figures.artists import BaselineText, artists_of, text_lines, text_source
from duallyflat.figures.pages.composition import compose
from duallyflat.figures.settings import PNG_DPI, require_tex, required_settings, tex_settings
from duallyflat.figures.venues import FigureOptions
from duallyflat.layout.axes import TICK_LENGTH, TICK_PAD
from duallyflat.layout.panels import PlacedPanel
from duallyflat.layout.shapes import Depth, Words
from duallyflat.layout.style import Style
from duallyflat.layout.typeset import stock_settings


class PaperFigure(Figure):
    """A Figure that saves at its exact size with TrueType fonts, whatever the global settings are."""

    settings: dict[str, Any]
    options: FigureOptions
    caption = ""  # the author's own LaTeX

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


def paint(subject: Diagram | Multiples, options: FigureOptions) -> Figure:
    colours, settings = options.look.palette(), required_settings(options) | tex_settings(options) | PNG_DPI
    layout = compose(Multiples([subject]) if isinstance(subject, Diagram) else subject, options)
    page, style = layout.page, layout.style

    with stock_settings(settings):
        if options.usetex:
            require_tex()
        figure = PaperFigure((page.width / 72, page.height / 72), dpi=150, facecolor=colours["background"])
        figure.settings, figure.options = settings, options
        size = np.array([page.width, page.height])
        for key, placed in layout.panels.items():
            box = placed.view.box
            axes = figure.add_axes((*(box[:2] / size), *((box.width, box.height) / size)), label=key)
            _decorate(axes, placed, style, colours)
            for name, shape, _ in layout.layers[key]:
                for artist in artists_of(shape, placed.view, style, colours):
                    artist.set(gid=f"{key}.{name}", zorder=3 + shape.depth)
                    add = axes.add_line if isinstance(artist, Line2D) else axes.add_artist
                    add(artist)  # type: ignore[arg-type]
        for statement in (*page.remarks, *page.footer):
            for x, y, properties in text_lines(statement, style, colours):
                figure.add_artist(BaselineText(x / page.width, y / page.height, **properties))
    return figure


def _decorate(axes: Axes, placed: PlacedPanel, style: Style, colours: Theme) -> None:
    """Uses matplotlib's own spines, ticks, axis labels and title, so that the usual calls edit them."""
    panel, parts, box = placed.panel, placed.decorations, placed.view.box
    axes.set(xlim=panel.x.limits, ylim=panel.y.limits, facecolor="none")
    for side, shown in (("bottom", panel.x.shown), ("left", panel.y.shown), ("top", False), ("right", False)):
        axes.spines[side].set(visible=shown, color=colours["muted"], linewidth=style.lines["thin"])
        axes.spines[side].set_zorder(3 + Depth.THIN)  # or a label's backing would cut a gap in it
    axes.tick_params(
        colors=colours["muted"],
        width=style.lines["thin"],
        length=TICK_LENGTH * style.tick,
        pad=TICK_PAD * style.tick,
    )

    def set_text(artist: Text, text: Words) -> tuple[float, float]:
        *_, (x, y, properties) = lines = list(text_lines(text, style, colours))
        if len(lines) > 1:
            properties |= {"text": "\n".join(line["text"] for *_, line in lines), "linespacing": 1}
        artist.set(**properties)
        return (x - box.left) / box.width, (y - box.bottom) / box.height

    for axis, scale, name in ((axes.xaxis, parts.x, parts.x_name), (axes.yaxis, parts.y, parts.y_name)):
        texts = [text_source(text, style) for _, text in scale.ticks]
        axis.set_ticks([value for value, _ in scale.ticks], texts, fontproperties=style.face.font(style.tick))
        if name:
            axis.set_label_coords(*set_text(axis.label, name))
    axes.set(xlim=panel.x.limits, ylim=panel.y.limits)
    if parts.title:
        title = axes.set_title("", y=1, pad=0)
        title.set_position(set_text(title, parts.title))
