"""Fisher–Rao geodesics of multivariate normals, from (0, I) to (m, LLᵀ).

A normal in d dimensions lifts to positive-definite matrices of size 2d + 1, one for each skew matrix K.
Geodesics between matrices are powers, so all that is left to solve is the K that makes the lift shortest.
"""

from collections.abc import Callable
from math import hypot

import numpy as np
import scipy

from duallyflat.geometry.families.gaussian import Gaussian
from duallyflat.geometry.numerics.arrays import Array, apply, column, floats, inverse, outer, solve, total
from duallyflat.geometry.numerics.failures import NoSolution

Moments = Callable[[Array], tuple[Array, Array]]
"""Times to means and covariances."""

_MOST_STEPS = 200
# A step of the solve holds about 2d⁴ numbers for each normal.
_MOST_DIMENSIONS, _MOST_NUMBERS = 64, 10**6


def stretched(factor: Array) -> Moments:
    """The geodesic when m = 0: powers of the covariance."""
    axes, stretches, _ = np.linalg.svd(factor)
    return lambda t: (np.zeros(len(factor)), (axes * stretches ** column(column(2 * t))) @ axes.T)


def shifted(mean: Array) -> Moments:
    """The geodesic when L = I: that of Gaussians on the line through m."""
    along = Gaussian().path((0, 1), (hypot(*mean), 1), "fisher-rao")
    unit = mean / hypot(*mean)

    def moments(t: Array) -> tuple[Array, Array]:
        points = along(t)
        widening = column(points[..., 1:] ** 2 - 1) * np.outer(unit, unit)
        return points[..., :1] * unit, np.eye(len(mean)) + widening

    return moments


def _lifted(mean: Array, factor: Array, twist: Array) -> tuple[Array, Array]:
    """The eigenvectors and log-eigenvalues of the lift whose K has `twist` above the diagonal."""
    batch, d = mean.shape[:-1], mean.shape[-1]
    skew, root = np.zeros((*batch, d, d)), np.zeros((*batch, 2 * d + 1, 2 * d + 1))
    skew[..., *np.triu_indices(d, 1)] = twist
    root[..., :d, :d], root[..., d, d], root[..., d + 1 :, d + 1 :] = inverse(factor).mT, 1, factor
    root[..., d, :d], root[..., d + 1 :, d] = solve(factor, mean), -mean
    root[..., d + 1 :, :d] = (skew - skew.mT - outer(mean, mean) / 2) @ root[..., :d, :d]
    axes, stretches, _ = np.linalg.svd(root)
    # The eigenvalues come in reciprocal pairs, of which the larger is the accurate one.
    logs = 2 * np.log(stretches[..., :d])
    return axes, np.concatenate([logs, np.zeros((*batch, 1)), -logs[..., ::-1]], axis=-1)


def _newton_step(axes: Array, logs: Array) -> tuple[Array, Array]:
    """A step in the twist that shortens each lift, and how much it should take off the squared length."""
    d = axes.shape[-1] // 2
    first, second = np.triu_indices(d, 1)
    top, bottom = axes[:, :d], axes[:, d + 1 :]
    # How each entry of K shears the lift, in the basis of its eigenvectors.
    shears = outer(bottom[:, first], top[:, second]) - outer(bottom[:, second], top[:, first])
    gradient = np.einsum("nkii,ni->nk", shears, logs)
    weights = 1 / scipy.special.exprel(logs[:, None, :, None] - logs[:, None, None, :])
    flat = (len(axes), len(first), -1)
    hessian = ((shears + shears.mT) * weights).reshape(flat) @ shears.reshape(flat).mT
    bends, directions = np.linalg.eigh(hessian)
    step = -apply(directions, apply(directions.mT, gradient) / np.abs(bends))
    return step, -2 * total(gradient * step)


def _shortest_lifts(means: Array, factors: Array) -> tuple[Array, Array]:
    """The lift of each of a list of normals that is nearest the identity, by damped Newton steps."""
    count, d = means.shape
    if d > _MOST_DIMENSIONS and means.any():
        raise NoSolution(f"a Fisher–Rao solve between normals takes at most {_MOST_DIMENSIONS} dimensions")
    if count > 1 and count * 2 * d**4 > _MOST_NUMBERS:
        halves = map(_shortest_lifts, np.array_split(means, 2), np.array_split(factors, 2))
        axes, logs = map(np.concatenate, zip(*halves, strict=True))
        return axes, logs
    twists, damping = np.zeros((count, d * (d - 1) // 2)), np.ones(count)
    (axes, logs), rows = _lifted(means, factors, twists), np.flatnonzero(means.any(axis=-1) & (d > 1))
    for _ in range(_MOST_STEPS):
        if not rows.size:
            return axes, logs
        step, gain = _newton_step(axes[rows], logs[rows])
        trial, energy = twists[rows] + column(damping[rows]) * step, total(logs[rows] ** 2)
        new_axes, new_logs = _lifted(means[rows], factors[rows], trial)
        # Newton's method squares the error, so a step that gains this little lands within rounding.
        done = gain <= 1e-15 * energy
        better = (gain < 1e-8 * energy) | (total(new_logs**2) < energy)
        taken = rows[better]
        twists[taken], axes[taken], logs[taken] = trial[better], new_axes[better], new_logs[better]
        damping[rows] = np.where(better, np.minimum(1, 2 * damping[rows]), damping[rows] / 4)
        rows = rows[~done]
    raise NoSolution("the Fisher–Rao solve for these normals did not converge; move them closer together")


def _power(axes: Array, logs: Array) -> tuple[Array, Array]:
    """The mean and the covariance of the lift that has these eigenvectors and log-eigenvalues."""
    d = axes.shape[-1] // 2
    power = (axes[..., :d, :] * np.exp(logs)[..., None, :]) @ axes[..., : d + 1, :].mT
    covariance = inverse(power[..., :d])
    return apply(covariance, power[..., d]), covariance


def shifted_and_stretched(mean: Array, factor: Array) -> Moments:
    """The geodesic in general."""
    (axes,), (logs,) = _shortest_lifts(mean[None], factor[None])
    return lambda t: _power(axes, column(t) * logs)


def lengths(means: Array, factors: Array) -> Array:
    """The distance to each of a list of normals."""
    return np.sqrt(total(_shortest_lifts(means, factors)[1] ** 2)) / 2


def initial_velocity(means: Array, factors: Array) -> tuple[Array, Array]:
    """How fast the mean and the covariance change at first, on the way to each of a list of normals."""
    d, (axes, logs) = means.shape[-1], _shortest_lifts(means, factors)
    logarithm = (axes[:, :d] * logs[:, None]) @ axes[:, : d + 1].mT
    return logarithm[..., d], -logarithm[..., :d]


def followed(shift: Array, widening: Array) -> tuple[Array, Array]:
    """The mean and the covariance at time 1, when they change at first at these rates."""
    d = shift.shape[-1]
    lower = np.zeros((*shift.shape[:-1], 2 * d + 1, 2 * d + 1))
    lower[..., :d, :d], lower[..., d + 1 :, d + 1 :] = -widening, widening
    lower[..., d, :d], lower[..., d + 1 :, d] = shift, -shift
    logs, axes = np.linalg.eigh(lower)
    return _power(axes, floats(logs))


def carried(shift: Array, widening: Array, of_mean: Array, of_covariance: Array) -> tuple[Array, Array]:
    """The vector (`of_mean`, `of_covariance`), carried along the geodesic of `followed`.

    Its components are integrated in a frame that keeps the moving normal standard, where they stay bounded.
    """
    d, identity = shift.shape[-1], np.broadcast_to(np.eye(shift.shape[-1]), widening.shape)
    size = np.abs(of_mean).max(axis=-1) + np.abs(of_covariance).max(axis=(-2, -1)) + 1e-300
    vector = np.concatenate([column(of_mean), of_covariance], axis=-1) / size[..., None, None]
    start = np.concatenate([column(shift), widening, identity, vector], axis=-1)

    def parts(state: Array) -> list[Array]:
        return np.split(state.reshape(start.shape), [1, d + 1, 2 * d + 1, 2 * d + 2], axis=-1)

    def rates(t: float, state: Array) -> Array:
        a, b, frame, x, y = parts(state)
        return np.concatenate([b @ a, -2 * a @ a.mT, frame @ b, y @ a, -a @ x.mT - x @ a.mT], -1).ravel() / 2

    solver = scipy.integrate.DOP853(rates, 0, start.ravel(), 1, rtol=3e-14, atol=1e-18)
    while solver.status == "running":
        solver.step()
    _, _, frame, x, y = parts(solver.y)
    return column(size) * (frame @ x)[..., 0], size[..., None, None] * (frame @ y @ frame.mT)
