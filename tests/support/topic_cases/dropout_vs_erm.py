USUAL = [{}, {"kappa": -0.3, "samples": 20, "keep": 0.8, "signal": 0.55}]
AWKWARD = [
    {"keep": 1},
    {"kappa": 3, "samples": 1, "keep": 0.1, "signal": 0},
    {"kappa": -3, "signal": 1.5},
]
MORE = [{"samples": 40}, {"kappa": -1}, {"kappa": 0, "samples": 2}, {"kappa": 1e-9, "keep": 0.999999}]


def random_params(seed, rng, family):
    return {
        "kappa": rng.uniform(-3, 3),
        "samples": int(rng.integers(1, 25)),
        "keep": rng.uniform(0.1, 1),
        "signal": rng.uniform(0, 1.5),
    }
