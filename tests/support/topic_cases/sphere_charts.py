USUAL = [{}, {"latitude": -42, "longitude": 75}]
AWKWARD = [{"latitude": 90}, {"latitude": 0, "longitude": 180}, {"latitude": -75, "longitude": 0}]
MORE = [{"latitude": -90, "longitude": 360}, {"latitude": 60, "longitude": -180}, {"latitude": 89.9999}]


def random_params(seed, rng, family):
    return {"latitude": rng.uniform(-90, 90), "longitude": rng.uniform(-180, 180)}
