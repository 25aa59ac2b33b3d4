USUAL = [{}, {"weights": (1, 2, 1), "means": (-1.5, 0, 2), "widths": (0.8, 1, 0.7)}]
AWKWARD = [
    {"weights": (1,), "means": (3,), "widths": (2,)},
    {"weights": (1, 1), "means": (-20, 20), "widths": (0.5, 0.5)},
    {"weights": (1, 1, 0), "means": (0, 0, 50), "widths": (0.01, 3, 1)},
]
MORE = [{"means": (1e6, 1e6 + 5)}, {"weights": (1e-6, 1)}]


def random_params(seed, rng, family):
    count = rng.integers(1, 4)
    return {
        "weights": rng.uniform(0.1, 1, count),
        "means": rng.uniform(-4, 4, count),
        "widths": rng.uniform(0.2, 1.5, count),
    }
