"""The Dirichlet family against mpmath and SciPy. The identities of every family are tested with the rest."""

import mpmath as mp
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from duallyflat.errors import BadInput
from duallyflat.geometry import Dirichlet
from tests.support.families import TAGS


def potential(a):
    return sum(map(mp.loggamma, a)) - mp.loggamma(sum(a))


@pytest.mark.parametrize("tag", TAGS)
def test_the_potentials_and_the_divergence_keep_their_digits(tag):
    family, rng = Dirichlet(4), np.random.default_rng(0)
    for _ in range(8):
        p, q = 10 ** rng.uniform(*((-3, 5) if tag == "extreme" else (-0.5, 1)), (2, 4))
        q = p + 1e-10 * (q - p) if tag == "nearby" else q
        with mp.workdps(60):
            a, b = mp.matrix(p), mp.matrix(q)
            eta = [mp.digamma(each) - mp.digamma(sum(a)) for each in a]
            exact = [
                potential(a),
                mp.fdot(eta, a - 1) - potential(a),
                potential(b) - potential(a) - mp.fdot(eta, b - a),
            ]
        got = [family.potential(p), family.dual_potential(p), family.kl(p, q), *family.expectation(p)]
        assert_allclose(got, np.array(exact + eta, dtype=float), 1e-11)
        assert_allclose(family.from_expectation(family.expectation(p)), p, 1e-8)


def test_the_density_and_the_entropy_are_scipys():
    a, x = (0.7, 2, 5), (0.2, 0.3, 0.5)
    assert_allclose(Dirichlet(3).density(a, [x, (-0.1, 0.6, 0.5)]), [stats.dirichlet(a).pdf(x), 0])
    assert_allclose(Dirichlet(3).dual_potential(a), -stats.dirichlet(a).entropy())


def test_many_outcomes_have_all_but_the_fisher_rao_geometry():
    family, p = Dirichlet(200), np.linspace(0.5, 9, 200)
    assert_allclose(family.from_expectation(family.expectation(p)), p, 1e-11)
    with pytest.raises(BadInput, match="at most 20 outcomes"):
        family.distance(p, p[::-1])
