import json

import numpy as np
import pytest
from scipy.integrate import quad
from scipy.optimize import minimize_scalar
from scipy.stats import norm

from duallyflat import BadInput
from duallyflat.diagrams.core.catalog import load_topic
from duallyflat.diagrams.core.marks import Corner
from duallyflat.pipeline.writers.data import as_json
from tests.support.plots import bow, gaussian_kl, gaussians
from tests.support.samples import FAMILIES

P, Q = (-0.5, 0.8), (1.0, 1.7)


def test_the_information_is_the_largest_exponent_by_quadrature():
    def affinity(t):
        return quad(lambda x: norm.pdf(x, *P) ** (1 - t) * norm.pdf(x, *Q) ** t, -25, 25)[0]

    best, values = minimize_scalar(affinity, (0.3, 0.6)), load_topic("chernoff", {"p": P, "q": Q}).values
    assert values["information"] == pytest.approx(-np.log(best.fun), rel=1e-10)
    assert values["t"] == pytest.approx(best.x, abs=1e-6)


@pytest.mark.parametrize("chart", ["ordinary", "expectation"])
def test_the_balls_that_are_drawn_touch_at_the_point_on_the_bisector(chart):
    data = json.loads(as_json(load_topic("chernoff", {"p": P, "q": Q})))
    marks, information = data["panels"][chart]["marks"], data["values"]["information"]

    def points(name):
        return gaussians(chart, np.vstack(marks[name].get("lines", [marks[name].get("points")])))

    for name, centre in ("P", P), ("Q", Q):
        assert gaussian_kl(points("C"), centre) == pytest.approx(information)
        # Where the view cuts a ball, its outline runs along the panel's side.
        edge = gaussian_kl(points(f"ball.{name}"), centre)
        assert (edge.max(), np.median(edge)) == pytest.approx((information, information))
    bisector = points("bisector")
    bisector = bisector[bisector[:, 1] > 0.05]
    assert gaussian_kl(bisector, P) == pytest.approx(gaussian_kl(bisector, Q), rel=1e-4)
    assert (bow(np.array(marks["bisector"]["lines"][0])) < 1e-9) == (chart == "expectation")


@pytest.mark.parametrize("family", FAMILIES)
def test_the_metric_finds_a_right_angle(family):
    (panel, *_) = load_topic("chernoff", {"family": family}).figure().panels.values()
    assert isinstance(panel.marks["corner"], Corner)


def test_equal_points_are_refused():
    with pytest.raises(BadInput, match="too nearly the same"):
        load_topic("chernoff", {"p": P, "q": P})


def test_the_video_brings_q_nearer_along_the_geodesic():
    """With equal widths, the information is the squared gap between the means over 8σ²."""
    topic = load_topic("chernoff", {"p": (0, 1), "q": (2, 1)})
    assert topic.animate(reach=0.5).values["information"].numbers == pytest.approx(1 / 8)
