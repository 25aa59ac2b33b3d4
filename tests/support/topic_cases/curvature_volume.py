USUAL = [{}, {"radius": 0.5}]
AWKWARD = [{"radius": 0.01}, {"radius": 1.23}]
MORE = [{"radius": 0.1}, {"radius": 0.615}]


def random_params(seed, rng, family):
    return {"radius": rng.uniform(0.01, 1.23)}
