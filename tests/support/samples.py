"""Families, potentials and points that the topics' cases are made from."""

import numpy as np

LOG_SUM_EXP = "log(1 + exp(x) + exp(y))"
FAMILIES = ["gaussian", "categorical", "gamma", "beta", LOG_SUM_EXP, "positive-measures"]
POTENTIALS = ["quadratic", "softplus", "neglog", "xlogx", "exp", "quartic"]
SATURATED = (1 - 3e-9, 1e-9, 2e-9)

EACH_FAMILY = [{"family": family} for family in FAMILIES]
TYPED_FAMILY = {"family": "x^2 + y^2 + x^4/4", "domain": "-1 < x < 2, y > -1"}
MORE_FAMILIES = [
    {"family": formula}
    for formula in (
        "-x^2/(4y) - log(-2y)/2",
        "-log(1 - x^2 - y^2)",
        "sqrt(1 + x^2 + y^2)",
        "exp(x) + y log(y)",
        "euclidean",
    )
]

TYPED_POTENTIAL = {"potential": "x*log(x) + x^2/2"}
MORE_POTENTIALS = [
    {"potential": formula}
    for formula in (
        *(name for name in POTENTIALS if name != "softplus"),
        *("bernoulli", "poisson", "exponential"),
        "1/(1 - 1/(x + 2))",
        "exp(x^2)/3",
        "sqrt(1 + x^2)",
        "-sqrt(1 - x^2)",
        "cosh(20x)",
        "x^2/1e6",
        "-log(x - 100)",
    )
]


def random_point(family, rng):
    if family == "categorical":
        return tuple(rng.dirichlet([1, 1, 1]))
    if family == LOG_SUM_EXP:
        return tuple(rng.uniform(-2.5, 2.5, 2))
    if family != "gaussian":
        return tuple(np.exp(rng.uniform(-0.3, 2.3, 2)))
    return rng.uniform(-4, 4), np.exp(rng.uniform(-1.5, 1.5))


def random_places(seed, rng):
    """A named potential, and two places in its domain."""
    name = POTENTIALS[seed % len(POTENTIALS)]
    return name, np.exp(rng.uniform(-2, 2, 2)) if "log" in name else rng.uniform(-3, 3, 2)
