import json

import numpy as np
import pytest

from duallyflat import BadInput
from duallyflat.diagrams.core.catalog import load_topic
from duallyflat.geometry import Gaussian
from duallyflat.pipeline.writers.data import as_json

MU, SIGMA, N = 0.5, 1.5, 12
PARAMS = {"point": (MU, SIGMA), "samples": N, "experiments": 1000, "seed": 3}
V = SIGMA**2
ETA = np.array([[V, 2 * MU * V], [2 * MU * V, 4 * MU**2 * V + 2 * V**2]]) / N  # the covariance of (x, x²)
BOUNDS = {"ordinary": np.diag([V, V / 2]) / N, "expectation": ETA, "natural": np.linalg.inv(ETA) / N**2}


def data_of(**params):
    return json.loads(as_json(load_topic("cramer-rao", params)))


def test_the_bound_is_met_in_eta_and_the_width_is_biased():
    values = load_topic("cramer-rao", PARAMS).values
    assert values["bound"] == pytest.approx(BOUNDS["ordinary"]) and values["bound_eta"] == pytest.approx(ETA)
    assert values["covariance_eta"] == pytest.approx(ETA, rel=0.2)
    assert values["bias"] == pytest.approx((0, -3 * SIGMA / (4 * N)), abs=0.03)


def test_the_drawn_ellipses_are_the_bound_and_hold_the_stated_share_of_the_drawn_dots():
    data, cut = data_of(**PARAMS), -2 * np.log(0.05)
    for (chart, bound), share in zip(BOUNDS.items(), data["values"]["inside"], strict=True):
        marks = data["panels"][chart]["marks"]
        rim, dots = (
            np.reshape(each, (-1, 2)) - np.ravel(marks["P"]["points"])
            for each in (marks["ellipse"]["lines"][0], marks["estimates"]["points"])
        )
        on_rim, of_dots = (((each @ np.linalg.inv(bound)) * each).sum(axis=1) for each in (rim, dots))
        assert on_rim == pytest.approx(cut) and (of_dots <= cut).sum() == round(1000 * share)
        if chart == "ordinary":
            assert np.cov(dots.T) == pytest.approx(np.array(data["values"]["covariance"]))


@pytest.mark.parametrize("family", ["gaussian", "categorical", "gamma", "beta"])
def test_the_ellipse_holds_its_share_in_every_chart_as_n_grows(family):
    values = load_topic("cramer-rao", {"family": family, "samples": 400}).values
    assert values["inside"] == pytest.approx(0.95, abs=0.04)


def test_estimates_that_are_on_the_edge_or_do_not_exist_are_counted_in_words(monkeypatch):
    die = load_topic("cramer-rao", {"family": "categorical", "point": (0.5, 0.45, 0.05)})
    assert die.values["on_edge"] == pytest.approx(400 * 0.95**20, abs=30)
    assert f"${die.values['on_edge']}$ on the edge" in die.figure().footer
    sample = Gaussian.sample
    monkeypatch.setattr(Gaussian, "sample", lambda *given: sample(*given).round())  # two may now be equal
    coarse = load_topic("cramer-rao", {"samples": 2})
    ties = (np.ptp(coarse.runs.samples(2), axis=1) == 0).sum()
    assert f"${ties}$ with no estimate" in coarse.figure().footer


def test_samples_that_would_round_to_the_end_of_the_support_are_refused():
    with pytest.raises(BadInput, match=r"point: .*round to 1"):
        load_topic("cramer-rao", {"family": "beta", "point": (5, 0.02)})


def test_the_cloud_moves_continuously_as_n_grows():
    topic = load_topic("cramer-rao", {})
    clouds = [
        topic.diagram(more=more, done=400).panels["chart"].marks["estimates"].at for more in (0.999, 1, 1.001)
    ]
    assert 0 < np.abs(np.diff(clouds, axis=0)).max() < 0.02


@pytest.mark.parametrize("family", ["positive-measures", "x^2 + y^2"])
def test_a_family_with_no_distributions_is_refused(family):
    with pytest.raises(BadInput, match=r"family: .*gaussian"):
        load_topic("cramer-rao", {"family": family})
