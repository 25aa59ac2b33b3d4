"""Convex functions of one variable: their checks, their titles, and the part of each that is drawn."""

import math
import re
from functools import cached_property
from typing import Any

import numpy as np

from duallyflat import geometry
from duallyflat.diagrams.components.graphs import stretch_where
from duallyflat.diagrams.core.diagram import Interval
from duallyflat.diagrams.core.formula_topic import FormulaTopic, stated_constants
from duallyflat.diagrams.core.parameters import formula, text
from duallyflat.errors import BadInput, blame
from duallyflat.geometry import POTENTIALS, Family, Potential

POTENTIAL_NAME = r"\e{the potential $\psi$}"
_TALLEST = 1e100
_LONGEST_FORMULA = 40  # symbols
# The range of θ for each named potential.
_SPANS = {
    "quadratic": (-1.8, 1.8),
    "softplus": (-2.5, 2.5),
    "neglog": (0.35, 3.0),
    "xlogx": (0.15, 2.2),
    "exp": (-1.8, 1.8),
    "quartic": (-1.0, 1.0),
    "bernoulli": (-2.5, 2.5),
    "poisson": (-1.8, 1.8),
    "exponential": (-3.0, -0.35),
}
_SHARPEST = 8  # times the curvature at the anchor; past it, the slopes would dwarf all others


class PotentialTopic(FormulaTopic):
    """A topic about a convex function ψ of one variable."""

    potential: str = formula("softplus", "a formula in x", tuple(_SPANS), "ψ")
    domain: str | None = text(None, 'for a formula, where it applies, as in "0, inf" or "x > 1"')

    @cached_property
    def psi(self) -> Potential:
        with blame("potential"):
            return geometry.potential(self.potential, self.domain, self.constants)

    @property
    def params(self) -> dict[str, Any]:
        return super().params | {"potential": self.psi.name}

    @cached_property
    def psi_title(self) -> str:
        return potential_formula(self.psi, r"\theta") or POTENTIAL_NAME

    @property
    def footnotes(self) -> list[str]:
        """What a figure says of ψ beyond its title: whose it is, or its constants."""
        named = [f"{self.psi.distributions} distributions"] if self.psi.distributions else []
        return [*named, *stated_constants(self.constants)]

    def checked_point(self, key: str, x: float) -> float:
        psi, (low, high) = self.psi, self.psi.domain
        with blame(key), np.errstate(all="ignore"):
            if not low < x < high:
                raise BadInput(f"{x:g} is outside the domain of {psi.name}, which is ({low:g}, {high:g})")
            if not np.all(np.abs([psi.value(x), psi.slope(x), psi.curvature(x)]) < _TALLEST):
                raise BadInput(f"{psi.name} is too steep to draw at {x:g}; the limit is {_TALLEST:g}")
        with blame("potential"):
            psi.require_convex(np.array([x]))
        return x

    def drawable(self, limits: Interval, start: float) -> Interval:
        """The part of the limits around `start` where ψ is defined and finite. It must be convex there."""
        psi, hair = self.psi, 1e-7 * (limits[1] - limits[0])
        low, high = max(limits[0], psi.domain[0] + hair), min(limits[1], psi.domain[1] - hair)
        inside = min(start, low), max(start, high)
        with np.errstate(all="ignore"):
            span = stretch_where(lambda x: np.abs(psi.value(x)) < _TALLEST**2, inside, start)
        with blame("potential"):
            psi.require_convex(np.linspace(*span, 2001))
        return span


def potential_formula(psi: Potential | Family, *symbols: str) -> str | None:
    """ψ's definition, if it has one that is short enough to print."""
    formula = psi.latex(*symbols) if hasattr(psi, "latex") else ""
    if not 0 < len(re.sub(r"\\(left|right|frac|theta|mathrm)|[{}^_ \\]", "", formula)) <= _LONGEST_FORMULA:
        return None
    return rf"$\e{{\psi(\theta) = {formula}}}$"


def footnotes_of(family: Family, formula: str | None) -> tuple[str, ...]:
    """What a figure says of a typed family: its formula if that is printed, and its constants."""
    return (*filter(None, [formula]), *stated_constants(getattr(family, "constants", {})))


def stepped(psi: Potential, start: float, step: float) -> float:
    """`start + step`, held back so that it goes at most 60% of the way to the domain's edge."""
    low, high = psi.domain
    return float(np.clip(start + step, start - 0.6 * (start - low), start + 0.6 * (high - start)))


def is_named(psi: Potential) -> bool:
    return psi is POTENTIALS.get(psi.name)


def usual_span(psi: Potential) -> Interval:
    """A range of θ over which ψ visibly bends."""
    if is_named(psi):
        return _SPANS[psi.name]
    # A distance over which the slope changes noticeably, and no more.
    bend = psi.curvature(psi.anchor)
    stride = float(np.clip(1.5 / np.sqrt(bend), 1e-6, 2.5))
    if (turning := float(abs(psi.slope(psi.anchor)) / bend)) > 8 * stride:
        stride = turning  # over less, a stretched ψ such as exp(x/100) would look straight
    low, high = (stepped(psi, stepped(psi, psi.anchor, step), step / 5) for step in (-stride, stride))
    with np.errstate(all="ignore"):
        return stretch_where(lambda x: psi.curvature(x) <= _SHARPEST * bend, (low, high), psi.anchor)


def rounded(x: float, span: Interval) -> float:
    """Rounded to about the second digit of the span's width."""
    return round(float(x), 1 - math.floor(math.log10(span[1] - span[0]) + 0.1)) + 0.0
