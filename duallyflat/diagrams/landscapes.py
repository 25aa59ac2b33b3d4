"""A family's potential ψ as a surface over a patch of θ, with its tangent planes."""

from itertools import product

import numpy as np

from duallyflat.diagrams.atlases.atlas import Atlas
from duallyflat.diagrams.cameras import Camera, Window, window
from duallyflat.diagrams.diagram import framing
from duallyflat.diagrams.dual_grids import allowed
from duallyflat.diagrams.marks import BELOW, Marks, xy
from duallyflat.diagrams.parameters import blame
from duallyflat.diagrams.space import Space
from duallyflat.diagrams.surfaces import Floor, Graph
from duallyflat.diagrams.topic import reused
from duallyflat.errors import BadInput
from duallyflat.geometry.arrays import Array, Mask, column, show, total, vector

SWING = 20  # degrees that the camera may turn either way
_SQUARE = Floor.rectangle((-1, 1), (-1, 1))
_CORNERS = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]])
_ALONG_A_SIDE = np.array([0, -0.4, 0.4, -1, 1])
_STEEPEST = 4  # how much ψ may rise across the patch, in units of its greatest height above the plane
_MARGINS = np.concatenate([0.75 ** np.arange(16), 0.01 * 0.4 ** np.arange(150)])
_THINNEST = 1e-9  # of the size of θ


class Landscape:
    """The patch holds two points, and in space it is the square from -1 to 1.

    Where ψ is so steep that its bend would not show, it is `levelled`: its tangent plane at P is taken off.
    """

    def __init__(self, atlas: Atlas, p: Array, q: Array) -> None:
        self._family, self._p = atlas.family, p
        self.patch = _patch(atlas, p, q)
        self._require_resolved(p, q)
        self._to_square = np.linalg.inv(self.patch.arms)
        # Slopes at the rim are taken from just outside it, unless the family ends there.
        self._overhang = 1.001 if allowed(self._family, self.patch.at(*1.001 * _CORNERS.T)).all() else 1
        with blame("family"):
            self._family.require_convex(self._point(_SQUARE.nodes))
        corners = self._point(_CORNERS)
        rise = np.ptp(self._family.potential(corners))
        self.levelled = bool(rise > _STEEPEST * self._family.kl(p, corners).max())
        self._graph = Graph(lambda places: self._height(self._point(places)), _SQUARE, cells=6)

        sheet = self._tangent(p, _CORNERS)
        low, high = framing(self._graph.nodes[..., 2], sheet[:, 2], margin=0)
        camera = Camera(0, 18, ((-1, 1), (-1, 1), (low, high)), tallness=0.95)
        self._camera = max(map(camera.turned, range(5, 360, 10)), key=lambda each: self._merit(each, p, q))
        self._base = vector(*_CORNERS.T, low - 0.1 * (high - low))
        self._held = np.vstack([self._graph.rim[:, ::5].reshape(-1, 3), sheet, self._base])

        # The two sides nearest the camera, if they run along the axes of θ.
        east, north = np.sign(self._camera.toward[:2])
        upright = not self.patch.arms[0, 1] and not self.patch.arms[1, 0]
        self._near_sides = [xy(_ALONG_A_SIDE, north), xy(east, _ALONG_A_SIDE)] if upright else []

    def window(self, swing: float) -> Window:
        return window(self._held, self._camera.orbit(-swing, swing), margin=0.08)

    @property
    def title(self) -> str:
        return r"\e{$\psi$ minus a plane}" if self.levelled else r"\e{the potential $\psi$}"

    def space(self, turn: float) -> Space:
        return Space(self._camera.turned(turn), self._graph)

    def above(self, points: Array) -> Array:
        """Points of the family as points of the surface."""
        return self._graph.above(self.place(points))

    def below(self, points: Array, base: Array) -> Array:
        """The same on the plane that is tangent at `base`."""
        return self._tangent(base, self.place(points))

    def holds(self, view: Window, bases: Array) -> Mask:
        """Whether each point is on the patch, with its tangent plane in view of the unturned camera."""
        seen = self._camera(self._tangent(bases[:, None], _CORNERS))[..., 1]
        return (np.abs(self.place(bases)) < 0.95).all(axis=-1) & (seen.min(axis=1) > view.y[0])

    def place(self, points: Array) -> Array:
        return (self._family.natural(points) - self.patch.centre) @ self._to_square

    @reused
    def body(self, space: Space) -> Marks:
        marks = space.body("surface", "e")
        sides = np.stack([self._base, np.roll(self._base, 1, axis=0)], axis=1)
        marks["floor"] = space.line(sides, "grid", "hair")
        for index, side in enumerate(self._near_sides, start=1):
            at = vector(*side.T, self._base[0, 2])
            marks[f"floor.{index}"] = space.label(rf"$\theta_{index}$", at, "muted", BELOW, "tick")
        return marks

    def plane(self, space: Space, base: Array) -> Marks:
        """The plane that is tangent at `base`. Its sides rise at the rates η."""
        centre, *ends = self._tangent(base, np.array([[0, 0], [1, 0], [0, 1]]))
        marks = space.plane("plane", centre, np.array(ends) - centre, "m")
        for index, side in enumerate([] if self.levelled else self._near_sides, start=1):
            at = self._tangent(base, side)
            marks[f"slopes.{index}"] = space.line(at[[-2, -1]], "m", dash="solid")
            marks[f"slopes.{index}.label"] = space.label(rf"slope $\eta_{index}$", at[:3], "m", BELOW)
        return marks

    def _require_resolved(self, p: Array, q: Array) -> None:
        """Refuse a patch so thin that rounding θ would distort it, or push it out of the family."""
        arms = self.patch.arms / np.abs(self.patch.at(*_CORNERS.T)).max(axis=0, initial=1e-300)
        thinnest = np.linalg.svd(arms, compute_uv=False)[-1]
        if thinnest < _THINNEST or not allowed(self._family, self.patch.at(*_SQUARE.nodes.T)).all():
            raise BadInput(
                f"p and q: θ has too few digits to draw ψ between {show(p)} and {show(q)}; "
                "move them closer together, or away from the edge of the family"
            )

    def _point(self, places: Array) -> Array:
        inside = np.clip(places, -self._overhang, self._overhang)
        return self._family.from_natural(self.patch.centre + inside @ self.patch.arms)

    def _height(self, points: Array) -> Array:
        return self._family.kl(self._p, points) if self.levelled else self._family.potential(points)

    def _slopes(self, points: Array) -> Array:
        """Of the surface as it is drawn, along the sides of the square."""
        taken_off = self._family.expectation(self._p) * self.levelled
        return (self._family.expectation(points) - taken_off) @ self.patch.arms.T

    def _tangent(self, base: Array, places: Array) -> Array:
        rise = total((places - self.place(base)) * self._slopes(base))
        return vector(places[..., 0], places[..., 1], self._height(base) + rise)

    def _merit(self, camera: Camera, p: Array, q: Array) -> float:
        """A good camera sees both points from above, with Q to the right of P, and looks across a corner."""
        slopes = self._slopes(np.array([p, q])) * camera.scale[2]
        facing = vector(*-slopes.T, 1) @ camera.frame[2] / np.hypot(1, np.hypot(*slopes.T))
        rightward = (self.place(q) - self.place(p)) @ camera.frame[0, :2]
        cornerwise = abs(np.sin(np.radians(2 * camera.azimuth)))
        return float(5 * min(facing.min(), 0.2) + max(rightward, -0.6 * rightward) + 0.5 * cornerwise)


def _patch(atlas: Atlas, p: Array, q: Array) -> Floor:
    """A rectangle of θ about two points, or a slanting patch where ψ would soar at a rectangle's corners."""
    family = atlas.family
    start, step = family.natural(p), family.natural(q) - family.natural(p)
    usual = max(float(family.kl(p, q)), 0.3)

    def box(sides: Array, arms: Array) -> Floor:
        """From the first row of `sides` to the second, in steps of `arms` from P."""
        return Floor(start + sides.mean(axis=0) @ arms, column(np.ptp(sides, axis=0) / 2) * arms)

    @np.errstate(all="ignore")
    def tame(floor: Floor, most: float) -> bool:
        corners = floor.at(*_CORNERS.T)
        inside = allowed(family, corners).all()
        return bool(inside and (family.kl(p, family.from_natural(corners)) <= most * usual).all())

    metric = family.charts["natural"].metric(np.array([p, q])).mean(axis=0)
    length = np.sqrt(np.maximum(step @ metric @ step, 1))
    arms = np.diag(np.maximum(np.abs(step), length / np.sqrt(np.diag(metric))))
    sides = np.sort([np.zeros(2), step / np.diag(arms)], axis=0)
    if not tame(box(sides, arms), 2.4):
        across = (metric @ step)[::-1] * (-1, 1)
        arms = np.array([step, across * length / np.sqrt(np.maximum(across @ metric @ across, 1e-300))])
        sides = np.array([[0.0, 0.0], [1.0, 0.0]])
    # Each side moves out as far as is tame, twice over, and never more than halfway to the family's edge.
    for (most, reach), (side, axis) in product(((2.5, 0.14), (3.3, 0.32)), np.ndindex(2, 2)):
        move = np.zeros((2, 2))
        move[side, axis] = reach if side else -reach
        for share in _MARGINS:
            if tame(box(sides + share * move, arms), most) and tame(
                box(sides + 2 * share * move, arms), np.inf
            ):
                sides = sides + share * move
                break
    return box(sides, arms)
