"""Projections onto subfamilies, and the em algorithm.

The m-projection of p minimises KL[p:r] over the subfamily and the e-projection minimises KL[r:p]. Each is
named after the geodesic from p that meets the subfamily at a right angle.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from duallyflat.errors import BadInput

from .arrays import Array, column, floats, show
from .critical import Nature, critical_parameters
from .exits import first_exit
from .failures import NoSolution
from .manifold import Family, checked_count, is_e


def _divergence(family: Family, p: Array, r: Array, kind: str) -> Array:
    return family.kl(r, p) if is_e(kind) else family.kl(p, r)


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
            return _divergence(self.family, point, points, kind)

        # A closed curve is searched past its seam, and the repeats are dropped.
        overlap, seam = self.closed * (end - start) * np.array([0.1, 1e-7])
        found = critical_parameters(profile, start - overlap, end + overlap)
        return [
            CriticalPoint(max(u, start), self(u), profile(floats([u])).item(), nature)
            for u, nature in found
            if start - seam <= u < end - seam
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
        return options[_divergence(self.family, self.family.validate(p), options, kind).argmin()]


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
        return self.arc().project(p, kind)

    def arc(self) -> Arc:
        """A line as an `Arc`, out to the edge of the family or a million unit steps."""
        if len(self._directions) > 1:
            raise BadInput("only a line can be an arc; give the subfamily two points")
        family, unit = self.family, self._directions[0] / self.family.norm(self._origin, self._directions[0])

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
        )

    def _foot(self, p: Array, kind: str) -> Array:
        """Newton's method: follow the part of the velocity towards p that lies along the subfamily."""
        family, foot, last_size = self.family, self._origin, np.inf
        for _ in range(1000):
            basis = family.transport(self._origin, foot, self._directions, self.kind)
            basis = basis / column(family.norm(foot, basis))
            pull = family.inner(foot, basis, family.velocity(foot, p, kind))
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
        """The longest of 1, ½, ¼, ... of the step that stays in the family and does not climb."""
        ceiling = _divergence(self.family, p, foot, kind) * (1 + 1e-12) + 1e-28
        for fraction in 0.5 ** np.arange(200):
            try:
                moved = self.family.follow(foot, step, fraction, self.kind)
            except (NoSolution, np.linalg.LinAlgError):
                continue
            if self.family.contains(moved) and _divergence(self.family, p, moved, kind) <= ceiling:
                return moved
        return foot


@dataclass(frozen=True)
class Alternation:
    """The history of the em algorithm."""

    points: Array
    """The start, and then each foot in turn: on the data, on the model, on the data, ..."""
    divergences: Array
    """KL[data:model] between each of those points and the next; it never rises."""


def em(data: Flat | Arc, model: Flat | Arc, start: ArrayLike, steps: int) -> Alternation:
    """From a point of the model, `steps` rounds of an e-projection onto the data and an m-projection back."""
    family, points, divergences = model.family, [model.family.validate(start)], []
    for _ in range(checked_count(steps, "steps", 1, 10_000)):
        on_data = data.project(points[-1], "e")
        on_model = model.project(on_data, "m")
        divergences += [family.kl(on_data, points[-1]), family.kl(on_data, on_model)]
        points += [on_data, on_model]
    return Alternation(floats(points), floats(divergences))
