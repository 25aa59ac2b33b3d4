"""Two tosses of a coin, whose outcomes are 0, 1 or 2 heads: a small model with closed-form projections."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from duallyflat.geometry.core.arc import Arc, CriticalPoint
from duallyflat.geometry.core.chart import Chart
from duallyflat.geometry.families.categorical import Categorical
from duallyflat.geometry.numerics.arrays import Array, column, floats, repeated, stacked
from duallyflat.geometry.numerics.stable import softmax

TOSSES = Categorical(3)
_HEADS, _LOG_WAYS = np.arange(3.0), np.log([1, 2, 1])


def heads(p: ArrayLike) -> Array:
    """The share of tosses that are heads."""
    return floats(p) @ _HEADS / 2


_FROM_ETA = np.array([[0.5, 1], [1, 0]])
# The share of heads and the chance that the tosses differ. It is affine in η.
SHARES = Chart.carrying(
    TOSSES.metric,
    lambda p: TOSSES.expectation(p) @ _FROM_ETA,
    lambda shares: TOSSES.from_expectation(floats(shares) @ np.linalg.inv(_FROM_ETA)),
    lambda p: _FROM_ETA @ TOSSES.metric(p),
)

# Rotates the square roots of the probabilities so that the binomials circle the last axis.
_ROTATION = np.array([[-1, 0, 1], [0, np.sqrt(2), 0], [1, 0, 1]]) / np.sqrt(2)


def _stereographic(p: ArrayLike) -> Array:
    rotated = np.sqrt(floats(p)) @ _ROTATION.T
    return rotated[..., :2] / (1 + rotated[..., 2:])


def _from_stereographic(coordinates: ArrayLike) -> Array:
    square = (floats(coordinates) ** 2).sum(axis=-1, keepdims=True)
    return (np.concatenate([2 * floats(coordinates), 1 - square], axis=-1) @ _ROTATION / (1 + square)) ** 2


def _stereographic_jacobian(p: ArrayLike) -> Array:
    roots = column(np.sqrt(floats(p)))
    rates = _ROTATION @ (roots * (np.eye(3)[:, 1:] - floats(p)[..., None, 1:]) / 2)
    return (rates[..., :2, :] - column(_stereographic(p)) * rates[..., 2:, :]) / (1 + _ROTATION[2:] @ roots)


# The sphere of square roots, projected so that angles are the Fisher metric's and the binomials a semicircle.
CONFORMAL = Chart.carrying(TOSSES.metric, _stereographic, _from_stereographic, _stereographic_jacobian)


class Binomials:
    """Independent tosses with chance u of heads. It is e-flat, and curved in the probabilities."""

    family = TOSSES

    def __call__(self, u: ArrayLike) -> Array:
        u = floats(u)
        return stacked((1 - u) ** 2, 2 * u * (1 - u), u**2)

    def at_odds(self, odds: ArrayLike) -> Array:
        """The member with log-odds log(u/(1 − u)), which is affine in θ and keeps its digits at both ends."""
        return softmax(_LOG_WAYS + column(odds) * _HEADS)

    def tangent(self, points: Array) -> Array:
        return repeated(_HEADS[1:], points)

    def critical_points(self, p: ArrayLike, kind: str) -> list[CriticalPoint]:
        """As for an `Arc`, with the log-odds as the parameter."""
        # Critical points of either kind lie between the odds that fit one pair of neighbouring outcomes.
        fits = np.diff(np.log(TOSSES.validate(p)) - _LOG_WAYS)
        arc = Arc(TOSSES, self.at_odds, (fits.min() - 1, fits.max() + 1), tangent=self.tangent)
        return arc.critical_points(p, kind)

    def project(self, p: Array, kind: str) -> Array:
        if kind == "m":
            return self.at_odds(np.log(heads(p) / heads(p[::-1])))
        return min(self.critical_points(p, kind), key=lambda critical: critical.divergence).point


@dataclass(frozen=True)
class Observed:
    """All distributions in which the two tosses differ with this chance. It is m-flat."""

    differ: float
    family = TOSSES

    def __call__(self, share: ArrayLike) -> Array:
        """The member in which this share of the equal pairs are heads."""
        share = floats(share)
        return stacked((1 - self.differ) * (1 - share), self.differ, (1 - self.differ) * share)

    def tangent(self, points: Array) -> Array:
        return stacked(1 / points[..., 0], 1 / points[..., 0] + 1 / points[..., 2])

    def project(self, p: Array, kind: str) -> Array:
        """Both projections keep the odds of the two outcomes that the observation cannot tell apart."""
        rest = (1 - self.differ) / (p[0] + p[2])
        return floats([rest * p[0], self.differ, rest * p[2]])
