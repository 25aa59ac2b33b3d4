"""Solved Fisher–Rao geodesics against SciPy's boundary-value solver, which shares no code with ours."""

import numpy as np
import pytest
from scipy.integrate import solve_bvp
from scipy.special import polygamma

from duallyflat.geometry import Beta


def beta_by_scipy(p, q):
    def acceleration(t, state):
        a, b, da, db = state
        shared, change = polygamma(1, a + b), polygamma(2, a + b) * (da + db) ** 2
        metric = np.array([[polygamma(1, a) - shared, -shared], [-shared, polygamma(1, b) - shared]])
        pull = np.array([polygamma(2, a) * da**2 - change, polygamma(2, b) * db**2 - change]) / 2
        return np.vstack([da, db, -np.linalg.solve(metric.T, pull.T[..., None])[..., 0].T])

    t = np.linspace(0, 1, 30)
    guess = p[:, None] * (q / p)[:, None] ** t
    start = np.vstack([guess, guess * np.log(q / p)[:, None]])
    solution = solve_bvp(
        acceleration, lambda s, e: np.r_[s[:2] - p, e[:2] - q], t, start, tol=1e-8, max_nodes=20000
    )
    assert solution.success
    return lambda t: solution.sol(t)[:2].T


@pytest.mark.parametrize("seed", range(4))
def test_beta_geodesics_agree(seed):
    p, q = np.random.default_rng(seed).uniform(1, 8, (2, 2))
    t = np.linspace(0, 1, 9)
    assert Beta().geodesic(p, q, t, kind="fisher-rao") == pytest.approx(beta_by_scipy(p, q)(t), rel=1e-8)
