from tests.support.samples import EACH_FAMILY, MORE_FAMILIES, SATURATED, TYPED_FAMILY, random_point

USUAL, TYPED, MORE = EACH_FAMILY, [TYPED_FAMILY], MORE_FAMILIES
AWKWARD = [
    {"p": (0, 1), "q": (0, 1)},
    {"p": (0, 1), "q": (0, 3), "tilt": -40, "leg": 0.5},
    {"leg": 0},
    {"family": "categorical", "p": SATURATED, "q": (0.98, 0.01, 0.01)},
]


def random_params(seed, rng, family):
    # No e-geodesic this short leaves any of the families from these points.
    longest = 0.65 if family in ("gaussian", "categorical") else 0.5
    return {
        "family": family,
        "p": random_point(family, rng),
        "q": random_point(family, rng),
        "leg": rng.choice([-1, 1]) * rng.uniform(0.3, longest),
        "tilt": rng.choice([0, rng.uniform(-50, 50)]),
    }
