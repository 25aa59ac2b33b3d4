from tests.support.samples import random_point

USUAL = [{}, {"p": (2, 0.5), "q": (1, 1.5)}]
AWKWARD = [
    {"p": (1, 2), "q": (1, 2)},
    {"q": (0, 0.2)},
    {"p": (-4, 0.001), "q": (6, 10)},
    {"p": (1e8, 1), "q": (1e8 + 3, 1)},
]
MORE = [{"q": (1e-7, 1)}, {"q": (300, 1)}, {"p": (0, 1e-9), "q": (0, 1e9)}, {"q": (0, 1 + 1e-9)}]


def random_params(seed, rng, family):
    return {"p": random_point("gaussian", rng), "q": random_point("gaussian", rng)}
