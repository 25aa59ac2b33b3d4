from tests.support.samples import MORE_POTENTIALS, TYPED_POTENTIAL, random_places

USUAL, TYPED, MORE = [{"potential": "softplus"}], [TYPED_POTENTIAL], MORE_POTENTIALS
AWKWARD = [
    {"potential": "exponential", "theta": -1e-3},
    {"potential": "quartic", "theta": 0},
    {"theta": 40},
    {"potential": "neglog", "theta": 1e-3},
]


def random_params(seed, rng, family):
    name, (theta, _) = random_places(seed, rng)
    return {"potential": name, "theta": theta}
