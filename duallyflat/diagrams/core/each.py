"""The values that small multiples show, read in the same way from a manifest, a command and Python."""

import json
import math
import re
from collections.abc import Iterable, Mapping
from itertools import islice
from os import PathLike, fspath
from typing import Any

from duallyflat.errors import BadInput, blame
from duallyflat.keyboard import key_and_value, plain

MOST_MULTIPLES = 24

Value = str | float | tuple["Value", ...]  # of a parameter, which reads it later
Each = tuple[tuple[str, tuple[Value, ...]], ...]  # the first key runs across the page, and a second down it

_QUOTED = r'"(?:\\["\\]|[^"\\])*"'


def read_each(given: Any) -> Each:
    """From a table of lists, from "KEY=A,B,C", or from a list of those."""
    found: dict[str, tuple[Value, ...]] = {}
    for entry in given if isinstance(given, list | tuple) else [given]:
        pair = key_and_value(entry) if isinstance(entry, str) else None
        if not (pair or isinstance(entry, Mapping)):
            raise BadInput(f"expected a parameter and its values, as in a = [0.5, 1.5, 3], not {entry!r:.40}")
        for key, values in [pair] if pair else entry.items():
            if key in found:
                raise BadInput(f"{key} is given twice; list all its values at once, as in p=(0,1),(2,1)")
            with blame(key):
                found[str(key)] = _values(values)
    if len(found) > 2:
        raise BadInput(f"give one parameter, or two for a grid, not {len(found)}")
    if math.prod(map(len, found.values())) > MOST_MULTIPLES:
        raise BadInput(f"a figure holds at most {MOST_MULTIPLES} multiples; give fewer values")
    return tuple(found.items())


def typed_each(each: Each) -> list[str]:
    """Text that `read_each` takes for the same values."""

    def typed(value: Value) -> str:
        is_bare = isinstance(value, str) and _split(f"{value},{value}") == [value, value]
        return str(value) if is_bare else json.dumps(value, ensure_ascii=False, separators=(",", ":"))

    return [f"{key}={','.join(map(typed, values))}" for key, values in each]


def _values(given: Any) -> tuple[Value, ...]:
    given = given.tolist() if hasattr(given, "tolist") else given
    if not isinstance(given, Iterable) or isinstance(given, Mapping):
        raise BadInput(f"expected a list of values, as in [0.5, 1.5, 3], not {given!r:.40}")
    values = tuple(
        map(_value, islice(_split(given) if isinstance(given, str) else given, MOST_MULTIPLES + 1))
    )
    if not values or "" in values:
        raise BadInput("a value is missing; list them as in 0.5,1.5,3")
    return values


def _value(given: Any) -> Value:
    given = given.tolist() if hasattr(given, "tolist") else given
    if isinstance(given, list | tuple):
        return tuple(map(_value, given))
    if not isinstance(given, str | int | float | PathLike):
        raise BadInput(f"a value is a number, a point or text, not {given!r:.40}")
    return fspath(given) if isinstance(given, PathLike) else given


def _split(text: str) -> list[str]:
    """At the commas that are outside brackets and double quotation marks."""
    items, depth = [""], 0
    for token in re.findall(rf"{_QUOTED}|.", text, re.DOTALL):
        sign = plain(token) if len(token) == 1 else ""
        depth += (sign in ("(", "[", "{")) - (sign in (")", "]", "}"))
        if sign == "," and depth == 0:
            items.append("")
        else:
            items[-1] += token
    return [
        json.loads(item, strict=False) if re.fullmatch(_QUOTED, item) else item
        for item in map(str.strip, items)
    ]
