import numpy as np

USUAL = [
    {},
    {"mean_p": (0, 0), "mean_q": (0, 0)},
    {"mean_p": (0, 3), "mean_q": (0, -3), "cov_q": (0.7, 0.5, 0.8)},
]
AWKWARD = [
    {"mean_q": (-2, 0), "cov_q": (0.7, 0.5, 0.8)},
    {"mean_q": (200, 0)},
    {"cov_p": (1, 0.999, 1), "cov_q": (100, 0, 0.01)},
]


def random_params(seed, rng, family):
    def covariance():
        x, y = np.exp(rng.uniform(-1.2, 1.2, 2))
        return x * x, rng.uniform(-0.95, 0.95) * x * y, y * y

    mean_p, mean_q = map(tuple, rng.uniform(-4, 4, (2, 2)))
    return {"mean_p": mean_p, "cov_p": covariance(), "mean_q": mean_q, "cov_q": covariance()}
