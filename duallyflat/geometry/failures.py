"""The ways in which geometry refuses its input."""

from collections.abc import Iterable
from difflib import get_close_matches

from duallyflat.errors import BadInput


class NoSolution(BadInput):
    """A curve leaves its family, or a numerical solve did not converge."""


def unknown(what: str, name: object, names: Iterable[str], otherwise: str = "") -> BadInput:
    names = list(names)
    nearest = get_close_matches(str(name).lower(), names, n=1)
    hint = f"did you mean {nearest[0]!r}? Choose" if nearest else "choose"
    return BadInput(f"unknown {what} {name!r}; {hint} from {', '.join(names)}{otherwise}")
