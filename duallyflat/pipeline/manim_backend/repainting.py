"""Paints a frame by changing the one before it, with the same pixels as painting it whole.

Nothing is clipped, because Cairo antialiases a clipped path a little differently. Whatever touches a changed
tile is drawn whole on a scratch surface, and only the changed tiles are copied from there.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import cairo
import numpy as np

from duallyflat.pipeline.media.tiles import Area, Pixels, Tiles, areas, no_tiles

Context: TypeAlias = "cairo.Context[cairo.ImageSurface]"

_SETTLED = 3  # frames without a change


@dataclass(eq=False)
class Drawing:
    """Something drawn. It is the same object from frame to frame for as long as it looks the same."""

    draw: Callable[[Context], object]
    tiles: Area
    age: int = 0


class Repainter:
    """Drawings that have stopped changing stay on a lower layer, and are not redrawn under moving ones."""

    def __init__(self, height: int, width: int) -> None:
        self._scratch = np.zeros((height, width, 4), np.uint8)
        surface = cairo.ImageSurface.create_for_data(self._scratch.data, cairo.FORMAT_ARGB32, width, height)
        self.context = cairo.Context(surface)
        self._lower, self._upper = (_Layer(self._scratch, self.context) for _ in range(2))
        self.frame = self._upper.pixels

    def paint(self, background: Pixels, drawings: Sequence[Drawing], *, whole: bool) -> Tiles:
        """Brings `frame` up to date, and gives the tiles that changed. A new background needs `whole`."""
        settled, moving = [], []
        covered = no_tiles(self.frame)
        for drawing in drawings:
            drawing.age += 1
            if drawing.age > _SETTLED and not np.count_nonzero(covered[drawing.tiles]):
                settled.append(drawing)
            else:
                covered[drawing.tiles] = True
                moving.append(drawing)
        changed = no_tiles(self.frame) | whole
        self._lower.paint(background, settled, changed)
        self._upper.paint(self._lower.pixels, moving, changed)
        return changed


class _Layer:
    def __init__(self, scratch: Pixels, context: Context) -> None:
        self.pixels = np.zeros_like(scratch)
        self._scratch, self._context = scratch, context
        self._drawings: Sequence[Drawing] = []

    def paint(self, under: Pixels, drawings: Sequence[Drawing], changed: Tiles) -> None:
        """`changed` has the tiles where `under` is new. Those of any changed drawings are added to it."""
        if drawings != self._drawings:
            kept = set(drawings) & set(self._drawings)
            before, after = ([each for each in order if each in kept] for order in (self._drawings, drawings))
            if before != after:
                kept.clear()  # their order changed
            for drawing in {*drawings, *self._drawings} - kept:
                changed[drawing.tiles] = True
            self._drawings = drawings
        if not np.count_nonzero(changed):
            return
        stale = areas(changed)
        for area in stale:
            self._scratch[area] = under[area]
        for drawing in drawings:
            if np.count_nonzero(changed[drawing.tiles]):
                drawing.draw(self._context)
        for area in stale:
            self.pixels[area] = self._scratch[area]
