"""The one error that means "the input is at fault"."""


class BadInput(ValueError):
    """Input that cannot be used. The message names the cause and, where there is one, a remedy."""
