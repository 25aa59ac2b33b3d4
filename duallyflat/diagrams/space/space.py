"""Things in space as marks, each shown as in front of a surface or behind it.

saddle = Graph(lambda p: p[..., 0] * p[..., 1], Floor.rectangle((-1, 1), (-1, 1)))
camera = Camera(azimuth=30, elevation=20)
view = window(saddle.nodes, camera.orbit())  # once, so that it holds still
space = Space(camera.turned(turn), saddle)  # for each frame; equal spaces can share memoized marks
view.panel("a saddle", space.body("saddle") | {"up": space.arrow((0, 0, 0), (0, 0, 1))})
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from duallyflat.diagrams.core.marks import (
    Dash,
    Label,
    Marks,
    Point,
    ProjectedLines,
    Shade,
    Shape,
    Size,
    Weight,
)
from duallyflat.diagrams.core.themes import Role
from duallyflat.diagrams.core.topic import memoize
from duallyflat.diagrams.space.cameras import Camera
from duallyflat.diagrams.space.surfaces import CORNERS, Layers, Surface, subdivided
from duallyflat.geometry.numerics.arrays import Array, floats, lerp

_FEWEST_STEPS = 32  # along a line, so that a straight one can go behind and come out again
_SHARES = np.linspace(0, 1, 33)  # of a step, to find where it goes behind


@dataclass(frozen=True)
class Space:
    """One surface as one camera sees it. Points are arrays (..., 3)."""

    camera: Camera
    surface: Surface

    def body(self, name: str, role: Role = "muted") -> Marks:
        """The surface itself: `name`.shade, .mesh, .rim and .fold."""
        mesh_role: Role = "grid" if role == "muted" else role
        return {
            f"{name}.shade": Shade(_shading(self), role),
            f"{name}.mesh": self.line(self.surface.mesh, mesh_role, "hair", behind=False),
            f"{name}.rim": self.line(self.surface.rim, role, "thin"),
            f"{name}.fold": ProjectedLines(self.surface.folds(self.camera), role=role, weight="thin"),
        }

    def line(
        self,
        points: ArrayLike,
        role: Role = "ink",
        weight: Weight = "main",
        dash: Dash | None = None,
        *,
        behind: bool = True,
    ) -> ProjectedLines:
        """A line through points (n, 3), or k lines (k, n, 3). Hidden parts are faint if drawn `behind`.

        A curve needs about 100 points to a full turn. One call for many lines is quicker than many calls.
        """
        seen, hidden = self._split(floats(points))
        return ProjectedLines(seen, hidden if behind else [], role=role, weight=weight, dash=dash)

    def arrow(
        self, start: ArrayLike, end: ArrayLike, role: Role = "ink", weight: Weight = "main"
    ) -> ProjectedLines:
        ends = np.array([start, end], dtype=float)
        shaft = self.line(ends, role, weight, "solid")
        return replace(shaft, head=self.camera(ends), head_hidden=self.hides(end))

    def point(self, at: ArrayLike, shape: Shape = "circle", role: Role = "ink", small: bool = False) -> Point:
        """One marker, which is hollow when it is behind the surface."""
        return Point(self.camera(at), shape, role, small, hollow=self.hides(at))

    def label(
        self, text: str, at: ArrayLike, role: Role = "ink", side: float | None = None, size: Size = "label"
    ) -> Label:
        return Label(text, self.camera(at), role, side, size)

    def plane(
        self, name: str, centre: ArrayLike, arms: ArrayLike, role: Role = "ink", under: bool = False
    ) -> Marks:
        """A transparent parallelogram, `arms` (2, 3) each way from its centre, with a mesh where it is seen.

        One that is wholly `under` the surface does not tint it.
        """
        centre, (first, second) = floats(centre), floats(arms)
        corners = centre + CORNERS[[0, 1, 2, 3, 0]] @ floats(arms)
        rules = [
            [centre + share * across - along, centre + share * across + along]
            for across, along in ((first, second), (second, first))
            for share in (-0.5, 0, 0.5)
        ]
        polygons = _with_holes(self.camera(corners), _shading(self)[0] if under else [])
        return {
            f"{name}.shade": Shade([polygons], role, base=0.07),
            f"{name}.mesh": self.line(rules, role, "hair", behind=False),
            f"{name}.rim": self.line(list(pairwise(corners)), role, "thin"),
        }

    def axes(self, origin: ArrayLike, ends: ArrayLike, names: Sequence[str]) -> Marks:
        """Lines along x, y and z from `origin` to the coordinates `ends`: "axes", with their names."""
        tips = np.where(np.eye(3, dtype=bool), ends, origin)[: len(names)]
        marks: Marks = {"axes": self.line([[floats(origin), tip] for tip in tips], "muted", "thin")}
        for letter, name, tip in zip("xyz", names, tips, strict=False):
            marks[f"axes.{letter}"] = self.label(f"${name}$", tip, "muted")
        return marks

    def hides(self, point: ArrayLike) -> bool:
        return bool(self.surface.hides(floats(point)[None], self.camera)[0])

    def _split(self, lines: Array) -> tuple[list[Array], list[Array]]:
        """The parts that are seen and those that are hidden, projected."""
        if not lines.size:
            return [], []
        lines = lines.reshape(-1, *lines.shape[-2:])
        if (cuts := _FEWEST_STEPS // (lines.shape[1] - 1)) > 1:
            lines = subdivided(lines, cuts)
        length, points = lines.shape[1], lines.reshape(-1, 3)
        hidden, seen_at = self.surface.hides(points, self.camera), self.camera(points)
        changes = np.flatnonzero(hidden[:-1] != hidden[1:]) + 1
        changes = changes[changes % length > 0]
        edges = {}
        if len(changes):
            tries = lerp(points[changes - 1, None], points[changes, None], _SHARES[1:-1])
            found = self.surface.hides(tries.reshape(-1, 3), self.camera).reshape(len(changes), -1)
            shares = ((found != hidden[changes, None]).sum(axis=1) + 0.5) * _SHARES[1]
            crossings = lerp(seen_at[changes - 1], seen_at[changes], shares)
            edges = dict(zip(changes.tolist(), crossings[:, None], strict=True))
        parts: tuple[list[Array], list[Array]] = ([], [])
        none = seen_at[:0]
        for start, stop in pairwise(sorted([*range(0, len(points) + 1, length), *edges])):
            part = np.concatenate([edges.get(start, none), seen_at[start:stop], edges.get(stop, none)])
            parts[int(hidden[start])].append(part)
        return parts


@memoize
def _shading(space: Space) -> Layers:
    return space.surface.shading(space.camera)


def _with_holes(corners: Array, covers: list[Array]) -> list[Array]:
    """A closed parallelogram, with a hole wherever one of the polygons `covers` it."""
    sides = corners[[1, 3]] - corners[0]
    to_square, polygons = np.linalg.pinv(sides), [corners]
    for cover in covers:
        hole = np.clip((cover - corners[0]) @ to_square, 0, 1)
        x, y = hole.T
        polygons.append(corners[0] + (hole[::-1] if x[:-1] @ y[1:] > x[1:] @ y[:-1] else hole) @ sides)
    return polygons
