"""Finds which points can be dragged, by nudging each parameter and seeing what moves."""

import time
from functools import lru_cache
from itertools import combinations, groupby
from typing import NamedTuple

import numpy as np

from duallyflat.diagrams.core.marks import Point, Polyline, ProjectedLines
from duallyflat.explorer.state import NumberGroup, State
from duallyflat.geometry import Array

_NUDGE = 1e-6
# A slower spot counts as still, and a faster one has jumped. The unit is a panel for each `Direction`.
_STILL, _JUMP = 1e-3, 2e4
_SLOWEST = 0.5  # seconds of CPU for one diagram, beyond which a drag would only lag
_LARGEST_GROUP = 4  # the most numbers that a drag can set together
_MOST_POINTS = 8  # a mark with more cannot be dragged


class Spot(NamedTuple):
    """One marker or arrow tip of a mark. A spot that can be dragged is a handle."""

    panel: str
    mark: str
    place: int

    def __str__(self) -> str:
        return f"{self.panel}/{self.mark}/{self.place}"


class Direction(NamedTuple):
    """A change that a group can make, scaled to be about as large as its numbers."""

    group: NumberGroup
    change: Array


@lru_cache(maxsize=64)
def spots(state: State) -> dict[Spot, Array]:
    """The markers and the tips of arrows, in chart coordinates."""
    found: dict[Spot, Array] = {}
    for key, panel in state.diagram.panels.items():
        for name, mark in panel.marks.items():
            if isinstance(mark, Point) and (not mark.small or np.size(mark.at) == 2):
                points = np.reshape(mark.at, (-1, 2))
            elif isinstance(mark, Polyline) and mark.ends == "arrow":
                points = np.asarray(mark.points)[..., -1, :].reshape(-1, 2)
            elif isinstance(mark, ProjectedLines) and mark.head is not None:
                points = mark.head[1:]
            else:
                continue
            if len(points) <= _MOST_POINTS:
                found |= {Spot(key, name, place): at.astype(float) for place, at in enumerate(points)}
    return found


def directions(state: State, group: NumberGroup) -> list[Direction]:
    numbers, limits = state.numbers(group), state.topic.parameters[group.key].limits
    axes = np.eye(len(numbers)) * ((limits[1] - limits[0]) / 4 if limits else np.abs(numbers).max() or 1)
    if state.total(group) is None:
        return [Direction(group, axis) for axis in axes]
    return [Direction(group, one - other) for one, other in combinations(axes, 2)]


def velocities(state: State, direction: Direction) -> dict[Spot, Array]:
    """How fast each spot moves in its chart. At the edge of the family, the nudge goes inward."""
    group, here = direction.group, spots(state)
    for nudge in (_NUDGE, -_NUDGE):
        near = state.moved({group: state.numbers(group) + nudge * direction.change})
        if near.drawable():
            return {spot: (at - here[spot]) / nudge for spot, at in spots(near).items() if spot in here}
    return {}


@lru_cache(maxsize=16)
def handles(state: State) -> dict[Spot, tuple[NumberGroup, ...]]:
    """What dragging each spot changes.

    A spot that moves with one group controls it. A spot that moves with several controls those that no
    simpler spot does. So the end of a leg sets the leg's length and angle, and leaves its start alone.
    """
    speeds = _speeds(state.pinned())

    def freedom(spot: Spot, groups: tuple[NumberGroup, ...]) -> int:
        """In how many dimensions the groups can move the spot."""
        moves = [speed for group in groups for speed in speeds[spot].get(group, [])]
        return int(np.linalg.matrix_rank(moves, rtol=1e-4)) if moves else 0

    def priority(spot: Spot) -> tuple[int, bool]:
        """Spots that move with fewer groups come first, and markers before arrows."""
        return len(speeds[spot]), not isinstance(state.diagram.panels[spot.panel].marks[spot.mark], Point)

    taken: dict[Spot, tuple[NumberGroup, ...]] = {}
    for _, tied in groupby(sorted(speeds, key=priority), priority):
        earlier = dict(taken)
        # A mark of the same name in another panel is the same point.
        named = {spot[1:]: groups for spot, groups in reversed(taken.items())}
        for spot in tied:
            rivals = (
                one for one in earlier if one.panel == spot.panel or priority(one)[0] < priority(spot)[0]
            )
            claimed, groups = {group for one in rivals for group in earlier[one]}, named.get(spot[1:], ())
            if freedom(spot, groups) < 2:
                groups += tuple(group for group in speeds[spot] if group not in claimed)
            if len(enough := [group for group in groups if freedom(spot, (group,)) == 2]) == 1:
                groups = (enough[0],)
            if freedom(spot, groups):
                taken[spot] = groups

    def is_freer(one: Spot, other: Spot) -> bool:
        """Whether two spots of a panel control the same groups, and the first moves in more dimensions."""
        alike = (one.panel, taken[one]) == (other.panel, taken[other])
        return alike and freedom(one, taken[one]) > freedom(other, taken[other])

    def is_determined(groups: tuple[NumberGroup, ...]) -> bool:
        """A position has two coordinates, so it cannot determine more numbers of separate groups."""
        return len(groups) == 1 or sum(len(state.numbers(group)) for group in groups) == 2

    best = [spot for spot in taken if not any(is_freer(other, spot) for other in taken)]
    return {spot: taken[spot] for spot in best if is_determined(taken[spot])}


def _speeds(state: State) -> dict[Spot, dict[NumberGroup, list[Array]]]:
    """For each spot, the groups that move it, and its velocities as shares of its panel."""
    found: dict[Spot, dict[NumberGroup, list[Array]]] = {spot: {} for spot in spots(state)}
    sizes = {key: np.ptp([p.x.limits, p.y.limits], axis=1) for key, p in state.diagram.panels.items()}
    for group in sorted(state.groups(), key=lambda group: -len(state.numbers(group))):
        if state.topic.parameters[group.key].kind == "integer" or len(state.numbers(group)) > _LARGEST_GROUP:
            continue
        if group.key in state.topic.slow_parameters:
            continue
        for direction in directions(state, group):
            started = time.process_time()
            moved = velocities(state, direction)
            if time.process_time() - started > _SLOWEST:
                return found
            for spot, velocity in moved.items():
                if _STILL < np.hypot(*(speed := velocity / sizes[spot.panel])) < _JUMP:
                    found[spot].setdefault(group, []).append(speed)
    return found
