"""Geodesic balls, against closed forms, series and the Jacobi equation."""

import numpy as np
import pytest
from scipy.integrate import solve_ivp

from duallyflat.errors import BadInput
from duallyflat.geometry import Categorical, Euclidean, Gaussian
from duallyflat.geometry.curved import (
    Ball,
    TwoUnits,
    ball_ratio,
    ball_series,
    geodesic_circle,
    room,
)
from tests.support.curved_models import GAUSSIANS, simplex


def test_closed_forms_and_series_of_balls():
    r = np.array([0.3, 1, 1.2])
    assert ball_ratio(-1, r) == pytest.approx(4 * (np.cosh(r / np.sqrt(2)) - 1) / r**2, rel=1e-13)
    assert ball_ratio(0.5, r) == pytest.approx(8 * (1 - np.cos(r / 2)) / r**2, rel=1e-13)
    assert ball_ratio([-1, 0, 0.5], [0, 2, 0]) == pytest.approx(1)
    assert (ball_ratio(-1, 1), ball_series(-1, 1)) == pytest.approx((1.0424, 1.0417), abs=5e-5)
    assert room(Categorical(3), np.full(3, 1 / 3)) == pytest.approx(1.23, abs=5e-3)


@pytest.mark.parametrize(
    ("family", "centre"), [(Gaussian(), (1, 2)), (Categorical(3), (0.5, 0.3, 0.2)), (Euclidean(2), (1, 2))]
)
def test_a_geodesic_circle_is_evenly_spaced_at_its_radius(family, centre):
    points = geodesic_circle(family, centre, 0.9, np.linspace(0, 2 * np.pi, 13))
    sides = family.distance(points[1:], points[:-1])
    assert family.distance(centre, points) == pytest.approx(0.9)
    assert sides == pytest.approx(sides[0])
    assert sides[0] > 0.4


def test_shot_balls_agree_with_closed_forms():
    r = np.array([0, 0.01, 0.2, 0.4])
    ball = Ball(GAUSSIANS, (0, 1.5), 0.4)
    assert ball.ratio(r) == pytest.approx(ball_ratio(-1, r), abs=1e-7)
    assert Gaussian().distance((0, 1.5), ball.edge(0.3)) == pytest.approx(0.3)
    assert Ball(simplex(3), (0, 0.2), 0.4).ratio(r) == pytest.approx(ball_ratio(0.5, r), abs=1e-7)
    assert Ball(simplex(2), [0.1], 0.4).ratio(r) == pytest.approx(1, abs=1e-7)


def test_a_solid_ball_agrees_with_the_three_sphere_and_the_series():
    ratio = Ball(simplex(4), (0, 0, 0), 0.2).ratio(0.2)
    assert ratio == pytest.approx(6 * (0.2 - np.sin(0.2)) / 0.2**3, abs=1e-7)
    assert ratio == pytest.approx(ball_series(1.5, 0.2, dim=3), abs=1e-5)


def test_a_shot_ball_agrees_with_the_jacobi_equation():
    model, centre, angles = TwoUnits(1), np.array([0.2, -0.1]), np.arange(40) * np.pi / 20

    def rates(_, state):
        w, v, (spread, growth), _ = state.reshape(4, 2, -1)
        frame = model.at(w.T)
        turning = np.einsum("nijk,in,jn->kn", frame.connection(0), v, v)
        return np.ravel([v, -turning, [growth, -frame.scalar_curvature / 2 * spread], [spread, 0 * spread]])

    start = np.zeros((4, 2, 40))
    start[0], start[2, 1] = centre[:, None], 1
    start[1] = model.at(centre).basis.T @ [np.cos(angles), np.sin(angles)]
    area = solve_ivp(rates, (0, 0.5), start.ravel(), "DOP853", rtol=1e-9, atol=1e-11).y[-80:-40, -1].mean()
    assert Ball(model, centre, 0.5).ratio(0.5) == pytest.approx(2 * area / 0.25, abs=1e-7)


@pytest.mark.parametrize(
    ("attempt", "words"),
    [
        (lambda: Ball(TwoUnits(0), (0, 0), 2), "smaller"),
        (lambda: Ball(TwoUnits(0), (0, 0), 0.1).ratio(0.2), "to 0.1"),
        (lambda: Ball(simplex(6), np.zeros(5), 0.1), "to 4"),
        (lambda: geodesic_circle(Categorical(3), np.full(3, 1 / 3), 1.3, 0), "to 1.231"),
    ],
)
def test_bad_input_is_refused(attempt, words):
    with pytest.raises(BadInput, match=words):
        attempt()
