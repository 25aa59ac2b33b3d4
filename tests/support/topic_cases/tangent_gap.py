from tests.support.samples import MORE_POTENTIALS, TYPED_POTENTIAL, random_places

USUAL, TYPED, MORE = [{"potential": "softplus"}], [TYPED_POTENTIAL], MORE_POTENTIALS
AWKWARD = [
    {"potential": "exponential", "base": -50, "probe": -1e-3},
    {"potential": "quartic", "base": 0, "probe": 1},
    {"base": 1, "probe": 1},
    {"potential": "neglog", "base": 1e-4, "probe": 50},
    {"base": 60, "probe": 80},
]


def random_params(seed, rng, family):
    name, (base, probe) = random_places(seed, rng)
    return {"potential": name, "base": base, "probe": probe}
