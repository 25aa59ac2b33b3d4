"""Batched vectors (..., n) and matrices (..., n, n)."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[np.float64]
Mask = NDArray[np.bool_]
Rows = NDArray[np.intp]


def floats(values: ArrayLike) -> Array:
    return np.asarray(values, dtype=np.float64)


def column(values: ArrayLike) -> Array:
    """One number per point, shaped to multiply the points."""
    return floats(values)[..., None]


def stacked(*entries: ArrayLike) -> Array:
    """The entries, broadcast against each other and stacked along a new last axis."""
    result = np.empty((*np.broadcast(*entries).shape, len(entries)))
    for index, entry in enumerate(entries):
        result[..., index] = entry
    return result


def matrix_2x2(a: ArrayLike, b: ArrayLike, c: ArrayLike, d: ArrayLike) -> Array:
    """The matrices [[a, b], [c, d]]."""
    entries = stacked(a, b, c, d)
    return entries.reshape(*entries.shape[:-1], 2, 2)


def tensor_2x2x2(xxx: ArrayLike, xxy: ArrayLike, xyy: ArrayLike, yyy: ArrayLike) -> Array:
    """The symmetric 2 × 2 × 2 tensors with these entries."""
    entries = stacked(xxx, xxy, xxy, xyy, xxy, xyy, xyy, yyy)
    return entries.reshape(*entries.shape[:-1], 2, 2, 2)


def diagonal(entries: Array) -> Array:
    return np.where(np.eye(entries.shape[-1], dtype=bool), entries[..., None], 0.0)


def outer(u: Array, v: Array) -> Array:
    return u[..., :, None] * v[..., None, :]


def total(entries: Array) -> Array:
    """The sum over the last axis; on a short axis this is several times quicker than `sum`."""
    return entries @ np.ones(entries.shape[-1])


def prepend(first: ArrayLike, rest: Array) -> Array:
    """`first`, of shape (..., 1) or a number, in front of the entries of `rest`."""
    return np.concatenate([np.broadcast_to(first, (*rest.shape[:-1], 1)), rest], axis=-1)


def average(rows: Array, weights: Array) -> Array:
    """Σ w·row, for rows (..., n, k) and weights (..., n)."""
    return (weights[..., None, :] @ rows)[..., 0, :]


def every(mask: Mask) -> Mask:
    """Whether all entries on the last axis hold; on a short axis this is several times quicker than `all`."""
    return np.asarray(np.ascontiguousarray(mask.T).all(axis=0)).T[()]


def all_positive(entries: Array) -> Mask:
    return every(entries > 0)


def apply(matrix: Array, v: Array) -> Array:
    return (matrix @ v[..., None])[..., 0]


def inverse(matrix: Array) -> Array:
    return floats(np.linalg.inv(matrix))


def solve(matrix: Array, v: Array) -> Array:
    return floats(np.linalg.solve(matrix, v[..., None])[..., 0])


def repeated(value: ArrayLike, points: Array) -> Array:
    """A copy of `value` for each of the points."""
    return np.broadcast_to(floats(value), points.shape[:-1] + np.shape(value)).copy()[()]


def in_rows(*arrays: Array) -> tuple[tuple[int, ...], list[Array]]:
    """The shape that the leading axes of the arrays broadcast to, and each array as that many rows."""
    shape = np.broadcast_shapes(*(array.shape[:-1] for array in arrays))
    return shape, [
        np.broadcast_to(each, shape + each.shape[-1:]).reshape(-1, each.shape[-1]) for each in arrays
    ]


def rows_where(points: Array, mask: Mask) -> Array:
    """`points[mask]` stored by columns, in which NumPy works many times faster if the rows are short."""
    return points.T.compress(mask, axis=1).T


def lerp(p: Array, q: Array, t: ArrayLike) -> Array:
    """The straight line from p to q, exact at both ends."""
    t = column(t)
    return (1 - t) * p + t * q


def as_text(point: ArrayLike) -> str:
    """A point as it appears in a message."""
    entries = [f"{entry:.6g}" for entry in floats(point).ravel()]
    if len(entries) > 12:
        entries[12:] = ["..."]
    return entries[0] if len(entries) == 1 else f"({', '.join(entries)})"
