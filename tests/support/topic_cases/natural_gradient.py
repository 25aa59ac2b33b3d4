from tests.support.samples import EACH_FAMILY, MORE_FAMILIES, SATURATED, TYPED_FAMILY, random_point

USUAL, TYPED, MORE = EACH_FAMILY, [TYPED_FAMILY], MORE_FAMILIES[-2:]
AWKWARD = [
    {"loss": "reverse", "rate": 1, "steps": 20},
    {"loss": "(x - 1)^2/2 + (y - x^2/2 - a)^2", "a": 0.6, "steps": 40},
    {"loss": "x - y^2", "rate": 0.3, "steps": 30},
    {"start": (0, 1), "target": (0, 3), "steps": 1},
    {"family": "categorical", "start": SATURATED, "steps": 40},
]


def random_params(seed, rng, family):
    start, target = random_point(family, rng), random_point(family, rng)
    return {
        "family": family,
        "start": start,
        "target": target,
        "loss": ("forward", "reverse")[seed % 2],
        "steps": 30,
    }
