"""Dropout as an exact sum over masks. Each unit is kept with probability `keep`, and then divided by it."""

import numpy as np
from numpy.typing import ArrayLike

from duallyflat.errors import BadInput
from duallyflat.geometry.core.family import checked_count
from duallyflat.geometry.curved.model import CurvedModel
from duallyflat.geometry.numerics.arrays import Array, floats, total

MOST_UNITS = 16


def all_masks(units: int) -> Array:
    """All 2^units rows of zeros and ones, from nothing kept to everything kept."""
    checked_count(units, "units to drop", 1, MOST_UNITS)
    return floats(np.arange(2**units)[:, None] >> np.arange(units) & 1)


def checked_keep(keep: float) -> float:
    if not 0 < keep <= 1:
        raise BadInput(f"cannot keep a unit with probability {keep:g}; give one above 0 and at most 1")
    return keep


def mask_probabilities(masks: ArrayLike, keep: float) -> Array:
    return np.where(floats(masks) > 0, checked_keep(keep), 1 - keep).prod(axis=-1)


def mask_factors(model: CurvedModel, keep: float) -> tuple[Array, Array]:
    """What each mask that can occur multiplies the weights by, and its probability."""
    if keep == 1:
        return np.ones((1, model.dim)), np.ones(1)
    masks = all_masks(len(model.units))
    chances = mask_probabilities(masks, keep)
    return 1 + (masks / keep - 1) @ model.units, chances


def dropout_loss(model: CurvedModel, target: ArrayLike, w: ArrayLike, keep: float) -> Array:
    """The expectation over masks of KL[target : masked model]."""
    w, q = model.weights(w), model.target(target)
    factors, chances = mask_factors(model, keep)
    lead = max(w.ndim - 1, q.ndim - len(model.shape))
    return np.tensordot(chances, model.kl(q, w * factors.reshape(-1, *[1] * lead, model.dim)), 1)[()]


def fisher_penalty(model: CurvedModel, w: ArrayLike, keep: float) -> Array:
    """(1 − keep)/(2 keep) times the squared Fisher lengths of the units' weights, summed.

    It is the second-order term of the expected KL[model : masked model].
    """
    w, odds = model.weights(w), (1 - checked_keep(keep)) / keep
    parts = w[..., None, :] * model.units
    return odds / 2 * total(total(parts @ model.at(w).metric * parts))
