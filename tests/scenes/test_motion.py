"""Continuity and attention, as the layers of a film's frames."""

import numpy as np
import pytest

from duallyflat import BadInput, Plot
from duallyflat.diagrams.core.diagram import groups
from duallyflat.layout.lines import distances
from duallyflat.layout.shapes import Markers, Stroke
from duallyflat.scenes.moves import arrange, beat, draw, hide, morph, show, visible
from tests.scenes.test_stories import TARGET, told, walk
from tests.support.cases import TOPICS
from tests.support.layout_check import frame_faults
from tests.support.motion import blank_moments, moments
from tests.support.painted import film_of
from tests.support.sweeps import slow_but

IN_A_ROW = [{"chart": "ordinary"}, {"chart": ["ordinary", "natural"]}]


def faults_in_motion(film):
    found = {moment: frame_faults(film.layers(*moment), film.page) for moment in moments(film)}
    return {moment: faults for moment, faults in found.items() if faults}


def shapes(film, index, progress, name, kind):
    return [
        each.shape for each in film.layers(index, progress) if each.name == name and type(each.shape) is kind
    ]


def last_morph(film):
    return max(index for index, shot in enumerate(film.shots) if shot.origin)


def scripted(*beats):
    return told(walk, None, script=classmethod(lambda cls, topic: beats))


@pytest.mark.parametrize("topic", slow_but(["pythagoras"], TOPICS))
def test_no_scene_goes_blank_or_piles_up_its_text_and_each_focus_is_on_something(topic):
    film = film_of(topic, {})
    assert (blank_moments(film), faults_in_motion(film)) == ([], {})
    for shot in film.shots:
        if names := {name for name, _ in visible(shot.changes, "focus") if name} | {*shot.trails}:
            # A focus lasts for the rest of its beat, in which its marks may yet appear.
            rest = (each for each in film.shots if each.beat == shot.beat and each.start >= shot.start)
            panels = [pair for each in rest for pair in film.diagram(each.state(0.5)).panels.items()]
            known = {group for key, each in panels for name in (key, *each.marks) for group in groups(name)}
            assert names <= known


@pytest.mark.parametrize("story", [None, IN_A_ROW, [3, 1, "5-"]])
def test_a_plot_never_goes_blank(story):
    film = told(walk, story)
    assert (blank_moments(film), faults_in_motion(film)) == ([], {})


def test_the_first_frame_has_the_title_and_a_sketch_of_what_is_drawn_first():
    film = scripted(beat("A way.", arrange("chart"), draw("way")), beat("Its end.", show("target")))
    first = {layer.name: layer for layer in film.layers(0, 0)}
    (drawn,) = (layer for layer in film.ending(0) if layer.name == "chart.way")
    assert "title" in first and "chart.target" not in first
    assert 0.3 < first["chart.way"].opacity < 0.5 and drawn.opacity == 1
    assert film.captioned(0) < 0.5


def test_a_shared_mark_travels_from_the_old_panel_to_the_new_one():
    film = told(walk, IN_A_ROW)
    index = last_morph(film)
    (start,) = shapes(film, index - 1, 1, "chart.target", Markers)
    (end,) = shapes(film, index, 1, "natural.target", Markers)
    (halfway,) = shapes(film, index, 0.5, "natural.target", Markers)
    assert np.hypot(*(end.points - start.points)[0]) > 100
    assert halfway.points == pytest.approx((start.points + end.points) / 2)


def test_a_panel_that_zooms_keeps_its_true_curves():
    film = told(walk, IN_A_ROW)
    index = last_morph(film)
    (way,), (start,), (end,) = (
        shapes(film, index, 0.4, f"ordinary.{name}", kind)
        for name, kind in (("way", Stroke), ("start", Markers), ("target", Markers))
    )
    (line,) = way.lines
    scale = (np.array(TARGET) - (-1, 0.7)) / (end.points - start.points)
    mean, width = ((line - start.points) * scale + (-1, 0.7)).T
    # An m-geodesic is straight in the moments.
    second = 1.49 + (mean + 1) / 3 * (6.25 - 1.49)
    assert mean**2 + width**2 == pytest.approx(second, abs=0.01)


def test_a_morph_has_no_jump_at_either_end():
    film = told(walk, IN_A_ROW)
    index = last_morph(film)

    def ink(*moment):
        layers = [each for each in film.layers(*moment) if isinstance(each.shape, Stroke)]
        return sum(each.opacity * distances(line)[-1] for each in layers for line in each.shape.lines)

    assert ink(index, 1e-6) == pytest.approx(ink(index - 1, 1), rel=1e-3)
    assert ink(index, 1 - 1e-6) == pytest.approx(ink(index, 1), rel=1e-3)


def test_a_mark_becomes_one_of_another_name():
    turn = morph(hide("start"), show("target"), becoming={"start": "target"})
    film = scripted(beat("One.", arrange("chart"), show("start")), beat("The other.", turn))
    index = last_morph(film)
    (start,) = shapes(film, index - 1, 1, "chart.start", Markers)
    (end,) = shapes(film, index, 1, "chart.target", Markers)
    assert shapes(film, index, 0.5, "chart.target", Markers)[0].points == pytest.approx(
        (start.points + end.points) / 2
    )


def test_a_focus_dims_the_rest_until_the_next_beat():
    film = told(walk, [{"chart": "ordinary", "focus": "way"}, {"caption": "All again."}])
    dimmed, bright = ({each.name: each.opacity for each in film.ending(number)} for number in (0, 1))
    assert dimmed["chart.way"] == dimmed["chart.axes"] == bright["chart.start"] == 1
    assert dimmed["chart.start"] == dimmed["chart.start.label"] < 0.3


@pytest.mark.parametrize(("caption", "roles"), [(r"The \m{way}.", ["m", "m"]), (r"No \gap{gap}.", [])])
def test_a_coloured_word_glows_with_its_mark_if_it_has_one(caption, roles):
    film = told(walk, [{"chart": "ordinary", "caption": caption}])
    (index,) = (index for index, shot in enumerate(film.shots) if visible(shot.changes, "pulse"))
    assert [shape.role for shape in shapes(film, index, 0.5, "glow", Stroke)] == roles
    assert not shapes(film, index, 1, "glow", Stroke)


def circling(angle=0.0):
    plot = Plot("gaussian", charts=["ordinary"])
    plot.point((np.cos(angle), 2 + np.sin(angle)), name="dot")
    return plot


def test_a_trail_lies_on_the_way_that_its_point_came_in_any_order_of_frames():
    story = [{"move": {"angle": 3}, "trail": "dot", "seconds": 2}]
    film = told(circling, story)
    (index,) = (index for index, shot in enumerate(film.shots) if shot.trails)
    strokes = shapes(film, index, 0.6, "chart.dot.trail", Stroke)
    state = film.shots[index].state(0.6)
    x, y = film.panels(state, film.diagram(state))["chart"].view.to_chart(strokes[0].lines[0]).T
    angles = np.arctan2(y - 2, x)
    assert np.hypot(x, y - 2) == pytest.approx(1)
    assert (np.diff(angles) > 0).all() and angles[-1] == pytest.approx(state["parameter", "angle 0"])
    assert np.ptp(angles) > 1 and not shapes(film, index, 1, "chart.dot.trail", Stroke)
    film.layers(index, 0.9)
    assert np.array_equal(shapes(film, index, 0.6, "chart.dot.trail", Stroke)[0].lines, strokes[0].lines)


@pytest.mark.parametrize(
    ("table", "said"),
    [
        ({"focus": "wya"}, "way"),
        ({"trail": "start"}, "only a `move`"),
        ({"trail": "strat", "move": {"radius": 0.4}}, "start"),
    ],
)
def test_a_mistaken_focus_or_trail_is_refused(table, said):
    with pytest.raises(BadInput, match=said):
        told(walk, [table])
