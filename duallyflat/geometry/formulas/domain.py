"""The domain of a typed potential: the conditions of its formula, and those that the user adds."""

import ast
import re
from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np
import sympy

from duallyflat.errors import BadInput
from duallyflat.geometry.formulas.formula import Expression, Formula
from duallyflat.geometry.formulas.parser import syntax_tree
from duallyflat.geometry.formulas.special import VARIABLES, with_erfc
from duallyflat.geometry.formulas.symbolic import Hole, compiled
from duallyflat.geometry.numerics.arrays import Array

_DEEPEST, _HIGHEST_POWER = 6, 12
_EXAMPLES = 'give an interval "0, inf", a box "[[0, 1], [0, 1]]" or inequalities "x > 0, x + y < 1"'


def _leaves(node: ast.expr) -> list[ast.expr]:
    return [leaf for part in node.elts for leaf in _leaves(part)] if isinstance(node, ast.Tuple) else [node]


def _below(low: ast.expr, high: ast.expr, constants: Mapping[str, float]) -> list[Expression]:
    """What must be positive for low < high."""
    if ast.unparse(low) == "-inf" or ast.unparse(high) in ("inf", "+inf"):
        return []
    sides = Formula(low, constants), Formula(high, constants)
    return [sides[1].expression - sides[0].expression, *sides[0].positive, *sides[1].positive]


def domain_tree(text: str) -> ast.expr:
    if re.search(r"(?<![<>])=", text):
        raise BadInput(f"a domain compares with < and > only; {_EXAMPLES}")
    return syntax_tree(re.sub(r"(?<=[)\]]) ?[x×] ?(?=[(\[])|\band\b|&+|;", ",", text))


def read_domain(text: str, dim: int, constants: Mapping[str, float]) -> list[Expression]:
    """The expressions that are positive inside the domain. One interval applies to every variable."""
    parts = _leaves(domain_tree(text))
    pairs = []
    if all(isinstance(part, ast.Compare) for part in parts):
        for chain in (part for part in parts if isinstance(part, ast.Compare)):
            for op, sides in zip(chain.ops, pairwise([chain.left, *chain.comparators]), strict=True):
                pairs.append(sides if isinstance(op, ast.Lt) else sides[::-1])
    elif len(parts) in (2, 2 * dim) and not any(isinstance(part, ast.Compare) for part in parts):
        for name, low, high in zip("xy"[:dim], parts[::2] * dim, parts[1::2] * dim, strict=False):
            pairs += [(low, ast.Name(name)), (ast.Name(name), high)]
    elif re.search(r"\d,\d", text) and "." not in text:
        raise BadInput(
            f"cannot read the domain {text!r}; write decimal points and not decimal commas, and {_EXAMPLES}"
        )
    else:
        raise BadInput(f"cannot read the domain {text!r}; {_EXAMPLES}")
    conditions = [condition for low, high in pairs for condition in _below(low, high, constants)]
    if dim == 1 and any(condition.has(VARIABLES[1]) for condition in conditions):
        raise BadInput("the domain mentions y but the potential has only x; give a domain in x")
    return conditions


def _outline(expression: Expression, depth: int) -> Expression:
    """With real unknowns for its deep parts and high powers, over whose signs SymPy can take minutes."""
    if expression.is_number:
        return expression
    if expression.is_Atom or not depth:
        return sympy.Symbol(str(expression), real=True)
    if expression.is_Pow and expression.exp.is_Integer and abs(expression.exp) > _HIGHEST_POWER:
        is_positive = _outline(expression.base, depth - 1).is_positive
        sign = {"positive": True} if is_positive else {"nonnegative": expression.exp.is_even or None}
        return sympy.Dummy(real=True, **sign)
    return expression.func(*(_outline(part, depth - 1) for part in expression.args))


def informative(conditions: list[Expression]) -> list[Expression]:
    """The conditions without repeats, and without those that always hold, such as 1 + exp(x) > 0."""
    return [c for c in dict.fromkeys(conditions) if not _outline(with_erfc(c), _DEEPEST).is_positive]


class Domain:
    """The points where some expressions are all positive.

    Those in `nonzero` may have either sign until `piece_with` has fixed it.
    """

    def __init__(
        self, dim: int, positive: list[Expression], nonzero: list[Expression], holes: Sequence[Hole] = ()
    ) -> None:
        self._holes = holes
        self.dim, self._positive = dim, informative(positive)
        self._nonzero = [c for c in informative(nonzero) if c not in self._positive]
        self.conditions = self._positive + self._nonzero
        # Only signs matter here, and they stay right much nearer a hole than derivatives do.
        narrow = [Hole(factor, width / 100) for factor, width in holes]
        self._values = compiled(self.conditions, dim, narrow if self.conditions else ())

    def margin(self, points: Array) -> Array:
        """Continuous, and positive exactly inside."""
        values = self._values(points)
        either = values[..., len(self._positive) :]
        either[...] = np.abs(either)
        # A condition is NaN only where another one, nested inside it, has already failed.
        margin = np.fmin.reduce(values, axis=-1) if values.shape[-1] else np.ones(points.shape[:-1])
        return np.clip(np.where(np.isnan(margin), -1, margin), -1e100, 1e100)

    def piece_with(self, point: Array) -> "Domain":
        """The piece that holds the point."""
        values = self._values(point)[len(self._positive) :]
        signed = [c if value > 0 else -c for c, value in zip(self._nonzero, values, strict=True)]
        return Domain(self.dim, self._positive + signed, [], self._holes)

    def inequalities(self) -> list[str]:
        short = (c.xreplace({n: n.evalf(15) for n in c.atoms(sympy.Float)}) for c in self._positive)
        sides = (condition.as_coeff_Add() for condition in short)
        return [str(sympy.Gt(rest, -constant, evaluate=False).canonical) for constant, rest in sides]
