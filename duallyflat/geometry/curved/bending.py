"""How the two-unit surface bends at a point, and how a penalty on that bend flattens a fit."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.polynomial import chebyshev
from numpy.typing import ArrayLike

from duallyflat.errors import BadInput
from duallyflat.geometry.curved.calculus import differentiated, minimise
from duallyflat.geometry.curved.frame import Split
from duallyflat.geometry.curved.two_units import SIGNS, TwoUnits
from duallyflat.geometry.numerics.arrays import Array, column, floats, total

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
        """The split acceleration of w + t·velocity + t²·steering/2 at t = 0, in (θ₁, θ₂, θ₁₂)."""
        whole = self._frame.acceleration(velocity) + self._frame.velocity(steering)
        return Split(*map(self._model.components, self._frame.split(whole)))

    def along(self, velocity: ArrayLike) -> Array:
        """‖L(u, u)‖ for the unit vector u along each velocity."""
        v = floats(velocity)
        return np.abs(total(v @ self._form * v)) / total(v @ self._frame.metric * v)


class Flattened(NamedTuple):
    """A fit of both the weights and the bend, its KL[target : fit], and ‖L‖ there at α = 1."""

    weights: Array
    kappa: Array
    kl: Array
    norm: Array

    @classmethod
    def of(cls, target: Array, w: Array, kappa: Array) -> "Flattened":
        model = TwoUnits(kappa)
        return cls(w, model.kappa[()], model.kl(target, w), model.at(w).norm())


def flatten(target: ArrayLike, penalty: ArrayLike) -> Flattened:
    """The least KL[target : p_w] + penalty·‖L‖ over w and κ, for one target and each of the penalties."""
    theta, penalty, flat = TwoUnits.coordinates(target), floats(penalty), TwoUnits(0)
    if not ((penalty >= 0) & np.isfinite(penalty)).all():
        raise BadInput("the penalty is negative or not finite; give one of 0 or more")
    product = theta[..., 0] * theta[..., 1]
    if theta.ndim > 1 or abs(theta[2]) > 100 * abs(product) + 1e-12:
        raise BadInput("no surface with kappa within 100 holds the target; give one with larger θ₁ and θ₂")
    q, exact = flat.target(target), theta[2] / product if abs(theta[2]) > 1e-12 else 0.0
    independent = np.arctanh(SIGNS[:2] @ q)

    # ‖L‖ has a corner at κ = 0, but is smooth in the root of |κ|.
    def loss(x: Array) -> Array:
        model, w = TwoUnits(sides * x[..., 2] ** 2), x[..., :2]
        return model.kl(q, w) + penalty * model.at(w).norm()

    sides = np.sign(exact)
    ends = np.array([[*independent, 0], [*theta[:2], np.sqrt(abs(exact))]])
    shares = np.linspace(0.05, 1, 20).reshape(-1, *[1] * penalty.ndim, 1) + np.zeros((*penalty.shape, 1))
    line = ends[0] + shares * (ends[1] - ends[0])
    start = np.take_along_axis(line, loss(line).argmin(axis=0)[None, ..., None], axis=0)
    x, least = minimise(lambda x: differentiated(loss, x, 2.0**-10), start)
    x = np.where(column(least < flat.kl(q, independent) - 1e-15) > 0, x, ends[0])
    return Flattened.of(q, x[..., :2], sides * x[..., 2] ** 2 + 0.0)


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
        return Flattened.of(self._target, fit[..., :2], fit[..., 2])
