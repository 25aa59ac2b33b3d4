"""The smallest curved model for dropout: two units, and a parameter κ that bends it."""

import numpy as np
from numpy.typing import ArrayLike

from duallyflat.errors import BadInput
from duallyflat.geometry.curved.calculus import Jet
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
