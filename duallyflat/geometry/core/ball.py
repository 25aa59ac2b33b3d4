"""The points within some divergence, or Fisher–Rao distance, of a centre.

The divergence grows along every e- and m-geodesic that leaves the centre. So each point of the boundary is
the root of an increasing function along one such ray, unless the ray leaves the family first.
"""

from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from duallyflat.errors import BadInput
from duallyflat.geometry.core.projection import divergence
from duallyflat.geometry.numerics.arrays import Array, Mask, Rows, column, floats, lerp
from duallyflat.geometry.numerics.roots import rising_roots

if TYPE_CHECKING:
    from duallyflat.geometry.core.family import Family

# Each pass comes 16 digits nearer to an edge, and floats end at 1e-308.
_MOST_PASSES = 20
_CONVEX_AT = np.linspace(0, 1, 9)[1:, None]


class Boundary(NamedTuple):
    """Points on a ball's boundary. Where it is `cut` they are at the family's edge, short of the radius."""

    points: Array
    cut: Mask


@dataclass(frozen=True, eq=False)
class DivergenceBall:
    """Call it with angles for points of its boundary. Centres, radii and arguments all broadcast."""

    family: "Family"
    centre: Array
    radius: Array
    kind: str

    def __call__(self, angle: ArrayLike) -> Array:
        return self.boundary(angle).points

    def divergence(self, points: ArrayLike) -> Array:
        """KL[x:centre] for kind "m", KL[centre:x] for "e", or the distance. It is inf outside the family."""
        points, centre = np.broadcast_arrays(self.family._points(points), self.centre)
        known = self.family.contains(points) | self.family.on_edge(points)
        result = np.full(known.shape, np.inf)
        result[known] = _divergence(self.family, points[known], centre[known], self.kind)
        return result[()]

    def contains(self, points: ArrayLike) -> Mask:
        return self.divergence(points) <= self.radius

    def boundary(self, angle: ArrayLike) -> Boundary:
        """The boundary at Fisher angles from the tangent (1, 0). In one dimension, 0 and π give the ends."""
        if self.family.dim > 2:
            raise BadInput(
                f"an angle names no direction in the {self.family.dim} dimensions of the {self.family.name} "
                "family; give tangent vectors to `along`"
            )
        angle = floats(angle)
        if not np.isfinite(angle).all():
            raise BadInput("an angle is not finite; give angles in radians")
        if self.family.dim == 1:
            return self.along(column(np.cos(angle)))
        return self.along(self.family.turn(self.centre, (1, 0), angle))

    @np.errstate(all="ignore")
    def along(self, direction: ArrayLike) -> Boundary:
        """The boundary in the directions of tangent vectors at the centre, in any dimension."""
        family, v = self.family, np.atleast_1d(floats(direction))
        if v.shape[-1] != family.dim or not (np.isfinite(v).all() and v.any(axis=-1).all()):
            raise BadInput(f"a direction is a tangent vector; give {family.dim} finite numbers, not all 0")
        v = v / np.abs(v).max(axis=-1, keepdims=True)
        v = v / column(family.norm(self.centre, v))
        shape = np.broadcast_shapes(v.shape[:-1], self.radius.shape)
        centre, v, radius = (
            np.broadcast_to(array, (*shape, array.shape[-1])).reshape(-1, array.shape[-1])
            for array in (self.centre, v, column(self.radius))
        )
        points, cut = family._ball_boundary(centre, v, radius[:, 0], self.kind)
        family.require_convex(lerp(centre, points, _CONVEX_AT))
        return Boundary(points.reshape(*shape, family.size), cut.reshape(shape)[()])


def checked_radius(radius: ArrayLike, centre: Array) -> Array:
    """A copy of the radii, which must broadcast against the centres."""
    try:
        radii = np.array(radius, dtype=np.float64)
        np.broadcast_shapes(radii.shape, centre.shape[:-1])
    except (TypeError, ValueError, OverflowError):
        raise BadInput(f"{radius!r:.60} is not a radius; give one number, or one for each centre") from None
    if not ((radii >= 0) & (radii < np.inf)).all():
        raise BadInput("a radius is negative or not finite; give one of 0 or more")
    return radii


def _divergence(family: "Family", points: Array, centre: Array, kind: str) -> Array:
    return (
        family.distance(points, centre) if kind == "fisher-rao" else divergence(family, points, centre, kind)
    )


def _as_length(value: Array, kind: str) -> Array:
    """Near the centre this is the Fisher length of a ray, so secant steps on it converge quickly."""
    return value if kind == "fisher-rao" else np.sqrt(2) * np.sqrt(value)


def along_rays(family: "Family", centre: Array, v: Array, radius: Array, kind: str, ray: str) -> Boundary:
    """Where the "e" or "m" rays with unit velocities v reach the radii. Every array has one row for each."""
    goal, points, v = _as_length(radius, kind), centre.copy(), v.copy()
    excess, cut, rows = -goal, np.zeros(len(goal), dtype=bool), np.arange(len(goal))
    if ray == "m" and (edge := family._edge_point(centre, v)) is not None:
        cut = DivergenceBall(family, centre, radius, kind).divergence(edge) < radius
        points[cut], rows = edge[cut], rows[~cut]

    def search(rows: Rows, guess: Array) -> Array:
        """Move these rows' points along their rays to the boundary, and give the times that took."""
        # A point beyond the boundary goes backwards.
        sign = np.where(excess[rows] > 0, -1.0, 1.0)
        start, velocity = points[rows], column(sign) * v[rows]

        def function(t: Array, chosen: Rows) -> Array:
            reached, values = family._ray(start[chosen], velocity[chosen], t, ray), np.full(len(t), np.nan)
            inside = ~np.isnan(reached[:, 0])
            values[inside] = _divergence(family, reached[inside], centre[rows[chosen[inside]]], kind)
            return sign[chosen] * (_as_length(values, kind) - goal[rows[chosen]])

        limit = family._horizon * np.maximum(1, goal[rows])
        roots = rising_roots(function, sign * excess[rows], guess, limit, 1e-10 * (1 + goal[rows]))
        points[rows] = family._ray(start, velocity, roots.times, ray)
        excess[rows], cut[rows] = sign * roots.values, ~roots.found
        return roots.times

    starts, times = centre[rows], search(rows, goal[rows])
    # Near an edge a ray moves so fast that its time has too few digits, so it starts again from there.
    with suppress(np.linalg.LinAlgError):
        for _ in range(_MOST_PASSES):
            v[rows] = family.transport(starts, points[rows], v[rows], ray)
            speed = family.norm(points[rows], v[rows])
            again = (times * speed > 8 * (1 + goal[rows])) & (np.abs(excess[rows]) > 1e-15 * goal[rows])
            again &= speed < np.inf
            if not again.any():
                break
            rows, before = rows[again], excess[rows[again]]
            v[rows] /= column(speed[again])
            starts, times = points[rows], search(rows, np.minimum(np.abs(before), 0.5))
            # The divergence has a finite limit at this edge if coming nearer no longer adds to it.
            times[np.abs(excess[rows] - before) < 1e-9 * goal[rows]] = 0
    return Boundary(points, cut)
