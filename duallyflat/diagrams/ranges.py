"""Parameters that must lie in a stated range."""

from typing import Any

from duallyflat.diagrams.parameters import Parameter, number
from duallyflat.errors import BadInput


def ranged(low: float, high: float, meaning: str) -> Parameter:
    """A number from `low` to `high`, which is whole if they are both integers."""
    whole = isinstance(low, int) and isinstance(high, int)
    wanted = f"{'a whole number ' * whole}from {low:.10g} to {high:.10g}"

    def read(value: Any) -> float:
        found = number(value)
        if not low <= found <= high or (whole and not found.is_integer()):
            raise BadInput(f"cannot use {found:.15g}; give {'one ' * (not whole)}{wanted}")
        return int(found) if whole else found

    return Parameter(read, f"{meaning}, {wanted.removeprefix('a whole number ')}", (low, high))


KEEP = ranged(0.1, 1.0, "ρ, the probability that dropout keeps a unit")
