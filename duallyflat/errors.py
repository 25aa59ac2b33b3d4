"""The two errors that are told to the user: bad input, and any other failure to make an output."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches


class BadInput(ValueError):
    """Input that cannot be used. The message names the cause and, where there is one, a remedy."""


class Failure(Exception):
    """An output could not be made, for a reason that is not in its settings."""


def unknown(kind: str, name: object, known: Iterable[str], otherwise: str = "") -> BadInput:
    """The error for a name that is not among `known`, suggesting the nearest."""
    choices = list(known)
    nearest = get_close_matches(str(name).lower()[:60], choices, n=1)
    remedy = f"did you mean '{nearest[0]}'?" if nearest else f"choose from {', '.join(choices)}{otherwise}"
    return BadInput(f"unknown {kind} {name!r:.60}; {remedy}")


@contextmanager
def blame(key: str) -> Iterator[None]:
    """Say which key or parameter an error is about."""
    try:
        yield
    except BadInput as error:
        raise BadInput(f"{key}: {error}") from None
