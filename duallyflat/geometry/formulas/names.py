"""Tells a built-in name from a formula, in what a user types."""

import re
from collections.abc import Iterable

from duallyflat.errors import BadInput, unknown
from duallyflat.geometry.formulas.custom import Constants
from duallyflat.keyboard import plain


def is_name(text: str) -> bool:
    """Words alone, none of them a variable, were meant as a name."""
    name = plain(text).strip().lower()
    has_variable = re.search(r"(\b|\d)([xy]+|theta)[12]?\b| t\b", name)
    return bool(re.fullmatch(r"([a-z][a-z0-9_ -]{0,60})?", name)) and not has_variable


def name_in(
    source: object, domain: object, constants: Constants, what: str, names: Iterable[str]
) -> str | None:
    """The built-in name that was typed, or None for a formula or a function."""
    if callable(source):
        return None
    if not isinstance(source, str):
        raise BadInput(f"{source!r:.60} is not a {what}; give a name, a formula or a function")
    name = plain(source).strip().lower()
    if name in names:
        if domain is not None:
            raise BadInput(
                f"{name} has its own domain; leave the domain out, or type the {what} as a formula"
            )
        if constants:
            raise BadInput(f"{name} has no constants; leave them out, or type the {what} as a formula")
        return name
    if is_name(source):
        raise unknown(what, source, names, ", or type a formula")
    return None
