"""A grid as a chequerboard, whose cells can be told apart even where its lines nearly run together."""

import numpy as np

from duallyflat.diagrams.core.marks import xy
from duallyflat.geometry import Array

# Points crowd at the corners, where a chart that is near its edge stretches a side the most.
_ALONG = (np.arange(4)[:, None] + np.sin(np.linspace(0, np.pi / 2, 48)) ** 2).ravel()
_OUTLINE = xy(np.interp(_ALONG, range(5), [0, 1, 1, 0, 0]), np.interp(_ALONG, range(5), [0, 0, 1, 1, 0]))


def chequers(xs: Array, ys: Array) -> Array:
    """The outlines (k, n, 2) of every other cell between evenly spaced levels."""
    dark = np.add.outer(range(len(xs) - 1), range(len(ys) - 1)) % 2 == 0
    return xy(xs[:-1, None], ys[:-1])[dark][:, None] + _OUTLINE * (xs[1] - xs[0], ys[1] - ys[0])
