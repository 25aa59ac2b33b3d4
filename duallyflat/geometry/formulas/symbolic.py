"""Exact derivatives of a formula, compiled for NumPy."""

from collections.abc import Callable, Sequence
from functools import cache, partial, reduce
from itertools import product
from typing import Any, NamedTuple

import numpy as np
import sympy

from duallyflat.geometry.formulas.formula import VARIABLES, Expression
from duallyflat.geometry.formulas.precise import DIGITS, PRECISE, one_by_one
from duallyflat.geometry.formulas.special import NUMERIC, stabilised
from duallyflat.geometry.numerics.arrays import Array

_LONGEST_STEP = 16


class Hole(NamedTuple):
    """Where the factor is within `width` of 0, floating point loses the digits of a formula."""

    factor: Expression
    width: float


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

    def _lambdified(self, outputs: Sequence[Expression], digits: int, *modules: Any) -> Any:
        needed, steps = set().union(*(output.free_symbols for output in outputs)), []
        for name, step in reversed(self._steps.items()):
            if name in needed:
                needed |= step.free_symbols
                steps.append((name, step.evalf(digits)))
        return sympy.lambdify(
            self._variables,
            [output.evalf(digits) for output in outputs],
            list(modules),
            cse=lambda results: (steps[::-1], results),
            docstring_limit=0,
        )

    def compiled(self, outputs: Sequence[Expression], holes: Sequence[Hole] = ()) -> Callable[[Array], Array]:
        """Points (..., dim) to the values of the outputs (..., len(outputs))."""
        factors = [self.add(hole.factor) for hole in holes]
        function = self._lambdified([*outputs, *factors], 17, NUMERIC, "numpy")
        count, widths = len(outputs), [hole.width for hole in holes]
        precise = self.precise(outputs) if holes else None

        @np.errstate(all="ignore")
        def evaluate(points: Array) -> Array:
            values = np.empty((*points.shape[:-1], count + len(holes)))
            for index, value in enumerate(function(*(points[..., axis] for axis in range(points.shape[-1])))):
                values[..., index] = value
            if precise:
                near = (np.abs(values[..., count:]) <= widths).any(axis=-1)
                values[near, :count] = precise(points[near])
            return values[..., :count]

        return evaluate

    def precise(self, outputs: Sequence[Expression]) -> Callable[[Array], Array]:
        """The same for points (n, dim), slowly, and with no digits lost."""
        return partial(one_by_one, self._lambdified(outputs, DIGITS, PRECISE, "mpmath"), len(outputs))


def compiled(
    expressions: Sequence[Expression], dim: int, holes: Sequence[Hole] = ()
) -> Callable[[Array], Array]:
    program = Program(dim)
    return program.compiled([program.add(stabilised(each)) for each in expressions], holes)


class Symbolic:
    """Call it with points and orders for the derivatives of those orders."""

    def __init__(self, expression: Expression, dim: int, holes: Sequence[Hole] = ()) -> None:
        self._dim, self._program = dim, Program(dim)
        self._has_holes = bool(holes)
        self._value = self._program.add(stabilised(expression))
        self._quick = cache(lambda orders: self._program.compiled(self._partials(orders), holes))
        self._precise = cache(lambda orders: self._program.precise(self._partials(orders)))

    def _partials(self, orders: tuple[int, ...]) -> list[Expression]:
        entries = [sorted(axes) for order in orders for axes in product(range(self._dim), repeat=order)]
        return [reduce(self._program.derivative, axes, self._value) for axes in entries]

    def __call__(self, points: Array, orders: tuple[int, ...]) -> list[Array]:
        values = self._quick(orders)(points)
        if self._has_holes and (lost := ~np.isfinite(values).all(axis=-1)).any():
            # The powers in a quotient's derivatives overflow long before the quotient does.
            lost &= np.isfinite(self._quick((0,))(points)[..., 0])
            values[lost] = self._precise(orders)(points[lost])
        return self._tensors(values, points, orders)

    def precisely(self, points: Array, orders: tuple[int, ...]) -> list[Array]:
        return self._tensors(self._precise(orders)(points.reshape(-1, self._dim)), points, orders)

    def _tensors(self, values: Array, points: Array, orders: tuple[int, ...]) -> list[Array]:
        tensors, start = [], 0
        for order in orders:
            tensor = values[..., start : start + self._dim**order]
            tensors.append(tensor.reshape(points.shape[:-1] + (self._dim,) * order)[()])
            start += self._dim**order
        return tensors
