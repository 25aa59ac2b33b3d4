"""The user's own potential, as a formula or a Python function."""

import ast
from collections.abc import Callable, Mapping
from difflib import get_close_matches
from math import inf, isfinite
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from duallyflat.errors import BadInput, unknown
from duallyflat.geometry.core.potential_family import PotentialFamily
from duallyflat.geometry.core.potentials import Potential
from duallyflat.geometry.formulas import to_latex
from duallyflat.geometry.formulas.sampled import Sampled
from duallyflat.geometry.numerics.arrays import Array, Mask, as_text, column, diagonal, floats
from duallyflat.geometry.numerics.exits import first_exit
from duallyflat.geometry.numerics.interior_point import candidates, centred, well_curved
from duallyflat.geometry.numerics.newton import definiteness

if TYPE_CHECKING:
    from duallyflat.geometry.formulas.domain import Domain
    from duallyflat.geometry.formulas.symbolic import Symbolic

Source = str | Callable[..., Any]
Constants = Mapping[str, float] | None


def constant_names(source: Source, domain: str | None) -> list[str]:
    """Those in a formula and in its domain."""
    from duallyflat.geometry.formulas.domain import domain_tree
    from duallyflat.geometry.formulas.formula import constants_in
    from duallyflat.geometry.formulas.lexer import one_formula
    from duallyflat.geometry.formulas.parser import syntax_tree

    trees = [syntax_tree(one_formula(source))] if isinstance(source, str) else []
    trees += [] if domain is None else [domain_tree(domain)]
    return sorted({name for tree in trees for name in constants_in(tree)})


def checked_constants(constants: Constants) -> dict[str, float]:
    if not isinstance(constants, Mapping | None):
        raise BadInput("give the constants by name, as in {'a': 1.5}")
    for name, value in (constants or {}).items():
        if not (isinstance(value, Real) and isfinite(value)):
            raise BadInput(f"the constant {name} must be a finite number, not {value!r:.60}")
    return {str(name).lower(): value for name, value in (constants or {}).items()}


def constant_values(source: Source, domain: str | None, constants: Constants) -> dict[str, float]:
    """A value for each constant of a formula and its domain. None may be missing or left over."""
    from duallyflat.geometry.formulas.formula import FUNCTIONS

    names, given = constant_names(source, domain), checked_constants(constants)
    if unused := [name for name in given if name not in names]:
        raise unknown("constant", unused[0], names)
    if unset := [name for name in names if name not in given]:
        nearest = get_close_matches(unset[0], [*given, *FUNCTIONS], n=1)
        raise BadInput(
            f"unknown name {unset[0]!r} in the formula; if it is a constant, give it a value"
            + "".join(f", or did you mean {name!r}?" for name in nearest)
        )
    return {name: float(given[name]) for name in names}


def read_formula(
    source: str, dim: int | None, constants: Mapping[str, float]
) -> tuple[ast.expr, "Symbolic", "Domain"]:
    """A formula's tree, derivatives and natural domain. `dim` defaults to the variables it uses."""
    # These bring in SymPy, which takes longer to import than all the rest of the geometry.
    from duallyflat.geometry.formulas.domain import Domain
    from duallyflat.geometry.formulas.formula import Formula
    from duallyflat.geometry.formulas.holes import FilledHoles
    from duallyflat.geometry.formulas.lexer import one_formula
    from duallyflat.geometry.formulas.parser import syntax_tree
    from duallyflat.geometry.formulas.symbolic import Symbolic, derivatives_of

    source = one_formula(source)
    tree = syntax_tree(source)
    formula, values = Formula(tree, constants), list(constants.values())
    derivatives = derivatives_of(tree, dim, tuple((name, value > 0) for name, value in constants.items()))
    if derivatives.dim > (dim := dim or derivatives.dim):
        raise BadInput(f"{' '.join(source.split())} has two variables; give a formula in x alone")
    filled = FilledHoles(formula, Symbolic(derivatives, values), dim)
    domain = Domain(dim, filled.positive, filled.nonzero, filled.holes)
    return tree, Symbolic(derivatives, values, filled.holes), domain


class TypedFamily(PotentialFamily):
    """The family of a potential in x, or in x and y. Its points are θ and `kl` is the Bregman divergence."""

    _reach_rounds = 3

    def __init__(
        self, source: Source, domain: str | None = None, dim: int | None = None, constants: Constants = None
    ) -> None:
        """A formula has as many variables as it uses and a function has two, unless `dim` says otherwise."""
        from duallyflat.geometry.formulas.domain import Domain, read_domain
        from duallyflat.geometry.formulas.lexer import one_formula

        self.constants = constant_values(source, domain, constants)
        self._function: Symbolic | Sampled
        if isinstance(source, str):
            self._tree, self._function, self._natural = read_formula(source, dim, self.constants)
            self.name, self.dim = " ".join(one_formula(source).split()), self._natural.dim
        else:
            self.name, self.dim = getattr(source, "__name__", "function"), dim or 2
            self._function, self._natural = Sampled(source, self.dim), Domain(self.dim, [], [])
            self.precision = 1e-9
        self.size = self.dim
        self._given = Domain(
            self.dim, [] if domain is None else read_domain(domain, self.dim, self.constants), []
        )

        first = self._convex_point()
        self._natural = self._natural.piece_with(first)
        central = centred(first, self._strictly_convex)
        self.anchor = well_curved(central, lambda p: self._derivatives(p, 1, 2), self._strictly_convex)
        self.anchor.flags.writeable = False
        conditions = " and ".join(dict.fromkeys(self._natural.inequalities() + self._given.inequalities()))
        point = "x" if self.dim == 1 else "(x, y)"
        self.requirement = (
            f"{point} with {conditions}" if conditions else f"{point} such as {as_text(self.anchor)}"
        )

    def _convex_point(self) -> Array:
        """Some point of the domain where the potential is strictly convex."""
        tried = []
        for points in candidates(self.dim, self._stated_margin):
            inside = points[self.contains(points)]
            if (good := self._strictly_convex(inside)).any():
                return inside[good.argmax()]
            tried += list(inside[:1])
        if tried:
            raise BadInput(
                f"{self.name} is not strictly convex at {as_text(tried[0])} or anywhere else tried; "
                "give a convex potential, or a domain on which this one is convex"
            )
        raise BadInput(
            f"found no point of the domain where {self.name} is defined; check or widen the domain"
        )

    def _strictly_convex(self, points: Array) -> Mask:
        value, _, hessian = self._derivatives(points, 0, 1, 2)
        finite = np.isfinite(value) & np.isfinite(hessian).all(axis=(-2, -1))
        return self.contains(points) & finite & (definiteness(hessian) > 1e-6)

    def latex(self, symbol1: str = "x", symbol2: str = "y") -> str:
        """The formula in the given variables, without dollars."""
        if isinstance(self._function, Sampled):
            return f"f({', '.join([symbol1, symbol2][: self.dim])})"
        return to_latex.latex(self._tree, {"x": symbol1, "y": symbol2})

    def _derivative(self, p: Array, order: int) -> Array:
        return self._derivatives(p, order)[0]

    def _derivatives(self, p: Array, *orders: int) -> list[Array]:
        return self._function(p, orders)

    def _stated_margin(self, p: Array) -> Array:
        if not self._given.conditions:
            return self._natural.margin(p)
        given = self._given.margin(p)
        return np.minimum(given, self._natural.margin(p)) if self._natural.conditions else given

    def margin(self, theta: ArrayLike) -> Array:
        """Positive exactly inside the domain; continuous, except where a Python function turns to NaN."""
        theta = self._points(theta)
        margin = self._stated_margin(theta)
        if isinstance(self._function, Sampled):
            return np.where(np.isnan(self.potential(theta)), np.minimum(margin, -1e-3), margin)[()]
        return margin

    def _inside(self, p: Array) -> Mask:
        return self.margin(p) > 0

    def _defined(self, p: Array) -> Mask:
        # The user's own bounds are left out: a solver may have to cross one to reach a point inside.
        return self._natural.margin(p) > 0

    def _surely_valid(self, p: Array) -> Mask:
        return self._strictly_convex(p)

    def validate(self, p: ArrayLike) -> Array:
        point = super().validate(p)
        self.require_convex(point)
        if not definiteness(self.metric(point)) > 1e-14:
            raise BadInput(
                f"{self.name} is too flat at {as_text(point)} to have a metric; "
                f"choose a point nearer {as_text(self.anchor)}"
            )
        return point

    @np.errstate(all="ignore")
    def require_convex(self, points: ArrayLike) -> None:
        """Refuse a point of the domain where ψ bends downwards or overflows. Others are skipped."""
        points = self._points(points).reshape(-1, self.dim)
        points = points[self.contains(points)]
        if self.dim == 1:
            points = np.sort(points, axis=0)
        value, gradient, hessian = self._derivatives(points, 0, 1, 2)
        if (overflow := ~np.isfinite(value)).any():
            raise BadInput(
                f"{self.name} overflows at {as_text(points[overflow][0])}; stay nearer {as_text(self.anchor)}"
            )
        widths = 1 + np.abs(points)
        rounding = 10 * self.precision * (np.abs(column(value)) / widths + np.abs(gradient))
        concave = definiteness(hessian + diagonal(rounding / widths)) < -1e-8
        if not isinstance(self._function, Sampled):
            # Cancellation can leave a small curvature with the wrong sign.
            for index in np.flatnonzero(concave):
                if not definiteness(self._function.precisely(points[index], (2,))[0]) >= -1e-8:
                    break
                concave[index] = False
        if self.dim == 1 and not concave.any():
            # A concave kink has no negative curvature, but the slope falls across it.
            concave[1:] = np.diff(gradient[:, 0]) < -(rounding[1:] + rounding[:-1])[:, 0]
        if concave.any():
            raise BadInput(
                f"{self.name} is not convex at {as_text(points[concave][0])}; give a convex potential, "
                f"or a domain around {as_text(self.anchor)} that leaves this point out"
            )


class TypedPotential(Potential):
    """A potential in x."""

    def __init__(self, source: Source, domain: str | None = None, constants: Constants = None) -> None:
        self.family = TypedFamily(source, domain, 1, constants)
        self.name, self.anchor = self.family.name, float(self.family.anchor[0])
        self.domain = (self._end(-1), self._end(1))

    def _end(self, sign: int) -> float:
        gap = first_exit(lambda t: self.family.contains(column(self.anchor + sign * t)), 1e15, octaves=100)
        if gap == inf:
            return sign * inf
        # The search stops a few rounding errors short of an end that is usually a short decimal.
        end, scale = self.anchor + sign * gap, abs(self.anchor) + gap
        short = round(end, 11 - int(np.log10(scale))) + 0.0
        return short if abs(short - end) <= 1e-14 * scale else end

    def latex(self, symbol: str = "x") -> str:
        return self.family.latex(symbol)

    def value(self, x: ArrayLike) -> Array:
        return self.family.potential(column(x))

    def slope(self, x: ArrayLike) -> Array:
        return self.family.expectation(column(x))[..., 0][()]

    def curvature(self, x: ArrayLike) -> Array:
        return self.family.metric(column(x))[..., 0, 0][()]

    def bregman(self, x: ArrayLike, x0: ArrayLike) -> Array:
        return self.family.kl(column(x0), column(x))

    def legendre(self, eta: ArrayLike) -> Array:
        x = self.family.from_expectation(column(eta))[..., 0]
        return floats(eta) * x - self.value(x)

    def require_convex(self, points: ArrayLike) -> None:
        points = floats(points)
        self.family.require_convex(column(points[(self.domain[0] < points) & (points < self.domain[1])]))
