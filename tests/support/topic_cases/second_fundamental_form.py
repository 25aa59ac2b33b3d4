USUAL = [{}, {"kappa": -0.5, "point": (0.4, 0.3), "penalty": 0.02}]
AWKWARD = [{"kappa": 0, "penalty": 0}, {"kappa": 3, "point": (1, 1), "penalty": 1}]
MORE = [
    {"kappa": -3},
    {"kappa": -3, "point": (1, 1)},
    {"kappa": 1e-9, "point": (-1, 0), "penalty": 1e-12},
    {"point": (0.7, 0.7), "penalty": 0.1153},
]


def random_params(seed, rng, family):
    point = tuple(rng.uniform(-0.8, 0.8, 2))
    return {"kappa": rng.uniform(-2, 2), "penalty": rng.uniform(0, 0.2), "point": point}
