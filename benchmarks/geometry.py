"""What the stable formulas cost beside textbook NumPy, and how long the solves take.

Run `python benchmarks/geometry.py`. Each pair is timed alternately in this one process, best of several.
"""

import platform
from collections.abc import Callable
from functools import partial
from timeit import timeit

import numpy as np

from duallyflat.geometry import (
    Array,
    Beta,
    Categorical,
    Family,
    Gamma,
    Gaussian,
    GaussianMixture,
    MultivariateNormal,
    family,
)

POINTS = 100_000
REPEATS = 15
T = 0.3


def best(*calls: Callable[[], object], repeats: int = REPEATS) -> Array:
    """The least milliseconds for each call."""
    return 1e3 * np.min([[timeit(call, number=1) for call in calls] for _ in range(repeats)], axis=0)


def gaussian_textbook(p: Array, q: Array) -> dict[str, Callable[[], Array]]:
    (m, s), (n, r) = p.T, q.T

    def e_point() -> Array:
        precision = (1 - T) / s**2 + T / r**2
        return np.stack([((1 - T) * m / s**2 + T * n / r**2) / precision, 1 / np.sqrt(precision)], axis=-1)

    def m_point() -> Array:
        mean = (1 - T) * m + T * n
        return np.stack([mean, np.sqrt((1 - T) * (m**2 + s**2) + T * (n**2 + r**2) - mean**2)], axis=-1)

    def semicircle_point() -> Array:
        a, b = m / np.sqrt(2), n / np.sqrt(2)
        centre = (b**2 + r**2 - a**2 - s**2) / (2 * (b - a))
        radius = np.sqrt((a - centre) ** 2 + s**2)
        arc = (1 - T) * np.arctanh((a - centre) / radius) + T * np.arctanh((b - centre) / radius)
        return np.stack([np.sqrt(2) * (centre + radius * np.tanh(arc)), radius / np.cosh(arc)], axis=-1)

    return {
        "kl": lambda: np.log(r / s) + (s**2 + (m - n) ** 2) / (2 * r**2) - 0.5,
        "distance": lambda: np.sqrt(2) * np.arccosh(1 + ((m - n) ** 2 / 2 + (s - r) ** 2) / (2 * s * r)),
        "e": e_point,
        "m": m_point,
        "fisher-rao": semicircle_point,
    }


def categorical_textbook(p: Array, q: Array) -> dict[str, Callable[[], Array]]:
    def e_point() -> Array:
        weights = p ** (1 - T) * q**T
        return weights / weights.sum(axis=-1, keepdims=True)

    def great_circle_point() -> Array:
        angle = np.arccos(np.sqrt(p * q).sum(axis=-1, keepdims=True))
        return ((np.sin((1 - T) * angle) * np.sqrt(p) + np.sin(T * angle) * np.sqrt(q)) / np.sin(angle)) ** 2

    return {
        "kl": lambda: (p * np.log(p / q)).sum(axis=-1),
        "distance": lambda: 2 * np.arccos(np.sqrt(p * q).sum(axis=-1)),
        "e": e_point,
        "m": lambda: (1 - T) * p + T * q,
        "fisher-rao": great_circle_point,
    }


def compare(space: Family, p: Array, q: Array, textbook: dict[str, Callable[[], Array]]) -> None:
    for name, plain in textbook.items():
        ours = (
            partial(getattr(space, name), p, q)
            if hasattr(space, name)
            else partial(space.geodesic, p, q, T, name)
        )
        np.testing.assert_allclose(ours(), plain(), rtol=1e-4, atol=1e-4)
        stable, simple = best(ours, plain)
        print(f"{space.name:12} {name:11} {stable:6.2f} ms / {simple:5.2f} ms = {stable / simple:.1f}")


def solves(space: Family, pairs: Array) -> None:
    t = np.linspace(0, 1, 50)
    for kind in ("m", "fisher-rao"):
        times = [best(lambda: space.path(p, q, kind)(t), repeats=3) for p, q in pairs]  # noqa: B023
        print(f"{space.name:26} {kind:11} median {np.median(times):5.1f} ms  worst {np.max(times):5.1f} ms")


def batches(rng: np.random.Generator, count: int = 10_000) -> None:
    print(f"\nFisher-Rao velocity from one point to {count} others")
    normals, roots = MultivariateNormal(2), rng.normal(size=(count, 2, 2))
    shapes = np.exp(rng.uniform(np.log(0.5), np.log(20), (count, 2)))
    for space, q in [
        (Gaussian(), shapes),
        (Categorical(3), rng.dirichlet(np.ones(3), count)),
        (normals, normals.point(rng.normal(size=(count, 2)), roots @ roots.mT + np.eye(2))),
        (family("log(1 + exp(x) + exp(y))"), rng.uniform(-3, 3, (count, 2))),
        (Gamma(), shapes),
        (Beta(), shapes),
    ]:
        (time,) = best(partial(space.velocity, np.median(q, axis=0), q, "fisher-rao"), repeats=1)
        print(f"{space.name:26} {time:7.1f} ms")

    mixture = partial(GaussianMixture, [0.375, 0.625], [-2.6, 1.8], [0.8, 0.6])
    grid = np.stack(np.meshgrid(np.linspace(-6, 6, 65), np.linspace(0.1, 5, 65)), axis=-1)
    fits, losses = best(lambda: mixture().reverse_all, lambda: mixture().reverse_loss(grid))
    print(f"\nA mixture of two: every reverse fit {fits:.1f} ms, the loss on a 65 x 65 grid {losses:.1f} ms")


def main() -> None:
    rng = np.random.default_rng(0)
    print(f"Python {platform.python_version()}, NumPy {np.__version__}, {platform.machine()}")
    print(f"\n{POINTS} pairs of points: duallyflat / textbook")
    p, q = rng.uniform([-3, 0.3], [3, 3], (2, POINTS, 2))
    compare(Gaussian(), p, q, gaussian_textbook(p, q))
    p, q = rng.dirichlet(np.ones(3), (2, POINTS))
    compare(Categorical(3), p, q, categorical_textbook(p, q))

    print("\nSolving one geodesic and evaluating 50 points of it, over 30 pairs")
    for space in (Gamma(), Beta()):
        solves(space, np.exp(rng.uniform(np.log(0.5), np.log(20), (30, 2, 2))))
    solves(family("log(1 + exp(x) + exp(y))"), rng.uniform(-3, 3, (30, 2, 2)))
    batches(rng)


if __name__ == "__main__":
    main()
