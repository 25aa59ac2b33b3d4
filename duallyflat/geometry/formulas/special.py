"""SymPy functions whose derivatives stay accurate where the textbook ones overflow or cancel."""

from functools import reduce
from math import prod
from typing import Any

import numpy as np
import scipy
import sympy

from duallyflat.geometry.formulas.precise import DIGITS
from duallyflat.geometry.numerics import cumulants, stable
from duallyflat.geometry.numerics.log_gamma import log_gamma

VARIABLES = sympy.symbols("x y")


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


class held(_Function):
    """Its argument, which is real. SymPy would multiply it out to find that out."""

    is_real = True

    def _sympystr(self, printer: Any) -> Any:
        return printer.doprint(self.args[0])


class _Positive(_Function):
    def _eval_is_extended_positive(self) -> bool:
        return True

    def _eval_is_finite(self) -> bool:
        return True


class one_minus_square(_Function):
    def fdiff(self, argindex: int = 1) -> Any:
        return -2 * self.args[0]


class arctanh(_Function):
    def fdiff(self, argindex: int = 1) -> Any:
        return 1 / one_minus_square(self.args[0])


class expm1(_Function):
    @classmethod
    def eval(cls, value: Any) -> Any:
        return 2 * sympy.exp(value / 2) * sympy.sinh(value / 2) if value.is_number else None

    def fdiff(self, argindex: int = 1) -> Any:
        return sympy.exp(self.args[0])


class over_expm1(_Function):
    def fdiff(self, argindex: int = 1) -> Any:
        return self * over_expm1(-self.args[0])


class log_abs_expm1(_Function):
    def fdiff(self, argindex: int = 1) -> Any:
        return -over_expm1(-self.args[0])


class erfc(_Positive):
    def fdiff(self, argindex: int = 1) -> Any:
        return -2 / sympy.sqrt(sympy.pi) * sympy.exp(-(self.args[0] ** 2))


class _Derivative(_Function):
    """Its arguments are the order of a derivative, the variable, and any constants."""

    def fdiff(self, argindex: int = 2) -> Any:
        return self.func(self.args[0] + 1, *self.args[1:])


class log_erfc(_Derivative):
    pass


class log_i0(_Derivative):
    pass


class i0(_Positive):
    @classmethod
    def eval(cls, value: Any) -> Any:
        return sympy.besseli(0, value).evalf(DIGITS) if value.is_number else None

    def fdiff(self, argindex: int = 1) -> Any:
        return bessel_i(1, self.args[0])


class bessel_i(_Function):
    def fdiff(self, argindex: int = 2) -> Any:
        order, x = self.args
        return (bessel_i(abs(order - 1), x) + bessel_i(order + 1, x)) / 2


class fixed_power(_Derivative):
    """x to the power of a named constant. SymPy's derivative, a·xᵃ/x, reads 0/0 at 0."""


def _fixed_power(order: float, x: Any, power: Any) -> Any:
    factor = prod(power - k for k in range(int(order)))
    return factor * x ** (power - order) if factor else 0 * x


NUMERIC = {
    "sigmoid": stable.sigmoid,
    "logaddexp": np.logaddexp,
    # With sign(0) = 0, a smooth function such as |x|² would lose its curvature at 0.
    "signum": lambda x: np.where(x < 0, -1.0, 1.0),
    "absolute": np.abs,
    "loggamma": log_gamma,
    "polygamma": lambda order, x: log_gamma(x, int(order) + 1),
    "one_minus_square": lambda x: (1 - x) * (1 + x),
    "arctanh": np.arctanh,
    "expm1": np.expm1,
    "over_expm1": lambda x: 1 / np.expm1(x),
    "log_abs_expm1": lambda x: np.maximum(x, 0) - np.log1p(1 / np.expm1(np.abs(x))),
    "erf": lambda x: scipy.special.erf(x),
    "erfc": lambda x: scipy.special.erfc(x),
    "log_erfc": lambda order, x: cumulants.log_erfc(x, int(order)),
    "i0": lambda x: scipy.special.i0(x),
    "bessel_i": lambda order, x: scipy.special.iv(order, x),
    "log_i0": lambda order, x: cumulants.log_i0(x, int(order)),
    "fixed_power": _fixed_power,
}


def _is_fixed(expression: Any) -> bool:
    return not expression.has(*VARIABLES)


def _stable_log(argument: Any) -> Any:
    """The logarithm, without forming a factor or a sum of exponentials that would overflow."""
    for factor in sympy.Mul.make_args(argument):
        if isinstance(factor, expm1):
            return log_abs_expm1(*factor.args) + sympy.log(absolute(argument / factor))
        if isinstance(factor, i0 | erfc):
            logarithm = log_i0 if isinstance(factor, i0) else log_erfc
            return logarithm(0, *factor.args) + _stable_log(argument / factor)
    logarithms = []
    expanded = argument.replace(sympy.cosh, lambda x: (sympy.exp(x) + sympy.exp(-x)) / 2)
    for term in sympy.Add.make_args(expanded):
        factors = sympy.Mul.make_args(term)
        if not all(isinstance(f, sympy.exp) or (_is_fixed(f) and f.is_positive) for f in factors):
            return sympy.log(argument)
        logarithms.append(sum(f.exp if isinstance(f, sympy.exp) else sympy.log(f) for f in factors))
    return reduce(logaddexp, logarithms)


def _with_erfc(*terms: Any) -> Any:
    """The sum, with 1 - erf(x) as erfc(x), which does not cancel."""
    whole = sympy.Add(*terms)
    constant, rest = whole.as_coeff_Add()
    weight, function = rest.as_coeff_Mul()
    if isinstance(function, sympy.erf) and (abs(weight) - abs(constant)).is_zero:
        return constant * erfc(-sympy.sign(weight * constant) * function.args[0])
    return whole


def with_erfc(expression: Any) -> Any:
    return expression.replace(sympy.Add, _with_erfc) if expression.has(sympy.erf) else expression


def stabilised(expression: Any) -> Any:
    """The same function, in the form that is best to differentiate and evaluate."""
    return (
        with_erfc(expression)
        .replace(sympy.log, _stable_log)
        .replace(sympy.atanh, arctanh)
        .replace(
            lambda part: part.is_Pow and _is_fixed(part.exp) and not part.exp.is_number,
            lambda part: fixed_power(0, *part.args),
        )
    )
