"""A distribution on some points of a panel: discs whose areas are its probabilities, and its spread."""

import numpy as np

from duallyflat.diagrams.core.marks import Marks, Polyline, Shade, xy
from duallyflat.diagrams.core.themes import Role
from duallyflat.geometry import Array


def _circle(sides: int) -> Array:
    angles = np.linspace(0, 2 * np.pi, sides + 1)
    return xy(np.cos(angles), np.sin(angles))


_DISC, _ELLIPSE = _circle(24), _circle(120)


def discs(name: str, centres: Array, chances: Array, certain: float, smallest: float, role: Role) -> Marks:
    """Probability 1 has radius `certain`, and radii under `smallest` are left out.

    Each has a rim, so that they stay distinct where they overlap.
    """
    radii = certain * np.sqrt(chances)
    seen = radii >= smallest
    if not seen.any():
        return {}
    rims = centres[seen, None] + radii[seen, None, None] * _DISC
    return {name: Shade([list(rims)], role, 0.25), f"{name}.rims": Polyline(rims, role=role, weight="hair")}


def spread(centres: Array, chances: Array) -> Array:
    """The ellipse two standard deviations from the mean, anticlockwise from the right."""
    mean = chances @ centres
    variances, axes = np.linalg.eigh((centres - mean).T * chances @ (centres - mean))
    return mean + 2 * _ELLIPSE @ (axes * np.sqrt(np.maximum(variances, 0))) @ axes.T
