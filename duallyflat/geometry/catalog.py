"""Potentials, families and losses from what a user types: a name, a formula or a Python function."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from duallyflat.errors import BadInput, unknown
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
from duallyflat.geometry.learning.losses import FormulaLoss, KLLoss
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

_KL_KINDS = {"forward": "m", "reverse": "e"}

DomainLike = str | Sequence[Any] | None


def _domain_text(domain: Any) -> str:
    if isinstance(domain, list | tuple | np.ndarray):
        return ", ".join(_domain_text(part) for part in domain)
    return plain(str(domain))


def _is_name(text: str) -> bool:
    """Words alone, none of them a variable, were meant as a name."""
    name = plain(text).strip().lower()
    has_variable = re.search(r"(\b|\d)([xy]+|theta)[12]?\b| t\b", name)
    return bool(re.fullmatch(r"([a-z][a-z0-9_ -]{0,60})?", name)) and not has_variable


def _name_in(
    source: object, domain: DomainLike, constants: Constants, what: str, names: Iterable[str]
) -> str | None:
    """The built-in name that was typed, or None for a formula or a function."""
    if callable(source):
        return None
    if not isinstance(source, str):
        raise BadInput(f"{source!r:.60} is not a {what}; give a name, a formula or a function")
    name = plain(source).strip().lower()
    if name in names:
        if domain is not None:
            raise BadInput(
                f"{name} has its own domain; leave the domain out, or type the {what} as a formula"
            )
        if constants:
            raise BadInput(f"{name} has no constants; leave them out, or type the {what} as a formula")
        return name
    if _is_name(source):
        raise unknown(what, source, names, ", or type a formula")
    return None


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
    if not (callable(source) or (isinstance(source, str) and not _is_name(source))):
        return []
    return constant_names(source, None if domain is None else _domain_text(domain))


def potential(
    source: Source | Potential, domain: DomainLike = None, constants: Constants = None
) -> Potential:
    """A convex function of one variable, by name, as a formula in x, or as a Python function."""
    if isinstance(source, Potential) and domain is None and not constants:
        return source
    name = _name_in(source, domain, constants, "potential", POTENTIALS)
    return POTENTIALS[name] if name else _typed(TypedPotential, source, domain, constants)


def family(source: Source | Family, domain: DomainLike = None, constants: Constants = None) -> Family:
    """A family by name, or that of a potential given as a formula in x and y or as a Python function."""
    if isinstance(source, Family) and domain is None and not constants:
        return source
    name = _name_in(source, domain, constants, "family", FAMILIES)
    return FAMILIES[name] if name else _typed(TypedFamily, source, domain, constants)


def loss_of(
    family: Family, source: str, target: ArrayLike, chart: str | None = None, constants: Constants = None
) -> KLLoss | FormulaLoss:
    """KL[target:x] for "forward", KL[x:target] for "reverse", or a formula in a chart's x and y."""
    name = _name_in(source, None, constants, "loss", _KL_KINDS)
    return KLLoss(family, target, _KL_KINDS[name]) if name else FormulaLoss(family, source, chart, constants)
