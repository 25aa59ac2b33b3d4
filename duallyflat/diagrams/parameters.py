"""Reads a parameter, whether it was typed on a command line or passed from Python."""

import math
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from duallyflat.errors import BadInput

LARGEST = 1e12


class Parameter(NamedTuple):
    read: Callable[[Any], object]
    meaning: str


@contextmanager
def blame(key: str) -> Iterator[None]:
    """Say which parameter an error is about."""
    try:
        yield
    except BadInput as error:
        raise BadInput(f"{key}: {error}") from None


def number(value: Any) -> float:
    """A finite number; text may be a fraction such as 1/3, and may use the Unicode minus."""
    try:
        if isinstance(value, bool):
            raise TypeError
        if isinstance(value, str):
            top, slash, bottom = value.replace("−", "-").partition("/")
            result = float(top) / (float(bottom) if slash else 1)
        else:
            result = float(value)
    except (TypeError, ValueError, ArithmeticError):
        raise BadInput(f"expected one number such as 1.5, not {value!r:.60}") from None
    if not math.isfinite(result):
        raise BadInput(f"{result} is not a finite number")
    if abs(result) > LARGEST:
        raise BadInput(f"{result:g} is too large to draw; the limit is {LARGEST:g}")
    return result


def numbers(value: Any) -> tuple[float, ...]:
    """A point: a sequence, or text such as "0,1", "[0, 1]" or "(0, 1)"."""
    if isinstance(value, str):
        inside = value.strip().removeprefix("[").removesuffix("]").removeprefix("(").removesuffix(")")
        value = re.split(r"\s*,\s*|\s+", inside.strip().removesuffix(","))
    try:
        return tuple(number(item) for item in value)
    except TypeError:
        raise BadInput(f"expected a list of numbers such as 0,1, not {value!r:.60}") from None


def as_given(value: Any) -> object:
    """For values that `geometry` reads itself. Empty text is no value."""
    return value.strip() or None if isinstance(value, str) else value
