import numpy as np
import pytest

from duallyflat import BadInput
from duallyflat.geometry import Beta, Categorical, Euclidean, Experiments, Gaussian, Poisson


def test_more_samples_keep_the_earlier_ones_in_any_order_of_asking():
    first, second = (Experiments(Beta(), (2, 3), 5, seed=1) for _ in range(2))
    assert np.array_equal(first.samples(10), second.samples(200)[:, :10])
    assert np.array_equal(first.samples(200), second.samples(200))


def test_estimates_are_the_moments_of_their_samples():
    runs = Experiments(Gaussian(), (1, 2), 50)
    x, found = runs.samples(8), runs.estimates(8)
    assert found.points == pytest.approx(np.column_stack([x.mean(axis=1), x.std(axis=1)]))
    assert found.covariance("expectation") == pytest.approx(np.cov(x.mean(axis=1), (x * x).mean(axis=1)))
    assert runs.estimates(8.25).points == pytest.approx(0.75 * found.points + 0.25 * runs.estimates(9).points)


@pytest.mark.parametrize(
    "family, point", [(Gaussian(), (1, 2)), (Poisson(), 0.5), (Categorical(4), [0.25] * 4)]
)
def test_the_error_in_eta_is_the_bound_even_for_three_samples(family, point):
    found = Experiments(family, point, 8000).estimates(3)
    assert found.error("expectation") == pytest.approx(found.least_error, rel=0.04)
    assert found.error("natural") > 2 * found.least_error


def test_experiments_with_no_estimate_count_as_outside():
    found = Experiments(Gaussian(), (0, 1), 10).estimates(1)
    assert (found.missing, found.inside(0.95, "natural"), found.error("ordinary")) == (10, 0, np.inf)


def test_bad_input():
    with pytest.raises(BadInput, match="has no samples"):
        Experiments(Euclidean(2), (0, 0), 10)
    with pytest.raises(BadInput, match="samples"):
        Experiments(Gaussian(), (0, 1), 1000).estimates(10**6)
