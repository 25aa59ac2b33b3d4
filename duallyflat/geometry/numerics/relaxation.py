"""The geodesic equation between fixed ends, for many geodesics at once.

Along a geodesic the momentum gv changes at the rate ½∂g(v, v). Integrating that along a curve gives a better
curve, with no large linear system to solve. This settles quickly unless the ends are far apart.
"""

import numpy as np

from duallyflat.geometry.numerics.arrays import Array, Rows, column, total
from duallyflat.geometry.numerics.chebyshev import ORDER, Piecewise, nodes
from duallyflat.geometry.numerics.newton import inverse_times
from duallyflat.geometry.numerics.shooting import Connections, Insides

_MOST_STEPS = 60
_MEMORY = 5
_BATCH = 4000  # geodesics times dim³, so that the arrays stay in the cache


def _extrapolated(images: Array, residuals: Array) -> Array:
    """Anderson's step: the blend of the last few images (n, steps, size) that has the least residual."""
    changes = residuals[:, :-1] - residuals[:, -1:]
    sizes = column(np.sqrt(total(changes**2))) + 1e-300
    changes = changes / sizes
    normal = changes @ changes.mT + 1e-10 * np.eye(changes.shape[1])
    shares = np.linalg.solve(normal, changes @ column(residuals[:, -1])) / sizes
    return images[:, -1] - (shares.mT @ (images[:, :-1] - images[:, -1:]))[:, 0]


@np.errstate(all="ignore")
def relax(connection: Connections, inside: Insides, ends: Array, precision: float) -> Array:
    """The velocities at the origin of the geodesics to `ends` (n, dim), with NaN where one was not found."""
    result, dim = np.full(ends.shape, np.nan), ends.shape[-1]

    def settle(rows: Rows, v: Array, breaks: Array) -> None:
        """From velocities (rows, nodes, dim), on finer pieces for as long as a curve needs them."""
        count = v.shape[1]
        basis = Piecewise.through(breaks, np.eye(count))
        integral, weights = basis.integral().at_nodes(), basis.integral()(1.0)
        settled, going = np.full(v.shape, np.nan), np.arange(len(rows))
        images = residuals = np.empty((len(rows), 0, count * dim))
        for _ in range(_MOST_STEPS):
            metric, christoffel = connection((integral @ v).reshape(-1, dim), rows[going].repeat(count))
            metric, flat = metric.reshape(*v.shape, dim), v.reshape(-1, dim)
            pull = np.einsum("nkj,nj->nk", np.einsum("nikj,ni->nkj", christoffel, flat), flat)
            gained = inverse_times(metric, integral @ pull.reshape(v.shape))
            # The first momentum is the one that makes the curve arrive.
            softness = inverse_times(metric[:, :, None], np.broadcast_to(np.eye(dim), metric.shape))
            shortfall = ends[rows[going]] - weights @ gained
            first = inverse_times(np.tensordot(weights, softness, (0, 1)), shortfall)
            image = gained + np.einsum("rnij,rj->rni", softness, first)

            units = np.sqrt(np.einsum("rnii->rni", metric))
            residual, speed = ((each * units).reshape(len(v), -1) for each in (image - v, image))
            change = np.abs(residual).max(axis=1) / np.abs(speed).max(axis=1)
            settled[going[change <= 10 * precision]] = image[change <= 10 * precision]
            if not (more := change > 10 * precision).any():
                break
            images = np.hstack([images[:, 1 - _MEMORY :], image.reshape(len(v), 1, -1)])[more]
            residuals = np.hstack([residuals[:, 1 - _MEMORY :], residual[:, None]])[more]
            going, v = going[more], _extrapolated(images, residuals).reshape(-1, count, dim)

        positions = (integral @ settled).reshape(-1, dim)
        stays = inside(positions, rows.repeat(count)).reshape(-1, count).all(axis=1)
        tails = np.abs(basis.series[:, -3:].reshape(-1, count) @ settled).max(axis=(1, 2))
        resolved = tails <= 10 * precision * np.abs(settled).max(axis=(1, 2))
        result[rows[stays & resolved]] = basis(0.0) @ settled[stays & resolved]
        if (coarse := stays & ~resolved).any() and len(breaks) < 9:
            finer = np.linspace(0, 1, 2 * len(breaks) - 1)
            settle(rows[coarse], basis(nodes(finer).ravel()) @ settled[coarse], finer)

    for rows in np.array_split(np.arange(len(ends)), min(len(ends), 1 + len(ends) * dim**3 // _BATCH)):
        settle(rows, ends[rows, None].repeat(ORDER, axis=1), np.array([0.0, 1.0]))
    return result
