import json

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import minimize

from duallyflat import BadInput
from duallyflat.diagrams.core.catalog import load_topic
from duallyflat.geometry import Gamma
from duallyflat.pipeline.writers.data import as_json
from tests.support.plots import bow, gaussian_kl, gaussians

POINTS, WEIGHTS = np.array([(-2, 0.8), (-1, 1.5), (2, 1), (3, 2)]), np.array([1, 2, 3, 4]) / 10


def reported(**params):
    return json.loads(as_json(load_topic("centroids", params)))


def squared_distance(x, c):
    return 2 * np.arccosh(1 + ((x[:, 0] - c[0]) ** 2 / 2 + (x[:, 1] - c[1]) ** 2) / (2 * x[:, 1] * c[1])) ** 2


LOSSES = {
    "m": gaussian_kl,
    "e": lambda x, c: gaussian_kl(c, x),
    "jeffreys": lambda x, c: gaussian_kl(x, c) + gaussian_kl(c, x),
    "fisher_rao": squared_distance,
}


@pytest.mark.parametrize("name", LOSSES)
def test_each_centroid_minimises_its_loss(name):
    best = minimize(lambda c: WEIGHTS @ LOSSES[name](POINTS, c), (0, 2), method="Nelder-Mead", tol=1e-9)
    values = load_topic("centroids", {"points": POINTS, "weights": WEIGHTS}).values
    assert_allclose(values[name], best.x, atol=1e-6)


@pytest.mark.parametrize(("kind", "chart"), [("m", "expectation"), ("e", "natural")])
def test_the_marks_are_a_plain_average_with_straight_spokes_and_a_true_ball(kind, chart):
    marks = reported(points=POINTS, weights=WEIGHTS, radius=0.02)["panels"][chart]["marks"]
    (centre,) = marks[f"{kind}.0"]["points"]
    assert_allclose(WEIGHTS @ marks["points"]["points"], centre)
    assert all(bow(np.array(marks[f"spokes.{kind}.{row}"]["lines"][0])) < 1e-9 for row in range(4))
    edge = gaussians(chart, np.vstack(marks[f"ball.{kind}.0"]["lines"]))
    assert_allclose(LOSSES[kind](edge, gaussians(chart, [centre])[0]), 0.02)


def test_classes_have_a_row_each_and_zeros_leave_gaps_that_the_picture_names():
    points = [(0.5, 0.5, 0), (0, 0.5, 0.5), (0.4, 0, 0.6), (0.2, 0.2, 0.6)]
    params = {"family": "categorical", "points": points, "by": ["z", "z", "z", "a"]}
    values = reported(**params)["values"]
    assert_allclose(values["m"], [points[3], np.mean(points[:3], axis=0)])
    assert values["e"] == values["jeffreys"] == [pytest.approx(points[3]), [None] * 3]
    assert any("no e or Jeffreys centroid" in note for note in load_topic("centroids", params).plot.notes)
    with pytest.raises(BadInput, match="each needs some weight"):
        reported(**params, weights=[1, 1, 1, 0])


def test_merged_outcomes_have_whole_values_and_no_balls():
    points = np.random.default_rng(0).dirichlet([4, 3, 2, 1], 5)
    topic = load_topic("centroids", {"family": "categorical", "points": points})
    geometric = np.exp(np.log(points).mean(axis=0))
    assert_allclose(topic.values["e"], geometric / geometric.sum())
    assert not any(name.startswith(("ball", "spokes")) for name in topic.plot.items)
    assert "all 4 outcomes" in topic.caption() and "ball" not in topic.caption()


@pytest.mark.slow
def test_many_solved_geodesics_are_merged_and_the_caption_says_so():
    family, points = Gamma(), np.exp(np.random.default_rng(0).normal(1, 0.4, (320, 2)))
    topic = load_topic("centroids", {"family": "gamma", "points": points})
    exact = family.centroid(points, kind="fisher-rao")
    assert (
        family.distance(topic.values["fisher_rao"], exact) < 1e-3 * family.distance(points[:20], exact).mean()
    )
    assert "approximate" in topic.caption()
