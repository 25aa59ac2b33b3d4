"""Checks what a user gives to a Plot, at the call that gives it, so that an error points to their line."""

from collections.abc import Callable, Iterator, Mapping, ValuesView
from contextlib import suppress
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from duallyflat.diagrams.atlases.atlas import Atlas
from duallyflat.diagrams.core.diagram import Interval, Ticks
from duallyflat.diagrams.core.edits import SIDES
from duallyflat.diagrams.core.marks import xy
from duallyflat.errors import BadInput, unknown
from duallyflat.geometry import Array, Family
from duallyflat.geometry.numerics.arrays import as_text

T = TypeVar("T", bound=str)

MOST_POINTS = 5_000_000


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


def number(given: Any, what: str) -> float:
    if (value := array_of(given, what)).ndim or not np.isfinite(value):
        raise BadInput(f"{what} must be one finite number, not {given!r:.60}")
    return float(value)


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


def interval(given: Any, what: str) -> Interval:
    ends = array_of(given, what)
    if ends.shape != (2,) or not -np.inf < ends[0] < ends[1] < np.inf:
        raise BadInput(f"{what} must be two finite numbers, the smaller first, not {given!r:.40}")
    return float(ends[0]), float(ends[1])


def intervals(given: Any, what: str) -> Array:
    """Shape (n, 2), from one interval or several."""
    ends = array_of(given, what)
    rows = ends.tolist() if ends.ndim == 2 and ends.size else [given]
    return np.array([interval(row, what) for row in rows])


def ticks(given: Any, markup: Callable[[object], str]) -> Ticks:
    if not isinstance(given, Mapping):
        raise BadInput(f"`ticks` must give a name for each place, as in {{0: 'start'}}, not {given!r:.40}")
    return tuple((number(place, "a tick's place"), markup(name)) for place, name in given.items())


def graph_points(x: ArrayLike, y: ArrayLike | None, least: int = 1) -> Array:
    """Shape (n, 2), from two numbers or two lists. With no y, x holds the heights at 0, 1, 2, ..."""
    ys = array_of(x if y is None else y, "y")
    xs = np.arange(float(ys.size)) if y is None else array_of(x, "x")
    if xs.ndim > 1 or xs.shape != ys.shape or not least <= xs.size <= MOST_POINTS:
        raise BadInput(f"x and y must be two lists of one length, not of shapes {xs.shape} and {ys.shape}")
    if (missing := np.isnan(xs) | np.isnan(ys)).any():
        raise BadInput(f"the graph has NaN at index {missing.argmax()}; remove it")
    return xy(xs, ys).reshape(-1, 2)


def ellipses(centre: ArrayLike, covariance: ArrayLike) -> tuple[Array, Array]:
    """Centres (n, 2), and the matrices (n, 2, 2) that take the unit circle to each ellipse."""
    centres, matrices = array_of(centre, "a centre"), array_of(covariance, "a covariance")
    is_paired = centres.shape[-1:] == (2,) and matrices.shape == (*centres.shape, 2)
    if not (is_paired and centres.size and np.isfinite(centres).all() and np.isfinite(matrices).all()):
        raise BadInput("an ellipse needs a centre of 2 finite numbers and a 2 × 2 covariance")
    matrices = matrices.reshape(-1, 2, 2)
    variances, axes = np.linalg.eigh(matrices)
    rounding = 1e-9 * np.abs(variances).max(axis=1)
    if (variances[:, 0] < -rounding).any() or (abs(matrices[:, 0, 1] - matrices[:, 1, 0]) > rounding).any():
        raise BadInput("a covariance must be symmetric, with no negative eigenvalue")
    # The symmetric root changes smoothly with the matrix, so dashes hold still in a video.
    return centres.reshape(-1, 2), axes * np.sqrt(variances.clip(0))[:, None] @ axes.mT


def direction(given: Any) -> float | None:
    """In degrees, from a number or a word."""
    if given is None or isinstance(given, str):
        return None if given is None else SIDES[one_of("side", given, (*SIDES,))]
    if (angle := array_of(given, "`side`")).ndim or not np.isfinite(angle):
        raise BadInput(f"`side` must be an angle in degrees or one of {', '.join(SIDES)}, not {given!r:.40}")
    return float(angle)
