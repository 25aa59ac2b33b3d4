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
    if not np.count_nonzero(tiles):
        return []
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


class Grid:
    """The tiles of frames of one size. A set of them is quickest to join and test as the bits of a number."""

    def __init__(self, pixels: Pixels) -> None:
        self._rows, self._columns = rows, columns = no_tiles(pixels).shape
        self.all = 2 ** (rows * columns) - 1
        self._first_column = self.all // (2**columns - 1)
        unequal = np.zeros((rows * SIDE, columns * SIDE), bool)
        self._unequal = unequal[: pixels.shape[0], : pixels.shape[1]]
        self._bands = unequal.view(np.uint64).reshape(rows, SIDE, -1)  # eight pixels to a number

    def bits(self, area: Area) -> int:
        (top, bottom, _), (left, right, _) = area[0].indices(self._rows), area[1].indices(self._columns)
        rows = (1 << bottom * self._columns) - (1 << top * self._columns)
        return rows & self._first_column * ((1 << right) - (1 << left))

    def tiles(self, bits: int) -> Tiles:
        count = self._rows * self._columns
        packed = np.frombuffer(bits.to_bytes(count // 8 + 1, "little"), np.uint8)
        return np.unpackbits(packed, count=count, bitorder="little").view(bool).reshape(self._rows, -1)

    def differences(self, first: Pixels, second: Pixels, among: Tiles) -> Tiles:
        ones, others = (each.view(np.uint32)[..., 0] for each in (first, second))
        for area in areas(among):
            np.not_equal(ones[area], others[area], out=self._unequal[area])
        found = np.zeros_like(among)
        if len(rows := np.flatnonzero(among.any(axis=1))):
            span = slice(rows[0], rows[-1] + 1)
            merged = np.bitwise_or.reduce(self._bands[span], axis=1)
            found[span] = merged.reshape(len(merged), self._columns, -1).any(axis=2)
        return found & among
