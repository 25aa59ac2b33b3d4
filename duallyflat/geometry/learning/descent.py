"""A loss on a family, its gradients, and the ways to descend it."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from math import inf
from numbers import Real
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from duallyflat.errors import BadInput, blame, unknown
from duallyflat.geometry.core.family import Family, checked_count
from duallyflat.geometry.learning.integration import integral_curve
from duallyflat.geometry.numerics.arrays import Array, apply, as_text, floats, solve
from duallyflat.geometry.numerics.failures import NoSolution

METHODS = ("plain", "natural", "mirror")
Ending = Literal["finished", "left", "diverged", "stalled"]

_FLAT_CHARTS = {"natural": "e", "expectation": "m"}
_MOST_STEPS = 100_000
_LARGEST = 1e100  # a little further out, the closed forms overflow


class Descent(NamedTuple):
    """The iterates from the start on, all inside the family, and the loss at each.

    The `ending` is "finished", or else the next step "left" the family or the loss's domain, or "diverged".
    """

    points: Array
    losses: Array
    ending: Ending

    @property
    def trouble(self) -> str:
        """What went wrong, as words to follow the method's name. They are empty if nothing did."""
        if self.ending == "finished":
            return "ends with a higher loss" if self.losses[-1] > self.losses[0] else ""
        return f"{'leaves the domain' if self.ending == 'left' else 'diverges'} at step {len(self.points)}"


@dataclass(frozen=True)
class Flow:
    """Call it with times for points. It rests at its ends before 0 and after `duration`.

    The `ending` is "finished", or else the curve is shorter than was asked: it "left" the family or the
    loss's domain, or "stalled" where it blows up or turns too abruptly to be followed.
    """

    points: Callable[[Array], Array]
    duration: float
    ending: Ending

    def __call__(self, t: ArrayLike) -> Array:
        return self.points(np.clip(floats(t), 0, self.duration))


def checked_time(value: Any, what: str) -> float:
    if not (isinstance(value, Real) and 0 <= float(value) < inf):
        raise BadInput(f"{value!r:.60} is not a {what}; give a finite number of 0 or more")
    return float(value)


def stable_rate(family: Family, points: ArrayLike) -> float:
    """A round rate, up to 0.1, at which plain steps in θ and in η settle on a KL target at these points."""
    # There the Hessian is G in θ and G⁻¹ in η, and steps are stable below 2 over its largest eigenvalue.
    curvatures = np.linalg.eigvalsh(family.chart("natural").metric(floats(points)))
    return float(f"{min(0.1, 0.7 * curvatures.min(), 0.7 / curvatures.max()):.1g}")


class Loss(ABC):
    """A function on a family. Call it with points for its values. Charts are named as in `Family.chart`."""

    family: Family

    @abstractmethod
    def __call__(self, p: ArrayLike) -> Array: ...

    @abstractmethod
    def _differential(self, p: Array) -> Array:
        """The derivatives along the basis of tangent vectors."""

    def _steepest(self, p: Array) -> Array:
        return self.family._symmetrised(solve(self.family.metric(p), self._differential(p)))

    def gradient(self, p: ArrayLike, chart: str | None = None) -> Array:
        """The partial derivatives in a chart. In `probabilities` they are the ones that sum to 0."""
        p = self.family._points(p)
        jacobian, differential = self.family.chart(chart).jacobian(p), self._differential(p)
        if jacobian.shape[-2] > self.family.dim:
            basis, triangle = np.linalg.qr(jacobian)
            return apply(basis, solve(triangle.mT, differential))
        return self.family._symmetrised(solve(jacobian.mT, differential))

    def plain_gradient(self, p: ArrayLike, chart: str | None = None) -> Array:
        """The tangent vector whose components in a chart are the `gradient` there."""
        p = self.family._points(p)
        jacobian, gradient = self.family.chart(chart).jacobian(p), self.gradient(p, chart)
        if jacobian.shape[-2] > self.family.dim:
            basis, jacobian = np.linalg.qr(jacobian)
            gradient = apply(basis.mT, gradient)
        return self.family._symmetrised(solve(jacobian, gradient))

    def natural_gradient(self, p: ArrayLike, chart: str | None = None) -> Array:
        """G⁻¹∇L: a tangent vector, or its components in a chart if one is named."""
        p = self.family._points(p)
        vector = self._steepest(p)
        return vector if chart is None else apply(self.family.chart(chart).jacobian(p), vector)

    def _checked_start(self, start: ArrayLike) -> Array:
        with blame("start"):
            start = self.family.validate(start)
            if not (np.isfinite(self(start)) and np.isfinite(self._differential(start)).all()):
                raise BadInput(f"the loss or its gradient is not finite at {as_text(start)}; start elsewhere")
        return start

    def _step(self, p: Array, rate: float, method: str, chart: str | None) -> Array:
        if method != "plain" and chart in _FLAT_CHARTS:
            # This is the same step, without the digits that θ and η lose.
            return self.family.follow(p, self._steepest(p), -rate, _FLAT_CHARTS[chart])
        coordinates = self.family.chart(chart)
        step = (
            self.gradient(p, chart)
            if method == "plain"
            else apply(coordinates.jacobian(p), self._steepest(p))
        )
        return coordinates.inverse(coordinates(p) - rate * step)

    @np.errstate(all="ignore")
    def descend(
        self, start: ArrayLike, rate: float, steps: int, method: str = "natural", chart: str | None = None
    ) -> Descent:
        """Steps of −rate·∇L ("plain") or −rate·G⁻¹∇L ("natural") in a chart.

        "mirror" is θ ← θ − rate·∂L/∂η, the natural step in θ. In the chart `expectation`, θ and η swap.
        """
        if method not in METHODS:
            raise unknown("method", method, METHODS)
        self.family.chart(chart)  # refuses an unknown chart
        if method == "mirror" and (chart := chart or "natural") not in _FLAT_CHARTS:
            raise BadInput(f"mirror descent steps in a flat chart, not {chart}; give natural or expectation")
        rate, points = checked_time(rate, "rate"), [self._checked_start(start)]
        losses = [self(points[0])]

        def ended(ending: Ending) -> Descent:
            return Descent(floats(points), floats(losses), ending)

        for _ in range(checked_count(steps, "steps", 0, _MOST_STEPS)):
            try:
                point = self._step(points[-1], rate, method, chart)
            except (NoSolution, np.linalg.LinAlgError):
                return ended("left")
            if np.abs(point).max() > _LARGEST:
                return ended("diverged")
            if not self._has_metric(point) or np.isnan(loss := self(point)):
                return ended("left")
            if np.isinf(loss):
                return ended("diverged")
            points.append(point)
            losses.append(loss)
        return ended("finished")

    def _has_metric(self, point: Array) -> bool:
        try:
            self.family.validate(point)
        except BadInput:
            return False
        return True

    @np.errstate(all="ignore")
    def flow(self, start: ArrayLike, duration: float) -> Flow:
        """The curve whose velocity is minus the natural gradient. Natural steps tend to it in any chart."""
        family, start, duration = self.family, self._checked_start(start), checked_time(duration, "duration")
        # The tangent vectors are in this chart.
        chart = family.charts.get("ordinary", family.charts["natural"])
        origin, outside = chart(start), []

        def velocity(t: float, offset: Array) -> Array:
            point = chart.inverse(origin + offset) if np.isfinite(offset).all() else start + np.nan
            if family._surely_valid(point) and np.isfinite(self(point)):
                return -self._steepest(point)
            outside.append(t)
            return offset + np.nan  # the solver tries a shorter step

        units = np.diagonal(family.metric(start)) ** -0.5
        offsets, reached = integral_curve(velocity, units, duration, 10 * family.precision)
        has_left = any(abs(t - reached) <= 1e-6 * reached for t in outside)
        ending: Ending = "finished" if reached == duration else "left" if has_left else "stalled"
        return Flow(lambda t: chart.inverse(origin + offsets(t)), reached, ending)
