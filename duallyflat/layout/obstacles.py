"""What is already drawn in a panel, as a map that says quickly what any box would cover."""

from copy import copy

import numpy as np
from numpy.typing import NDArray

from duallyflat.diagrams.core.diagram import groups
from duallyflat.geometry.numerics.arrays import Array, Mask
from duallyflat.layout.lines import distances, points_at
from duallyflat.layout.shapes import Box, Depth, Fill, Layer, Markers, Stroke

_MOST_STEPS = 200_000  # along one line


class Obstacles:
    """Summed-area tables of the cells that hold main marks, and of those that hold thin lines or a cloud.

    If hairlines are the `mesh` of a surface, they have a third table.
    """

    def __init__(self, layers: list[Layer], box: Box, cell: float, mesh: bool = False) -> None:
        self._origin, self._cell = np.array(box[:2])[:, None], cell
        self._shape = np.array([box.width // cell + 1, box.height // cell + 1], dtype=int)
        self._curves: list[tuple[str, Array]] = []  # the cells of each main line, with its mark's name
        maps = np.zeros((2 + mesh, *self._shape), dtype=bool)
        main, thin = maps[:2]
        solids = [np.empty((0, 2, 2))]  # boxes, as their lower and upper corners
        for name, shape, _ in layers:
            if isinstance(shape, Markers) and shape.is_dense:  # each is about as small as a cell
                thin[*self._cells(shape.points)] = True
            elif isinstance(shape, Markers):
                boxes = shape.points[:, None] + shape.size * shape.marker.bounds
                if shape.depth == Depth.HAIR:
                    self._cover(thin, boxes)
                else:
                    solids.append(boxes)
            elif isinstance(shape, Fill) and shape.depth == Depth.MAIN:
                solids += [np.array([[each.min(axis=0), each.max(axis=0)]]) for each in shape.polygons]
            elif isinstance(shape, Stroke) and (mesh or shape.depth > Depth.HAIR):
                covered = main if shape.depth == Depth.MAIN else maps[1 + (shape.depth == Depth.HAIR)]
                for line in shape.lines:
                    along = distances(line)
                    steps = np.linspace(0, along[-1], min(int(1.5 * along[-1] / cell) + 2, _MOST_STEPS))
                    cells = self._cells(points_at(line, along, steps))
                    covered[*cells] = True
                    if shape.depth == Depth.MAIN:
                        self._curves.append((name, cells))
        self._cover(main, np.concatenate(solids))
        self._tables = _summed(maps)

    def under(self, low: Array, high: Array) -> Array:
        """For boxes with these corners, the number of cells of each table that they cover: (tables, n)."""
        (x0, y0), (x1, y1) = self._cells(low), self._cells(high) + 1
        table, stride = self._tables.reshape(len(self._tables), -1), self._tables.shape[2]
        left, right = x0 * stride, x1 * stride
        upper, lower = (table.take(right + y, 1) - table.take(left + y, 1) for y in (y1, y0))
        return upper - lower

    def other_curves(self, group: str) -> "Obstacles | None":
        """A map of only the main lines outside a group of marks, if there are any."""
        if not (curves := [cells for name, cells in self._curves if group not in groups(name)]):
            return None
        main, others = np.zeros((1, *self._shape), dtype=bool), copy(self)
        main[0][*np.hstack(curves)] = True
        others._tables = _summed(main)
        return others

    def _cells(self, points: Array) -> Array:
        """Of points (n, 2), as a row for each axis, along which NumPy is many times quicker."""
        places = (np.ascontiguousarray(points.T) - self._origin) / self._cell
        return np.minimum(np.maximum(places, 0), self._shape[:, None] - 1.0).astype(int)

    def _cover(self, cells: Mask, boxes: Array) -> None:
        corners = self._cells(boxes.reshape(-1, 2)).T.reshape(-1, 4) + np.array([0, 0, 1, 1])
        # A large cloud has many points in each cell.
        _, distinct = np.unique(corners @ (1 << 45, 1 << 30, 1 << 15, 1), return_index=True)
        for x0, y0, x1, y1 in corners[distinct].tolist():
            cells[x0:x1, y0:y1] = True


def _summed(maps: Mask) -> NDArray[np.int32]:
    tables = np.zeros(np.add(maps.shape, (0, 1, 1)), dtype=np.int32)
    tables[:, 1:, 1:] = maps
    return tables.cumsum(axis=2, out=tables).cumsum(axis=1, out=tables)
