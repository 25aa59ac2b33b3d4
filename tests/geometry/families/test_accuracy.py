"""The float64 forms against mpmath, on seeded ordinary, nearby and extreme inputs."""

import mpmath as mp
import numpy as np
import pytest

from duallyflat import geometry
from tests.support import textbook
from tests.support.families import FAMILIES, TAGS, triple
from tests.support.textbook import ORACLES, error

COUNTS = [6, pytest.param(150, marks=pytest.mark.slow)]


def errors(name, tag, rng):
    """The relative error of each operation on one random triple."""
    family, oracle = FAMILIES[name], ORACLES[name]
    points, t = triple(family, rng, tag), rng.uniform(0.05, 0.95)
    exact, exact_t = [oracle.read(point) for point in points], mp.mpf(t)
    arities = dict.fromkeys(["natural", "expectation", "potential", "dual_potential", "metric"], 1)
    arities |= {"scalar_curvature": 1, "kl": 2, "distance": 2, "leftover": 3}
    found = {
        op: error(getattr(family, op)(*points[:arity]), getattr(oracle, op)(*exact[:arity]))
        for op, arity in arities.items()
        if hasattr(oracle, op)
    }
    for kind, method in {"e": "e_point", "m": "m_point", "fisher-rao": "shortest_point"}.items():
        if hasattr(oracle, method):
            got = family.geodesic(*points[:2], t, kind)
            if kind == "m" and hasattr(oracle, "m_point_near"):
                found[kind] = error(got, oracle.m_point_near(*exact[:2], exact_t, oracle.read(got)))
            else:
                found[kind] = error(got, getattr(oracle, method)(*exact[:2], exact_t))
    return found


def worst_errors(name, tag, count):
    rng = np.random.default_rng(count)
    with mp.workdps(ORACLES[name].digits):
        rows = [errors(name, tag, rng) for _ in range(count)]
    return {op: np.max([row[op] for row in rows]) for op in rows[0]}


@pytest.mark.parametrize("count", COUNTS)
@pytest.mark.parametrize("tag", TAGS)
@pytest.mark.parametrize("name", ORACLES)
def test_every_operation(name, tag, count):
    tolerance = 1e-10 if (name, tag) == ("beta", "extreme") else 2e-12
    assert {op: worst for op, worst in worst_errors(name, tag, count).items() if not worst < tolerance} == {}


@pytest.mark.parametrize("kind", ["e", "m"])
@pytest.mark.parametrize(
    ("name", "p", "q"),
    [
        ("gaussian", (0, 1), (1.5, 1.5)),
        ("gaussian", (0, 1e-3), (700, 1e3)),
        ("gaussian", (1e8, 1), (1e8 + 300, 0.5)),
        ("gaussian", (1, 2), (1 + 1e-11, 2 - 3e-11)),
        ("categorical", (0.7, 0.2, 0.1), (0.1, 0.3, 0.6)),
        ("categorical", (1, 1e-12, 1e-9), (1e-12, 0.4, 0.6)),
        ("positive-measures", (1e-3, 40), (7, 1e-6)),
    ],
)
def test_lengths_match_quadrature(name, p, q, kind):
    path, oracle = FAMILIES[name].path(p, q, kind), ORACLES[name]
    with mp.workdps(90):
        ends = oracle.read(p), oracle.read(q)
        assert error(path.length, oracle.length(*ends, kind)) < 1e-12
        assert abs(path.length_to(0.7) - oracle.length(*ends, kind, mp.mpf(0.7))) < 1e-12 * path.length


@pytest.mark.parametrize("kind", ["e", "m"])
@pytest.mark.parametrize(
    ("name", "p", "q"),
    [
        ("gaussian", (3, 1e-8), (3, 1e8)),
        ("categorical", (1, 1e-300, 1e-300), (1e-300, 1, 1e-300)),
        ("bernoulli", (1e-300,), (1 - 1e-15,)),
        ("bernoulli", (0.3,), (0.3 + 1e-13,)),
        ("poisson", (1e-100,), (1e8,)),
        ("exponential", (1e-30,), (1e30,)),
    ],
)
def test_a_flat_geodesic_along_the_shortest_route_has_its_length(name, p, q, kind):
    assert error(FAMILIES[name].path(p, q, kind).length, FAMILIES[name].distance(p, q)) < 1e-12


@pytest.mark.parametrize("count", COUNTS)
@pytest.mark.parametrize("tag", TAGS)
def test_alpha_divergence_and_mean(tag, count):
    rng, oracle = np.random.default_rng(1), ORACLES["categorical"]
    with mp.workdps(oracle.digits):
        for _ in range(3 * count):
            alpha = rng.choice(
                [rng.uniform(-5, 5), rng.choice([-1, 1]) + rng.choice([-1, 1]) * 10 ** -rng.uniform(2, 15)]
            )
            points, weights = triple(FAMILIES["categorical"], rng, tag), rng.dirichlet(np.ones(3))
            exact, s = [oracle.read(point) for point in points], (1 - mp.mpf(alpha)) / 2

            overlap = mp.fsum(a**s * b ** (1 - s) for a, b in zip(*exact[:2], strict=True))
            divergence, got = (1 - overlap) / (s * (1 - s)), geometry.alpha_divergence(*points[:2], alpha)
            assert got == np.inf if divergence > 1e308 else error(got, divergence) < 1e-12

            mean = [
                textbook.dot(oracle.read(weights), [x**s for x in xs]) ** (1 / s)
                for xs in zip(*exact, strict=True)
            ]
            assert (
                error(geometry.alpha_mean(points, weights, alpha), [x / mp.fsum(mean) for x in mean]) < 1e-12
            )


@pytest.mark.parametrize("count", [3, pytest.param(40, marks=pytest.mark.slow)])
@pytest.mark.parametrize("tag", ["nearby", "extreme"])
@pytest.mark.parametrize("name", ORACLES)
def test_flat_lengths_lie_between_the_distance_and_the_root_of_both_divergences(name, tag, count):
    """For nearby points the two bounds close in, which pins the length."""
    family, rng = FAMILIES[name], np.random.default_rng(count)
    for _ in range(count):
        p, q, _ = triple(family, rng, tag)
        if name == "normal-3" and tag == "extreme":
            q[:3] = p[:3]
        least, most = family.distance(p, q), np.sqrt(family.kl(p, q) + family.kl(q, p))
        for kind in ("e", "m"):
            assert least * (1 - 1e-10) <= family.path(p, q, kind).length <= most * (1 + 1e-10)
