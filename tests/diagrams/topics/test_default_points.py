"""The points that a topic chooses for a typed potential."""

from itertools import chain

import numpy as np
import pytest

from duallyflat.diagrams.atlases.sample_points import sample_points
from duallyflat.diagrams.topics.chart_bending import ChartBending
from duallyflat.diagrams.topics.dual_charts import DualCharts
from duallyflat.diagrams.topics.legendre_intercept import LegendreIntercept
from duallyflat.diagrams.topics.projection import Projection
from duallyflat.diagrams.topics.tangent_gap import TangentGap
from duallyflat.diagrams.topics.three_geodesics import ThreeGeodesics


@pytest.mark.parametrize(
    "potential",
    [
        *["-log(-x)", "-3 log(1-exp(x))", "-sqrt(-2x)", "-1/x", "(-x) log(-x)", "-log(x-1000)", "(x-50)^2"],
        *["x^2+100x", "exp(x+30)", "log(1+exp(x-20))", "log((exp(x)-1)/x)", "-log(-x)-log(1+x)"],
    ],
)
def test_the_gap_is_plain_to_see(potential):
    topic = TangentGap(potential=potential)
    low, high = topic.psi.domain
    assert low < topic.base < topic.probe < high
    panel = topic.figure().panels["graph"]
    assert topic.probe - topic.base > 0.3 * np.ptp(panel.x.limits)
    assert topic.values["gap"] > 0.1 * np.ptp(panel.y.limits)


@pytest.mark.parametrize(
    ("potential", "points"), [("-log(x)", (0.6, 2)), ("exp(10x)", (-0.11, 0.18)), ("-log(1-x)", (-0.4, 0.6))]
)
def test_familiar_points_are_kept(potential, points):
    topic = TangentGap(potential=potential)
    assert (topic.base, topic.probe) == points


def test_captions_name_only_what_is_drawn():
    assert "level line" in TangentGap(potential="quartic", base=0).caption()
    assert "bar" not in LegendreIntercept(potential="exp", theta=1).caption()
    assert "bar" in LegendreIntercept(potential="exp", theta=0).caption()


def test_a_default_keeps_clear_of_a_given_point():
    assert (TangentGap(base=2).probe, TangentGap(probe=-0.4).base) == (-0.4, 2)


@pytest.mark.parametrize(
    ("topic", "family"),
    [
        (DualCharts, "-log(y^2-x^2)"),
        (Projection, "-log(x^2-y^2)"),
        (ThreeGeodesics, "(abs(x)^3+abs(y)^3)^(2/3)/2"),
        (ChartBending, "abs(x)^1.5+abs(y)^1.5"),
        (ThreeGeodesics, "log(1+exp(x-20)+exp(y+20))"),
    ],
)
def test_cones_norms_and_shifted_families_are_drawn(topic, family):
    made = topic(family=family)
    assert made.figure().panels
    assert all(np.isfinite(value).all() for value in made.values.values())
    single, *pairs = sample_points(made.atlas)
    assert len({single, *chain(*pairs)}) == 9
