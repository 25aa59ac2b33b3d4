"""An author's labels, limits and overlay, on our topics and on Plots."""

import numpy as np
import pytest

import duallyflat
from duallyflat import BadInput, Plot, geometry, scenes
from duallyflat.diagrams.core.marks import Forbidden
from duallyflat.pipeline.config.settings import read_arguments
from duallyflat.pipeline.writers.loading import topic_in_python
from duallyflat.scenes import moves


def topic(source, params=None, **edits):
    return topic_in_python(source, read_arguments(edits).edits)(params)


def panels(source, params=None, **edits):
    return topic(source, params, **edits).figure().panels


def descent(end=(2.0, 1.5)):
    plot = Plot("gaussian", ["ordinary", "natural"])
    plot.point((0, 1), "$p_0$", name="start")
    plot.geodesic((0, 1), end, "m", "old words", name="way")
    plot.graph([1, 0.1, 0.001], log=True)
    plot.value("kl", plot.family.kl((0, 1), end))
    return plot


def test_every_spelling_of_a_label_means_the_same():
    spellings = [
        {"P.label": {"text": "a", "side": "left"}},
        {"P": {"label": {"text": "a", "side": 180}}},
        ["P.label=a", "P.label.side = Left"],
    ]
    assert len({read_arguments({"labels": each}).labels for each in spellings}) == 1


def test_labels_are_changed_removed_and_added():
    labels = {"first": "mixture", "second.label": "", "corner": "right", "1.title": "$A$", "chart.x": "$m$"}
    chart = panels("pythagoras", labels=labels)["chart"]
    assert chart.marks["first.label"].text == "mixture"
    assert "second.label" not in chart.marks
    assert np.allclose(chart.marks["corner.label"].anchors, (0, 2))
    assert (chart.title, chart.x.name) == ("$A$", "m")


def test_a_label_for_one_panel_wins_over_one_for_all():
    found = panels("three-geodesics", labels={"P": "all", "natural.P": "one"})
    assert [panel.marks["P.label"].text for panel in found.values()] == ["all", "one", "all"]


@pytest.mark.parametrize(("side", "angle"), [("right", 0), ("below", -90), (135, 135)])
def test_a_side_is_obeyed_though_a_line_is_in_the_way(side, angle):
    (axes,) = duallyflat.figure("pythagoras", panels=1, labels={"P": {"text": "here", "side": side}}).axes
    (text,) = (each for each in axes.texts if each.get_text() == "here")
    box = text.get_window_extent()
    point = axes.transData.transform((-1.5, 1.2))
    across, up = np.clip(point, box.min, box.max) - point
    assert np.degrees(np.arctan2(up, across)) == pytest.approx(angle, abs=35)


def test_new_limits_get_their_own_ticks_and_edge_and_lose_the_label_of_a_point_beyond_them():
    limits = {"ordinary": {"x": [-10, 1], "y": [-2, 2]}}
    (axes,) = duallyflat.figure("three-geodesics", panels=1, limits=limits).axes
    assert (axes.get_xlim(), axes.get_ylim()) == ((-10, 1), (-2, 2))
    assert -10 in axes.get_xticks()
    assert {"$P$", "$Q$", "no Gaussians"} & {each.get_text() for each in axes.texts} == {
        "$P$",
        "no Gaussians",
    }
    marks = panels("three-geodesics", limits=limits)["ordinary"].marks.values()
    (edge,) = (each for each in marks if isinstance(each, Forbidden))
    assert np.min(edge.allowed.points) < -10


@pytest.mark.parametrize("limits", [{"x": [0.2, 0.9]}, {"x": [0.4, 0.5]}, {"x": [-1, 2], "y": [0.1, 0.3]}])
def test_the_triangle_is_never_distorted(limits):
    chart = panels("pythagoras", {"family": "categorical"}, limits={1: limits})["chart"]
    assert np.ptp(chart.x.limits) / np.ptp(chart.y.limits) == pytest.approx(chart.aspect)
    assert chart.x.limits[0] <= limits["x"][0] < limits["x"][1] <= chart.x.limits[1]


def test_small_multiples_keep_the_limits_and_true_shapes():
    figure = duallyflat.figure("pythagoras", panels=1, each={"tilt": [0, 20]}, limits={"1.y": [0.5, 2.5]})
    for axes in figure.axes:
        assert axes.get_ylim() == (0.5, 2.5)
        across, up = np.diff(axes.transData.transform([(0, 1), (1, 2)]), axis=0)[0]
        assert up / across == pytest.approx(np.sqrt(2), rel=0.01)


def test_a_logarithmic_axis_takes_the_numbers_of_its_ticks():
    assert panels(descent, limits={"graph.y": [0.01, 10]})["graph"].y.limits == pytest.approx((-2, 1))


def test_a_chart_that_bends_goes_smoothly_from_its_limits_to_the_next():
    edited = topic(
        "three-geodesics", limits={"natural.y": [-2, 1]}, overlay=lambda plot: plot.point((1, 1.2))
    )

    def on_page(chart):
        panel = edited.diagram(chart=chart).panels["chart"]
        limits = np.array([panel.x.limits, panel.y.limits])
        return (panel.marks["overlay.point"].at - limits[:, 0]) / np.ptp(limits, axis=1)

    assert edited.diagram(chart=1).panels["chart"].y.limits == (-2, 1)
    assert on_page(1)[1] == pytest.approx((-1 / (2 * 1.2**2) + 2) / 3)
    assert on_page(0.499) == pytest.approx(on_page(0.501), abs=0.01)
    assert on_page(0.001) == pytest.approx(on_page(0), abs=0.01)


def test_limits_hold_while_a_parameter_moves():
    class Mine(scenes.Pythagoras):
        story = [3, {"move": {"q": [0.5, 2.4]}, "seconds": 0.5}]
        limits = {"chart.x": [-3, 2]}

    film = Mine.film()
    assert film.diagram(film.shots[-1].state(1)).panels["chart"].x.limits == (-3, 2)


def test_a_close_up_lets_go_of_the_limits():
    plain, edited = topic("em-algorithm"), topic("em-algorithm", limits={"chart.x": [0, 1]})
    wide, close = (scenes.EmAlgorithm._pose(plain) | {"zoom": zoom} for zoom in (0, 2))
    assert edited.diagram(**wide).panels["chart"].x.limits == (0, 1)
    assert edited.diagram(**close).panels["chart"].x.limits == plain.diagram(**close).panels["chart"].x.limits


def test_an_overlay_goes_in_every_chart_of_the_family_and_in_named_graphs():
    def marks(plot, q):
        plot.point(q, name="mine")

    found = panels("three-geodesics", {"q": (2, 0.5)}, overlay=marks)
    spots = [panel.marks["overlay.mine"].at for panel in found.values()]
    assert np.allclose(spots, [(2, 0.5), (8, -2), (2, 4.25)])
    found = panels("tangent-gap", overlay=lambda plot: plot.graph_point(1, 0.5, panel="heights"))
    assert [key for key, panel in found.items() if "overlay.graph_point" in panel.marks] == ["heights"]
    found = panels("em-algorithm", overlay=lambda plot: plot.point((0.25, 0.5, 0.25)))
    assert np.allclose(found["chart"].marks["overlay.point"].at, (0.5, 0.5))


def test_an_overlay_adds_to_a_plot_whose_caption_has_the_new_label():
    def marks(plot, end, kl):
        plot.point((9, 1), name="far")
        plot.value("twice", 2 * kl * end[0] / 2)

    edited = topic(descent, overlay=marks, labels={"way": "new words"})
    assert edited.figure().panels["ordinary"].x.limits[1] > 9
    assert edited.values["twice"] == pytest.approx(2 * geometry.Gaussian().kl((0, 1), (2, 1.5)))
    assert "new words" in edited.caption()
    assert "old words" not in edited.caption()


def test_a_plot_that_is_made_from_another_gets_the_overlay_once_and_its_script_draws_it():
    class Walk(duallyflat.PlotTopic):
        def draw(self):
            return descent()

        def animate(self, far=3):
            plot = self.draw()
            plot.point((far, 1))
            return plot

        def script(self):
            yield moves.beat("First.", moves.arrange("chart"), moves.show("start"))
            yield moves.beat("Then.", moves.show("way"))

    class Mine(scenes.PlotScene):
        topic = Walk

        def overlay(plot):
            plot.point((1, 1))

    film = Mine.film()
    ends = [film.layers(*film.moment(end)) for _, end in film.beat_times()]
    drawn = [{layer.name for layer in layers if "overlay" in layer.name} for layers in ends]
    assert drawn == [set(), {"chart.overlay.point"}]
    assert "overlay.point2" not in film.topic.diagram().panels["chart"].marks


def test_in_a_scene_an_overlay_comes_after_its_point_and_never_strays_from_it():
    class Mine(scenes.Pythagoras):
        labels = {"first": "mixture", "school.P": "$A$"}

        def overlay(plot, r):
            plot.point(r, name="mine")

    film, seen = Mine.film(), []
    for shot in film.shots:
        state = shot.state(1)
        marks = film.diagram(state).panels["chart"].marks
        assert (marks["first.label"].text == "mixture") == (
            not state["pose", "dual"]
        ) or "first.label" not in marks
        if state.get(("opacity", "overlay.mine")) and "overlay.mine" in marks:
            assert seen or state["opacity", "R"]
            assert np.allclose(marks["overlay.mine"].at, marks["R"].at, atol=0.01)
            seen.append(state["pose", "tilt"])
    assert min(seen) < 0 < max(seen)


@pytest.mark.parametrize(
    ("edits", "words"),
    [
        ({"labels": {"frist.label": "a"}}, "labels: unknown .* 'frist.label'; did you mean 'first.label'"),
        ({"labels": {"chart.titel": "a"}}, "did you mean 'chart.title'"),
        ({"labels": {"P": r"$\nosuch$"}}, r"labels: P: cannot set \$\\nosuch"),
        ({"labels": {"P": "$\theta$"}}, "labels: P: .* single quotation marks"),
        ({"labels": {"P": {"side": "lefft"}}}, "labels: P.side: unknown side 'lefft'; did you mean 'left'"),
        ({"labels": {"corner.side": "left"}}, "corner has no label to move"),
        ({"labels": {"chart.title.side": "left"}}, "takes no side"),
        ({"labels": "P"}, "labels: expected names with their values"),
        ({"limits": {"chrat": {"x": [0, 1]}}}, "limits: unknown panel 'chrat'; did you mean 'chart'"),
        ({"limits": {"chart": {"x": [2, 1]}}}, r"limits: chart.x: \[2, 1\] runs backwards"),
        ({"limits": {"chart": {"y": [1, 1]}}}, "limits: chart.y: nothing lies between"),
        ({"limits": {"chart": [0, 1]}}, "limits: chart: name a panel and its x or y"),
        ({"caption": r"\emph{a"}, "caption: a { is never closed"),
        ({"caption": r"\textbf{50% more}"}, "caption: a { is never closed"),
        ({"caption": "a}{"}, "caption: a } closes no {"),
        ({"overlay": lambda plot, kl_rp: 0}, "overlay: .* 'kl_rp'; did you mean 'kl_"),
        ({"overlay": lambda plot: plot.point((0, -1))}, "overlay: .*sigma > 0"),
        ({"overlay": lambda plot: plot.graph([1, 2], panel="bar")}, "overlay: .* did you mean 'bars'"),
        ({"overlay": lambda plot: Plot()}, "overlay: .* returned another Plot"),
    ],
)
def test_bad_edits_are_refused_with_their_key(edits, words):
    with pytest.raises(BadInput, match=words):
        panels("pythagoras", **edits)
