"""Finds the columns of a table that hold the points."""

import re
from collections.abc import Collection, Sequence

import numpy as np

from duallyflat.diagrams.tables.table import Table
from duallyflat.errors import BadInput

# What people write above a coordinate, besides its own name.
_SYNONYMS = {
    "mu": ("μ", "µ", "mean", "loc"),
    "sigma": ("σ", "sd", "std", "stdev", "stddev"),
    "k": ("shape", "alpha", "α"),
    "beta": ("β", "rate"),
    "a": ("alpha", "α"),
    "b": ("beta", "β"),
    "theta1": ("θ1", "x"),
    "theta2": ("θ2", "y"),
    "lambda": ("λ", "rate"),
}
# Headings of other parameters, which would pass for these.
_MISTAKEN = {"sigma": ("var", "variance", "sigma2", "σ2", "σ²", "precision"), "beta": ("scale",)}


def candidates(table: Table, taken: Collection[int], least: int) -> list[int]:
    """The columns of numbers that have no other use. An index is left out, if the `least` remain."""
    found = [
        column
        for column in table.numeric
        if column not in taken and not re.fullmatch(r"(Unnamed: [\d.]+)?", table.names[column])
    ]
    if len(found) > least and found[0] == 0:
        first = table.numbers([0])[:, 0]
        if first[0] in (0, 1) and first[-1] > 1 and (np.diff(first) == 1).all():
            return found[1:]
    return found


def for_coordinates(table: Table, columns: Sequence[int], symbols: Sequence[str], family: str) -> list[int]:
    """A column for each coordinate: the one that is headed like it, or else the next of the `columns`."""
    keys, headings = [*map(_key, symbols)], [*map(_key, table.names)]
    named = [[c for c, each in enumerate(headings) if each in (key, *_SYNONYMS.get(key, ()))] for key in keys]
    others = [column for column in columns if [column] not in named]
    lacking = sum(len(each) != 1 for each in named)
    if lacking and len(others) != lacking:
        raise BadInput(
            f"{table.file or 'the table'} has {len(columns)} columns of numbers, and a {family} point has "
            f"{', '.join(keys)}; choose them with `columns`, or give another `family`"
        )
    chosen = [each[0] if len(each) == 1 else others.pop(0) for each in named]
    for key, column in zip(keys, chosen, strict=True):
        if headings[column] in _MISTAKEN.get(key, ()):
            raise BadInput(
                f"the column {table.names[column]!r} is not {key}; convert it, and rename it {key}"
            )
    return chosen


def _key(name: str) -> str:
    return re.sub(r"[\W_]", "", name).lower()
