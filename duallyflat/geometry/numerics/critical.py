"""Every critical point of a smooth function on an interval."""

from collections.abc import Callable
from itertools import pairwise
from typing import Literal

import numpy as np
from numpy.polynomial import chebyshev

from duallyflat.geometry.numerics.arrays import Array, Mask
from duallyflat.geometry.numerics.chebyshev import MOST_UNRESOLVED, ORDER, Piecewise, halved, nodes
from duallyflat.geometry.numerics.failures import NoSolution

Nature = Literal["minimum", "maximum", "inflection"]


def _unresolved(fit: Piecewise, precision: float) -> Mask:
    return (fit.errors() > precision * np.abs(fit.series).max(axis=1))[:, 0]


def _fitted(function: Callable[[Array], Array], start: float, end: float) -> Piecewise:
    # An odd number of pieces keeps the middle, where symmetry puts critical points, off the breakpoints.
    breaks = np.linspace(start, end, 8)
    for _ in range(30):
        values = function(nodes(breaks).ravel())
        if not np.isfinite(values).all():
            raise NoSolution("the divergence is not finite along this curve; shorten its interval")
        fit = Piecewise.through(breaks, values)
        unresolved = _unresolved(fit, 1e-13)
        if not 0 < unresolved.sum() <= MOST_UNRESOLVED:
            break
        breaks = halved(breaks, unresolved)
    return fit


def critical_parameters(
    function: Callable[[Array], Array], start: float, end: float, *, is_slope: bool = False
) -> list[tuple[float, Nature]]:
    """Where the slope vanishes strictly between the ends: the roots of a Chebyshev fit's derivative.

    If the function `is_slope` already, up to a positive factor, no digits are lost in differentiating it.
    """
    fit = _fitted(function, start, end)
    slope, widths = fit if is_slope else fit.derivative(), np.diff(fit.breaks)
    error = (fit.errors() + 1e-16 * np.abs(fit.series).max(axis=1))[:, 0]
    noise = 10 * ORDER**2 * error / (1 if is_slope else widths)

    def sign(u: float) -> int:
        value = slope(u).item()
        return int(np.sign(value)) if abs(value) > noise[np.searchsorted(fit.breaks[1:-1], u)] else 0

    # The tiny pieces next to a singular end never converge, and their roots mean nothing.
    resolved = ~_unresolved(fit, 1e-6)
    if widths[~resolved].sum() > 1e-4 * (end - start):
        raise NoSolution("the divergence varies too wildly along this curve; shorten its interval")
    roots = []
    pieces = (array[resolved] for array in (slope.series[..., 0], fit.breaks[:-1], widths, noise))
    for series, left, width, floor in zip(*pieces, strict=True):
        if abs(series[0]) <= 1.1 * np.abs(series[1:]).sum() + floor:
            # Rounding splits a repeated root into a cluster, some of it off the real line.
            found = chebyshev.chebroots(chebyshev.chebtrim(series, 1e-14 * np.abs(series).max()))
            near = found.real[(np.abs(found.imag) < 0.05) & (np.abs(found.real) < 1 + 1e-6)]
            roots += [u for u in left + width * (1 + near) / 2 if start < u < end and not sign(u)]
    roots.sort()

    signs = [sign((a + b) / 2) for a, b in pairwise([start, *roots, end])]
    if not any(signs) and not any(sign(u) for u in nodes(fit.breaks)[:, ORDER // 2]):
        raise NoSolution(
            "the divergence is the same all along this curve, so every point is critical; move the point"
        )
    critical: list[tuple[float, Nature]] = []
    for before, after in pairwise(index for index, value in enumerate(signs) if value):
        nature: Nature = (
            "inflection" if signs[before] == signs[after] else "minimum" if signs[after] > 0 else "maximum"
        )
        critical.append((float(np.mean(roots[before:after])), nature))
    return critical
