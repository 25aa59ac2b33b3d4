"""Curved models, given by a smooth map from weights to logits, and dropout on them."""

from duallyflat.geometry.curved.balls import Ball, ball_ratio, ball_series, geodesic_circle, room
from duallyflat.geometry.curved.bending import Flattened, flatten
from duallyflat.geometry.curved.dropout import all_masks, dropout_loss, fisher_penalty, mask_probabilities
from duallyflat.geometry.curved.fitting import divergence_from, fit, penalised_fit
from duallyflat.geometry.curved.frame import Frame, Split
from duallyflat.geometry.curved.model import CurvedModel
from duallyflat.geometry.curved.submodels import Ensemble, SubModel
from duallyflat.geometry.curved.two_units import TwoUnits

__all__ = [
    "Ball",
    "CurvedModel",
    "Ensemble",
    "Flattened",
    "Frame",
    "Split",
    "SubModel",
    "TwoUnits",
    "all_masks",
    "ball_ratio",
    "ball_series",
    "divergence_from",
    "dropout_loss",
    "fisher_penalty",
    "fit",
    "flatten",
    "geodesic_circle",
    "mask_probabilities",
    "penalised_fit",
    "room",
]
