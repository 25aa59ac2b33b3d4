"""Parameters to try: each topic's defaults, awkward but valid cases, and seeded random ones."""

import numpy as np
import pytest

from duallyflat.diagrams.catalog import entries

TOPICS = list(entries())
LOG_SUM_EXP = "log(1 + exp(x) + exp(y))"
FAMILIES = ["gaussian", "categorical", "gamma", "beta", LOG_SUM_EXP, "positive-measures"]
POTENTIALS = ["quadratic", "softplus", "neglog", "xlogx", "exp", "quartic"]
WITH_FAMILY = ["chart-bending", "three-geodesics", "pythagoras"]
WITH_POTENTIAL = ["tangent-gap", "legendre-intercept"]

SATURATED = (1 - 3e-9, 1e-9, 2e-9)

DEFAULTS = [(topic, {"family": family}) for topic in WITH_FAMILY for family in FAMILIES] + [
    (topic, {"potential": "softplus"}) for topic in WITH_POTENTIAL
]
OTHER_POTENTIALS = [
    (topic, {"potential": name}) for topic in WITH_POTENTIAL for name in POTENTIALS if name != "softplus"
]
TYPED = [
    *((topic, {"potential": "x*log(x) + x^2/2"}) for topic in WITH_POTENTIAL),
    *((topic, {"family": "x^2 + y^2 + x^4/4", "domain": "-1 < x < 2, y > -1"}) for topic in WITH_FAMILY),
]
FORMULAS = [
    "1/(1 - 1/(x + 2))",
    "exp(x^2)/3",
    "sqrt(1 + x^2)",
    "-sqrt(1 - x^2)",
    "cosh(20x)",
    "x^2/1e6",
    "-log(x - 100)",
]
SURFACES = [
    "-x^2/(4y) - log(-2y)/2",
    "-log(1 - x^2 - y^2)",
    "sqrt(1 + x^2 + y^2)",
    "exp(x) + y log(y)",
    "euclidean",
]
MORE_TYPED = [(topic, {"potential": formula}) for topic in WITH_POTENTIAL for formula in FORMULAS] + [
    (topic, {"family": formula}) for topic in WITH_FAMILY for formula in SURFACES
]
AWKWARD = [
    ("chart-bending", {"family": "categorical", "point": (1 - 3e-6, 5e-37, 3e-6)}),
    ("chart-bending", {"family": "beta", "point": (0.3, 0.2)}),
    ("three-geodesics", {"family": "gamma", "p": (0.4, 1), "q": (200, 30)}),
    ("chart-bending", {"point": (1000, 0.01)}),
    ("chart-bending", {"family": "categorical", "point": SATURATED}),
    ("tangent-gap", {"potential": "quartic", "base": 0, "probe": 1}),
    ("tangent-gap", {"base": 1, "probe": 1}),
    ("tangent-gap", {"potential": "neglog", "base": 1e-4, "probe": 50}),
    ("tangent-gap", {"base": 60, "probe": 80}),
    ("legendre-intercept", {"potential": "quartic", "theta": 0}),
    ("legendre-intercept", {"theta": 40}),
    ("legendre-intercept", {"potential": "neglog", "theta": 1e-3}),
    ("three-geodesics", {"p": (1, 2), "q": (1, 2)}),
    ("three-geodesics", {"p": (1, 0.5), "q": (1, 3)}),
    ("three-geodesics", {"p": (-4, 0.001), "q": (6, 10)}),
    ("three-geodesics", {"p": (1e8, 1), "q": (1e8 + 3, 2)}),
    ("three-geodesics", {"family": "categorical", "p": SATURATED, "q": SATURATED[::-1]}),
    ("three-geodesics", {"family": "categorical", "p": SATURATED, "q": (1 - 1.1e-7, 1e-7, 1e-8)}),
    ("three-geodesics", {"family": "categorical", "p": (0.333, 0.333, 0.333), "q": (0.333, 0.333, 0.333)}),
    ("pythagoras", {"p": (0, 1), "q": (0, 1)}),
    ("pythagoras", {"p": (0, 1), "q": (0, 3), "tilt": -40, "leg": 0.5}),
    ("pythagoras", {"leg": 0}),
    ("pythagoras", {"family": "categorical", "p": SATURATED, "q": (0.98, 0.01, 0.01)}),
]


def random_point(family, rng):
    if family == "categorical":
        return tuple(rng.dirichlet([1, 1, 1]))
    if family == LOG_SUM_EXP:
        return tuple(rng.uniform(-2.5, 2.5, 2))
    if family != "gaussian":
        return tuple(np.exp(rng.uniform(-0.3, 2.3, 2)))
    return rng.uniform(-4, 4), np.exp(rng.uniform(-1.5, 1.5))


def random_params(topic, seed, families):
    rng = np.random.default_rng([seed, TOPICS.index(topic)])
    if topic in WITH_POTENTIAL:
        name = POTENTIALS[seed % len(POTENTIALS)]
        x = np.exp(rng.uniform(-2, 2, 2)) if "log" in name else rng.uniform(-3, 3, 2)
        return {"potential": name} | (
            {"base": x[0], "probe": x[1]} if topic == "tangent-gap" else {"theta": x[0]}
        )
    family = families[seed % len(families)]
    if topic == "chart-bending":
        return {"family": family, "point": random_point(family, rng)}
    params = {"family": family, "p": random_point(family, rng), "q": random_point(family, rng)}
    if topic == "pythagoras":
        # No e-geodesic this short leaves any of the families from these points.
        params |= {
            "leg": rng.choice([-1, 1])
            * rng.uniform(0.3, 0.65 if family in ("gaussian", "categorical") else 0.5),
            "tilt": rng.choice([0, rng.uniform(-50, 50)]),
        }
    return params


def randoms(seeds, topics=TOPICS, families=FAMILIES):
    return [(topic, random_params(topic, seed, families)) for topic in topics for seed in seeds]


def each(quick, slow=()):
    """Parametrise a test by topic and parameters; the slow ones are left to `make test-all`."""
    cases = [pytest.param(*case) for case in quick] + [
        pytest.param(*case, marks=pytest.mark.slow) for case in slow
    ]
    return pytest.mark.parametrize(("topic", "params"), cases, ids=_name)


def _name(value):
    if isinstance(value, str):
        return value
    return ";".join(
        item if isinstance(item, str) else ",".join(f"{x:.3g}" for x in np.ravel(item))
        for item in value.values()
    )
