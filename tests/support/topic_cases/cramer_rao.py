from tests.support.samples import SATURATED, random_point

_FAMILIES = ["gaussian", "categorical", "gamma", "beta"]
USUAL = [{"family": family} for family in _FAMILIES]
AWKWARD = [
    {"samples": 2},
    {"point": (1e4, 0.01), "samples": 1000, "experiments": 20},
    {"family": "categorical", "point": SATURATED},
    {"family": "beta", "point": (5, 0.3), "samples": 3, "experiments": 50},
]


def random_params(seed, rng, family):
    family = _FAMILIES[seed % len(_FAMILIES)]  # the others have no distributions to sample
    point, samples = random_point(family, rng), int(2 ** rng.uniform(1, 8))
    return {"family": family, "point": point, "samples": samples, "experiments": 100, "seed": seed}
