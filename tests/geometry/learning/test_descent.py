"""Gradients, the three descent methods and the natural-gradient flow."""

import math

import numpy as np
import pytest
from numpy.testing import assert_allclose

from duallyflat import geometry
from duallyflat.errors import BadInput
from duallyflat.geometry import FormulaLoss, FunctionLoss, Gaussian, KLLoss, Loss
from tests.support.families import FAMILIES, several

G, SIMPLEX = Gaussian(), FAMILIES["categorical"]
NAMES = [name for name in FAMILIES if name != "function"]
BOWL = "(x - 2)^2/2 + (y - 1.5)^2 + sin(x y)/3"


def nearby_pair(family):
    p, q = several(family, np.random.default_rng(2), 2)
    return p, family.geodesic(p, q, 0.5)


@pytest.mark.parametrize("kind", "em")
@pytest.mark.parametrize("name", NAMES)
def test_the_gradients_of_kl_in_every_chart(name, kind):
    family = FAMILIES[name]
    p, target = nearby_pair(family)
    loss = KLLoss(family, target, kind)
    numerical = FunctionLoss(family, lambda x: family.kl(target, x) if kind == "m" else family.kl(x, target))
    assert loss(p) == numerical(p)
    if family.dim < 6:
        assert_allclose(numerical.natural_gradient(p), loss.natural_gradient(p), 1e-9, 1e-10)
    v = 1e-5 * family.velocity(p, several(family, np.random.default_rng(3), 1)[0], "e")
    ends = family.follow(p, v, [-1, 1], "e")
    for chart in family.charts:
        assert_allclose(
            np.diff(family.chart(chart)(ends), axis=0) @ loss.gradient(p, chart), np.diff(loss(ends)), 1e-6
        )
    # The natural gradient in either flat chart is the plain one in the other.
    assert_allclose(loss.natural_gradient(p, "natural"), loss.gradient(p, "expectation"), 1e-9, 1e-12)
    assert_allclose(loss.natural_gradient(p, "expectation"), loss.gradient(p, "natural"), 1e-9, 1e-12)


@pytest.mark.parametrize("name", NAMES)
def test_rate_one_in_the_right_flat_chart_arrives_and_mirror_descent_is_the_natural_step(name):
    family = FAMILIES[name]
    p, target = nearby_pair(family)
    for kind, chart in [("m", "expectation"), ("e", "natural")]:
        assert_allclose(
            KLLoss(family, target, kind).descend(p, 1, 1, "natural", chart).points, [p, target], 1e-10
        )
    loss = KLLoss(family, target, "m")
    points, losses, ending = loss.descend(p, 0.05, 3, "mirror")
    assert ending == "finished"
    assert (np.diff(losses) < 0).all()
    steps = np.diff(family.natural(points), axis=0)
    assert_allclose(steps, -0.05 * loss.gradient(points[:-1], "expectation"), 1e-9, 1e-12)


def test_mirror_descent_on_the_simplex_is_exponentiated_gradient():
    costs, p = np.array([0.3, -1, 2]), np.array([0.2, 0.3, 0.5])
    weights = p * np.exp(-0.4 * np.arange(5)[:, None] * costs)
    for loss in (FunctionLoss(SIMPLEX, lambda x: costs @ x), FormulaLoss(SIMPLEX, "0.3(1 - x - y) - x + 2y")):
        assert_allclose(
            loss.descend(p, 0.4, 4, "mirror").points, weights / weights.sum(axis=1)[:, None], 1e-11
        )
        assert_allclose(loss.gradient(p, "probabilities"), costs - costs.mean(), 1e-11)


def test_plain_steps_are_the_textbook_ones():
    points = FormulaLoss(G, "a x^2 + (y - 2)^2", constants={"a": 0.5}).descend((1, 1), 0.1, 3, "plain").points
    assert_allclose(points, [(0.9**k, 2 - 0.8**k) for k in range(4)])
    points = FormulaLoss(G, "x + y", "natural").descend((1, 1), 0.1, 1, "plain", "natural").points
    assert_allclose(G.natural(points[1]), (0.9, -0.6))


@pytest.mark.parametrize("kind", "em")
@pytest.mark.parametrize("name", ["gaussian", "categorical-5", "gamma", "bernoulli", "multivariate-normal"])
def test_the_flow_of_kl_is_its_geodesic(name, kind):
    family, t = FAMILIES[name], np.linspace(0, 1.5, 6)
    p, target = nearby_pair(family)
    loss, geodesic = KLLoss(family, target, kind), family.geodesic(p, target, 1 - np.exp(-t), kind)
    assert_allclose(loss.flow(p, 1.5)(t), geodesic, 1e-12)
    assert_allclose(Loss.flow(loss, p, 1.5)(t), geodesic, 1e-10)


@pytest.mark.parametrize(("family", "start"), [(G, (-1, 0.5)), (SIMPLEX, (0.6, 0.3, 0.1))])
def test_natural_steps_in_every_chart_tend_to_one_flow_and_plain_ones_do_not(family, start):
    loss = FormulaLoss(family, BOWL)
    end = loss.flow(start, 0.4)(0.4)

    def limit(method, chart):
        coarse, fine = (
            loss.descend(start, 0.4 / steps, steps, method, chart).points[-1] for steps in (30, 60)
        )
        return 2 * fine - coarse

    for chart in family.charts:
        assert_allclose(limit("natural", chart), end, atol=2e-3)
    assert np.abs(limit("plain", "natural") - end).max() > 0.03


def test_a_descent_ends_before_a_step_that_leaves_or_diverges():
    for loss, rate, method, chart, ending in [
        (KLLoss(G, (0, 0.1)), 5, "plain", None, "left"),
        (KLLoss(G, (0, 0.1)), 5, "natural", "expectation", "left"),
        (KLLoss(FAMILIES["gamma"], (9, 1)), 50, "natural", "expectation", "left"),
        (FormulaLoss(G, "sqrt(x)"), 1.5, "plain", None, "left"),
        (FunctionLoss(G, lambda p: math.sqrt(p[0])), 1.5, "plain", None, "left"),
        (FormulaLoss(G, "x^4"), 1, "plain", None, "diverged"),
        (FormulaLoss(G, "cosh(x)"), 9, "plain", None, "diverged"),
    ]:
        descent = loss.descend((1, 1), rate, 500, method, chart)
        assert descent.ending == ending
        assert loss.family.contains(descent.points).all()
        assert np.isfinite(descent.losses).all()
        assert_allclose(descent.losses, loss(descent.points))


@pytest.mark.slow
def test_a_stiff_flow_is_followed():
    flow = FormulaLoss(FAMILIES["euclidean"], "1e5 x^2 + y^2/2").flow((1, 1), 3)
    assert flow.ending == "finished"
    assert_allclose(flow([1e-5, 3]), [(math.exp(-2), math.exp(-1e-5)), (0, math.exp(-3))], atol=1e-8)


def test_a_flow_ends_where_it_leaves_or_blows_up():
    for formula, ending in [("-1/y", "left"), ("-y", "stalled")]:
        flow = FormulaLoss(G, formula).flow((0, 1), 5)
        assert (flow.ending, flow.duration) == (ending, pytest.approx(2, abs=1e-5))
        assert G.contains(flow([0, 1, 5])).all()
    narrow = geometry.family("exp(x) + y^2", "-0.1 < x - y < 0.1")
    assert KLLoss(narrow, (2, 2)).flow((0, 0), 5).ending == "left"
    assert_allclose(FormulaLoss(G, "x").flow((0, 1), 0)([0, 1]), [(0, 1), (0, 1)])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: KLLoss(G, (0, -1)), "target: .* outside"),
        (lambda: KLLoss(G, (0, 1), "forward"), "choose from e, m"),
        (lambda: KLLoss(G, (0, 1)).descend((0, 0), 1, 1), "start: .* outside"),
        (lambda: KLLoss(G, (0, 1)).descend((0, 2), -1, 1), "not a rate"),
        (lambda: KLLoss(G, (0, 1)).descend((0, 2), 1, 10**9), "from 0 to 100000"),
        (lambda: KLLoss(G, (0, 1)).descend((0, 2), 1, 1, "miror"), "did you mean 'mirror'"),
        (lambda: KLLoss(G, (0, 1)).descend((0, 2), 1, 1, "mirror", "ordinary"), "flat chart"),
        (lambda: KLLoss(G, (0, 1)).flow((0, 2), math.nan), "not a duration"),
        (lambda: FormulaLoss(G, "log(x)").flow((-1, 2), 1), "not finite at"),
        (lambda: FormulaLoss(G, "mu^2"), "unknown name 'mu'"),
        (lambda: FormulaLoss(FAMILIES["dirichlet"], "x"), "give a function"),
        (lambda: FunctionLoss(G, lambda p: p)((0, 1)), "not a number"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(BadInput, match=message):
        call()


@pytest.mark.parametrize("chart", SIMPLEX.charts)
def test_the_plain_gradient_is_the_velocity_of_plain_descent(chart):
    loss, p = KLLoss(SIMPLEX, (0.2, 0.5, 0.3)), np.array([0.6, 0.1, 0.3])
    after = loss.descend(p, 1e-8, 1, "plain", chart).points[1]
    assert_allclose(
        SIMPLEX.velocity(p, after, "e") / -1e-8, loss.plain_gradient(p, chart), rtol=1e-4, atol=1e-7
    )


@pytest.mark.parametrize("chart", ["natural", "expectation"])
@pytest.mark.parametrize("target", [(3, 2), (0.2, 0.3)])
def test_plain_steps_settle_at_the_stable_rate(target, chart):
    loss, rate = geometry.loss_of(G, "forward", target), geometry.stable_rate(G, [target])
    assert not loss.descend(np.add(target, 1e-3), rate, 40, "plain", chart).trouble


def test_a_descent_tells_its_trouble():
    bowl = geometry.loss_of(geometry.Euclidean(2), "x^2 + y^2", None)
    assert bowl.descend((1, 1), 1.1, 3).trouble == "ends with a higher loss"
    assert bowl.descend((1, 1), 1e60, 3).trouble == "diverges at step 2"
    assert FormulaLoss(G, "y").descend((0, 1), 0.4, 9, "plain").trouble == "leaves the domain at step 3"
