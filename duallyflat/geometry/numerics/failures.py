"""The error for a result that does not exist or was not found."""

from duallyflat.errors import BadInput


class NoSolution(BadInput):
    """A curve leaves its family, or a numerical solve did not converge."""
