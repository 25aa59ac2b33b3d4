"""Solves for the parameters that put a point under the pointer. Lengths are in points on the page."""

import time

import numpy as np

from duallyflat.diagrams.core.parameters import Parameter
from duallyflat.diagrams.plot import PlotTopic
from duallyflat.explorer.handles import Spot, directions, handles, spots, velocities
from duallyflat.explorer.state import State, rounded
from duallyflat.geometry import Array
from duallyflat.layout.shapes import Viewport

_RESOLUTION = 1.0  # the most that the last digit of a parameter may move the point
_TOLERANCE = 0.7  # a smaller move is not worth making
_LEAST_GAIN = 0.05  # how much nearer a step must bring the point
_STEP_SIZES = 0.5 ** np.arange(9)
_MOST_MISSES = 4  # trials that bring it no nearer, for each direction
_TIME_SLICE = 0.012  # seconds of work between pictures


class Drag:
    """Gauss–Newton on the point's position, with Broyden's update, so that most moves cost one diagram.

    Each trial is rounded before it is drawn. So the last trial is the picture that is shown, and a drag to
    the family's edge stops at the last rounded value inside it.
    """

    def __init__(self, start: State, spot: Spot, view: Viewport) -> None:
        holds_still = start.diagram.panels[spot.panel].in_space or isinstance(start.topic, PlotTopic)
        self.state = start.pinned() if holds_still else start
        self._spot, self._view = spot, view
        self._totals = {group: start.total(group) for group in handles(start)[spot]}
        self._directions = [each for group in self._totals for each in directions(start, group)]
        self._measure()

    def toward(self, target: Array) -> bool:
        """Move for one time slice, and say whether the point is now as close as it can get."""
        deadline = time.process_time() + _TIME_SLICE
        while np.hypot(*(self._jacobian @ self._newton(target))) > _TOLERANCE:
            if time.process_time() > deadline:
                return False
            if not self._advance(target):
                if self._is_fresh:
                    break
                self._measure()
        return True

    def _at(self, state: State) -> Array:
        return self._view.to_page(spots(state)[self._spot])

    def _measure(self) -> None:
        """Take the Jacobian afresh, by finite differences."""
        scale = np.array([self._view.box.width, self._view.box.height]) / np.ptp(self._view[:2], axis=1)
        moves = [velocities(self.state, each).get(self._spot, np.zeros(2)) for each in self._directions]
        self._jacobian, self._is_fresh = np.transpose(scale * moves), True

    def _newton(self, target: Array) -> Array:
        return np.linalg.lstsq(self._jacobian, target - self._at(self.state), rcond=1e-5)[0]

    def _steps(self, target: Array) -> Array:
        """Steps to try, the most promising first. One along a single direction can follow an edge."""
        newton, miss = self._newton(target), target - self._at(self.state)
        if not self._is_fresh:
            return newton[None]
        alone = np.diag(miss @ self._jacobian / np.maximum((self._jacobian**2).sum(axis=0), 1e-9))
        steps = (_STEP_SIZES[:, None, None] * np.vstack([newton, alone])).reshape(-1, len(newton))
        left = np.hypot(*(miss - steps @ self._jacobian.T).T)
        return steps[np.argsort(left, kind="stable")[: np.sum(left < np.hypot(*miss) - _LEAST_GAIN)]]

    def _advance(self, target: Array) -> bool:
        here, misses = self._at(self.state), 0
        for step in self._steps(target):
            trial = self._stepped(step)
            if not trial.drawable() or self._spot not in spots(trial):
                continue
            there = self._at(trial)
            if np.hypot(*(target - there)) < np.hypot(*(target - here)) - _LEAST_GAIN:
                self._jacobian += np.outer(there - here - self._jacobian @ step, step) / (step @ step)
                self.state, self._is_fresh = trial, False
                return True
            if (misses := misses + 1) > _MOST_MISSES * len(step):
                break
        return False

    def _stepped(self, step: Array) -> State:
        groups = {}
        for group, total in self._totals.items():
            own = np.array([each.group == group for each in self._directions])
            changes = np.array([each.change for each in self._directions if each.group == group])
            numbers = self.state.numbers(group) + step[own] @ changes
            speeds = np.hypot(*self._jacobian[:, own]) / np.abs(changes).max(axis=1)
            fastest = ((changes != 0) * speeds[:, None]).max(axis=0)
            # A number that barely moves the point still keeps two digits.
            coarsest = np.maximum(np.abs(numbers), np.abs(changes).max()) / 10
            units = 10 ** np.floor(np.log10(np.minimum(_RESOLUTION / np.maximum(fastest, 1e-30), coarsest)))
            groups[group] = _wrapped(rounded(numbers, units, total), self.state.topic.parameters[group.key])
        return self.state.moved(groups)


def _wrapped(numbers: Array, parameter: Parameter) -> Array:
    """An angle that wraps has no edge to stop at."""
    if not (parameter.wraps and parameter.limits):
        return numbers
    low, high = parameter.limits
    return numbers + 360 * (numbers < low) - 360 * (numbers > high)
