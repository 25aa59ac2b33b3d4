"""Every kind of family, and seeded points of each."""

import numpy as np

from duallyflat import geometry

TAGS = ["ordinary", "nearby", "extreme"]
TYPED_GAUSSIAN = "-x^2/(4y) - log(-y)/2"
# The named potentials, typed out.
FORMULAS = {
    "quadratic": "x^2/2",
    "softplus": "log(1 + exp(x))",
    "neglog": "-log(x)",
    "xlogx": "x*log(x)",
    "exp": "exp(x)",
    "quartic": "x^4",
}
FAMILIES = {
    **geometry.FAMILIES,
    "categorical-5": geometry.Categorical(5),
    "normal-3": geometry.MultivariateNormal(3),
    "matrices-3": geometry.PositiveDefinite(3),
    "typed-1": geometry.family("x*log(x) + x^2/2"),
    "typed-2": geometry.family(TYPED_GAUSSIAN),
    "function": geometry.family(lambda x, y: np.log(1 + np.exp(x) + np.exp(y))),
}


def covariance(rng, d):
    root = rng.normal(size=(d, d))
    return (root @ root.T / d + np.eye(d) / 2).ravel()


def ordinary(family, rng):
    match family.name:
        case "gaussian":
            return np.array([rng.uniform(-3, 3), rng.uniform(0.4, 3)])
        case "categorical":
            return rng.dirichlet(np.full(family.size, 2))
        case "bernoulli":
            return rng.uniform(0.02, 0.98, 1)
        case "multivariate-normal":
            return np.append(rng.normal(size=family.d), covariance(rng, family.d))
        case "positive-definite":
            return covariance(rng, family.d)
        case name if name == TYPED_GAUSSIAN:
            return np.array([rng.uniform(-1, 1), rng.uniform(-2, -0.3)])
        case "euclidean" | "<lambda>":
            return rng.uniform(-2, 2, family.size)
    return rng.uniform(0.4, 6, family.size)


def several(family, rng, *shape):
    return np.reshape([ordinary(family, rng) for _ in range(np.prod(shape))], (*shape, family.size))


def extreme(family, rng, count):
    match family.name:
        case "gaussian" if rng.random() < 0.5:
            return several(family, rng, count) + np.array([1e8, 0])
        case "gaussian":
            return several(family, rng, count) * 10 ** (rng.uniform(-8, 8, (count, 1)) * [0, 1])
        case "categorical":
            points = 10 ** -rng.uniform(17, rng.choice([30, 300]), (count, family.size))
            points[np.arange(count), rng.integers(family.size, size=count)] = 1
            return points
        case "bernoulli":
            return np.where(
                rng.random((count, 1)) < 0.7,
                10 ** -rng.uniform(1, 300, (count, 1)),
                1 - 10 ** -rng.uniform(1, 15, (count, 1)),
            )
        case "beta":
            return 10 ** rng.uniform(-3, 4, (count, 2))
        case "multivariate-normal":
            points = several(family, rng, count)
            points[:, : family.d] += 1e8
            points[:, family.d :] *= 10 ** rng.uniform(-8, 8, (count, 1))
            return points
    return 10 ** rng.uniform(-8, 8, (count, family.size))


def triple(family, rng, tag):
    """Three ordinary, nearby or extreme points."""
    if tag == "extreme":
        return extreme(family, rng, 3)
    points = several(family, rng, 3)
    return points[0] + 10 ** -rng.uniform(2, 12) * (points - points[0]) if tag == "nearby" else points
