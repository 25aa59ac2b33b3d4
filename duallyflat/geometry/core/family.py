"""The general dually flat manifold, from which every family inherits."""

from abc import ABC, abstractmethod
from functools import cached_property, partial

import numpy as np
from numpy.typing import ArrayLike

from duallyflat.errors import BadInput, unknown
from duallyflat.geometry.core.ball import Boundary, DivergenceBall, along_rays, checked_radius
from duallyflat.geometry.core.bisector import Bisector
from duallyflat.geometry.core.chart import Chart, Map
from duallyflat.geometry.core.edge import at_edge, lerp_logs
from duallyflat.geometry.core.geodesic import ConstantSpeed, FlatGeodesic, Geodesic
from duallyflat.geometry.core.kinds import is_e, is_fisher_rao
from duallyflat.geometry.core.statistics import centroids
from duallyflat.geometry.core.statistics.chernoff import Chernoff, bhattacharyya, chernoff
from duallyflat.geometry.core.statistics.kmeans import Clustering, class_centroids, kmeans
from duallyflat.geometry.core.statistics.voronoi import Voronoi
from duallyflat.geometry.numerics.arrays import (
    Array,
    Mask,
    apply,
    as_text,
    average,
    column,
    every,
    floats,
    repeated,
    solve,
    stacked,
    total,
)

Count = int | tuple[int, ...]
Seed = np.random.Generator | int | None


def checked_count(count: int, what: str, least: int, most: int) -> int:
    if not isinstance(count, int | np.integer) or not least <= count <= most:
        raise BadInput(f"cannot have {count!r} {what}; give a whole number from {least} to {most}")
    return int(count)


class Family(ABC):
    """A manifold made dually flat by a convex potential ψ(θ).

    Points are arrays (..., size) and broadcast. Tangent vectors have `dim` components in the basis of
    `metric`. Unless a family says otherwise, its points are θ. The closed forms do not check that a
    point lies in the family.
    """

    name: str
    size: int
    dim: int
    requirement: str = "finite numbers"
    """What a point consists of, in the words of an error message."""
    precision: float = 1e-14
    """The relative accuracy that numerical solves aim for."""
    solves_geodesics = False
    """Whether each Fisher–Rao geodesic takes a numerical solve, so that thousands of them are slow."""
    _curvature: float
    """The scalar curvature, if it is constant. Other families override `scalar_curvature`."""
    _horizon = 1e300
    """The time, in unit steps, after which a ray that is still inside a ball counts as never leaving it."""

    def __repr__(self) -> str:
        return f"<{self.name} family>"

    # Points

    def _points(self, p: ArrayLike) -> Array:
        points = np.array(p, dtype=np.float64, copy=None, ndmin=1)
        if points.shape[-1] != self.size:
            # A point typed with decimal commas arrives as too many whole numbers.
            has_commas = self.size < points.size <= 2 * self.size and (points == points.round()).all()
            hint = ", with decimal points and not decimal commas" if has_commas else ""
            raise BadInput(
                f"a point of the {self.name} family has length {self.size}, not {points.shape[-1]}; "
                f"give {self.requirement}{hint}"
            )
        return points

    def _split(self, p: ArrayLike) -> tuple[Array, Array]:
        """The two entries of a point or vector of a two-parameter family."""
        p = self._points(p)
        return p[..., 0], p[..., 1]

    def _inside(self, p: Array) -> Mask:
        return np.ones(p.shape[:-1], dtype=bool)

    def _touches_edge(self, p: ArrayLike) -> bool:
        """Whether any of these points has a probability or a weight of 0."""
        return False

    def on_edge(self, p: Array) -> Mask:
        """Which points would be in the family but for a probability or a weight of 0."""
        return np.zeros(p.shape[:-1], dtype=bool)

    def _edge_point(self, p: Array, v: Array) -> Array | None:
        """Where m-geodesics first have such a 0, or NaN. It is None in a family with no such edge."""
        return None

    def contains(self, points: ArrayLike) -> Mask:
        points = self._points(points)
        with np.errstate(all="ignore"):
            return every(np.isfinite(points)) & self._inside(points)

    def _numbers(self, p: ArrayLike) -> Array:
        try:
            return floats(p)
        except (TypeError, ValueError, OverflowError):
            raise BadInput(f"{p!r:.60} is not a list of numbers; give {self.requirement}") from None

    def validate(self, p: ArrayLike) -> Array:
        """One point, checked."""
        point = self._numbers(p)
        if point.ndim > 1:
            raise BadInput(
                f"expected one point, not an array of shape {point.shape}; give {self.requirement}"
            )
        if not self.contains(point):
            raise BadInput(f"{as_text(point)} is outside the {self.name} family; give {self.requirement}")
        return self._points(point)

    def _checked(self, p: ArrayLike, zeros: bool = False) -> Array:
        """The points, each checked as by `validate` but not rescaled. `zeros` allows the edge."""
        points = self._points(self._numbers(p))
        doubtful = points[~self._surely_valid(points)]
        for point in doubtful[~self.on_edge(doubtful)] if zeros else doubtful:
            self.validate(point)
        return points

    def _validate_batch(self, p: ArrayLike) -> Array:
        """A copy of the points, each checked."""
        return self._checked(p).copy()

    def _pairs(self, p: Array, q: Array) -> tuple[Array, ...]:
        try:
            return np.broadcast_arrays(p, q)
        except ValueError:
            raise BadInput(
                f"p has shape {p.shape} and q has {q.shape}; give one q, or one for each p"
            ) from None

    def _origin(self, p: Array) -> Array:
        """What can be taken from every point without changing the geometry, to keep the digits near p."""
        return np.zeros_like(p)

    def _surely_valid(self, p: Array) -> Mask:
        return self.contains(p)

    def require_convex(self, points: ArrayLike) -> None:  # noqa: B027
        """Refuse points where the potential bends downwards or overflows. A built-in family has none."""

    # The two flat charts

    def natural(self, p: ArrayLike) -> Array:
        """θ."""
        return self._points(p).copy()

    def from_natural(self, theta: ArrayLike) -> Array:
        return self._points(theta).copy()

    @abstractmethod
    def expectation(self, p: ArrayLike) -> Array:
        """η = ∇ψ(θ)."""

    @abstractmethod
    def from_expectation(self, eta: ArrayLike) -> Array: ...

    def with_expectation(self, eta: ArrayLike) -> Array:
        """As `from_expectation`, with NaN where no point has this η."""
        return self._or_nan(self.from_expectation(eta))

    def surely_found(self, p: Array, kind: str) -> Mask:
        """Which points have such clear θ ("e") or η ("m") that those nearby can be found from theirs."""
        return np.ones(p.shape[:-1], dtype=bool)

    def _identity(self, p: ArrayLike) -> Array:
        return repeated(np.eye(self.dim), self._points(p))

    _natural_jacobian = _identity

    def _expectation_jacobian(self, p: ArrayLike) -> Array:
        return floats(np.linalg.solve(self._natural_jacobian(p).mT, self.metric(p)))

    @cached_property
    def charts(self) -> dict[str, Chart]:
        def checked(what: str, function: Map) -> Map:
            return partial(at_edge(what)(lambda family, p: function(p)), self)

        return {
            name: Chart(
                checked("this chart", chart.coordinates),
                chart.inverse,
                checked("the Jacobian", chart.jacobian),
                checked("the metric", chart.metric),
            )
            for name, chart in self._charts().items()
        }

    def _charts(self) -> dict[str, Chart]:
        chart = partial(Chart.carrying, self.metric)
        return {
            "ordinary": chart(self._points, self._points, self._identity),
            "natural": chart(self.natural, self.from_natural, self._natural_jacobian),
            "expectation": chart(self.expectation, self.from_expectation, self._expectation_jacobian),
        }

    def chart(self, name: str | None = None) -> Chart:
        """The chart of this name, or else `ordinary`, which for the categorical family is `expectation`."""
        if name is None:
            return self.charts.get("ordinary", self.charts["expectation"])
        if not isinstance(name, str) or name not in self.charts:
            raise unknown("chart", name, self.charts)
        return self.charts[name]

    def _symmetrised(self, v: Array) -> Array:
        """The nearest tangent vector, in a family whose vectors hold a symmetric matrix entry by entry."""
        return v

    def flat_chart(self, kind: str) -> Chart:
        """The chart in which geodesics of this kind, "e" or "m", are straight."""
        return self.charts["natural" if is_e(kind) else "expectation"]

    # Potentials and divergence

    @abstractmethod
    def potential(self, p: ArrayLike) -> Array:
        """ψ."""

    def dual_potential(self, p: ArrayLike) -> Array:
        """ψ* = θ·η − ψ."""
        return total(self.natural(p) * self.expectation(p)) - self.potential(p)

    @abstractmethod
    def kl(self, p: ArrayLike, q: ArrayLike) -> Array:
        """KL[p:q]: the height of ψ at q above its tangent at p."""

    def jeffreys(self, p: ArrayLike, q: ArrayLike) -> Array:
        """KL[p:q] + KL[q:p]."""
        return self.kl(p, q) + self.kl(q, p)

    def bhattacharyya(self, p: ArrayLike, q: ArrayLike, t: ArrayLike = 0.5) -> Array:
        """−log ∫ p¹⁻ᵗqᵗ: the height of the chord of ψ above ψ, at time t from p to q."""
        return bhattacharyya(self, self._points(p), self._points(q), floats(t))

    @at_edge("the leftover", points=3)
    def leftover(self, p: ArrayLike, q: ArrayLike, r: ArrayLike) -> Array:
        """KL[p:r] − KL[p:q] − KL[q:r] = (η_p − η_q)·(θ_q − θ_r)."""
        return 0.0 - self.inner(q, self.velocity(q, p, "m"), self.velocity(q, r, "e"))

    def descent_rate(self, p: Array, r: Array, tangent: Array, kind: str) -> Array:
        """How fast the divergence that the projection of p minimises falls along a tangent at r."""
        return self.inner(r, tangent, self.velocity(r, p, kind))

    # The metric

    @abstractmethod
    def metric(self, p: ArrayLike) -> Array:
        """The Fisher metric, (..., dim, dim)."""

    def scalar_curvature(self, p: ArrayLike) -> Array:
        return repeated(self._curvature, self._points(p))

    @at_edge("the inner product")
    def inner(self, p: ArrayLike, u: ArrayLike, v: ArrayLike) -> Array:
        return total(floats(u) * apply(self.metric(p), floats(v)))

    def norm(self, p: ArrayLike, v: ArrayLike) -> Array:
        return np.sqrt(np.maximum(self.inner(p, v, v), 0))

    @at_edge("the turned vector")
    def turn(self, p: ArrayLike, v: ArrayLike, angle: ArrayLike) -> Array:
        """v rotated in the Fisher metric by `angle` radians, counter-clockwise in θ."""
        if self.dim != 2:
            raise BadInput(f"turning needs two dimensions and the {self.name} family has {self.dim}")
        cosine = np.cos(column(angle))
        # At a saturated point even cos(π/2) = 6e-17 times v can swamp the turned vector.
        cosine[np.abs(cosine) < 1e-15] = 0
        return cosine * floats(v) + np.sin(column(angle)) * self._quarter_turn(self._points(p), floats(v))

    def _quarter_turn(self, p: Array, v: Array) -> Array:
        metric = self.metric(p)
        lowered = apply(metric, v)
        area = np.sqrt(np.linalg.det(metric)) * np.sign(np.linalg.det(self._natural_jacobian(p)))
        return stacked(-lowered[..., 1], lowered[..., 0]) / column(area)

    # e- and m-geodesics

    def _step(self, p: Array, q: Array, kind: str) -> Array:
        """θ_q − θ_p or η_q − η_p."""
        chart = self.flat_chart(kind)
        return chart(q) - chart(p)

    def _flat_velocity(self, p: Array, q: Array, kind: str) -> Array:
        return solve(self.flat_chart(kind).jacobian(p), self._step(p, q, kind))

    def _flat_follow(self, p: Array, v: Array, kind: str) -> Array:
        chart = self.flat_chart(kind)
        return chart.inverse(chart(p) + apply(chart.jacobian(p), v))

    def _ray(self, p: Array, v: Array, t: Array, kind: str) -> Array:
        """As `follow`, with NaN outside the family."""
        try:
            return self._or_nan(self.follow(p, v, t, kind))
        except np.linalg.LinAlgError:
            # One singular matrix fails a whole batch, so find it.
            p, v, t = np.broadcast_arrays(p, v, column(t))
            if p.ndim == 1:
                return np.full(self.size, np.nan)
            return floats([self._ray(*row, kind) for row in zip(p, v, t[..., 0], strict=True)])

    def _or_nan(self, points: Array) -> Array:
        return np.where(self.contains(points)[..., None], points, np.nan)

    @abstractmethod
    def reach(self, p: ArrayLike, v: ArrayLike, kind: str) -> float:
        """The time at which the "e" or "m" geodesic of `follow` leaves the family, or inf."""

    def _flat_transport(self, p: Array, q: Array, v: Array, kind: str) -> Array:
        chart = self.flat_chart(kind)
        return solve(chart.jacobian(q), apply(chart.jacobian(p), v))

    def _straight(self, p: Array, q: Array, t: Array, kind: str) -> Array:
        chart = self.flat_chart(kind)
        return chart.inverse(lerp_logs(chart(p), chart(q), t))

    def _speed(self, p: Array, q: Array, t: Array, kind: str) -> Array:
        points = self._straight(p, q, t, kind)
        return self.norm(points, solve(self.flat_chart(kind).jacobian(points), self._step(p, q, kind)))

    # Fisher–Rao geodesics

    @abstractmethod
    def distance(self, p: ArrayLike, q: ArrayLike) -> Array:
        """The Fisher–Rao distance."""

    @abstractmethod
    def _shortest(self, p: Array, q: Array, t: Array) -> Array: ...

    def _shortest_path(self, p: Array, q: Array) -> Geodesic:
        return ConstantSpeed(partial(self._shortest, p, q), float(self.distance(p, q)))

    @abstractmethod
    def _log_map(self, p: Array, q: Array) -> Array: ...

    @abstractmethod
    def _exp_map(self, p: Array, v: Array) -> Array: ...

    @abstractmethod
    def _levi_civita(self, p: Array, q: Array, v: Array) -> Array: ...

    # All three kinds

    @at_edge("the velocity", points=2)
    def velocity(self, p: ArrayLike, q: ArrayLike, kind: str) -> Array:
        """The velocity at p of the "e", "m" or "fisher-rao" geodesic from p to q."""
        p, q = self._points(p), self._points(q)
        return self._log_map(p, q) if is_fisher_rao(kind) else self._flat_velocity(p, q, kind)

    @at_edge("the geodesic")
    def follow(self, p: ArrayLike, v: ArrayLike, t: ArrayLike, kind: str) -> Array:
        """The point at time t on the geodesic of this kind that leaves p with velocity v."""
        p, v = self._points(p), column(t) * floats(v)
        return self._exp_map(p, v) if is_fisher_rao(kind) else self._flat_follow(p, v, kind)

    @at_edge("the transported vector", points=2)
    def transport(self, p: ArrayLike, q: ArrayLike, v: ArrayLike, kind: str) -> Array:
        """v carried from p to q: fixed in θ ("e") or η ("m"), or parallel along the "fisher-rao" geodesic."""
        p, q, v = self._points(p), self._points(q), floats(v)
        return self._levi_civita(p, q, v) if is_fisher_rao(kind) else self._flat_transport(p, q, v, kind)

    @at_edge("the geodesic", points=2)
    def geodesic(self, p: ArrayLike, q: ArrayLike, t: ArrayLike, kind: str = "e") -> Array:
        """The point at time t on the "e", "m" or "fisher-rao" geodesic from p (t = 0) to q (t = 1)."""
        shortest, p, q, t = is_fisher_rao(kind), self._points(p), self._points(q), floats(t)
        return self._shortest(p, q, t) if shortest else self._straight(p, q, t, kind)

    def path(self, p: ArrayLike, q: ArrayLike, kind: str = "e") -> Geodesic:
        """The whole geodesic from one point to another, with its length."""
        shortest = is_fisher_rao(kind)
        # `validate` rescales, which would cost nearby points their last digits, so its result is not used.
        self.validate(p)
        self.validate(q)
        p, q = self._points(p).copy(), self._points(q).copy()
        return self._shortest_path(p, q) if shortest else self._straight_path(p, q, kind)

    def _straight_path(self, p: Array, q: Array, kind: str) -> Geodesic:
        speed = partial(self._speed, kind=kind)
        points = partial(self._straight, p, q, kind=kind)
        return FlatGeodesic(points, partial(speed, p, q), partial(speed, q, p), self.precision)

    # Balls and bisectors. Kind "m" measures KL[x:centre] and kind "e" measures KL[centre:x].

    def ball(self, centre: ArrayLike, radius: ArrayLike, kind: str) -> DivergenceBall:
        """The points whose "e" or "m" divergence, or "fisher-rao" distance, is at most `radius`."""
        is_fisher_rao(kind, "ball")  # refuses an unknown kind
        centre = self._validate_batch(centre)
        return DivergenceBall(self, centre, checked_radius(radius, centre), kind)

    def _ball_boundary(self, centre: Array, v: Array, radius: Array, kind: str) -> Boundary:
        # Balls of both other kinds reach probabilities of 0, which e-geodesics only tend to.
        return along_rays(self, centre, v, radius, kind, "e" if kind == "e" else "m")

    def bisector(self, p: ArrayLike, q: ArrayLike, kind: str) -> Bisector:
        """The points whose "e" or "m" divergences to p and to q are equal."""
        p, q = self._pairs(self._validate_batch(p), self._validate_batch(q))
        return Bisector(self, p, q, kind)

    def chernoff(self, p: ArrayLike, q: ArrayLike) -> Chernoff:
        """Where the e-geodesic meets the m-bisector. Its KL to p or q is the largest `bhattacharyya`."""
        return chernoff(self, *self._pairs(self._checked(p, zeros=True), self._checked(q, zeros=True)))

    def voronoi(self, sites: ArrayLike, kind: str = "m") -> Voronoi:
        """The cells of the points whose "e" or "m" divergence to each site is the least."""
        return Voronoi(self, sites, kind)

    # Centroids. The private methods take checked points (..., n, size) and weights (..., n) that sum to 1.

    def centroid(self, points: ArrayLike, weights: ArrayLike | None = None, kind: str = "m") -> Array:
        """The point of least weighted "m", "e" or "jeffreys" divergence, or squared "fisher-rao" distance."""
        centroids.check_kind(kind)
        points = centroids.checked_points(self, points)
        return centroids.centroid(self, points, centroids.checked_weights(weights, points), kind)

    def _average(self, points: Array, weights: Array, kind: str) -> Array:
        """The average in θ or in η."""
        chart = self.flat_chart(kind)
        return chart.inverse(average(chart(points), weights))

    def _jeffreys_centroid(self, m: Array, e: Array) -> Array:
        return centroids.jeffreys_centroid(self, m, e)

    def _karcher_mean(self, points: Array, weights: Array) -> Array:
        return centroids.karcher_mean(self, points, weights)

    def kmeans(
        self,
        points: ArrayLike,
        clusters: int | ArrayLike,
        weights: ArrayLike | None = None,
        kind: str = "m",
        *,
        seed: int = 0,
        steps: int = 300,
    ) -> Clustering:
        """Lloyd's steps, from the centres given as `clusters` or from that many drawn by k-means++."""
        steps, seed = checked_count(steps, "steps", 0, 10**6), checked_count(seed, "as a seed", 0, 2**64 - 1)
        if isinstance(clusters, int | float | np.number):
            clusters = checked_count(clusters, "clusters", 1, 10**4)  # type: ignore[arg-type]
        return kmeans(self, points, clusters, weights, kind, seed, steps)

    def centroids(
        self,
        points: ArrayLike,
        labels: ArrayLike,
        weights: ArrayLike | None = None,
        kind: str = "m",
        *,
        most: int | None = None,
    ) -> Array:
        """A centroid for each of the sorted labels, or NaN where there is none.

        Where each point would take a solved geodesic, a class is first merged into at `most` so many points.
        """
        most = None if most is None else checked_count(most, "merged points", 1, 10**4)
        return class_centroids(self, points, labels, weights, kind, most)

    # Samples, which only `Distributions` have

    def fit(self, samples: ArrayLike) -> Array:
        """The maximum-likelihood point of each data set."""
        raise self._no_samples()

    def sample(self, p: ArrayLike, count: Count, rng: Seed = None) -> Array:
        """`count` draws from each point. A count such as (200, 30) gives 200 data sets of 30."""
        raise self._no_samples()

    def _no_samples(self) -> BadInput:
        return BadInput(f"{self.name} has no samples; give a family of distributions, such as gaussian")


class ExpectationPoints(Family):
    """A family whose points are η."""

    def expectation(self, p: ArrayLike) -> Array:
        return self._points(p).copy()

    def from_expectation(self, eta: ArrayLike) -> Array:
        return self._points(eta).copy()

    def _natural_jacobian(self, p: ArrayLike) -> Array:
        return self.metric(p)


class SolvedPairwise(Family):
    """A family whose Fisher–Rao geodesics come from a solve, one pair of points at a time."""

    solves_geodesics = True

    @abstractmethod
    def _shortest_path(self, p: Array, q: Array) -> Geodesic: ...

    def _shortest(self, p: Array, q: Array, t: Array) -> Array:
        p, q = np.broadcast_arrays(p, q)
        pairs, t = np.broadcast_arrays(np.arange(p[..., 0].size).reshape(p.shape[:-1]), t)
        points = np.empty((*t.shape, self.size))
        for pair, ends in enumerate(zip(p.reshape(-1, self.size), q.reshape(-1, self.size), strict=True)):
            points[pairs == pair] = self.path(*ends, "fisher-rao")(t[pairs == pair])
        return points
