"""Removable singularities: where a formula reads 0/0, as sinh(x)/x does at 0, but its function is smooth."""

from itertools import product

import numpy as np
import sympy

from duallyflat.geometry.formulas.domain import informative
from duallyflat.geometry.formulas.formula import Expression, Formula
from duallyflat.geometry.formulas.special import VARIABLES, absolute
from duallyflat.geometry.formulas.symbolic import Compiled, Hole, Symbolic, compiled
from duallyflat.geometry.numerics.arrays import Array, column, floats
from duallyflat.geometry.numerics.exits import last_inside

_START = np.array([0.371, 0.613])  # a generic point, which is unlikely to be special to a formula
_OUTWARD = np.geomspace(1e-3, 1e4, 330)
_SCAN = np.concatenate([-_OUTWARD[::-1], _OUTWARD])
_MOST_ZEROS = 6
_DIRECTIONS = np.array([[0.8, 0.6], [-0.8, -0.6], [-0.28, 0.96], [0.28, -0.96]])
_DISTANCES = 2 ** np.arange(-24, 14, 0.5)


class FilledHoles:
    """A formula's `holes`, and what must still be `positive` and `nonzero` once they are filled."""

    @np.errstate(all="ignore")
    def __init__(self, formula: Formula, function: Symbolic, dim: int) -> None:
        self._function, self._dim = function, dim
        self.positive = informative(formula.positive)
        self.nonzero: list[Expression] = []
        self.holes: list[Hole] = []
        for factor in informative(formula.nonzero):
            factor_at = compiled([factor], dim)
            zeros = [zero for axis in np.eye(dim) for zero in _crossings(factor_at, axis)]
            zeros = zeros or _touching_zeros(factor, factor_at, dim)
            smooth = [zero for zero in zeros if self._is_smooth(zero)]
            poles = [zero for zero in zeros if not any(zero is each for each in smooth)]
            if not smooth or (poles and len(factor.free_symbols) > 1):
                self.nonzero.append(factor)
                continue
            # The other zeros still bound the domain, as ±π do for x/sin(x).
            variable = min(factor.free_symbols, key=str)
            self.nonzero += [variable - pole[VARIABLES.index(variable)] for pole in poles]
            self.holes.append(Hole(factor, self._width(factor_at, smooth[0])))
            allowed = [absolute(factor), absolute(-factor)]
            if (factor_at(self._around(smooth[0], 1e-4)) > 0).all():
                allowed.append(factor)
            self.positive = [condition for condition in self.positive if condition not in allowed]

    def _around(self, zero: Array, distance: float) -> Array:
        return zero + distance * _DIRECTIONS[: 2 * self._dim, : self._dim]

    def _is_smooth(self, zero: Array) -> bool:
        """Whether ψ and two derivatives have limits there, the same from every side where it is defined."""
        if not np.isfinite(self._function(self._around(zero, 1e-3), (0,))).any():
            return False
        near = np.vstack([self._around(zero, distance) for distance in (1e-9, 1e-11)])
        jets = np.hstack([d.reshape(len(near), -1) for d in self._function.precisely(near, (0, 1, 2))])
        jets = jets[~np.isnan(jets).any(axis=1)]
        return len(jets) > 1 and bool(np.ptp(jets, axis=0).max() < 1e-5 * np.abs(jets[:, 1:]).max())

    def _width(self, factor_at: Compiled, zero: Array) -> float:
        """The size of the factor below which floating point loses the last digits of the Hessian."""
        width = 0.0
        for direction in self._around(0 * zero, 1):
            good = 0
            for point in zero + column(_DISTANCES) * direction:
                (rough,), (exact,) = self._function(point, (2,)), self._function.precisely(point, (2,))
                if good == 4 or not np.isfinite(exact).all():
                    break
                good = good + 1 if np.abs(rough - exact).max() <= 1e-12 * np.abs(exact).max() else 0
                width = width if good else max(width, abs(factor_at(point).item()))
        return width


def _crossings(factor_at: Compiled, axis: Array) -> list[Array]:
    """Where a factor changes sign along a line parallel to an axis, the nearest first."""
    start = _START[: len(axis)]

    def sign(t: Array) -> Array:
        return np.sign(factor_at(start + column(t) * axis)[..., 0])

    def zero_after(k: int) -> Array:
        return start + axis * last_inside(lambda t: sign(t) == signs[k], _SCAN[k], _SCAN[k + 1], 11)

    signs = sign(_SCAN)
    changes = np.flatnonzero(signs[:-1] * signs[1:] < 0)
    return [zero_after(k) for k in changes[np.abs(_SCAN[changes]).argsort()][:_MOST_ZEROS]]


def _touching_zeros(factor: Expression, factor_at: Compiled, dim: int) -> list[Array]:
    """Zeros with no change of sign, as in (x - 1)² + y². Only 0 and the roots of linear parts are tried."""
    places = {0.0}
    for part in factor.atoms(sympy.Add):
        constant, rest = part.as_independent(*VARIABLES)
        slope, variable = rest.as_independent(*VARIABLES, as_Add=False)
        if variable.is_Symbol:
            places.add(float(-constant / slope))
    points = floats(list(product(sorted(places), repeat=dim)))
    return list(points[np.abs(factor_at(points)[:, 0]) < 1e-20])
