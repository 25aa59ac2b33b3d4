"""Textbook formulas in mpmath, where enough digits make cancellation harmless. Points are lists of mpf."""

import mpmath as mp
import numpy as np


def error(got, expected):
    """The largest relative error; an exact zero must be met exactly."""
    expected = np.array(expected, dtype=float).ravel()
    return np.max(np.abs(np.ravel(got) - expected) / np.maximum(np.abs(expected), 1e-300))


def dot(u, v):
    return mp.fsum(a * b for a, b in zip(u, v, strict=True))


def minus(u, v):
    return [a - b for a, b in zip(u, v, strict=True)]


def mix(u, v, t):
    return [(1 - t) * a + t * b for a, b in zip(u, v, strict=True)]


class Textbook:
    digits = 120

    def read(self, p):
        return [mp.mpf(float(x)) for x in p]

    def dual_potential(self, p):
        return dot(self.natural(p), self.expectation(p)) - self.potential(p)

    def kl(self, p, q):
        step = minus(self.natural(q), self.natural(p))
        return self.potential(q) - self.potential(p) - dot(self.expectation(p), step)

    def leftover(self, p, q, r):
        return self.kl(p, r) - self.kl(p, q) - self.kl(q, r)

    def e_point(self, p, q, t):
        return self.from_natural(mix(self.natural(p), self.natural(q), t))

    def m_point(self, p, q, t):
        return self.from_expectation(mix(self.expectation(p), self.expectation(q), t))

    def length(self, p, q, kind, end=1):
        """∫ √(dθ·dη), on panels that shrink towards both ends."""
        point, h = getattr(self, f"{kind}_point"), mp.mpf(10) ** -40

        def speed(t):
            a, b = point(p, q, t), point(p, q, t + h)
            change = dot(
                minus(self.natural(b), self.natural(a)), minus(self.expectation(b), self.expectation(a))
            )
            return mp.sqrt(change) / h

        cuts = [mp.mpf(4) ** -k for k in range(1, 26)] + [mp.mpf(k) / 16 for k in range(9)]
        edges = sorted(edge for edge in {*cuts, *(1 - cut for cut in cuts)} if edge < end)
        rule = mp.calculus.quadrature.GaussLegendre(mp.mp).calc_nodes(4, 120)
        panels = zip(edges, [*edges[1:], end], strict=True)
        return mp.fsum(w * (b - a) / 2 * speed(a + (b - a) * (1 + x) / 2) for a, b in panels for x, w in rule)


class Gaussian(Textbook):
    def natural(self, p):
        return [p[0] / p[1] ** 2, -1 / (2 * p[1] ** 2)]

    def expectation(self, p):
        return [p[0], p[0] ** 2 + p[1] ** 2]

    def from_natural(self, theta):
        return [-theta[0] / (2 * theta[1]), mp.sqrt(-1 / (2 * theta[1]))]

    def from_expectation(self, eta):
        return [eta[0], mp.sqrt(eta[1] - eta[0] ** 2)]

    def potential(self, p):
        return p[0] ** 2 / (2 * p[1] ** 2) + mp.log(p[1] * mp.sqrt(2 * mp.pi))

    def metric(self, p):
        return [1 / p[1] ** 2, 0, 0, 2 / p[1] ** 2]

    def distance(self, p, q):
        return mp.sqrt(2) * mp.acosh(1 + ((p[0] - q[0]) ** 2 / 2 + (p[1] - q[1]) ** 2) / (2 * p[1] * q[1]))

    def shortest_point(self, p, q, t):
        """Along the semicircle in (μ/√2, σ)."""
        a, b = p[0] / mp.sqrt(2), q[0] / mp.sqrt(2)
        if a == b:
            return [p[0], p[1] ** (1 - t) * q[1] ** t]
        centre = (b**2 + q[1] ** 2 - a**2 - p[1] ** 2) / (2 * (b - a))
        radius = mp.hypot(a - centre, p[1])
        s = (1 - t) * mp.asinh((a - centre) / p[1]) + t * mp.asinh((b - centre) / q[1])
        return [mp.sqrt(2) * (centre + radius * mp.tanh(s)), radius / mp.cosh(s)]


class Categorical(Textbook):
    digits = 700

    def read(self, p):
        p = super().read(p)
        return [x / mp.fsum(p) for x in p]

    def natural(self, p):
        return [mp.log(x / p[0]) for x in p[1:]]

    def expectation(self, p):
        return p[1:]

    def from_natural(self, theta):
        weights = [mp.exp(x) for x in [0, *theta]]
        return [w / mp.fsum(weights) for w in weights]

    def from_expectation(self, eta):
        return [1 - mp.fsum(eta), *eta]

    def potential(self, p):
        return -mp.log(p[0])

    def metric(self, p):
        return [a * (i == j) - a * b for i, a in enumerate(p[1:]) for j, b in enumerate(p[1:])]

    def distance(self, p, q):
        return 2 * mp.acos(mp.fsum(mp.sqrt(a * b) for a, b in zip(p, q, strict=True)))

    def shortest_point(self, p, q, t):
        angle = Categorical.distance(self, p, q) / 2
        a, b = mp.sin((1 - t) * angle) / mp.sin(angle), mp.sin(t * angle) / mp.sin(angle)
        return [(a * mp.sqrt(x) + b * mp.sqrt(y)) ** 2 for x, y in zip(p, q, strict=True)]


class Bernoulli(Textbook):
    digits = 700

    def natural(self, p):
        return [mp.log(p[0] / (1 - p[0]))]

    def from_natural(self, theta):
        return [1 / (1 + mp.exp(-theta[0]))]

    expectation = from_expectation = staticmethod(list)

    def potential(self, p):
        return -mp.log(1 - p[0])

    def metric(self, p):
        return [1 / (p[0] * (1 - p[0]))]

    def distance(self, p, q):
        return 2 * abs(mp.asin(mp.sqrt(p[0])) - mp.asin(mp.sqrt(q[0])))

    def shortest_point(self, p, q, t):
        return [mp.sin((1 - t) * mp.asin(mp.sqrt(p[0])) + t * mp.asin(mp.sqrt(q[0]))) ** 2]


class PositiveMeasures(Textbook):
    def natural(self, p):
        return [mp.log(x) for x in p]

    def from_natural(self, theta):
        return [mp.exp(x) for x in theta]

    expectation = from_expectation = staticmethod(list)
    potential = staticmethod(mp.fsum)

    def metric(self, p):
        return [(i == j) / a for i, a in enumerate(p) for j in range(len(p))]

    def distance(self, p, q):
        return 2 * mp.norm(minus(map(mp.sqrt, p), map(mp.sqrt, q)))

    def shortest_point(self, p, q, t):
        return [x**2 for x in mix(map(mp.sqrt, p), map(mp.sqrt, q), t)]


class Exponential(Textbook):
    natural = from_natural = staticmethod(lambda p: [-p[0]])
    expectation = from_expectation = staticmethod(lambda p: [1 / p[0]])

    def potential(self, p):
        return -mp.log(p[0])

    def metric(self, p):
        return [p[0] ** -2]

    def distance(self, p, q):
        return abs(mp.log(p[0] / q[0]))

    def shortest_point(self, p, q, t):
        return [p[0] * (q[0] / p[0]) ** t]


class WithLogGamma(Textbook):
    """η has no inverse in closed form, so a point in float64 is polished by Newton's method."""

    digits = 70

    def m_point_near(self, p, q, t, guess):
        eta = mix(self.expectation(p), self.expectation(q), t)
        return list(mp.findroot(lambda *x: minus(self.expectation(x), eta), guess, tol=1e-60, verify=False))

    def scalar_curvature(self, p):
        """The determinant formula for a Hessian metric, from numerical derivatives of it."""
        g = self.metric(p)
        h = mp.mpf(10) ** -30
        rows = [g, *(minus(self.metric(moved), g) for moved in ([p[0] + h, p[1]], [p[0], p[1] + h]))]
        a, b, c = ([row[0], row[1], row[3]] for row in rows)
        determinant = dot(a, [b[i - 2] * c[i - 1] - b[i - 1] * c[i - 2] for i in range(3)]) / h**2
        return -determinant / (2 * (g[0] * g[3] - g[1] ** 2) ** 2)


class Gamma(WithLogGamma):
    def natural(self, p):
        return [p[0] - 1, -p[1]]

    def from_natural(self, theta):
        return [theta[0] + 1, -theta[1]]

    def expectation(self, p):
        return [mp.digamma(p[0]) - mp.log(p[1]), p[0] / p[1]]

    def potential(self, p):
        return mp.loggamma(p[0]) - p[0] * mp.log(p[1])

    def metric(self, p):
        return [mp.psi(1, p[0]), -1 / p[1], -1 / p[1], p[0] / p[1] ** 2]


class Beta(WithLogGamma):
    def natural(self, p):
        return [x - 1 for x in p]

    def from_natural(self, theta):
        return [x + 1 for x in theta]

    def expectation(self, p):
        return [mp.digamma(x) - mp.digamma(p[0] + p[1]) for x in p]

    def potential(self, p):
        return mp.loggamma(p[0]) + mp.loggamma(p[1]) - mp.loggamma(p[0] + p[1])

    def metric(self, p):
        shared = mp.psi(1, p[0] + p[1])
        return [mp.psi(1, p[0]) - shared, -shared, -shared, mp.psi(1, p[1]) - shared]


class Normal(Textbook):
    """In three dimensions."""

    def split(self, p):
        return mp.matrix(p[:3]), mp.matrix([p[3:6], p[6:9], p[9:]])

    def natural(self, p):
        mean, covariance = self.split(p)
        return [*(covariance**-1 * mean), *(-(covariance**-1) / 2)]

    def from_natural(self, theta):
        first, second = self.split(theta)
        return [*((-2 * second) ** -1 * first), *((-2 * second) ** -1)]

    def expectation(self, p):
        mean, covariance = self.split(p)
        return [*mean, *(covariance + mean * mean.T)]

    def from_expectation(self, eta):
        mean, second = self.split(eta)
        return [*mean, *(second - mean * mean.T)]

    def potential(self, p):
        mean, covariance = self.split(p)
        return ((mean.T * covariance**-1 * mean)[0] + mp.log(mp.det(2 * mp.pi * covariance))) / 2


POTENTIALS = {
    "quadratic": (lambda x: x**2 / 2, lambda x: x),
    "softplus": (lambda x: mp.log(1 + mp.exp(x)), lambda x: 1 / (1 + mp.exp(-x))),
    "neglog": (lambda x: -mp.log(x), lambda x: -1 / x),
    "xlogx": (lambda x: x * mp.log(x), lambda x: 1 + mp.log(x)),
    "exp": (mp.exp, mp.exp),
    "quartic": (lambda x: x**4, lambda x: 4 * x**3),
    "bernoulli": (lambda x: mp.log(1 + mp.exp(x)), lambda x: 1 / (1 + mp.exp(-x))),
    "poisson": (mp.exp, mp.exp),
    "exponential": (lambda x: -mp.log(-x), lambda x: -1 / x),
}
ORACLES = {
    "gaussian": Gaussian(),
    "categorical": Categorical(),
    "categorical-5": Categorical(),
    "bernoulli": Bernoulli(),
    "poisson": PositiveMeasures(),
    "positive-measures": PositiveMeasures(),
    "exponential": Exponential(),
    "gamma": Gamma(),
    "beta": Beta(),
    "normal-3": Normal(),
}
