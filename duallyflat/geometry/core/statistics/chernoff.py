"""How well two points can be told apart: Bhattacharyya divergences, and the largest of them."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from duallyflat.errors import BadInput
from duallyflat.geometry.core.bisector import crossing
from duallyflat.geometry.numerics.arrays import Array, as_text, column, lerp
from duallyflat.geometry.numerics.failures import NoSolution
from duallyflat.geometry.numerics.stable import times_log

if TYPE_CHECKING:
    from duallyflat.geometry.core.family import Family


class Chernoff(NamedTuple):
    """The `point` at time `t` on the e-geodesic whose KL to both ends is the same, the `information`."""

    information: Array
    t: Array
    point: Array


class _Between:
    """A point x of the e-geodesic from p to q.

    If they are close, rounding moves x by much of their distance. Its velocities to them measure how far.
    """

    def __init__(self, family: "Family", p: Array, q: Array, x: Array) -> None:
        self.family, self.kl_p, self.kl_q = family, family.kl(x, p), family.kl(x, q)
        self.equal = (p == q).all(axis=-1)
        # At the edge the velocities are infinite, so they are left at 0.
        edge = (family.on_edge(x) | np.isnan(x[..., 0]))[..., None]
        self.x, p, q = (np.where(edge, 1 / (1 + family.size), point) for point in (x, p, q))
        self.to_p, self.to_q = family.velocity(self.x, p, "e"), family.velocity(self.x, q, "e")

    def bhattacharyya(self, t: Array) -> Array:
        """For any x, it is (1 − t) KL[x:p] + t KL[x:q] less the KL from x to the true point at time t."""
        error = lerp(self.to_p, self.to_q, t)
        weighted = times_log(1 - t, self.kl_p) + times_log(t, self.kl_q)
        return np.where(self.equal, 0, np.maximum(weighted - self.family.inner(self.x, error, error) / 2, 0))

    def balanced(self, t: Array) -> Array:
        """When the two KLs are equal, by a Newton step from x. It is t where they hardly change."""
        tangent = self.to_q - self.to_p
        slope, behind = (self.family.inner(self.x, v, tangent) for v in (tangent, -self.to_p))
        return np.where(slope > self.kl_p / 100, np.clip((behind + self.kl_q - self.kl_p) / slope, 0, 1), t)


def _centred(family: "Family", p: Array, q: Array) -> tuple[Array, Array, Array]:
    """p and q measured from an origin between them, and that origin."""
    origin = family._origin(family._straight(p, q, np.array(0.5), "e"))
    return p - origin, q - origin, origin


@np.errstate(all="ignore")
def bhattacharyya(family: "Family", p: Array, q: Array, t: Array) -> Array:
    if not ((t >= 0) & (t <= 1)).all():
        raise BadInput("t is not a weight; give a t from 0 to 1")
    p, q, _ = _centred(family, p, q)
    x = np.where(column(t) == 0, p, np.where(column(t) == 1, q, family._straight(p, q, t, "e")))
    # Distributions that share no outcome have no points between them, and are infinitely far apart.
    return np.where(np.isnan(x[..., 0]), family.kl(p, q), _Between(family, p, q, x).bhattacharyya(t))[()]


@np.errstate(all="ignore")
def chernoff(family: "Family", p: Array, q: Array) -> Chernoff:
    if (apart := np.isnan(family._straight(p, q, np.array(0.5), "e")[..., 0])).any():
        raise NoSolution(
            f"{as_text(p[apart][0])} and {as_text(q[apart][0])} share no outcome, so their Chernoff "
            "information is infinite and they have no Chernoff point; give two that overlap"
        )
    p, q, origin = _centred(family, p, q)
    found = crossing(family, p, q, "m")
    between = _Between(family, found.start, found.end, found.foot)
    t = between.balanced(found.t)
    return Chernoff(between.bhattacharyya(t)[()], np.where(found.from_q, 1 - t, t)[()], found.foot + origin)
