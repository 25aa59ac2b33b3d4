"""Finds which points can be dragged, by nudging each parameter and seeing what moves."""

import time
from collections.abc import Iterator
from functools import lru_cache
from itertools import combinations, groupby
from typing import NamedTuple

import numpy as np

from duallyflat.diagrams.core.diagram import Diagram
from duallyflat.diagrams.core.marks import Point, Polyline, ProjectedLines
from duallyflat.explorer.setting import NumberGroup, Setting
from duallyflat.geometry import Array

_NUDGE = 1e-6
_STILL, _JUMP = 1e-3, 2e4  # speeds, in panels for a change as large as the parameter
_SLOWEST = 0.5  # seconds of CPU for one diagram, beyond which a drag would only lag
_LONGEST_ROW, _MOST_ALIKE = 4, 8


class Spot(NamedTuple):
    panel: str
    mark: str
    place: int

    def __str__(self) -> str:
        return f"{self.panel}/{self.mark}/{self.place}"


class Direction(NamedTuple):
    """A way in which a row may change, about as large as its numbers are."""

    row: NumberGroup
    change: Array


@lru_cache(maxsize=64)
def spots(setting: Setting) -> dict[Spot, Array]:
    """The markers and the tips of arrows, in chart coordinates."""
    return dict(_spots(setting.diagram))


def _spots(diagram: Diagram) -> Iterator[tuple[Spot, Array]]:
    for key, panel in diagram.panels.items():
        for name, mark in panel.marks.items():
            if isinstance(mark, Point) and (not mark.small or np.size(mark.at) == 2):
                points = np.reshape(mark.at, (-1, 2))
            elif isinstance(mark, Polyline) and mark.ends == "arrow":
                points = np.asarray(mark.points)[..., -1, :].reshape(-1, 2)
            elif isinstance(mark, ProjectedLines) and mark.head is not None:
                points = mark.head[1:]
            else:
                continue
            if len(points) <= _MOST_ALIKE:
                yield from ((Spot(key, name, place), at.astype(float)) for place, at in enumerate(points))


def directions(setting: Setting, row: NumberGroup) -> list[Direction]:
    numbers, limits = setting.numbers(row), setting.topic.parameters[row.key].limits
    axes = np.eye(len(numbers)) * ((limits[1] - limits[0]) / 4 if limits else np.abs(numbers).max() or 1)
    if setting.total(row) is None:
        return [Direction(row, axis) for axis in axes]
    return [Direction(row, one - other) for one, other in combinations(axes, 2)]


def velocities(setting: Setting, direction: Direction) -> dict[Spot, Array]:
    """How fast each spot moves in its chart. At the edge of the family, the nudge goes inward."""
    row, here = direction.row, spots(setting)
    for nudge in (_NUDGE, -_NUDGE):
        near = setting.moved({row: setting.numbers(row) + nudge * direction.change})
        if near.drawable():
            return {spot: (at - here[spot]) / nudge for spot, at in spots(near).items() if spot in here}
    return {}


@lru_cache(maxsize=16)
def handles(setting: Setting) -> dict[Spot, tuple[NumberGroup, ...]]:
    """What dragging each spot changes.

    A spot that follows one row takes it. One that follows several takes those that no simpler spot has,
    so the end of a leg sets its length and angle, and leaves its start alone.
    """
    speeds = _speeds(setting.pinned())

    def freedom(spot: Spot, rows: tuple[NumberGroup, ...]) -> int:
        moves = [speed for row in rows for speed in speeds[spot].get(row, [])]
        return int(np.linalg.matrix_rank(moves, rtol=1e-4)) if moves else 0

    def turn(spot: Spot) -> tuple[int, bool]:
        """The simplest choose first, and a panel's markers before its arrows."""
        return len(speeds[spot]), not isinstance(setting.diagram.panels[spot.panel].marks[spot.mark], Point)

    taken: dict[Spot, tuple[NumberGroup, ...]] = {}
    for _, alike in groupby(sorted(speeds, key=turn), turn):
        earlier = dict(taken)
        # A mark of the same name in another panel is the same point.
        named = {spot[1:]: rows for spot, rows in reversed(taken.items())}
        for spot in alike:
            rivals = (one for one in earlier if one.panel == spot.panel or turn(one)[0] < turn(spot)[0])
            claimed, rows = {row for one in rivals for row in earlier[one]}, named.get(spot[1:], ())
            if freedom(spot, rows) < 2:
                rows += tuple(row for row in speeds[spot] if row not in claimed)
            if len(enough := [row for row in rows if freedom(spot, (row,)) == 2]) == 1:
                rows = (enough[0],)
            if freedom(spot, rows):
                taken[spot] = rows

    def outdoes(one: Spot, other: Spot) -> bool:
        """Of two that change the same, the freer."""
        rows = taken[one]
        return (one.panel, rows) == (other.panel, taken[other]) and freedom(one, rows) > freedom(other, rows)

    def is_clear(rows: tuple[NumberGroup, ...]) -> bool:
        """Two coordinates cannot say how to share a move among more numbers of different parameters."""
        return len(rows) == 1 or sum(len(setting.numbers(row)) for row in rows) == 2

    best = [spot for spot in taken if not any(outdoes(other, spot) for other in taken)]
    return {spot: taken[spot] for spot in best if is_clear(taken[spot])}


def _speeds(setting: Setting) -> dict[Spot, dict[NumberGroup, list[Array]]]:
    """For each spot, the rows that move it, and its velocities as shares of its panel."""
    found: dict[Spot, dict[NumberGroup, list[Array]]] = {spot: {} for spot in spots(setting)}
    sizes = {key: np.ptp([p.x.limits, p.y.limits], axis=1) for key, p in setting.diagram.panels.items()}
    for row in sorted(setting.rows(), key=lambda row: -len(setting.numbers(row))):
        if setting.topic.parameters[row.key].kind == "integer" or len(setting.numbers(row)) > _LONGEST_ROW:
            continue
        for direction in directions(setting, row):
            started = time.process_time()
            moved = velocities(setting, direction)
            if time.process_time() - started > _SLOWEST:
                return found
            for spot, velocity in moved.items():
                if _STILL < np.hypot(*(speed := velocity / sizes[spot.panel])) < _JUMP:
                    found[spot].setdefault(row, []).append(speed)
    return found
