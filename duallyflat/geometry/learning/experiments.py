"""An experiment that is repeated many times, and how its estimates scatter about the truth."""

import math
from functools import cached_property

import numpy as np
import scipy
from numpy.typing import ArrayLike

from duallyflat.errors import BadInput, unknown
from duallyflat.geometry.core.family import Family, checked_count
from duallyflat.geometry.core.statistics.distributions import Distributions
from duallyflat.geometry.numerics.arrays import Array, lerp

_BLOCK = 64  # samples that each experiment draws at a time
_MOST_NUMBERS = 10**7
_KINDS = {"natural": "e", "expectation": "m"}


class Experiments:
    """`count` experiments, each with its own endless stream of samples from the `point`."""

    def __init__(self, family: Family, point: ArrayLike, count: int, seed: int = 0) -> None:
        if not isinstance(family, Distributions):
            raise family._no_samples()
        self.family, self.point = family, family.validate(point)
        self.count = checked_count(count, "experiments", 1, _MOST_NUMBERS)
        self._rng = np.random.default_rng(checked_count(seed, "as a seed", 0, 2**63))
        self._drawn = np.empty((self.count, 0, *family.outcome))
        self._fits: dict[int, Array] = {}

    def samples(self, size: int) -> Array:
        """The first so many of each experiment. They are the same whatever has been asked before."""
        size = checked_count(
            size, "samples", 1, _MOST_NUMBERS // self.count // math.prod(self.family.outcome)
        )
        if (lacking := size - self._drawn.shape[1]) > 0:
            shape = self.count, _BLOCK
            blocks = [self.family.sample(self.point, shape, self._rng) for _ in range(0, lacking, _BLOCK)]
            self._drawn = np.concatenate([self._drawn, *blocks], axis=1)
        return self._drawn[:, :size]

    def estimates(self, size: float) -> "Estimates":
        """From so many samples each. Between two whole sizes, each estimate moves in a straight line."""
        if not 1 <= size < math.inf:
            raise BadInput(f"an experiment cannot have {size:g} samples; give 1 or more")
        fewer, more = (self._fit(whole(round(size, 9))) for whole in (math.floor, math.ceil))
        points = fewer if fewer is more else lerp(fewer, more, np.array(size % 1))
        return Estimates(self.family, self.point, size, points[~np.isnan(points[:, 0])], self.count)

    def _fit(self, size: int) -> Array:
        if size not in self._fits:
            self._fits[size] = self.family.fit_or_nan(self.samples(size))
        return self._fits[size]


class Estimates:
    """The maximum-likelihood `points` from `size` samples each, less those that are `missing`."""

    def __init__(self, family: Family, truth: Array, size: float, points: Array, count: int) -> None:
        self.family, self.truth, self.size, self.points, self.count = family, truth, size, points, count
        self.missing, self.on_edge = count - len(points), int(family.on_edge(points).sum())

    @cached_property
    def mean(self) -> Array:
        """The average of the points' own numbers."""
        return self.truth + (self.points - self.truth).sum(axis=0) / max(1, len(self.points))

    @property
    def least_error(self) -> float:
        """What the Cramér–Rao bound makes of `error`, in every chart."""
        return math.sqrt(self.family.dim / self.size)

    def radius(self, share: float) -> float:
        """The Fisher radius of the ellipse that holds this share of the estimates, as their size grows."""
        if not 0 < share < 1:
            raise BadInput(f"an ellipse cannot hold a share of {share:g}; give one between 0 and 1")
        return math.sqrt(2 * scipy.special.gammaincinv(self.family.dim / 2, share) / self.size)

    def inside(self, share: float, chart: str) -> float:
        """The share of all the experiments whose estimates are in that ellipse, drawn in this chart."""
        return float((self._lengths(chart) <= self.radius(share)).sum() / self.count)

    def error(self, chart: str) -> float:
        """The root mean square of the errors in a chart, each measured by the metric at the truth."""
        return float(np.sqrt(np.mean(self._lengths(chart) ** 2))) if len(self.points) else math.inf

    def covariance(self, chart: str) -> Array:
        """Of the estimates' coordinates. It is infinite if one of them is, or if fewer than two exist."""
        errors, jacobian = self._errors(chart), self.family.chart(chart).jacobian(self.truth)
        if len(errors) < max(2, len(self.points)):
            return np.full((len(jacobian),) * 2, np.inf)
        return np.atleast_2d(np.cov(jacobian @ errors.T))

    def _errors(self, chart: str) -> Array:
        """Those that are finite, as tangent vectors, which keep digits that coordinates would lose."""
        if chart not in (known := self.family.charts.keys() & {"ordinary", *_KINDS}):
            raise unknown("chart", chart, sorted(known))
        points = self.points[self.family.contains(self.points)] if chart == "natural" else self.points
        return (
            self.family.velocity(self.truth, points, _KINDS[chart])
            if chart in _KINDS
            else points - self.truth
        )

    def _lengths(self, chart: str) -> Array:
        finite = self.family.norm(self.truth, self._errors(chart))
        return np.append(finite, np.full(len(self.points) - len(finite), np.inf))
