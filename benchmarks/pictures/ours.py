"""The pictures as Plots."""

import math

from data import OPTIMISERS, START, iterates, kl, softmax_outputs

from duallyflat import Plot


def descent(rate=0.05, mean=2.0, pointwise=False):
    """Three optimisers over the contours of a KL loss."""
    target = (mean, 1.5)

    def one_at_a_time(p):
        return math.log(p[1] / 1.5) + (1.5**2 + (mean - p[0]) ** 2) / (2 * p[1] ** 2) - 0.5

    plot = Plot("gaussian", charts=["ordinary", "natural"])
    plot.contours(one_at_a_time if pointwise else lambda p: kl(target, p[..., 0], p[..., 1]))
    plot.point(START, label="$p_0$")
    plot.point(target, label="$p^*$")
    for name in OPTIMISERS:
        plot.path(iterates(name, target, rate), label=name)
    return plot


def cloud(sharpness=1.8):
    """100,000 softmax outputs, by class."""
    points, classes = softmax_outputs(100_000, sharpness)
    plot = Plot("categorical", charts=["triangle", "centred"])
    plot.points(points, by=classes)
    return plot
