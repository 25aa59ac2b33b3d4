"""Divides text into sentences. The full stop of an abbreviation ends none."""

import re
from functools import cache

from duallyflat.pipeline.lectures.speech.languages import language_of

GLUE = "\0"  # in place of a space at which text must not be divided
_END = re.compile(r"(?:(?<=[.!?…])|(?<=[.!?…][)\"”’»])|(?<=[.!?…]\s»)) +(?![a-z\d»])|(?<=[。！？])")


def sentences(text: str, language: str) -> list[str]:
    """A sentence goes on after a no-break space, or before a small letter or a digit."""
    return [each.replace(GLUE, " ") for each in _END.split(glued(text, language)) if each.strip()]


def glued(text: str, language: str) -> str:
    """With each abbreviation held together, and to the word after it."""
    return re.sub(
        rf"(?:{abbreviations(language).pattern}) ?", lambda found: found[0].replace(" ", GLUE), text
    )


@cache
def abbreviations(language: str) -> re.Pattern[str]:
    """The language's own, with or without spaces and a capital, and any others like i.i.d.

    A small letter on its own may be a variable, so p. is an abbreviation only before a number.
    """

    def pattern(short: str) -> str:
        if re.fullmatch(r"[a-z]\.", short):
            return rf"{short[0]}\.(?=\s?\d)"
        rest = map(re.escape, re.split(r" |(?<=\.)(?=\w)", short[1:]))
        return f"[{short[0]}{short[0].upper()}]" + r"\s?".join(rest)

    known = sorted(language_of(language).abbreviations, key=len, reverse=True)
    return re.compile(rf"(?<![\w.])(?:{'|'.join([*map(pattern, known), '(?:[a-z][.]){2,}'])})")
