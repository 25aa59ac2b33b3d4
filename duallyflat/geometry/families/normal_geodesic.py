"""Fisher–Rao geodesics of multivariate normals, from (0, I) to (m, LLᵀ).

A normal in d dimensions lifts to positive-definite matrices of size 2d + 1, one for each skew matrix K.
Geodesics between matrices are powers, so all that is left to solve is the K that makes the lift shortest.
"""

from collections.abc import Callable
from math import hypot

import numpy as np
import scipy

from duallyflat.geometry.families.gaussian import Gaussian
from duallyflat.geometry.numerics.arrays import Array, apply, column, inverse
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
    d = len(mean)
    skew = np.zeros((d, d))
    skew[np.triu_indices(d, 1)] = twist
    shear = np.eye(2 * d + 1)
    shear[d, :d], shear[d + 1 :, d] = mean, -mean
    shear[d + 1 :, :d] = skew - skew.T - np.outer(mean, mean) / 2
    axes, stretches, _ = np.linalg.svd(shear @ scipy.linalg.block_diag(np.linalg.inv(factor).T, 1, factor))
    # The eigenvalues come in reciprocal pairs, of which the larger is the accurate one.
    logs = 2 * np.log(stretches[:d])
    return axes, np.concatenate([logs, [0], -logs[::-1]])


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


def shifted_and_stretched(mean: Array, factor: Array) -> tuple[Moments, float]:
    """The geodesic in general, and its length."""
    d = len(mean)
    axes, logs = _lifted(mean, factor, _best_twist(mean, factor) if d > 1 else np.zeros(0))

    def moments(t: Array) -> tuple[Array, Array]:
        power = (axes[:d] * np.exp(column(t) * logs)[..., None, :]) @ axes[: d + 1].T
        covariance = inverse(power[..., :d])
        return apply(covariance, power[..., d]), covariance

    return moments, float(np.linalg.norm(logs)) / 2
