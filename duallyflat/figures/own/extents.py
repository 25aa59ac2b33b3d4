"""Measures what a figure draws, as it is being saved. Lengths are in inches, from the page's corner."""

import reprlib
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import Any, NamedTuple

from matplotlib.artist import Artist
from matplotlib.backend_bases import RendererBase
from matplotlib.figure import Figure, SubFigure
from matplotlib.legend import Legend
from matplotlib.text import Text
from matplotlib.transforms import Bbox

from duallyflat.figures.patching import patched

_SHAPE = "a plot"


class Extent(NamedTuple):
    name: str
    box: Bbox

    @property
    def is_text(self) -> bool:
        return self.name != _SHAPE


@contextmanager
def measuring(figure: Figure, *, dry: bool = False) -> Iterator[list[Extent]]:
    """Gives a list that a save fills, since each format has its own metrics. A `dry` save paints nothing."""
    extents: list[Extent] = []
    draw_figure, draw_text = figure.draw, Text.draw

    def note(name: str, box: Bbox | None) -> None:
        if box is not None and 0 < box.width + box.height < float("inf"):
            extents.append(Extent(name, Bbox(box.get_points() / figure.dpi)))

    def text_drawn(text: Text, renderer: RendererBase) -> None:
        # Text in three dimensions has a place only while it is being drawn.
        draw_text(text, renderer)
        if text.get_visible() and text.get_text().strip():
            boxes = [Text.get_window_extent(text, renderer)]
            boxes += [frame.get_window_extent(renderer)] if (frame := text.get_bbox_patch()) else []
            box: Bbox | None = Bbox.union(boxes)
            if text.get_clip_on() and (clip := _clip(text)):
                box = Bbox.intersection(Bbox.union(boxes), clip)
            note(f"the text {reprlib.repr(text.get_text())}", box)

    def figure_drawn(renderer: Any) -> None:
        extents.clear()
        with patched(Text, "draw", text_drawn), renderer._draw_disabled() if dry else nullcontext():
            draw_figure(renderer)
        for artist in _shapes(figure):
            if isinstance(artist, Legend):
                note("a legend", artist.get_window_extent(renderer))
            else:
                note(_SHAPE, artist.get_tightbbox(renderer))

    with patched(figure, "draw", figure_drawn):
        yield extents


def _clip(text: Text) -> Bbox | None:
    path: Any = text.get_clip_path()
    return path.get_fully_transformed_path().get_extents() if path else text.get_clip_box()


def _shapes(figure: Figure | SubFigure) -> Iterator[Artist]:
    """The artists other than text, including those that `set_in_layout(False)` hides from matplotlib."""
    for child in figure.get_children():
        if not child.get_visible() or child is figure.patch or isinstance(child, Text):
            continue
        if isinstance(child, SubFigure):
            yield from _shapes(child)
            continue
        yield child
        if child in figure.axes:
            for part in child.get_children():
                if part.get_visible() and (
                    isinstance(part, Legend) or not (part.get_in_layout() or isinstance(part, Text))
                ):
                    yield part
