"""Exact dually flat geometry: points, curves and numbers, with nothing about drawing."""

from duallyflat.geometry.catalog import FAMILIES, family, potential
from duallyflat.geometry.core.arc import Arc, CriticalPoint
from duallyflat.geometry.core.ball import DivergenceBall
from duallyflat.geometry.core.bisector import Bisector
from duallyflat.geometry.core.chart import Chart
from duallyflat.geometry.core.em import Alternation, em
from duallyflat.geometry.core.family import Family
from duallyflat.geometry.core.flat import Flat
from duallyflat.geometry.core.geodesic import Geodesic
from duallyflat.geometry.core.potential_family import PotentialFamily
from duallyflat.geometry.core.potentials import POTENTIALS, Potential
from duallyflat.geometry.core.statistics.chernoff import Chernoff
from duallyflat.geometry.core.statistics.distributions import Distributions
from duallyflat.geometry.core.statistics.kmeans import Clustering
from duallyflat.geometry.core.statistics.voronoi import Voronoi, VoronoiEdge
from duallyflat.geometry.families.alpha import alpha_chart, alpha_divergence, alpha_geodesic, alpha_mean
from duallyflat.geometry.families.bernoulli import Bernoulli
from duallyflat.geometry.families.categorical import Categorical
from duallyflat.geometry.families.dirichlet import Beta, Dirichlet
from duallyflat.geometry.families.euclidean import Euclidean
from duallyflat.geometry.families.gamma import Gamma
from duallyflat.geometry.families.gaussian import Gaussian
from duallyflat.geometry.families.matrices import PositiveDefinite
from duallyflat.geometry.families.normal import MultivariateNormal
from duallyflat.geometry.families.rates import Exponential, Poisson, PositiveMeasures
from duallyflat.geometry.formulas.custom import TypedFamily, TypedPotential
from duallyflat.geometry.learning.descent import Descent, Flow, Loss, stable_rate
from duallyflat.geometry.learning.experiments import Estimates, Experiments
from duallyflat.geometry.learning.losses import FormulaLoss, FunctionLoss, KLLoss, loss_of
from duallyflat.geometry.learning.mixture import GaussianMixture
from duallyflat.geometry.numerics.arrays import Array
from duallyflat.geometry.numerics.failures import NoSolution

__all__ = [
    "FAMILIES",
    "POTENTIALS",
    "Alternation",
    "Arc",
    "Array",
    "Bernoulli",
    "Beta",
    "Bisector",
    "Categorical",
    "Chart",
    "Chernoff",
    "Clustering",
    "CriticalPoint",
    "Descent",
    "Dirichlet",
    "Distributions",
    "DivergenceBall",
    "Estimates",
    "Euclidean",
    "Experiments",
    "Exponential",
    "Family",
    "Flat",
    "Flow",
    "FormulaLoss",
    "FunctionLoss",
    "Gamma",
    "Gaussian",
    "GaussianMixture",
    "Geodesic",
    "KLLoss",
    "Loss",
    "MultivariateNormal",
    "NoSolution",
    "Poisson",
    "PositiveDefinite",
    "PositiveMeasures",
    "Potential",
    "PotentialFamily",
    "TypedFamily",
    "TypedPotential",
    "Voronoi",
    "VoronoiEdge",
    "alpha_chart",
    "alpha_divergence",
    "alpha_geodesic",
    "alpha_mean",
    "em",
    "family",
    "loss_of",
    "potential",
    "stable_rate",
]
