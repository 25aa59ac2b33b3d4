from tests.support.samples import random_point

USUAL = [{}, {"p": (1.5, 1.5), "q": (0, 1)}]
AWKWARD = [
    {"p": (1, 2), "q": (1, 2)},
    {"p": (1, 0.5), "q": (1, 3)},
    {"p": (-4, 0.001), "q": (6, 10)},
    {"p": (1e8, 1), "q": (1e8 + 3, 1)},
    {"p": (0, 1), "q": (0.01, 1.002)},
]
MORE = [
    {"p": (0, 1), "q": (1e-7, 1)},
    {"p": (0, 1), "q": (1e-9, 2)},
    {"p": (0, 1), "q": (3000, 1)},
    {"p": (0, 1e9), "q": (0, 1e-9)},
]


def random_params(seed, rng, family):
    return {"p": random_point("gaussian", rng), "q": random_point("gaussian", rng)}
