"""A topic's values, rounded as its figure shows them."""

import re
from decimal import Decimal
from typing import Any

import numpy as np

from duallyflat.diagrams.core.diagram import Diagram
from duallyflat.diagrams.core.formatting import readout
from duallyflat.diagrams.core.marks import Label
from duallyflat.figures.latex import escaped

_NUMBER = re.compile(r"\\num\{([-+]?\d+\.?\d*)\}(?:\{\\times\}10\^\{(-?\d+)\})?")
_POINT = re.compile(rf"\((?:{_NUMBER.pattern},\\[, ])+{_NUMBER.pattern}\)")
_DIGITS = 3  # a number with fewer, such as the 1 in "κ = 1", is not taken for a rounding of something else
_NOISE = 1e-12

Printed = list[tuple[str, int]]  # one number or a point: each coordinate's digits and power of ten


def printed_numbers(diagram: Diagram) -> list[Printed]:
    """The numbers and points that the markup of a figure's texts declares, the most precise first."""
    texts = [*diagram.footer, *diagram.readouts.values()]
    for panel in diagram.panels.values():
        texts += [panel.title, *(mark.text for mark in panel.marks.values() if isinstance(mark, Label))]
    english = re.sub(r"(?<=\d),(?=\d)", ".", "\n".join(texts)).replace(";", ",")
    found = [
        [(digits.lstrip("+"), int(power or 0)) for digits, power in _NUMBER.findall(match[0])]
        for pattern in (_POINT, _NUMBER)
        for match in pattern.finditer(english)
    ]
    return sorted(found, key=lambda each: sum(power - _decimals(digits) for digits, power in each))


def rounded(value: Any, printed: list[Printed]) -> np.ndarray:
    """An array of the value's shape, with each number as LaTeX's mathematics."""
    array = np.asarray(value)
    if array.dtype.kind != "f":
        spell = str if array.dtype.kind in "iu" else lambda each: rf"\mbox{{{escaped(str(each))}}}"
        return np.vectorize(spell, otypes=[object])(array)
    size = np.abs(array[np.isfinite(array)]).max(initial=0) if array.ndim else 1
    # A zero elsewhere in the figure says nothing about the small entries of a vector.
    singles = [each for each in printed if len(each) == 1 and (float(each[0][0]) or not array.ndim)]
    texts = np.empty(array.shape, object)
    for index, number in np.ndenumerate(array):
        texts[index] = _single(float(number), singles, _NOISE * size)
    for index in np.ndindex(array.shape[:-1]) if array.ndim and array.shape[-1] > 1 else ():
        points = (each for each in printed if len(each) == array.shape[-1])
        if point := next((each for each in points if all(map(_is_coordinate, array[index], each))), None):
            texts[index] = [_latex(*each) for each in point]
    return texts


def _single(number: float, singles: list[Printed], noise: float) -> str:
    if not np.isfinite(number):
        return r"\mathrm{NaN}" if np.isnan(number) else readout(number)
    for ((digits, power),) in singles:
        is_fine = max(_decimals(digits), len(Decimal(digits).as_tuple().digits)) >= _DIGITS
        if _rounds_to(number, digits, power) if is_fine else _is_near(number, digits, power, _NOISE):
            return _latex(digits, power)
    ((digits, power),) = _NUMBER.findall(readout(number if abs(number) > noise else 0))
    return _latex(digits, int(power or 0))


def _is_coordinate(number: float, shown: tuple[str, int]) -> bool:
    """A point drops its trailing zeros, so its 1.8 may stand for 1.803, but not for 1.83."""
    digits, power = shown
    is_close = _is_near(number, digits, power, 5 * 10.0**-_DIGITS) or abs(number) < _NOISE
    return _rounds_to(number, digits, power) and (is_close or _decimals(digits) >= _DIGITS)


def _rounds_to(number: float, digits: str, power: int) -> bool:
    return float(f"{number / 10.0**power:.{_decimals(digits)}f}") == float(digits)


def _is_near(number: float, digits: str, power: int, fraction: float) -> bool:
    return abs(number - float(f"{digits}e{power}")) < fraction * abs(number)


def _decimals(digits: str) -> int:
    return len(digits.partition(".")[2])


def _latex(digits: str, power: int) -> str:
    return digits + (rf"{{\times}}10^{{{power}}}" if power else "")
