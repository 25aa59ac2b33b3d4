"""Turns a scene's time into its movie's. Manim's clock runs on through what is skipped."""

from typing import NamedTuple

import numpy as np

_INSTANT = 1e-6  # seconds


class Moment(NamedTuple):
    time: float  # the scene's
    seconds: float  # the movie's


class Clock:
    def __init__(self) -> None:
        self._moments = [Moment(0, 0)]

    def mark(self, time: float, seconds: float) -> Moment:
        """Between two marks, the movie must keep one pace."""
        self._moments.append(Moment(time, seconds))
        return self._moments[-1]

    def start(self, time: float, asked: Moment) -> float:
        """Where the movie stands still, as on a section with no animation, `asked` says on which side."""
        return asked.seconds if abs(time - asked.time) < _INSTANT else self._seconds(time + _INSTANT)

    def end(self, time: float) -> float:
        return self._seconds(time - _INSTANT)

    def skips(self, time: float) -> bool:
        return self._seconds(time + 2 * _INSTANT) - self._seconds(time + _INSTANT) < _INSTANT / 2

    def _seconds(self, time: float) -> float:
        times, seconds = np.transpose(self._moments)
        return float(np.interp(time, times, seconds) + max(time - times[-1], 0))
