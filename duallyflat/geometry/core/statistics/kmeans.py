"""Lloyd's algorithm: give each point to its nearest centre, move each centre to its centroid, and repeat."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from duallyflat.errors import BadInput
from duallyflat.geometry.core.kinds import dual, is_e
from duallyflat.geometry.core.statistics.centroids import (
    centroid,
    check_kind,
    checked_points,
    checked_weights,
    loss,
)
from duallyflat.geometry.core.statistics.voronoi import checked_sites, nearest
from duallyflat.geometry.numerics.arrays import Array, Rows, floats, rows_where
from duallyflat.geometry.numerics.failures import NoSolution
from duallyflat.geometry.numerics.stable import times_log

if TYPE_CHECKING:
    from duallyflat.geometry.core.family import Family


@dataclass(frozen=True, eq=False)
class Clustering:
    """`history` has the centres at the start and after each step, and `losses` the loss at each of those."""

    family: "Family"
    points: Array
    kind: str
    history: Array
    losses: Array
    labels: Rows
    shares: Array
    """Each cluster's share of the weight. An empty cluster has 0, and its centre stays where it was."""
    converged: bool

    @property
    def centres(self) -> Array:
        return self.history[-1]

    @property
    def loss(self) -> float:
        """The weighted mean divergence of the points from their centres."""
        return float(self.losses[-1])

    def labels_at(self, step: int) -> Rows:
        """Which of `history[step]` is nearest to each point."""
        return nearest(self.family, self.points, self.history[step], self.kind)[0]


class _Assignment:
    """Call it with centres for the points' labels and the loss.

    KL[p:q] is ψ*(p) + ψ(q) − η(p)·θ(q), which is far quicker than `kl` once the points' own terms are known.
    That sum can cancel, so `kl` still decides wherever rounding could matter.
    """

    def __init__(self, family: "Family", points: Array, weights: Array, kind: str) -> None:
        self.family, self.points, self.weights, self.kind = family, points, weights, kind
        is_flat = kind in ("m", "e") and not family._touches_edge(points)
        self.terms = self._terms(points, kind) if is_flat else None

    def _terms(self, points: Array, kind: str) -> tuple[Array, Array]:
        level = self.family.potential if is_e(kind) else self.family.dual_potential
        return level(points), self.family.flat_chart(kind)(points)

    @np.errstate(all="ignore")
    def __call__(self, centres: Array) -> tuple[Rows, float]:
        count = len(self.points)
        labels, least, doubtful = np.zeros(count, dtype=np.intp), np.full(count, np.inf), np.ones(count, bool)
        if self.terms and not self.family._touches_edge(centres):
            (own, x), (levels, normals) = self.terms, self._terms(centres, dual(self.kind))
            second = least.copy()
            for index, (level, normal) in enumerate(zip(levels, normals, strict=True)):
                losses = own + level - x @ normal
                np.putmask(labels, losses < least, index)
                second, least = np.minimum(second, np.maximum(least, losses)), np.minimum(least, losses)
            sizes = 1 + np.abs(own) + np.abs(levels).max() + np.abs(x) @ np.abs(normals).max(axis=0)
            if self.weights @ least > 1e-5 * (self.weights @ sizes):
                doubtful = ~(second - least > 1e-8 * sizes)
        if doubtful.any():
            points = rows_where(self.points, doubtful)
            labels[doubtful], least[doubtful] = nearest(self.family, points, centres, self.kind)
        return labels, float(times_log(self.weights, least).sum())


def _seeded(family: "Family", points: Array, weights: Array, count: int, kind: str, seed: int) -> Array:
    """k-means++: each centre is a point, drawn in proportion to what it adds to the loss so far."""
    rng, losses, chosen = np.random.default_rng(seed), np.full(len(points), np.inf), list[int]()
    while len(chosen) < count:
        odds = times_log(weights, losses)
        odds = weights * np.isinf(odds) if np.isinf(odds).any() else odds
        if not odds.any():
            raise BadInput(
                f"cannot make {count} clusters of {len(chosen)} distinct points with weight; ask for fewer"
            )
        chosen.append(rng.choice(len(points), p=odds / odds.sum()))
        losses = np.minimum(losses, loss(family, points, points[chosen[-1]], kind))
    return points[chosen]


def _batches(labels: Rows, weights: Array, clusters: Rows) -> Iterator[tuple[Rows, Rows, Array]]:
    """Clusters of about one size, to be solved together: their indices, their points' rows, and weights."""
    members = [np.flatnonzero(labels == cluster) for cluster in clusters]
    sizes = np.array([len(rows) for rows in members])
    while most := sizes.max():
        chosen = np.flatnonzero(2 * sizes > most)
        # A smaller cluster repeats its points, and shares their weights among the copies.
        rows = np.stack([np.resize(members[index], most) for index in chosen])
        shares = weights[rows] / np.bincount(rows.ravel())[rows]
        yield clusters[chosen], rows, shares / shares.sum(axis=1, keepdims=True)
        sizes[chosen] = 0


def kmeans(
    family: "Family",
    points: ArrayLike,
    clusters: int | ArrayLike,
    weights: ArrayLike | None,
    kind: str,
    seed: int,
    steps: int,
) -> Clustering:
    check_kind(kind)
    # NumPy works through short rows many times faster if they are stored by columns.
    points = np.array(checked_points(family, points), order="F")
    weights = checked_weights(weights, points)
    if points.ndim > 2 or weights.ndim > 1:
        raise BadInput("k-means takes one set of points; give one list of points and one of weights")
    if isinstance(clusters, int):
        centres = _seeded(family, points, weights, clusters, kind, seed)
    else:
        centres = checked_sites(family, clusters)

    assigned = _Assignment(family, points, weights, kind)
    labels, first = assigned(centres)
    history, losses, changed = [centres], [first], np.arange(len(centres))
    while len(changed) and len(history) <= steps:
        centres = centres.copy()
        for batch, rows, shares in _batches(np.where(weights > 0, labels, -1), weights, changed):
            centres[batch] = centroid(family, points[rows], shares, kind)
        after, value = assigned(centres)
        if value > losses[-1]:
            # Only rounding can raise the loss, so nothing is left to gain.
            changed = changed[:0]
            break
        history.append(centres)
        losses.append(value)
        moved = (after != labels) & (weights > 0)
        labels, changed = after, np.union1d(labels[moved], after[moved])
    shares = floats(np.bincount(labels, weights, len(centres)))
    return Clustering(family, points, kind, floats(history), floats(losses), labels, shares, not len(changed))


def _merged(family: "Family", points: Array, weights: Array, most: int) -> tuple[Array, Array]:
    """Each group of neighbours becomes one point, midway between its two sided centroids.

    That differs from the group's Fisher–Rao centroid only by the cube of its size.
    """
    sites = points[np.random.default_rng(0).choice(len(points), most, p=weights)]
    found = kmeans(family, points, np.unique(sites, axis=0), weights, "m", 0, 0)
    groups, merged = np.flatnonzero(found.shares), found.centres.copy()
    for batch, rows, shares in _batches(found.labels, weights, groups):
        m, e = (centroid(family, points[rows], shares, kind) for kind in "me")
        merged[batch] = family.geodesic(m, e, 0.5, "m")
    return merged[groups], found.shares[groups]


def class_centroids(
    family: "Family",
    points: ArrayLike,
    labels: ArrayLike,
    weights: ArrayLike | None,
    kind: str,
    most: int | None,
) -> Array:
    check_kind(kind)
    points = checked_points(family, points)
    weights = checked_weights(weights, points)
    if not points.shape[:-1] == weights.shape == np.shape(labels) == (len(points),):
        raise BadInput("give one list of points, with one label and one weight for each")
    names, classes = np.unique(labels, return_inverse=True)
    found = np.full((len(names), family.size), np.nan)
    for index in np.unique(classes[weights > 0]):
        some, shares = points[classes == index], weights[classes == index]
        shares = shares / shares.sum()
        with suppress(NoSolution):
            if kind == "fisher-rao" and family.solves_geodesics and most and len(some) > most:
                some, shares = _merged(family, some, shares, most)
            found[index] = centroid(family, some, shares, kind)
    return found
