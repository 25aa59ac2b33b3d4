"""Calls a user's function on many arguments: all at once if it was written for that, or else one by one."""

from collections.abc import Callable
from contextlib import suppress
from types import CellType, FunctionType
from typing import Any

import numpy as np

from duallyflat.diagrams.core.randomness import generators_of, repeatable
from duallyflat.errors import BadInput
from duallyflat.geometry import Array

_UNDEFINED = (ValueError, ArithmeticError)  # as `math.log` raises where `np.log` gives NaN
_CHECKED_ROWS = 7


class Batched:
    """The function as one of many arguments (n, ...), with a row of one of these `widths` for each.

    What it gives for one argument at a time is the truth. It is tried on the `samples` at once, so that a
    fault in it is raised at the user's call.
    """

    @np.errstate(all="ignore")
    @repeatable()
    def __init__(self, function: Any, samples: Array, widths: tuple[int, ...]) -> None:
        if not callable(function):
            raise BadInput(f"expected a function, not {function!r:.60}")
        self._function, self._shortcuts = _as_it_is_now(function), [self._by_rows, self._by_columns]
        self._most_checked, self._generators = 0, generators_of(function)
        for sample in samples:
            with suppress(*_UNDEFINED):
                self._width = len(self._one(sample))
                break
        else:
            self._width = len(self._one(samples[0]))
        if self._width not in widths:
            wanted = "one number" if widths[0] == 1 else f"{widths[0]} numbers"
            raise BadInput(f"the function must return {wanted} each time, not {self._width}")

    @np.errstate(all="ignore")
    def __call__(self, arguments: Array) -> Array:
        with repeatable(self._generators):
            return self._all(arguments)

    def _all(self, arguments: Array) -> Array:
        while self._shortcuts and len(arguments):
            with suppress(Exception):  # it was written for one argument at a time
                found = self._shortcuts[0](arguments).reshape(len(arguments), self._width)
                if len(arguments) <= self._most_checked or self._agrees(arguments, found):
                    self._most_checked = max(self._most_checked, len(arguments))
                    return found
            del self._shortcuts[0]
        return self._singly(arguments)

    def _by_rows(self, arguments: Array) -> Array:
        return np.asarray(self._function(arguments.copy()), dtype=float)

    def _by_columns(self, arguments: Array) -> Array:
        """For one that starts with `mu, sigma = p`, or returns a tuple."""
        return np.asarray(self._function(arguments.T.copy()), dtype=float).T

    def _agrees(self, arguments: Array, found: Array) -> bool:
        """A few rows are enough, unless all are alike, as when a test is false for a sum over the batch."""
        values = np.nan_to_num(found[:, 0])
        rows = np.linspace(0, len(found) - 1, _CHECKED_ROWS if np.ptp(values) else len(found)).astype(int)
        rows = np.union1d(rows, [values.argmin(), values.argmax()])
        expected = self._singly(arguments[rows])
        if (np.abs(found[rows] - expected) < 1e-9 * np.abs(expected)).all():
            return True
        noise = 1e-9 * np.median(np.abs(np.nan_to_num(expected, posinf=0, neginf=0)))
        same = np.isclose(found[rows], expected, rtol=1e-6, atol=noise)
        return bool((same | ~(np.isfinite(expected) | np.isfinite(found[rows]))).all())

    def _singly(self, arguments: Array) -> Array:
        # Checking each result takes longer than most functions do, so first they are checked together.
        with suppress(*_UNDEFINED, TypeError, IndexError):
            plain = arguments[:, 0] if arguments.shape[1:] == (1,) else arguments
            results = [np.array(self._function(argument)) for argument in plain.copy()]
            return _numbers(results).reshape(len(plain), self._width).astype(float)
        found = np.full((len(arguments), self._width), np.nan)
        for row, argument in zip(found, arguments, strict=True):
            with suppress(*_UNDEFINED):
                row[:] = self._one(argument)
        return found

    def _one(self, argument: Array) -> Array:
        if argument.shape == (1,):
            # In one dimension, it may take a point as a number.
            with suppress(TypeError, IndexError):
                return _numbers(self._function(argument[0]))
        return _numbers(self._function(argument.copy()))


def _numbers(result: Any) -> Array:
    values = np.ravel(result)
    if values.dtype.kind not in "biuf":
        raise BadInput(f"the function must return real numbers, not {result!r:.60}")
    return values


def _as_it_is_now(function: Callable[..., Any]) -> Callable[..., Any]:
    """It is called only when the picture is drawn, by when a loop's variable would have moved on."""
    if not isinstance(function, FunctionType):
        return function
    cells = list(function.__closure__ or ())
    for index, cell in enumerate(cells):
        with suppress(ValueError):  # the variable has no value yet
            cells[index] = CellType(cell.cell_contents)
    twin = FunctionType(function.__code__, dict(function.__globals__), None, function.__defaults__, (*cells,))
    twin.__kwdefaults__ = function.__kwdefaults__
    return twin
