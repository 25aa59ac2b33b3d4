"""Bad input is refused at the call, and awkward input is drawn."""

import math

import numpy as np
import pytest
from numpy.testing import assert_allclose

from duallyflat import Plot, geometry
from duallyflat.errors import BadInput
from tests.support.layout_check import figure_faults
from tests.support.plots import drawn, marks_of, probabilities, reported, topic_of

P, Q = (0, 1), (2, 2)
NAN = math.nan


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda plot: plot.point((0, -1)), r"\(0, -1\) is outside the gaussian family"),
        (lambda plot: plot.point((0, 1, 2)), "has length 2, not 3"),
        (lambda plot: plot.point([P, Q]), "expected one point"),
        (lambda plot: plot.point("here"), "must be real numbers"),
        (lambda plot: plot.point(None), "must be real numbers"),
        (lambda plot: plot.point(np.array([1j, 1])), "must be real numbers"),
        (lambda plot: plot.point(P, colour="red"), "unknown keyword for point 'colour'"),
        (lambda plot: plot.point(P, "$\theta$"), "start of a LaTeX command; in Python write r"),
        (lambda plot: plot.note("$\nabla f$"), "start of a LaTeX command"),
        (lambda plot: plot.point(P, role="red"), "unknown role 'red'"),
        (lambda plot: plot.point(P, side="up"), "unknown side 'up'"),
        (lambda plot: plot.point(P, name="two words"), "cannot name a mark"),
        (lambda plot: plot.points([P, (1, -1)]), "index 1, .* is outside"),
        (lambda plot: plot.points(np.ones((2, 5))), r"shape \(n, 2\).*transpose it"),
        (lambda plot: plot.points([P, (1,)]), "rows of equal length"),
        (lambda plot: plot.points([P, Q], by="a"), "a class for each of the 2 points"),
        (lambda plot: plot.points([P] * 31, by=range(31)), "31 classes"),
        (lambda plot: plot.points([P], by=[1], shape="star"), "unknown shape"),
        (lambda plot: plot.path([P, (NAN, 1)]), "index 1 .* remove NaN"),
        (lambda plot: plot.path([(0, -1), (0, -2)]), "is outside"),
        (lambda plot: plot.geodesic(P, Q, "my label"), "unknown kind of geodesic"),
        (lambda plot: plot.geodesic(P, Q, until=-1), "`until` must be"),
        (lambda plot: plot.line(P, P), "adds no direction"),
        (lambda plot: plot.bisector(P, P), "no bisector"),
        (lambda plot: plot.ball(P, -1), "the radius must be"),
        (lambda plot: plot.ball(P, 1, "kl"), "unknown kind of ball"),
        (lambda plot: plot.ellipse(np.empty((0, 2)), 1), "needs a point"),
        (lambda plot: plot.arrow(P, (1, 2, 3)), "has 2 numbers here"),
        (lambda plot: plot.right_angle(P), "needs two curves"),
        (lambda plot: plot.right_angle(P, "first", "second"), "unknown curve 'first'"),
        (lambda plot: plot.curve(lambda t: t), "must return 2 numbers"),
        (lambda plot: plot.curve(lambda t: (t, -1)), "curve is outside"),
        (lambda plot: plot.curve(lambda t: (t, 1), t=(1, 0)), "the smaller first"),
        (lambda plot: plot.contours(3), "expected a function"),
        (lambda plot: plot.contours(lambda p: p), "must return one number"),
        (lambda plot: plot.contours(lambda p: None), "must return real numbers, not None"),
        (lambda plot: plot.contours(sum, levels=0), "`levels` must be"),
        (lambda plot: plot.region(sum), "True or False"),
        (lambda plot: plot.field(sum), "must return 2 numbers"),
        (lambda plot: plot.grid("naturel"), "did you mean 'natural'"),
        (lambda plot: plot.limits("natural", x=(0, 1)), "unknown chart 'natural'"),
        (lambda plot: plot.graph([1, 2], [1]), "two lists of one length"),
        (lambda plot: plot.graph([1, NAN]), "NaN at index 1"),
        (lambda plot: plot.graph([0, -1], log=True), "needs values above 0"),
        (lambda plot: plot.graph([1], panel="ordinary"), "another panel"),
        (lambda plot: plot.graph_curve([1, 2]), "expected a function"),
        (lambda plot: plot.graph_curve(lambda x: (x, x, x)), "must return one number"),
        (lambda plot: plot.graph_curve(np.log, over=(-2, -1)), "no finite value"),
        (lambda plot: plot.graph_curve(abs, over=[(0, 1), (3, 2)]), "the smaller first"),
        (lambda plot: plot.graph_curve(abs, until=NAN), "`until` must be one finite number"),
        (lambda plot: plot.graph_curve(abs, panel="portrait"), "another panel"),
        (lambda plot: plot.graph_point(1, [2, 3]), "of one length"),
        (lambda plot: plot.graph_point(1, 2, shape="star"), "unknown shape"),
        (lambda plot: plot.graph_bar(1, 2), "between two finite heights"),
        (lambda plot: plot.axes(ticks=[0, 1]), "a name for each place"),
        (lambda plot: plot.axes(ticks={"start": 0}), "a tick's place must be"),
        (lambda plot: plot.portrait((0, -1)), "is outside"),
        (lambda plot: plot.value("the loss", 1), "one word"),
        (lambda plot: plot.value("loss", NAN), "loss is NaN"),
        (lambda plot: Plot("gausian"), "did you mean 'gaussian'"),
        (lambda plot: Plot("gaussian", "triangle"), "unknown chart 'triangle'; choose from ordinary"),
        (lambda plot: Plot(geometry.Categorical(4)), "3 dimensions"),
        (lambda plot: Plot(geometry.PositiveDefinite(1)), "no charts to draw"),
        (lambda plot: Plot("euclidean").portrait(), "not distributions"),
        (lambda plot: Plot("categorical").points([(2, 1, 0.5)]), "sum to 1"),
        (lambda plot: Plot("categorical").field(lambda p: p), "must sum to 0"),
    ],
)
def test_bad_input_gets_a_short_error_and_leaves_no_trace(call, message):
    plot = Plot("gaussian")
    with pytest.raises(BadInput, match=message) as caught:
        call(plot)
    assert len(str(caught.value)) < 170
    assert (plot.steps, plot.items, plot.graphs, plot.values, plot.portrayed) == ({}, {}, {}, {}, None)


class Table:
    """As a data frame is: an array to NumPy, but iterating gives the names of its columns."""

    def __init__(self, rows):
        self.rows = rows

    def __array__(self, dtype=None, copy=None):
        return np.array(self.rows, dtype=dtype or object)

    def __iter__(self):
        return iter(["mu", "sigma"])


@pytest.mark.parametrize(
    "given", [list, tuple, iter, np.array, Table, lambda rows: dict(enumerate(rows)).values()]
)
def test_any_container_serves(given):
    plot = Plot("gaussian")
    plot.points(given([P, Q]), by=given(["a", "b"]))
    plot.path(given([P, Q]))
    assert_allclose(*drawn(plot, "points.b"), [Q])
    assert_allclose(*drawn(plot, "path"), [P, Q])


def test_an_array_may_change_after_it_is_given():
    plot, point = Plot("gaussian"), np.array([0.0, 1.0])
    plot.point(point)
    point += 1
    assert_allclose(*drawn(plot, "point"), [P])


def test_sharp_float32_softmax_outputs_are_all_drawn_or_counted():
    logits = 60 * np.random.default_rng(0).normal(size=(300, 3)).astype(np.float32)
    weights = np.exp(logits - logits.max(axis=1, keepdims=True))
    outputs = weights / weights.sum(axis=1, keepdims=True)
    zeros = (outputs == 0).any(axis=1).sum()
    plot = Plot("categorical", ["triangle", "natural"])
    plot.points(outputs)
    assert 0 < zeros < 300
    assert_allclose(probabilities(*drawn(plot, "points", "triangle")), outputs, atol=1e-6)
    assert len(*drawn(plot, "points", "natural")) == 300 - zeros
    assert topic_of(plot).figure().footer == (f"{zeros} points are off the natural chart",)
    assert np.abs(reported(plot)["panels"]["natural"]["y"]["limits"]).max() < 150


def test_a_close_up_does_not_hide_a_point_on_the_edge():
    plot = Plot("categorical")
    plot.points([(0.33, 0.33, 0.34), (0.34, 0.33, 0.33), (1, 0, 0)])
    assert len(*drawn(plot, "points")) == 3


def test_a_path_is_clipped_at_the_edge_of_the_family():
    plot = Plot("gaussian")
    plot.path([(0, 1), (2, -1), (4, 1)])
    plot.limits(y=(-2, 2))
    out, back = drawn(plot, "path")
    assert_allclose([out[-1], back[0]], [(1, 0), (3, 0)], atol=1e-6)


def test_a_diverging_run_does_not_squash_the_others():
    plot = Plot("euclidean")
    plot.path([((-3.0) ** k, 2.0**k) for k in range(600)] + [(math.inf, 0)])
    plot.path([(0.9**k, 0.8**k) for k in range(60)])
    plot.graph(3.0 ** np.arange(600), log=True)
    plot.graph(0.8 ** np.arange(60))
    panels = reported(plot)["panels"]
    assert np.abs(panels["natural"]["x"]["limits"]).max() < 10
    assert panels["graph"]["y"]["limits"][0] < 0.8**59 < 1 < panels["graph"]["y"]["limits"][1] < 1e4
    assert len(drawn(plot, "path")) == 1


def test_a_run_that_warms_up_is_shown_whole():
    plot, steps = Plot("euclidean"), np.cumsum(np.minimum(1e-6 * 10.0 ** np.arange(50), 0.1))
    plot.path(np.column_stack([steps, steps]))
    assert len(*drawn(plot, "path")) == 50


def test_dots_stop_where_they_would_merge_unless_all_are_asked_for():
    plot, steps = Plot("euclidean"), [(0.5**k, 0.5**k) for k in range(30)]
    plot.path(steps)
    plot.path(steps, dots=True)
    assert_allclose(*drawn(plot, "path.dots"), [*steps[:6], steps[-1]])
    assert len(*drawn(plot, "path2.dots")) == 30


def test_empty_and_one_point_marks():
    plot = Plot("gaussian", ["ordinary", "natural"])
    plot.path([], "none")
    plot.points([], "nobody")
    plot.points([], by=[])
    plot.path([P], "one")
    plot.graph([5], label="one")
    assert [text.get_text() for text in plot.figure().axes[0].texts if "no " not in text.get_text()] == [
        "one"
    ]
    assert_allclose(*drawn(plot, "path2.dots"), [P])


@pytest.mark.parametrize(
    ("family", "domain", "p", "q"),
    [
        ("gaussian", None, (1e9, 1e3), (1e9 + 5e3, 2e3)),
        ("gaussian", None, (0, 1e-9), (3e-9, 2e-9)),
        ("euclidean", None, (1e8, 0), (0, 1e8)),
        ("poisson", None, 1e-6, 1e6),
        (geometry.Categorical(2), None, (0.3, 0.7), (0.9, 0.1)),
        (geometry.Euclidean(1), None, -1, 2),
        ("-log(x) - log(1 - x)", "0, 1", 0.1, 0.8),
        ("-log(1 - x^2 - y^2)", None, (0.5, 0.5), (-0.7, 0)),
        (lambda x: math.cosh(x), None, -1, 2),
        (lambda x, y: np.exp(x) + np.exp(y), None, (0, 0), (1, -1)),
    ],
)
def test_any_family_at_any_scale(family, domain, p, q):
    plot = Plot(family, ["natural", "expectation"], domain=domain)
    plot.point(p, "$p$")
    plot.point(q, "$q$")
    plot.geodesic(p, q, "m")
    figure = plot.figure(width="full")
    assert figure_faults(figure) == []
    for axes, chart in zip(figure.axes, plot.charts, strict=True):
        first, second = (marks_of(plot, chart)[name].at for name in ("point", "point2"))
        ends = plot.family.charts[chart](np.reshape([p, q], (2, -1)).astype(float))
        assert_allclose([first[0], second[0]], ends[:, 0])
        assert 0.4 < (np.abs(first - second) / np.ptp([axes.get_xlim(), axes.get_ylim()], axis=1)).max() < 1


def test_two_outcomes_take_a_change_of_probabilities():
    plot = Plot(geometry.Categorical(2))
    plot.arrow((0.3, 0.7), (0.1, -0.1))
    assert_allclose(drawn(plot, "arrow")[0][:, 0], (0.7, 0.6))


def test_labels_stay_text():
    plot = Plot("gaussian")
    plot.point(P, r"$5 or $6 & <b>\alpha_1 50%")
    plot.points([P, Q], None, by=["$1", "a b"])
    shown = " ".join(text.get_text().replace(r"\$", "$") for text in plot.figure(width="full").axes[0].texts)
    for label in (r"$5 or $6 & <b>\alpha_1 50%", " $1", " a b"):
        assert label in shown
    assert "None" not in shown
