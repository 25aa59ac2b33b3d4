"""Derivatives and minima of smooth functions of a few variables, for many points at once."""

from collections.abc import Callable
from functools import cache

import numpy as np

from duallyflat.geometry.numerics.arrays import Array, apply, column, total

Jet = tuple[Array, Array, Array]
"""A function's value, first derivatives and second derivatives."""

# Central differences of sixth order.
_OFFSETS = np.array([-3.0, -2, -1, 1, 2, 3])
_FIRST = np.array([-1, 9, -45, 45, -9, 1]) / 60
_SECOND = np.array([2, -27, 270, 270, -27, 2]) / 180


@cache
def _stencil(dim: int) -> tuple[Array, Array, Array]:
    """Offsets along each axis and each sum of two, and the weights that turn values there into a jet."""
    first, second = np.triu_indices(dim, 1)
    axes, lines = np.eye(dim), np.eye(dim + len(first))
    to_second = np.zeros((dim, dim, len(lines)))
    to_second[range(dim), range(dim)] = lines[:dim]
    to_second[first, second] = to_second[second, first] = (lines[dim:] - lines[first] - lines[second]) / 2
    offsets = np.kron(np.vstack([axes, axes[first] + axes[second]]), column(_OFFSETS))
    return np.vstack([np.zeros(dim), offsets]), np.kron(lines[:dim], _FIRST), np.kron(to_second, _SECOND)


def differentiated(function: Callable[[Array], Array], x: Array, step: float) -> Jet:
    """The jet at x (..., n) from one call. The axes of differentiation follow x's leading axes."""
    dim, lead = x.shape[-1], x.ndim - 1
    offsets, to_first, to_second = _stencil(dim)
    values = function(x + step * offsets.reshape(-1, *[1] * lead, dim))
    changes = values[1:] - values[0]
    first = np.moveaxis(np.tensordot(to_first / step, changes, 1), 0, lead)
    second = np.moveaxis(np.tensordot(to_second / step**2, changes, 1), (0, 1), (lead, lead + 1))
    return values[0], first, second


def _downhill(gradient: Array, hessian: Array) -> Array:
    """Newton's step, with directions of negative curvature followed downwards, even from a saddle."""
    curvatures, axes = np.linalg.eigh(hessian)
    slopes = apply(axes.mT, gradient)
    floor = 1e-12 * np.abs(curvatures).max(axis=-1, keepdims=True) + 1e-100
    lengths = np.abs(slopes) / np.maximum(np.abs(curvatures), floor)
    lengths = np.where(curvatures < -1e4 * floor, np.maximum(lengths, 0.1), lengths)
    return apply(axes, -np.copysign(lengths, slopes))


@np.errstate(all="ignore")
def minimise(jet: Callable[[Array], Jet], starts: Array) -> tuple[Array, Array]:
    """The lowest of the local minima reached from `starts` (tries, ..., n), and the value there."""
    x, (value, gradient, hessian) = starts, jet(starts)
    radius = np.ones(value.shape)  # of the trust region
    for _ in range(200):
        step = _downhill(gradient, hessian)
        length = np.sqrt(total(step**2))
        stride = np.minimum(length, radius)
        step *= column(stride / (length + 1e-300))
        # Newton's method squares the error, so a step this small lands within rounding.
        if (stride < 1e-7).all():
            x = x + step
            break
        new_value, new_gradient, new_hessian = jet(x + step)
        better = (new_value <= value + 1e-15) & np.isfinite(new_hessian).all(axis=(-2, -1))
        gained = better & (new_value < value - 1e-15)
        x, value = np.where(better[..., None], x + step, x), np.where(better, new_value, value)
        gradient = np.where(better[..., None], new_gradient, gradient)
        hessian = np.where(better[..., None, None], new_hessian, hessian)
        radius = np.where(gained, np.maximum(radius, 2 * stride), stride / np.where(better, 1.5, 4))
    best = value.argmin(axis=0)[None]
    return np.take_along_axis(x, best[..., None], axis=0)[0], value.min(axis=0)
