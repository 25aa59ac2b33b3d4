"""Potentials and families from what a user types: a name, a formula or a Python function."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from duallyflat.geometry.core.family import Family
from duallyflat.geometry.core.potentials import POTENTIALS, Potential
from duallyflat.geometry.families.bernoulli import Bernoulli
from duallyflat.geometry.families.categorical import Categorical
from duallyflat.geometry.families.dirichlet import Beta, Dirichlet
from duallyflat.geometry.families.euclidean import Euclidean
from duallyflat.geometry.families.gamma import Gamma
from duallyflat.geometry.families.gaussian import Gaussian
from duallyflat.geometry.families.matrices import PositiveDefinite
from duallyflat.geometry.families.normal import MultivariateNormal
from duallyflat.geometry.families.rates import Exponential, Poisson, PositiveMeasures
from duallyflat.geometry.formulas.custom import (
    Constants,
    Source,
    TypedFamily,
    TypedPotential,
    checked_constants,
    constant_names,
)
from duallyflat.geometry.formulas.names import is_name, name_in
from duallyflat.keyboard import plain

FAMILIES: dict[str, Family] = {
    named.name: named
    for named in (
        Gaussian(),
        Categorical(3),
        Gamma(),
        Beta(),
        Euclidean(2),
        PositiveMeasures(2),
        Bernoulli(),
        Poisson(),
        Exponential(),
        MultivariateNormal(2),
        PositiveDefinite(2),
        Dirichlet(3),
    )
}

DomainLike = str | Sequence[Any] | None


def _domain_text(domain: Any) -> str:
    if isinstance(domain, list | tuple | np.ndarray):
        return ", ".join(_domain_text(part) for part in domain)
    return plain(str(domain))


@lru_cache(maxsize=64)
def _remembered(
    kind: type, formula: str, domain: str | None, constants: tuple[tuple[str, float], ...]
) -> Any:
    return kind(formula, domain, constants=dict(constants))


def _typed(kind: type, source: object, domain: DomainLike, constants: Constants) -> Any:
    text = None if domain is None else _domain_text(domain)
    values = checked_constants(constants)
    # A function can change what it computes, so only formulas are remembered.
    if isinstance(source, str):
        return _remembered(kind, source, text, tuple(values.items()))
    return kind(source, text, constants=values)


def constants_of(source: object, domain: DomainLike = None) -> list[str]:
    """The names in a formula and its domain that need values."""
    if not (callable(source) or (isinstance(source, str) and not is_name(source))):
        return []
    return constant_names(source, None if domain is None else _domain_text(domain))


def potential(
    source: Source | Potential, domain: DomainLike = None, constants: Constants = None
) -> Potential:
    """A convex function of one variable, by name, as a formula in x, or as a Python function."""
    if isinstance(source, Potential) and domain is None and not constants:
        return source
    name = name_in(source, domain, constants, "potential", POTENTIALS)
    return POTENTIALS[name] if name else _typed(TypedPotential, source, domain, constants)


def family(source: Source | Family, domain: DomainLike = None, constants: Constants = None) -> Family:
    """A family by name, or that of a potential given as a formula in x and y or as a Python function."""
    if isinstance(source, Family) and domain is None and not constants:
        return source
    name = name_in(source, domain, constants, "family", FAMILIES)
    return FAMILIES[name] if name else _typed(TypedFamily, source, domain, constants)
