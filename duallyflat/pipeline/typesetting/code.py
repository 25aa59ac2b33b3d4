"""Python values as Typst expressions. A `str` is always quoted, so a user's text never runs as code."""

import re
from collections.abc import Iterable, Mapping


class Code(str):
    """An expression that we wrote."""


def code(value: object) -> Code:
    match value:
        case Code():
            return value
        case str():
            return Code(
                '"' + re.sub(r'["\\\x00-\x1f]', lambda found: f"\\u{{{ord(found[0]):x}}}", value) + '"'
            )
        case None:
            return Code("none")
        case bool() | int() | float():
            return Code(repr(value).lower())
        case Mapping():
            return Code("(:" + "".join(f"{code(key)}: {code(each)}, " for key, each in value.items()) + ")")
        case Iterable():
            return Code("(" + "".join(f"{code(each)}, " for each in value) + ")")
    raise TypeError(value)


def call(function: str, /, *arguments: object, **named: object) -> Code:
    """In the names of arguments, _ stands for -."""
    pairs = (f"{key.replace('_', '-')}: {code(value)}" for key, value in named.items())
    return Code(f"{function}({', '.join([*map(code, arguments), *pairs])})")


def joined(parts: Iterable[object]) -> Code:
    """Text and content, one after another."""
    return Code(f"{code([Code('[]'), *parts])}.join()")
