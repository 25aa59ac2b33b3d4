"""Numbers as readers see them. A formatted number is mathematics, to be put between dollars."""

import math

import numpy as np
from numpy.typing import ArrayLike


def is_moderate(size: float) -> bool:
    """Whether a readout of this size needs no power of ten."""
    return 0.01 <= size < 1e4


def readout(value: ArrayLike, scale: float | None = None, *, signed: bool = False) -> str:
    """Three decimals. `scale` is the value's size over a sweep, so that its power of ten stays fixed."""
    number = float(np.asarray(value))
    if math.isinf(number):
        return "-" * (number < 0) + r"\infty"
    size = abs(number if scale is None else scale)
    # The factor carries a number that would round to 10.000 over to the next power.
    power = 0 if size < 1e-300 or is_moderate(size) else math.floor(math.log10(size * 1.00005))
    digits = f"{number / 10.0**power:{'+' if signed else ''}z.3f}"
    if signed and float(digits) == 0:
        digits = digits[1:]
    return rf"\num{{{digits}}}" + (rf"{{\times}}10^{{{power}}}" if power else "")


def brief(value: float, digits: int = 4) -> str:
    """At most `digits` significant digits, with no trailing zeros."""
    mantissa, _, power = f"{value:z.{digits}g}".partition("e")
    if not power:
        return rf"\num{{{mantissa}}}"
    return ("" if mantissa == "1" else rf"\num{{{mantissa}}}{{\times}}") + f"10^{{{int(power)}}}"


def written(value: float, digits: int = 4) -> str:
    """In full if it is a number that someone could have typed, and otherwise briefly."""
    return brief(value, 10 if math.isclose(value, float(f"{value:.10g}"), rel_tol=1e-14) else digits)


def written_point(values: ArrayLike, digits: int = 4) -> str:
    return "(" + r",\,".join(written(value, digits) for value in np.ravel(values)) + ")"


def first_digit(size: float) -> float:
    """`size` rounded down to one significant digit, or to 1.5 of a power of ten."""
    unit = 10.0 ** math.floor(math.log10(size))
    return unit * (1.5 if 1.5 <= size / unit < 2 else max(1, math.floor(size / unit)))


def round_step(size: float) -> float:
    """The largest of 1, 2 and 5 times a power of ten that is at most `size`."""
    unit = 10.0 ** math.floor(math.log10(size) + 1e-9)
    return unit * max(factor for factor in (1, 2, 5) if factor * unit <= size * (1 + 1e-8))


def degrees(angle: float, decimals: int = 0) -> str:
    return rf"\num{{{angle:z.{decimals}f}}}^{{\circ}}"


def agree(values: ArrayLike) -> bool:
    """Whether these numbers, or these rows, are all the same but for rounding."""
    return bool(np.all(np.ptp(values, axis=0) <= 1e-9 * np.abs(values).max(axis=0)))


def in_degrees(angle: float) -> str:
    number = written(angle)
    return f"${number}$ degree" + ("" if number == written(1) else "s")


def remark(*cases: tuple[bool, str]) -> str:
    """A sentence to end a caption with: that of the first special case that holds, if any does."""
    return next((f" {sentence}" for holds, sentence in cases if holds), "")


def stated(**points: ArrayLike) -> str:
    """Text that gives each point's numbers, for a footer."""
    return "$" + r",\ ".join(f"{name} = {written_point(point)}" for name, point in points.items()) + "$"
