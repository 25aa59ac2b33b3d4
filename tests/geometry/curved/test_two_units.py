"""Dropout on the two-unit model: worked numbers, from its own derivatives and from the bare logits."""

from itertools import product

import mpmath
import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.stats import multinomial

from duallyflat.errors import BadInput
from duallyflat.geometry import Categorical, alpha_mean
from duallyflat.geometry.curved import (
    Ball,
    CurvedModel,
    Ensemble,
    TwoUnits,
    all_masks,
    ball_series,
    divergence_from,
    dropout_loss,
    fisher_penalty,
    fit,
    flatten,
    mask_probabilities,
)
from duallyflat.geometry.curved.risks import Estimator, count_vectors
from duallyflat.geometry.numerics.arrays import stacked

S1, S2 = np.array([1, 1, -1, -1]), np.array([1, -1, 1, -1])
TARGET, LOPSIDED = (0.81, 0.09, 0.09, 0.01), (0.7, 0.1, 0.1, 0.1)


def from_logits(kappa):
    return CurvedModel(
        lambda w: w[..., :1] * S1 + w[..., 1:] * S2 + kappa * w[..., :1] * w[..., 1:] * S1 * S2, 2
    )


@pytest.fixture(params=[TwoUnits, from_logits])
def surface(request):
    return request.param


def test_only_the_geometric_mean_stays_on_the_binomial_curve():
    curve = CurvedModel(lambda w: w * np.arange(3) + np.log([1, 2, 1]), 1)
    members = curve.distribution(np.log([[0.15 / 0.85], [0.85 / 0.15]]))
    means = alpha_mean(members, (1, 1), [-1, 0, 1, 3])
    assert means[:, 1] == pytest.approx([0.255, 0.338, 0.5, 0.745], abs=5e-4)
    assert list(divergence_from(curve, means) < 1e-15) == [False, False, True, False]


@pytest.mark.parametrize(
    ("kappa", "curvature", "norm", "gaps", "ratio"),
    [
        (-0.5, 0.25, 0.5, (0.1509, -0.1045), 0.9948),
        (0, 0, 0, (0, -0.2554), 1),
        (1, -2, 1, (-0.3017, -0.5572), 1.0312),
    ],
)
def test_the_worked_table(surface, kappa, curvature, norm, gaps, ratio):
    model = surface(kappa)
    frame, ensemble = model.at((0, 0)), Ensemble(model, TARGET)
    assert (frame.scalar_curvature / 2, frame.norm()) == pytest.approx((curvature, norm), abs=1e-9)
    assert ensemble.members == pytest.approx(np.array([(9, 9, 1, 1), (9, 1, 9, 1)]) / 20)
    assert ensemble.mean(1) == pytest.approx(np.array([9, 3, 3, 1]) / 16)
    assert ensemble.mean(-1) == pytest.approx([0.45, 0.25, 0.25, 0.05])
    assert TwoUnits(kappa).gap(ensemble.mean([1, -1])) == pytest.approx(gaps, abs=5e-5)
    assert list(ensemble.divergence([1, -1]) < 1e-15) == [gap == 0 for gap in gaps]
    assert Ball(model, (0, 0), 0.5).ratio(0.5) == pytest.approx(ratio, abs=5e-5)


def test_sub_models_match_the_mean_of_their_sign():
    for q in np.random.default_rng(0).dirichlet(np.full(4, 0.3), size=10):
        ensemble = Ensemble(TwoUnits(2), q, all_masks(2))
        first, second = np.arctanh([q @ S1, q @ S2])
        assert ensemble.weights[:3] == pytest.approx(np.array([(0, 0), (first, 0), (0, second)]), abs=1e-8)


def test_closed_forms_at_the_origin():
    kappa, alpha = np.linspace(-3, 3, 13), np.linspace(-3, 3, 7)[:, None]
    frame = TwoUnits(kappa).at((0, 0))
    assert frame.norm(alpha) == pytest.approx(np.abs(kappa + (1 - alpha) / 2), abs=1e-12)
    assert frame.scalar_curvature / 2 == pytest.approx(-kappa * (kappa + 1), abs=1e-12)


def test_curvature_varies_over_the_surface(surface):
    model = surface(1)
    assert model.at((0.4, 0.3)).scalar_curvature / 2 == pytest.approx(-0.45317, abs=5e-6)
    assert model.at((0.7, 0.7)).scalar_curvature > 0
    assert ball_series(model.at((0, 0)).scalar_curvature, 0.5) == pytest.approx(1.0417, abs=5e-5)


def test_flattening():
    found = flatten(LOPSIDED, [0, 0.02, 0.05, 0.1])
    assert found.kappa == pytest.approx([2.056, 0.990, 0.4815, 0.094], abs=5e-4)
    assert found.kl == pytest.approx([0, 0.0077, 0.0235, 0.0504], abs=5e-5)
    assert flatten(LOPSIDED, 0.1153).kappa > 0
    assert list(flatten(LOPSIDED, [0.1154, 0.2, 100]).kappa) == [0, 0, 0]


def test_flattening_agrees_with_thirty_digits():
    def loss(w, kappa):
        """By symmetry the weights are equal, and the normal is the vector that the three others leave."""
        weights = [mpmath.exp(w * (a + b) + kappa * w * w * a * b) for a, b in zip(S1, S2, strict=True)]
        p = [weight / sum(weights) for weight in weights]
        vectors = mpmath.matrix([[1] * 4, *(s + kappa * w * S1 * S2 for s in (S1, S2)), S1 * S2])
        gram = vectors * mpmath.diag(p) * vectors.T
        bend = kappa * mpmath.sqrt(mpmath.det(gram) / mpmath.det(gram[:3, :3]))
        own, shared = gram[1, 1] - gram[0, 1] ** 2, gram[1, 2] - gram[0, 1] ** 2
        return bend / (own - abs(shared)) / 20 - mpmath.fdot(LOPSIDED, map(mpmath.log, p))

    with mpmath.workdps(30):
        w, kappa = mpmath.findroot(lambda *x: [mpmath.diff(loss, x, n) for n in ((1, 0), (0, 1))], (0.6, 0.5))
    found = flatten(LOPSIDED, 0.05)
    assert (*found.weights, found.kappa) == pytest.approx((float(w), float(w), float(kappa)), abs=1e-8)
    assert float(kappa) == pytest.approx(0.481489, abs=5e-7)


@pytest.mark.parametrize("q", [(0.4, 0.3, 0.25, 0.05), (0.1, 0.6, 0.1, 0.2), TARGET])
def test_flattening_beats_every_point_of_a_grid(q):
    side = np.linspace(-1.2, 1.2, 25)
    model, w = TwoUnits(np.linspace(-3, 3, 31)[:, None, None]), stacked(side[:, None], side)
    kl, norm = model.kl(q, w), model.at(w).norm()
    for penalty in (0.005, 0.03, 0.2):
        found = flatten(q, penalty)
        assert found.kl + penalty * found.norm <= (kl + penalty * norm).min()


def test_dropout_adds_a_divergence_that_the_fisher_penalty_approximates(surface):
    flat, w = surface(0), (0.1, 0.1)
    assert dropout_loss(flat, TARGET, w, 0.5) - flat.kl(TARGET, w) == pytest.approx(0.00988, abs=5e-6)
    assert fisher_penalty(flat, w, 0.5) == pytest.approx(0.00990, abs=5e-6)

    model, w, masks = surface(1.3), np.array([0.7, -0.4]), all_masks(2)
    masked, chances = model.distribution(masks * w / 0.8), mask_probabilities(masks, 0.8)
    added = chances @ Categorical(4).kl(model.distribution(w), masked)
    assert alpha_mean(masked, chances, 1) == pytest.approx(model.distribution(w))
    assert dropout_loss(model, TARGET, w, 0.8) == pytest.approx(model.kl(TARGET, w) + added)


def test_dropout_shrinks_the_weights_of_a_model_with_no_bend():
    assert (fit(TwoUnits(0), TARGET, keep=0.5) < 0.6 * fit(TwoUnits(0), TARGET)).all()


@pytest.mark.parametrize(
    ("kappa", "curvatures", "erm", "dropout"),
    [
        (-0.5, (0.25, 0.25), (0.085, 0.071), (0.032, 0.087)),
        (0, (0, 0), (0.078, 0.074), (0.032, 0.100)),
        (1, (-1.16, -0.06), (0.080, 0.071), (0.033, 0.155)),
    ],
)
def test_the_worked_risks(kappa, curvatures, erm, dropout):
    model, truths = TwoUnits(kappa), [(0.2, 0.2), (0.55, 0.55)]
    assert len(count_vectors(10)) == 286
    assert model.at(truths).scalar_curvature / 2 == pytest.approx(curvatures, abs=5e-3)
    assert Estimator(model, 10).risk(truths) == pytest.approx(erm, abs=5e-4)
    assert Estimator(model, 10, 0.5).risk(truths) == pytest.approx(dropout, abs=5e-4)


def test_a_risk_agrees_with_fitting_each_sample_on_its_own():
    model, truth = TwoUnits(0.7), (0.5, -0.2)
    p, expected = model.distribution(truth), 0
    for counts in (c for c in product(range(4), repeat=4) if sum(c) == 3):
        found = minimize(lambda w, c=counts: dropout_loss(model, np.add(c, 0.5), w, 0.6), (0.1, 0), tol=1e-8)
        expected += multinomial.pmf(counts, 3, p) * model.kl(p, found.x)
    assert Estimator(model, 3, 0.6).risk(truth) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize(("kappa", "keep"), [(5, 1), (-5, 0.5), (-2, 1), (3, 0.1)])
def test_every_sample_gets_its_best_fit_and_ties_are_shared(kappa, keep):
    model, side = TwoUnits(kappa), keep * np.linspace(-2, 2, 81)
    estimator = Estimator(model, 8, keep)
    q, grid = estimator.counts + 0.5, stacked(side[:, None], side).reshape(-1, 2)
    least = dropout_loss(model, q[::7, None], grid, keep).min(axis=-1)
    assert (dropout_loss(model, q, estimator.weights, keep)[::7] <= least + 1e-12).all()
    assert estimator.chances((0.3, 0.8)).sum() == pytest.approx(1)
    assert estimator.risk([(-0.3, 0.8), (0.8, 0.3)]) == pytest.approx(estimator.risk((0.3, 0.8)))


@pytest.mark.parametrize(
    ("attempt", "words"),
    [
        (lambda: all_masks(17), "to 16"),
        (lambda: count_vectors(10**6), "to 40"),
        (lambda: fit(TwoUnits(0), TARGET, keep=0), "above 0"),
        (lambda: flatten(LOPSIDED, -1), "negative"),
        (lambda: flatten((0.4, 0.1, 0.1, 0.4), 0.1), "no surface"),
        (lambda: TwoUnits(0).gap((1, 0, 0, 0)), "above 0"),
    ],
)
def test_bad_input_is_refused(attempt, words):
    with pytest.raises(BadInput, match=words):
        attempt()
