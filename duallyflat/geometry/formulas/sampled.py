"""Derivatives of a Python function, from polynomials fitted to it along short lines."""

import inspect
from collections.abc import Callable
from math import inf, nan
from typing import Any

import numpy as np
from numpy.polynomial import chebyshev

from duallyflat.errors import BadInput
from duallyflat.geometry.numerics.arrays import Array, column, floats, matrix_2x2, stacked, tensor_2x2x2

_NODES = chebyshev.chebpts1(15)
_TO_SERIES = np.linalg.inv(chebyshev.chebvander(_NODES, 14)).T
_AT_CENTRE = np.stack([chebyshev.chebval(0, chebyshev.chebder(np.eye(15), k)) for k in (1, 2, 3)], axis=-1)


def _elementwise(function: Callable[..., Any], dim: int) -> Callable[..., Any]:
    """The function as one of `dim` arrays, with NaN wherever it is not defined."""
    try:
        signature = inspect.signature(function)
    except ValueError:
        signature = inspect.signature(lambda x: x)
    packed = dim > 1 and sum(p.default is p.empty for p in signature.parameters.values()) == 1

    def at_point(*point: float) -> float:
        try:
            value = function(np.array(point)) if packed else function(*point)
            return nan if isinstance(value, complex) else float(value)
        except OverflowError:
            return inf
        except (ValueError, ZeroDivisionError):
            return nan
        except (TypeError, IndexError) as error:
            wanted = "x" if dim == 1 else "(x, y) or of one array theta"
            raise BadInput(
                f"the potential failed ({error}); give a function of {wanted} with one number for its value"
            ) from None

    one_by_one = np.vectorize(at_point, otypes=[float])
    trial = np.array([[0.3, 0.4, -2.0], [0.2, 0.1, -3.0]])[:dim]
    with np.errstate(all="ignore"):
        expected = one_by_one(*trial)
        try:
            whole = floats(function(*trial))
        except (TypeError, ValueError, IndexError):
            return one_by_one
    broadcasts = whole.shape == expected.shape and np.allclose(whole, expected, atol=0, equal_nan=True)
    return function if broadcasts else one_by_one


def derivatives_along(f: Callable[[Array], Array], points: Array, step: Array) -> tuple[Array, Array]:
    """The first three derivatives of t ↦ f(point + t·step), and the range of t in which the fit held."""
    derivatives, extent = np.full((len(points), 3), nan), np.ones(len(points))
    rows = np.flatnonzero(np.isfinite(f(points)))
    least_noise = np.full(len(points), inf)
    for _ in range(30):
        if not rows.size:
            break
        t = column(column(extent[rows]) * _NODES)
        values = f(points[rows, None] + t * step[rows, None])
        series, size = (values - values[:, 7:8]) @ _TO_SERIES, np.abs(values).max(axis=-1)
        noise = np.abs(series[:, -3:]).max(axis=-1)
        # A tail that is small and no longer shrinks is the function's own rounding.
        stalled = (noise > least_noise[rows] / 10) & (noise < 1e-12 * (1 + size))
        series[np.abs(series) < column(3e-16 * size)] = 0
        fitted = series @ _AT_CENTRE / column(extent[rows]) ** [1, 2, 3]
        derivatives[rows[~stalled]] = fitted[~stalled]
        least_noise[rows] = np.fmin(least_noise[rows], noise)
        rows = rows[~stalled & ~(noise <= 1e-15 * size)]
        extent[rows] /= 3
    return derivatives, extent


class Sampled:
    """Call it with points and orders for the derivatives of those orders."""

    def __init__(self, function: Callable[..., Any], dim: int) -> None:
        self._function, self._dim = _elementwise(function, dim), dim

    def _values(self, points: Array) -> Array:
        return floats(self._function(*np.moveaxis(points, -1, 0)))

    @np.errstate(all="ignore")
    def __call__(self, points: Array, orders: tuple[int, ...]) -> list[Array]:
        flat = points.reshape(-1, self._dim)
        tensors = [self._values(flat)]
        if max(orders) > 0:
            tensors += self._tensors(flat)
        return [tensors[order].reshape(points.shape[:-1] + (self._dim,) * order)[()] for order in orders]

    def _tensors(self, points: Array) -> list[Array]:
        widths = np.maximum(1, np.abs(points)) * 0.6
        axes = [derivatives_along(self._values, points, widths * axis) for axis in np.eye(self._dim)]
        pure = [along / widths[:, [axis]] ** [1, 2, 3] for axis, (along, _) in enumerate(axes)]
        if self._dim == 1:
            return list(pure[0].T)
        widths = widths * stacked(*(extent for _, extent in axes))
        up, down = (derivatives_along(self._values, points, widths * [1, sign])[0].T for sign in (1, -1))
        (h, k), (x, xx, xxx), (y, yy, yyy) = widths.T, pure[0].T, pure[1].T
        xy = (up[1] - down[1]) / (4 * h * k)
        xxy = ((up[2] - down[2]) / 2 - yyy * k**3) / (3 * h * h * k)
        xyy = ((up[2] + down[2]) / 2 - xxx * h**3) / (3 * h * k * k)
        return [stacked(x, y), matrix_2x2(xx, xy, xy, yy), tensor_2x2x2(xxx, xxy, xyy, yyy)]
