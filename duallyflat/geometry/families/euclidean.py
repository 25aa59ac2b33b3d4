"""Ordinary space, where the two flat charts and all three geodesics coincide."""

from math import inf

import numpy as np
from numpy.typing import ArrayLike

from duallyflat.geometry.core.family import ExpectationPoints, Family, checked_count
from duallyflat.geometry.core.kinds import is_e
from duallyflat.geometry.numerics.arrays import Array, lerp, total


class Euclidean(ExpectationPoints):
    """ψ = ‖x‖²/2, so that `kl` is half the squared distance."""

    name = "euclidean"
    _curvature = 0
    metric = Family._identity

    def __init__(self, d: int = 2) -> None:
        self.size = self.dim = checked_count(d, "dimensions", 1, 10**7)
        self.requirement = f"{d} finite numbers"

    def _origin(self, p: Array) -> Array:
        return p

    def potential(self, p: ArrayLike) -> Array:
        return total(self._points(p) ** 2) / 2

    def kl(self, p: ArrayLike, q: ArrayLike) -> Array:
        return self.potential(self._points(p) - self._points(q))

    def reach(self, p: ArrayLike, v: ArrayLike, kind: str) -> float:
        is_e(kind)  # refuses an unknown kind
        return inf

    def distance(self, p: ArrayLike, q: ArrayLike) -> Array:
        return np.sqrt(2 * self.kl(p, q))

    def _shortest(self, p: Array, q: Array, t: Array) -> Array:
        return lerp(p, q, t)

    def _log_map(self, p: Array, q: Array) -> Array:
        return q - p

    def _exp_map(self, p: Array, v: Array) -> Array:
        return p + v

    def _levi_civita(self, p: Array, q: Array, v: Array) -> Array:
        return v + np.zeros_like(p + q)
