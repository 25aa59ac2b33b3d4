"""Exact derivatives of a formula, compiled for NumPy."""

from collections.abc import Callable, Sequence
from itertools import islice, product

import numpy as np
import sympy

from duallyflat.errors import BadInput

from .arrays import Array
from .formula import VARIABLES, Expression
from .special import NUMERIC, absolute, steadied

MOST_PARTS = 20_000


def compiled(expressions: Sequence[Expression], dim: int) -> Callable[[Array], Array]:
    """Points (..., dim) to the values of the expressions (..., len(expressions))."""
    numeric = [sympy.S(expression).evalf(17) for expression in expressions]
    function = sympy.lambdify(VARIABLES[:dim], numeric, [NUMERIC, "numpy"], cse=True, docstring_limit=0)

    @np.errstate(all="ignore")
    def evaluate(points: Array) -> Array:
        values = np.empty((*points.shape[:-1], len(numeric)))
        for index, value in enumerate(function(*(points[..., axis] for axis in range(dim)))):
            values[..., index] = value
        return values

    return evaluate


class Symbolic:
    """Call it with points and orders for the derivatives of those orders."""

    def __init__(self, expression: Expression, dim: int) -> None:
        self._expression, self._dim = expression, dim
        self._partials: dict[tuple[int, ...], Expression] = {(): steadied(expression)}
        self._compiled: dict[tuple[int, ...], Callable[[Array], Array]] = {}

    def _partial(self, axes: tuple[int, ...]) -> Expression:
        if axes not in self._partials:
            lower = self._partial(axes[:-1])
            if any(True for _ in islice(sympy.preorder_traversal(lower), MOST_PARTS, None)):
                raise BadInput(f"the formula's derivatives grow past {MOST_PARTS} parts; simplify it")
            self._partials[axes] = lower.diff(VARIABLES[axes[-1]])
        return self._partials[axes]

    def __call__(self, points: Array, orders: tuple[int, ...]) -> list[Array]:
        if orders not in self._compiled:
            entries = [axes for order in orders for axes in product(range(self._dim), repeat=order)]
            self._compiled[orders] = compiled([self._partial(tuple(sorted(e))) for e in entries], self._dim)
        values, tensors, start = self._compiled[orders](points), [], 0
        for order in orders:
            tensor = values[..., start : start + self._dim**order]
            tensors.append(tensor.reshape(points.shape[:-1] + (self._dim,) * order)[()])
            start += self._dim**order
        return tensors

    def latex(self, symbols: Sequence[str]) -> str:
        shown = self._expression.replace(absolute, lambda x: sympy.Abs(x, evaluate=False))
        shown = shown.replace(
            sympy.loggamma, lambda x: sympy.log(sympy.gamma(x, evaluate=False), evaluate=False)
        )
        return sympy.latex(shown, symbol_names=dict(zip(VARIABLES, symbols, strict=False)))
