"""A geodesic that has been solved once and can then be evaluated and measured cheaply."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from numpy.typing import ArrayLike

from duallyflat.errors import BadInput
from duallyflat.geometry.numerics.arrays import Array, floats
from duallyflat.geometry.numerics.chebyshev import Piecewise, running_integral

FunctionOfTime = Callable[[Array], Array]


@dataclass(frozen=True)
class Geodesic(ABC):
    """The curve from p at t = 0 to q at t = 1."""

    points: FunctionOfTime

    def __call__(self, t: ArrayLike) -> Array:
        return self.points(floats(t))

    @property
    def length(self) -> float:
        """The Fisher length of the whole curve."""
        return self._length_to(1.0)

    def length_to(self, t: float) -> float:
        """The Fisher length from 0 to t."""
        if not -1e-9 <= t <= 1 + 1e-9:
            raise BadInput(f"t = {t:g} is beyond the ends of the geodesic; give a t from 0 to 1")
        return self._length_to(min(float(t), 1.0)) if t > 0 else 0.0

    @abstractmethod
    def _length_to(self, t: float) -> float: ...


@dataclass(frozen=True)
class ConstantSpeed(Geodesic):
    """A Fisher–Rao geodesic, whose speed is constant."""

    speed: float

    def _length_to(self, t: float) -> float:
        return t * self.speed


@dataclass(frozen=True)
class FlatGeodesic(Geodesic):
    """An e- or m-geodesic.

    Each half is measured from its own end: nearly all of the length can lie within 1e-16 of q,
    where 1 - t has no digits left.
    """

    speed_from_p: FunctionOfTime
    speed_from_q: FunctionOfTime
    precision: float

    @cached_property
    def _halves(self) -> list[Piecewise]:
        return [running_integral(f, 0.5, self.precision) for f in (self.speed_from_p, self.speed_from_q)]

    @cached_property
    def _whole(self) -> float:
        return sum(half(0.5).item() for half in self._halves)

    def _length_to(self, t: float) -> float:
        if t == 1:
            return self._whole
        first, second = self._halves
        return max(0.0, first(t).item() if t <= 0.5 else self._whole - second(1 - t).item())
