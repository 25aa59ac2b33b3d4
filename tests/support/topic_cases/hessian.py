USUAL = [{}, {"matrix": (1, 2, -1)}]
AWKWARD = [{"matrix": matrix} for matrix in ((1, 1, 1), (1, 0, 1), (0, 0, 0), (-3, 1, -2))]
MORE = [
    {"matrix": matrix}
    for matrix in ((1, 0, 1e-9), (1e12, 3e11, 2e11), (2e-12, 0, -1e-12), (0, 0, -1), (24, 0, 1), (0, 1, 0))
]


def random_params(seed, rng, family):
    return {"matrix": tuple(rng.uniform((-1, -2, -1), (4, 2, 4)) * 10.0 ** rng.integers(-2, 3))}
