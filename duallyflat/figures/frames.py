"""Paints the layers of a video's frame as a vector page."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from matplotlib.artist import Artist
from matplotlib.figure import Figure

from duallyflat.diagrams.core.themes import Theme
from duallyflat.figures.artists import BaselineText, artists_of
from duallyflat.layout.cutouts import without_backings
from duallyflat.layout.shapes import Box, Layer, Markers, PageShape, Stroke, Viewport, Words
from duallyflat.layout.style import VIDEO


def frame_page(layers: Iterable[Layer], box: Box, width: float, colours: Theme, *, opaque: bool) -> Figure:
    """The part of a frame in the `box`, on a page that is `width` points wide."""
    scale, view = width / box.width, Viewport((0, 1), (0, 1), box)
    size = width / 72, scale * box.height / 72
    page = Figure(size, facecolor=colours["background"], frameon=opaque)
    for name, shape, opacity in layers if opaque else without_backings(list(layers)):
        for artist in _artists(shape, view, scale, colours):
            artist.set(gid=name, zorder=0, alpha=opacity * getattr(shape, "alpha", 1))
            page.add_artist(artist)
    return page


def _artists(shape: PageShape, view: Viewport, scale: float, colours: Theme) -> Iterable[Artist]:
    match shape:
        case Words():
            return _texts(shape, view, scale, colours)
        case Stroke():
            dashes = shape.dashes and tuple(scale * length for length in shape.dashes)
            shape = replace(shape, width=scale * shape.width, dashes=dashes)
        case Markers():
            shape = replace(shape, size=scale * shape.size)
    return artists_of(shape, view, VIDEO, colours)


def _texts(text: Words, view: Viewport, scale: float, colours: Theme) -> Iterator[Artist]:
    """A figure prints each line whole, in one colour. Here each piece has its own colour and place."""
    for run in text.block.runs:
        for source, is_math, face, x, y in run.glyphs.pieces:
            offset = text.size * complex(run.x + x, run.y + y) * (1j if text.turned else 1)
            across, up = view.to_chart((text.x + offset.real, text.y + offset.imag))
            yield BaselineText(
                across,
                up,
                text=f"${source}$" if is_math else source,
                parse_math=is_math,
                color=colours[run.span.role or text.role],
                fontproperties=face.font(scale * text.size),
                rotation=90 * text.turned,
                rotation_mode="anchor",
            )
