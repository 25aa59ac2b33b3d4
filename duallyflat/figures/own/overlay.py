"""Draws a panel in a user's own Axes. Its size and limits are final only as it is drawn, so layout waits."""

from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import lru_cache
from typing import cast

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.lines import Line2D
from matplotlib.ticker import FixedFormatter, FixedLocator

from duallyflat.diagrams.core.diagram import Axis, Diagram, Panel
from duallyflat.diagrams.core.themes import Look, Theme
from duallyflat.errors import BadInput
from duallyflat.figures.artists import artists_of, text_source
from duallyflat.figures.own.host_axes import AxesViewport, obstacles_in, style_in, theme_in
from duallyflat.figures.venues import IN_FORCE
from duallyflat.layout.cutouts import without_backings
from duallyflat.layout.labels import still_layers
from duallyflat.layout.markers import SMALL
from duallyflat.layout.panels import PendingLabel, PlacedPanel, place_panel
from duallyflat.layout.rows import PlotArea
from duallyflat.layout.shapes import Box, Depth, Layer, Markers, Stroke, Viewport
from duallyflat.layout.style import Style
from duallyflat.layout.typeset import stock_settings

# matplotlib's own z orders for patches, lines and text, each with the depths that it takes.
_TIERS = {1: (Depth.HAIR, Depth.TINT), 2: (Depth.THIN, Depth.MAIN, Depth.MARKER), 3: (Depth.TEXT,)}
_ANY_BOX = Box(0, 0, 200, 150)


def draw(diagram: Diagram, axes: Axes | None, theme: str | None, colours: Mapping[str, str] | None) -> Axes:
    """Adds the diagram's only panel to the Axes, or else to pyplot's current one."""
    if axes is None:
        from matplotlib import pyplot

        axes = pyplot.gca()
    if not isinstance(axes, Axes) or axes.name != "rectilinear":
        given = f"a {axes.name} Axes" if isinstance(axes, Axes) else f"{axes!r:.40}"
        raise BadInput(f"draw takes one plain matplotlib Axes, not {given}; write draw(ax, chart)")
    look = Look(theme or theme_in(axes), IN_FORCE[-1].look.colours + tuple((colours or {}).items()))
    (panel,), style = diagram.panels.values(), style_in(axes)
    source = _Source(diagram)
    # Any fault is found in this trial, before the Axes is changed.
    trial = source.placed(Viewport(panel.x.limits, panel.y.limits, _ANY_BOX), style)
    with _text_settings(axes):
        stand_ins = [_outline(trial), *_legend_entries(trial, style, look.palette())]

    overlay = next((each.overlay for each in axes.artists if isinstance(each, _Tier)), None) or _Overlay(axes)
    overlay.sources.append(source)
    overlay.style, overlay.look, overlay.follows_background = style, look, theme is None
    for line in stand_ins:
        axes.add_line(line)
    axes.autoscale_view()
    _decorate(axes, panel, style)
    return axes


class _Source:
    """One call's panel, in whatever limits the Axes comes to have."""

    def __init__(self, diagram: Diagram) -> None:
        ((self.key, self.panel),) = diagram.panels.items()
        self.readouts, self.within = diagram.readouts, lru_cache(maxsize=1)(self.panel.within)

    def placed(self, view: Viewport, style: Style, *, backdrop: bool = True) -> PlacedPanel:
        marks = {
            name: mark
            for name, mark in self.within(view.x, view.y).marks.items()
            if backdrop or not mark.backdrop
        }
        bare = Panel("", Axis(view.x, shown=False), Axis(view.y, shown=False), marks)
        diagram = Diagram({self.key: bare}, self.readouts)
        return place_panel(diagram, self.key, PlotArea(view.box, 0), style, view=view)


class _Overlay:
    """All the panels in one Axes. They are laid out together, so their labels keep clear of each other."""

    style: Style
    look: Look
    follows_background: bool

    def __init__(self, axes: Axes) -> None:
        self.axes = axes
        self.sources: list[_Source] = []
        self.artists: list[tuple[Depth, Artist]] = []
        for zorder in _TIERS:
            axes.add_artist(_Tier(self, zorder))

    def lay_out(self, renderer: RendererBase) -> None:
        axes, view = self.axes, AxesViewport.of(self.axes)
        look = replace(self.look, theme=theme_in(axes)) if self.follows_background else self.look
        with _text_settings(axes):
            layers = self._layers(view, renderer) if min(view.box.width, view.box.height) > 1 else []
            self.artists = []
            for name, shape, _ in sorted(layers, key=lambda layer: layer.shape.depth):
                for artist in artists_of(shape, view, self.style, look.palette()):
                    artist.axes = axes
                    artist.set(figure=axes.figure, transform=axes.transData, gid=name)
                    self.artists.append((shape.depth, artist))

    def _layers(self, view: AxesViewport, renderer: RendererBase) -> list[Layer]:
        layers = [Layer("", shape) for shape in obstacles_in(self.axes, view.box, renderer)]
        theirs = len(layers)
        labels: dict[str, PendingLabel] = {}
        for index, source in enumerate(self.sources):
            placed, prefix = (
                source.placed(view, self.style, backdrop=not index),
                f"{source.key}{index or ''}.",
            )
            layers += [layer._replace(name=prefix + layer.name) for layer in placed.layers]
            labels |= {prefix + name: label for name, label in placed.labels.items()}
        everything = still_layers({"": replace(placed, layers=layers, labels=labels)}, self.style)[""]
        return without_backings(everything[theirs:])


class _Tier(Artist):
    """The artists at one z order. The lowest tier is drawn first, and lays out them all."""

    def __init__(self, overlay: _Overlay, zorder: int) -> None:
        super().__init__()
        self.overlay, self.depths, self.zorder = overlay, _TIERS[zorder], zorder

    def get_children(self) -> list[Artist]:
        return [artist for depth, artist in self.overlay.artists if depth in self.depths]

    def draw(self, renderer: RendererBase) -> None:
        if Depth.HAIR in self.depths:
            self.overlay.lay_out(renderer)
        for artist in self.get_children() if self.get_visible() else ():
            artist.draw(renderer)
        self.stale = False


def _outline(placed: PlacedPanel) -> Line2D:
    """An unseen line, which stands for the panel when matplotlib chooses limits or a place for a legend."""
    view = placed.view
    parts = [np.array([corner]) for corner in zip(view.x, view.y, strict=True)]
    for _, shape, _ in placed.layers:
        if isinstance(shape, Stroke) and shape.depth == Depth.MAIN:
            parts += map(view.to_chart, shape.lines)
        elif isinstance(shape, Markers):
            parts += [*view.to_chart(shape.points[:: 1 + len(shape.points) // 100])[:, None]]
    points = np.vstack([each for part in parts for each in (part, [(np.nan, np.nan)])])
    line = Line2D(*np.clip(points, *np.transpose([view.x, view.y])).T, visible=False)
    line.sticky_edges.x[:], line.sticky_edges.y[:] = view.x, view.y  # its limits have a margin already
    return line


def _legend_entries(placed: PlacedPanel, style: Style, colours: Theme) -> Iterator[Line2D]:
    """An empty line for each labelled curve or cloud, so that `legend` can name it."""
    shapes = {name: shape for name, shape, _ in placed.layers if isinstance(shape, Stroke | Markers)}
    for name, label in placed.labels.items():
        if len(label.anchors) > 1 and (shape := shapes.get(name.removesuffix(".label"))):
            if isinstance(shape, Markers):
                shape = replace(shape, size=SMALL * style.point, alpha=1, is_dense=False)
            for line in cast(list[Line2D], artists_of(shape, placed.view, style, colours)):
                line.set(data=([], []), label=text_source(label.forms[0].text, style), in_layout=False)
                yield line


def _decorate(axes: Axes, panel: Panel, style: Style) -> None:
    """Names and ticks that the user has set are kept."""
    with _text_settings(axes):
        title, x_name, y_name = (
            text_source(text, style)
            for text in (panel.title, *(a.name and f"${a.name}$" for a in (panel.x, panel.y)))
        )
        ticks = [
            {at: text_source(text, style) for at, text in each.ticks or ()} for each in (panel.x, panel.y)
        ]
    if not any(axes.get_title(side) for side in ("left", "center", "right")):
        axes.set_title(title)
    for axis, name, fixed in zip((axes.xaxis, axes.yaxis), (x_name, y_name), ticks, strict=True):
        axis.set_label_text(axis.get_label_text() or name)
        if fixed and axis.isDefault_majloc:
            axis.set_major_locator(FixedLocator([*fixed]))
            axis.set_major_formatter(FixedFormatter([*fixed.values()]))
    if not panel.y.shown:
        axes.yaxis.set_visible(False)
        axes.spines[["left", "top", "right"]].set_visible(False)
        # With no scale to read, only its shape keeps the chart honest.
        if panel.aspect and axes.get_aspect() == "auto":
            axes.set_aspect(np.ptp(panel.x.limits) / np.ptp(panel.y.limits) / panel.aspect)


def _text_settings(axes: Axes) -> AbstractContextManager[None]:
    """Text is set by TeX, or as outlines, only if the Axes' own is."""
    own = axes.xaxis.label
    return stock_settings({"text.usetex": own.get_usetex(), "path.effects": own.get_path_effects()})
