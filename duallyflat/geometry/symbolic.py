"""Exact derivatives of a formula, compiled for NumPy."""

from collections.abc import Callable, Sequence
from functools import reduce
from itertools import product

import numpy as np
import sympy

from .arrays import Array
from .formula import VARIABLES, Expression
from .special import NUMERIC, steadied

_LONGEST_STEP = 16


class Program:
    """Expressions as a list of short named steps.

    Written out in full, the third derivative of a nested formula can have millions of parts. Differentiated
    step by step, it grows only in proportion to the formula.
    """

    def __init__(self, dim: int) -> None:
        self._variables = VARIABLES[:dim]
        self._names: dict[Expression, Expression] = {}
        self._steps: dict[Expression, Expression] = {}
        self._derivatives: dict[tuple[Expression, int], Expression] = {}

    def add(self, expression: Expression) -> Expression:
        """The expression, with its functions and its long parts replaced by the names of steps."""
        if expression.is_number or expression.is_Atom:
            return expression
        parts = [self.add(part) for part in expression.args]
        if expression.is_Add or expression.is_Mul:
            return reduce(lambda a, b: self._shortened(expression.func(a, b)), parts)
        return self._shortened(expression.func(*parts))

    def _shortened(self, step: Expression) -> Expression:
        if not step.is_Function and len(list(sympy.preorder_traversal(step))) <= _LONGEST_STEP:
            return step
        name = self._names.setdefault(step, sympy.Symbol(f"step{len(self._names):05}"))
        self._steps[name] = step
        return name

    def derivative(self, expression: Expression, axis: int) -> Expression:
        if (expression, axis) not in self._derivatives:
            if expression in self._steps:
                result = self.derivative(self._steps[expression], axis)
            else:
                names = sorted(expression.free_symbols & self._steps.keys(), key=str)
                chain = (expression.diff(name) * self.derivative(name, axis) for name in names)
                result = self.add(sympy.Add(expression.diff(VARIABLES[axis]), *chain))
            self._derivatives[expression, axis] = result
        return self._derivatives[expression, axis]

    def compiled(self, outputs: Sequence[Expression]) -> Callable[[Array], Array]:
        """Points (..., dim) to the values of the outputs (..., len(outputs))."""
        needed, steps = set().union(*(output.free_symbols for output in outputs)), []
        for name, step in reversed(self._steps.items()):
            if name in needed:
                needed |= step.free_symbols
                steps.append((name, step.evalf(17)))
        function = sympy.lambdify(
            self._variables,
            [output.evalf(17) for output in outputs],
            [NUMERIC, "numpy"],
            cse=lambda results: (steps[::-1], results),
            docstring_limit=0,
        )

        @np.errstate(all="ignore")
        def evaluate(points: Array) -> Array:
            values = np.empty((*points.shape[:-1], len(outputs)))
            for index, value in enumerate(function(*(points[..., axis] for axis in range(points.shape[-1])))):
                values[..., index] = value
            return values

        return evaluate


class Symbolic:
    """Call it with points and orders for the derivatives of those orders."""

    def __init__(self, expression: Expression, dim: int) -> None:
        self._dim, self._program = dim, Program(dim)
        self._value = self._program.add(steadied(expression))
        self._compiled: dict[tuple[int, ...], Callable[[Array], Array]] = {}

    def __call__(self, points: Array, orders: tuple[int, ...]) -> list[Array]:
        if orders not in self._compiled:
            entries = [sorted(axes) for order in orders for axes in product(range(self._dim), repeat=order)]
            partials = [reduce(self._program.derivative, axes, self._value) for axes in entries]
            self._compiled[orders] = self._program.compiled(partials)
        values, tensors, start = self._compiled[orders](points), [], 0
        for order in orders:
            tensor = values[..., start : start + self._dim**order]
            tensors.append(tensor.reshape(points.shape[:-1] + (self._dim,) * order)[()])
            start += self._dim**order
        return tensors
