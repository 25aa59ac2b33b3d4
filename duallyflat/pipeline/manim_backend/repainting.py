"""Paints a frame by changing the one before it, with the same pixels as painting it whole.

Nothing is clipped, because Cairo antialiases a clipped path a little differently. Whatever touches a changed
tile is drawn whole on a scratch surface, and only the changed tiles are copied from there.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce
from operator import or_
from typing import TypeAlias

import cairo
import numpy as np

from duallyflat.pipeline.media.tiles import Area, Grid, Pixels, Tiles, areas

Context: TypeAlias = "cairo.Context[cairo.ImageSurface]"

_SETTLED = 3  # frames without a change


@dataclass(eq=False)
class Drawing:
    """Something drawn. It is the same object from frame to frame for as long as it looks the same."""

    draw: Callable[[Context], object]
    tiles: Area
    age: int = 0
    bits: int = 0  # those tiles, as the repainter's grid numbers them


class Repainter:
    """Drawings that have stopped changing stay on a lower layer, and are not redrawn under moving ones."""

    def __init__(self, height: int, width: int) -> None:
        scratch = np.zeros((height, width, 4), np.uint8)
        surface = cairo.ImageSurface.create_for_data(scratch.data, cairo.FORMAT_ARGB32, width, height)
        self.context, self._grid = cairo.Context(surface), Grid(scratch)
        self._lower, self._upper = (_Layer(scratch, self.context, self._grid) for _ in range(2))
        self.frame = self._upper.pixels

    def paint(self, background: Pixels, drawings: Sequence[Drawing], *, whole: bool) -> Tiles:
        """Brings `frame` up to date, and gives the tiles that changed. A new background needs `whole`."""
        settled, moving, covered = [], [], 0
        for drawing in drawings:
            if not drawing.age or whole:
                drawing.bits = self._grid.bits(drawing.tiles)
            drawing.age += 1
            if drawing.age > _SETTLED and not covered & drawing.bits:
                settled.append(drawing)
            else:
                covered |= drawing.bits
                moving.append(drawing)
        stale = self._lower.stale(settled) | self._grid.all * whole
        self._lower.keep(self._lower.draw(background, stale))
        drawn = self._upper.draw(self._lower.pixels, stale | self._upper.stale(moving))
        # A curve's box holds far more tiles than the curve moves in.
        changed = drawn if whole else self._upper.differences(drawn)
        self._upper.keep(changed)
        return changed


class _Layer:
    def __init__(self, scratch: Pixels, context: Context, grid: Grid) -> None:
        self.pixels = np.zeros_like(scratch)
        self._scratch, self._context, self._grid = scratch, context, grid
        self._drawings: Sequence[Drawing] = []

    def stale(self, drawings: Sequence[Drawing]) -> int:
        """Takes the next frame's drawings, and gives the tiles of those that have come or gone."""
        known, self._drawings = self._drawings, drawings
        if drawings == known:
            return 0
        kept = set(drawings) & set(known)
        before, after = ([each for each in order if each in kept] for order in (known, drawings))
        if before != after:
            kept.clear()  # their order changed
        return reduce(or_, (drawing.bits for drawing in {*drawings, *known} - kept), 0)

    def draw(self, under: Pixels, stale: int) -> Tiles:
        """Paints those tiles on the scratch surface."""
        tiles = self._grid.tiles(stale)
        for area in areas(tiles):
            self._scratch[area] = under[area]
        for drawing in self._drawings:
            if stale & drawing.bits:
                drawing.draw(self._context)
        return tiles

    def differences(self, tiles: Tiles) -> Tiles:
        return self._grid.differences(self._scratch, self.pixels, tiles)

    def keep(self, tiles: Tiles) -> None:
        for area in areas(tiles):
            self.pixels[area] = self._scratch[area]
