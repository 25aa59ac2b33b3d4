"""However a function is written, it gives the picture of the batched one."""

import math

import numpy as np
import pytest
from numpy.testing import assert_allclose

from duallyflat import Plot
from duallyflat.diagrams.plot.batching import Batched
from tests.support.plots import drawn


def batched(p):
    return np.log(p[..., 0] + 1) + np.maximum(p[..., 1], 1)


def unpacking(p):
    mu, sigma = p
    return np.log(mu + 1) + np.maximum(sigma, 1)


def with_math(p):
    return math.log(p[0] + 1) + max(p[1], 1)


def branching(p):
    if p[1] < 1:
        return np.log(p[0] + 1) + 1
    return [np.log(p[0] + 1) + p[1]]


def in_place(p):
    p += (1, 0)
    return np.log(p[..., 0]) + np.maximum(p[..., 1], 1)


def guarded(p):
    """It works on a batch only while every point is in its domain."""
    return np.inf if np.any(p[..., 0] <= -1) else batched(p)


def picture(mark, function):
    plot = Plot("gaussian")
    plot.points([(0, 0.5), (2, 2)])
    plot.limits(x=(-2, 3))
    getattr(plot, mark)(function)
    return np.vstack(drawn(plot, mark))


@pytest.mark.parametrize("loss", [unpacking, with_math, branching, in_place, guarded])
def test_a_loss_for_one_point_at_a_time(loss):
    assert_allclose(picture("contours", loss), picture("contours", batched), atol=1e-6)


def test_a_test_that_would_sum_over_a_batch_is_not_given_one():
    def near(p):
        return p[1] ** 2 + np.sum((p[0] + 1.5) ** 2) < 0.2

    mean, width = picture("region", near).T
    assert_allclose(width**2 + (mean + 1.5) ** 2, 0.2, rtol=0.02)


@pytest.mark.parametrize("loss", [batched, unpacking])
def test_a_function_that_can_take_a_batch_gets_one(loss):
    calls = []
    picture("contours", lambda p: calls.append(1) or loss(p))
    assert len(calls) < 100


@pytest.mark.parametrize(
    "loss",
    [np.log, lambda p: math.log(p), lambda p: math.log(p[0]), lambda p: np.log(p[..., 0]) if p > 0 else 0],
)
def test_in_one_dimension_a_point_is_a_number_or_an_array(loss):
    points = np.array([[0.5], [2.0], [3.0]])
    assert_allclose(Batched(loss, points, (1,))(points), np.log(points))


def test_functions_made_in_a_loop_keep_their_own_values():
    plot = Plot("euclidean")
    plot.limits(x=(-3, 3), y=(-3, 3))
    for radius in (1, 2):
        plot.region(lambda p: np.hypot(*p) < radius)  # noqa: B023
    for name, wanted in (("region", 1), ("region2", 2)):
        assert_allclose(np.hypot(*drawn(plot, name)[0].T), wanted, rtol=1e-3)


@pytest.mark.parametrize(
    ("loss", "error"), [(lambda p: p[2], IndexError), (lambda p: math.log(-1), ValueError)]
)
def test_a_function_that_never_works_fails_at_the_call(loss, error):
    with pytest.raises(error):
        Plot().contours(loss)
