import numpy as np

from tests.support.samples import (
    EACH_FAMILY,
    LOG_SUM_EXP,
    MORE_FAMILIES,
    SATURATED,
    TYPED_FAMILY,
    random_point,
)

USUAL, TYPED = EACH_FAMILY, [TYPED_FAMILY]
AWKWARD = [
    {"point": (0, 1), "step": (4, -0.5)},
    {"family": "categorical", "point": SATURATED},
    {"point": (1e8, 1), "step": (0, 1e-5)},
]
MORE = [
    *MORE_FAMILIES,
    {"family": "categorical", "point": (0.5, 0.499, 0.001)},
    {"family": "categorical", "step": (-0.6, 0.1, 0.5)},
    {"family": "gamma", "point": (200, 30)},
    {"family": "beta", "point": (0.3, 0.2)},
    {"family": "x^4 + y^4", "point": (1, 0.5)},
]


def random_params(seed, rng, family):
    point = np.array(random_point(family, rng))
    if family == "categorical":
        step = rng.uniform(0.05, 0.5) * (rng.dirichlet([1, 1, 1]) - point)
    else:
        step = rng.uniform(-0.5, 0.5, 2) * {"gaussian": point[1], LOG_SUM_EXP: 2}.get(family, point)
    return {"family": family, "point": tuple(point), "step": tuple(step)}
