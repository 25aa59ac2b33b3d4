"""Solves for the parameters that put a point under the pointer. Lengths are in points on the page."""

import time

import numpy as np

from duallyflat.diagrams.core.parameters import Parameter
from duallyflat.explorer.handles import Spot, directions, handles, spots, velocities
from duallyflat.explorer.setting import Setting, rounded
from duallyflat.geometry import Array
from duallyflat.layout.shapes import Viewport

_GRAIN = 1.0  # the most that the last digit of a parameter may move the point
_CLOSE, _PROGRESS = 0.7, 0.05
_SHARES = 0.5 ** np.arange(9)
_MOST_MISSES = 4
_TURN = 0.012  # seconds of work, after which there is a picture to show


class Drag:
    """Gauss–Newton on the point's position, with Broyden's update, so that most moves cost one diagram.

    Each trial is rounded first. So the last one is the picture, and the edge is the last round value inside.
    """

    def __init__(self, start: Setting, spot: Spot, view: Viewport) -> None:
        self.setting = start.pinned() if start.diagram.panels[spot.panel].in_space else start
        self._spot, self._view = spot, view
        self._totals = {row: start.total(row) for row in handles(start)[spot]}
        self._directions = [each for row in self._totals for each in directions(start, row)]
        self._measure()

    def toward(self, target: Array) -> bool:
        """Move for one turn, and say whether the point is now as close as it can get."""
        deadline = time.process_time() + _TURN
        while np.hypot(*(self._slopes @ self._newton(target))) > _CLOSE:
            if time.process_time() > deadline:
                return False
            if not self._advance(target):
                if self._measured:
                    break
                self._measure()
        return True

    def _at(self, setting: Setting) -> Array:
        return self._view.to_page(spots(setting)[self._spot])

    def _measure(self) -> None:
        scale = np.array([self._view.box.width, self._view.box.height]) / np.ptp(self._view[:2], axis=1)
        moves = [velocities(self.setting, each).get(self._spot, np.zeros(2)) for each in self._directions]
        self._slopes, self._measured = np.transpose(scale * moves), True

    def _newton(self, target: Array) -> Array:
        return np.linalg.lstsq(self._slopes, target - self._at(self.setting), rcond=1e-5)[0]

    def _steps(self, target: Array) -> Array:
        """The most promising first. Those along a single direction slide the point along an edge."""
        newton, miss = self._newton(target), target - self._at(self.setting)
        if not self._measured:
            return newton[None]
        alone = np.diag(miss @ self._slopes / np.maximum((self._slopes**2).sum(axis=0), 1e-9))
        steps = (_SHARES[:, None, None] * np.vstack([newton, alone])).reshape(-1, len(newton))
        left = np.hypot(*(miss - steps @ self._slopes.T).T)
        return steps[np.argsort(left, kind="stable")[: np.sum(left < np.hypot(*miss) - _PROGRESS)]]

    def _advance(self, target: Array) -> bool:
        here, misses = self._at(self.setting), 0
        for step in self._steps(target):
            trial = self._stepped(step)
            if not trial.drawable() or self._spot not in spots(trial):
                continue
            there = self._at(trial)
            if np.hypot(*(target - there)) < np.hypot(*(target - here)) - _PROGRESS:
                self._slopes += np.outer(there - here - self._slopes @ step, step) / (step @ step)
                self.setting, self._measured = trial, False
                return True
            if (misses := misses + 1) > _MOST_MISSES * len(step):
                break
        return False

    def _stepped(self, step: Array) -> Setting:
        rows = {}
        for row, total in self._totals.items():
            own = np.array([each.row == row for each in self._directions])
            changes = np.array([each.change for each in self._directions if each.row == row])
            numbers = self.setting.numbers(row) + step[own] @ changes
            speeds = np.hypot(*self._slopes[:, own]) / np.abs(changes).max(axis=1)
            fastest = ((changes != 0) * speeds[:, None]).max(axis=0)
            # A number that barely moves the point still keeps two digits.
            coarsest = np.maximum(np.abs(numbers), np.abs(changes).max()) / 10
            units = 10 ** np.floor(np.log10(np.minimum(_GRAIN / np.maximum(fastest, 1e-30), coarsest)))
            rows[row] = _wrapped(rounded(numbers, units, total), self.setting.topic.parameters[row.key])
        return self.setting.moved(rows)


def _wrapped(numbers: Array, parameter: Parameter) -> Array:
    """An angle that wraps has no edge to stop at."""
    if not (parameter.wraps and parameter.limits):
        return numbers
    low, high = parameter.limits
    return numbers + 360 * (numbers < low) - 360 * (numbers > high)
