from tests.support.samples import EACH_FAMILY, MORE_FAMILIES, TYPED_FAMILY, random_point

USUAL, TYPED, MORE = EACH_FAMILY, [TYPED_FAMILY], MORE_FAMILIES[-2:]
AWKWARD = [
    {"sites": [(-0.5, 1), (0.5, 2), (1, 0.8)], "kind": "e"},
    {"family": "categorical", "points": [(0.5, 0.5, 0), (0, 0.3, 0.7), (0.6, 0.1, 0.3)], "kind": "e"},
]


def random_params(seed, rng, family):
    points = [random_point(family, rng) for _ in range(20)]
    return {"family": family, "points": points, "clusters": 2 + seed % 4, "kind": "me"[seed % 2]}
