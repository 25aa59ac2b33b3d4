"""Positive-definite matrices: normals of mean zero, with the potential doubled."""

from math import sqrt

import numpy as np
from numpy.typing import ArrayLike

from duallyflat.geometry.core.family import ExpectationPoints, SolvedPairwise
from duallyflat.geometry.core.geodesic import ConstantSpeed, Geodesic
from duallyflat.geometry.families.normal import MultivariateNormal
from duallyflat.geometry.numerics.arrays import Array, Mask, inverse


class PositiveDefinite(ExpectationPoints, SolvedPairwise):
    """A point is a d × d matrix P, row by row; θ = −P⁻¹ and η = P.

    `kl` is the log-det divergence tr(Q⁻¹P) − log det(Q⁻¹P) − d, and `distance` is ‖log(Q^−½ P Q^−½)‖.
    """

    name = "positive-definite"

    def __init__(self, d: int = 2) -> None:
        self._normals = MultivariateNormal(d)
        self.d, self.size, self.dim = d, d * d, d * d
        self._curvature = -d * (d - 1) * (d + 2) / 8
        self.requirement = f"a symmetric positive-definite {d} × {d} matrix, row by row"

    def _normal(self, p: ArrayLike) -> Array:
        p = self._points(p)
        return np.concatenate([np.zeros((*p.shape[:-1], self.d)), p], axis=-1)

    def _matrix(self, p: ArrayLike) -> Array:
        return self._normals.moments(self._normal(p))[1]

    def _symmetrised(self, v: Array) -> Array:
        return self._normals._symmetrised(self._normal(v))[..., self.d :]

    def _inside(self, p: Array) -> Mask:
        return self._normals.contains(self._normal(p))

    def natural(self, p: ArrayLike) -> Array:
        return 2 * self._normals.natural(self._normal(p))[..., self.d :]

    def from_natural(self, theta: ArrayLike) -> Array:
        return self.natural(theta)

    def potential(self, p: ArrayLike) -> Array:
        return np.linalg.slogdet(self._matrix(p))[1]

    def dual_potential(self, p: ArrayLike) -> Array:
        return -self.d - self.potential(p)

    def kl(self, p: ArrayLike, q: ArrayLike) -> Array:
        return 2 * self._normals.kl(self._normal(p), self._normal(q))

    def metric(self, p: ArrayLike) -> Array:
        return 2 * self._normals.metric(self._normal(p))[..., self.d :, self.d :]

    def inner(self, p: ArrayLike, u: ArrayLike, v: ArrayLike) -> Array:
        return 2 * self._normals.inner(self._normal(p), self._normal(u), self._normal(v))

    def _flat_velocity(self, p: Array, q: Array, kind: str) -> Array:
        return self._normals.velocity(self._normal(p), self._normal(q), kind)[..., self.d :]

    def reach(self, p: ArrayLike, v: ArrayLike, kind: str) -> float:
        return self._normals.reach(self._normal(p), self._normal(v), kind)

    def _jeffreys_centroid(self, m: Array, e: Array) -> Array:
        return self._normals._jeffreys_centroid(self._normal(m), self._normal(e))[..., self.d :]

    def _speed(self, p: Array, q: Array, t: Array, kind: str) -> Array:
        return sqrt(2) * self._normals._speed(self._normal(p), self._normal(q), t, kind)

    def distance(self, p: ArrayLike, q: ArrayLike) -> Array:
        return sqrt(2) * self._normals.distance(*(self._normal(self._validate_batch(end)) for end in (p, q)))

    def _shortest_path(self, p: Array, q: Array) -> Geodesic:
        path = self._normals._shortest_path(self._normal(p), self._normal(q))
        return ConstantSpeed(lambda t: path(t)[..., self.d :], sqrt(2) * path.length)

    def _log_map(self, p: Array, q: Array) -> Array:
        return self._normals._log_map(self._normal(p), self._normal(q))[..., self.d :]

    def _exp_map(self, p: Array, v: Array) -> Array:
        return self._normals._exp_map(self._normal(p), self._normal(v))[..., self.d :]

    def _levi_civita(self, p: Array, q: Array, v: Array) -> Array:
        """E v Eᵀ, where E = (QP⁻¹)^½ is the midpoint times P⁻¹."""
        middle = self._exp_map(p, self._log_map(p, q) / 2)
        root = self._matrix(middle) @ inverse(self._matrix(p))
        return self._normals.point(np.zeros(self.d), root @ self._matrix(v) @ root.mT)[..., self.d :]
