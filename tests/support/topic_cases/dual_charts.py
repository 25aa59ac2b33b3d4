from tests.support.samples import EACH_FAMILY, MORE_FAMILIES, SATURATED, TYPED_FAMILY, random_point

USUAL, TYPED = EACH_FAMILY[:3], [TYPED_FAMILY]
AWKWARD = [
    {"p": (0, 1), "q": (0, 1)},
    {"p": (10, 1), "q": (11, 1.2)},
    {"family": "categorical", "p": SATURATED, "q": (0.98, 0.01, 0.01)},
]
MORE = [*EACH_FAMILY[3:], *MORE_FAMILIES, {"p": (-3, 0.3), "q": (2, 3)}, {"p": (0, 1), "q": (1e-6, 1)}]


def random_params(seed, rng, family):
    return {"family": family, "p": random_point(family, rng), "q": random_point(family, rng)}
