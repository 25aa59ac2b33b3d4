"""A PlotTopic's own video, and the choices of panels and limits that it needs."""

import numpy as np
import pytest

from duallyflat import BadInput, Plot, PlotTopic
from duallyflat.diagrams.core.marks import Region
from duallyflat.diagrams.sources import topic_from
from duallyflat.scenes import scene_for
from duallyflat.scenes.moves import arrange, beat, show, sweep
from tests.support.plots import marks_of, topic_of


class Walk(PlotTopic):
    video_title = "A short walk"

    def draw(self):
        plot = Plot("gaussian")
        plot.point((0, 1), name="start")
        return plot

    def animate(self, mean=0.0):
        plot = self.draw()
        plot.include([(5, 1)])
        plot.point((mean, 1), name="walker")
        plot.portrait((mean, 1), name="walker.density")
        plot.graph([0, 1], [0, 1 + mean])
        plot.value("mean", mean)
        return plot

    def script(self):
        yield beat(
            r"The mean is $\val{mean}$.", arrange("chart", "portrait"), show("walker"), sweep(1, mean=5)
        )


def test_a_pose_moves_the_marks_within_limits_that_hold_still():
    topic = Walk()
    start, end = topic.diagram(mean=0), topic.diagram(mean=5)
    assert list(end.panels["chart"].marks["walker"].at) == [5, 1]
    for key in ("chart", "portrait", "graph"):
        assert (start.panels[key].x, start.panels[key].y) == (end.panels[key].x, end.panels[key].y)
    assert start.panels["chart"].x.limits[1] > 5
    assert start.panels["portrait"].x.limits[1] > 7
    assert "walker" not in topic.figure().panels["ordinary"].marks


def test_its_script_and_title_are_the_videos():
    film = scene_for(topic_from(Walk)).film({})
    assert (film.title, film.beats, film.caption(0)) == ("A short walk", 1, r"The mean is $\num{5.000}$.")


def test_one_chart_can_have_two_panels_with_marks_of_their_own():
    plot = Plot("gaussian", {"before": "ordinary", "after": "ordinary"})
    plot.point((0, 1), name="old", only="before")
    plot.point((3, 2), name="new", only="after")
    plot.title("later", "after")
    before, after = topic_of(plot).figure().panels.values()
    assert ({"old", "new"} & {*before.marks}, {"old", "new"} & {*after.marks}) == ({"old"}, {"new"})
    assert (before.x, before.title, after.title) == (after.x, "mean and width", "later")
    with pytest.raises(BadInput, match="after"):
        plot.point((0, 1), only="aftr")


def test_a_plot_of_graphs_alone_keeps_a_filled_circle_round():
    plot = Plot(charts=None)
    plot.graph_curve(lambda t: (3 * np.cos(t), 3 * np.sin(t)), over=(0, 2 * np.pi), fill=True)
    plot.axes(equal=True)
    (panel,) = topic_of(plot).figure().panels.values()
    assert np.ptp(panel.x.limits) / np.ptp(panel.y.limits) == pytest.approx(panel.aspect)
    assert isinstance(fill := panel.marks["graph.fill.1"], Region)
    assert fill.floor is None
    film = scene_for(type(topic_of(plot))).film({})
    assert "graph.graph" in {layer.name for layer in film.layers(len(film.shots) - 1, 1)}
    with pytest.raises(BadInput, match="no chart"):
        plot.point((0, 1))


def test_a_mark_that_may_be_cropped_does_not_dwarf_the_rest():
    def width(crop):
        plot = Plot("gaussian")
        plot.geodesic((0, 1), (0.2, 1.1))
        plot.ball((0, 1), 2, crop=crop)
        return np.ptp(topic_of(plot).figure().panels["ordinary"].x.limits)

    assert width(True) < 1 < 4 < width(False)


@pytest.mark.parametrize("family", ["beta", "gamma"])
def test_a_bisector_stops_where_its_points_can_still_be_solved_for(family):
    for seed in range(3):
        plot = Plot(family)
        plot.bisector(*np.random.default_rng(seed).uniform(1, 8, (2, 2)))
        curve = marks_of(plot)["bisector"]
        for ends in curve.knots[:3], curve.knots[-3:]:
            assert np.isfinite(curve.trace(np.linspace(ends[0], ends[-1], 50))).all()


def test_a_zoom_follows_the_pose_and_keeps_its_point_in_place():
    class Closer(Walk):
        def animate(self, factor=1.0):
            plot = super().animate()
            plot.zoom((1, 1), factor)
            return plot

    wide, close = (Closer().diagram(factor=factor).panels["chart"] for factor in (1, 4))
    assert np.subtract([wide.x.limits, wide.y.limits], 1) / 4 == pytest.approx(
        np.subtract([close.x.limits, close.y.limits], 1)
    )
