"""Everything that follows numerically from a convex potential and its derivatives."""

from abc import abstractmethod
from dataclasses import replace
from functools import partial
from math import inf

import numpy as np
from numpy.typing import ArrayLike

from duallyflat.geometry.core.ball import Boundary, along_rays
from duallyflat.geometry.core.family import SolvedPairwise
from duallyflat.geometry.core.geodesic import ConstantSpeed, Geodesic
from duallyflat.geometry.core.kinds import is_e
from duallyflat.geometry.numerics.arrays import (
    Array,
    Mask,
    Rows,
    all_positive,
    apply,
    as_text,
    average,
    column,
    floats,
    in_rows,
    lerp,
    solve,
    total,
)
from duallyflat.geometry.numerics.boundary_value import Solution, connect
from duallyflat.geometry.numerics.exits import first_exit, time_to_zero
from duallyflat.geometry.numerics.failures import NoSolution
from duallyflat.geometry.numerics.newton import inverse_times, is_well_posed, match_gradient
from duallyflat.geometry.numerics.relaxation import relax
from duallyflat.geometry.numerics.roots import rising_roots
from duallyflat.geometry.numerics.shooting import Connections, Insides, Shot, shoot
from duallyflat.geometry.numerics.stable import integrated

# Times at which a whole curve is checked, closest together near its ends.
_CHECKPOINTS = np.sin(np.linspace(0, np.pi / 2, 129)) ** 2
_MANY = 8  # pairs; fewer are solved more quickly one at a time


def _segments(p: Array, step: Array, u: Array, chosen: Mask) -> tuple[Array, Array]:
    """Points at fractions u of the chosen steps, and those steps."""
    p, step = (np.broadcast_to(array, (*chosen.shape, p.shape[-1]))[chosen] for array in (p, step))
    return p + u[:, None, None] * step, step


class PotentialFamily(SolvedPairwise):
    """A family that needs no closed form but the derivatives of ψ.

    Its points are θ, or differ from θ only by a shift or a sign. Convexity is checked only in one or
    two dimensions.
    """

    precision = 1e-13
    anchor: Array
    """A point well inside the domain, at which ψ is strictly convex."""
    _reach_rounds = 10
    _horizon = 1e6  # further out, the terms of `kl` can cancel

    @abstractmethod
    def _derivative(self, p: Array, order: int) -> Array:
        """The derivative of ψ with respect to the point, of shape (..., dim, ..., dim), up to order 3."""

    def _derivatives(self, p: Array, *orders: int) -> list[Array]:
        return [self._derivative(p, order) for order in orders]

    def _defined(self, p: Array) -> Mask:
        """Where solvers may step. It can be a larger region than the family."""
        return self._inside(p)

    def potential(self, p: ArrayLike) -> Array:
        return self._derivative(self._points(p), 0)

    def expectation(self, p: ArrayLike) -> Array:
        return self._derivative(self._points(p), 1)

    def metric(self, p: ArrayLike) -> Array:
        return self._derivative(self._points(p), 2)

    def kl(self, p: ArrayLike, q: ArrayLike) -> Array:
        p, q = self._points(p), self._points(q)
        (at_p, gradient), at_q = self._derivatives(p, 0, 1), self.potential(q)

        def remainder(u: Array, chosen: Mask) -> Array:
            points, step = _segments(p, q - p, u, chosen)
            return column(1 - u) * self.inner(points, step, step)

        terms = np.abs(at_p) + np.abs(at_q) + total(np.abs(gradient * (q - p)))
        gap = integrated(at_q - at_p - total(gradient * (q - p)), terms, remainder)
        return np.where((gap < 0) & (gap > -1e-14 * terms), 0, gap)[()]

    def leftover(self, p: ArrayLike, q: ArrayLike, r: ArrayLike) -> Array:
        p, q, r = self._points(p), self._points(q), self._points(r)
        return total(self._step(q, p, "m") * self._step(r, q, "e"))

    def scalar_curvature(self, p: ArrayLike) -> Array:
        metric, cubic = self._derivatives(self._points(p), 2, 3)
        basis = np.linalg.inv(np.linalg.cholesky(metric))
        cubic = np.einsum("...ai,...bj,...ck,...ijk->...abc", basis, basis, basis, cubic)
        return ((cubic**2).sum(axis=(-3, -2, -1)) - total(np.einsum("...abb->...a", cubic) ** 2)) / 4

    # The inverse of the gradient, and m-geodesics

    def _solved(self, eta: Array, start: Array | None = None, steps: int = 400) -> Array:
        """The points that have these η, with NaN where there is none in the family."""
        start = self.anchor if start is None else start
        target, start = (array.reshape(-1, self.dim) for array in np.broadcast_arrays(eta, start))
        points = match_gradient(lambda x: self._derivatives(x, 0, 1, 2), self._defined, target, start, steps)
        points[~self.contains(points)] = np.nan
        return points.reshape(eta.shape)

    def with_expectation(self, eta: ArrayLike) -> Array:
        return self._solved(self._points(eta), steps=100)

    def surely_found(self, p: Array, kind: str) -> Mask:
        return is_well_posed(p, *self._derivatives(p, 1, 2)) | is_e(kind)

    def from_expectation(self, eta: ArrayLike) -> Array:
        eta = self._points(eta)
        points = self._solved(eta)
        if (missing := np.isnan(points[..., 0])).any():
            raise NoSolution(
                f"no point of the {self.name} family was found with gradient {as_text(eta[missing][0])}: "
                "the solve left the domain or did not converge; give a value that the gradient takes"
            )
        return points

    def _require_inside(self, points: Array, p: Array, q: Array, kind: str) -> Array:
        """Points of the geodesics from p to q, checked."""
        if (missing := ~self.contains(points)).any():
            raise self._exit_error(p, q, kind, missing)
        return points

    def _exit_error(self, p: Array, q: Array, kind: str, missing: Mask) -> NoSolution:
        p, q = (np.broadcast_to(end, (*missing.shape, self.dim))[missing][0] for end in (p, q))
        name = "Fisher–Rao geodesic" if kind == "fisher-rao" else f"{kind}-geodesic"
        cause = "leaves the domain" if kind == "e" else "leaves the domain or could not be solved"
        return NoSolution(
            f"the {name} from {as_text(p)} to {as_text(q)} {cause}; "
            "move the points closer together or widen the domain"
        )

    def _straight(self, p: Array, q: Array, t: Array, kind: str, start: Array | None = None) -> Array:
        if is_e(kind):
            return self._require_inside(lerp(p, q, t), p, q, kind)
        start = lerp(p, q, np.clip(t, 0, 1)) if start is None else start
        points = self._solved(lerp(self.expectation(p), self.expectation(q), t), start)
        return self._require_inside(points, p, q, kind)

    def _average(self, points: Array, weights: Array, kind: str) -> Array:
        mean = average(points, weights)
        return mean if is_e(kind) else self._solved(average(self.expectation(points), weights), mean)

    def _straight_path(self, p: Array, q: Array, kind: str) -> Geodesic:
        known = self._straight(p, q, _CHECKPOINTS, kind)
        self.require_convex(known)

        def points(t: Array) -> Array:
            start = np.stack([np.interp(t, _CHECKPOINTS, entries) for entries in known.T], axis=-1)
            return self._straight(p, q, t, kind, start)

        return replace(super()._straight_path(p, q, kind), points=points)

    def _step(self, p: Array, q: Array, kind: str) -> Array:
        if is_e(kind):
            return apply(self._natural_jacobian(p), q - p)
        at_p, at_q = self.expectation(p), self.expectation(q)

        def rate(u: Array, chosen: Mask) -> Array:
            pairs = np.asarray(chosen.any(axis=-1))
            points, step = _segments(p, q - p, u, pairs)
            return apply(self._expectation_jacobian(points), step)[:, chosen[pairs]]

        return integrated(at_q - at_p, np.abs(at_p) + np.abs(at_q), rate)

    def _speed(self, p: Array, q: Array, t: Array, kind: str) -> Array:
        points = self._straight(p, q, t, kind)
        if is_e(kind):
            return self.norm(points, q - p)
        step = self._step(p, q, kind)
        return np.sqrt(np.abs(total(step * inverse_times(self.metric(points), step))))

    def _ray(self, p: Array, v: Array, t: Array, kind: str) -> Array:
        if is_e(kind):
            return self._or_nan(p + column(t) * v)
        return self._solved(self.expectation(p) + column(t) * apply(self._expectation_jacobian(p), v), p, 50)

    def reach(self, p: ArrayLike, v: ArrayLike, kind: str) -> float:
        """Found by a search. An exit more than a million unit steps away counts as none."""
        p, v, speed = self._points(p), floats(v), float(self.norm(p, v))
        if not speed:
            return inf
        if is_e(kind):
            return first_exit(lambda t: self.contains(p + column(t) * v), 1e6 / speed)
        eta, rate = self.expectation(p), apply(self._expectation_jacobian(p), v)
        horizon, rounds = 1e6 / speed, self._reach_rounds
        return first_exit(lambda t: self._has_gradient(eta + column(t) * rate, p), horizon, rounds, 40)

    def _has_gradient(self, eta: Array, near: Array) -> Mask:
        """Whether some point has this η. A solve for it may start from `near`."""
        return ~np.isnan(self._solved(eta, near, steps=50)[..., 0])

    # Fisher–Rao geodesics, solved for the offset from p

    def _offset(self, p: Array, q: Array) -> Array:
        return q - p

    def _moved(self, p: Array, offset: Array) -> Array:
        return p + offset

    def _offset_rate(self, p: Array, v: Array) -> Array:
        """How fast the offset from p changes along a tangent vector there."""
        return v

    def _connection(self, p: Array, offset: Array) -> tuple[Array, Array]:
        """The metric and the Christoffel symbols of the first kind, with respect to the offset."""
        points = self._moved(p, offset)
        metric, cubic = self._derivatives(points, 2, 3)
        christoffel = cubic / 2
        christoffel[~self._defined(points)] = np.nan
        return metric, christoffel

    def _from_offset_rate(self, p: Array, rate: Array) -> Array:
        return solve(self._offset_rate(p[..., None, :], self._identity(p)).mT, rate)

    def _seen_from(self, p: Array) -> tuple[Connections, Insides]:
        return (
            lambda offset, rows: self._connection(p[rows], offset),
            lambda offset, rows: self.contains(self._moved(p[rows], offset)),
        )

    def _connected(self, p: Array, q: Array) -> Solution:
        solution = connect(partial(self._connection, p), self._offset(p, q), self.precision)
        if solution and self.contains(self._moved(p, solution(_CHECKPOINTS))).all():
            return solution
        raise self._exit_error(p, q, "fisher-rao", np.array(True))

    def _shortest_path(self, p: Array, q: Array) -> Geodesic:
        solution = self._connected(p, q)

        def points(t: Array) -> Array:
            if ((t < -1e-9) | (t > 1 + 1e-9)).any():
                raise NoSolution("a solved geodesic is known only between its ends; give t from 0 to 1")
            return self._moved(p, solution(t))

        return ConstantSpeed(points, solution.length)

    def distance(self, p: ArrayLike, q: ArrayLike) -> Array:
        p, q = np.broadcast_arrays(self._points(p), self._points(q))
        if p.size >= _MANY * self.dim:
            return self.norm(p, self._log_map(p, q))
        lengths = [self.path(p[pair], q[pair], "fisher-rao").length for pair in np.ndindex(p.shape[:-1])]
        return floats(lengths).reshape(p.shape[:-1])[()]

    def _log_map(self, p: Array, q: Array) -> Array:
        shape, (p, q) = in_rows(self._validate_batch(p), self._validate_batch(q))
        rates = np.full(p.shape, np.nan)
        if len(p) >= _MANY:
            rates = relax(*self._seen_from(p), self._offset(p, q), self.precision)
        for row in np.flatnonzero(np.isnan(rates[:, 0])):
            rates[row] = self._connected(p[row], q[row]).velocity
        return self._from_offset_rate(p, rates).reshape(*shape, self.dim)

    def _shoot(self, p: Array, vectors: Array, length: Array) -> Shot:
        """`shoot` from each row of p, with its unit tangent vectors (k, dim)."""
        return shoot(*self._seen_from(p), self._offset_rate(p[:, None], vectors), length, 10 * self.precision)

    def _carried(self, p: Array, *vectors: Array) -> tuple[Array, Array]:
        """The end of the geodesic whose velocity is the first of the vectors, and the last one there."""
        shape, (p, *vectors_in_rows) = in_rows(self._validate_batch(p), *vectors)
        start = np.stack(vectors_in_rows, axis=1)
        sizes = column(self.norm(p[:, None], start))
        shot = self._shoot(p, start / np.where(sizes > 0, sizes, 1), sizes[:, 0, 0])
        if not shot.whole.all():
            row = shot.whole.argmin()
            raise NoSolution(
                f"the Fisher–Rao geodesic from {as_text(p[row])} along {as_text(start[row, 0])} "
                "leaves the domain or could not be followed; give a shorter step"
            )
        ends = self._moved(p, shot.ends)
        last = self._from_offset_rate(ends, shot.vectors[:, -1]) * sizes[:, -1]
        return ends.reshape(*shape, self.dim), last.reshape(*shape, self.dim)

    def _exp_map(self, p: Array, v: Array) -> Array:
        return self._carried(p, v)[0]

    def _levi_civita(self, p: Array, q: Array, v: Array) -> Array:
        return self._carried(p, self._log_map(p, q), v)[1]

    # Balls

    def _ball_boundary(self, centre: Array, v: Array, radius: Array, kind: str) -> Boundary:
        if kind != "fisher-rao":
            # A ray in θ needs no solve, and a convex domain holds all of it up to the edge.
            return along_rays(self, centre, v, radius, kind, "e")

        # Each distance would take a solve, so follow the Fisher–Rao geodesics out instead.
        ends, _, exits, whole = self._shoot(centre, v[:, None], radius)

        def until_edge(t: Array, rows: Rows) -> Array:
            return np.where(
                self.contains(self._moved(centre[rows], ends[rows] + column(t) * exits[rows])), -1, np.nan
            )

        ones = np.ones(len(ends))
        shares = rising_roots(until_edge, -floats(exits.any(axis=-1)), ones / 2, ones, ones).times
        return Boundary(self._moved(centre, ends + column(shares) * exits), ~whole)


class PositiveParameters(PotentialFamily):
    """A family whose domain is where all its parameters are positive."""

    _horizon = 1e300

    def _inside(self, p: Array) -> Mask:
        return all_positive(p)

    def reach(self, p: ArrayLike, v: ArrayLike, kind: str) -> float:
        return time_to_zero(p, v) if is_e(kind) else super().reach(p, v, kind)
