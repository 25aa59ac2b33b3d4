"""Projections onto subfamilies, and the em algorithm.

The m-projection of p minimises KL[p:r] over the subfamily and the e-projection minimises KL[r:p]. Each is
named after the geodesic from p that meets the subfamily at a right angle.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike

from duallyflat.errors import BadInput

from .arrays import Array, Mask, column, floats, prepend, show, total
from .categorical import Categorical, compared
from .critical import Nature, critical_parameters
from .exits import first_exit
from .failures import NoSolution
from .manifold import Family, checked_count, is_e

# A walk tries a row at a time. The shortest strides cannot fail, so they share one.
_STRIDES = [2 ** np.arange(-40.0, -4), *2 ** np.arange(-4, 36, 0.125).reshape(-1, 16)]


def divergence(family: Family, p: ArrayLike, r: ArrayLike, kind: str) -> Array:
    """What the projection of p minimises: KL[r:p] for kind "e" and KL[p:r] for kind "m"."""
    return family.kl(r, p) if is_e(kind) else family.kl(p, r)


def _pull(family: Family, p: Array, r: Array, tangent: Array, kind: str) -> Array:
    """How fast the divergence falls along a tangent: its inner product with the velocity from r to p."""
    if isinstance(family, Categorical) and not is_e(kind):
        # Where the first probability is tiny, that velocity has lost digits and this pairing has not.
        change, logits, r = np.broadcast_arrays(compared(p, r)[2], prepend(0.0, tangent), r)
        return total(change * (logits - np.take_along_axis(logits, r.argmax(axis=-1, keepdims=True), -1)))
    return family.inner(r, tangent, family.velocity(r, p, kind))


def _slope(family: Family, p: Array, r: Array, tangent: Array, kind: str) -> Array:
    """The rise of the divergence for a step of Fisher length 1 from r along the tangent."""
    return -_pull(family, p, r, tangent, kind) / family.norm(r, tangent)


def angle(family: Family, p: Array, r: Array, tangent: Array, kind: str) -> float:
    """Radians, in the Fisher metric at r, between a tangent and the geodesic that leaves r for p."""
    cosine = -_slope(family, p, r, tangent, kind) / family.norm(r, family.velocity(r, p, kind))
    return float(np.arccos(np.clip(cosine, -1, 1)))


@dataclass(frozen=True)
class CriticalPoint:
    parameter: float
    point: Array
    divergence: float
    nature: Nature


@dataclass(frozen=True)
class Arc:
    """A parametric curve in a family. `curve` maps an array of parameters to points."""

    family: Family
    curve: Callable[[Array], ArrayLike]
    interval: tuple[float, float] = (0.0, 1.0)
    closed: bool = False
    """Whether the two ends of the interval are the same point, as on a circle."""
    tangent: Callable[[Array], Array] | None = None
    """Maps points of the curve to vectors that point forward along it. Critical points gain digits by it."""

    def __post_init__(self) -> None:
        if not -np.inf < self.interval[0] < self.interval[1] < np.inf:
            raise BadInput(
                f"{show(self.interval)} is not an interval; give two finite numbers, the smaller first"
            )

    def __call__(self, u: ArrayLike) -> Array:
        (start, end), u = self.interval, floats(u)
        wrapped = start + (u - start) % (end - start) if self.closed else u
        return floats(self.curve(wrapped.ravel())).reshape(*u.shape, self.family.size)

    def critical_points(self, p: ArrayLike, kind: str) -> list[CriticalPoint]:
        """Every point where the "e" or "m" geodesic from p meets the curve at a right angle, in order."""
        point, (start, end) = self.family.validate(p), self.interval

        def profile(u: Array) -> Array:
            points = self(u)
            if (outside := ~self.family.contains(points)).any():
                raise BadInput(
                    f"the curve leaves the family at parameter {show(u[outside][0])}; shorten its interval"
                )
            if self.tangent is None:
                return divergence(self.family, point, points, kind)
            return _slope(self.family, point, points, self.tangent(points), kind)

        # A closed curve is searched past its seam, and the repeats are dropped.
        overlap, seam = self.closed * (end - start) * np.array([0.1, 1e-7])
        found = critical_parameters(profile, start - overlap, end + overlap, is_slope=bool(self.tangent))
        kept = [(u, self(u), nature) for u, nature in found if start - seam <= u < end - seam]
        return [
            CriticalPoint(max(u, start), r, float(divergence(self.family, point, r, kind)), nature)
            for u, r, nature in kept
        ]

    def project(self, p: ArrayLike, kind: str) -> Array:
        """The point of least divergence, which may be an end of the curve."""
        minima = [
            critical.point for critical in self.critical_points(p, kind) if critical.nature == "minimum"
        ]
        with np.errstate(all="ignore"):
            ends = self(self.interval)
        options = floats([*minima, *ends[self.family.contains(ends)]])
        if not len(options):
            raise NoSolution(
                "the divergence keeps falling to the edge of the family; shorten the curve's interval"
            )
        return options[divergence(self.family, self.family.validate(p), options, kind).argmin()]


class Walk(NamedTuple):
    """A curve, with rising times along it and its points at those times."""

    curve: Callable[[Array], Array]
    times: Array
    points: Array


def _first(holds: Callable[[Array], Mask], low: Array, high: Array) -> Array:
    """The time at which a condition that fails at `low` starts to hold, before `high`."""
    for _ in range(11):
        times = np.linspace(low, high, 33)
        last = int(np.append(holds(times[1:-1]), True).argmax())
        low, high = times[last : last + 2]
    return low


class Flat:
    """The subfamily through some points that is affine in θ (kind "e") or in η (kind "m")."""

    def __init__(self, family: Family, points: list[ArrayLike] | Array, kind: str) -> None:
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
        dual = "m" if is_e(self.kind) else "e"
        if kind is None or is_e(kind) == is_e(dual):
            return self._foot(self.family.validate(p), dual)
        if len(self._directions) > 1:
            raise BadInput(
                f"an {kind}-projection onto an {kind}-flat subfamily need not be unique and is searched for "
                f"only on lines; use the {dual}-projection"
            )
        return self._lowest(self.family.validate(p), kind, dual)

    def arc(self) -> Arc:
        """A line as an `Arc`, out to the edge of the family or a million unit steps."""
        family, unit = self.family, self._unit(self._origin)

        def extent(v: Array) -> float:
            limit = min(1e6, family.reach(self._origin, v, self.kind) * (1 - 1e-9))
            # Far along an e-line probabilities underflow, although the line never ends.
            held = first_exit(
                lambda t: family.contains(family.follow(self._origin, v, t, self.kind)), limit, 1
            )
            return float(np.arcsinh(min(limit, 0.9 * held)))

        return Arc(
            family,
            lambda u: family.follow(self._origin, unit, np.sinh(u), self.kind),
            (-extent(-unit), extent(unit)),
            tangent=self.tangent,
        )

    def tangent(self, points: Array) -> Array:
        """At points of a line, its velocity from the first given point toward the second."""
        if len(self._directions) > 1:
            raise BadInput("only a line can be an arc; give the subfamily two points")
        return self.family.transport(self._origin, points, self._directions[0], self.kind)

    def _unit(self, point: Array) -> Array:
        tangent = self.tangent(point)
        return tangent / self.family.norm(point, tangent)

    @np.errstate(all="ignore")
    def walk(self, start: Array) -> Walk:
        """A line, leaving one of its points at unit speed both ways, for as far as it can be computed."""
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
                sound = np.logical_and.accumulate(family.contains(reached) & np.isfinite(np.log(speed)))
                times.append(ahead[sound])
                points.append(reached[sound])
                if not sound.all():
                    break
        ordered, order = np.unique(np.concatenate(times), return_index=True)
        return Walk(curve, ordered, np.vstack(points)[order])

    @np.errstate(all="ignore")
    def _lowest(self, p: Array, kind: str, dual: str) -> Array:
        """Walk out from the unique foot, and refine the lowest steps on which the divergence turns upward."""
        family, (curve, times, points) = self.family, self.walk(self._foot(p, dual))

        def rising(r: Array) -> Mask:
            return _slope(family, p, r, self.tangent(r), kind) > 0

        heights, rises = divergence(family, p, points, kind), rising(points)
        turns = sorted(np.flatnonzero(~rises[:-1] & rises[1:]), key=lambda turn: heights[turn])
        feet = [curve(_first(lambda t: rising(curve(t)), *times[turn : turn + 2])) for turn in turns[:3]]
        lows = [float(divergence(family, p, foot, kind)) for foot in feet]
        if not min(lows, default=np.inf) <= np.nanmin(heights) * (1 + 1e-6) + 1e-24:
            raise NoSolution(
                f"the {kind}-projection of {show(p)} is on the edge of the family; "
                "move the point nearer the subfamily"
            )
        return feet[np.argmin(lows)]

    def _foot(self, p: Array, kind: str) -> Array:
        """Newton's method: follow the part of the velocity towards p that lies along the subfamily."""
        family, foot, last_size = self.family, self._origin, np.inf
        for _ in range(1000):
            basis = family.transport(self._origin, foot, self._directions, self.kind)
            basis = basis / column(family.norm(foot, basis))
            pull = _pull(family, p, foot, basis, kind)
            step = np.linalg.lstsq(family.inner(foot, basis[:, None], basis), pull)[0] @ basis
            size, moved = float(family.norm(foot, step)), self._descend(p, foot, step, kind)
            if (
                size < 1e-6
                and (size >= last_size / 2 or not size)
                and np.allclose(moved, foot, 1e-6, 1e-6 * size)
            ):
                return moved
            if moved is foot:
                break
            foot, last_size = moved, size
        raise NoSolution(
            f"the {kind}-projection of {show(p)} leaves the family or did not converge; "
            "move the point nearer the subfamily"
        )

    @np.errstate(all="ignore")
    def _descend(self, p: Array, foot: Array, step: Array, kind: str) -> Array:
        """The longest of 1, ½, ¼, ... of the step that stays in the family and falls far enough.

        Merely not climbing would let the steps bounce from side to side where probabilities saturate.
        """
        ceiling = divergence(self.family, p, foot, kind) * (1 + 1e-12) + 1e-28
        size = self.family.norm(foot, step)
        for fraction in 0.5 ** np.arange(1000):
            try:
                moved = self.family.follow(foot, step, fraction, self.kind)
            except (NoSolution, np.linalg.LinAlgError):
                continue
            enough = ceiling - (size > 1e-3) * fraction * size * size / 4
            if self.family.contains(moved) and divergence(self.family, p, moved, kind) <= enough:
                return moved
        return foot


@dataclass(frozen=True)
class Alternation:
    """The history of the em algorithm."""

    points: Array
    """The start, and then each foot in turn: on the data, on the model, on the data, ..."""
    divergences: Array
    """KL[data:model] between each of those points and the next; it never rises."""


class Subfamily(Protocol):
    @property
    def family(self) -> Family: ...

    def project(self, p: Array, kind: str) -> Array: ...


def em(data: Subfamily, model: Subfamily, start: ArrayLike, steps: int) -> Alternation:
    """From a point of the model, `steps` rounds of an e-projection onto the data and an m-projection back."""
    points = [model.family.validate(start)]
    for _ in range(checked_count(steps, "steps", 1, 10_000)):
        on_data = data.project(points[-1], "e")
        points += [on_data, model.project(on_data, "m")]
    history = floats(points)
    on_data, on_model = np.repeat(history[1::2], 2, axis=0), np.repeat(history[::2], 2, axis=0)[1:-1]
    return Alternation(history, model.family.kl(on_data, on_model))
