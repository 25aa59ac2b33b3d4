"""Declares a topic's parameters. Each function here is used as `dataclasses.field` is:

    tilt: float = number(0, "degrees away from a right angle", limits=(-90, 90))

The class holds a `Parameter` under that name, and a topic holds its value.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias, TypeVar, cast

import numpy as np

from duallyflat.diagrams.core import readers
from duallyflat.errors import BadInput
from duallyflat.geometry import Array

T = TypeVar("T")
PerTopic: TypeAlias = Callable[[Any], T] | T  # a function of the topic, or an answer that is always the same
Points = Sequence[Sequence[float]] | Array


@dataclass(frozen=True)
class Parameter:
    kind: Literal["number", "integer", "numbers", "rows", "boolean", "choice", "formula", "text", "words"]
    default: object  # None if the topic's `setup` chooses, or does without
    meaning: str
    read: Callable[[Any], object]
    limits: tuple[float, float] | None = None
    wraps: bool = False  # an angle in degrees, whose limits hold a whole turn
    from_zero: bool = False  # whether its slider starts at 0, though it has no limits
    choices: tuple[str, ...] = ()
    formula_meaning: str = ""  # the meaning without the choices
    components: PerTopic[Sequence[str]] = ()  # a name for each number, as mathematics without dollars
    total: PerTopic[int | None] = None  # what a point's numbers add up to: 1, or 0 for a change
    symbol: str = ""  # what the figure calls it, as mathematics without dollars, if that is not its name

    def value(self, given: object) -> object:
        """What the topic starts from. If None is given, that is the default."""
        is_blank = self.kind == "rows" and self.default is None and isinstance(given, str) and not given
        found = None if given is None or is_blank else self.read(given)
        found = self.default if found is None else found
        is_array = self.kind == "numbers" and not isinstance(found, str | None)
        return np.array(found, dtype=float) if is_array else found

    def accepts(self) -> dict[str, Any]:
        """What may be given for it, as plain data."""
        return {"kind": self.kind, "range": self.limits, "choices": self.choices}


def for_topic(topic: object, declared: PerTopic[T]) -> T:
    return declared(topic) if callable(declared) else declared


def number(
    default: float | None,
    meaning: str = "",
    limits: tuple[float, float] | None = None,
    wraps: bool = False,
    symbol: str = "",
) -> float:
    """An angle that `wraps` goes on round when it is dragged past its limits."""
    floats = limits and (float(limits[0]), float(limits[1]))
    return cast(float, _scalar("number", default, meaning, floats, symbol, wraps))


def integer(
    default: int | None, meaning: str = "", limits: tuple[int, int] | None = None, symbol: str = ""
) -> int:
    return cast(int, _scalar("integer", default, meaning, limits, symbol))


def numbers(
    default: Sequence[float] | None,
    meaning: str = "",
    components: PerTopic[Sequence[str]] = (),
    total: PerTopic[int | None] = None,
    read: Callable[[Any], object] = readers.numbers,
    symbol: str = "",
) -> Array:
    """A point or a list. The `components` and the `total` guide the explorer; the topic does the checking."""
    return cast(
        Array, Parameter("numbers", default, meaning, read, components=components, total=total, symbol=symbol)
    )


def rows(
    default: Points | None,
    meaning: str = "",
    components: PerTopic[Sequence[str]] = (),
    total: PerTopic[int | None] = None,
) -> Points:
    """Several points, which may differ in length. The `components` and the `total` are those of each."""
    return cast(Points, Parameter("rows", default, meaning, readers.rows, components=components, total=total))


def table(
    default: Points | str | None,
    meaning: str = "",
    components: PerTopic[Sequence[str]] = (),
    total: PerTopic[int | None] = None,
) -> Any:
    """As `rows`, but it may also be a file's path, an array or a data frame. A Dataset reads any of them."""
    return Parameter("rows", default, meaning, readers.table, components=components, total=total)


def words(
    default: Sequence[str] | None, meaning: str = "", read: Callable[[Any], object] | None = None
) -> Any:
    """Some names, such as those of columns."""
    return Parameter("words", default, meaning, read or (lambda given: readers.words(given) or None))


def boolean(default: bool | None, meaning: str = "") -> bool:
    return cast(bool, Parameter("boolean", default, meaning, readers.boolean, choices=("true", "false")))


def choice(default: str | None, meaning: str, choices: Sequence[str]) -> str:
    return cast(str, Parameter("choice", default, meaning, readers.one_of(*choices), choices=tuple(choices)))


def formula(default: str, meaning: str, choices: Sequence[str], symbol: str = "") -> str:
    """One of the `choices`, or else the formula that the `meaning` describes."""
    lead = symbol and f"{symbol}: "
    whole = f"{lead}{', '.join(choices)}, or {meaning}"
    declared = Parameter(
        "formula", default, whole, readers.as_given, choices=tuple(choices), formula_meaning=lead + meaning
    )
    return cast(str, declared)


def text(default: str | None, meaning: str = "") -> str:
    return cast(str, Parameter("text", default, meaning, readers.as_given))


def _scalar(
    kind: Literal["number", "integer"],
    default: float | None,
    meaning: str,
    limits: tuple[float, float] | None,
    symbol: str,
    wraps: bool = False,
) -> Parameter:
    (low, high), whole = limits or (-math.inf, math.inf), kind == "integer"
    span = f"from {low:.10g} to {high:.10g}" if limits else ""

    def read(value: Any) -> float:
        found = readers.number(value)
        if not low <= found <= high or (whole and not found.is_integer()):
            wanted = f"{'a whole number' if whole else 'one'} {span}".strip()
            raise BadInput(f"cannot use {found:.15g}; give {wanted}")
        return int(found) if whole else found

    return Parameter(
        kind, default, ", ".join(filter(None, (meaning, span))), read, limits, wraps, symbol=symbol
    )
