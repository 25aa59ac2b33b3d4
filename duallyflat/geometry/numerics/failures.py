"""The error for a curve that cannot be had."""

from duallyflat.errors import BadInput


class NoSolution(BadInput):
    """A curve leaves its family, or a numerical solve did not converge."""
