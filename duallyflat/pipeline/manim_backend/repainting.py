"""Paints a frame by changing the one before it, with the same pixels as painting it whole.

Nothing is clipped, because Cairo antialiases a clipped path a little differently. Whatever touches a changed
tile is drawn whole on a scratch page, and only the changed tiles are copied from there.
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
class Ink:
    """Something drawn. It is the same object from frame to frame for as long as it looks the same."""

    draw: Callable[[Context], object]
    tiles: Area
    age: int = 0


class Repainter:
    """Inks that have settled stay painted on a lower sheet, so what moves over them does not redraw them."""

    def __init__(self, height: int, width: int) -> None:
        self._scratch = np.zeros((height, width, 4), np.uint8)
        surface = cairo.ImageSurface.create_for_data(self._scratch.data, cairo.FORMAT_ARGB32, width, height)
        self.context = cairo.Context(surface)
        self._lower, self._upper = (_Sheet(self._scratch, self.context) for _ in range(2))
        self.frame = self._upper.pixels

    def paint(self, background: Pixels, inks: Sequence[Ink], *, anew: bool) -> Tiles:
        """Brings `frame` up to date, and gives the tiles that changed. A new background needs `anew`."""
        settled, lively = [], []
        covered = no_tiles(self.frame)
        for ink in inks:
            ink.age += 1
            if ink.age > _SETTLED and not np.count_nonzero(covered[ink.tiles]):
                settled.append(ink)
            else:
                covered[ink.tiles] = True
                lively.append(ink)
        changed = no_tiles(self.frame) | anew
        self._lower.paint(background, settled, changed)
        self._upper.paint(self._lower.pixels, lively, changed)
        return changed


class _Sheet:
    def __init__(self, scratch: Pixels, context: Context) -> None:
        self.pixels = np.zeros_like(scratch)
        self._scratch, self._context = scratch, context
        self._inks: Sequence[Ink] = []

    def paint(self, under: Pixels, inks: Sequence[Ink], changed: Tiles) -> None:
        """`changed` has the tiles where `under` is new, and gains those where the inks are."""
        if inks != self._inks:
            kept = set(inks) & set(self._inks)
            if [ink for ink in inks if ink in kept] != [ink for ink in self._inks if ink in kept]:
                kept.clear()  # they changed places
            for ink in {*inks, *self._inks} - kept:
                changed[ink.tiles] = True
            self._inks = inks
        if not np.count_nonzero(changed):
            return
        stale = areas(changed)
        for area in stale:
            self._scratch[area] = under[area]
        for ink in inks:
            if np.count_nonzero(changed[ink.tiles]):
                ink.draw(self._context)
        for area in stale:
            self.pixels[area] = self._scratch[area]
