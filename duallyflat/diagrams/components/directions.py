"""Directions in a plane, in degrees anticlockwise from the right."""

import numpy as np
from numpy.typing import ArrayLike

from duallyflat.diagrams.core.diagram import Axis
from duallyflat.diagrams.core.formatting import degrees
from duallyflat.diagrams.core.marks import xy
from duallyflat.geometry import Array


def unit_vector(angle: ArrayLike) -> Array:
    return xy(np.cos(np.radians(angle)), np.sin(np.radians(angle)))


def bearing(vector: Array) -> float:
    return float(np.degrees(np.arctan2(vector[1], vector[0])))


def direction_axis(symbol: str) -> Axis:
    """Half a turn of the vector with this symbol."""
    ticks = tuple((at, f"${degrees(at)}$") for at in (0, 90, 180))
    return Axis((0, 180), rf"\mathrm{{direction\ of}}\ {symbol}", ticks)
