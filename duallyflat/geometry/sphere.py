"""The unit sphere and its charts. Angles are in degrees, and a pole is 1 for north or -1 for south."""

import numpy as np
from numpy.typing import ArrayLike

from duallyflat.geometry.numerics.arrays import Array, column, floats, stacked


def _sine(degrees: ArrayLike) -> Array:
    return np.sin(np.radians(degrees))


def heading(longitude: ArrayLike) -> Array:
    """The unit vector (..., 2) in the equator's plane that points to a longitude."""
    return stacked(np.cos(np.radians(longitude)), _sine(longitude))


def position(latitude: ArrayLike, longitude: ArrayLike) -> Array:
    """Points (..., 3), with the north pole on the z axis and longitude 0 on the x axis."""
    level = column(_sine(90 - np.abs(latitude))) * heading(longitude)
    return stacked(level[..., 0], level[..., 1], _sine(latitude))


def wrapped(longitude: float) -> float:
    """The same meridian, as a longitude from -180 to 180."""
    return longitude - 360 * round(longitude / 360)


def radius(latitude: ArrayLike, pole: int) -> Array:
    """How far from the axis the ray from a pole meets the equator's plane; infinite for that pole itself."""
    toward = pole * floats(latitude)
    # Sines of half the angles to the two poles keep their digits near either pole.
    with np.errstate(divide="ignore"):
        return _sine((90 + toward) / 2) / _sine((90 - toward) / 2)


def stereographic(latitude: ArrayLike, longitude: ArrayLike, pole: int) -> Array:
    """Coordinates (..., 2) in the chart that projects from a pole. That pole has none."""
    return column(radius(latitude, pole)) * heading(longitude)
