"""Reads a parameter's value, whether it was typed on a command line or passed from Python."""

import math
import re
from collections.abc import Callable, Mapping
from typing import Any

from duallyflat.diagrams.core.table_paths import SUFFIXES, table_path
from duallyflat.errors import BadInput, unknown
from duallyflat.keyboard import QUOTES, decimal_points, plain

LARGEST = 1e12


def number(value: Any) -> float:
    """A finite number; text may be a fraction such as 1/3, and may have a decimal comma."""
    if isinstance(value, str):
        value = decimal_points(plain(value))
    try:
        if isinstance(value, bool):
            raise TypeError
        if isinstance(value, str):
            top, slash, bottom = value.partition("/")
            result = float(top) / (float(bottom) if slash else 1)
        else:
            result = float(value)
    except (TypeError, ValueError, ArithmeticError):
        raise BadInput(f"expected one number such as 1.5, not {value!r:.60}{_remedy(value)}") from None
    if not math.isfinite(result):
        raise BadInput(f"{result} is not a finite number")
    if abs(result) > LARGEST:
        raise BadInput(f"{result:g} is too large to draw; the limit is {LARGEST:g}")
    return result


def _remedy(value: object) -> str:
    if isinstance(value, str) and set(value) & set(QUOTES):
        return "; leave out the quotation mark"
    if isinstance(value, str) and re.search(r"\d[ ,.]\d{3}(?!\d)", value):
        return "; leave out any thousands separator"
    return ""


def _items(text: str) -> list[str]:
    """Between semicolons a comma is a decimal comma. Otherwise commas or spaces separate the numbers."""
    inside = text.strip().removeprefix("[").removesuffix("]").removeprefix("(").removesuffix(")")
    inside = inside.strip().removesuffix(",").removesuffix(";")
    if ";" in inside:
        return inside.split(";")
    if cut := re.search(r"(?<![\d.])\d+[, ]0\d+(?![\d.])", inside):
        raise BadInput(
            f"{cut[0]!r} seems to be one number; write it with no decimal comma or thousands separator"
        )
    return re.split(r"\s*,\s*|\s+", inside)


def numbers(value: Any) -> tuple[float, ...]:
    """A point: a sequence, or text such as "0,1", "[0, 1]", "(0, 1)" or "0,5; 1,5"."""
    if isinstance(value, str):
        text = plain(value)
        if re.search(r"\d,\d", text) and re.search(r"\d +-?\d", text) and not set(".;") & set(text):
            raise BadInput(
                f"{text!r:.60} may have decimal commas; write decimal points, and commas between the numbers"
            )
        value = _items(text)
    try:
        return tuple(number(item) for item in value)
    except TypeError:
        raise BadInput(f"expected a list of numbers such as 0,1, not {value!r:.60}") from None


def rows(value: Any) -> tuple[tuple[float, ...], ...]:
    """Several points: nested sequences, or text such as "0,1; 2,3", "[[0, 1], [2, 3]]" or a printed array.

    A plain list of numbers is one row.
    """
    if isinstance(value, str):
        bare = re.sub(
            r"^\s*[\w.]*(array|tensor)\s*\(|,\s*(dtype|device|grad_fn)=.*", "", plain(value), flags=re.S
        )
        # Brackets outrank line breaks, since a long row is printed on several lines.
        cuts = r"[][();]" if re.search(r"[\])][\s,]*[\[(]", bare) else r"[][();\n]"
        value = [part for text in re.split(cuts, bare) if (part := text.strip(", \t\r\n"))]
        # In one of several rows, as in "0,5 1,5; 2,5 1,0", spaces separate and commas are decimal.
        if len(value) > 1 and all(re.fullmatch(r"-?\d+,\d+(,? +-?\d+,\d+)+", row) for row in value):
            value = [re.sub(",? +", ";", row) for row in value]
        return tuple(numbers(_items(row)) for row in value)
    try:
        items = list(value)
    except TypeError:
        raise BadInput(f"expected points such as 0,1;2,3, not {value!r:.60}") from None
    try:
        return (tuple(map(number, items)),)
    except BadInput:
        if all(isinstance(item, int | float) for item in items):
            raise
        return tuple(map(numbers, items))


def table(value: Any) -> Any:
    """As `rows`, but a file's path, an array or a data frame is left for a Dataset to read."""
    if table_path(value) or is_frame(value) or (getattr(value, "ndim", 0) > 1 and hasattr(value, "dtype")):
        return value
    if not isinstance(value, list | tuple) and re.search(r"\w\.[A-Za-z]{2,8}$", str(value)):
        raise BadInput(f"cannot read {str(value)!r:.60}; save it as one of {', '.join(SUFFIXES)}")
    return rows(value)


def is_frame(value: object) -> bool:
    """A data frame of any library, or a dictionary of columns."""
    return isinstance(value, Mapping) or hasattr(value, "columns")


def or_name(value: Any) -> tuple[float, ...] | str | None:
    """Numbers, or the name of a column of them."""
    if isinstance(value, str) and (not value.strip() or re.search(r"[^\W\d_eE]|^[eE]", value)):
        return value.strip() or None
    return numbers(value)


def words(value: Any) -> list[str]:
    """A list of names, or text with commas between them."""
    items = value.split(",") if isinstance(value, str) else value if hasattr(value, "__iter__") else [value]
    return [name for item in items if (name := str(item).strip())]


def one_of(*names: str) -> Callable[[Any], str]:
    def read(value: Any) -> str:
        if (name := plain(str(value)).strip().lower().replace("_", "-")) not in names:
            raise unknown("name", value, names)
        return name

    return read


def boolean(value: Any) -> bool:
    if (word := str(value).strip().lower()) not in ("true", "yes", "1", "false", "no", "0"):
        raise BadInput(f"expected true or false, not {value!r:.60}")
    return word in ("true", "yes", "1")


def as_given(value: Any) -> object:
    """For values that `geometry` reads itself. Empty text is no value."""
    return value.strip() or None if isinstance(value, str) else value
