USUAL = [{}, {"hidden": 4, "keep": 0.8, "seed": 3, "input": (-1, 0.5)}]
AWKWARD = [
    {"hidden": 1, "keep": 0.1, "noise": 2, "penalty": 0},
    {"hidden": 3, "keep": 1, "noise": 0, "input": (3, -3), "penalty": 10},
]
MORE = [{"hidden": 12, "keep": 0.3}, {"noise": 0.4}, {"keep": 0.1, "noise": 0}, {"keep": 0.99, "seed": 10**9}]


def random_params(seed, rng, family):
    return {
        "hidden": int(rng.integers(2, 6)),
        "keep": rng.uniform(0.2, 0.95),
        "seed": seed,
        "input": rng.uniform(-2, 2, 2),
        "noise": rng.uniform(0.2, 1),
    }
