"""Stories and sweeps, as the films that they make."""

import math
from itertools import permutations

import numpy as np
import pytest

from duallyflat import BadInput, Plot, scenes
from duallyflat.diagrams.core.catalog import entry, load_topic, topic_class
from duallyflat.diagrams.core.marks import Curve, Forbidden, Point, Polyline
from duallyflat.scenes.engine.outlines import outlines
from duallyflat.scenes.engine.schedule import schedule
from duallyflat.scenes.engine.timeline import mark_value
from duallyflat.scenes.moves import beat, hide, of_kinds
from duallyflat.scenes.scripts.plot import PlotScene
from tests.support.cases import TOPICS
from tests.support.layout_check import frame_faults
from tests.support.painted import film_of

TARGET = (2.0, 1.5)


def walk(start=(-1.0, 0.7), steps=3, radius=0.3, kind="m", unset=None):
    plot = Plot("gaussian", charts=["ordinary", "natural"])
    plot.point(start, "$p$", name="start")
    plot.point(TARGET, "$q$", name="target")
    plot.geodesic(start, TARGET, kind, name="way")
    plot.ellipse(TARGET, radius)
    plot.value("loss", plot.family.kl(TARGET, start))
    plot.value("count", steps, "")
    return plot


def narrated(start=(-1.0, 0.7)):
    plot = walk(start)
    plot.beat("Two Gaussians.", chart="ordinary", say="Here are two.")
    plot.beat("A way between them.", show="way")
    plot.beat(r"The loss is \val{loss}.", move={"start": (1, 2)}, seconds=1)
    plot.beat("Another chart.", chart="natural", seconds=1)
    return plot


def told(topic, story, params=None, **members):
    if isinstance(topic, str):
        base = getattr(scenes, entry(topic).class_name)
    else:
        base, members = PlotScene, members | {"topic": staticmethod(topic)}
    return type("Told", (base,), members | ({"story": story} if story else {})).film(params or {})


def ending(film, number=0):
    """The state at the end of a beat, counting from 1; by default, the last."""
    return [shot for shot in film.shots if shot.beat == (number - 1) % film.beats][-1].state(1)


def moving(film):
    return [index for index, shot in enumerate(film.shots) if of_kinds(shot.changes, "parameter")]


def seen(film, state):
    """The marks on screen, by panel and name."""
    return {
        (key, name): placed.panel.marks[name]
        for key, placed in film.panels(state, film.diagram(state)).items()
        for name in {*(layer.name for layer in placed.layers), *placed.labels}
        if name in placed.panel.marks and not placed.panel.marks[name].backdrop
    }


def limits(film, state):
    return {
        key: (*placed.view.x, *placed.view.y)
        for key, placed in film.panels(state, film.diagram(state)).items()
    }


def pictured(film, state):
    panels = film.panels(state, film.diagram(state)).values()
    shapes = (layer.shape for placed in panels for layer in placed.layers)
    return [outline.points.round(2).tobytes() for shape in shapes for outline in outlines(shape)]


def kl(p, q):
    return math.log(q[1] / p[1]) + (p[1] ** 2 + (p[0] - q[0]) ** 2) / (2 * q[1] ** 2) - 0.5


# Sweeps

_NUMERIC = [
    (topic, key)
    for topic in TOPICS
    for key, parameter in topic_class(topic).parameters.items()
    if parameter.kind in ("number", "integer", "numbers", "rows")
]
_QUICK = {
    ("pythagoras", "p"),
    ("pythagoras", "leg"),
    ("tangent-gap", "base"),
    ("em-algorithm", "steps"),
    ("projection", "through"),
    ("hessian", "matrix"),
    ("kl-asymmetry", "q"),
}
_FEW = {"points": [(-1, 1), (-0.6, 1.2), (-0.9, 1.4), (2, 1), (2.3, 1.3), (2.2, 0.9)], "clusters": 2}
_STARTS = {  # where the default has no value, or one that a small change leaves without effect
    ("voronoi", "points"): _FEW,
    ("voronoi", "weights"): _FEW,
    ("voronoi", "sites"): {"sites": [(-0.5, 1), (0.5, 1.5), (1, 0.8)]},
    ("voronoi", "steps"): {"steps": 2},
}


def nearby(topic, key):
    value = topic.params[key] if topic.params[key] is not None else topic.values[key]
    if topic.parameters[key].kind == "integer":
        return value + 1
    value = np.array(value, dtype=float)
    moved = np.where(value == 0, 0.1, value * np.linspace(0.8, 1.1, value.size).reshape(value.shape))
    is_distribution = value.ndim and value.shape[-1] > 2 and np.allclose(value.sum(axis=-1), 1)
    return (moved / moved.sum(axis=-1, keepdims=True) if is_distribution else moved).tolist()


@pytest.mark.parametrize(
    ("topic", "key"),
    [pytest.param(*case, marks=() if case in _QUICK else pytest.mark.slow) for case in _NUMERIC],
)
def test_a_sweep_holds_its_limits_keeps_its_labels_clear_and_ends_on_the_picture_at_its_value(topic, key):
    params = {"subfamily": "e-line"} if key == "through" else _STARTS.get((topic, key), {})
    value = nearby(load_topic(topic, params), key)
    film = told(topic, [{"move": {key: value}, "seconds": 1}], params)
    (index,) = moving(film)
    states = [film.shots[index].state(progress) for progress in (0, 0.3, 0.55, 1)]
    assert pictured(film, states[0]) != pictured(film, states[-1])
    assert limits(film, states[0]) and all(limits(film, each) == limits(film, states[0]) for each in states)
    assert [frame_faults(film.layers(index, progress)) for progress in (0, 3 / 7, 1)] == [[]] * 3

    direct = film_of(topic, params | {key: value})
    got, wanted = seen(film, ending(film)), seen(direct, ending(direct))
    if (
        key in getattr(scenes, entry(topic).class_name).extras(film.topic).views
    ):  # so it must be brought in there too
        direct = told(topic, [{"move": {key: value}}], params | {key: value})
        wanted = seen(direct, ending(direct))
    assert got.keys() == wanted.keys()
    ours, theirs = (each.diagram(ending(each)).panels for each in (film, direct))
    # A viewpoint keeps its camera, or its choice of coordinates.
    alike = [
        key
        for key in limits(film, ending(film))
        if theirs[key].has_axes_of(ours[key]) and not ours[key].in_space
    ]
    for name, mark in wanted.items():
        if isinstance(mark, Point) and name[0] in alike:
            assert np.array(got[name].at) == pytest.approx(np.array(mark.at)), name
    assert film.diagram(ending(film)).readouts == direct.diagram(ending(direct)).readouts
    for panel in alike:
        for held, own in ((ours[panel].x, theirs[panel].x), (ours[panel].y, theirs[panel].y)):
            assert np.clip(own.limits, *held.limits) == pytest.approx(own.limits)


def test_every_frame_is_the_picture_at_its_value_and_says_so():
    film = told(walk, ["1-", {"move": {"start": [3, 2.7]}}])
    (index,) = moving(film)
    halfway = film.shots[index].state(0.5)
    assert seen(film, halfway)["ordinary", "start"].at == pytest.approx((1, 1.7))
    assert seen(film, halfway)["natural", "start"].at == pytest.approx((1 / 1.7**2, -0.5 / 1.7**2))
    (text,) = (layer.shape.text for layer in film.layers(index, 0.5) if layer.name == "formula")
    assert all(f"{{{number:.3f}}}" in text for number in (1, 1.7, kl(TARGET, (1, 1.7))))
    assert film.speech(film.beats - 1) == "Now start moves to (3, 2.7)."


def test_a_plots_panels_keep_their_shape_and_limits_through_a_move():
    film = told(walk, [{"chart": "ordinary", "move": {"start": [1.8, 6]}, "seconds": 1}])
    states = film.shots[moving(film)[0]].key_states()
    panels = [film.panels(state, film.diagram(state))["chart"] for state in states]
    assert len({(*placed.view.box, *placed.view.x, *placed.view.y) for placed in panels}) == 1


def test_an_integer_is_rounded():
    film = told(walk, [{"move": {"steps": 7}}])
    counts = [film.diagram(state).readouts["count"] for state in film.shots[moving(film)[0]].key_states()]
    assert list(dict.fromkeys(counts)) == [rf"\num{{{count}}}" for count in range(3, 8)]


def test_a_whole_default_that_is_swept_to_a_fraction_is_not_rounded():
    def width(sigma=1):
        plot = Plot("gaussian")
        plot.point((0, sigma))
        return plot

    film = told(width, [{"move": {"sigma": 0.4}}])
    states = [film.shots[moving(film)[0]].state(progress) for progress in (0, 0.5, 1)]
    assert [seen(film, state)["chart", "point"].at[1] for state in states] == pytest.approx([1, 0.7, 0.4])
    assert "{0.400}" in film.formulas(0)[0]


def test_limits_ease_before_a_move_with_equal_scales_and_the_forbidden_region_follows():
    film = told("half-plane", [{"move": {"q": [6, 0.5]}}])
    (index,) = moving(film)
    old, easing, held = (film.diagram(film.shots[index - 1].state(at)).panels["plane"] for at in (0, 0.5, 1))
    widths = [np.ptp(panel.x.limits) for panel in (old, easing, held)]
    assert widths[0] < widths[1] < widths[2]
    assert np.ptp(held.x.limits) / np.ptp(held.y.limits) == pytest.approx(widths[0] / np.ptp(old.y.limits))

    film = told("three-geodesics", [{"chart": ["ordinary", "expectation"], "move": {"q": [4, 0.5]}}])
    panel = film.diagram(film.shots[moving(film)[0]].state(0)).panels["expectation"]
    (edge,) = (mark.allowed for mark in panel.marks.values() if isinstance(mark, Forbidden))
    assert isinstance(edge, Curve | Polyline)
    outline = edge.trace(edge.knots) if isinstance(edge, Curve) else np.array(edge.points)
    assert outline[:, 0].max() >= 4 and outline[:, 1].max() >= 4**2


def test_a_pose_with_a_parameters_name_is_that_parameter():
    film = told("pythagoras", [5, {"caption": r"At \val{tilt}: \val{kl_pr}", "move": {"tilt": 10}}])
    angles = [film.diagram(film.shots[moving(film)[0]].state(at)).readouts["angle"] for at in (0, 1)]
    assert "{65}" in angles[0] and "{100}" in angles[1]
    values = load_topic("pythagoras", {"tilt": 10}).values
    assert film.speech(1) == f"At 10.000: {kl((-1.5, 1.2), values['r']):.3f}"


def test_a_viewpoint_holds_still_unless_the_move_leaves_it():
    near, far = (
        told("dual-charts", [2, {"move": {"p": p}, "seconds": 0.5}]) for p in ([0.2, 1.1], [-3, 0.6])
    )
    assert [("origin", "free view") in ending(film) for film in (near, far)] == [False, True]


# Order


@pytest.mark.parametrize(
    "topic", [pytest.param(each, marks=pytest.mark.slow) for each in TOPICS] + ["tangent-gap"]
)
def test_with_no_story_a_film_is_its_script_and_in_any_order_each_beat_shows_the_same(topic):
    plain, scene = film_of(topic), getattr(scenes, entry(topic).class_name)
    script = list(scene.script(plain.topic))
    assert plain.shots == schedule(script, scene._pose(plain.topic))
    order = [*range(plain.beats, 0, -1)]
    film = told(topic, order)
    for place, number in enumerate(order, 1):
        got, wanted = ending(film, place), ending(plain, number)
        assert seen(film, got).keys() == seen(plain, wanted).keys()
        assert of_kinds(got, "pose") == of_kinds(wanted, "pose")
        assert film.formulas(place - 1) == plain.formulas(number - 1)


def leftovers_under(film, caption):
    shots = [shot for shot in film.shots if shot.state(1).get(("caption", caption))]
    return {film.diagram(state).readouts["leftover"] for shot in shots for state in shot.key_states()}


@pytest.mark.parametrize("order", [*permutations([3, 4, 5]), (5, 4), (4,)])
def test_the_divergences_add_whenever_the_caption_says_so(order):
    def script(cls, topic):
        beats = list(scenes.Pythagoras.script(topic))
        return [beats[number - 1]._replace(speech="Reworded.") for number in order]

    for film in (told("pythagoras", order), told("pythagoras", None, script=classmethod(script))):
        assert leftovers_under(film, "The divergences add exactly, however far you go.") == {r"\num{0.000}"}
        assert ("chart", "second") in seen(film, ending(film))


def test_what_a_subclass_adds_between_beats_in_their_order_carries_on():
    def script(cls, topic):
        beats = list(scenes.Pythagoras.script(topic))
        return [*beats[:3], beat("No name.", hide("first.label")), beats[3]]

    film = told("pythagoras", None, script=classmethod(script))
    assert ("chart", "first.label") not in seen(film, ending(film))


def test_a_beat_is_eased_to_if_only_parameters_differ_and_is_otherwise_morphed_to():
    move = {"move": {"p": [-1, 0.9]}, "hide": "direct", "seconds": 1}
    for last, morphs in ((4, False), (6, True)):
        film = told("pythagoras", [3, move, last])
        shots = [shot for shot in film.shots if shot.beat == 2]
        assert (
            any(
                of_kinds(shot.origin or shot.before, "pose") != of_kinds(shot.before, "pose")
                for shot in shots
            )
            == morphs
        )
        assert any(of_kinds(shot.changes, "parameter") for shot in shots) != morphs
        assert seen(film, ending(film))["chart", "P"].at == pytest.approx((-1.5, 1.2))
        assert limits(film, ending(film))["chart"] == limits(film, ending(film, 1))["chart"]


# New beats


def test_a_story_that_opens_with_a_table_lacks_only_what_it_will_show():
    story = [{"caption": "a"}, {"hide": "target", "show": "way"}, {"show": ["target", "ellipse"]}]
    film = told(walk, story)
    names = ("start", "target", "way", "ellipse")
    shown = [[mark_value(ending(film, number), "opacity", name) for name in names] for number in (1, 2, 3)]
    assert shown == [[1, 1, 0, 0], [1, 0, 1, 0], [1, 1, 1, 1]]


def test_a_plots_beats_are_its_own_and_a_chart_bends_after_a_move():
    film = told(narrated, None)
    assert [film.speech(index) for index in (0, 2)] == [
        "Here are two.",
        f"The loss is {kl(TARGET, (1, 2)):.3f}.",
    ]
    assert seen(film, ending(film, 3))["chart", "start"].at == pytest.approx((1, 2))
    assert seen(film, ending(film, 4))["chart", "start"].at == pytest.approx((1 / 4, -1 / 8))
    left, right, bottom, top = limits(film, ending(film))["chart"]
    assert left < 1 / 4 < right and bottom < -1 / 8 < top < 1

    film = told(narrated, [4, 2], captions={2: "Mine."})
    assert seen(film, ending(film, 1))["chart", "start"].at == pytest.approx((1 / 4, -1 / 8))
    assert seen(film, ending(film, 2))["chart", "start"].at == pytest.approx((-1, 0.7))
    assert film.caption(1) == "Mine."


@pytest.mark.parametrize(
    "table", [{}, {"hide": "way"}, {"show": "way"}, {"chart": "natural"}, {"move": {"radius": 0.5}}]
)
def test_seconds_is_the_length_of_the_motion_or_of_the_hold(table):
    film = told(walk, [{"chart": "ordinary"}, table | {"seconds": 2.345}])
    assert [shot.seconds for shot in film.shots].count(2.345) == 1


def hole(x=1.0):
    plot = Plot("gaussian")
    plot.point((0, abs(x) - 0.5))
    return plot


@pytest.mark.parametrize(
    ("topic", "story", "message"),
    [
        ("pythagoras", [2, "7-9"], "story: there is no beat 9; the scene has 8"),
        ("pythagoras", [{"move": {"tlt": 3}}], "entry 1: unknown parameter 'tlt'; did you mean 'tilt'"),
        ("pythagoras", [{"move": {"tilt": 100}}], "tilt: cannot use 100; give one from -90 to 90"),
        ("pythagoras", [{"move": {"family": "beta"}}], "family is not a number, so it cannot move"),
        ("pythagoras", [1, {"show": "secnd"}], "entry 2: unknown mark 'secnd'; did you mean 'second'"),
        ("pythagoras", [{"chart": "bar"}], "unknown chart or panel 'bar'; did you mean 'bars'"),
        ("pythagoras", [{"caption": r"\val{kl_p}"}], "beat 1: unknown readout 'kl_p'; did you mean 'kl_p"),
        ("pythagoras", [{"formula": r"\nosuch"}], "beat 1: .*nosuch"),
        ("alpha-mean", [{"move": {"members": [[0.2, 0.3, 0.5]] * 3}}], "has 2 by 3 numbers, .* with 3 by 3"),
        (walk, [{"chart": "natrual"}], "did you mean 'natural'"),
        (walk, [{"move": {"kind": "e"}}], "kind is not a number"),
        (walk, [{"move": {"unset": 1}}], "unset has no value to start from"),
        (hole, [{"move": {"x": -1}}], r"at x = 0\.[45]\d*: .* is outside the gaussian family"),
    ],
)
def test_a_story_that_cannot_be_told_is_refused_before_any_frame(topic, story, message):
    with pytest.raises(BadInput, match=message):
        told(topic, story)


def test_a_fault_in_a_plots_beat_names_its_line():
    def faulty():
        plot = walk()
        plot.beat("Look.", show="wey")
        return plot

    line = faulty.__code__.co_firstlineno + 2
    with pytest.raises(BadInput, match=f"test_stories.py:{line}: unknown mark 'wey'; did you mean 'way'"):
        told(faulty, None)


def test_a_constant_of_a_formula_moves():
    params = {"potential": "x^a/(a(a - 1))", "a": 1.5, "base": 1, "probe": 2}
    film = told("tangent-gap", [2, {"move": {"a": 2.5}, "formula": r"\val{gap}"}], params)
    (index,) = moving(film)
    (text,) = (layer.shape.text for layer in film.layers(index, 0.5) if layer.name == "formula")
    assert "0.500" in text  # at a = 2 the potential is x²/2
