from tests.support.samples import EACH_FAMILY, MORE_FAMILIES, SATURATED, TYPED_FAMILY, random_point

USUAL, TYPED, MORE = EACH_FAMILY, [TYPED_FAMILY], MORE_FAMILIES
AWKWARD = [
    {"family": "gamma", "p": (0.4, 1), "q": (200, 30)},
    {"p": (1, 2), "q": (1, 2)},
    {"p": (1, 0.5), "q": (1, 3)},
    {"p": (-4, 0.001), "q": (6, 10)},
    {"p": (1e8, 1), "q": (1e8 + 3, 2)},
    {"family": "categorical", "p": SATURATED, "q": SATURATED[::-1]},
    {"family": "categorical", "p": SATURATED, "q": (1 - 1.1e-7, 1e-7, 1e-8)},
    {"family": "categorical", "p": (0.333, 0.333, 0.333), "q": (0.333, 0.333, 0.333)},
]


def random_params(seed, rng, family):
    return {"family": family, "p": random_point(family, rng), "q": random_point(family, rng)}
