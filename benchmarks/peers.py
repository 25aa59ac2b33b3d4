"""geomstats' and pyBregMan's side of centroids.py, which runs this file in each one's own environment.

It reads a job as JSON from standard input, and prints the answer and the CPU seconds that it took.
"""

import json
import sys
from collections.abc import Callable
from time import process_time
from timeit import repeat
from typing import Any

import numpy as np

Call = Callable[[], Any]


def timed(call: Call, repeats: int = 5) -> tuple[Any, float]:
    """The answer from a first call, and the least time of some more."""
    return call(), min(repeat(call, timer=process_time, number=1, repeat=repeats))


def _space(family: str) -> Any:
    from geomstats.information_geometry.categorical import CategoricalDistributions
    from geomstats.information_geometry.normal import NormalDistributions

    return NormalDistributions(1) if family == "gaussian" else CategoricalDistributions(2)


def mean(family: str, points: list[list[float]], **options: float) -> Call:
    from geomstats.learning.frechet_mean import FrechetMean

    estimator, data = FrechetMean(_space(family)).set(**options), np.array(points)
    return lambda: estimator.fit(data).estimate_


def kmeans(family: str, points: list[list[float]], start: list[list[float]], **options: float) -> Call:
    from geomstats.learning.kmeans import RiemannianKMeans

    space, data = _space(family), np.array(points)

    def call() -> Any:
        estimator = RiemannianKMeans(space, len(start), init=np.array(start), tol=options.get("tol", 1e-2))
        estimator.mean_estimator.set(epsilon=options.get("epsilon", 1e-4))
        return estimator.fit(data).cluster_centers_

    return call


def chernoff(family: str, pairs: list[list[list[float]]], **options: float) -> Call:
    from bregman.application.distribution.exponential_family.categorical import CategoricalManifold
    from bregman.application.distribution.exponential_family.gaussian import GaussianManifold
    from bregman.base import LAMBDA_COORDS, Point
    from bregman.dissimilarity.bregman import ChernoffInformation

    # Its Gaussians have a variance where ours have a width.
    manifold, powers = (GaussianManifold(1), [1, 2]) if family == "gaussian" else (CategoricalManifold(3), 1)
    ends = [[Point(LAMBDA_COORDS, np.array(end) ** powers) for end in pair] for pair in pairs]
    return lambda: [1 - ChernoffInformation(manifold).chernoff_point(p, q, **options) for p, q in ends]


if __name__ == "__main__":
    job = {"mean": mean, "kmeans": kmeans, "chernoff": chernoff}[sys.argv[1]]
    answer, seconds = timed(job(**json.load(sys.stdin)), 3)
    print(json.dumps([np.asarray(answer).tolist(), seconds]))
