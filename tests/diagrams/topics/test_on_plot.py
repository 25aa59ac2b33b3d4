"""The parts of a Plot that topics rely on: views, overlays, and points that a topic derives."""

import numpy as np
import pytest

from duallyflat import Plot
from duallyflat.diagrams.atlases import atlas_of
from duallyflat.diagrams.core.catalog import load_topic
from duallyflat.diagrams.core.marks import Corner
from duallyflat.diagrams.plot.named import named_points
from duallyflat.errors import BadInput

GAUSSIAN, P, Q = atlas_of("gaussian"), np.array([0.0, 1.0]), np.array([1.5, 1.5])


def test_a_stretched_view_just_holds_the_objects_and_more_points():
    plot = named_points(GAUSSIAN, P=P, Q=Q)
    view = plot.view(GAUSSIAN.home, np.array([-0.5, 2.0]), margin=0.1, stretched=True)
    assert np.array([view.x, view.y]) == pytest.approx(np.array([(-0.7, 1.7), (0.9, 2.1)]))
    assert list(plot.items) == ["P", "Q"]


def test_equal_points_share_a_label_unless_one_is_in_an_overlay():
    plot = named_points(GAUSSIAN, P=P, Q=P)
    marks = plot.marks(plot.view(GAUSSIAN.home), named_points(GAUSSIAN, R=P))
    assert [mark.text for name, mark in marks.items() if name.endswith("label")] == ["$P = Q$", "$R$"]


def test_only_a_topic_may_place_a_point_that_is_too_extreme_to_give():
    rare = (0.5, 0.5, 1e-200)
    with pytest.raises(BadInput, match="too small"):
        Plot("categorical").point(rare)
    plot = named_points(atlas_of("categorical"), P=np.array(rare))
    assert plot.marks(plot.view(plot.atlas.home))["P"].at == pytest.approx((0.5, 0))


def test_points_that_differ_only_by_rounding_get_no_close_up():
    same = (0.333, 0.333, 0.333)
    topic = load_topic("three-geodesics", {"family": "categorical", "p": same, "q": same})
    assert topic.charts["expectation"].display is topic.atlas.home


@pytest.mark.parametrize("mean", [1.5, 1e-6])
def test_the_corner_at_a_foot_opens_toward_p_however_short_the_leg(mean):
    corner = load_topic("projection", {"p": (mean, 1)}).figure().panels["chart"].marks["e.corner"]
    assert isinstance(corner, Corner)
    assert corner.arms[0] == pytest.approx([mean, 0], abs=1e-6 * mean)


def test_the_refilled_figure_has_the_marks_that_it_printed():
    for name in ("three-geodesics", "projection", "fisher-ellipses", "parallel-transport"):
        panel = next(iter(load_topic(name, {}).figure().panels.values()))
        assert panel.refill(panel.x.limits, panel.y.limits).keys() == panel.marks.keys()
