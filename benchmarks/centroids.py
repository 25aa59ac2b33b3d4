"""Centroids, k-means and Chernoff points, beside NumPy one-liners, geomstats and pyBregMan.

Run `python benchmarks/centroids.py [FOLDER]`. Each peer needs an older NumPy, so it has an environment of its
own in the folder, which is made if it is missing.
"""

import json
import subprocess
import sys
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from peers import Call, timed

from duallyflat.geometry import Array, Categorical, Family, Gaussian

PEERS = {
    "geomstats": ["geomstats==2.8.0", "numpy==1.26.4"],
    "pybregman": ["pyBregMan==0.1.1", "numpy==1.26.4"],
}
FOLDER = Path(sys.argv[1] if len(sys.argv) > 1 else Path(sys.prefix) / "peers")
# For each job: the peer, and its options for seven digits. Asked for nine, geomstats does not converge.
JOBS = {
    "mean": ("geomstats", {"epsilon": 1e-14, "max_iter": 1000}),
    "kmeans": ("geomstats", {"epsilon": 1e-14, "tol": 1e-7}),
    "chernoff": ("pybregman", {"eps": 1e-7}),
}


def python_with(peer: str) -> Path:
    python, ready = FOLDER / peer / "bin" / "python", FOLDER / peer / "-".join(PEERS[peer])
    if not ready.exists():
        subprocess.run([sys.executable, "-m", "venv", FOLDER / peer], check=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", *PEERS[peer]], check=True)
        ready.touch()
    return python


def against_peer(title: str, family: Family, calls: dict[str, Call], job: str, **data: Array) -> None:
    """The peer runs to seven digits, at which the answers must agree, and also at its own defaults."""
    peer, exact = JOBS[job]
    for setting, options in {"seven digits": exact, "its defaults": {}}.items():
        request = json.dumps({"family": family.name, **data, **options}, default=np.ndarray.tolist)
        command = [python_with(peer), Path(__file__).with_name("peers.py"), job]
        theirs, their_time = json.loads(subprocess.check_output(command, input=request, text=True))
        for how, call in calls.items():
            ours, our_time = timed(call)
            difference = np.abs(np.subtract(ours, theirs)).max()
            if options and not difference < 1e-6:
                sys.exit(f"{title} of the {family.name} family differs from {peer}'s by {difference:.0e}")
            print(
                f"| {title}{how} | {family.name} | {peer}, {setting} | {1e3 * our_time:.1f} "
                f"| {1e3 * their_time:.1f} | {their_time / our_time:.1f} | {difference:.0e} |",
                flush=True,
            )


def one_liner(family: Family, points: Array, weights: Array, kind: str) -> Any:
    mean = partial(np.average, axis=0, weights=weights)
    if family.name == "categorical":
        return mean(points) if kind == "m" else (g := np.exp(mean(np.log(points)))) / g.sum()
    mu, sigma = points.T
    if kind == "m":
        return (m := mean(mu)), np.sqrt(mean(mu**2 + sigma**2) - m**2)
    return mean(mu / (variance := sigma**2)) / (precision := mean(1 / variance)), precision**-0.5


def cloud(family: Family, rng: np.random.Generator, count: int) -> Array:
    """Points in five groups that overlap."""
    groups = np.array([[-2, -0.3], [0, 0.6], [2, 0], [-1, 1.2], [0.5, -1]])
    x, y = (groups[np.arange(count) % 5] + 0.4 * rng.normal(size=(count, 2))).T
    return np.c_[x, np.exp(y)] if family.name == "gaussian" else family.from_natural(np.c_[x, y])


def sided(family: Family, rng: np.random.Generator) -> None:
    points, weights = cloud(family, rng, 10**6), rng.random(10**6)
    for kind in "me":
        ours, our_time = timed(partial(family.centroid, points, weights, kind), 15)
        plain, plain_time = timed(partial(one_liner, family, points, weights, kind), 15)
        np.testing.assert_allclose(ours, plain, rtol=1e-9)
        print(
            f"| {kind}-centroid | {family.name} | {1e3 * our_time:.1f} | {1e3 * plain_time:.1f} "
            f"| {our_time / plain_time:.1f} |"
        )


def solved(family: Family, rng: np.random.Generator) -> None:
    points, pairs = cloud(family, rng, 10**4), cloud(family, rng, 40).reshape(20, 2, -1)
    mean = partial(family.centroid, points, kind="fisher-rao")
    against_peer("Fisher–Rao mean", family, {"": mean}, "mean", points=points)
    kmeans = {"": lambda: family.kmeans(points, points[:5], kind="fisher-rao").centres}
    against_peer("Fisher–Rao k-means", family, kmeans, "kmeans", points=points, start=points[:5])
    chernoff: dict[str, Call] = {
        ", one by one": lambda: [family.chernoff(p, q).t for p, q in pairs],
        ", in one call": lambda: family.chernoff(pairs[:, 0], pairs[:, 1]).t,
    }
    against_peer("20 Chernoff points", family, chernoff, "chernoff", pairs=pairs)


def main() -> None:
    rng, families = np.random.default_rng(0), (Gaussian(), Categorical(3))
    print("| 10⁶ points | Family | Ours, ms | NumPy, ms | Ours / NumPy |\n|---|---|---|---|---|")
    for family in families:
        sided(family, rng)
    print("\n| Task | Family | Peer | Ours, ms | Peer's, ms | Times as fast | Difference |")
    print("|---|---|---|---|---|---|---|")
    for family in families:
        solved(family, rng)


if __name__ == "__main__":
    main()
