"""Potentials and families by name."""

from .failures import unknown
from .potentials import POTENTIALS, Potential


def potential(name: str) -> Potential:
    if name.strip().lower() not in POTENTIALS:
        raise unknown("potential", name, POTENTIALS)
    return POTENTIALS[name.strip().lower()]
