"""Dragging, sliding and typing, without a browser."""

import itertools
import json
import re
import shlex
import tomllib

import numpy as np
import pytest

from duallyflat.diagrams.atlases import atlas_of
from duallyflat.diagrams.core.catalog import load_topic, topic_class, topic_names
from duallyflat.diagrams.core.formula_topic import FormulaTopic
from duallyflat.diagrams.topics.dual_charts.landscapes import Landscape
from duallyflat.errors import BadInput
from duallyflat.explorer.controls import sliders
from duallyflat.explorer.handles import directions, handles, spots
from duallyflat.explorer.picture import layout_of, screen_style
from duallyflat.explorer.state import State
from duallyflat.explorer.text_runs import caption_runs, meaning_runs
from tests.explorer.serving import asked, data_of, read
from tests.support.painted import run

GESTURES = itertools.count()
TYPED = {"family": "exp(x) + exp(y) + x^2/2"}


def dragged(topic, params, spot, *targets):
    gesture = next(GESTURES)
    for x, y in targets:
        for _ in range(300):
            reply = asked("picture", topic, params, drag={"gesture": gesture, "spot": spot, "x": x, "y": y})
            if not reply["unfinished"]:
                break
        assert not reply["unfinished"]
    return reply


def on_page(topic, params, panel, at):
    layout = layout_of(State(topic, tuple(sorted(params.items()))), 480, screen_style("icml"))
    return layout.flipped(layout.view(panel).to_page(at))


@pytest.mark.parametrize(
    "topic, expected",
    [
        ("pythagoras", {"chart/P/0": ["p"], "chart/Q/0": ["q"], "chart/R/0": ["leg", "tilt"]}),
        ("kl-asymmetry", {f"{order}/{key}.peak/0": [key] for order in ("pq", "qp") for key in "pq"}),
        ("half-plane", {"plane/P/0": ["p"], "plane/Q/0": ["q"]}),
        (
            "fisher-ellipses",
            {"chart/P/0": ["point"], "chart/step/0": ["step"], "costs/costs.kl.end/0": ["step"]},
        ),
        ("tangent-gap", {f"{p}/{key}/0": [key] for p in ("graph", "heights") for key in ("base", "probe")}),
        (
            "dual-charts",
            {f"{p}/{name}/0": [name.lower()] for p in ("surface", "natural", "expectation") for name in "PQ"},
        ),
    ],
)
def test_each_point_takes_its_own_parameters(topic, expected):
    assert asked("handles", topic)["handles"] == expected


@pytest.mark.parametrize(
    "panel, chart",
    [
        ("ordinary", lambda mean, width: (mean, width)),
        ("natural", lambda mean, width: (mean / width**2, -0.5 / width**2)),
        ("expectation", lambda mean, width: (mean, mean**2 + width**2)),
    ],
)
def test_a_drag_inverts_the_chart(panel, chart):
    for wanted in np.random.default_rng(1).uniform((0.3, 1.1), (1, 1.45), (3, 2)):
        target = on_page("three-geodesics", {}, panel, chart(*wanted))
        reply = dragged("three-geodesics", {}, f"{panel}/Q/0", target)
        assert list(reply["params"]) == ["q"] and len(reply["params"]["q"]) <= len("0.123,1.234")
        assert read(reply["params"]["q"]) == pytest.approx(wanted, abs=0.03)
        assert reply["spots"][f"{panel}/Q/0"] == pytest.approx(target, abs=1)


@pytest.mark.parametrize("params", [{"family": "categorical"}, {"family": "gamma"}, TYPED], ids=str)
def test_the_point_follows_the_pointer_and_the_numbers_are_those_of_its_text(params):
    places = asked("picture", "three-geodesics", params)["spots"]
    for panel in ("natural", "expectation"):
        target = np.average([places[f"{panel}/{name}/0"] for name in "PQ"], axis=0, weights=(1, 3))
        reply = dragged("three-geodesics", params, f"{panel}/Q/0", target)
        assert reply["spots"][f"{panel}/Q/0"] == pytest.approx(target, abs=1.5)
        assert reply["spots"][f"{panel}/P/0"] == places[f"{panel}/P/0"]  # the limits hold still
        for name, value in data_of("three-geodesics", reply["params"])["values"].items():
            assert float(reply["values"][name]) == pytest.approx(value, rel=1e-5)


def shading(reply):
    """The first thing painted, which is the faintest layer of a surface."""
    return next(each for each in reply["panels"]["elements"] if 'fill="var(--e)" fill-opacity' in each)


def test_a_surface_holds_still_under_a_drag_which_stops_at_its_rim():
    first, land = (
        asked("picture", "dual-charts"),
        Landscape(atlas_of("gaussian"), *np.array([(0, 1), (1.5, 1.5)])),
    )
    wanted = np.array([0.5, 1.2])
    target = on_page("dual-charts", {}, "surface", land.space(0).camera(land.above(wanted)))
    reply = dragged("dual-charts", {}, "surface/P/0", target)
    assert read(reply["params"]["p"]) == pytest.approx(wanted, abs=0.06)
    assert reply["spots"]["surface/Q/0"] == first["spots"]["surface/Q/0"] and shading(reply) == shading(first)
    reply = dragged("dual-charts", {}, "surface/P/0", np.subtract(first["spots"]["surface/P/0"], (80, 0)))
    assert 0.95 < np.abs(land.place(np.array(read(reply["params"]["p"])))).max() <= 1
    reply = dragged("dual-charts", {}, "natural/P/0", on_page("dual-charts", {}, "natural", (-2, -0.5)))
    assert read(reply["params"]["p"]) == pytest.approx((-2, 1), abs=0.03)  # a flat chart has no rim


@pytest.mark.parametrize("potential, psi", [("exp", np.exp), ("xlogx", lambda x: x * np.log(x))])
def test_graphs_and_tangents_reach_the_sides_of_axes_that_are_held(potential, psi):
    old, new = (
        load_topic("tangent-gap", {"potential": potential, "base": 1, "probe": probe})
        .figure()
        .panels["graph"]
        for probe in (3, 1.6)
    )
    marks = new.within(old.x.limits, old.y.limits).marks
    graph, tangent = marks["graph"].trace(marks["graph"].knots), np.asarray(marks["tangent"].points)
    assert new.x.limits[1] < 3 and graph[:, 1] == pytest.approx(psi(graph[:, 0]))
    assert graph[[0, -1], 0] == pytest.approx(old.x.limits, abs=1e-5)
    assert tangent == pytest.approx(np.asarray(old.marks["tangent"].points))
    assert marks["gap"].points == pytest.approx(new.marks["gap"].points)


def test_a_drag_stops_at_the_edge_and_slides_along_it():
    targets = [on_page("half-plane", {}, "plane", at) for at in ((-1, -0.5), (0.5, -0.5))]
    reply = dragged("half-plane", {}, "plane/P/0", *targets)
    assert 0 < read(reply["params"]["p"])[1] < 0.04
    assert reply["spots"]["plane/P/0"][0] == pytest.approx(targets[1][0], abs=2)


def test_a_drag_crosses_the_date_line():
    target = asked("picture", "sphere-charts", {"longitude": "160"})["spots"]["north/P/0"]
    reply = dragged("sphere-charts", {}, "north/P/0", target)
    assert read(reply["texts"]["longitude"]) + read(reply["texts"]["latitude"]) == pytest.approx(
        [160, 30], abs=1
    )


def test_probabilities_stop_at_the_edge_and_still_sum_to_one():
    params = {"family": "categorical"}
    reply = dragged("pythagoras", params, "chart/P/0", on_page("pythagoras", params, "chart", (0.4, -0.3)))
    p = read(reply["params"]["p"])
    assert sum(p) == pytest.approx(1, abs=1e-14) and 0 < p[2] < 0.02 and p[1] == pytest.approx(0.4, abs=0.03)


@pytest.mark.parametrize(
    "params, column, value, expected",
    [
        ({}, 0, 0.30000000000000004, "0.3,1"),
        ({}, 1, -2, "0,0.01"),
        ({"family": "categorical", "p": "0.5,0.3,0.2"}, 0, 0.75, "0.75,0.15,0.1"),
    ],
)
def test_sliders_stay_inside_the_family(params, column, value, expected):
    slide = {"key": "p", "place": 0, "column": column, "value": value, "step": 0.01}
    assert asked("picture", "three-geodesics", params, slide=slide)["params"]["p"] == expected


@pytest.mark.parametrize(
    "topic, key, ranges",
    [
        ("half-plane", "q", [(-10, 10), (0, 10)]),
        ("second-fundamental-form", "point", [(-1, 1), (-1, 1)]),
        ("critical-points", "p", [(0, 1)] * 3),
        ("em-algorithm", "steps", [(1, 50)]),
    ],
)
def test_sliders_cover_what_the_topic_takes(topic, key, ranges):
    assert [(s["low"], s["high"]) for s in sliders(State(topic)) if s["key"] == key] == ranges


@pytest.mark.parametrize(
    "topic, params, key, names",
    [
        ("three-geodesics", {}, "q", "μ σ"),
        ("three-geodesics", {"family": "gamma"}, "q", "k β"),
        ("three-geodesics", {"family": "categorical"}, "q", "p0 p1 p2"),
        ("three-geodesics", TYPED, "q", "θ1 θ2"),
        ("half-plane", {}, "q", "μ σ"),
        ("hessian", {}, "matrix", "a b c"),
        ("critical-points", {"subfamily": "circle"}, "p", "x y"),
        ("dropout-submodels", {}, "target", "++ +− −+ −−"),
        ("alpha-mean", {}, "members", "p0 p1 p2 p0 p1 p2"),
        ("alpha-mean", {}, "weights", "1 2"),
    ],
)
def test_sliders_are_named(topic, params, key, names):
    found = [each["name"] for each in sliders(State(topic, tuple(params.items()))) if each["key"] == key]
    assert ["".join(text for _, text in runs) for runs in found] == names.split()


def test_scripts_are_set_and_other_text_is_left_alone():
    assert caption_runs(r"a_b <i> $D_\psi \log Q_m^{1/\alpha}$") == [
        *[("span", "a_b <i> "), ("var", "D"), ("sub", "ψ"), ("span", " log "), ("var", "Q")],
        *[("sub", "m"), ("sup", "1/α")],
    ]
    assert meaning_runs('a D_ψ, as in "x^2"') == [("span", "a D"), ("sub", "ψ"), ("span", ', as in "x^2"')]


def test_the_list_command_says_what_each_parameter_takes():
    def listed(topic):
        (about,) = json.loads(run("list", topic, "--json").stdout)
        return {each["name"]: (each["kind"], each["range"], each["choices"]) for each in about["parameters"]}

    assert listed("em-algorithm")["steps"] == ("integer", [1, 50], [])
    assert listed("alpha-mean")["members"] == ("rows", None, [])
    assert listed("critical-points")["subfamily"] == ("choice", None, ["binomial", "circle"])
    found = listed("pythagoras")
    assert [kind for kind, *_ in found.values()] == [
        "formula",
        "text",
        "numbers",
        "numbers",
        "number",
        "number",
    ]
    assert found["tilt"][1] == [-90, 90] and "gamma" in found["family"][2]


def test_a_new_family_keeps_only_what_it_can_use():
    def kept(**params):
        return asked("picture", "three-geodesics", params, changed="family")["params"]

    assert kept(family="gamma", p="1,2") == {"family": "gamma", "p": "1,2"}
    assert kept(family="categorical", p="1,2", domain="x > 0") == {"family": "categorical"}
    with pytest.raises(BadInput, match="family: cannot read"):
        kept(family="exp(x", p="1,2")


@pytest.mark.parametrize("topic", topic_names())
def test_every_choice_that_is_offered_can_be_taken(topic):
    for key, parameter in topic_class(topic).parameters.items():
        takes_formulas = issubclass(topic_class(topic), FormulaTopic)
        assert (parameter.kind == "formula") == (takes_formulas and key in ("family", "potential", "loss"))
        assert all(State(topic, ((key, name),)).accepted() for name in parameter.choices)


def test_snippets_quote_what_was_typed():
    params = {"family": "x^2 + y^2 − x*y", "subfamily": "e-line", "through": "0,1; 1,2.5", "p": "2,.5"}
    snippets = asked("picture", "projection", params)["snippets"]
    assert {f"{key}={text}" for key, text in params.items()} < set(shlex.split(snippets["figure"]))
    entry = tomllib.loads(snippets["manifest"])["assets"]["projection"]
    assert entry["params"] == params | {"through": [[0, 1], [1, 2.5]]}


@pytest.mark.slow
@pytest.mark.parametrize("topic", topic_names())
def test_every_handle_goes_where_its_parameters_could_take_it(topic):
    start, places = State(topic).pinned(), asked("picture", topic)["spots"]
    for spot, groups in handles(State(topic)).items():
        ways = {group: directions(start, group)[0].change for group in groups}
        near = (
            start.moved({group: start.numbers(group) + share * way for group, way in ways.items()})
            for share in 0.2 * (-0.7) ** np.arange(20)
        )
        targets = (
            on_page(topic, {}, spot.panel, spots(each)[spot])
            for each in near
            if each.drawable() and spot in spots(each)
        )
        target = next(each for each in targets if np.hypot(*(each - places[str(spot)])) < 12)
        assert dragged(topic, {}, str(spot), target)["spots"][str(spot)] == pytest.approx(target, abs=1.5), (
            spot
        )


@pytest.mark.slow
@pytest.mark.parametrize("topic", topic_names())
def test_wild_drags_end_on_a_picture(topic):
    random, first = np.random.default_rng(2), asked("picture", topic)
    assert first["sliders"]
    # One point for each set of parameters.
    for spot in {tuple(keys): spot for spot, keys in asked("handles", topic)["handles"].items()}.values():
        reply = dragged(topic, {}, spot, *random.uniform(-0.3, 1.3, (3, 2)) * first["size"])
        assert not re.search("nan|inf", str(reply["panels"]))
        assert asked("picture", topic, reply["params"])["values"] == reply["values"]


def test_a_new_formula_gets_controls_for_its_constants_which_last_as_long_as_it_has_them():
    typed = asked("picture", "tangent-gap", {"potential": "a x^2", "base": "1"}, changed="potential")
    assert typed["params"] == {"potential": "a x^2", "base": "1", "a": "2"}
    assert "a" in [slider["key"] for slider in typed["sliders"]]
    params = typed["params"] | {"a": "3"}
    assert asked("picture", "tangent-gap", params | {"gone": "1"}, reloaded=True)["params"] == params
    other = asked("picture", "tangent-gap", params | {"potential": "-b x^2"}, changed="potential")
    assert other["params"] == {"potential": "-b x^2", "base": "1", "b": "-1"}
