from tests.support.samples import EACH_FAMILY, MORE_FAMILIES, SATURATED, TYPED_FAMILY, random_point

USUAL, TYPED, MORE = EACH_FAMILY, [TYPED_FAMILY], MORE_FAMILIES
AWKWARD = [
    {"family": "categorical", "point": (1 - 3e-6, 5e-37, 3e-6)},
    {"family": "beta", "point": (0.3, 0.2)},
    {"point": (1000, 0.01)},
    {"family": "categorical", "point": SATURATED},
]


def random_params(seed, rng, family):
    return {"family": family, "point": random_point(family, rng)}
