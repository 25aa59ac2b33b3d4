from tests.support.samples import EACH_FAMILY, MORE_FAMILIES, SATURATED, TYPED_FAMILY, random_point

USUAL, TYPED = EACH_FAMILY, [TYPED_FAMILY]
AWKWARD = [
    {"p": (1, 2), "q": (1, 2)},
    {"p": (1, 0.5), "q": (1, 3), "heading": 0, "angle": 90},
    {"family": "categorical", "p": SATURATED, "q": (1 - 1.1e-7, 1e-7, 1e-8)},
]
MORE = [
    *MORE_FAMILIES,
    {"angle": 0},
    {"family": "categorical", "p": (0.7, 0.3, 1e-50), "q": (0.3, 0.7, 2e-50), "heading": -90},
    {"p": (1e8, 1), "q": (1e8 + 3, 2)},
    {"p": (-4, 0.1), "q": (6, 10)},
    {"family": "gamma", "p": (0.4, 1), "q": (200, 30)},
    {"family": "categorical", "p": (0.98, 0.01, 0.01), "q": (0.01, 0.01, 0.98)},
]


def random_params(seed, rng, family):
    return {
        "family": family,
        "p": random_point(family, rng),
        "q": random_point(family, rng),
        "heading": rng.uniform(-180, 180),
        "angle": rng.uniform(20, 160),
    }
