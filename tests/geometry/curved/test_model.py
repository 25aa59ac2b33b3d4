"""Curved models: the general code against closed forms, identities and other methods."""

import numpy as np
import pytest
from scipy.optimize import minimize

from duallyflat.errors import BadInput
from duallyflat.geometry import Gaussian, alpha_mean
from duallyflat.geometry.curved import (
    CurvedModel,
    SubModel,
    TwoUnits,
    divergence_from,
    fit,
    penalised_fit,
)
from tests.support.curved_models import GAUSSIANS, simplex


def wavy(seed, dim=3, shape=(7,)):
    rng = np.random.default_rng(seed)
    inner, outer = rng.normal(size=(dim, 9)), rng.normal(size=(9, *shape)) / 2
    return CurvedModel(lambda w: np.tensordot(np.sin(w @ inner + 1), outer, 1), dim), rng.normal(size=dim) / 3


def slopes(function, w, h=5e-4):
    def central(h):
        return np.array([function(w + step) - function(w - step) for step in h * np.eye(len(w))]) / (2 * h)

    return (4 * central(h) - central(2 * h)) / 3


def riemann(model, w, alpha):
    """⟨R(∂i, ∂j)∂k, ∂l⟩, from the connection's derivatives."""
    symbols = model.at(w).connection(alpha)
    half = slopes(lambda v: model.at(v).connection(alpha), w) + np.einsum("jkm,iml->ijkl", symbols, symbols)
    return (half - half.swapaxes(0, 1)) @ model.at(w).metric


def test_gaussians_have_their_metric_and_curvature():
    points = np.array([(0, 1), (1.5, 2), (-2, 0.8)])
    frame = GAUSSIANS.at(points)
    assert frame.metric == pytest.approx(Gaussian().metric(points), abs=1e-9)
    assert frame.scalar_curvature == pytest.approx(-1, abs=1e-8)


@pytest.mark.parametrize("n", [2, 3, 4, 6])
def test_the_simplex_has_its_curvature_and_no_normal_part(n):
    frame = simplex(n).at(np.random.default_rng(n).normal(size=(5, n - 1)))
    assert frame.scalar_curvature == pytest.approx((n - 1) * (n - 2) / 4, abs=1e-10)
    assert frame.norm(0.3) == pytest.approx(0, abs=1e-10)


@pytest.mark.parametrize("shape", [(7,), (3, 3)])
def test_the_metric_is_the_hessian_of_the_divergence(shape):
    model, w = wavy(0, shape=shape)
    hessian = slopes(lambda u: slopes(lambda v: model.kl(model.distribution(w), v), u), w)
    assert model.at(w).metric == pytest.approx(hessian, abs=1e-6)


@pytest.mark.parametrize("shape", [(7,), (3, 3)])
@pytest.mark.parametrize("alpha", [1, 0, -0.4])
def test_opposite_connections_are_dual(shape, alpha):
    model, w = wavy(1, shape=shape)
    frame = model.at(w)
    one, other = frame.connection(alpha) @ frame.metric, frame.connection(-alpha) @ frame.metric
    assert slopes(lambda v: model.at(v).metric, w) == pytest.approx(one + other.swapaxes(1, 2), abs=1e-5)


@pytest.mark.parametrize("shape", [(7,), (3, 3)])
def test_scalar_curvature_agrees_with_the_riemann_tensor(shape):
    model, w = wavy(2, shape=shape)
    inverse = np.linalg.inv(model.at(w).metric)
    expected = np.einsum("il,jk,ijkl", inverse, inverse, riemann(model, w, 0))
    assert model.at(w).scalar_curvature == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize("alpha", [1, -1, 0, 0.5])
def test_the_gauss_equation_holds(alpha):
    model, w = wavy(3)
    frame = model.at(w)
    products = frame.inner(frame.form(alpha)[None, :, :, None], frame.form(-alpha)[:, None, None, :])
    products += (1 - alpha**2) / 4 * np.einsum("jk,il->ijkl", frame.metric, frame.metric)
    assert riemann(model, w, alpha) == pytest.approx(products - products.swapaxes(0, 1), abs=2e-6)


@pytest.mark.parametrize("alpha", [1, -1, 0, 3])
def test_the_form_vanishes_on_an_autoparallel_model_and_only_for_its_own_alpha(alpha):
    corners = np.random.default_rng(4).dirichlet(np.full(5, 3), size=3)

    def logits(w):
        return np.log(alpha_mean(corners, np.exp(np.concatenate([0 * w[..., :1], w], axis=-1)), alpha))

    model = CurvedModel(logits, 2)
    frame = model.at((0.3, -0.5))
    assert frame.frobenius(alpha) < 1e-7
    assert frame.norm(alpha + 0.5) > 0.05
    members = model.distribution([(2, -1), (-2, 1)])
    assert divergence_from(model, alpha_mean(members, (1, 2), alpha)) < 1e-14


def test_a_linear_classifier_is_e_flat():
    inputs = np.random.default_rng(0).normal(size=(5, 3, 4))
    frame = CurvedModel(lambda w: np.tensordot(w, inputs, (-1, -1)), 4).at(np.full(4, 0.2))
    assert frame.frobenius(1) < 1e-9 < 0.1 < frame.frobenius(-1)


def test_a_split_is_orthogonal_and_its_normal_part_is_the_form():
    (model, w), u = wavy(5), np.array([0.3, -1, 0.5])
    frame = model.at(w)
    whole = frame.acceleration(u, -1)
    tangent, normal = frame.split(whole)
    second = (model.distribution(w + 1e-4 * u) + model.distribution(w - 1e-4 * u)) / frame.distribution - 2
    assert whole == pytest.approx(second / 1e-8, abs=1e-5)
    assert tangent + normal == pytest.approx(whole)
    assert frame.inner(normal, frame.velocity(np.eye(3))) == pytest.approx(0, abs=1e-12)
    assert normal == pytest.approx(u @ (u @ frame.form(-1)))
    assert tangent == pytest.approx(frame.velocity(u @ (u @ frame.connection(-1))))


@pytest.mark.parametrize("seed", range(12))
def test_the_norm_is_the_largest_bend_in_any_direction(seed):
    model, w = wavy(seed, dim=2 + seed % 2)
    frame = model.at(w)
    u = np.random.default_rng(0).normal(size=(20000, model.dim))
    u = u / np.linalg.norm(u, axis=-1, keepdims=True) @ frame.basis
    normal = frame.split(frame.acceleration(u)).normal
    largest = np.sqrt(frame.inner(normal, normal).max())
    assert largest - 1e-10 <= frame.norm() <= min(largest * 1.001, frame.frobenius())


def test_two_normal_directions_do_not_add_up():
    signs = np.array([[(-1) ** (i & j).bit_count() for j in range(8)] for i in (1, 2, 4, 7)])
    frame = CurvedModel(lambda w: np.concatenate([w, w**2 / 2], axis=-1) @ signs, 2).at((0, 0))
    assert (frame.norm(), frame.frobenius()) == pytest.approx((1, np.sqrt(2)))


@pytest.mark.parametrize("alpha", [1, -1])
def test_a_sub_model_splits_the_full_models_connection(alpha):
    full, w = wavy(6)
    part, v = SubModel(full, (1, 0, 1)), w[:2]
    own, around = part.at(v), full.at(part.embed(v))
    tangent, normal = part.inside(v, alpha)
    assert own.metric == pytest.approx(around.metric[::2, ::2])
    assert tangent + normal == pytest.approx(around.connection(alpha)[::2, ::2])
    assert tangent == pytest.approx(part.embed(own.connection(alpha)))
    assert normal @ around.metric[:, ::2] == pytest.approx(0, abs=1e-12)
    assert own.form(alpha) == pytest.approx(around.velocity(normal) + around.form(alpha)[::2, ::2])


def test_sub_models_nest():
    full, _ = wavy(7)
    inner = SubModel(SubModel(full, (1, 0, 1)), (0, 1))
    assert inner.distribution([0.4]) == pytest.approx(full.distribution((0, 0, 0.4)))


def test_exact_derivatives_agree_with_numerical_ones():
    model, w = TwoUnits(-1.7), np.array([0.4, -0.9])
    for exact, numerical in zip(model.jet(w), CurvedModel.jet(model, w), strict=True):
        assert exact == pytest.approx(numerical, abs=1e-9)


@pytest.mark.parametrize("shape", [(7,), (3, 3)])
def test_a_fit_leaves_the_target_at_a_right_angle(shape):
    model, _ = wavy(8, shape=shape)
    q = np.random.default_rng(8).dirichlet(np.full(shape[-1], 2), size=(4, *shape[:-1]))
    frame = model.at(fit(model, q))
    for u in np.eye(3):
        assert frame.inner(q / frame.distribution, frame.velocity(u)) == pytest.approx(0, abs=1e-10)


def test_a_fit_leaves_a_saddle():
    model, q = TwoUnits(4), (0.45, 0.05, 0.05, 0.45)
    assert model.kl(q, fit(model, q, starts=(0, 0))) < model.kl(q, (0, 0)) - 0.1


@pytest.mark.parametrize("kappa", [-0.5, 1])
def test_a_fit_with_the_bend_penalised_agrees_with_a_simplex_search(kappa):
    model, q = TwoUnits(kappa), (0.5, 0.25, 0.15, 0.1)

    def penalty(w):
        return 0.05 * model.at(w).norm()

    options = {"xatol": 1e-8, "fatol": 1e-15}
    found = minimize(lambda w: model.kl(q, w) + penalty(w), (0.3, 0.3), method="Nelder-Mead", options=options)
    assert penalised_fit(model, q, penalty, starts=(0.3, 0.3)) == pytest.approx(found.x, abs=1e-6)


@pytest.mark.parametrize(
    ("attempt", "words"),
    [
        (lambda: CurvedModel(np.ravel, 2), "leading axes"),
        (lambda: CurvedModel(np.sin, 2, [(1, 1), (1, 0)]), "two units"),
        (lambda: CurvedModel(np.sin, 2).at((0, 0)).norm(), "singular"),
        (lambda: CurvedModel(np.sin, 100).at(np.zeros(100)), "to 60"),
        (lambda: TwoUnits(1).at((0, 0, 0)), "2 numbers"),
        (lambda: fit(TwoUnits(1), (0.5, 0.5)), "shape"),
        (lambda: fit(TwoUnits(1), (1, 1, 1, -1)), "negative"),
        (lambda: SubModel(TwoUnits(1), (0, 0)), "at least one"),
    ],
)
def test_bad_input_is_refused(attempt, words):
    with pytest.raises(BadInput, match=words):
        attempt()
