"""The two errors that are told to the user: bad input, and any other failure to make an output."""

import inspect
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from difflib import get_close_matches
from typing import Any


class BadInput(ValueError):
    """Input that cannot be used. The message names the cause and, where there is one, a remedy."""


class Failure(Exception):
    """An output could not be made, for a reason that is not in its settings."""


def unknown(kind: str, name: object, known: Iterable[str], otherwise: str = "") -> BadInput:
    """The error for a name that is not among `known`, suggesting the nearest."""
    choices = list(known)
    typed = str(name)[:60]
    nearest = get_close_matches(typed, choices, n=1) or get_close_matches(typed.lower(), choices, n=1)
    remedy = f"did you mean '{nearest[0]}'?" if nearest else f"choose from {', '.join(choices)}{otherwise}"
    return BadInput(f"unknown {kind} {name!r:.60}; {remedy if choices else 'there are none'}")


def place_of(defined: Any) -> str:
    """A function or a class as an error names it: with its file and line, if those are known."""
    defined = inspect.unwrap(getattr(defined, "func", defined))
    name = getattr(defined, "__name__", "the function")
    with suppress(OSError, TypeError):
        line = (
            defined.__code__.co_firstlineno
            if hasattr(defined, "__code__")
            else inspect.getsourcelines(defined)[1]
        )
        return f"{os.path.basename(inspect.getfile(defined))}:{line}: {name}"  # noqa: PTH119
    return name


def wrong_result(function: Any, result: object, wanted: str, ending: str = "") -> BadInput:
    if result is None:
        ending = ending or f"`return {wanted.lower()}`"
        return BadInput(f"{place_of(function)} returned nothing, not a {wanted}; end it with {ending}")
    return BadInput(f"{place_of(function)} returned the type {type(result).__name__}, not a {wanted}")


@contextmanager
def blame(key: str) -> Iterator[None]:
    """Say which key or parameter an error is about."""
    try:
        yield
    except BadInput as error:
        raise BadInput(f"{key}: {error}").with_traceback(error.__traceback__) from None
