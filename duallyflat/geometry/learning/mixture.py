"""A mixture of Gaussians, and the one Gaussian that fits it best under each order of KL."""

from functools import cached_property
from math import log, pi

import numpy as np
from numpy.typing import ArrayLike

from duallyflat.errors import BadInput
from duallyflat.geometry.families.gaussian import Gaussian
from duallyflat.geometry.learning.smoothing import Smoothed
from duallyflat.geometry.numerics.arrays import Array, apply, column, floats, matrix_2x2, stacked

MOST_COMPONENTS = 16
_MOST_SPAN = 1e9  # in narrowest widths
_GAUSSIAN = Gaussian()
_LOG_ROOT_TWO_PI = log(2 * pi) / 2

_LEADS = np.array([-36.0, -15, -6, -2, 0, 2, 6, 15, 36])
"""Integrals are broken where one component's log density leads another's by these amounts."""


def _listed(values: ArrayLike, what: str) -> Array:
    try:
        numbers = np.array(values, dtype=np.float64, ndmin=1)
    except (TypeError, ValueError, OverflowError):
        raise BadInput(
            f"{values!r:.60} is not a list of {what}; give one number for each component"
        ) from None
    if numbers.ndim > 1 or not 1 <= len(numbers) <= MOST_COMPONENTS or not (np.abs(numbers) <= 1e100).all():
        raise BadInput(f"cannot use these {what}; give 1 to {MOST_COMPONENTS} numbers within ±1e100")
    return numbers


class GaussianMixture:
    """Weights are read as divided by their sum. A fit q is a Gaussian (μ, σ), and the losses take batches."""

    def __init__(self, weights: ArrayLike, means: ArrayLike, widths: ArrayLike) -> None:
        weights, means, widths = map(_listed, (weights, means, widths), ("weights", "means", "widths"))
        if not len(weights) == len(means) == len(widths):
            raise BadInput(
                f"there are {len(weights)} weights, {len(means)} means and {len(widths)} widths; "
                "give one of each for every component"
            )
        if weights.min() < 0 or not weights.any():
            raise BadInput("a weight is negative, or all are 0; give weights of 0 or more")
        if widths.min() < 1e-100:
            raise BadInput(f"a width is {widths.min():g}; give widths above 0, and at least 1e-100")
        if max(np.ptp(means), widths.max()) > _MOST_SPAN * widths.min():
            raise BadInput(f"the mixture spans over {_MOST_SPAN:g} of its narrowest width; widen that one")
        self.weights, self.means, self.widths = weights / weights.sum(), means, widths

        # The work is done on the components that count, narrowest first, with that one's mean as the origin.
        used = np.flatnonzero(weights)[widths[weights > 0].argsort()]
        self._origin = np.array([means[used[0]], 0])
        self._weights, self._means, self._widths = (
            self.weights[used],
            means[used] - self._origin[0],
            widths[used],
        )
        self._peaks = np.log(self._weights) - np.log(self._widths) - _LOG_ROOT_TWO_PI
        self._expected_log = Smoothed(self._log_density, self._breaks())

    @property
    def components(self) -> Array:
        """A row of weight, mean and width for each component that has any weight, from left to right."""
        rows = np.column_stack([self.weights, self.means, self.widths])[self.weights > 0]
        return rows[rows[:, 1].argsort(kind="stable")]

    def _logs(self, x: Array) -> Array:
        """The logarithm of each weighted component, along a new first axis."""
        peaks, means, widths = (
            each.reshape(-1, *[1] * x.ndim) for each in (self._peaks, self._means, self._widths)
        )
        return peaks - ((x - means) / (widths * np.sqrt(2))) ** 2

    def _log_density(self, x: Array) -> Array:
        logs = self._logs(x)
        largest = logs.max(axis=0)
        # The floor spares `exp` its slow path for underflow.
        return largest + np.log(np.exp(np.maximum(logs - largest, -50)).sum(axis=0))

    def density(self, x: ArrayLike) -> Array:
        return np.exp(self._logs(floats(x) - self._origin[0])).sum(axis=0)

    @np.errstate(all="ignore")
    def _breaks(self) -> Array:
        """Places between which the log density is smooth. It bends sharply where the lead changes hands."""
        first, second = (index[:, None] for index in np.triu_indices(len(self._means), 1))
        mean, width = self._means[first], self._widths[first]
        ratio, apart = width / self._widths[second], (mean - self._means[second]) / self._widths[second]
        lead, bend = 2 * (self._peaks[first] - self._peaks[second] - _LEADS), 1 - ratio**2
        # The roots of a quadratic, or its vertex where there are none.
        square = apart**2 + lead * bend
        larger = ratio * apart + np.copysign(np.sqrt(np.maximum(square, 0)), apart)
        smaller = np.where(square > 0, -(apart**2 + lead) / larger, np.nan)
        x = np.sort(mean + width * np.hstack([larger / bend, smaller]))

        logs = self._logs(x)
        lesser = np.minimum(*(np.take_along_axis(logs, index[None], axis=0)[0] for index in (first, second)))
        matters = logs.max(axis=0) - lesser < 40 + 1e-12 * np.abs(lesser)
        # Rounding each to a fraction of its pair's spacing lets many pairs share their breaks.
        gaps = np.diff(x, prepend=np.nan, append=np.nan)
        gaps[gaps == 0] = np.nan
        grain = 2 ** np.floor(np.log2(np.fmin(gaps[:, 1:], gaps[:, :-1])) - 1)
        return np.unique(np.where(np.isfinite(grain), np.round(x / grain) * grain, x)[matters])

    # The forward fit

    @cached_property
    def forward(self) -> Array:
        """The q with the least KL[mixture:q]. It has the mixture's mean and variance."""
        mean = self._weights @ self._means
        variance = self._weights @ (self._widths**2 + (self._means - mean) ** 2)
        return self._origin + stacked(mean, np.sqrt(variance))

    @cached_property
    def _least_forward_loss(self) -> float:
        negative_entropy = self._weights @ self._expected_log(stacked(self._means, self._widths))
        return max(0.0, float(negative_entropy - _GAUSSIAN.dual_potential(self.forward)))

    def forward_loss(self, q: ArrayLike) -> Array:
        """KL[mixture:q]."""
        return self._least_forward_loss + _GAUSSIAN.kl(self.forward, q)

    # The reverse fits

    def reverse_loss(self, q: ArrayLike) -> Array:
        """KL[q:mixture], which is NaN where σ is not above 0."""
        q = _GAUSSIAN._points(q) - self._origin
        inside = _GAUSSIAN.contains(q)
        losses = np.full(inside.shape, np.nan)
        losses[inside] = _GAUSSIAN.dual_potential(q[inside]) - self._expected_log(q[inside])
        return np.maximum(losses, 0)[()]

    def _jet(self, q: Array) -> tuple[Array, Array, Array]:
        """The reverse loss, and its gradient and Hessian with respect to μ, in widths, and log σ."""
        mean, first, second, third, fourth = self._expected_log.moments(q, 4).T
        hessian = -matrix_2x2(second, third, third, fourth + 2 * second)
        return _GAUSSIAN.dual_potential(q) - mean, -stacked(first, 1 + second), hessian

    def _starts(self) -> Array:
        """Each component, and then widths of every size on and between the modes. None is narrower."""
        means, narrowest = np.unique(self._means), self._widths[0]
        places = np.concatenate([means, (means[1:] + means[:-1]) / 2])
        widths = narrowest * 2.0 ** np.arange(np.log2(max(np.ptp(means), self._widths[-1]) / narrowest) + 1)
        return np.vstack([stacked(self._means, self._widths), stacked(column(places), widths).reshape(-1, 2)])

    @cached_property
    def reverse_all(self) -> Array:
        """Every local minimum of KL[q:mixture], of shape (count, 2), best first."""
        q, found = self._starts(), np.empty((0, 2))
        (loss, gradient, hessian), radius, way = self._jet(q), np.full(len(q), 0.5), np.zeros(len(q))
        for _ in range(200):
            # Newton's step, turned downhill at a saddle and kept short enough to stay in its basin.
            bends, axes = np.linalg.eigh(hessian)
            step = -apply(axes, apply(axes.mT, gradient) / np.maximum(np.abs(bends), 1e-9))
            size = np.hypot(*step.T)
            resolution = np.abs(np.spacing(q[:, 0])) / q[:, 1]
            done = (size < 1e-7 + resolution) | (np.hypot(*gradient.T) < 1e-11)
            step *= column(radius / np.maximum(size, radius))
            trial = stacked(q[:, 0] + q[:, 1] * step[:, 0], q[:, 1] * np.exp(step[:, 1]))
            found = np.vstack([found, trial[done & (bends[:, 0] > -1e-9)]])
            # Each minimum has a start near it, so one that has come far is not needed.
            going = ~done & (radius > 1e-9) & ((way < 4) | (not len(found)))
            if not going.any():
                break
            q, trial, loss, gradient, hessian, radius, way, size = (
                each[going] for each in (q, trial, loss, gradient, hessian, radius, way, size)
            )
            after, size = self._jet(trial), np.minimum(size, radius)
            better = after[0] <= loss + (1e-11 + resolution[going]) * (1 + np.abs(loss))
            for old, new in zip((q, loss, gradient, hessian), (trial, *after), strict=True):
                old[better] = new[better]
            radius, way = np.where(better, np.minimum(2 * radius, 0.5), size / 4), way + better * size
        distinct = found[~np.tril(_GAUSSIAN.distance(found[:, None], found) < 1e-3, -1).any(axis=1)]
        # Of two equally good fits, the left one comes first.
        order = np.lexsort((distinct[:, 0], self._jet(distinct)[0].round(10)))
        return self._origin + distinct[order]

    @property
    def reverse(self) -> Array:
        """The q with the least KL[q:mixture]."""
        return self.reverse_all[0]

    @cached_property
    def reverse_ties(self) -> int:
        """How many of the minima are as good as the best, which is one of them."""
        losses = self.reverse_loss(self.reverse_all)
        return int((losses < losses[0] + 1e-9).sum())
