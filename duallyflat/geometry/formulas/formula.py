"""The syntax tree of a typed formula as a SymPy expression, and the conditions under which it is defined."""

import ast
import operator
from collections.abc import Callable, Mapping
from math import isinf, prod
from typing import Any

import sympy

from duallyflat.errors import BadInput
from duallyflat.geometry.formulas.precise import DIGITS
from duallyflat.geometry.formulas.special import VARIABLES, absolute, expm1, held, i0

Expression = Any

MOST_NESTING = 12
_LARGEST_EXACT = 10_000
_MOST_TERMS = 500
_EXPANDING = ("sin", "cos", "sinh", "cosh", "tanh")  # SymPy splits their arguments into real and imaginary

_NAMES = {"x": VARIABLES[0], "y": VARIABLES[1], "e": sympy.E, "pi": sympy.pi}
FUNCTIONS: dict[str, Callable[[Expression], Expression]] = {
    **{
        name: getattr(sympy, name)
        for name in ("exp", "log", "sqrt", "sin", "cos", "sinh", "cosh", "tanh", "atan")
    },
    **{name: getattr(sympy, name) for name in ("asinh", "acosh", "atanh", "erf")},
    "expm1": expm1,
    "i0": i0,
    "ln": sympy.log,
    "log2": lambda x: sympy.log(x, 2),
    "log10": lambda x: sympy.log(x, 10),
    "log1p": lambda x: sympy.log(1 + x),
    "abs": absolute,
    "lgamma": lambda x: sympy.loggamma(x.evalf() if x.is_number else x),
    "softplus": lambda x: sympy.log(1 + sympy.exp(x)),
}
_LOWER_ENDS = {"log": 0, "ln": 0, "log2": 0, "log10": 0, "log1p": -1, "lgamma": 0, "sqrt": 0}
_LOWER_ENDS |= {"acosh": 1, "atanh": -1}
_UPPER_ENDS = {"atanh": 1}
_OPERATORS = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: operator.pow,
}


def in_floats(expression: Expression, digits: int = 15) -> Expression:
    """SymPy's `evalf`, which would multiply out the argument of a function that it cannot evaluate."""
    masks = {call: sympy.Dummy() for call in expression.atoms(sympy.Function) if not call.is_number}
    return expression.xreplace(masks).evalf(digits).xreplace({mask: call for call, mask in masks.items()})


def _bounded(expression: Expression) -> Expression:
    """Large exact numbers become floats, so that no tower of powers can grow without bound."""
    large = [n for n in expression.atoms(sympy.Rational) if max(abs(n.p), n.q) > _LARGEST_EXACT]
    expression = expression.xreplace({n: n.evalf(DIGITS) for n in large})
    numeric = in_floats(expression)
    if numeric.has(sympy.I, sympy.zoo, sympy.nan, sympy.oo, -sympy.oo) or any(
        n and not 1e-300 <= abs(n) <= 1e300 for n in numeric.atoms(sympy.Float)
    ):
        raise BadInput(
            "part of the formula is not a real number of size 1e-300 to 1e300; check its constants"
        )
    return expression


def _terms(expression: Expression) -> float:
    """At most how many there would be if it were multiplied out."""
    counts = [_terms(part) for part in expression.args]
    if expression.is_Pow and expression.exp.is_Number:
        return min(counts[0], _MOST_TERMS + 1.0) ** min(abs(float(expression.exp)), 10)
    return sum(counts) if expression.is_Add else prod(counts)


def _number(value: float) -> Expression:
    if isinstance(value, int):
        return _bounded(sympy.Integer(value))
    # With fewer digits, exp(x - 0.3) - 1 and x - 0.3 would not vanish at the same point.
    return _bounded(sympy.oo if isinf(value) else sympy.Float(repr(value), DIGITS))


def constants_in(tree: ast.expr) -> list[str]:
    """The names that stand for numbers which the user gives, in alphabetical order."""
    names = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
    return sorted(names - {*_NAMES, *FUNCTIONS, "inf"})


class Formula:
    """An expression, with what must hold for every part of it to be defined.

    Each of the `constants` is a number, or a symbol that stands for one.
    """

    def __init__(self, tree: ast.expr, constants: Mapping[str, float | Expression] | None = None) -> None:
        self._names = _NAMES | {
            name: _number(value) if isinstance(value, float) else value
            for name, value in (constants or {}).items()
        }
        self.positive: list[Expression] = []
        self.nonzero: list[Expression] = []
        self.expression = self._read(tree, 0)
        parts = [self.expression, *self.positive, *self.nonzero]
        self.dim = 2 if any(part.has(VARIABLES[1]) for part in parts) else 1

    def _read(self, node: ast.expr, depth: int) -> Expression:
        if depth > MOST_NESTING:
            raise BadInput(f"the formula nests functions and powers over {MOST_NESTING} deep; simplify it")
        match node:
            case ast.Constant(value=int() | float() as number):
                return _number(number)
            case ast.Name(id=name) if name in self._names:
                return self._names[name]
            case ast.UnaryOp(op=sign, operand=operand):
                value = self._read(operand, depth + isinstance(operand, ast.UnaryOp))
                return -value if isinstance(sign, ast.USub) else value
            case ast.BinOp(left=left, op=op, right=right):
                depth += isinstance(op, ast.Pow)
                sides = self._read(left, depth), self._read(right, depth)
                return self._combine(op, *sides, is_named=bool(constants_in(right)))
            case ast.Call(func=ast.Name(id=name), args=[argument]):
                value = self._read(argument, depth + 1)
                if name in _LOWER_ENDS:
                    self._require_positive(value - _LOWER_ENDS[name], strictly=name != "sqrt")
                if name in _UPPER_ENDS:
                    self._require_positive(_UPPER_ENDS[name] - value, strictly=True)
                if name in _EXPANDING and value.has(*VARIABLES) and _terms(value) > _MOST_TERMS:
                    value = held(value)
                return _bounded(FUNCTIONS[name](value))
        raise BadInput(
            f"{ast.unparse(node)!r} cannot appear in a formula; use x, y, numbers, + - * / ^ and "
            "functions of one argument"
        )

    def _combine(self, op: ast.operator, left: Expression, right: Expression, is_named: bool) -> Expression:
        if isinstance(op, ast.Div):
            if right.is_zero:
                raise BadInput("the formula divides by 0; check its constants")
            self._require_nonzero(right)
        elif isinstance(op, ast.Pow):
            if left.is_nonpositive and right.free_symbols:
                raise BadInput(f"a varying power of {left.evalf(6)} is not real; give a base above 0")
            # A domain must not jump as a named power passes through a whole number.
            if is_named or not (right.is_Number and float(right).is_integer()):
                self._require_positive(left, strictly=not right.is_positive)
            elif right < 0:
                self._require_nonzero(left)
        return _bounded(_OPERATORS[type(op)](left, right))

    def _require_nonzero(self, value: Expression) -> None:
        for factor in sympy.Mul.make_args(value):
            if factor.is_Pow or isinstance(factor, absolute):
                self._require_nonzero(factor.args[0])
            elif factor.free_symbols and not isinstance(factor, sympy.exp):
                self.nonzero.append(factor)

    def _require_positive(self, value: Expression, strictly: bool) -> None:
        if value.free_symbols and (strictly or not isinstance(value, absolute)):
            self.positive.append(value)
            # xy > 0 holds on two quadrants; fixing the sign of each factor picks one of them.
            self._require_nonzero(value)
