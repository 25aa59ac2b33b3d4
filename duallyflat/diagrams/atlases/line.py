"""Families of one dimension. A chart has its coordinate across, and the family as the graph of ψ or ψ*."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from duallyflat.diagrams.atlases.atlas import Atlas, only_within
from duallyflat.diagrams.components.portraits import Bars, Densities, Masses, Portrait
from duallyflat.diagrams.components.potentials import POTENTIAL_NAME, footnotes_of, potential_formula
from duallyflat.diagrams.components.views import ChartDisplay
from duallyflat.diagrams.core.marks import xy
from duallyflat.diagrams.core.markup import as_mathematics
from duallyflat.errors import BadInput
from duallyflat.geometry import (
    Array,
    Bernoulli,
    Categorical,
    Chart,
    Euclidean,
    Exponential,
    Family,
    Poisson,
    PositiveMeasures,
    PotentialFamily,
)
from duallyflat.geometry.numerics.arrays import floats

_ANY = (-np.inf, np.inf)


class _Named(NamedTuple):
    noun: str
    symbol: str
    natural: str  # θ and η, in terms of the symbol
    expectation: str
    typical: tuple[Any, Any, Any]
    home: str = "expectation"  # the chart whose coordinate the symbol is


_NAMED: dict[type, _Named] = {
    Bernoulli: _Named("a coin", "p", r"\log(p/(1 - p))", "p", (0.3, 0.2, 0.7)),
    Categorical: _Named("a coin", "p_1", r"\log(p_1/p_0)", "p_1", ((0.7, 0.3), (0.8, 0.2), (0.3, 0.7))),
    Poisson: _Named("a Poisson distribution", r"\lambda", r"\log\,\lambda", r"\lambda", (2, 1, 4)),
    Exponential: _Named(
        "an exponential distribution", r"\lambda", r"-\lambda", r"1/\lambda", (1, 0.5, 2), "ordinary"
    ),
}


class LineAtlas(Atlas):
    key = "line"

    def __init__(self, family: Family) -> None:
        self.family, named = family, _NAMED.get(type(family))
        self.has_distributions = named is not None
        if named:
            self._middle = np.ravel(floats(named.typical[0]))
        elif isinstance(family, PotentialFamily | Euclidean | PositiveMeasures):
            self._middle = family.from_natural(getattr(family, "anchor", [0]))
        else:
            raise BadInput(
                f"the {family.name} family has no charts to draw; name another, or type its potential"
            )
        if named:
            self.noun, self.coordinates, self.definition = named.noun, (named.symbol,), ""
            typical = [tuple(np.ravel(each)) for each in named.typical]
        else:
            formula = potential_formula(family, r"\theta")
            self.noun, self.coordinates = r"an input to $\psi$", (r"\theta",)
            self.definition, self.footnotes = formula or POTENTIAL_NAME, footnotes_of(family, formula)
            steps = self.directions(self._middle)[0] * self.clearance(self._middle, 1)
            typical = [tuple(family.follow(self._middle, steps, t, "e")) for t in (0, -1, 1)]
        self.typical = dict(zip(("point", "p", "q"), typical, strict=True))

        theta, eta = (named.natural, named.expectation) if named else ("", r"\psi'(\theta)")
        self.natural = self._display("natural", r"\e{natural parameter $\theta$}", r"\theta", theta)
        self.expectation = self._display(
            "expectation", rf"\m{{{'mean' if named else 'slope'} $\eta$}}", r"\eta", eta
        )
        self.home = self.expectation if named else self.natural
        if named and named.home == "ordinary":
            self.home = self._display("ordinary", "rate", named.symbol, "")
        self.displays = tuple(dict.fromkeys((self.home, self.natural, self.expectation)))

    def _display(self, key: str, title: str, symbol: str, formula: str) -> ChartDisplay:
        family, is_dual = self.family, key == "expectation"
        chart, kind = family.charts[key], "m" if is_dual else "e"
        rates = (self.directions(self._middle) @ chart.jacobian(self._middle).T)[:, 0]
        reaches = [family.reach(self._middle, step, kind) for step in self.directions(self._middle)]
        low, high = np.sort(chart(self._middle) + rates * reaches)
        bare = ChartDisplay(
            key,
            chart,
            title,
            (symbol, r"\psi^*" if is_dual else r"\psi"),
            f"{symbol} = {formula}" if formula else symbol,
            lambda x, y: (
                only_within(x, y, (low, high), _ANY, "impossible") if low > x[0] or high < x[1] else {}
            ),
            axis_formulas=(formula, ""),
            inverse=lambda at: (
                family.with_expectation(at[..., :1]) if is_dual else chart.inverse(at[..., :1])
            ),
        )
        return replace(bare, chart=self._graph(chart, family.dual_potential if is_dual else family.potential))

    def graph_of(self, display: ChartDisplay, height: Callable[[Array], Array], label: str) -> ChartDisplay:
        """The display, with the family as the graph of another function."""
        assert display.axes
        chart = self._graph(self.family.charts[display.key], height)
        return replace(display, chart=chart, axes=(display.axes[0], as_mathematics(label)))

    def _graph(self, chart: Chart, height: Callable[[Array], Array]) -> Chart:
        def coordinates(points: ArrayLike) -> Array:
            return xy(chart(points)[..., 0], height(floats(points)))

        def jacobian(point: ArrayLike) -> Array:
            step = 1e-5 * self.directions(floats(point))[0]
            ahead, behind = height(self.family.follow(point, step, np.array([1, -1]), "e"))
            return np.array([chart.jacobian(point)[0], (ahead - behind) / (2 * step)])

        return replace(chart, coordinates=coordinates, jacobian=jacobian)

    def directions(self, point: Array, angles: Array | None = None) -> Array:
        """The unit vector forward, times the cosine of each angle."""
        turns = np.array([0, np.pi]) if angles is None else angles
        return np.cos(turns)[:, None] / self.family.norm(point, np.ones(1))

    def tangent(self, point: Array, change: Array) -> Array:
        """A point with two numbers is a pair of probabilities, and its tangent vectors are in θ."""
        return change if self.family.size == 1 else np.diff(change / point)

    def portrait(self, points: Array) -> Portrait | None:
        if isinstance(self.family, Categorical):
            return Bars(("0", "1"), 1)
        if isinstance(self.family, Bernoulli):
            return Bars(("0", "1"), 1, lambda point: np.append(1 - point, point))
        if isinstance(self.family, Poisson):
            return Masses(self.family, points)
        return Densities(self.family, points) if isinstance(self.family, Exponential) else None
