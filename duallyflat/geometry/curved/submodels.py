"""The nested models that are left when units are dropped, and averages of their fits."""

import numpy as np
from numpy.typing import ArrayLike

from duallyflat.errors import BadInput
from duallyflat.geometry.curved.calculus import Jet
from duallyflat.geometry.curved.fitting import divergence_from, fit
from duallyflat.geometry.curved.frame import Split
from duallyflat.geometry.curved.model import CurvedModel
from duallyflat.geometry.families.alpha import alpha_mean
from duallyflat.geometry.numerics.arrays import Array, floats


def _kept_weights(model: CurvedModel, mask: ArrayLike) -> Array:
    mask = floats(mask)
    if mask.shape != (len(model.units),) or not np.isin(mask, (0, 1)).all():
        raise BadInput(f"give a mask of {len(model.units)} entries: 1 for a kept unit, 0 for a dropped one")
    return 1 - (1 - mask) @ model.units


class SubModel(CurvedModel):
    """The part of `full` in which the units that `mask` marks 0 have no weight. Its weights are the rest."""

    def __init__(self, full: CurvedModel, mask: ArrayLike) -> None:
        self.full, self._kept = full, np.flatnonzero(_kept_weights(full, mask))
        if not self._kept.size:
            raise BadInput("this mask leaves no weights; keep at least one unit")
        self._axes = np.eye(full.dim)[self._kept]
        units = full.units[floats(mask) > 0][:, self._kept]
        super().__init__(lambda v: full.logits(v @ self._axes), len(self._kept), units)

    def _shape(self) -> tuple[int, ...]:
        return self.full.shape

    def embed(self, v: ArrayLike) -> Array:
        """A point or tangent vector in the full model's weights."""
        return self.weights(v) @ self._axes

    def jet(self, w: Array) -> Jet:
        logits, first, second = self.full.jet(w @ self._axes)
        axis = -len(self.shape) - 1
        return logits, first.take(self._kept, axis), second.take(self._kept, axis).take(self._kept, axis - 1)

    def inside(self, v: ArrayLike, alpha: ArrayLike = 1, damping: float = 0.0) -> Split:
        """The full model's ∇_i ∂_j for kept i and j, split along and across the sub-model.

        Both parts are in the full model's weights, (..., dim, dim, full.dim). −α gives the dual connection.
        """
        frame = self.full.at(self.embed(v), damping)
        whole = frame.connection(alpha).take(self._kept, -2).take(self._kept, -3)
        lowered = self._axes @ (frame.metric + damping * np.eye(self.full.dim))
        projector = np.linalg.solve(lowered @ self._axes.T, lowered).mT @ self._axes
        tangent = whole @ projector[..., None, :, :]
        return Split(tangent, whole - tangent)


class Ensemble:
    """The fits of one target by several sub-models: by default, by each that lacks one unit.

    `weights` (masks, dim) and `members` (masks, *shape) are those fits. `shares` weight them in a mean.
    """

    def __init__(
        self,
        model: CurvedModel,
        target: ArrayLike,
        masks: ArrayLike | None = None,
        shares: ArrayLike | None = None,
    ) -> None:
        self.model, q = model, model.target(target)
        if q.shape != model.shape:
            raise BadInput(f"an ensemble has one target; give probabilities of shape {model.shape}")
        self.masks = 1 - np.eye(len(model.units))[::-1] if masks is None else np.atleast_2d(floats(masks))
        self.shares = np.ones(len(self.masks)) if shares is None else floats(shares)
        self.weights = np.array([self._fit(mask, q) for mask in self.masks])
        self.members = model.distribution(self.weights)

    def _fit(self, mask: Array, q: Array) -> Array:
        if not _kept_weights(self.model, mask).any():
            return np.zeros(self.model.dim)
        part = SubModel(self.model, mask)
        return part.embed(fit(part, q))

    def mean(self, alpha: ArrayLike) -> Array:
        """The members' α-integration, for each α."""
        alpha = floats(alpha).reshape(np.shape(alpha) + (1,) * (len(self.model.shape) - 1))
        return alpha_mean(np.moveaxis(self.members, 0, -2), self.shares, alpha)

    def divergence(self, alpha: ArrayLike) -> Array:
        """How far that mean is from the model, as the least KL[mean : r] over it."""
        return divergence_from(self.model, self.mean(alpha))
