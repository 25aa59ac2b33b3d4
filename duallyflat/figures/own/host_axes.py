"""Describes a user's own Axes to the layout. Its page is in points, from the Axes' lower left corner."""

from collections.abc import Iterator
from dataclasses import replace
from typing import cast

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.collections import PathCollection
from matplotlib.colors import to_rgb
from matplotlib.font_manager import findfont, fontManager
from matplotlib.legend import Legend
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.text import Annotation, Text
from matplotlib.transforms import Affine2D, Transform
from numpy.typing import ArrayLike

from duallyflat.diagrams.core.themes import theme_on
from duallyflat.geometry import Array
from duallyflat.layout.fonts import Typeface
from duallyflat.layout.lines import clipped
from duallyflat.layout.markers import MARKERS
from duallyflat.layout.shapes import Box, Depth, Fill, Markers, PageShape, Stroke, Viewport
from duallyflat.layout.style import Style, print_style

_FAR, _STEP = 1e100, 1e-4


class AxesViewport(Viewport):
    """An Axes as it is just now. Either of its axes may be inverted or logarithmic."""

    transform: Transform

    # Equal limits do not make equal views here, and the layout keeps its work by view.
    __eq__, __hash__ = object.__eq__, object.__hash__

    @classmethod
    def of(cls, axes: Axes) -> "AxesViewport":
        width, height = np.array(axes.bbox.size) * 72 / axes.figure.dpi
        view = cls(axes.get_xbound(), axes.get_ybound(), Box(0, 0, width, height))
        view.transform = cast(Transform, (axes.transData + _from_display(axes)).frozen())
        return view

    def to_page(self, points: ArrayLike) -> Array:
        return _mapped(self.transform, np.clip(points, -_FAR, _FAR))

    def to_chart(self, points: ArrayLike) -> Array:
        return _mapped(self.transform.inverted(), np.asarray(points, float))

    def push(self, point: Array, vectors: Array) -> Array:
        return (self.to_page(point + _STEP * vectors) - self.to_page(point)) / _STEP


def _mapped(transform: Transform, points: Array) -> Array:
    return transform.transform(points.reshape(-1, 2)).reshape(points.shape)


def _from_display(axes: Axes) -> Transform:
    return Affine2D().translate(*-axes.bbox.p0).scale(72 / axes.figure.dpi)


def style_in(axes: Axes) -> Style:
    """Labels have the font and size of the axis names. Lines and markers grow with large type."""
    font = axes.xaxis.label.get_fontproperties()
    file, size = str(findfont(font)), font.get_size_in_points()
    family = next((each.name for each in fontManager.ttflist if each.fname == file), font.get_name())
    style = print_style(Typeface(family, font.get_math_fontfamily()), size + 1)
    scale = max(1, size / 9)
    lines = {weight: scale * width for weight, width in style.lines.items()}
    return replace(style, lines=lines, point=scale * style.point)


def theme_in(axes: Axes) -> str:
    """By the nearest background. If there is none, it is taken to contrast with the Axes' own text."""
    grounds = [axes.patch] * (axes.axison and axes.get_frame_on())
    grounds += [
        figure.patch for figure in (axes.get_figure(root=False), axes.get_figure(root=True)) if figure
    ]
    for ground in grounds:
        if ground.get_visible() and np.asarray(ground.get_facecolor())[3] > 0.5:
            return theme_on(to_rgb(ground.get_facecolor()))
    return theme_on([1 - share for share in to_rgb(axes.xaxis.label.get_color())])


def obstacles_in(axes: Axes, box: Box, renderer: RendererBase) -> list[PageShape]:
    """What the user has drawn there, for labels to keep clear of."""
    artists = [
        *axes.lines,
        *axes.collections,
        *axes.patches,
        *axes.texts,
        *axes.child_axes,
        axes.get_legend(),
    ]
    shown = (artist for artist in artists if artist and artist.get_visible())
    return [shape for artist in shown for shape in _shapes(artist, _from_display(axes), box, renderer)]


def _shapes(artist: Artist, to_page: Transform, box: Box, renderer: RendererBase) -> Iterator[PageShape]:
    def markers(points: Array, size: float) -> Markers:
        return Markers(points[box.holds(points)], MARKERS["circle"], size, "ink")

    if isinstance(artist, Annotation):
        artist.update_positions(renderer)
        if artist.arrow_patch:
            yield from _shapes(artist.arrow_patch, to_page, box, renderer)
    if isinstance(artist, Line2D | Patch):
        path = artist.get_path().transformed(artist.get_transform() + to_page)
        if artist.get_linestyle() != "None":
            lines = [
                part
                for line in path.to_polygons(closed_only=False)
                for part in clipped(np.asarray(line), box)
            ]
            yield Stroke(lines, "ink", artist.get_linewidth(), Depth.MAIN)
        if isinstance(artist, Line2D) and artist.get_marker() != "None":
            yield markers(np.asarray(path.vertices), artist.get_markersize())
    elif isinstance(artist, PathCollection) and len(artist.get_sizes()):
        points = (artist.get_offset_transform() + to_page).transform(
            np.ma.filled(artist.get_offsets(), np.nan)
        )
        yield markers(points, float(np.sqrt(np.nanmedian(artist.get_sizes()))))
    elif isinstance(artist, Text | Legend | Axes):
        # An annotation's own extent would hold its arrow too.
        kind = Text if isinstance(artist, Text) else type(artist)
        extent = kind.get_window_extent(artist, renderer)  # type: ignore[arg-type]
        yield Fill([to_page.transform(extent.corners())], "ink", Depth.MAIN)
