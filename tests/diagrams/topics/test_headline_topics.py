"""Each headline topic's theorem, on the numbers and marks that it draws, against independent formulas."""

import numpy as np
import pytest
from scipy.special import expit, xlogy

from duallyflat.diagrams.core.catalog import load_topic
from tests.support.cases import each, randoms
from tests.support.painted import film_of
from tests.support.reading import bend_of, kl, line, report
from tests.support.samples import FAMILIES, LOG_SUM_EXP

PSI = {
    "quadratic": (lambda x: x**2 / 2, lambda x: x),
    "softplus": (lambda x: np.logaddexp(0, x), expit),
    "neglog": (lambda x: -np.log(x), lambda x: -1 / x),
    "xlogx": (lambda x: x * np.log(x), lambda x: np.log(x) + 1),
    "exp": (np.exp, np.exp),
    "quartic": (lambda x: x**4, lambda x: 4 * x**3),
}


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
    for display in bending.atlas.displays:
        start, end = panels[display.key].marks["step.arrow"].points
        length = np.sqrt((end - start) @ display.chart.metric(bending.point) @ (end - start))
        assert length == pytest.approx(bending.values["step_length"])


@pytest.mark.parametrize("family", ["gamma", "beta"])
def test_a_chart_that_only_shifts_the_first_is_spare_and_no_bend_folds_the_grid(family):
    bending = load_topic("chart-bending", {"family": family})
    assert [key for key, panel in bending.figure().panels.items() if panel.spare] == ["natural"]
    for chart in np.linspace(0.03, 1.97, 14):
        (cells,) = bending.diagram(chart=chart).panels["chart"].marks["grid.level.cells"].layers
        x, y = np.transpose(cells)
        areas = (x[:-1] * y[1:] - x[1:] * y[:-1]).sum(axis=0)
        assert len(set(np.sign(areas))) == 1


def test_chart_bending_names_the_point_and_its_area_scale():
    values, _ = report("chart-bending", {})
    assert (values["natural"], values["expectation"]) == ([0.25, -0.125], [1, 5])
    # Halfway up, the block of cells is centred on equal logits, where p0 p1 p2 = 1/27.
    assert (
        load_topic("chart-bending", {"family": "categorical"}).diagram(slide=0.5).readouts["area"]
        == r"\num{0.037}"
    )


@each(randoms(range(4), ["chart-bending"], FAMILIES[:2]))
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
    drawn = [bending.diagram(chart=chart).panels["distribution"].marks["point"].outline for chart in (0, 1.5)]
    assert np.array_equal(
        *(
            getattr(each, "points", None) if params["family"] == "categorical" else each.trace(each.knots)
            for each in drawn
        )
    )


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


def test_the_scene_pulls_the_ends_apart_until_the_lengths_differ_widely_and_brings_them_back():
    film = film_of("three-geodesics", {})
    panel = (wide := film.diagram(next(s.before for s in film.shots if s.before["pose", "pulled"]))).panels
    (mean, width), (other_mean, other_width) = (panel["chart"].marks[end].at for end in "PQ")
    apart = ((mean - other_mean) ** 2 / 2 + (width - other_width) ** 2) / (2 * width * other_width)
    e, m, shortest = (float(wide.readouts[name][5:-1]) for name in ("e", "m", "fisher"))
    assert shortest == pytest.approx(np.sqrt(2) * np.arccosh(1 + apart), abs=1e-3)
    assert e > 1.3 * shortest and m > shortest
    assert film.shots[-1].before["pose", "pulled"] == 0


@pytest.mark.parametrize("family", ["gaussian", "categorical", "beta", "positive-measures"])
def test_the_view_holds_the_paths_as_their_ends_are_pulled_apart(family):
    topic = load_topic("three-geodesics", {"family": family})
    start, begun = (topic.diagram(pulled=share).panels["chart"] for share in (0, 1e-3))
    assert (begun.x.limits, begun.y.limits) == (start.x.limits, start.y.limits)
    for share in (0.5, 1):
        panel = topic.diagram(pulled=share).panels["chart"]
        spots = [panel.marks[name].at for name in ("P", "Q", "halfway.e", "halfway.m")]
        assert panel.view.shows(np.array(spots)).all()


@each(randoms(range(16), ["pythagoras"], FAMILIES[:2]))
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
    for shot in film.shots:
        state = shot.state(0.6)
        marks = film.diagram(state).panels["bars"].marks
        stack, direct = (np.max(marks[f"bar.{name}"].outline.points[:, 1]) for name in ("second", "direct"))
        assert np.isfinite(direct)
        assert (stack == pytest.approx(direct, rel=1e-9)) == (state["pose", "tilt"] == 0)


@each(randoms(range(12), ["pythagoras"]))
def test_a_right_angle_makes_divergences_add_in_every_family(topic, params):
    values, _ = report(topic, params | {"tilt": 0})
    assert values["kl_pr"] == pytest.approx(values["kl_pq"] + values["kl_qr"], rel=1e-11)
    assert values["kl_qr"] > 0.01


def test_typed_log_sum_exp_draws_the_categorical_family():
    p, q = np.array([0.7, 0.2, 0.1]), np.array([0.1, 0.3, 0.6])
    logits = {"family": LOG_SUM_EXP, "p": np.log(p[1:] / p[0]), "q": np.log(q[1:] / q[0])}
    named = {"family": "categorical", "p": p, "q": q}
    assert report("three-geodesics", logits)[0] == pytest.approx(
        report("three-geodesics", named)[0], rel=1e-9
    )
    typed, built_in = (report("pythagoras", each | {"leg": 0.7, "tilt": 20})[0] for each in (logits, named))
    assert typed["leftover"] == pytest.approx(built_in["leftover"], rel=1e-9)


def test_a_typed_family_has_no_densities_and_writes_the_bregman_divergence():
    assert list(report("chart-bending", {"family": LOG_SUM_EXP})[1]) == ["natural", "expectation"]
    footer = " ".join(load_topic("pythagoras", {"family": LOG_SUM_EXP}).figure().footer)
    assert r"D_\psi[R:P] = D_\psi[Q:P] + D_\psi[R:Q]" in footer
    assert "KL" not in footer


def test_the_slopes_of_log_sum_exp_are_bounded_by_the_triangle():
    edge = (
        load_topic("chart-bending", {"family": LOG_SUM_EXP})
        .figure()
        .panels["expectation"]
        .marks["backdrop.expectation.edge"]
    )
    slopes = edge.allowed.trace(np.linspace(0, 2 * np.pi, 4001))
    assert np.abs(np.column_stack([slopes, 1 - slopes.sum(axis=1)])).min(axis=1).max() < 1e-9


@pytest.mark.parametrize("potential", ["ln(1 + e^x)", lambda x: np.logaddexp(0, x)])
def test_a_formula_or_a_function_gives_the_named_potential(potential):
    assert report("tangent-gap", {"potential": potential})[0] == pytest.approx(
        report("tangent-gap", {})[0], rel=1e-7
    )


@pytest.mark.parametrize(
    ("potential", "dual", "ends"),
    [
        ("softplus", lambda eta: xlogy(eta, eta) + xlogy(1 - eta, 1 - eta), (0, 1)),
        ("sqrt(1 + x^2)", lambda eta: -np.sqrt(1 - eta**2), (-1, 1)),
    ],
)
def test_the_dual_is_drawn_to_the_ends_of_its_domain(potential, dual, ends):
    slopes, heights = line(report("legendre-intercept", {"potential": potential})[1]["dual"]["dual"]).T
    assert slopes[[0, -1]] == pytest.approx(ends, abs=1e-3)
    assert heights == pytest.approx(dual(slopes), abs=1e-9)


@pytest.mark.parametrize("potential", ["cosh(x)", "1/x", "-log(1 - x^2)", "exp(x) + exp(-2*x)", "exp(20*x)"])
def test_the_default_bars_of_a_typed_potential_are_tall(potential):
    for topic, key, bar in (("legendre-intercept", "primal", "intercept"), ("tangent-gap", "graph", "gap")):
        panel = load_topic(topic, {"potential": potential}).figure().panels[key]
        assert np.ptp(panel.marks[bar].points[:, 1]) > 0.15 * np.ptp(panel.y.limits)


@pytest.mark.parametrize("family", ["exp(x) + exp(y) + exp(x + y)", "-log(x) - log(y)", LOG_SUM_EXP])
def test_the_default_geodesics_of_a_typed_family_part(family):
    assert bend_of(line(report("three-geodesics", {"family": family})[1]["expectation"]["e"])) > 0.2
