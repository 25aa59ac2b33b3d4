"""The named potentials against mpmath, on seeded ordinary, nearby and extreme inputs."""

import mpmath as mp
import numpy as np
import pytest

from duallyflat import geometry
from tests.support import textbook
from tests.support.families import TAGS
from tests.support.textbook import error


def potential_inputs(psi, tag, rng):
    positive = psi.domain[0] == 0
    x, x0 = rng.uniform(0.1 if positive else -4, 4, 2)
    if tag == "extreme":
        x, x0 = 10 ** rng.uniform(-150, 150, 2) if positive else rng.uniform(-700, 700, 2)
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
