"""Where a convex function has a given gradient."""

from collections.abc import Callable

import numpy as np

from duallyflat.geometry.numerics.arrays import Array, Mask, column, solve, stacked, total

# Newton's method squares the error, so a step this small lands within rounding.
_LAST_STEP = 1e-7


def definiteness(hessian: Array) -> Array:
    """In (0, 1] for a positive-definite Hessian, 0 for a singular one, and below 0 if it is not convex.

    That holds in one or two dimensions. In more, the potential must be known to be convex.
    """
    first, last = hessian[..., 0, 0], hessian[..., -1, -1]
    with np.errstate(all="ignore"):
        mixed = np.abs(hessian[..., 0, 1]) if hessian.shape[-1] == 2 else np.zeros_like(first)
        coupling = np.where(mixed == 0, 0, mixed / np.sqrt(first) / np.sqrt(last))
        least = np.minimum(first, last)
        return np.where(least < 0, -1, np.sign(least) - coupling)


def inverse_times(hessian: Array, v: Array) -> Array:
    """hessian⁻¹v, with inf or NaN where `np.linalg.solve` would refuse the whole batch."""
    if v.shape[-1] > 2:
        return solve(np.where(column(column(np.linalg.slogdet(hessian)[0])) > 0, hessian, np.nan), v)
    first = hessian[..., 0, 0] + 1e-150
    if v.shape[-1] == 1:
        return v / column(first)
    ratio = hessian[..., 0, 1] / first
    last = (v[..., 1] - ratio * v[..., 0]) / (hessian[..., 1, 1] - ratio * hessian[..., 0, 1] + 1e-150)
    return stacked(v[..., 0] / first - ratio * last, last)


@np.errstate(all="ignore")
def is_well_posed(x: Array, gradient: Array, hessian: Array) -> Mask:
    """Whether the rounding of x and of its gradient move each other too little to stop `match_gradient`."""
    errors = np.spacing(gradient)[..., None, :] * np.eye(x.shape[-1])
    shifts = np.abs(inverse_times(hessian[..., None, :, :], errors)).sum(axis=-2)
    residuals = total(np.abs(hessian * np.spacing(x)[..., None, :]))
    is_settled = shifts / (1 + np.abs(x)) < _LAST_STEP / 300
    return (is_settled & (residuals / (1 + np.abs(gradient)) < _LAST_STEP / 30)).all(axis=-1)


@np.errstate(all="ignore")
def match_gradient(
    jet: Callable[[Array], list[Array]],
    defined: Callable[[Array], Mask],
    target: Array,
    start: Array,
    steps: int,
) -> Array:
    """Damped Newton steps from `start`, both (n, dim). Rows that do not converge come back as NaN.

    `jet(x)` gives the value, gradient and Hessian.
    """
    result, rows = np.full(target.shape, np.nan), np.arange(len(target))
    x, (value, gradient, hessian) = start, jet(start)
    damping = np.ones(len(x))
    for _ in range(steps):
        residual = target - gradient
        step = inverse_times(hessian, residual)
        stride = (np.abs(step) / (1 + np.abs(x))).max(axis=-1)
        done = (stride <= _LAST_STEP) & (np.abs(residual) <= _LAST_STEP * (1 + np.abs(target))).all(axis=-1)
        result[rows[done]] = (x + step)[done]
        going = ~done & np.isfinite(stride) & (damping > 1e-12)
        if not going.any():
            break
        if not going.all():
            rows, x, target, value, gradient, hessian, step, stride, damping = (
                array[going] for array in (rows, x, target, value, gradient, hessian, step, stride, damping)
            )
        step *= column(damping / np.maximum(1, stride / 2))
        trial = x + step
        new_value, new_gradient, new_hessian = jet(trial)
        rise, slack = new_value - value, 1e-12 * (1 + np.abs(value) + total(np.abs(target * x)))
        # A point below the tangent lies across a pole, on another piece of the function.
        better = (rise <= total(target * step) + slack) & (rise >= total(gradient * step) - slack)
        better &= defined(trial) & (definiteness(new_hessian) >= 0)
        x, value = np.where(better[:, None], trial, x), np.where(better, new_value, value)
        gradient = np.where(better[:, None], new_gradient, gradient)
        hessian = np.where(better[:, None, None], new_hessian, hessian)
        damping = np.where(better, np.minimum(1, 4 * damping), damping / 2)
    return result
