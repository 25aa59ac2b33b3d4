"""What is already drawn in a panel, as a map that says quickly what any box would cover."""

import numpy as np

from duallyflat.geometry import Array
from duallyflat.layout.lines import distances, points_at
from duallyflat.layout.shapes import Box, Depth, Fill, Layer, Markers, Stroke


class Obstacles:
    """Summed-area tables of the cells that hold main marks, and of those that hold thin lines."""

    def __init__(self, layers: list[Layer], box: Box, cell: float) -> None:
        self._origin, self._cell = np.array(box[:2]), cell
        self._shape = np.array([box.width // cell + 1, box.height // cell + 1], dtype=int)
        main, thin = np.zeros((2, *self._shape), dtype=bool)
        for _, shape, _ in layers:
            if isinstance(shape, Markers):
                for point in shape.points:
                    self._cover(main, *(point + shape.size * shape.marker.bounds))
            elif isinstance(shape, Fill) and shape.depth == Depth.MAIN:
                for polygon in shape.polygons:
                    self._cover(main, polygon.min(axis=0), polygon.max(axis=0))
            elif isinstance(shape, Stroke) and shape.depth > Depth.HAIR:
                for line in shape.lines:
                    along = distances(line)
                    steps = np.linspace(0, along[-1], int(1.5 * along[-1] / cell) + 2)
                    cells = self._cells(points_at(line, along, steps))
                    (main if shape.depth == Depth.MAIN else thin)[cells[:, 0], cells[:, 1]] = True
        self._tables = np.zeros((2, *(self._shape + 1)), dtype=np.int32)
        self._tables[:, 1:, 1:] = np.stack([main, thin]).cumsum(axis=1, dtype=np.int32).cumsum(axis=2)

    def under(self, low: Array, high: Array) -> Array:
        """For boxes with these corners, the number of main cells and of thin cells covered: (2, n)."""
        (x0, y0), (x1, y1) = self._cells(low).T, self._cells(high).T + 1
        table = self._tables
        return table[:, x1, y1] - table[:, x0, y1] - table[:, x1, y0] + table[:, x0, y0]

    def _cells(self, points: Array) -> Array:
        return np.minimum(np.maximum((points - self._origin) / self._cell, 0), self._shape - 1).astype(int)

    def _cover(self, cells: Array, low: Array, high: Array) -> None:
        (x0, y0), (x1, y1) = self._cells(low), self._cells(high) + 1
        cells[x0:x1, y0:y1] = True
