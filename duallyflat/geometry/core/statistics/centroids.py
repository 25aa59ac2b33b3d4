"""The point whose weighted divergence from some points is least.

Points have shape (..., n, size) and weights (..., n). Once checked, the weights sum to 1.
"""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from duallyflat.errors import BadInput, unknown
from duallyflat.geometry.core.projection import divergence
from duallyflat.geometry.core.statistics.balance import balance
from duallyflat.geometry.numerics.arrays import Array, Rows, column, floats
from duallyflat.geometry.numerics.failures import NoSolution

if TYPE_CHECKING:
    from duallyflat.geometry.core.family import Family

CENTROIDS = ("m", "e", "jeffreys", "fisher-rao")


def check_kind(kind: str) -> None:
    if kind not in CENTROIDS:
        raise unknown("kind of centroid", kind, CENTROIDS)


def loss(family: "Family", points: ArrayLike, centre: ArrayLike, kind: str) -> Array:
    """What each point adds to the sum that the centroid of this kind minimises."""
    if kind == "fisher-rao":
        return family.distance(points, centre) ** 2
    return family.jeffreys(points, centre) if kind == "jeffreys" else divergence(family, points, centre, kind)


def checked_points(family: "Family", points: ArrayLike) -> Array:
    """Points (..., n, size), which may be on the edge. A flat list is one point, or several of length 1."""
    points = family._numbers(points)
    if not points.size:
        raise BadInput("there are no points; give at least one")
    if points.ndim < 2:
        points = points.reshape((-1, 1) if family.size == 1 else (1, -1))
    return family._checked(points, zeros=True)


def checked_weights(weights: ArrayLike | None, points: Array) -> Array:
    count = points.shape[-2]
    if weights is None:
        return np.full(count, 1 / count)
    try:
        weights = np.atleast_1d(floats(weights))
        np.broadcast_shapes(weights.shape[:-1], points.shape[:-2])
    except (TypeError, ValueError, OverflowError):
        raise BadInput("the weights do not match the points; give one number for each point") from None
    if weights.shape[-1] != count:
        raise BadInput(f"there are {count} points and {weights.shape[-1]} weights; give one for each point")
    largest = weights.max(axis=-1, keepdims=True)
    if not (weights.min(initial=0) >= 0 and ((largest > 0) & (largest < np.inf)).all()):
        raise BadInput("a weight is negative or not finite, or all are 0; give weights of 0 or more")
    weights = weights / largest  # so that their sum cannot overflow
    weights /= weights.sum(axis=-1, keepdims=True)
    return weights


def heaviest(points: Array, weights: Array) -> Array:
    """The first point of the greatest weight, (..., 1, size)."""
    return np.take_along_axis(points, weights.argmax(axis=-1)[..., None, None], axis=-2)


@np.errstate(all="ignore")
def centroid(family: "Family", points: Array, weights: Array, kind: str) -> Array:
    shape = np.broadcast_shapes(points.shape[:-1], weights.shape)
    points, weights = np.broadcast_to(points, (*shape, family.size)), np.broadcast_to(weights, shape)
    if not weights.all():
        # A point without weight may be infinitely far away, so a trace of the heaviest takes its place.
        points = np.where(column(weights) > 0, points, heaviest(points, weights))
        weights = np.where(weights > 0, weights, 1e-40)
    if kind == "fisher-rao":
        return family._karcher_mean(points, weights)
    if kind != "jeffreys":
        return _sided(family, points, weights, kind)
    origin = family._origin(_sided(family, points, weights, "e"))
    m, e = (_sided(family, points - origin[..., None, :], weights, side) for side in "me")
    if (family.on_edge(e) & np.isinf(family.kl(m, e))).any():
        raise NoSolution(
            "these points have no Jeffreys centroid, since one has a 0 that another lacks and so the "
            'divergence is infinite everywhere; use the kind "m" or "fisher-rao"'
        )
    return family._jeffreys_centroid(m, e) + origin


def _sided(family: "Family", points: Array, weights: Array, kind: str) -> Array:
    centre = family._average(points, weights, kind)
    if np.isnan(centre).any() and family._touches_edge(points):
        raise NoSolution(
            "these points have no e-centroid or Jeffreys centroid, since each outcome has probability 0 in "
            'one of them; use the kind "m" or "fisher-rao"'
        )
    if not (family.contains(centre) | family.on_edge(centre)).all():
        raise NoSolution(
            f"the {kind}-centroid of these points is outside the {family.name} family, or beyond what floats "
            "can hold; give points that are closer together"
        )
    return centre


def jeffreys_centroid(family: "Family", m: Array, e: Array) -> Array:
    """But for a constant, the loss at c is KL[m:c] + KL[c:e], where m and e are the sided centroids."""
    shape, m, e = m.shape, m.reshape(-1, family.size), e.reshape(-1, family.size)

    def pulls(c: Array, rows: Rows) -> Array:
        return np.stack([family.velocity(c, m[rows], "m"), family.velocity(c, e[rows], "e")], axis=-2)

    return balance(family, pulls, np.full((len(m), 2), 0.5), m).reshape(shape)


def karcher_mean(family: "Family", points: Array, weights: Array) -> Array:
    """Where the Fisher–Rao velocities towards the points average to 0."""
    shape, count = weights.shape[:-1], weights.shape[-1]
    points, weights = points.reshape(-1, count, family.size), weights.reshape(-1, count)

    def pulls(c: Array, rows: Rows) -> Array:
        return family.velocity(c[:, None], centred[rows], "fisher-rao")

    centre = family._average(points, weights, "e")
    # If the mean ends up many widths from the origin, it is solved again from a nearer one.
    for _ in range(3):
        origin = family._origin(centre)
        centred = points - origin[:, None]
        found = balance(family, pulls, weights, centre - origin)
        centre = found + origin
        if not (family.norm(found, family._origin(found)) > 100).any():
            break
    return centre.reshape(*shape, family.size)
