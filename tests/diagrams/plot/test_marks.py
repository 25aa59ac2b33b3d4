"""Each mark, as `data` reports it, against formulas that are written out in the tests."""

import csv

import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from numpy.testing import assert_allclose

from duallyflat import Plot
from duallyflat.diagrams.core.marks import Corner
from duallyflat.pipeline.writers.data import as_csv
from tests.support.plots import (
    bow,
    drawn,
    gaussian_kl,
    gaussians,
    marks_of,
    probabilities,
    reported,
    topic_of,
)

CHARTS = ["ordinary", "natural", "expectation"]
P, Q = (-1.0, 0.7), (2.0, 1.5)


def plane(x=(-3, 3), y=(-3, 3)):
    plot = Plot("euclidean")
    plot.limits(x=x, y=y)
    return plot


@pytest.mark.parametrize("chart", CHARTS)
def test_points_paths_and_text_are_where_they_were_put(chart):
    plot, steps = Plot("gaussian", chart), [P, (0, 2), Q]
    plot.point(P)
    plot.points(steps, by=["b", "a", "b"])
    plot.path(steps)
    plot.text(Q, "here")
    wanted = {"point": [P], "points.a": [(0, 2)], "points.b": [P, Q], "path": steps, "path.dots": steps}
    for name, points in (wanted | {"text": [Q]}).items():
        assert_allclose(gaussians(chart, *drawn(plot, name)), points, atol=1e-12)


@pytest.mark.parametrize(("kind", "own", "other"), [("e", *CHARTS[1:]), ("m", *CHARTS[:0:-1])])
@pytest.mark.parametrize("mark", ["geodesic", "line"])
def test_geodesics_and_lines_are_straight_in_their_own_chart_only(mark, kind, own, other):
    plot = Plot("gaussian", CHARTS)
    getattr(plot, mark)(P, Q, kind)
    assert bow(*drawn(plot, mark, own)) < 1e-9
    assert bow(*drawn(plot, mark, other)) > 0.01
    line = np.vstack(drawn(plot, mark, "ordinary"))
    assert np.allclose(line[[0, -1]], [P, Q]) == (mark == "geodesic")


def test_the_shortest_way_between_gaussians_is_a_semicircle():
    plot = Plot("gaussian")
    plot.geodesic((-1, 1), (1, 1), "fisher-rao")
    mean, width = drawn(plot, "geodesic")[0].T
    assert_allclose(mean**2 / 2 + width**2, 1.5)


def test_a_geodesic_stops_at_its_time():
    plot = plane()
    plot.geodesic((0, 0), (2, 1), until=0.25)
    assert_allclose(drawn(plot, "geodesic")[0][-1], (0.5, 0.25))


@pytest.mark.parametrize("chart", CHARTS)
@pytest.mark.parametrize("kind", ["e", "m"])
def test_balls_and_bisectors_have_their_divergences(chart, kind):
    def divergence(name, centre):
        points = gaussians(chart, *drawn(plot, name))
        return gaussian_kl(points, centre) if kind == "m" else gaussian_kl(centre, points)

    plot = Plot("gaussian", chart)
    plot.ball(Q, 0.2, kind)
    plot.bisector(P, Q, kind)
    assert_allclose(divergence("ball", Q), 0.2, rtol=1e-7)
    assert_allclose(divergence("bisector", P), divergence("bisector", Q), rtol=1e-7)


def test_a_fisher_rao_ball_of_dice_is_a_circle_on_the_sphere():
    plot, centre = Plot("categorical"), np.array([0.5, 0.3, 0.2])
    plot.ball(centre, 0.4, "fisher-rao")
    assert_allclose(2 * np.arccos(np.sqrt(probabilities(*drawn(plot, "ball"))) @ np.sqrt(centre)), 0.4)


@pytest.mark.parametrize("chart", CHARTS)
def test_each_contour_has_its_level(chart):
    plot, levels = Plot("gaussian", chart), np.array([0.05, 0.3, 1.0])
    plot.points([P, Q])
    plot.contours(lambda p: plot.family.kl(Q, p), levels=levels)
    found, hairs = set(), np.diag(3e-5 * topic_of(plot).on_paper.views[chart].size)
    for line in drawn(plot, "contours"):
        values = gaussian_kl(Q, gaussians(chart, line))
        found.add(level := levels[np.abs(levels - values[0]).argmin()])
        # The loss is steep in places, so the level need only be crossed within a hair of each point.
        around = [gaussian_kl(Q, gaussians(chart, line + step)) for step in (*hairs, *-hairs)]
        assert (np.min(around, axis=0) < level).all()
        assert (np.max(around, axis=0) > level).all()
    assert found == set(levels)


@pytest.mark.parametrize("sign", [1, -1])
def test_chosen_levels_make_even_rings_about_a_pit_or_a_peak(sign):
    plot = plane()
    plot.contours(lambda p: sign * np.sum(p**2, axis=-1), levels=np.int64(6))
    radii = np.unique([np.hypot(*line[0]).round(2) for line in drawn(plot, "contours")])
    assert len(radii) == 6
    assert_allclose(np.diff(radii, prepend=0)[:5], 0.53, rtol=0.25)


def test_a_constant_has_no_contours():
    plot = plane()
    plot.contours(lambda p: np.sin(p[0]) ** 2 + np.cos(p[0]) ** 2)
    assert drawn(plot, "contours") == []


def test_a_region_keeps_its_hole():
    plot = plane()
    plot.region(lambda p: 1 < np.hypot(*p) < 2)
    for line, radius in zip(sorted(drawn(plot, "region"), key=len), (1, 2), strict=True):
        assert_allclose(np.hypot(*line.T), radius, rtol=1e-3)
    figure = plot.figure()
    (canvas := FigureCanvasAgg(figure)).draw()
    pixels = np.asarray(canvas.buffer_rgba())[::-1]
    spots = figure.axes[0].transData.transform([(0, 0), (1.5, 0), (2.5, 0)]).astype(int)
    assert [pixels[y, x].min() < 250 for x, y in spots] == [False, True, False]


def test_a_curve_is_exact_and_breaks_where_it_leaves_the_family():
    plot = Plot("gaussian")
    plot.curve(lambda t: (t, t * t - 1), t=(-2, 2))
    for name, ends in (("curve", (-2, -1)), ("curve.2", (1, 2))):
        mean, width = drawn(plot, name)[0].T
        assert_allclose(width, mean**2 - 1, atol=1e-12)
        assert_allclose(mean[[0, -1]], ends, atol=1e-4)


def test_an_arrow_has_the_components_of_each_chart():
    plot = Plot("gaussian", CHARTS)
    plot.arrow((1, 2), (0.5, 0.25))
    assert_allclose(*drawn(plot, "arrow", "ordinary"), [(1, 2), (1.5, 2.25)])
    # η₂ = μ² + σ² changes by 2μ dμ + 2σ dσ.
    assert_allclose(*drawn(plot, "arrow", "expectation"), [(1, 5), (1.5, 7)])


def test_an_arrow_may_be_a_change_of_probabilities():
    plot = Plot("categorical")
    plot.arrow((0.5, 0.3, 0.2), np.float32([-0.3, 0.1, 0.2]))
    assert_allclose(probabilities(*drawn(plot, "arrow"))[1], (0.2, 0.4, 0.4), atol=1e-6)


def test_an_ellipse_holds_the_steps_of_one_fisher_length():
    plot = Plot("gaussian")
    plot.ellipse([P, Q], 0.3)
    for line, centre in zip(drawn(plot, "ellipse"), (P, Q), strict=True):
        assert_allclose(np.sqrt((line - centre) ** 2 @ (1, 2)) / centre[1], 0.3)


def test_a_field_points_the_right_way_to_one_scale():
    plot = plane()
    plot.field(lambda p: (-p[1], p[0]))
    tails, tips = np.moveaxis(drawn(plot, "field"), 1, 0)
    middles, arrows = (tails + tips) / 2, tips - tails
    inner = np.hypot(*middles.T) < 2
    assert_allclose(
        arrows[inner],
        np.hypot(*arrows[inner][0]) / np.hypot(*middles[inner][0]) * middles[inner, ::-1] * (-1, 1),
        atol=1e-9,
    )


def test_a_grid_follows_another_chart():
    plot = Plot("categorical")
    plot.grid("natural")
    for name, outcome in (("grid.x", 1), ("grid.y", 2)):
        logits = [np.log(p[:, outcome] / p[:, 0]) for p in map(probabilities, drawn(plot, name))]
        assert len(logits) >= 5
        assert all(np.ptp(each) < 1e-9 for each in logits)


@pytest.mark.parametrize("scale", [1, 1e-5])
@pytest.mark.parametrize(("end", "text"), [((1, 2), None), ((1.01, 2), "89.6"), ((2, 2), "54.7")])
def test_the_sign_is_drawn_only_at_a_true_right_angle(scale, end, text):
    # At (1, 1) the metric is diag(1, 2), whatever the chart.
    plot, corner = Plot("gaussian", "natural"), np.array([1, 1])
    plot.curve(lambda t: corner + scale * t * np.array([1, 0]))
    plot.curve(lambda t: corner + scale * t * (end - corner))
    plot.right_angle(corner)
    mark = marks_of(plot)["right_angle"]
    assert text in mark.text if text else isinstance(mark, Corner)


def test_a_projection_meets_its_line_at_a_right_angle():
    plot = Plot("gaussian")
    plot.line((0, 2), (1, 2), "e")
    plot.geodesic(P, (-1, 2), "m")
    plot.right_angle((-1, 2))
    assert isinstance(marks_of(plot)["right_angle"], Corner)
    assert_allclose(*drawn(plot, "right_angle"), [(-1, 2)])


def test_in_one_dimension_marks_ride_on_the_graph():
    plot = Plot("bernoulli", "natural")
    plot.contours(lambda p: (p - 0.3) ** 2)
    plot.bisector(0.2, 0.9, "e")
    plot.ball(0.5, np.log(2) + 0.25 * np.log(0.25) + 0.75 * np.log(0.75))
    plot.region(lambda p: 0.4 < p < 0.6)
    plot.field(lambda p: 0.5 - p)
    logit, height = drawn(plot, "contours")[0].T
    assert_allclose(height, (1 / (1 + np.exp(-logit)) - 0.3) ** 2, atol=1e-5)
    # KL[p:x] = KL[q:x] where θ is the slope of the chord of the negative entropy.
    entropy = [p * np.log(p) + (1 - p) * np.log(1 - p) for p in (0.2, 0.9)]
    assert_allclose(drawn(plot, "bisector")[0][0, 0], np.diff(entropy)[0] / 0.7)
    for name, odds in (("ball", 3), ("region", 1.5)):
        assert_allclose(np.abs(np.vstack(drawn(plot, name))[:, 0]), np.log(odds), rtol=1e-4)
    for (tail, low), (tip, high) in drawn(plot, "field"):
        assert low == high
        assert (tip - tail) * (tail + tip) <= 0


def test_a_portrait_shows_each_point_and_tells_them_apart():
    plot = Plot("gaussian")
    plot.point(P, name="p")
    plot.point(Q, name="q")
    plot.portrait()
    for name, (mean, width) in (("p", P), ("q", Q)):
        x, y = drawn(plot, name, "portrait")[0].T
        assert_allclose(y, np.exp(-(((x - mean) / width) ** 2) / 2) / (width * np.sqrt(2 * np.pi)))
    marks = marks_of(plot, "portrait")
    assert marks["p"].pattern != marks["q"].pattern


@pytest.mark.parametrize("log", [False, True])
def test_a_graph_reports_the_numbers_that_it_was_given(log):
    plot = Plot()
    plot.graph([8, 2, 0.5], log=log)
    assert_allclose(*drawn(plot, "graph", "graph"), [(0, 8), (1, 2), (2, 0.5)])
    plot.limits("graph", y=(1, 10))
    assert_allclose(reported(plot)["panels"]["graph"]["y"]["limits"], (1, 10))


def test_series_differ_and_one_label_keeps_its_look():
    plot = Plot()
    for label in "abcdefgh":
        plot.path([P, Q], label, name=label)
    plot.graph([1, 2], label="c")
    looks = {name: (mark.role, mark.pattern) for name, mark in marks_of(plot).items() if len(name) == 1}
    graph = marks_of(plot, "graph")["graph"]
    assert len(set(looks.values())) == 8
    assert (graph.role, graph.pattern) == looks["c"]


def test_values_are_reported_and_shown():
    plot = Plot()
    plot.value("loss", 0.12345)
    plot.value("tosses", 12)
    plot.value("weights", [1, 2])
    assert reported(plot)["values"] == {"loss": 0.12345, "tosses": 12, "weights": [1, 2]}
    assert topic_of(plot).figure().footer == (r"loss = $\num{0.123}$", r"tosses = $\num{12}$")


def test_the_csv_has_every_kind_of_mark():
    plot = Plot("gaussian")
    for kind in ("geodesic", "line", "bisector"):
        getattr(plot, kind)(P, Q)
    for kind in ("point", "portrait", "graph"):
        getattr(plot, kind)(P)
    plot.points([P])
    plot.path([P, Q])
    plot.text(Q, "here")
    plot.curve(lambda t: (t, 1))
    plot.ball(P, 0.1)
    plot.ellipse(P, 0.1)
    plot.arrow(P, (1, 0))
    plot.right_angle(P, (1, 0), (0, 1))
    plot.contours(lambda p: p[0])
    plot.region(lambda p: p[0] > 0)
    plot.field(lambda p: p)
    plot.grid()
    first = next(csv.DictReader(as_csv(topic_of(plot)).splitlines()))
    assert {key.split(".")[1] for key, value in first.items() if value != "nan"} >= set(plot.steps)
    assert len(set(plot.steps.values())) == 18


def test_a_copy_grows_alone():
    plot = Plot()
    plot.point(P)
    plot.copy().point(Q)
    assert [name for name in marks_of(plot) if name.startswith("point")] == ["point"]


@pytest.mark.parametrize("until, count", [(0, 1), (1, 2), (1.25, 3), (2, 3), (9, 3)])
def test_a_path_and_its_graph_stop_at_the_same_fraction_of_a_step(until, count):
    plot, steps = Plot("gaussian", "expectation"), [(0, 1), (1, 1), (3, 2)]
    plot.path(steps, until=until, dots=True)
    plot.graph([8, 4, 2], until=until)
    head = [np.interp(until, range(3), each) for each in ([0, 1, 3], [1, 2, 13], [0, 1, 2], [8, 4, 2])]
    (dots,), (graph,) = drawn(plot, "path.dots"), drawn(plot, "graph", "graph")
    assert len(dots) == len(graph) == count
    assert_allclose([*dots[-1], *graph[-1]], head)
    assert topic_of(plot).figure().panels["expectation"].y.limits[1] > 13


def test_a_step_that_leaves_the_family_takes_as_long_as_any_other():
    plot = Plot("gaussian")
    plot.path([(0, 1), (2, -1), (4, 1), (6, 1)], until=2.5)
    assert_allclose(drawn(plot, "path")[-1][-1], (5, 1))


def test_contours_fill_every_chart():
    plot = Plot("euclidean", {"near": "natural", "far": "natural"})
    plot.limits("near", x=(-1, 1), y=(-1, 1))
    plot.limits("far", x=(5, 7), y=(-1, 1))
    plot.contours(lambda p: p[0])
    assert min(len(drawn(plot, "contours", panel)) for panel in ("near", "far")) >= 3


@pytest.mark.parametrize("vector, tip", [((0, 5), (0, 2 + 0.5**0.5)), ((-0.1, 0), (-1, 2)), ((0, 0), (0, 2))])
def test_an_arrow_takes_a_fisher_length(vector, tip):
    plot = Plot("gaussian")
    plot.arrow((0, 2), vector, length=0.5)
    assert_allclose(plot.items["arrow"].overhang(plot.atlas.home), [tip])


def test_one_chart_can_label_the_curves_for_all():
    plot = Plot("gaussian", CHARTS)
    plot.point(P, "$P$")
    plot.path([P, Q], "steps")
    plot.label_curves("natural")
    assert [chart for chart in CHARTS if "path.label" in marks_of(plot, chart)] == ["natural"]
    assert all({"path", "point.label"} <= marks_of(plot, chart).keys() for chart in CHARTS)
