"""Exact dually flat geometry: points, curves and numbers, with nothing about drawing."""

from .alpha import alpha_chart, alpha_divergence, alpha_geodesic, alpha_mean
from .alternation import Alternation, em
from .arc import Arc, CriticalPoint
from .arrays import Array
from .bernoulli import Bernoulli
from .beta import Beta
from .catalogue import FAMILIES, family, potential
from .categorical import Categorical
from .chart import Chart
from .euclidean import Euclidean
from .failures import NoSolution
from .flat import Flat
from .gamma import Gamma
from .gaussian import Gaussian
from .general import PotentialFamily
from .geodesic import Geodesic
from .manifold import Family
from .matrices import PositiveDefinite
from .normal import MultivariateNormal
from .potentials import POTENTIALS, Potential
from .rates import Exponential, Poisson, PositiveMeasures
from .typed import TypedFamily, TypedPotential

__all__ = [
    "FAMILIES",
    "POTENTIALS",
    "Alternation",
    "Arc",
    "Array",
    "Bernoulli",
    "Beta",
    "Categorical",
    "Chart",
    "CriticalPoint",
    "Euclidean",
    "Exponential",
    "Family",
    "Flat",
    "Gamma",
    "Gaussian",
    "Geodesic",
    "MultivariateNormal",
    "NoSolution",
    "Poisson",
    "PositiveDefinite",
    "PositiveMeasures",
    "Potential",
    "PotentialFamily",
    "TypedFamily",
    "TypedPotential",
    "alpha_chart",
    "alpha_divergence",
    "alpha_geodesic",
    "alpha_mean",
    "em",
    "family",
    "potential",
]
