"""Two unit vectors carried from P to Q, each by the e-rule or the m-rule."""

from contextlib import suppress
from functools import cached_property

import numpy as np

from duallyflat.diagrams.atlases.atlas import Atlas
from duallyflat.diagrams.components.paths import Kind
from duallyflat.errors import BadInput
from duallyflat.geometry import Array
from duallyflat.geometry.numerics.arrays import column, lerp

Rules = tuple[Kind, Kind]  # for u and for v
PAIRS: tuple[Rules, ...] = (("e", "m"), ("e", "e"), ("m", "m"))

_MOST_STRETCH = 1e7  # of the product of the two lengths; beyond it, rounding shows in the inner product


class Journey:
    """At P, u is `heading` degrees from the direction of travel, and v is `angle` degrees on from u."""

    def __init__(self, atlas: Atlas, p: Array, q: Array, heading: float, angle: float) -> None:
        self.atlas, self.p, self.q, self.angle = atlas, p, q, angle
        self.u = atlas.family.turn(p, self._forward(p), np.radians(heading))
        self.v = atlas.family.turn(p, self.u, np.radians(angle))
        self._check_route()

    def _forward(self, point: Array) -> Array:
        """The unit vector at a point that heads the way that Q lies from P."""
        step = self.atlas.tangent(point, self.q - self.p)
        length = self.atlas.family.norm(point, step)
        return step / length if length else self.atlas.directions(point)[0]

    def _check_route(self, detour: Array | float = 0) -> None:
        """Refuse a route that leaves the family, or on which the vectors blow up."""
        family, t = self.atlas.family, np.linspace(0, 1, 129)
        # Each pass closes in on where v is longest, since a typed metric can vanish between two samples.
        for _ in range(7):
            route = self.route(t) + _bow(t) * detour
            if not family.contains(route).all():
                raise BadInput("the straight route from p leaves the domain; move it to the same side as p")
            family.require_convex(route)
            try:
                u, v = (family.norm(route, each) for each in self.carried(route, PAIRS[0]))
            except np.linalg.LinAlgError:
                u = v = np.array(np.inf)
            if not (u * v).max() < _MOST_STRETCH:
                raise BadInput(
                    f"the metric on the way makes the vectors stretch more than {_MOST_STRETCH:g} "
                    "times; move it nearer p"
                )
            t = np.clip(t[v.argmax()] + np.ptp(t) * np.linspace(-1, 1, 129) / 128, 0, 1)

    def route(self, t: Array, detour: float = 0) -> Array:
        """Straight in the home chart, or bowed aside by a `detour` of up to 1."""
        straight = np.where(self.p == self.q, self.p, lerp(self.p, self.q, t))
        return straight + detour * _bow(t) * self._aside if detour else straight

    @cached_property
    def _aside(self) -> Array:
        """A step to the right of the route's middle, short enough for the detour to stay in the family."""
        atlas, middle = self.atlas, (self.p + self.q) / 2
        length = atlas.family.norm(middle, atlas.tangent(middle, self.q - self.p)) or 1
        right = atlas.family.turn(middle, self._forward(middle), -np.pi / 2)
        aside = min(0.3 * length, 1) * atlas.change(middle, right)
        for share in 0.7 ** np.arange(20):
            with suppress(BadInput):
                self._check_route(1.3 * share * aside)
                return share * aside
        return 0 * aside

    def carried(self, points: Array, rules: Rules, angle: float | None = None) -> tuple[Array, Array]:
        family = self.atlas.family
        v = self.v if angle in (None, self.angle) else family.turn(self.p, self.u, np.radians(angle))
        u = family.transport(self.p, points, self.u, rules[0])
        return u, family.transport(self.p, points, v, rules[1])

    def product(self, points: Array, rules: Rules) -> Array:
        return self.atlas.family.inner(points, *self.carried(points, rules))


def _bow(t: Array) -> Array:
    return column(2 * t * (1 - t))
