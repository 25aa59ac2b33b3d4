"""What a topic says is true of its parameters: each special case has its own words, not the usual ones."""

import re

import numpy as np
import pytest

from duallyflat import scenes
from duallyflat.diagrams.core.catalog import entry, load_topic
from duallyflat.diagrams.core.formatting import agree
from duallyflat.layout.plain import spoken, unicode
from tests.support.layout_check import WIDE_PAGE
from tests.support.reading import bend_of

FLAT, SHEARED = {"family": "euclidean"}, {"family": "x^2 + x*y + y^2"}
SAME = {"p": (1, 2), "q": (1, 2)}
EVEN = [(0.2, 0.3, 0.5)] * 2
TWO_FEET = ["has its own foot", "two projections", "the order matters"]
LEFTOVER = ["can leave S", "leftover"]

# Parameters, what must be said, and what is said by default but must not be said here.
CLAIMS = {
    "projection": [
        (FLAT, ["at one point", "the same foot", "flat both ways"], TWO_FEET),
        (SHEARED | {"subfamily": "m-line"}, ["m-flat and e-flat", "the same foot"], TWO_FEET),
        ({"subfamily": "unit-width"}, ["the same foot", *LEFTOVER], [*TWO_FEET, "flat both ways"]),
        ({"p": (0, 2)}, ["its own projection"], [*TWO_FEET, "right angle", "perpendicular"]),
        ({"subfamily": "unit-width", "p": (3, 1)}, ["first leg has no length"], ["flat both ways"]),
        ({"through": "1,1; 1,2", "p": (3, 1)}, ["flat both ways", *TWO_FEET], []),
        ({"family": "gamma"}, [*TWO_FEET, *LEFTOVER], ["flat both ways"]),
    ],
    "pythagoras": [
        (SAME, ["P is Q", "stays zero"], ["can appear", "Turn by a right angle", "at a right angle in"]),
        ({"leg": 0, "tilt": 20}, ["R is Q", "heights are equal"], ["thin line", "an e-leg and a right"]),
        (SAME | {"leg": 0}, ["P = Q = R"], ["(dashed)", "(solid)"]),
        ({"tilt": -89, "leg": 0.3}, ["at 1 degree in", "law of cosines"], ["heights are equal"]),
        ({"tilt": 1e-4}, ["at 90.0001 degrees"], ["heights are equal"]),
    ],
    "three-geodesics": [
        (SHEARED, ["Fisher metric. Here all three follow one track"], ["is the shortest path"]),
        ({"p": (1, 1), "q": (1, 3)}, ["metric. Here all three follow"], ["is the shortest path"]),
        (SAME, ["each path is a single point"], ["and another, Q", "even steps", "is a line"]),
    ],
    "dual-charts": [
        (SAME, ["zero since Q is P"], ["thick bar", "move away from P"]),
    ],
    "chart-bending": [
        (FLAT, ["even its length in coordinates holds"], ["depends on the chart"]),
        (SHEARED, ["depends on the chart"], []),
    ],
    "kl-asymmetry": [
        ({"q": (3, 1)}, ["Here the widths are equal"], []),
        (SAME, ["both orders are zero"], []),
    ],
    "fisher-ellipses": [
        (FLAT, ["the two are equal", "already one"], ["become one", "can differ"]),
        ({"step": (0.5, 0)}, ["the two are equal", "already one"], ["become one"]),
    ],
    "hessian": [
        (
            {"matrix": (2, 0, 2)},
            ["same curvature", "a circle,"],
            ["its own curvature", "gentler", "extremes"],
        ),
        ({"matrix": (-3, 1, -2)}, ["No step d has length 1", "the steeper"], ["thick curve", "a half-axis"]),
        ({"matrix": (1, 2, -1)}, ["where λ > 0"], ["gentler"]),
    ],
    "critical-points": [
        ({"p": (0.25, 0.5, 0.25)}, ["minimum of zero"], ["that meet", "corner is square"]),
        ({"p": (0.6, 0.3, 0.1)}, ["the one e-geodesic", "a minimum."], ["triangles", "two minima"]),
        ({"p": (0.6, 0.8)}, ["the one segment", "own nearest"], ["a second right angle", "squarely"]),
    ],
    "alpha-mean": [
        ({"members": EVEN}, ["the same mean", "same track"], ["gives its own mean", "so does the path"]),
        ({"weights": (1, 0)}, ["the same mean", "so does the path"], ["gives its own mean"]),
        ({"members": "0.1,0.1,0.8; 0.3,0.3,0.4"}, ["same track", "its own mean"], ["so does the path"]),
    ],
    "em-algorithm": [
        ({"steps": 1}, ["after one round"], ["Now repeat"]),
        ({"start": 0.5}, ["stays level", "R is already"], ["slides R", "and move R"]),
        ({"start": 0.2, "observed": 0.32}, ["already fits the data"], ["slides R"]),
    ],
    "sphere-charts": [
        ({"latitude": 90}, ["P is the pole N", "at the triangle"], ["the square", "parallel through"]),
        ({"latitude": -90}, ["P is the pole S", "at the square"], ["the triangle", "meridian of P"]),
        ({"latitude": -75}, ["at the square", "only one has the parallel"], ["the triangle"]),
        ({"latitude": -60}, ["the square and the triangle"], []),
    ],
    "parallel-transport": [
        ({"angle": -60}, [", 60 degrees apart"], []),
        ({"angle": 300}, [", 60 degrees apart"], []),
        ({"angle": -359}, [", 1 degree apart"], []),
        ({"angle": 360}, ["equal at first"], ["degrees apart"]),
        (FLAT, ["neither rule alone"], ["drifts"]),
        (SAME, ["nothing moves"], ["How should we carry"]),
    ],
    "second-fundamental-form": [
        ({"kappa": 0}, ["L is zero"], []),
    ],
    "dropout-submodels": [
        ({"target": (0.4, 0.1, 0.1, 0.4)}, ["fits are one point"], ["straight line", "whole line"]),
        ({"target": (0.4, 0.4, 0.1, 0.1)}, ["M has no gap"], ["leaves even", "So having no"]),
    ],
    "dropout-vs-erm": [
        ({"keep": 1, "samples": 2}, ["risks are equal", "neither wins"], ["each dot", "wins at weak"]),
        ({"kappa": -1, "samples": 3}, ["a panel has no dot"], ["In all three"]),
    ],
    "dropout-network": [
        ({"hidden": 1}, ["one hidden unit is", "keeps it"], ["hidden units"]),
        ({"hidden": 2, "keep": 1}, ["only one mask"], ["a disc is", "every mask", "Now slide"]),
        ({"hidden": 2, "penalty": 0}, ["plain training again"], ["not the same thing"]),
    ],
    "tangent-gap": [
        ({"potential": "quadratic"}, ["at every scale"], ["becomes a parabola", "approaches"]),
    ],
    "legendre-intercept": [
        ({"potential": "neglog", "theta": 1e-3}, ["changes slowly"], []),
        ({"potential": "3*x^2 + x"}, ["bends evenly"], ["changes slowly"]),
    ],
}
ROWS = [(name, *row) for name, rows in CLAIMS.items() for row in rows]


def script_of(name, topic):
    return list(getattr(scenes, entry(name).class_name).script(topic))


def words_of(name, params):
    """The figure's caption, then each beat's one-line caption, its formulas and its speech."""
    topic = load_topic(name, params)
    texts = [topic.caption()]
    for beat in script_of(name, topic):
        formulas = [text for move in beat.moves for kind, text in move.targets if kind == "formula"]
        assert re.fullmatch(r"[\w .,;:?!'–-]+", spoken(beat.speech))
        assert "\n" not in WIDE_PAGE.caption(beat.caption).text
        texts += [beat.caption, *formulas, spoken(beat.speech)]
    return " ".join(map(unicode, texts))


@pytest.mark.parametrize(("name", "params", "said", "unsaid"), ROWS, ids=[row[0] for row in ROWS])
def test_a_special_case_has_its_own_words(name, params, said, unsaid):
    words = words_of(name, params)
    assert [phrase for phrase in said if phrase not in words] == []
    assert [phrase for phrase in unsaid if phrase in words] == []


@pytest.mark.parametrize("name", CLAIMS)
def test_what_a_special_case_must_not_say_is_said_by_default(name):
    words = words_of(name, {})
    unsaid = {phrase for *_, phrases in CLAIMS[name] for phrase in phrases}
    assert sorted(phrase for phrase in unsaid if phrase not in words) == []


@pytest.mark.parametrize("seed", range(8))
def test_the_quoted_angle_is_the_one_between_the_vectors(seed):
    topic = load_topic("parallel-transport", {"angle": int(np.random.default_rng(seed).integers(-359, 360))})
    opening = np.degrees(np.arccos(topic.values["inner_start"]))
    assert f", {opening:.0f} degree" in unicode(topic.caption())


@pytest.mark.parametrize("subfamily", ["e-line", "m-line"])
@pytest.mark.parametrize(
    "params",
    [
        FLAT,
        {"family": "gaussian"},
        {"family": "gaussian", "through": "-2,1; -2,3"},
        {"family": "categorical"},
        {"family": "categorical", "through": "0.1,0.2,0.7; 0.3,0.6,0.1"},
        {"family": "positive-measures", "through": "1,2; 2,4"},
        {"family": "positive-measures", "through": "1,2; 2,4.1"},
    ],
)
def test_a_line_is_called_flat_both_ways_if_it_is_straight_in_both_charts(params, subfamily):
    topic = load_topic("projection", params | {"subfamily": subfamily})
    family = topic.atlas.family
    points = family.geodesic(*topic.flat.through, np.linspace(0, 1, 9), subfamily[0])
    straight = all(bend_of(chart(points).round(12)) < 1e-9 for chart in (family.natural, family.expectation))
    assert ("-flat and " in topic.caption()) == straight


def test_numbers_agree_at_any_scale_but_only_to_rounding():
    for scale in (1e-30, 1, 1e30):
        assert agree(scale * np.array([0.1 + 0.2, 0.3]))
        assert not agree(scale * np.array([[1, 1e-12], [1, 2e-12]]))
