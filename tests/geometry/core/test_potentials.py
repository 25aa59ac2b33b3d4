"""The named potentials against mpmath, on seeded ordinary, nearby and extreme inputs."""

import mpmath as mp
import numpy as np
import pytest

from duallyflat import geometry
from tests.support import textbook
from tests.support.families import TAGS
from tests.support.textbook import error


def potential_inputs(psi, tag, rng):
    positive = 0 in psi.domain
    x, x0 = rng.uniform(0.1 if positive else -4, 4, 2)
    if tag == "extreme":
        x, x0 = 10 ** rng.uniform(-150, 150, 2) if positive else rng.uniform(-700, 700, 2)
    if psi.domain[1] == 0:
        x, x0 = -x, -x0
    near = tag == "nearby" or (tag == "extreme" and rng.random() < 0.5)
    return (x0 * (1 + rng.normal() * 10 ** -rng.uniform(2, 12)) if near else x), x0


@pytest.mark.parametrize("tag", TAGS)
@pytest.mark.parametrize("name", geometry.POTENTIALS)
def test_named_potentials(name, tag):
    psi, (value, slope), rng = geometry.potential(name), textbook.POTENTIALS[name], np.random.default_rng(0)
    with mp.workdps(700):
        for _ in range(40):
            x, x0 = potential_inputs(psi, tag, rng)
            a, b, h = mp.mpf(x), mp.mpf(x0), mp.mpf(10) ** -200
            assert error(psi.value(x0), value(b)) < 1e-13
            assert error(psi.slope(x0), slope(b)) < 1e-13
            assert error(psi.curvature(x0), (slope(b + h) - slope(b)) / h) < 1e-13
            assert error(psi.bregman(x, x0), value(a) - value(b) - slope(b) * (a - b)) < 1e-12
            assert error(psi.dual_at(x0), b * slope(b) - value(b)) < 1e-12
            if tag == "ordinary":
                assert error(psi.legendre(psi.slope(x0)), b * slope(b) - value(b)) < 1e-12


@pytest.mark.parametrize("name", ["bernoulli", "poisson", "exponential"])
def test_the_gap_of_a_familys_potential_is_its_kl_divergence(name):
    psi, family, p, q = geometry.potential(name), geometry.family(name), [0.3], [0.8]
    (base,), (probe,) = family.natural([p, q])
    got = psi.value(base), psi.slope(base), psi.bregman(probe, base)
    assert got == pytest.approx((family.potential(p), *family.expectation(p), family.kl(p, q)), rel=1e-14)
