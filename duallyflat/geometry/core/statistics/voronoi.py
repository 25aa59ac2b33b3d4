"""The cells of the points that are nearest to each of some sites."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from duallyflat.errors import BadInput
from duallyflat.geometry.core.bisector import Bisector
from duallyflat.geometry.core.kinds import dual, is_e
from duallyflat.geometry.core.statistics.centroids import checked_points, loss
from duallyflat.geometry.numerics.arrays import Array, Rows, column, floats

if TYPE_CHECKING:
    from duallyflat.geometry.core.family import Family

_MOST_SITES = 200  # for edges, whose cost is cubic
_ROUNDING = 1e-12


def checked_sites(family: "Family", sites: ArrayLike) -> Array:
    sites = checked_points(family, sites)
    if sites.ndim > 2:
        raise BadInput(f"the centres have shape {sites.shape}; give one list of points")
    return sites.copy()


def nearest(family: "Family", points: Array, sites: Array, kind: str) -> tuple[Rows, Array]:
    """For each point, the first site from which its `loss` is least, and that loss."""
    labels, least = np.zeros(points.shape[:-1], dtype=np.intp), np.full(points.shape[:-1], np.inf)
    for index, site in enumerate(sites):
        losses = loss(family, points, site, kind)
        np.putmask(labels, losses < least, index)
        np.fmin(least, losses, out=least)
    # Zeros can put a point infinitely far from every site, but its Fisher–Rao distances are finite.
    if kind != "fisher-rao" and (lost := least == np.inf).any():
        labels[lost] = nearest(family, points[lost], sites, "fisher-rao")[0]
    return labels, least


@dataclass(frozen=True, eq=False)
class VoronoiEdge:
    """The piece of a bisector between the cells of two `sites`. Call it with numbers from 0 to 1 for points.

    It is what `follow` gives from `point` along the unit `tangent`, between the two times of its `span`.
    """

    family: "Family"
    kind: str
    sites: tuple[int, int]
    point: Array
    tangent: Array
    span: Array
    bounded: tuple[bool, bool]
    """For each end, whether it is a vertex. If not, the edge runs on to the edge of the family."""

    @np.errstate(all="ignore")
    def __call__(self, u: ArrayLike) -> Array:
        # Equal steps in arctan t reach an infinite end, and are closest together near the sites.
        u, unit = floats(u), max(1, abs(np.clip(0, *self.span)))
        t = unit * np.tan(np.interp(u, [0, 1], np.arctan(self.span / unit), np.nan, np.nan))
        t = np.where(u == 0, self.span[0], np.where(u == 1, self.span[1], t))
        return self.family._ray(self.point, self.tangent, t, self.kind)


class Voronoi:
    """A point x is in the cell of the site c with the least KL[x:c] (kind "m") or KL[c:x] (kind "e")."""

    def __init__(self, family: "Family", sites: ArrayLike, kind: str) -> None:
        is_e(kind)  # refuses an unknown kind
        self.family, self.sites, self.kind = family, checked_sites(family, sites), kind

    def nearest(self, points: ArrayLike) -> Rows:
        """The index of each point's cell."""
        return nearest(self.family, self.family._checked(points, zeros=True), self.sites, self.kind)[0][()]

    @cached_property
    @np.errstate(all="ignore")
    def edges(self) -> list[VoronoiEdge]:
        """In two dimensions, an edge for each pair of cells that are neighbours."""
        family, kind = self.family, self.kind
        if family.dim != 2:
            raise BadInput(
                f"cells have lines for edges only in two dimensions, and the {family.name} family has "
                f"{family.dim}; use `nearest`, or the bisector of two sites"
            )
        if len(self.sites) > _MOST_SITES:
            raise BadInput(f"cannot find the edges of {len(self.sites)} cells; give at most {_MOST_SITES}")
        # A repeated site has no cell, and under "m" a site with a 0 is infinitely far from all inner points.
        repeats = np.tril(family.kl(self.sites[:, None], self.sites) == 0, -1).any(axis=1)
        kept = np.flatnonzero(~repeats & (is_e(kind) | ~family.on_edge(self.sites)))
        if len(kept) < 2:
            return []
        sites, pairs = self.sites[kept], np.column_stack(np.triu_indices(len(kept), 1))
        points, tangents = self._lines(sites[pairs[:, 0]], sites[pairs[:, 1]])
        edges = []
        for pair, point, tangent, cuts in zip(
            kept[pairs], points, tangents, self._cuts(sites, pairs, points, tangents), strict=True
        ):
            if cuts[0] < cuts[1]:
                low, high = (sign * family.reach(point, sign * tangent, kind) for sign in (-1, 1))
                span, bounded = np.clip(cuts, low, high), (bool(cuts[0] > low), bool(cuts[1] < high))
                if span[1] - span[0] > _ROUNDING * abs(np.clip(0, *span)):
                    edges.append(
                        VoronoiEdge(family, kind, tuple(pair.tolist()), point, tangent, span, bounded)
                    )
        return edges

    def _across(self, x: Array, p: Array, q: Array) -> Array:
        """At x, the gradient of the divergence to p minus that to q."""
        return self.family.velocity(x, q, dual(self.kind)) - self.family.velocity(x, p, dual(self.kind))

    def _lines(self, p: Array, q: Array) -> tuple[Array, Array]:
        """A point of each bisector, and its unit tangent there."""
        family, points = self.family, np.empty_like(p)
        inner = ~(family.on_edge(p) | family.on_edge(q))
        points[inner] = Bisector(family, p[inner], q[inner], self.kind).point
        if not inner.all():
            # The e-geodesic to a site with a 0 stays on the edge, so go straight there from θ = 0 instead.
            x, a, b = family.from_natural(np.zeros(2)), p[~inner], q[~inner]
            across = self._across(x, a, b)
            t = (family.kl(b, x) - family.kl(a, x)) / family.inner(x, across, across)
            points[~inner] = family.follow(x, across, t, "e")
        along = family.turn(points, self._across(points, p, q), np.pi / 2)
        return points, along / column(family.norm(points, along))

    def _cuts(self, sites: Array, pairs: Rows, points: Array, tangents: Array) -> Array:
        """The times (pairs, 2) between which no other site is nearer to a bisector than its own two are."""
        family, own = self.family, sites[pairs[:, 0]]
        low, high = np.full(len(pairs), -np.inf), np.full(len(pairs), np.inf)
        to_own = loss(family, points, own, self.kind)
        for index, site in enumerate(sites):
            # Along a bisector, the difference of two divergences is linear in time.
            lead, across = loss(family, points, site, self.kind) - to_own, self._across(points, own, site)
            rate, other = family.inner(points, tangents, across), (pairs != index).all(axis=1)
            rate[np.abs(rate) <= _ROUNDING * family.norm(points, across)] = 0
            low = np.where(other & (rate < 0), np.maximum(low, lead / rate), low)
            high = np.where(other & (rate >= 0), np.fmin(high, lead / rate), high)
        # Where four cells meet, rounding can leave a trace of an edge between opposite ones.
        return np.column_stack([low, np.where(high - low > _ROUNDING * np.sqrt(to_own), high, low)])
