"""Curved models whose geometry is known."""

import numpy as np

from duallyflat.geometry.curved import CurvedModel

X = np.linspace(-30, 30, 201)
GAUSSIANS = CurvedModel(lambda w: -(((X - w[..., :1]) / w[..., 1:]) ** 2) / 2, 2)


def simplex(n):
    """All distributions on n outcomes, in a chart that is neither θ nor η."""
    return CurvedModel(lambda w: np.concatenate([0 * w[..., :1], np.sinh(w)], axis=-1), n - 1)
