"""Fits, samples and the Cramér–Rao bound."""

import mpmath as mp
import numpy as np
import pytest
from numpy.testing import assert_allclose

from duallyflat import geometry
from duallyflat.errors import BadInput
from duallyflat.geometry import Beta, Dirichlet, Gamma, Gaussian, MultivariateNormal, NoSolution
from tests.support import reference
from tests.support.families import FAMILIES, several

DISTRIBUTIONS = [name for name, family in FAMILIES.items() if isinstance(family, geometry.Distributions)]


def test_reference_fits():
    cases = reference.of("fit")
    assert len(cases) >= 2
    for case in cases:
        assert_allclose(geometry.family(case["family"]).fit(**case["args"]), case["expected"], 1e-13)


@pytest.mark.parametrize("name", DISTRIBUTIONS)
def test_the_estimate_of_eta_is_unbiased_and_meets_the_bound(name):
    family, rng, repeats, count = FAMILIES[name], np.random.default_rng(4), 2000, 25
    p = several(family, rng, 2)
    samples = family.sample(p, (repeats, count), rng)
    assert samples.shape == (2, repeats, count, *family.outcome)
    fits = family.fit(samples)
    assert_allclose(fits[1, 7], family.fit(samples[1, 7]), 1e-12, strict=True)
    errors = family.expectation(fits) - family.expectation(p)[:, None]
    bound = family.cramer_rao(p, count, "expectation")
    widths = np.sqrt(np.diagonal(bound, axis1=1, axis2=2))
    assert np.abs(errors.mean(axis=1) / widths).max() < 4 / np.sqrt(repeats)
    assert np.abs((errors.mT @ errors / repeats - bound) / widths[..., None] / widths[:, None]).max() < 0.13
    if "normal" not in name:
        assert_allclose(bound, family.charts["natural"].metric(p) / count, 1e-11)


def test_a_seed_repeats_its_samples_and_extreme_ones_can_be_fitted():
    for family, p in [(Gamma(), (1e-3, 1)), (Beta(), (1e-3, 1e-3)), (Dirichlet(4), [1e-3] * 4)]:
        samples = family.sample(p, 50, 3)
        assert (samples == family.sample(p, 50, np.random.default_rng(3))).all()
        assert family.fit(samples).min() < 0.1


@pytest.mark.parametrize("spread", [0.3, 1e-4, 1e-9])
def test_fits_keep_their_digits_when_the_samples_nearly_agree(spread):
    x = 0.3 * np.exp(spread * np.random.default_rng(0).normal(size=9))
    with mp.workdps(80):
        exact = [mp.mpf(each) for each in x]
        mean, log, log_rest = (sum(map(f, exact)) / 9 for f in (mp.mpf, mp.log, lambda v: mp.log(1 - v)))
        variance = sum((v - mean) ** 2 for v in exact) / 9
        assert_allclose(Gaussian().fit(x), [float(mean), float(mp.sqrt(variance))], 1e-14)
        assert_allclose(MultivariateNormal(1).fit(x[:, None]), [float(mean), float(variance)], 1e-14)
        shape = mp.findroot(lambda k: mp.log(k / mean) - mp.digamma(k) + log, mean**2 / variance)
        assert_allclose(Gamma().fit(x), [float(shape), float(shape / mean)], 1e-13)
        root = mp.findroot(
            lambda a, b: (
                mp.digamma(a) - mp.digamma(a + b) - log,
                mp.digamma(b) - mp.digamma(a + b) - log_rest,
            ),
            [share * mean * (1 - mean) / variance for share in (mean, 1 - mean)],
        )
        assert_allclose(Beta().fit(x), [float(each) for each in root], 1e-12)


@pytest.mark.parametrize("n", [2, 3, 40])
def test_dirichlet_fits_match_the_mean_logarithms_for_any_concentrations(n):
    family, rng = Dirichlet(n), np.random.default_rng(n)
    samples = family.sample(10 ** rng.uniform(-1.5, 5, (100, n)), 6, rng)
    assert_allclose(family.expectation(family.fit(samples)), np.log(samples).mean(axis=1), 1e-11, 1e-14)


def test_a_maximum_on_the_edge_has_its_zeros():
    assert FAMILIES["categorical"].fit([2, 0, 2, 2]).tolist() == [0.25, 0, 0.75]
    assert FAMILIES["bernoulli"].fit([[True, True], [False, False]]).tolist() == [[1], [0]]
    assert FAMILIES["poisson"].fit([0, 0]).tolist() == [0]


@pytest.mark.parametrize(
    ("name", "samples"),
    [
        *((name, [0.1] * 7) for name in ("gaussian", "gamma", "beta")),
        ("exponential", [0, 0]),
        ("dirichlet", [(0.1, 0.2, 0.7)] * 3),
        ("multivariate-normal", [(0.1, 0.2), (0.7, 1.3)]),
        ("multivariate-normal", np.outer([0.1, 0.7, 1.9, 3], [1, 1 / 3])),
    ],
)
def test_samples_with_no_maximum_are_refused(name, samples):
    with pytest.raises(NoSolution, match="no maximum"):
        FAMILIES[name].fit(samples)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Gaussian().fit([[1, 2], [3, 3]]), "in data set 1 are too alike"),
        (lambda: Gaussian().fit([]), "give a list of finite numbers"),
        (lambda: Gaussian().fit([1, np.nan]), "nan is not an outcome"),
        (lambda: Gaussian().fit(["a"]), "not an array of samples"),
        (lambda: Gaussian().fit([1e200, 0]), "rescale"),
        (lambda: Gamma().fit([1, 0]), "0 is not an outcome"),
        (lambda: FAMILIES["categorical"].fit([0, 3]), "whole numbers from 0 to 2"),
        (lambda: FAMILIES["poisson"].fit([1.5]), "whole numbers"),
        (lambda: Dirichlet(3).fit([(0.5, 0.5, 0.5)]), "sum to 1"),
        (lambda: MultivariateNormal(2).fit([1, 2, 3]), "rows of 2"),
        (lambda: FAMILIES["euclidean"].fit([1, 2]), "has no samples"),
        (lambda: FAMILIES["typed-1"].sample([1], 3), "has no samples"),
        (lambda: Gaussian().sample((0, -1), 3), "outside the gaussian family"),
        (lambda: Gaussian().sample((0, 1), 2.5), "whole number"),
        (lambda: Gaussian().sample((0, 1), (10**6, 10**6)), "to 100000000"),
        (lambda: Gaussian().sample((0, 1), 3, "x"), "not a seed"),
        (lambda: Gaussian().cramer_rao((0, 1), 3, "natrual"), "did you mean 'natural'"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(BadInput, match=message):
        call()
