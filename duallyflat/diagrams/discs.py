"""A finite distribution over a panel, as discs whose areas are its probabilities."""

import numpy as np

from duallyflat.diagrams.marks import xy
from duallyflat.geometry import Array

_ANGLES = np.linspace(0, 2 * np.pi, 25)
_CIRCLE = xy(np.cos(_ANGLES), np.sin(_ANGLES))


def discs(centres: Array, chances: Array, certain: float, smallest: float) -> Array:
    """Outlines (k, n, 2). Probability 1 has radius `certain`, and radii under `smallest` are left out."""
    radii = certain * np.sqrt(chances)
    seen = radii >= smallest
    return centres[seen, None] + radii[seen, None, None] * _CIRCLE
