"""A frame makes only the panels that it shows, and they are the same whenever they are made."""

import math

import numpy as np
import pytest

from duallyflat import Plot
from duallyflat.diagrams.sources import topic_from


def test_a_panel_is_made_when_it_is_read_and_only_in_the_limits_asked_for():
    means = []
    plot = Plot("gaussian", ["ordinary", "natural"])
    plot.point((0, 1))
    plot.contours(lambda p: means.append(math.fabs(p[0])) or math.hypot(p[0] - 50, p[1]), levels=[1.5])
    means.clear()
    panel = topic_from(plot)().diagram().panels["ordinary"].within((48, 52), (0.5, 2))
    assert means == []
    (line,) = panel.marks["contours"].lines
    assert min(means) >= 48
    assert np.hypot(line[:, 0] - 50, line[:, 1]) == pytest.approx(1.5, abs=1e-5)


def test_random_numbers_repeat_in_marks_that_are_made_later():
    def noisy():
        plot = Plot("gaussian")
        plot.field(lambda p: np.random.normal(size=2))
        return plot

    def arrows(limits):
        np.random.random()
        panel = topic_from(noisy)().diagram().panels["ordinary"]
        return np.array((panel.within(*limits) if limits else panel).marks["field"].lines)

    for limits in ((), ((0, 3), (1, 2))):
        assert np.array_equal(arrows(limits), arrows(limits))
