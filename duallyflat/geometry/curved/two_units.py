"""The smallest curved model with something to drop: two units and one bend."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from duallyflat.errors import BadInput
from duallyflat.geometry.curved.calculus import Jet, differentiated, minimise
from duallyflat.geometry.curved.model import CurvedModel
from duallyflat.geometry.numerics.arrays import Array, column, floats, stacked
from duallyflat.geometry.numerics.stable import softmax

SIGNS = np.array([[1.0, 1, -1, -1], [1, -1, 1, -1], [1, -1, -1, 1]])
"""s₁, s₂ and s₁s₂ for the outcomes ++, +−, −+ and −−."""
_MIXED = column(1 - np.eye(2)) * SIGNS[2]


class TwoUnits(CurvedModel):
    """Logits w₁s₁ + w₂s₂ + κw₁w₂s₁s₂ on pairs of signs: the surface θ₁₂ = κθ₁θ₂.

    Outside of fits, κ may be an array that broadcasts against the weights' leading axes.
    """

    def __init__(self, kappa: ArrayLike) -> None:
        self.kappa = floats(kappa)
        if not np.isfinite(self.kappa).all():
            raise BadInput("kappa is not finite; give a number such as 1")
        super().__init__(lambda w: self.surface(w) @ SIGNS, 2)

    def _shape(self) -> tuple[int, ...]:
        return (4,)

    def surface(self, w: ArrayLike) -> Array:
        """(θ₁, θ₂, θ₁₂) of the model's point."""
        w = floats(w)
        return stacked(w[..., 0], w[..., 1], self.kappa * w[..., 0] * w[..., 1])

    def jet(self, w: Array) -> Jet:
        first = SIGNS[:2] + column(column(self.kappa) * w[..., ::-1]) * SIGNS[2]
        return self._logits(w), first, self.kappa[..., None, None, None] * _MIXED

    @staticmethod
    def components(logits: ArrayLike) -> Array:
        """Logits, or a change of logits such as an acceleration, in (θ₁, θ₂, θ₁₂)."""
        return floats(logits) @ SIGNS.T / 4

    @classmethod
    def coordinates(cls, p: ArrayLike) -> Array:
        """(θ₁, θ₂, θ₁₂) of any distribution on the four outcomes."""
        p = floats(p)
        if p.shape[-1:] != (4,) or not ((p > 0) & np.isfinite(p)).all():
            raise BadInput("give four probabilities above 0, for the outcomes ++, +-, -+ and --")
        return cls.components(np.log(p))

    @staticmethod
    def from_coordinates(theta: ArrayLike) -> Array:
        return softmax(floats(theta) @ SIGNS)

    def gap(self, p: ArrayLike) -> Array:
        """θ₁₂ − κθ₁θ₂: the height of a distribution above the surface."""
        theta = self.coordinates(p)
        return theta[..., 2] - self.surface(theta)[..., 2]


class Flattened(NamedTuple):
    """A fit of both the weights and the bend, its KL[target : fit], and ‖L‖ there at α = 1."""

    weights: Array
    kappa: Array
    kl: Array
    norm: Array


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
    model, w = TwoUnits(sides * x[..., 2] ** 2 + 0.0), x[..., :2]
    return Flattened(w, model.kappa[()], model.kl(q, w), model.at(w).norm())
