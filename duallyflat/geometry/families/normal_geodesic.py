"""Fisher–Rao geodesics of multivariate normals, from (0, I) to (m, LLᵀ).

A normal in d dimensions lifts to positive-definite matrices of size 2d + 1, one for each skew matrix K.
Geodesics between matrices are powers, so all that is left to solve is the K that makes the lift shortest.
"""

from collections.abc import Callable
from math import hypot

import numpy as np
import scipy

from duallyflat.geometry.families.gaussian import Gaussian
from duallyflat.geometry.numerics.arrays import Array, apply, column, floats, inverse, outer, solve
from duallyflat.geometry.numerics.failures import NoSolution

Moments = Callable[[Array], tuple[Array, Array]]
"""Times to means and covariances."""


def stretched(factor: Array) -> Moments:
    """The geodesic when m = 0: powers of the covariance."""
    axes, stretches, _ = np.linalg.svd(factor)
    return lambda t: (np.zeros(len(factor)), (axes * stretches ** column(column(2 * t))) @ axes.T)


def shifted(mean: Array) -> tuple[Moments, float]:
    """The geodesic when L = I, and its length: that of Gaussians on the line through m."""
    along = Gaussian().path((0, 1), (hypot(*mean), 1), "fisher-rao")
    unit = mean / hypot(*mean)

    def moments(t: Array) -> tuple[Array, Array]:
        points = along(t)
        widening = column(points[..., 1:] ** 2 - 1) * np.outer(unit, unit)
        return points[..., :1] * unit, np.eye(len(mean)) + widening

    return moments, along.length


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


def _best_twist(mean: Array, factor: Array) -> Array:
    d = len(mean)
    scale = np.linalg.norm(mean) * (np.linalg.norm(mean) + np.linalg.norm(factor, 2))

    def energy(twist: Array) -> tuple[float, Array]:
        axes, logs = _lifted(mean, factor, scale * twist)
        corner = (axes[d + 1 :] * logs) @ axes[:d].T
        return float(logs @ logs), 4 * scale * (corner - corner.T)[np.triu_indices(d, 1)]

    best = scipy.optimize.minimize(energy, np.zeros(d * (d - 1) // 2), jac=True, tol=1e-8)
    # A minimiser finds only half the digits; the root of the gradient gives the rest.
    polished = scipy.optimize.root(lambda twist: energy(twist)[1], best.x, tol=1e-13).x
    twist = polished if energy(polished)[0] <= best.fun * (1 + 1e-9) else best.x
    if not np.abs(energy(twist)[1]).max() <= 1e-6 * max(1, best.fun):
        raise NoSolution("the Fisher–Rao solve for these normals did not converge; move them closer together")
    return scale * twist


def _power(axes: Array, logs: Array) -> tuple[Array, Array]:
    """The mean and the covariance of the lift that has these eigenvectors and log-eigenvalues."""
    d = axes.shape[-1] // 2
    power = (axes[..., :d, :] * np.exp(logs)[..., None, :]) @ axes[..., : d + 1, :].mT
    covariance = inverse(power[..., :d])
    return apply(covariance, power[..., d]), covariance


def shifted_and_stretched(mean: Array, factor: Array) -> tuple[Moments, float]:
    """The geodesic in general, and its length."""
    d = len(mean)
    axes, logs = _lifted(mean, factor, _best_twist(mean, factor) if d > 1 else np.zeros(0))
    return lambda t: _power(axes, column(t) * logs), float(np.linalg.norm(logs)) / 2


def initial_velocity(means: Array, factors: Array) -> tuple[Array, Array]:
    """How fast the mean and the covariance change at first, on the way to each of a list of normals."""
    d = means.shape[-1]
    twists = np.zeros((len(means), d * (d - 1) // 2))
    for row in np.flatnonzero(means.any(axis=-1) & (d > 1)):
        twists[row] = _best_twist(means[row], factors[row])
    axes, logs = _lifted(means, factors, twists)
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
