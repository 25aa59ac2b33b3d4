"""Exact dually flat geometry: points, curves and numbers, with nothing about drawing."""

from .arrays import Array
from .catalogue import potential
from .categorical import Categorical
from .chart import Chart
from .euclidean import Euclidean
from .failures import NoSolution
from .gaussian import Gaussian
from .geodesic import Geodesic
from .manifold import Family
from .potentials import Potential

__all__ = [
    "Array",
    "Categorical",
    "Chart",
    "Euclidean",
    "Family",
    "Gaussian",
    "Geodesic",
    "NoSolution",
    "Potential",
    "potential",
]
