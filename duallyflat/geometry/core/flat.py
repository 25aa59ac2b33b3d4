"""Projections onto a subfamily that is affine in θ or in η."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from duallyflat.errors import BadInput
from duallyflat.geometry.core.kinds import dual, is_e
from duallyflat.geometry.core.projection import divergence, slope
from duallyflat.geometry.numerics.arrays import Array, Mask, as_text, column, floats
from duallyflat.geometry.numerics.exits import last_inside
from duallyflat.geometry.numerics.failures import NoSolution

if TYPE_CHECKING:
    from duallyflat.geometry.core.family import Family

# The times that a walk tries, in batches. The shortest cannot fail, so they are all in the first batch.
_STRIDES = [2 ** np.arange(-40.0, -4), *2 ** np.arange(-4, 36, 0.125).reshape(-1, 16)]


class Walk(NamedTuple):
    """A curve, with increasing times along it and its points at those times."""

    curve: Callable[[Array], Array]
    times: Array
    points: Array


class Flat:
    """The subfamily through some points that is affine in θ (kind "e") or in η (kind "m")."""

    def __init__(self, family: "Family", points: list[ArrayLike] | Array, kind: str) -> None:
        if len(points) < 2:
            raise BadInput("a flat subfamily needs two points or more; give two for a line")
        self.family, self.kind = family, kind
        self._origin, *others = (family.validate(point) for point in points)
        self._directions = family.velocity(self._origin, others, kind)
        gram = family.inner(self._origin, self._directions[:, None], self._directions)
        lengths = np.sqrt(gram.diagonal())
        if not lengths.all() or np.linalg.eigvalsh(gram / lengths / column(lengths))[0] < 1e-12:
            raise BadInput("one of the points adds no direction to the subfamily; remove or move it")

    def __call__(self, weights: ArrayLike) -> Array:
        """The point with these affine weights (..., k) on all of the given points but the first."""
        return self.family.follow(self._origin, floats(weights) @ self._directions, 1, self.kind)

    def project(self, p: ArrayLike, kind: str | None = None) -> Array:
        """The projection of p. The default kind is the other one, which is unique and obeys Pythagoras."""
        other = dual(self.kind)
        if kind is None or dual(kind) == self.kind:
            return self._foot(self.family.validate(p), other)
        if len(self._directions) > 1:
            raise BadInput(
                f"an {kind}-projection onto an {kind}-flat subfamily need not be unique and is searched for "
                f"only on lines; use the {other}-projection"
            )
        return self._lowest(self.family.validate(p), kind)

    def tangent(self, points: Array) -> Array:
        """At points of a line, its velocity from the first given point toward the second."""
        if len(self._directions) > 1:
            raise BadInput("only a line has one tangent; give the subfamily two points")
        return self.family.transport(self._origin, points, self._directions[0], self.kind)

    def _unit(self, point: Array) -> Array:
        tangent = self.tangent(point)
        return tangent / self.family.norm(point, tangent)

    @np.errstate(all="ignore")
    def walk(self, start: Array) -> Walk:
        """Follow a line both ways from one of its points, at first at unit speed, as far as floats allow."""
        family, unit = self.family, self._unit(start)

        def curve(t: Array) -> Array:
            return family.follow(start, unit, t, self.kind)

        times, points = [np.zeros(1)], [start[None]]
        for sign in (-1, 1):
            reach = family.reach(start, sign * unit, self.kind)
            for strides in _STRIDES:
                # Ever longer steps, which then shorten again toward an edge.
                ahead = sign / (1 / strides + 1 / reach)
                try:
                    reached = curve(ahead)
                    speed = family.norm(reached, self.tangent(reached))
                except (NoSolution, np.linalg.LinAlgError):
                    break
                valid = np.logical_and.accumulate(family.contains(reached) & np.isfinite(np.log(speed)))
                times.append(ahead[valid])
                points.append(reached[valid])
                if not valid.all():
                    break
        ordered, order = np.unique(np.concatenate(times), return_index=True)
        return Walk(curve, ordered, np.vstack(points)[order])

    @np.errstate(all="ignore")
    def _lowest(self, p: Array, kind: str) -> Array:
        """The projection of the line's own kind. Walk out from the dual one, and refine the lowest minima."""
        family, (curve, times, points) = self.family, self.walk(self._foot(p, dual(kind)))

        def rising(r: Array) -> Mask:
            return slope(family, p, r, self.tangent(r), kind) > 0

        heights, rises = divergence(family, p, points, kind), rising(points)
        turns = sorted(np.flatnonzero(~rises[:-1] & rises[1:]), key=lambda turn: heights[turn])
        refined = [last_inside(lambda t: ~rising(curve(t)), times[k], times[k + 1], 11) for k in turns[:3]]
        feet = [curve(floats(time)) for time in refined]
        lows = [float(divergence(family, p, foot, kind)) for foot in feet]
        if not min(lows, default=np.inf) <= np.nanmin(heights) * (1 + 1e-6) + 1e-24:
            raise NoSolution(
                f"the {kind}-projection of {as_text(p)} is on the edge of the family; "
                "move the point nearer the subfamily"
            )
        return feet[np.argmin(lows)]

    def _foot(self, p: Array, kind: str) -> Array:
        """The dual projection, by Newton's method: follow the tangential part of the velocity towards p."""
        family, foot, last_size = self.family, self._origin, np.inf
        for _ in range(1000):
            basis = family.transport(self._origin, foot, self._directions, self.kind)
            basis = basis / column(family.norm(foot, basis))
            rates = family.descent_rate(p, foot, basis, kind)
            step = np.linalg.lstsq(family.inner(foot, basis[:, None], basis), rates)[0] @ basis
            size, moved = float(family.norm(foot, step)), self._descend(p, foot, step, kind)
            stalled = size < 1e-6 and (size >= last_size / 2 or not size)
            if stalled and np.allclose(moved, foot, 1e-6, 1e-6 * size):
                return moved
            if moved is foot:
                break
            foot, last_size = moved, size
        raise NoSolution(
            f"the {kind}-projection of {as_text(p)} leaves the family or did not converge; "
            "move the point nearer the subfamily"
        )

    @np.errstate(all="ignore")
    def _descend(self, p: Array, foot: Array, step: Array, kind: str) -> Array:
        """The longest of 1, ½, ¼, ... of the step that stays in the family and lowers the divergence.

        This is Armijo's rule. Without it the steps would oscillate where probabilities saturate.
        """
        ceiling = divergence(self.family, p, foot, kind) * (1 + 1e-12) + 1e-28
        size = self.family.norm(foot, step)
        # A long step could cross a gap in the domain, and land on another piece of it.
        reach = self.family.reach(foot, step, "e") if is_e(self.kind) else np.inf
        fractions = 0.5 ** np.arange(1000)
        for fraction in fractions[fractions < reach]:
            try:
                moved = self.family.follow(foot, step, fraction, self.kind)
            except (NoSolution, np.linalg.LinAlgError):
                continue
            enough = ceiling - (size > 1e-3) * fraction * size * size / 4
            if self.family.contains(moved) and divergence(self.family, p, moved, kind) <= enough:
                return moved
        return foot
