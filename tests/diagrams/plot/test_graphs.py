"""The panels beside the charts: exact curves, points, bars and axes."""

import math

import numpy as np
import pytest
from numpy.testing import assert_allclose

from duallyflat import BadInput, Plot
from duallyflat.layout.plain import unicode
from tests.support.layout_check import figure_faults
from tests.support.plots import drawn, marks_of, reported, topic_of


@pytest.mark.parametrize("log", [False, True])
def test_a_curve_is_exact_and_is_framed_whole_however_far_it_is_drawn(log):
    whole, part = Plot(), Plot()
    for plot, until in ((whole, None), (part, 1.25)):
        plot.axes(log=log)
        plot.graph_curve(math.cosh, over=(-1, 3), until=until)
    ((x, y),) = (line.T for line in drawn(part, "graph", "graph"))
    assert_allclose(y, np.cosh(x))
    assert_allclose(x[[0, -1]], (-1, 1.25))
    assert reported(part)["panels"]["graph"]["y"] == reported(whole)["panels"]["graph"]["y"]


def test_a_curve_may_be_parametric_and_in_pieces():
    plot = Plot()
    plot.graph_curve(lambda t: (np.cos(t), np.sin(t)), over=[(0, 1), (2, 3), (4, 5)], until=2.5)
    arcs = drawn(plot, "graph", "graph")
    assert_allclose(np.hypot(*np.vstack(arcs).T), 1)
    assert_allclose([np.arctan2(arc[[0, -1], 1], arc[[0, -1], 0]) for arc in arcs], [(0, 1), (2, 2.5)])


def test_a_curve_runs_up_to_where_its_function_is_undefined():
    plot = Plot()
    plot.graph_curve(lambda x: math.sqrt(x * x - 1), over=(-2.1, 2.1))
    plot.limits("graph", y=(0, 2))
    ends = [line[[0, -1], 0] for line in drawn(plot, "graph", "graph")]
    assert_allclose(ends, [(-2.1, -1), (1, 2.1)], atol=1e-6)


@pytest.mark.parametrize("log", [False, True])
def test_points_and_bars_are_where_they_were_put_and_have_room(log):
    plot = Plot()
    plot.axes("costs", "time", log=log, ticks={0: "start", 2: "$T$"})
    plot.graph_curve(np.exp, "growth", over=(0, 2))
    plot.graph_curve(np.exp, "not begun", over=(0, 2), until=0)
    plot.graph_point([0, 2], [1, np.exp(2)], "end", name="ends")
    plot.graph_bar(1, (1, np.e), "gain", name="bar")
    panel = reported(plot)["panels"]["graph"]["marks"]
    assert_allclose(panel["ends"]["points"], [(0, 1), (2, np.exp(2))])
    assert_allclose(panel["bar"]["lines"], [[(1, 1), (1, np.e)]])
    assert panel["graph2"]["lines"] == []
    assert marks_of(plot, "graph")["ends.label"].anchors[0] == 2
    assert topic_of(plot).figure().panels["graph"].x.ticks == ((0, "start"), (2, "$T$"))
    assert "The bar “gain” measures a height" in unicode(topic_of(plot).caption())
    assert figure_faults(plot.figure(width="full")) == []


def test_axes_with_nothing_on_them_are_drawn():
    plot = Plot()
    plot.axes("to come")
    assert figure_faults(plot.figure()) == []


def test_an_overlay_shares_the_axes_and_what_holds_still_is_not_made_again():
    plot, overlay = Plot(), Plot()
    plot.graph_curve(np.exp)
    plot.limits("graph", x=(0, 2), y=(0, 5))
    overlay.graph_point(1, 9, name="now")
    alone, both = plot.graph_panel(), plot.graph_panel(overlay)
    assert (list(alone.marks), list(both.marks), both.y.limits) == (["graph"], ["graph", "now"], (0, 5))
    assert alone.marks["graph"] is both.marks["graph"]


def test_a_spike_is_drawn_if_the_curve_is_told_to_pass_through_it():
    plot = Plot()
    plot.graph_curve(lambda x: np.exp(-((1e6 * (x - 0.3137)) ** 2)), through=(0.3137, 5), until=0.9)
    (line,) = drawn(plot, "graph", "graph")
    assert_allclose(line.max(axis=0), (0.9, 1))


def test_a_graph_may_come_before_a_chart_that_is_stretched():
    plot = Plot()
    plot.graph([1, 2])
    plot.limits(x=(-1, 1), y=(0, 1))
    assert topic_of(plot).figure().panels["ordinary"].aspect
    plot.limits(x=(-1, 1), y=(0, 1), stretch=True)
    plot.order("graph")
    panels = topic_of(plot).figure().panels
    assert ([*panels], panels["ordinary"].aspect) == (["graph", "ordinary"], None)


def test_ellipses_lie_one_deviation_out_and_shared_panels_hold_them_all():
    plot, room = Plot(charts=None), Plot(charts=None)
    plot.graph_ellipse([(0, 0), (1, 2)], [np.eye(2), [[4, 1], [1, 1]]], name="rims", panel="a")
    plot.graph_point(-9, 0, panel="b")
    room.graph_point(0, 7, panel="b")
    plot.axes(panel="b", equal=True)
    plot.share("a", "b")
    plot.include(room)
    offsets = drawn(plot, "rims", "a")[1] - (1, 2)
    assert_allclose((offsets @ np.linalg.inv([[4, 1], [1, 1]]) * offsets).sum(axis=1), 1)
    a, b = topic_of(plot).figure().panels.values()
    assert (a.x.limits, a.y.limits, a.aspect) == (b.x.limits, b.y.limits, b.aspect) and len(b.marks) == 1
    assert a.x.limits[0] < -9 and a.x.limits[1] > 3 and a.y.limits[1] > 7


@pytest.mark.parametrize("covariance", [[[1, 2], [2, 1]], [[1, 0.5], [0, 1]], [1, 0, 1]])
def test_an_ellipse_needs_a_covariance(covariance):
    with pytest.raises(BadInput, match="covariance"):
        Plot().graph_ellipse((0, 0), covariance)


def test_a_portrait_has_a_tick_at_each_sample():
    plot = Plot()
    plot.portrait((0, 1), samples=[-1, 0.5], name="fit")
    assert [line[0].tolist() for line in drawn(plot, "fit.samples", "portrait")] == [[-1, 0], [0.5, 0]]
