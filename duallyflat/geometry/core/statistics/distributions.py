"""Families of probability distributions, which can be sampled and fitted to samples."""

from abc import abstractmethod
from math import prod

import numpy as np
from numpy.typing import ArrayLike

from duallyflat.errors import BadInput
from duallyflat.geometry.core.family import Count, Family, Seed, checked_count
from duallyflat.geometry.numerics.arrays import Array, Mask, as_text, floats, inverse
from duallyflat.geometry.numerics.failures import NoSolution

_MOST_NUMBERS = 10**8
TINIEST = float(np.finfo(np.float64).tiny)
"""A draw that would underflow to 0, outside its family's support, is this instead."""


class Distributions(Family):
    """A data set has shape (N, *outcome), and any axes before those hold many data sets."""

    outcome: tuple[int, ...] = ()
    """The shape of one sample."""
    support: str = "finite numbers"
    """What samples are, in the words of an error message."""

    def _in_support(self, x: Array) -> Mask:
        return np.array(True)

    @abstractmethod
    def _fitted(self, x: Array) -> Array:
        """The point whose η is the mean of T(x). If there is none, it is anything outside the family."""

    @abstractmethod
    def _drawn(self, p: Array, shape: tuple[int, ...], rng: np.random.Generator) -> Array:
        """Samples of shape (*shape, *outcome). The points' leading axes broadcast to `shape`."""

    @np.errstate(all="ignore")
    def fit_or_nan(self, samples: ArrayLike) -> Array:
        """As `fit`, but with NaN for a data set whose likelihood has no maximum."""
        points = self._fitted(self._checked_samples(samples))
        return np.where((self.contains(points) | self.on_edge(points))[..., None], points, np.nan)

    def fit(self, samples: ArrayLike) -> Array:
        points = self.fit_or_nan(samples)
        if not (exists := ~np.isnan(points[..., 0])).all():
            which = f" in data set {as_text(np.argwhere(~exists)[0])}" if exists.ndim else ""
            raise NoSolution(
                f"the likelihood has no maximum in the {self.name} family: the samples{which} are too alike; "
                "give more of them, or more varied ones"
            )
        return points

    def _checked_samples(self, samples: ArrayLike) -> Array:
        try:
            x = floats(samples)
        except (TypeError, ValueError, OverflowError):
            raise BadInput(f"{samples!r:.60} is not an array of samples; give {self.support}") from None
        axis = x.ndim - len(self.outcome)
        if axis < 1 or x.shape[axis:] != self.outcome or not x.shape[axis - 1]:
            raise BadInput(f"cannot fit samples of shape {x.shape}; give a list of {self.support}")
        possible = np.isfinite(x).all(axis=tuple(range(axis, x.ndim))) & self._in_support(x)
        if not possible.all():
            raise BadInput(
                f"{as_text(x[~possible][0])} is not an outcome of the {self.name} family; give {self.support}"
            )
        if np.abs(x).max(initial=0) > 1e150:
            raise BadInput("a sample is beyond ±1e150, where its square overflows; rescale the samples")
        return x

    def sample(self, p: ArrayLike, count: Count, rng: Seed = None) -> Array:
        p = self._validate_batch(p)
        counts = tuple(checked_count(each, "samples", 0, _MOST_NUMBERS) for each in np.ravel(count).tolist())
        shape = p.shape[:-1] + counts
        checked_count(prod(shape + self.outcome), "numbers in the samples", 0, _MOST_NUMBERS)
        try:
            generator = np.random.default_rng(rng)
        except (TypeError, ValueError):
            raise BadInput(f"{rng!r:.60} is not a seed; give a whole number from 0, or a Generator") from None
        return self._drawn(p.reshape(*p.shape[:-1], *[1] * len(counts), self.size), shape, generator)

    def cramer_rao(self, p: ArrayLike, count: int = 1, chart: str | None = None) -> Array:
        """The least covariance of an unbiased estimate of a chart's coordinates from `count` samples."""
        p, count = self._validate_batch(p), checked_count(count, "samples", 1, 10**18)
        jacobian = self.chart(chart).jacobian(p)
        return self._symmetrised(jacobian) @ inverse(self.metric(p)) @ jacobian.mT / count
