"""Exact derivatives of a formula, compiled for NumPy."""

import ast
from collections.abc import Callable, Sequence
from functools import cache, lru_cache, partial, reduce
from itertools import product
from math import inf
from typing import Any, NamedTuple

import numpy as np
import sympy

from duallyflat.geometry.formulas.formula import Expression, Formula, in_floats
from duallyflat.geometry.formulas.precise import DIGITS, PRECISE, one_by_one
from duallyflat.geometry.formulas.special import NUMERIC, VARIABLES, held, stabilised
from duallyflat.geometry.numerics.arrays import Array, Mask

Compiled = Callable[..., Array]

_LONGEST_STEP = 16
_MOST_FACTORS = 4  # a longer product is formed in pairs, since its third derivative has n³ terms


class Hole(NamedTuple):
    """Where the factor is within `width` of 0, floating point loses the digits of a formula."""

    factor: Expression
    width: float


def _partial(expression: Expression, symbol: Expression) -> Expression:
    """What SymPy's `diff` gives, without the checks that take most of its time."""
    if expression.is_Atom:
        return sympy.S.One if expression == symbol else sympy.S.Zero
    parts, terms = expression.args, []
    slopes = [_partial(part, symbol) for part in parts]
    if expression.is_Add or all(slope is sympy.S.Zero for slope in slopes):
        return sympy.Add(*slopes)
    if expression.is_Pow:
        base, power = parts
        growth = slopes[1] and slopes[1] * sympy.log(base)
        return expression * (growth + slopes[0] * power / base)
    for index, slope in enumerate(slopes):
        if slope is not sympy.S.Zero:
            if expression.is_Mul:
                terms.append(sympy.Mul(*parts[:index], slope, *parts[index + 1 :]))
            else:
                terms.append(expression.fdiff(index + 1) * slope)
    return sympy.Add(*terms)


class Program:
    """Expressions as a list of short named steps.

    Written out in full, the third derivative of a nested formula can have millions of parts. Differentiated
    step by step, it grows only in proportion to the formula.
    """

    def __init__(self, dim: int, constants: Sequence[Expression] = ()) -> None:
        self._arguments = [*VARIABLES[:dim], *constants]
        self._names: dict[Expression, Expression] = {}
        self._steps: dict[Expression, Expression] = {}
        self._derivatives: dict[tuple[Expression, int], Expression] = {}

    def add(self, expression: Expression, most_factors: float = inf) -> Expression:
        """The expression, with its functions and its long parts replaced by the names of steps."""
        if expression.is_number or expression.is_Atom:
            return expression
        parts = [self.add(part, most_factors) for part in expression.args]
        if isinstance(expression, held):
            return self._named(parts[0])
        if expression.is_Mul and sum(not part.is_number for part in parts) > most_factors:
            return reduce(lambda a, b: self._named(a * b), parts)
        if expression.is_Add or expression.is_Mul:
            return reduce(lambda a, b: self._shortened(expression.func(a, b)), parts)
        return self._shortened(expression.func(*parts))

    def _shortened(self, step: Expression) -> Expression:
        if not step.is_Function and len(list(sympy.preorder_traversal(step))) <= _LONGEST_STEP:
            return step
        return self._named(step)

    def _named(self, step: Expression) -> Expression:
        name = self._names.setdefault(step, sympy.Symbol(f"step{len(self._names):05}"))
        self._steps[name] = step
        return name

    def derivative(self, expression: Expression, axis: int) -> Expression:
        if (expression, axis) not in self._derivatives:
            if expression in self._steps:
                result = self.derivative(self._steps[expression], axis)
            else:
                names = sorted(expression.free_symbols & self._steps.keys(), key=str)
                chain = (_partial(expression, name) * self.derivative(name, axis) for name in names)
                result = self.add(sympy.Add(_partial(expression, VARIABLES[axis]), *chain))
            self._derivatives[expression, axis] = result
        return self._derivatives[expression, axis]

    def _lambdified(self, outputs: Sequence[Expression], digits: int, *modules: Any) -> Any:
        needed, steps = set().union(*(output.free_symbols for output in outputs)), []
        for name, step in reversed(self._steps.items()):
            if name in needed:
                needed |= step.free_symbols
                steps.append((name, in_floats(step, digits)))
        return sympy.lambdify(
            self._arguments,
            [in_floats(output, digits) for output in outputs],
            list(modules),
            cse=lambda results: (steps[::-1], results),
            docstring_limit=0,
        )

    def compiled(self, outputs: Sequence[Expression]) -> Compiled:
        """Points (..., dim), and then any constants, to the values of the outputs (..., len(outputs))."""
        function = self._lambdified(outputs, 17, NUMERIC, "numpy")

        @np.errstate(all="ignore")
        def evaluate(points: Array, *constants: float) -> Array:
            values = np.empty((*points.shape[:-1], len(outputs)))
            coordinates = (points[..., axis] for axis in range(points.shape[-1]))
            for index, value in enumerate(function(*coordinates, *map(np.float64, constants))):
                values[..., index] = value
            return values

        return evaluate

    def precise(self, outputs: Sequence[Expression]) -> Compiled:
        """The same for points (n, dim), slowly, and with no digits lost."""
        return partial(one_by_one, self._lambdified(outputs, DIGITS, PRECISE, "mpmath"), len(outputs))


def _near(holes: Sequence[Hole], dim: int) -> Callable[[Array], Mask]:
    factors, widths = compiled([hole.factor for hole in holes], dim), [hole.width for hole in holes]
    return lambda points: np.asarray((np.abs(factors(points)) <= widths).any(axis=-1))


def compiled(expressions: Sequence[Expression], dim: int, holes: Sequence[Hole] = ()) -> Compiled:
    program = Program(dim)
    outputs = [program.add(stabilised(each)) for each in expressions]
    quick = program.compiled(outputs)
    if not holes:
        return quick
    precise, is_near = program.precise(outputs), _near(holes, dim)

    def evaluate(points: Array) -> Array:
        values, near = quick(points), is_near(points)
        values[near] = precise(points[near])
        return values

    return evaluate


class Derivatives:
    """For some orders, a `quick` and a `precise` function. They serve for any values of the constants."""

    def __init__(self, expression: Expression, dim: int, constants: Sequence[Expression] = ()) -> None:
        self.dim, self._program = dim, Program(dim, constants)
        self._value = self._program.add(stabilised(expression), _MOST_FACTORS)
        self.quick = cache(lambda orders: self._program.compiled(self._partials(orders)))
        self.precise = cache(lambda orders: self._program.precise(self._partials(orders)))

    def _partials(self, orders: tuple[int, ...]) -> list[Expression]:
        entries = [sorted(axes) for order in orders for axes in product(range(self.dim), repeat=order)]
        return [reduce(self._program.derivative, axes, self._value) for axes in entries]


@lru_cache(maxsize=64)
def derivatives_of(
    tree: ast.expr, dim: int | None, are_positive: tuple[tuple[str, bool], ...]
) -> Derivatives:
    """Only the signs of its constants matter, which say whether log(a + eˣ) is a sum of exponentials."""
    # The prefix keeps a constant apart from the names in compiled code, such as lambda.
    symbols = {name: sympy.Symbol(f"constant_{name}", positive=sign or None) for name, sign in are_positive}
    formula = Formula(tree, symbols)
    return Derivatives(formula.expression, max(dim or 1, formula.dim), list(symbols.values()))


class Symbolic:
    """Call it with points and orders for the derivatives of those orders."""

    def __init__(
        self, derivatives: Derivatives, constants: Sequence[float], holes: Sequence[Hole] = ()
    ) -> None:
        self._derivatives, self._constants, self._dim = derivatives, constants, derivatives.dim
        self._is_near = _near(holes, self._dim) if holes else None

    def _quick(self, points: Array, orders: tuple[int, ...]) -> Array:
        return self._derivatives.quick(orders)(points, *self._constants)

    def _precise(self, points: Array, orders: tuple[int, ...]) -> Array:
        return self._derivatives.precise(orders)(points, *self._constants)

    def __call__(self, points: Array, orders: tuple[int, ...]) -> list[Array]:
        values = self._quick(points, orders)
        if self._is_near:
            lost = self._is_near(points)
            if (overflown := ~np.isfinite(values).all(axis=-1)).any():
                # The powers in a quotient's derivatives overflow long before the quotient does.
                lost = lost | overflown & np.isfinite(self._quick(points, (0,))[..., 0])
            if lost.any():
                values[lost] = self._precise(points[lost], orders)
        return self._tensors(values, points, orders)

    def precisely(self, points: Array, orders: tuple[int, ...]) -> list[Array]:
        return self._tensors(self._precise(points.reshape(-1, self._dim), orders), points, orders)

    def _tensors(self, values: Array, points: Array, orders: tuple[int, ...]) -> list[Array]:
        tensors, start = [], 0
        for order in orders:
            tensor = values[..., start : start + self._dim**order]
            tensors.append(tensor.reshape(points.shape[:-1] + (self._dim,) * order)[()])
            start += self._dim**order
        return tensors
