"""Frames, and a grid of tiles over them that says which parts have changed."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[np.uint8]  # (height, width, RGBA)
Tiles = NDArray[np.bool_]
Area = tuple[slice, slice]  # rows and columns
# Takes a picture, how many frames it lasts, and where it differs from the last one if that is known.
# The caller may write over the picture afterwards.
Sink = Callable[[Pixels, int, Tiles | None], None]

SIDE = 32  # pixels


def no_tiles(pixels: Pixels) -> Tiles:
    height, width = pixels.shape[:2]
    return np.zeros((-(-height // SIDE), -(-width // SIDE)), dtype=bool)


def tiles_under(x0: float, y0: float, x1: float, y1: float, margin: float) -> Area:
    """The tiles of a box with these opposite corners."""
    return _span(y0, y1, margin), _span(x0, x1, margin)


def _span(low: float, high: float, margin: float) -> slice:
    if low > high:
        low, high = high, low
    return slice(max(int(low - margin) // SIDE, 0), max(int(high + margin) // SIDE + 1, 0))


def areas(tiles: Tiles) -> list[Area]:
    """Rectangles of pixels that cover just these tiles."""
    fenced = np.zeros((len(tiles), tiles.shape[1] + 2), dtype=bool)
    fenced[:, 1:-1] = tiles
    rows, columns = np.nonzero(fenced[:, 1:] != fenced[:, :-1])
    tops: dict[tuple[int, int, int], int] = {}  # by bottom, left and right
    for row, left, right in zip(
        rows[::2].tolist(), columns[::2].tolist(), columns[1::2].tolist(), strict=True
    ):
        tops[row + 1, left, right] = tops.pop((row, left, right), row)
    return [
        (slice(SIDE * top, SIDE * bottom), slice(SIDE * left, SIDE * right))
        for (bottom, left, right), top in tops.items()
    ]
