"""The exact risk of fitting the two-unit model to a sample, summed over every possible sample."""

from math import lgamma

import numpy as np
from numpy.polynomial import Chebyshev
from numpy.typing import ArrayLike

from duallyflat.geometry.core.family import checked_count
from duallyflat.geometry.curved.dropout import checked_keep, dropout_loss
from duallyflat.geometry.curved.fitting import fit
from duallyflat.geometry.curved.two_units import TwoUnits
from duallyflat.geometry.numerics.arrays import Array, floats, stacked, total
from duallyflat.geometry.numerics.stable import log_softmax

MOST_SAMPLES = 40

# Flipping either sign and swapping the units permutes the outcomes, and maps the model to itself.
_FLIPS = np.array([[0, 1, 2, 3], [1, 0, 3, 2], [2, 3, 0, 1], [3, 2, 1, 0]])
_PERMUTATIONS = np.vstack([_FLIPS, _FLIPS[:, [0, 2, 1, 3]]])
_SYMMETRIES = np.array([np.diag(signs) for signs in ([1.0, 1], [1, -1], [-1, 1], [-1, -1])])
_SYMMETRIES = np.concatenate([_SYMMETRIES, _SYMMETRIES[..., ::-1]])


def checked_samples(samples: int) -> int:
    return checked_count(samples, "samples", 1, MOST_SAMPLES)


def count_vectors(samples: int) -> Array:
    """Every way to share the samples among four outcomes."""
    first = np.indices([checked_samples(samples) + 1] * 3).reshape(3, -1).T
    counts = np.column_stack([first, samples - first.sum(axis=-1)])
    return floats(counts[counts[:, 3] >= 0])


def _global_fits(model: TwoUnits, q: Array, keep: float) -> Array:
    """Polish the best grid point of each quadrant, since the loss is not convex."""
    side = keep * np.linspace(0.2, 1.7, 16) ** 2
    grid = stacked(side[:, None], side).reshape(-1, 2) @ _SYMMETRIES[:4]
    # Up to a constant, the loss is linear in the target.
    losses = q @ dropout_loss(model, np.eye(4)[:, None], grid[:, None], keep)
    return fit(model, q, keep, np.take_along_axis(grid, losses.argmin(axis=-1)[..., None], axis=1))


class Estimator:
    """The fit to every sample of a given size, with ½ added to each count so that it stays finite.

    With `keep` 1 it is ERM. Row i of `weights` fits row i of `counts`. A sample that is its own mirror
    image has several rows, with `shares` that sum to 1, so equally good fits are equally likely.
    """

    def __init__(self, model: TwoUnits, samples: int, keep: float = 1) -> None:
        self.model, counts = model, count_vectors(samples)
        keys = counts[:, _PERMUTATIONS] @ (samples + 1.0) ** np.arange(3, -1, -1)
        leading = keys[:, 0] == keys.max(axis=-1)
        counts, keys = counts[leading], keys[leading]
        fits = _global_fits(model, model.target(counts + 0.5), checked_keep(keep))
        self.counts = counts[:, _PERMUTATIONS].reshape(-1, 4)
        self.weights = (fits @ _SYMMETRIES).swapaxes(0, 1).reshape(-1, 2)
        self.shares = np.repeat(1 / (keys == keys[:, :1]).sum(axis=-1), len(_PERMUTATIONS))
        log_factorials = np.array([lgamma(n + 1) for n in range(samples + 1)])
        self._log_ways = log_factorials[-1] - total(log_factorials[self.counts.astype(int)])
        self._log_fits = log_softmax(model.logits(self.weights))

    def chances(self, truth: ArrayLike) -> Array:
        """The probability of each row, (..., rows), when the true weights are `truth`."""
        return self.shares * np.exp(self._log_ways + log_softmax(self.model.logits(truth)) @ self.counts.T)

    def risk(self, truth: ArrayLike) -> Array:
        """The expected KL[truth : fit]."""
        log_p = log_softmax(self.model.logits(truth))
        return total(np.exp(log_p) * (log_p - self.chances(truth) @ self._log_fits))

    def risk_curve(self, strongest: float) -> Chebyshev:
        """The risk when the true weights are (t, t), as a polynomial in t that is exact up to `strongest`."""
        return Chebyshev.interpolate(lambda t: self.risk(stacked(t, t)), 120, (0, strongest)).trim(1e-13)


def crossings(one: Chebyshev, other: Chebyshev) -> Array:
    """Where two risk curves cross, in order."""
    roots = (one - other).trim(1e-12).roots()
    roots = floats(roots[roots.imag == 0].real)
    return roots[(roots > one.domain[0]) & (roots < one.domain[1])]
