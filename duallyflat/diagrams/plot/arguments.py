"""Checks what a user gives to a Plot, at the call that gives it, so that an error points to their line."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from duallyflat.diagrams.atlases.atlas import Atlas
from duallyflat.errors import BadInput, unknown
from duallyflat.geometry import Array, Family
from duallyflat.geometry.numerics.arrays import as_text

T = TypeVar("T")

MOST_POINTS = 5_000_000


def array_of(given: Any, what: str) -> Array:
    """A copy, so that the user may go on changing theirs."""
    try:
        return np.array(list(given) if isinstance(given, Iterator) else given, dtype=float)
    except (TypeError, ValueError, OverflowError):
        raise BadInput(f"{what} must be numbers in rows of equal length, not {given!r:.60}") from None


def one_of(kind: str, given: Any, names: tuple[T, ...]) -> T:
    if given not in names:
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
    if (np.abs(vectors.sum(axis=-1)) > 1e-6 * np.abs(vectors).max(axis=-1)).any():
        raise BadInput("changes of probability must sum to 0, as in (-0.1, 0.05, 0.05)")
    return atlas.tangent(points, vectors)


def one_vector(atlas: Atlas, point: Array, given: ArrayLike) -> Array:
    vector = np.atleast_1d(array_of(given, "a tangent vector"))
    if vector.ndim > 1 or not np.isfinite(vector).all():
        raise BadInput(f"expected one tangent vector of finite numbers, not {given!r:.60}")
    return tangent(atlas, point, vector)


@np.errstate(all="ignore")
def batched(function: Any, samples: Array, widths: tuple[int, ...]) -> Callable[[Array], Array]:
    """The function as one of many arguments (n, ...), which gives a row of one of these widths for each.

    It is called on whole arrays only if, on the samples, that gives what it gives one at a time.
    """
    if not callable(function):
        raise BadInput(f"expected a function, not {function!r:.60}")

    def singly(arguments: Array) -> Array:
        return array_of([np.ravel(function(each)) for each in arguments.copy()], "the function's results")

    expected = singly(samples)
    if (width := expected.shape[1]) not in widths:
        wanted = "one number" if widths[0] == 1 else f"{widths[0]} numbers"
        raise BadInput(f"the function must return {wanted} each time, not {width}")

    def by_rows(arguments: Array) -> Array:
        return np.asarray(function(arguments.copy()), dtype=float).reshape(len(arguments), width)

    def by_columns(arguments: Array) -> Array:
        """For one that starts with `mu, sigma = p`, or returns a tuple."""
        return np.asarray(function(arguments.T.copy()), dtype=float).T.reshape(len(arguments), width)

    for at_once in (by_rows, by_columns):
        with suppress(Exception):  # it was written for one argument at a time
            if np.allclose(at_once(samples), expected, rtol=1e-9, atol=0, equal_nan=True):
                return np.errstate(all="ignore")(at_once)
    return np.errstate(all="ignore")(lambda arguments: singly(arguments).reshape(len(arguments), width))
