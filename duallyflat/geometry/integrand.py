"""The integrand of the KL divergence of two Gaussians."""

from itertools import pairwise
from math import copysign, inf, sqrt

import numpy as np
import scipy
from numpy.typing import ArrayLike

from duallyflat.geometry.families.gaussian import Gaussian
from duallyflat.geometry.numerics.arrays import Array, floats
from duallyflat.geometry.numerics.stable import log_ratio

_FAMILY = Gaussian()
_NO_MASS = 40.0  # in widths: beyond this the density underflows


class Integrand:
    """p log(p/q), as a function of x. Its integral is KL[p:q]."""

    def __init__(self, p: ArrayLike, q: ArrayLike) -> None:
        self._p, q = floats(p), floats(q)
        self.total = float(_FAMILY.kl(p, q))
        (shift, narrowing), ratio = (self._p - q) / q[1], self._p[1] / q[1]
        # log(p/q) = a z² + b z + c, where z is x in p's own widths.
        self._a, self._b = narrowing * (ratio + 1) / 2, ratio * shift
        self._c = shift**2 / 2 - float(log_ratio(self._p[1], q[1]))

    def __call__(self, x: ArrayLike) -> Array:
        z = (floats(x) - self._p[0]) / self._p[1]
        return _FAMILY.density(self._p, x) * ((self._a * z + self._b) * z + self._c)

    @property
    def crossings(self) -> Array:
        """Where the densities cross, in order: at two places, at one if the widths are equal, or at none."""
        return self._p[0] + self._p[1] * floats(self._roots())

    @property
    def parts(self) -> tuple[float, float]:
        """The area above zero and the area below it, whose difference is the `total`."""
        edges = np.clip([-inf, *self._roots(), inf], -_NO_MASS, _NO_MASS)
        below = sum(max(0.0, -self._integral(low, high)) for low, high in pairwise(edges))
        return self.total + below, below

    def _roots(self) -> list[float]:
        a, b, c = self._a, self._b, self._c
        if a == 0:
            return [-c / b] if b else []
        half_sum = -(b + copysign(sqrt(b * b - 4 * a * c), b)) / 2
        return sorted([half_sum / a, c / half_sum])

    def _integral(self, low: float, high: float) -> float:
        """The integral between two values of z."""
        z = np.array([low, high])
        # Mass is counted from the nearer tail, where it keeps its digits.
        mass = np.ptp(scipy.special.ndtr(-z if low > 0 else z))
        at_low, at_high = (self._a * z + self._b) * _FAMILY.density((0, 1), z)
        return float(self.total * mass + at_low - at_high)
