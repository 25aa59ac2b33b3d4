import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import integrate, stats

from duallyflat.diagrams.core.catalog import load_topic
from duallyflat.errors import BadInput
from tests.support.reading import bend_of, kl, line, report
from tests.support.samples import random_point


def natural(p):
    return np.log(p[1:] / p[0]) if len(p) == 3 else np.array([p[0], -0.5]) / p[1] ** 2


def expectation(p):
    return p[1:] if len(p) == 3 else np.array([p[0], p[0] ** 2 + p[1] ** 2])


@pytest.mark.parametrize("seed", range(6))
def test_the_zero_mean_feet_keep_the_second_moment_and_the_width(seed):
    p = random_point("gaussian", np.random.default_rng(seed))
    values, panels = report("projection", {"p": p})
    chart, profile = panels["chart"], panels["profile"]
    assert_allclose([values["m_foot"], values["e_foot"]], [(0, np.hypot(*p)), (0, p[1])], 1e-13, 1e-14)
    assert_allclose(np.hypot(*line(chart["m.leg"]).T), np.hypot(*p))
    assert_allclose(line(chart["e.leg"])[:, 1], p[1])
    for kind, measure in (("m", lambda r: kl(p, r)), ("e", lambda r: kl(r, p))):
        widths, heights = line(profile[f"{kind}.graph"]).T
        assert_allclose(heights, [measure((0, width)) for width in widths])
        assert heights.min() >= values[f"kl_{kind}"] * (1 - 1e-12)
        assert_allclose(
            profile[f"{kind}.lowest"]["points"], [(values[f"{kind}_foot"][1], values[f"kl_{kind}"])]
        )


@pytest.mark.parametrize("flat", ["e", "m"])
@pytest.mark.parametrize("family", ["gaussian", "categorical"])
@pytest.mark.parametrize("seed", [0, 2, 3])  # these draw the whole triangle, and not a close-up
def test_both_feet_are_square_and_the_matching_split_adds_up(seed, family, flat):
    rng = np.random.default_rng(seed)
    p, a, b = (np.array(random_point(family, rng)) for _ in range(3))
    params = {"family": family, "p": p, "subfamily": f"{flat}-line", "through": [a, b]}
    values, panels = report("projection", params)
    feet = {kind: np.array(values[f"{kind}_foot"]) for kind in "em"}
    straight, other = (natural, expectation) if flat == "e" else (expectation, natural)
    for foot in feet.values():
        assert bend_of(np.array([straight(each) for each in (a, foot, b)])) < 1e-9

    matching = feet["m" if flat == "e" else "e"]
    assert (other(p) - other(matching)) @ (straight(b) - straight(a)) == pytest.approx(0, abs=1e-9)
    measure = kl if flat == "e" else lambda one, two: kl(two, one)
    (spot,) = panels["chart"]["R"]["points"]
    third = spot[1] / np.sqrt(0.75)
    r = spot if family == "gaussian" else (1 - spot[0] - third / 2, spot[0] - third / 2, third)
    first, second = (line(panels["profile"][f"split.{leg}"])[:, 1] for leg in ("first", "second"))
    assert_allclose([np.ptp(first), np.ptp(second)], [measure(p, matching), measure(matching, r)], 1e-7)
    assert second[-1] == pytest.approx(measure(p, r))
    assert line(panels["profile"][f"{flat}.graph"])[:, 1].min() >= values[f"kl_{flat}"] * (1 - 1e-9)


@pytest.mark.parametrize(
    "params", [{}, {"family": "categorical"}, {"family": "gamma", "subfamily": "m-line"}]
)
def test_the_angle_reads_ninety_at_each_foot_only(params):
    topic = load_topic("projection", params)
    for reverse, kind in enumerate("me"):
        assert "{90.0}" in topic.diagram(topic.places[kind], reverse).readouts["angle"]
        assert all("{90.0}" not in topic.diagram(end, reverse).readouts["angle"] for end in topic.slide(kind))


def test_only_the_unmatched_split_has_a_leftover():
    topic = load_topic("projection", {"subfamily": "unit-width", "p": (1, 2)})
    bars = [topic.diagram(topic.slide(kind)[0], kind == "e").panels["bars"].marks for kind in "me"]
    assert ["bar.leftover" in marks for marks in bars] == [False, True]


def test_the_m_foot_has_the_greatest_likelihood():
    topic = load_topic("projection", {})
    fit = stats.norm(0, np.hypot(1.5, 1))
    mean, _ = integrate.quad(lambda x: stats.norm.pdf(x, 1.5) * fit.logpdf(x), -12, 12)
    shown = [
        topic.diagram(at, 0).readouts["likelihood"][5:-1] for at in (topic.places["m"], *topic.slide("m"))
    ]
    assert shown[0] == f"{mean:.3f}" == max(shown, key=float)


def test_a_member_of_the_subfamily_is_its_own_foot():
    values, _ = report("projection", {"p": (0, 2)})
    assert values == {"m_foot": [0, 2], "e_foot": [0, 2], "kl_m": 0, "kl_e": 0}


@pytest.mark.parametrize("through", ["0,1; 1,2", "0,1,1,2", "[[0, 1], [1, 2]]", np.array([[0, 1], [1, 2]])])
def test_a_line_is_read_as_it_is_typed(through):
    params = load_topic("projection", {"through": through}).params
    assert (params["subfamily"], params["through"].tolist()) == ("e-line", [[0, 1], [1, 2]])


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"subfamily": "zero_men"}, "subfamily: .*did you mean 'zero-mean'"),
        ({"family": "beta", "subfamily": "zero-mean"}, "subfamily: only Gaussians"),
        ({"subfamily": "zero-mean", "through": "0,1;1,1"}, "through: zero-mean takes no points"),
        ({"through": "0,1"}, "through: a line needs two points, not 1"),
        ({"through": "0,1;0,1"}, "through: .*adds no direction"),
        ({"through": "0,1;0,-1"}, "through: .*outside the gaussian family"),
        ({"p": (1e6, 1)}, "p: .*too far"),
        ({"family": "x^2 + y^2", "domain": "x > 0", "p": (1, -5), "through": "1,1;2,2"}, "p: .*leaves the"),
    ],
)
def test_refusals(params, message):
    with pytest.raises(BadInput, match=message):
        load_topic("projection", params)
