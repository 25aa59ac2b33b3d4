"""Convex functions of one variable, and those that have names."""

from abc import ABC, abstractmethod
from math import inf

import numpy as np
from numpy.typing import ArrayLike

from duallyflat.errors import BadInput
from duallyflat.geometry.numerics.arrays import Array, as_text, floats
from duallyflat.geometry.numerics.stable import entropy_gap, exp_gap, ratio_gap, sigmoid, softplus, times_log


class Potential(ABC):
    """A convex function ψ on an open interval. Every method works elementwise on arrays."""

    name: str
    domain: tuple[float, float] = (-inf, inf)
    anchor: float = 0.0
    """A point well inside the domain, at which ψ is strictly convex."""
    distributions: str | None = None
    """The name of the distributions whose log-normaliser ψ is, if any. Its gaps are their KL divergences."""
    _formula: str
    """LaTeX, with @ for the variable."""

    def __repr__(self) -> str:
        return f"<potential {self.name}>"

    def latex(self, symbol: str = "x") -> str:
        """The formula in the given variable, without dollars."""
        return self._formula.replace("@", symbol)

    @abstractmethod
    def value(self, x: ArrayLike) -> Array: ...

    @abstractmethod
    def slope(self, x: ArrayLike) -> Array: ...

    @abstractmethod
    def curvature(self, x: ArrayLike) -> Array:
        """The second derivative."""

    @abstractmethod
    def bregman(self, x: ArrayLike, x0: ArrayLike) -> Array:
        """The height of ψ at x above its tangent at x0."""

    @abstractmethod
    def legendre(self, eta: ArrayLike) -> Array:
        """ψ*(η), the largest value of ηx − ψ(x)."""

    def dual_at(self, x: ArrayLike) -> Array:
        """ψ* at the slope that ψ has at x: minus the intercept of that tangent."""
        return floats(x) * self.slope(x) - self.value(x)

    def require_convex(self, points: ArrayLike) -> None:  # noqa: B027
        """Refuse points where ψ is not convex. A named potential has none."""

    def _checked_slopes(self, eta: ArrayLike, low: float, high: float) -> Array:
        eta = floats(eta)
        outside = ~((low < eta) & (eta < high))
        if outside.any():
            slope = as_text(eta[outside][0])
            raise BadInput(f"{self.name} never has slope {slope}; give a slope between {low} and {high}")
        return eta


class Quadratic(Potential):
    name = "quadratic"
    _formula = "@^2/2"

    def value(self, x: ArrayLike) -> Array:
        return floats(x) ** 2 / 2

    def slope(self, x: ArrayLike) -> Array:
        return +floats(x)

    def curvature(self, x: ArrayLike) -> Array:
        return np.ones_like(floats(x))[()]

    def bregman(self, x: ArrayLike, x0: ArrayLike) -> Array:
        return self.value(floats(x) - floats(x0))

    def legendre(self, eta: ArrayLike) -> Array:
        return self.value(eta)


class Softplus(Potential):
    name = "softplus"
    _formula = r"\log(1 + e^{@})"

    def value(self, x: ArrayLike) -> Array:
        return softplus(floats(x))

    def slope(self, x: ArrayLike) -> Array:
        return sigmoid(floats(x))

    def curvature(self, x: ArrayLike) -> Array:
        return sigmoid(floats(x)) * sigmoid(-floats(x))

    def bregman(self, x: ArrayLike, x0: ArrayLike) -> Array:
        # Negating both points keeps the gap, and left of 0 the slope is small enough to keep its digits.
        sign = np.where(floats(x0) > 0, -1.0, 1.0)
        x, x0 = sign * floats(x), sign * floats(x0)
        slope, step = sigmoid(x0), np.clip(x - x0, -1, 1)
        rise = slope * np.expm1(step)
        near = slope * exp_gap(step) - exp_gap(np.log1p(rise), rise)
        return np.where(np.abs(step) < 1, near, softplus(x) - softplus(x0) - slope * (x - x0))[()]

    def legendre(self, eta: ArrayLike) -> Array:
        eta = self._checked_slopes(eta, 0, 1)
        return eta * np.log(eta) + (1 - eta) * np.log1p(-eta)

    def dual_at(self, x: ArrayLike) -> Array:
        return super().dual_at(-np.abs(floats(x)))


class NegativeLog(Potential):
    name = "neglog"
    domain = (0.0, inf)
    anchor = 1.0
    _formula = r"-\log\,@"

    def value(self, x: ArrayLike) -> Array:
        return -np.log(floats(x))

    def slope(self, x: ArrayLike) -> Array:
        return -1 / floats(x)

    def curvature(self, x: ArrayLike) -> Array:
        return floats(x) ** -2

    def bregman(self, x: ArrayLike, x0: ArrayLike) -> Array:
        return ratio_gap(floats(x), floats(x0))

    def legendre(self, eta: ArrayLike) -> Array:
        return -1 - np.log(-self._checked_slopes(eta, -inf, 0))


class XLogX(Potential):
    name = "xlogx"
    domain = (0.0, inf)
    anchor = 1.0
    _formula = r"@\,\log\,@"

    def value(self, x: ArrayLike) -> Array:
        with np.errstate(divide="ignore"):
            return times_log(floats(x), np.log(floats(x)))

    def slope(self, x: ArrayLike) -> Array:
        return 1 + np.log(floats(x))

    def curvature(self, x: ArrayLike) -> Array:
        return 1 / floats(x)

    def bregman(self, x: ArrayLike, x0: ArrayLike) -> Array:
        return entropy_gap(floats(x), floats(x0))

    def legendre(self, eta: ArrayLike) -> Array:
        return Exp().value(floats(eta) - 1)

    def dual_at(self, x: ArrayLike) -> Array:
        return +floats(x)


class Exp(Potential):
    name = "exp"
    _formula = "e^{@}"

    def value(self, x: ArrayLike) -> Array:
        with np.errstate(over="ignore"):
            return np.exp(floats(x))

    slope = curvature = value

    def bregman(self, x: ArrayLike, x0: ArrayLike) -> Array:
        step = floats(x) - floats(x0)
        near, far = np.minimum(step, 1), np.maximum(step, 1)
        above = self.value(x) * (1 - np.exp(-far) * (1 + far))
        return np.where(step < 1, self.value(x0) * exp_gap(near), above)[()]

    def legendre(self, eta: ArrayLike) -> Array:
        eta = self._checked_slopes(eta, 0, inf)
        return eta * (np.log(eta) - 1)

    def dual_at(self, x: ArrayLike) -> Array:
        return (floats(x) - 1) * self.value(x)


class Quartic(Potential):
    name = "quartic"
    anchor = 1.0
    _formula = "@^4"

    def value(self, x: ArrayLike) -> Array:
        return floats(x) ** 4

    def slope(self, x: ArrayLike) -> Array:
        return 4 * floats(x) ** 3

    def curvature(self, x: ArrayLike) -> Array:
        return 12 * floats(x) ** 2

    def bregman(self, x: ArrayLike, x0: ArrayLike) -> Array:
        x, x0 = floats(x), floats(x0)
        return (x - x0) ** 2 * ((x + x0) ** 2 + 2 * x0**2)

    def legendre(self, eta: ArrayLike) -> Array:
        return 3 * np.cbrt(floats(eta) / 4) ** 4


class BernoulliPotential(Softplus):
    name, distributions = "bernoulli", "Bernoulli"


class PoissonPotential(Exp):
    name, distributions = "poisson", "Poisson"


class ExponentialPotential(NegativeLog):
    """θ is minus the rate, so this is `neglog` in a mirror."""

    name = distributions = "exponential"
    domain = (-inf, 0.0)
    anchor = -1.0
    _formula = r"-\log(-@)"

    def value(self, x: ArrayLike) -> Array:
        return super().value(-floats(x))

    def bregman(self, x: ArrayLike, x0: ArrayLike) -> Array:
        return super().bregman(-floats(x), -floats(x0))

    def legendre(self, eta: ArrayLike) -> Array:
        return super().legendre(-self._checked_slopes(eta, 0, inf))


POTENTIALS: dict[str, Potential] = {
    named.name: named
    for named in (
        Quadratic(),
        Softplus(),
        NegativeLog(),
        XLogX(),
        Exp(),
        Quartic(),
        BernoulliPotential(),
        PoissonPotential(),
        ExponentialPotential(),
    )
}
