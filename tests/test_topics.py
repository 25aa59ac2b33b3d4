"""Each topic's theorem, on the numbers and marks that it draws, against independent formulas."""

import json

import numpy as np
import pytest
from scipy.special import expit

from duallyflat.diagrams.catalog import load_topic
from duallyflat.pipeline.reports import data

from .cases import each, randoms
from .painted import film_of

PSI = {
    "quadratic": (lambda x: x**2 / 2, lambda x: x),
    "softplus": (lambda x: np.logaddexp(0, x), expit),
    "neglog": (lambda x: -np.log(x), lambda x: -1 / x),
    "xlogx": (lambda x: x * np.log(x), lambda x: np.log(x) + 1),
    "exp": (np.exp, np.exp),
    "quartic": (lambda x: x**4, lambda x: 4 * x**3),
}


def kl(p, q):
    if len(p) == 3:
        return np.sum(np.multiply(p, np.log(np.divide(p, q))))
    return np.log(q[1] / p[1]) + (p[1] ** 2 + (p[0] - q[0]) ** 2) / (2 * q[1] ** 2) - 0.5


def report(topic, params):
    found = json.loads(data(topic, params))
    return found["values"], {key: panel["marks"] for key, panel in found["panels"].items()}


def line(mark):
    return np.array(mark["lines"][0])


def bend_of(points):
    """How far a polyline strays from its chord, as a share of its extent."""
    unit = (points - points[0]) / np.maximum(np.ptp(points, axis=0), 1e-300)
    return np.abs(unit[:, 0] * unit[-1, 1] - unit[:, 1] * unit[-1, 0]).max()


@each(randoms(range(12), ["tangent-gap"]))
def test_the_gap_is_the_height_above_the_tangent(topic, params):
    (psi, slope), base, probe = PSI[params["potential"]], params["base"], params["probe"]
    values, panels = report(topic, params)
    tangent = psi(base) + slope(base) * (probe - base)
    assert values["gap"] == pytest.approx(psi(probe) - tangent)
    assert values["reverse_gap"] == pytest.approx(psi(base) - psi(probe) - slope(probe) * (base - probe))
    assert line(panels["graph"]["gap"]) == pytest.approx(np.array([[probe, tangent], [probe, psi(probe)]]))
    x, y = line(panels["graph"]["tangent"]).T
    assert y == pytest.approx(psi(base) + slope(base) * (x - base))


@each(randoms(range(12), ["legendre-intercept"]))
def test_the_dual_is_minus_the_intercept_and_the_largest_rise(topic, params):
    (psi, slope), theta = PSI[params["potential"]], params["theta"]
    values, panels = report(topic, params)
    assert values["slope"] == pytest.approx(slope(theta))
    assert values["intercept"] == -values["dual"] == pytest.approx(psi(theta) - theta * slope(theta))
    trials = theta * np.linspace(0.5, 1.5, 2001)
    assert values["dual"] == pytest.approx(np.max(values["slope"] * trials - psi(trials)))
    assert line(panels["primal"]["intercept"])[-1] == pytest.approx([0, values["intercept"]], abs=1e-9)
    assert panels["dual"]["image"]["points"] == [[values["slope"], values["dual"]]]
    ends = line(panels["dual"]["dual_tangent"])
    assert np.divide(*(ends[-1] - ends[0])[::-1]) == pytest.approx(theta)


@each(randoms(range(8), ["chart-bending"]))
def test_a_step_has_one_length_in_every_chart(topic, params):
    bending = load_topic(topic, params)
    panels = bending.diagram().panels
    for plate in bending.atlas.tour:
        start, end = panels[plate.key].marks["step.arrow"].points
        length = np.sqrt((end - start) @ plate.chart.metric(bending.point) @ (end - start))
        assert length == pytest.approx(bending.values["step_length"])


def test_chart_bending_names_the_point_and_its_area_scale():
    values, _ = report("chart-bending", {})
    assert (values["natural"], values["expectation"]) == ([0.25, -0.125], [1, 5])
    # Halfway up, the block of cells is centred on equal logits, where p0 p1 p2 = 1/27.
    assert (
        load_topic("chart-bending", {"family": "categorical"}).diagram(slide=0.5).readouts["area"]
        == r"\num{0.037}"
    )


@each(randoms(range(4), ["chart-bending"]))
def test_bending_moves_the_point_but_not_its_distribution(topic, params):
    bending = load_topic(topic, params)

    def place(chart):
        panel = bending.diagram(chart=chart).panels["chart"]
        return [
            (at - axis.limits[0]) / np.ptp(axis.limits)
            for at, axis in zip(panel.marks["point"].at, (panel.x, panel.y), strict=True)
        ]

    for share in (0.25, 0.5, 0.75):
        assert place(1 + share) == pytest.approx(
            np.add(np.multiply(place(1), 1 - share), np.multiply(place(2), share))
        )
    assert bending.diagram(chart=1.5).panels["distribution"] == bending.diagram().panels["distribution"]


@each(randoms(range(8), ["three-geodesics"]))
def test_each_flat_chart_straightens_its_geodesic_and_fisher_rao_is_shortest(topic, params):
    values, panels = report(topic, params)
    assert values["length_fisher_rao"] < min(values["length_e"], values["length_m"])
    for chart, straight in (("natural", "e"), ("expectation", "m")):
        for name in ("e", "m", "fisher"):
            points = line(panels[chart][name])
            assert (bend_of(points) < 1e-9) == (name == straight)
            assert points[[0, -1]] == pytest.approx(np.vstack([panels[chart][end]["points"] for end in "PQ"]))


def test_lengths_of_the_default_geodesics():
    values, _ = report("three-geodesics", {})
    assert values["length_fisher_rao"] == pytest.approx(
        np.sqrt(2) * np.arccosh(1 + (1.5**2 / 2 + 0.5**2) / 3), rel=1e-13
    )
    t = np.linspace(0, 1, 200001)
    mean, width = 1.5 * t, np.sqrt(1 + 1.25 * t + 2.25 * t * (1 - t))
    steps = np.hypot(np.diff(mean), np.sqrt(2) * np.diff(width)) / ((width[1:] + width[:-1]) / 2)
    assert values["length_m"] == pytest.approx(steps.sum(), rel=1e-9)


@each(randoms(range(16), ["pythagoras"]))
def test_the_law_of_cosines(topic, params):
    values, _ = report(topic, params)
    p, q, r = np.array(params["p"]), np.array(params["q"]), values["r"]
    assert [values["kl_pq"], values["kl_qr"], values["kl_pr"]] == pytest.approx(
        [kl(p, q), kl(q, r), kl(p, r)]
    )
    assert values["leftover"] == pytest.approx(kl(p, r) - kl(p, q) - kl(q, r), abs=1e-10)
    if len(p) == 3:
        speed = np.sqrt(np.sum((p - q) ** 2 / q))
    else:
        speed = (
            np.hypot(p[0] - q[0], ((p[0] - q[0]) ** 2 + p[1] ** 2 - q[1] ** 2) / (np.sqrt(2) * q[1])) / q[1]
        )
    assert values["leftover"] == pytest.approx(
        speed * abs(params["leg"]) * np.sin(np.radians(params["tilt"])), abs=1e-10
    )


def test_a_positive_leg_turns_counter_clockwise():
    # From Q the m-leg points straight down, so a quarter turn to the left points to larger means.
    means = [report("pythagoras", {"p": (0, 1), "q": (0, 2), "leg": leg})[0]["r"] for leg in (0.5, -0.5)]
    assert means == [pytest.approx([1, 2]), pytest.approx([-1, 2])]


@each([("pythagoras", {"p": (0, 1), "q": (1, 1), "leg": 5, "tilt": 60}), *randoms(range(6), ["pythagoras"])])
def test_the_scene_stays_in_the_family_and_its_bars_add_up(topic, params):
    film = film_of(topic, params)
    for shot in (shot for shot in film.shots if shot.before["pose", "walked"] == 1):
        state = shot.state(0.6)
        marks = film.diagram(state).panels["bars"].marks
        stack, direct = (np.max(marks[f"bar.{name}"].outline.points[:, 1]) for name in ("second", "direct"))
        assert np.isfinite(direct)
        assert (stack == pytest.approx(direct, rel=1e-9)) == (state["pose", "tilt"] == 0)
