USUAL = [{}, {"start": 0.55, "observed": 0.3, "steps": 20}]
AWKWARD = [
    {"start": 0.5, "observed": 0.5},
    {"steps": 1},
    {"start": 1e-6, "observed": 0.999, "steps": 2},
    {"start": 0.99, "observed": 1e-6},
]
MORE = [{"steps": 50}, {"start": 0.5}]


def random_params(seed, rng, family):
    return {"start": rng.uniform(), "steps": int(rng.integers(1, 15)), "observed": rng.uniform()}
