"""Checks what a user gives to a Plot, at the call that gives it, so that an error points to their line."""

from collections.abc import Iterator, ValuesView
from contextlib import suppress
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from duallyflat.diagrams.atlases.atlas import Atlas
from duallyflat.diagrams.core.marks import ABOVE, BELOW, LEFT, RIGHT
from duallyflat.errors import BadInput, unknown
from duallyflat.geometry import Array, Family
from duallyflat.geometry.numerics.arrays import as_text

T = TypeVar("T", bound=str)

MOST_POINTS = 5_000_000
_SIDES = {"right": RIGHT, "above": ABOVE, "left": LEFT, "below": BELOW}


def array_of(given: Any, what: str) -> Array:
    """A copy, so that the user may go on changing theirs."""
    with suppress(TypeError, ValueError, OverflowError):
        found = np.asarray(listed(given))
        if given is not None and found.dtype.kind != "c":
            return found.astype(float)
    raise BadInput(f"{what} must be real numbers in rows of equal length, not {given!r:.60}")


def listed(given: Any) -> Any:
    """NumPy would take a generator, or a dictionary's values, for one object."""
    return list(given) if isinstance(given, Iterator | ValuesView) else given


def one_of(kind: str, given: Any, names: tuple[T, ...]) -> T:
    if not isinstance(given, str) or given not in names:
        raise unknown(kind, given, map(str, names))
    return given


def positive(given: Any, what: str) -> float:
    value = array_of(given, what)
    if value.ndim or not 0 <= value < np.inf:
        raise BadInput(f"{what} must be one finite number of 0 or more, not {given!r:.60}")
    return float(value)


def one_point(atlas: Atlas, given: ArrayLike, *, edge: bool = False) -> Array:
    """With `edge`, it may have a probability or a weight of 0."""
    point = np.atleast_1d(array_of(given, "a point"))
    if edge and point.shape == (atlas.family.size,) and atlas.family.on_edge(point):
        return point
    return atlas.checked(atlas.family.validate(point))


def many_points(family: Family, given: Any, *, outside: bool = False) -> Array:
    """Shape (n, size). Only with `outside` may some lie beyond the family and its edge."""
    points = array_of(given, "points")
    if points.ndim == 1 and (family.size == 1 or not points.size):
        points = points.reshape(-1, family.size)
    if points.ndim != 2 or points.shape[1] != family.size:
        turn = "; transpose it" if points.ndim == 2 and len(points) == family.size else ""
        raise BadInput(
            f"expected an array of shape (n, {family.size}), with a {family.name} point in each row, "
            f"not {points.shape}{turn}"
        )
    if len(points) > MOST_POINTS:
        raise BadInput(f"{len(points)} points are too many to draw; the limit is {MOST_POINTS}")
    points = np.asfortranarray(points)  # for speed
    if (missing := np.isnan(points).any(axis=1)).any():
        raise BadInput(f"the point at index {missing.argmax()} is {as_text(points[missing][0])}; remove NaN")
    if (astray := ~(family.contains(points) | family.on_edge(points))).any() and (
        astray.all() or not outside
    ):
        raise BadInput(
            f"the point at index {astray.argmax()}, {as_text(points[astray][0])}, is outside the "
            f"{family.name} family; give {family.requirement}"
        )
    return points


def tangent(atlas: Atlas, points: Array, vectors: Array) -> Array:
    """Tangent vectors, from `geometry`'s own or from changes of all of a point's probabilities."""
    family = atlas.family
    if vectors.shape[-1] == family.dim:
        return vectors
    if vectors.shape[-1] != family.size:
        raise BadInput(f"a tangent vector has {family.size} numbers here, not {vectors.shape[-1]}")
    if (np.abs(vectors.sum(axis=-1)) > 1e-4 * np.abs(vectors).max(axis=-1) + 1e-12).any():
        raise BadInput("changes of probability must sum to 0, as in (-0.1, 0.05, 0.05)")
    return atlas.tangent(points, vectors)


def one_vector(atlas: Atlas, point: Array, given: ArrayLike) -> Array:
    vector = np.atleast_1d(array_of(given, "a tangent vector"))
    if vector.ndim > 1 or not np.isfinite(vector).all():
        raise BadInput(f"expected one tangent vector of finite numbers, not {given!r:.60}")
    return tangent(atlas, point, vector)


def direction(given: Any) -> float | None:
    """In degrees, from a number or a word."""
    if given is None or isinstance(given, str):
        return None if given is None else _SIDES[one_of("side", given, (*_SIDES,))]
    if (angle := array_of(given, "`side`")).ndim or not np.isfinite(angle):
        raise BadInput(f"`side` must be an angle in degrees or one of {', '.join(_SIDES)}, not {given!r:.40}")
    return float(angle)
