from tests.support.samples import EACH_FAMILY, MORE_FAMILIES, TYPED_FAMILY, random_point

USUAL, TYPED, MORE = EACH_FAMILY, [TYPED_FAMILY], MORE_FAMILIES
AWKWARD = [
    {"points": [(0, 1)]},
    {"points": [(-2, 1, 7), (-1, 2, 7), (2, 1, 8), (3, 0.5, 8)], "by": "2", "radius": 0.2},
    {"family": "categorical", "points": [(0.5, 0.5, 0), (0, 0.3, 0.7), (0.6, 0, 0.4)]},
]


def random_params(seed, rng, family):
    return {"family": family, "points": [random_point(family, rng) for _ in range(2 + seed % 5)]}
