from tests.support.samples import EACH_FAMILY, MORE_FAMILIES, SATURATED, TYPED_FAMILY, random_point

USUAL, TYPED, MORE = EACH_FAMILY, [TYPED_FAMILY], MORE_FAMILIES
AWKWARD = [
    {"p": (0, 1), "q": (0, 3)},
    {"p": (0, 1), "q": (0.001, 1)},
    {"p": (-20, 0.5), "q": (20, 2)},
    {"family": "categorical", "p": SATURATED, "q": (0.98, 0.01, 0.01)},
]


def random_params(seed, rng, family):
    return {"family": family, "p": random_point(family, rng), "q": random_point(family, rng)}
