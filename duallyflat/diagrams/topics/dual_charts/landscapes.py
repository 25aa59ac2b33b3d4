"""A family's potential ψ as a surface over a patch of θ, with its tangent planes."""

from itertools import product

import numpy as np

from duallyflat.diagrams.atlases.atlas import Atlas
from duallyflat.diagrams.core.diagram import Panel, at_aspect, framing
from duallyflat.diagrams.core.marks import ABOVE, BELOW, LEFT, RIGHT, Label, Marks, Polyline, xy
from duallyflat.diagrams.core.topic import memoize
from duallyflat.diagrams.space.cameras import Camera, Window, window
from duallyflat.diagrams.space.space import Space
from duallyflat.diagrams.space.surfaces import CORNERS, Floor, Graph
from duallyflat.diagrams.topics.dual_charts.dual_grids import allowed
from duallyflat.errors import BadInput, blame
from duallyflat.geometry.numerics.arrays import Array, Mask, as_text, column, stacked, total

SWING = 20  # degrees that the camera may turn either way
_SQUARE = Floor.rectangle((-1, 1), (-1, 1))
_ALONG_A_SIDE = np.array([0, -0.4, 0.4, -1, 1])
_STEEPEST = 4  # how much ψ may rise across the patch, in units of its greatest height above the plane
_MARGINS = 0.75 ** np.arange(16), 0.01 * 0.4 ** np.arange(150)  # the second are seldom needed
_THINNEST = 1e-9  # of the size of θ


class Landscape:
    """The patch holds two points, and in space it is the square from -1 to 1.

    Where ψ is so steep that its bend would not show, it is `levelled`: its tangent plane at P is subtracted.
    """

    def __init__(self, atlas: Atlas, p: Array, q: Array) -> None:
        self._family, self._p = atlas.family, p
        self.patch = _patch(atlas, p, q)
        self._require_resolved(p, q)
        self._to_square = np.linalg.inv(self.patch.arms)
        # Slopes at the rim are taken from just outside it, unless the family ends there.
        self._overhang = 1.001 if allowed(self._family, self.patch.at(*1.001 * CORNERS.T)).all() else 1
        with blame("family"):
            self._family.require_convex(self._point(_SQUARE.nodes))
        corners = self._point(CORNERS)
        rise = np.ptp(self._family.potential(corners))
        self.levelled = bool(rise > _STEEPEST * self._family.kl(p, corners).max())
        self._graph = Graph(lambda places: self._height(self._point(places)), _SQUARE, cells=6)

        sheet = self._tangent(p, CORNERS)
        low, high = framing(self._graph.nodes[..., 2], sheet[:, 2], margin=0)
        camera = Camera(0, 18, ((-1, 1), (-1, 1), (low, high)), tallness=1.15)
        self._camera = self._best(camera, p, q)
        self._base = stacked(*CORNERS.T, low - 0.1 * (high - low))
        self._held = np.vstack([self._graph.rim[:, ::4].reshape(-1, 3), sheet])

        # The two sides nearest the camera, if they run along the axes of θ.
        east, north = np.sign(self._camera.toward[:2])
        upright = not self.patch.arms[0, 1] and not self.patch.arms[1, 0]
        self._near_sides = [xy(_ALONG_A_SIDE, north), xy(east, _ALONG_A_SIDE)] if upright else []

    def _window(self, turn: float, floor: bool) -> Window:
        """Limits that hold the surface and the plane at P, and the floor with its names if asked."""
        held = np.vstack([self._held, self._base]) if floor else self._held
        return window(held, [self._camera.turned(turn)], 0.09 if floor else 0.04)

    def panel(
        self, turn: float, p: Array, q: Array, name: str, resting: Array, room: float, aspect: float
    ) -> Panel:
        """The plane at `p`, and a bar up to `q`. The bar's `name` stands on the side where it comes to rest,
        at `resting`, in a margin `room` times as wide as the surface is high."""
        space = self.space(turn)
        title = r"\e{$\psi$ minus a plane}" if self.levelled else r"\e{the potential $\psi$}"
        touch, top = self.above(p), self.above(q)
        marks: Marks = {"P": space.point(touch), "Q": space.point(top, "square")}
        marks["P.label"] = space.label("$P$", touch, side=ABOVE, size="name")
        marks["Q.label"] = space.label("$Q$", top, side=ABOVE, size="name")
        gap = space.camera([self._tangent(p, self.place(q)), top])
        marks["gap"] = Polyline(gap, "ticks", role="gap", weight="bold")
        marks |= self._body(space) | self._plane(space, p)
        (left, right), y = view = self._window(turn, floor=not room)
        if not room:
            return Window(*at_aspect(*view, aspect)).panel(title, marks | self._floor(space))
        rightward = self._camera(self.above(resting))[0] > -0.2
        middle, width = gap.mean(axis=0), room * (y[1] - y[0])
        end = (right if rightward else left, middle[1])
        marks["gap.leader"] = Polyline([middle, end], role="gap", weight="hair")
        marks["gap.label"] = Label(name, end, "gap", RIGHT if rightward else LEFT)
        x = (left, right + width) if rightward else (left - width, right)
        return Window(*at_aspect(x, y, aspect)).panel(title, marks)

    def space(self, turn: float) -> Space:
        return Space(self._camera.turned(turn), self._graph)

    def above(self, points: Array) -> Array:
        """Points of the family as points of the surface."""
        return self._graph.above(self.place(points))

    def holds(self, bases: Array) -> Mask:
        """Whether each point is on the patch, with its tangent plane in view of the unturned camera."""
        lowest = self._camera(self._tangent(bases[:, None], CORNERS))[..., 1].min(axis=1)
        return (np.abs(self.place(bases)) < 0.95).all(axis=-1) & (lowest > self._window(0, True).y[0])

    def place(self, points: Array) -> Array:
        return (self._family.natural(points) - self.patch.centre) @ self._to_square

    @memoize
    def _body(self, space: Space) -> Marks:
        return space.body("surface", "e")

    @memoize
    def _floor(self, space: Space) -> Marks:
        sides = np.stack([self._base, np.roll(self._base, 1, axis=0)], axis=1)
        marks: Marks = {"floor": space.line(sides, "grid", "hair")}
        for index, side in enumerate(self._near_sides, start=1):
            at = stacked(*side.T, self._base[0, 2])
            marks[f"floor.{index}"] = space.label(rf"$\theta_{index}$", at, "muted", BELOW, "tick")
        return marks

    def _plane(self, space: Space, base: Array) -> Marks:
        """The plane that is tangent at `base`. Its sides rise at the rates η."""
        centre, *ends = self._tangent(base, np.array([[0, 0], [1, 0], [0, 1]]))
        marks = space.plane("plane", centre, np.array(ends) - centre, "m", under=True)
        del marks["plane.mesh"]
        for index, side in enumerate([] if self.levelled else self._near_sides, start=1):
            at = self._tangent(base, side)
            marks[f"slopes.{index}"] = space.line(at[[-2, -1]], "m", dash="solid")
            marks[f"slopes.{index}.label"] = space.label(rf"slope $\eta_{index}$", at[:3], "m", BELOW)
        return marks

    def _require_resolved(self, p: Array, q: Array) -> None:
        """Refuse a patch so thin that rounding θ would distort it, or push it out of the family."""
        arms = self.patch.arms / np.abs(self.patch.at(*CORNERS.T)).max(axis=0, initial=1e-300)
        thinnest = np.linalg.svd(arms, compute_uv=False)[-1]
        if thinnest < _THINNEST or not allowed(self._family, self.patch.at(*_SQUARE.nodes.T)).all():
            raise BadInput(
                f"p and q: θ has too few digits to draw ψ between {as_text(p)} and {as_text(q)}; "
                "move them closer together, or away from the edge of the family"
            )

    def _point(self, places: Array) -> Array:
        inside = np.clip(places, -self._overhang, self._overhang)
        return self._family.from_natural(self.patch.centre + inside @ self.patch.arms)

    def _height(self, points: Array) -> Array:
        return self._family.kl(self._p, points) if self.levelled else self._family.potential(points)

    def _slopes(self, points: Array) -> Array:
        """The slopes of the surface as it is drawn, along the sides of the square."""
        subtracted = self._family.expectation(self._p) * self.levelled
        return (self._family.expectation(points) - subtracted) @ self.patch.arms.T

    def _tangent(self, base: Array, places: Array) -> Array:
        rise = total((places - self.place(base)) * self._slopes(base))
        return stacked(places[..., 0], places[..., 1], self._height(base) + rise)

    def _best(self, camera: Camera, p: Array, q: Array) -> Camera:
        """A good camera sees both points from above, with Q to the right of P, and looks across a corner."""
        turns = np.arange(5.0, 360, 10)
        cos, sin, rise = np.cos(np.radians(turns)), np.sin(np.radians(turns)), np.radians(camera.elevation)
        slopes = self._slopes(np.array([p, q])) * camera.scale[2]
        facing = (np.sin(rise) - np.cos(rise) * xy(cos, sin) @ slopes.T) / np.hypot(1, np.hypot(*slopes.T))
        rightward = xy(-sin, cos) @ (self.place(q) - self.place(p))
        merits = 5 * np.minimum(facing.min(axis=1), 0.2) + np.maximum(rightward, -0.6 * rightward)
        return camera.turned(float(turns[np.argmax(merits + np.abs(sin * cos))]))


def _patch(atlas: Atlas, p: Array, q: Array) -> Floor:
    """A rectangle of θ about two points, or a slanting patch where ψ is too high at a rectangle's corners."""
    family = atlas.family
    start, step = family.natural(p), family.natural(q) - family.natural(p)
    usual = max(float(family.kl(p, q)), 0.3)

    @np.errstate(all="ignore")
    def excess(sides: Array, arms: Array) -> Array:
        """How high ψ rises at the corners of boxes (..., 2, 2), from their first rows to their second, in
        steps of `arms` from P. It is NaN for one that leaves the family."""
        corners = start + np.where(CORNERS < 0, sides[..., :1, :], sides[..., 1:, :]) @ arms
        inside, heights = allowed(family, corners).all(axis=-1), np.full(sides.shape[:-2], np.nan)
        heights[inside] = family.kl(p, family.from_natural(corners[inside])).max(axis=-1) / usual
        return heights

    metric = family.charts["natural"].metric(np.array([p, q])).mean(axis=0)
    length = np.sqrt(np.maximum(step @ metric @ step, 1))
    arms = np.diag(np.maximum(np.abs(step), length / np.sqrt(np.diag(metric))))
    sides = np.sort([np.zeros(2), step / np.diag(arms)], axis=0)
    if not excess(sides[None], arms)[0] <= 2.4:
        across = (metric @ step)[::-1] * (-1, 1)
        arms = np.array([step, across * length / np.sqrt(np.maximum(across @ metric @ across, 1e-300))])
        sides = np.array([[0.0, 0.0], [1.0, 0.0]])
    # Each side moves out twice, while ψ stays low, and never more than halfway to the family's edge.
    for (most, reach), (side, axis) in product(((2.5, 0.14), (3.3, 0.32)), np.ndindex(2, 2)):
        move = np.zeros((2, 2))
        move[side, axis] = reach if side else -reach
        for shares in _MARGINS:
            moves = shares[:, None, None] * move
            near, far = excess(sides + np.array([moves, 2 * moves]), arms)
            if (low := (near <= most) & ~np.isnan(far)).any():
                sides = sides + moves[low.argmax()]
                break
    return Floor(start + sides.mean(axis=0) @ arms, column(np.ptp(sides, axis=0) / 2) * arms)
