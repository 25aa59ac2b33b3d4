"""SymPy functions whose derivatives stay accurate where the textbook ones overflow or cancel."""

from functools import reduce
from typing import Any

import numpy as np
import sympy

from duallyflat.geometry.numerics import stable
from duallyflat.geometry.numerics.log_gamma import log_gamma


class _Function(sympy.Function):  # type: ignore[misc]
    """SymPy has no type annotations."""


class sigmoid(_Function):
    def fdiff(self, argindex: int = 1) -> Any:
        return self * sigmoid(-self.args[0])


class logaddexp(_Function):
    def fdiff(self, argindex: int = 1) -> Any:
        return sigmoid(self.args[argindex - 1] - self.args[2 - argindex])


class signum(_Function):
    def fdiff(self, argindex: int = 1) -> Any:
        return sympy.S.Zero


class absolute(_Function):
    """|x| for real x. SymPy's own allows complex x, and differentiates into delta functions."""

    @classmethod
    def eval(cls, value: Any) -> Any:
        return abs(value) if value.is_number else None

    def fdiff(self, argindex: int = 1) -> Any:
        return signum(self.args[0])


NUMERIC = {
    "sigmoid": stable.sigmoid,
    "logaddexp": np.logaddexp,
    # With sign(0) = 0, a smooth function such as |x|² would lose its curvature at 0.
    "signum": lambda x: np.where(x < 0, -1.0, 1.0),
    "absolute": np.abs,
    "loggamma": log_gamma,
    "polygamma": lambda order, x: log_gamma(x, int(order) + 1),
}


def _stable_log(argument: Any) -> Any:
    """The logarithm, through `logaddexp` if the argument is a sum of exponentials."""
    logarithms = []
    expanded = argument.replace(sympy.cosh, lambda x: (sympy.exp(x) + sympy.exp(-x)) / 2)
    for term in sympy.Add.make_args(expanded):
        factors = sympy.Mul.make_args(term)
        if not all(isinstance(f, sympy.exp) or (f.is_number and f.is_positive) for f in factors):
            return sympy.log(argument)
        logarithms.append(sum(f.exp if isinstance(f, sympy.exp) else sympy.log(f) for f in factors))
    return reduce(logaddexp, logarithms)


def stabilised(expression: Any) -> Any:
    """The same function, in the form that is best to differentiate and evaluate."""
    return expression.replace(sympy.log, _stable_log)
