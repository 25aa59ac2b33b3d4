"""The points that have the same divergence to two given points."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from duallyflat.errors import BadInput
from duallyflat.geometry.core.flat import Flat
from duallyflat.geometry.core.kinds import dual
from duallyflat.geometry.core.projection import divergence
from duallyflat.geometry.numerics.arrays import Array, Mask, Rows, as_text, column, floats, total
from duallyflat.geometry.numerics.roots import rising_roots

if TYPE_CHECKING:
    from duallyflat.geometry.core.family import Family

# A geodesic jumps at once to the zeros that its other end has. This time is just after that.
_AT_ONCE = 1e-300


def _nearer_end_first(p: Array, q: Array, nearer_q: Mask) -> tuple[Array, Array]:
    """p and q, with the one nearer the bisector first. Measuring from the other would lose digits."""
    swap = nearer_q[..., None]
    return np.where(swap, q, p), np.where(swap, p, q)


class Crossing(NamedTuple):
    """The `foot` is at time `t` from `start` to `end`, which are p and q, or q and p where it is `from_q`."""

    start: Array
    end: Array
    from_q: Mask
    t: Array
    foot: Array


@np.errstate(invalid="ignore")
def crossing(family: "Family", p: Array, q: Array, kind: str) -> Crossing:
    """Where the dual geodesic from p to q is equally far from both. It is half way if they are equal."""

    def imbalance(start: Array, end: Array, t: ArrayLike) -> Array:
        points = family.geodesic(start, end, t, dual(kind))
        a, b = np.sqrt(divergence(family, points, np.stack([start, end]), kind))
        return np.where(a == b, 0, (a - b) / (a + b))

    half_way = np.where((p == q).all(axis=-1), 0, imbalance(p, q, 0.5))
    from_q = half_way < 0
    start, end = _nearer_end_first(p, q, from_q)
    starts, ends = start.reshape(-1, family.size), end.reshape(-1, family.size)

    def function(t: Array, rows: Rows) -> Array:
        return imbalance(starts[rows], ends[rows], t)

    ones = np.ones(len(starts))
    at_zero = np.where(family.on_edge(ends), imbalance(starts, ends, _AT_ONCE), -1)
    t = rising_roots(function, at_zero, ones / 2, ones / 2, 1e-10 * ones).times.reshape(from_q.shape)
    t = np.where(half_way == 0, 0.5, t)
    return Crossing(start, end, from_q, t, family.geodesic(start, end, np.maximum(t, _AT_ONCE), dual(kind)))


@dataclass(frozen=True, eq=False)
class Bisector:
    """KL[x:p] = KL[x:q] for kind "m", which is flat in η, or KL[p:x] = KL[q:x] for "e", which is flat in θ.

    p and q are batches of the same shape. In two dimensions, call it with times for its points.
    """

    family: "Family"
    p: Array
    q: Array
    kind: str

    def __post_init__(self) -> None:
        if (same := ~(self._divergences[0] > 0)).any():
            raise BadInput(f"p and q are both {as_text(self.p[same][0])}, so they have no bisector; move one")

    @cached_property
    def _divergences(self) -> tuple[Array, Array]:
        """That of p from q, and that of q from p."""
        family, p, q, kind = self.family, self.p, self.q, self.kind
        return divergence(family, p, q, kind), divergence(family, q, p, kind)

    # In any dimension

    @cached_property
    def normal(self) -> Array:
        """In the bisector's flat chart, normal·x − offset is the divergence to p minus that to q."""
        return self.family._step(self.p, self.q, dual(self.kind))

    @cached_property
    def offset(self) -> Array:
        at_p, at_q = self._divergences
        start = self.family.flat_chart(self.kind)(_nearer_end_first(self.p, self.q, at_q < at_p)[0])
        return total(self.normal * start) + np.where(at_q < at_p, -at_q, at_p)

    @cached_property
    def point(self) -> Array:
        """Where it cuts the geodesic of its own kind from p to q. In one dimension this is all of it."""
        # Along that geodesic the difference of the two divergences is linear.
        at_p, at_q = self._divergences
        t = np.minimum(at_p, at_q) / (at_p + at_q)
        return self.family.geodesic(*_nearer_end_first(self.p, self.q, at_q < at_p), t, self.kind)

    @cached_property
    def _crossing(self) -> Crossing:
        return crossing(self.family, self.p, self.q, self.kind)

    @property
    def foot(self) -> Array:
        """Where it meets the dual geodesic from p to q at a right angle, and comes nearest to them."""
        return self._crossing.foot

    @property
    def foot_time(self) -> Array:
        """The time at which that geodesic reaches the foot."""
        return np.where(self._crossing.from_q, 1 - self._crossing.t, self._crossing.t)[()]

    # In two dimensions

    @cached_property
    def tangent(self) -> Array:
        """The unit vector along it at `point`. In θ, p is then on the left."""
        family, point = self.family, self.point
        if family.dim != 2:
            raise BadInput(
                f"a bisector is a line only in two dimensions, and the {family.name} family has "
                f"{family.dim}; use its point, or its normal and offset"
            )
        kind = dual(self.kind)
        across = family.transport(self.p, point, family.velocity(self.p, self.q, kind), kind)
        along = family.turn(point, across, np.pi / 2)
        return along / column(family.norm(point, along))

    @np.errstate(all="ignore")
    def __call__(self, t: ArrayLike) -> Array:
        """The points at times t along the `tangent` from `point`, with NaN beyond the edge of the family."""
        return self.family._ray(self.point, self.tangent, floats(t), self.kind)

    @cached_property
    def span(self) -> Array:
        """The two times (..., 2) at which it leaves the family, which may be infinite."""
        rays = zip(self.point.reshape(-1, self.family.size), self.tangent.reshape(-1, 2), strict=True)
        times = [[sign * self.family.reach(p, sign * v, self.kind) for sign in (-1, 1)] for p, v in rays]
        return floats(times).reshape(self.tangent.shape)

    @cached_property
    def line(self) -> Flat:
        """The bisector of one pair as a flat subfamily, to project onto."""
        if self.p.ndim > 1:
            raise BadInput("a batch of bisectors is not one line; give one p and one q")
        return Flat(self.family, [self.point, self(min(1, self.span[1] / 2))], self.kind)
