"""Trains the network four ways on seeded toy data, by full-batch Adam on exact gradients."""

from collections.abc import Callable

import numpy as np

from duallyflat.errors import BadInput, unknown
from duallyflat.geometry.curved import gradients
from duallyflat.geometry.curved.dropout import checked_keep
from duallyflat.geometry.curved.network import ForwardPass, checked_hidden
from duallyflat.geometry.numerics.arrays import Array, stacked

TRAININGS = ("plain", "dropout", "fisher", "bend")
SEEDS, STEPS, RATE, DAMPING = 5, 200, 0.05, 0.01
TRAINING_POINTS, TEST_POINTS = 45, 1500


def pinwheel(rng: np.random.Generator, count: int, noise: float) -> tuple[Array, Array]:
    """Points (count, 2) on three noisy arms, and their classes as columns of zeros and ones (3, count)."""
    classes, radius = np.arange(count) % 3, rng.uniform(0.4, 2, count)
    angle = 2 * np.pi / 3 * classes + 1.2 * radius + 2.2
    points = stacked(radius * np.cos(angle), radius * np.sin(angle)) + rng.normal(0, noise, (count, 2))
    return points, np.eye(3)[:, classes]


def adam(gradient: Callable[[Array], Array], start: Array) -> Array:
    """The weights before the first step and after each one."""
    history, mean, square = [start], 0 * start, 0 * start
    for step in range(1, STEPS + 1):
        slope = gradient(history[-1])
        mean, square = 0.9 * mean + 0.1 * slope, 0.999 * square + 0.001 * slope**2
        direction = mean / (1 - 0.9**step) / (np.sqrt(square / (1 - 0.999**step)) + 1e-8)
        history.append(history[-1] - RATE * direction)
    return np.array(history)


class Experiment:
    """One run for each of several seeds from `seed` on. Nothing is trained until it is asked for.

    A run has its own training points, test points and first weights, which all four trainings share.
    """

    def __init__(
        self, hidden: int = 8, keep: float = 0.5, penalty: float = 0.01, noise: float = 0.6, seed: int = 0
    ) -> None:
        if not (0 <= penalty < np.inf and 0 <= noise < np.inf and seed >= 0):
            raise BadInput("the penalty, noise or seed is negative or not finite; give one of 0 or more")
        self.hidden, self.keep, self.penalty = checked_hidden(hidden), checked_keep(keep), penalty
        streams = [np.random.default_rng(seed + run) for run in range(SEEDS)]
        self.points, self.targets = self._samples(streams, TRAINING_POINTS, noise)
        self._test_points, self._test_targets = self._samples(streams, TEST_POINTS, noise)
        scales = np.append(np.tile([1, 1, 1, *[hidden**-0.5] * 3], hidden), np.zeros(3))
        self._start = np.array([rng.normal(0, scales) for rng in streams])
        self._histories: dict[str, Array] = {}

    @staticmethod
    def _samples(streams: list[np.random.Generator], count: int, noise: float) -> tuple[Array, Array]:
        points, targets = zip(*(pinwheel(rng, count, noise) for rng in streams), strict=True)
        return np.array(points), np.array(targets)

    def gradient(self, training: str, w: Array) -> Array:
        """The gradient of a training's objective, for weights (seeds, dim)."""
        forward = ForwardPass(w, self.points)
        if training == "dropout":
            return gradients.of_dropout_loss(forward, self.targets, self.keep)
        gradient = gradients.of_log_loss(forward, self.targets)
        if training == "fisher":
            gradient += gradients.of_fisher_penalty(forward, self.keep)
        elif training == "bend":
            gradient += self.penalty * gradients.of_bend(forward, DAMPING)
        return gradient

    def history(self, training: str) -> Array:
        """The weights at each step, (steps + 1, seeds, dim)."""
        if training not in TRAININGS:
            raise unknown("training", training, TRAININGS)
        if training not in self._histories:
            self._histories[training] = adam(lambda w: self.gradient(training, w), self._start)
        return self._histories[training]

    def test_loss(self, w: Array) -> Array:
        """The mean of −log p(class) over each run's test points, for weights (seeds, dim)."""
        log_p = ForwardPass(w, self._test_points).log_p
        return -(self._test_targets * log_p).sum(axis=(-2, -1)) / TEST_POINTS
