USUAL = [{}, {"kappa": -0.5, "alpha": -1}]
AWKWARD = [
    {"kappa": 0, "target": (0.25, 0.25, 0.25, 0.25)},
    {"kappa": 3, "target": (0.05, 0.7, 0.05, 0.2), "alpha": -10},
    {"target": (0.49, 0.01, 0.01, 0.49)},
]
MORE = [
    {"kappa": 0},
    {"kappa": 0, "alpha": -1},
    {"kappa": -3, "alpha": 10},
    {"kappa": 1e-9},
    {"target": (0.999997, 1e-6, 1e-6, 1e-6)},
    {"target": (1e-6, 1e-6, 0.499999, 0.499999)},
    {"target": (0.01, 0.09, 0.09, 0.81), "alpha": 3},
]


def random_params(seed, rng, family):
    target = 0.96 * rng.dirichlet([0.7] * 4) + 0.01
    return {"kappa": rng.uniform(-2, 2), "target": tuple(target), "alpha": rng.uniform(-3, 3)}
