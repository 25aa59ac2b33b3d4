"""How the two-unit surface bends at a point, and how a penalty on that bend flattens a fit."""

from functools import cached_property

import numpy as np
from numpy.polynomial import chebyshev
from numpy.typing import ArrayLike

from duallyflat.geometry.curved.frame import Split
from duallyflat.geometry.curved.two_units import SIGNS, Flattened, TwoUnits, flatten
from duallyflat.geometry.numerics.arrays import Array, floats, total

_DEGREE = 27


class Bend:
    """The e-connection's second fundamental form at the weights w. Velocities are changes of weights."""

    def __init__(self, kappa: float, w: ArrayLike) -> None:
        self._model = TwoUnits(kappa)
        self._frame = frame = self._model.at(w)
        normal = frame.split(SIGNS[2]).normal
        self._form = frame.inner(frame.form(), normal) / np.sqrt(frame.inner(normal, normal))
        self.norm = float(frame.norm())

    @cached_property
    def gauss_curvature(self) -> float:
        return float(self._frame.scalar_curvature / 2)

    def lifted(self, velocity: ArrayLike) -> Array:
        """A velocity in (θ₁, θ₂, θ₁₂)."""
        return self._model.components(self._frame.velocity(velocity))

    def acceleration(self, velocity: ArrayLike, steering: ArrayLike) -> Split:
        """That of the curve w + t·velocity + t²·steering/2 at t = 0, split, in (θ₁, θ₂, θ₁₂)."""
        whole = self._frame.acceleration(velocity) + self._frame.velocity(steering)
        return Split(*map(self._model.components, self._frame.split(whole)))

    def along(self, velocity: ArrayLike) -> Array:
        """‖L(u, u)‖ for the unit vector u along each velocity."""
        v = floats(velocity)
        return np.abs(total(v @ self._form * v)) / total(v @ self._frame.metric * v)


class Flattening:
    """`flatten` for every penalty, solved once. It suits a target whose best fit moves without jumps.

    From the penalty `flat_from` on, the best κ is exactly 0.
    """

    def __init__(self, target: ArrayLike) -> None:
        self._target = TwoUnits(0).target(target)
        first, second, both = SIGNS @ self._target
        self._flat = np.array([np.arctanh(first), np.arctanh(second), 0])
        # At κ = 0 the norm grows as |κ|, and KL falls at this rate.
        self.flat_from = float(abs(self._flat[0] * self._flat[1] * (both - first * second)))
        nodes = chebyshev.chebpts2(_DEGREE + 1)
        # The fit moves fastest under small penalties, so the series is in the penalty's root.
        fits = flatten(self._target, self.flat_from * ((nodes + 1) / 2) ** 2)
        self._series = chebyshev.chebfit(nodes, np.column_stack([fits.weights, fits.kappa]), _DEGREE)

    def __call__(self, penalty: ArrayLike) -> Flattened:
        share = np.minimum(floats(penalty) / self.flat_from, 1)[..., None]
        angles = np.arccos(2 * np.sqrt(share) - 1) * np.arange(_DEGREE + 1)
        fit = np.where(share < 1, np.cos(angles) @ self._series, self._flat)
        model, w = TwoUnits(fit[..., 2]), fit[..., :2]
        return Flattened(w, model.kappa[()], model.kl(self._target, w), model.at(w).norm())
