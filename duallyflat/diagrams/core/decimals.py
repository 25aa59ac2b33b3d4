"""The decimal sign of each language, and mathematics whose numbers have it."""

import re
from functools import lru_cache

# From the Unicode CLDR: the languages that have a comma, and the regions where one of them has a full stop.
_COMMA = (
    "af az be bg br bs ca cs da de el eo es et eu fi fo fr fy gl hr hu hy id is it ka kk ky lb lo lt lv mk "
    "nb nl nn no pl pt rm ro ru rw sk sl sq sr sv tg tk tr tt uk uz vi"
)
_FULL_STOP = {"de": "CH LI", "it": "CH", "es": "419 CU DO GT HN MX NI PA PE PR SV US"}

_NUMBER_END = r"\\(?:num|val)\{[^}]*\}+|10\^\{-?\d+\}+|\\circ\}|\\infty|\\ldots|(?<![\w^{.])\d+(?:\.\d+)?"
# With no space after it, a comma may be one that an author typed as a decimal sign.
_LIST_COMMA = re.compile(rf"({_NUMBER_END}),(?=\s|\\[, ]|\\q?quad)")
_DECIMAL_POINT = re.compile(r"(\\num\{[-+]?\d+)\.|(?<=\d)\.(?=\d)")


@lru_cache
def decimal_sign(language: str) -> str:
    """For a BCP 47 tag."""
    name, *rest = language.split("-")
    return "," if name in _COMMA.split() and {*rest}.isdisjoint(_FULL_STOP.get(name, "").split()) else "."


def list_separator(sign: str) -> str:
    """What goes between numbers that have this decimal sign."""
    return ";" if sign == "," else ","


@lru_cache(maxsize=1024)
def with_decimal_sign(mathematics: str, sign: str) -> str:
    """In braces, a comma gets no space after it."""
    if sign == ".":
        return mathematics
    listed = _LIST_COMMA.sub(rf"\1{list_separator(sign)}", mathematics)
    return _DECIMAL_POINT.sub(lambda found: found[1] + sign if found[1] else f"{{{sign}}}", listed)
