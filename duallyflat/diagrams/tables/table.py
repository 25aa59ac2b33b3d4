"""Columns with names, whatever they were read from."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from duallyflat.errors import BadInput, unknown
from duallyflat.geometry import Array

MOST_ROWS, MOST_CELLS = 2_000_000, 50_000_000


class Table(ABC):
    """Columns with no `headings` are named by their places, counted from 0."""

    def __init__(self, file: str, headings: Sequence[str] | None, numeric: Sequence[bool], rows: int) -> None:
        self.file, self.rows, self.has_headings = file, rows, headings is not None
        self.names = list(headings or map(str, range(len(numeric))))
        self.numeric = [column for column, is_numeric in enumerate(numeric) if is_numeric]

    @abstractmethod
    def numbers(self, columns: Sequence[int]) -> Array:
        """Shape (rows, columns)."""

    @abstractmethod
    def texts(self, column: int) -> NDArray[np.str_]: ...

    def place(self, row: int) -> str:
        """How an error names a row."""
        return f"{self.file}: row {row + 1}" if self.file else f"number {row + 1}"

    def column(self, name: str) -> int:
        return index_of("column", name, self.names)


class ArrayTable(Table):
    def __init__(self, columns: Sequence[NDArray[Any]], headings: Sequence[str] | None, file: str) -> None:
        if any(each.ndim != 1 or len(each) != len(columns[0]) for each in columns):
            raise BadInput("the columns differ in length; give each one value for each point")
        self._columns = columns
        numeric = [each.dtype.kind in "iuf" for each in columns]
        super().__init__(file, headings, numeric, len(columns[0]) if columns else 0)
        check_size(file, self.rows, len(columns))

    def numbers(self, columns: Sequence[int]) -> Array:
        for column in set(columns) - set(self.numeric):
            raise BadInput(f"the column {self.names[column]!r:.40} does not hold real numbers")
        return np.array([self._columns[column] for column in columns], dtype=float).T

    def texts(self, column: int) -> NDArray[np.str_]:
        values = self._columns[column]
        is_whole = values.dtype.kind == "f" and np.isfinite(values).all() and (values == values.round()).all()
        return np.asarray(values.astype(int) if is_whole else values).astype(str)


def check_size(file: str, rows: int, columns: int) -> None:
    if rows > MOST_ROWS or rows * columns > MOST_CELLS:
        raise BadInput(
            f"{file or 'the table'} is too large; the limit is {MOST_ROWS:,} rows "
            f"and {MOST_CELLS:,} cells, so take a sample"
        )


def index_of(kind: str, name: str, names: Sequence[str]) -> int:
    """By its name, in any case if that is clear, or else by its place, counted from 0."""
    found = [index for index, each in enumerate(names) if each == name]
    found = found or [index for index, each in enumerate(names) if each.casefold() == name.casefold()]
    if len(found) > 1:
        raise BadInput(f"more than one {kind} is called {name!r:.40}; rename one")
    if not found and not (name.isdecimal() and len(name) < 10 and int(name) < len(names)):
        raise unknown(kind, name, filter(None, names[:50]))
    return found[0] if found else int(name)
