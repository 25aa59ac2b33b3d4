import numpy as np

from tests.support.samples import SATURATED

USUAL = [{}, {"members": "0.9,0.08,0.02; 0.03,0.12,0.85; 0.2,0.77,0.03", "weights": (1, 2, 3), "alpha": 1}]
AWKWARD = [
    {"members": [(0.2, 0.3, 0.5)] * 2},
    {"members": [SATURATED, (0.999, 0.0009, 0.0001)], "alpha": 3},
    {"members": [(1, 1e-40, 1e-20), (1e-30, 1, 1e-45), (0.3, 0.3, 0.4)], "weights": (1, 1, 0), "alpha": -10},
    {"members": np.random.default_rng(0).dirichlet(np.ones(10), 12), "alpha": 10},
]
_NAMES = ("golden retriever puppy", "Yorkshire terrier", "something else again")
AWKWARD += [{"members": dict(zip(_NAMES, np.transpose([(0.8, 0.1, 0.1), (0.1, 0.3, 0.6)]), strict=True))}]
MORE = [{"members": np.random.default_rng(0).dirichlet([5, 3, 2], 256), "alpha": -1}]
MORE += [{"members": [(0.8, 0.1, 0.1), (0.5, 0.5, 0), (0.1, 0.2, 0.7)], "alpha": alpha} for alpha in (0, 2)]


def random_params(seed, rng, family):
    count = rng.integers(2, 7)
    return {
        "members": rng.dirichlet(np.ones(rng.choice([3, 3, 5])), count),
        "weights": rng.uniform(0.1, 2, count),
        "alpha": rng.uniform(-3, 5),
    }
