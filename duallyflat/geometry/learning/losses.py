"""The kinds of loss: a divergence from a target, a typed formula and a Python function."""

from collections.abc import Callable
from math import nan

import numpy as np
from numpy.typing import ArrayLike

from duallyflat.errors import BadInput, blame, wrong_result
from duallyflat.geometry.core.family import Family
from duallyflat.geometry.core.kinds import is_e
from duallyflat.geometry.core.projection import divergence
from duallyflat.geometry.formulas import to_latex
from duallyflat.geometry.formulas.custom import Constants, constant_values, read_formula
from duallyflat.geometry.formulas.names import name_in
from duallyflat.geometry.formulas.sampled import derivatives_along
from duallyflat.geometry.learning.descent import Flow, Loss, checked_time
from duallyflat.geometry.numerics.arrays import Array, apply, column, floats
from duallyflat.geometry.numerics.failures import NoSolution

_KL_KINDS = {"forward": "m", "reverse": "e"}


class KLLoss(Loss):
    """KL[target:x] for kind "m", and KL[x:target] for "e". Its flow is the geodesic of that kind."""

    def __init__(self, family: Family, target: ArrayLike, kind: str = "m") -> None:
        is_e(kind)  # refuses an unknown kind
        with blame("target"):
            self.family, self.target, self.kind = family, family.validate(target).copy(), kind

    def __call__(self, p: ArrayLike) -> Array:
        return divergence(self.family, self.target, p, self.kind)

    def _steepest(self, p: Array) -> Array:
        return 0.0 - self.family.velocity(p, self.target, self.kind)

    def _differential(self, p: Array) -> Array:
        return self.family.inner(p[..., None, :], np.eye(self.family.dim), self._steepest(p)[..., None, :])

    def flow(self, start: ArrayLike, duration: float) -> Flow:
        start, duration = self._checked_start(start), checked_time(duration, "duration")
        try:
            path = self.family.path(start, self.target, self.kind)
        except NoSolution:
            return super().flow(start, duration)  # as far as the edge of a typed domain
        return Flow(lambda t: path(-np.expm1(-t)), duration, "finished")


class FormulaLoss(Loss):
    """A formula in x and y, the coordinates of a point in a chart. It need not be convex."""

    def __init__(
        self, family: Family, formula: str, chart: str | None = None, constants: Constants = None
    ) -> None:
        self.family, self._chart = family, family.chart(chart)
        if not isinstance(formula, str):
            raise BadInput(f"{formula!r:.60} is not a formula; give text in x and y")
        if family.dim > 2 or chart == "probabilities":
            raise BadInput(
                "a formula has only x and y; give a chart with two coordinates, or give a function"
            )
        values = constant_values(formula, None, constants)
        self._tree, self._function, _ = read_formula(formula, family.dim, values)

    def latex(self, symbol1: str = "x", symbol2: str = "y") -> str:
        """The formula in the given variables, without dollars."""
        return to_latex.latex(self._tree, {"x": symbol1, "y": symbol2})

    def __call__(self, p: ArrayLike) -> Array:
        return self._function(self._chart(p), (0,))[0]

    def _differential(self, p: Array) -> Array:
        return apply(self._chart.jacobian(p).mT, self._function(self._chart(p), (1,))[0])


class FunctionLoss(Loss):
    """A Python function of one point. It is called only inside the family, and differentiated numerically."""

    def __init__(self, family: Family, function: Callable[[Array], ArrayLike]) -> None:
        if not callable(function):
            raise BadInput(f"{function!r:.60} is not a function; give one that takes a point")
        self.family, self._function = family, function

    def _at(self, point: Array) -> float:
        try:
            value = self._function(point)
        except (ArithmeticError, ValueError) as error:
            if isinstance(error, BadInput):
                raise
            return nan  # as from math.log outside its domain
        if np.size(value) != 1 or np.asarray(value).dtype.kind not in "iuf":
            raise wrong_result(self._function, value, "number")
        return floats(value).item()

    def __call__(self, p: ArrayLike) -> Array:
        p = self.family._points(p)
        inside = self.family.contains(p)
        values = np.full(inside.shape, nan)
        values[inside] = [self._at(point) for point in p[inside]]
        return values[()]

    @np.errstate(all="ignore")
    def _differential(self, p: Array) -> Array:
        family, size = self.family, self.family.size
        # Each line of the fit is a point that stays fixed, and a vector there that grows along one axis.
        steps = 0.1 * np.diagonal(family.metric(p), axis1=-2, axis2=-1).ravel() ** -0.5
        points = p.reshape(-1, size).repeat(family.dim, axis=0)
        vectors = column(steps) * np.tile(np.eye(family.dim), (len(points) // family.dim, 1))
        slopes = derivatives_along(
            lambda both: self(family._ray(both[..., :size], both[..., size:], floats(1), "e")),
            np.hstack([points, 0 * vectors]),
            np.hstack([0 * points, vectors]),
        )[0][:, 0]
        return (slopes / steps).reshape(*p.shape[:-1], family.dim)


def loss_of(
    family: Family, source: str, target: ArrayLike, chart: str | None = None, constants: Constants = None
) -> KLLoss | FormulaLoss:
    """KL[target:x] for "forward", KL[x:target] for "reverse", or a formula in a chart's x and y."""
    name = name_in(source, None, constants, "loss", _KL_KINDS)
    return KLLoss(family, target, _KL_KINDS[name]) if name else FormulaLoss(family, source, chart, constants)
