"""How authors type symbols: psi, \\psi or ψ, with or without dollars."""

import re
import unicodedata
from difflib import get_close_matches
from itertools import accumulate

from duallyflat.diagrams.core.markup import GREEK, one_line, tokens
from duallyflat.diagrams.core.notation.terms import is_symbol, name_of, parsed
from duallyflat.errors import BadInput

LONGEST = 120  # characters, of a symbol or of its replacement
_NAMES = "|".join(GREEK.values())
_STYLED = r"\\(?:math[a-z]+|text[a-z]*|operatorname)\s*\{[^{}]*\}"
_KL = r"\mathrm{KL}"


def read_symbol(typed: str) -> str:
    """Its name, as `terms.name_of` gives it. Digits after a letter are its subscript."""
    terms = parsed(_formula(re.sub(r"(?<=[^\W\d_])_?([0-9]+)", r"_{\1}", typed)))
    if len(terms) != 1 or not is_symbol(terms[0]):
        remedy = _nearest(typed, [*GREEK.values(), "KL"]) or "`duallyflat list TOPIC` shows the symbols"
        raise BadInput(f"it is not a symbol, such as P, psi^* or theta_1; {remedy}")
    return name_of(terms[0])


def read_replacement(typed: str) -> str:
    """LaTeX without dollars."""
    if re.search(r"(?<!\\)#(?![12](?!\d))", latex := _formula(typed)):
        raise BadInput("a template has only #1 and #2, for the two sides of [a:b]")
    return latex


def as_typed(name: str) -> str:
    """The shortest way to type a symbol."""
    bare = re.sub(rf"({_STYLED})|\\({_NAMES})(?![a-zA-Z])", lambda found: found[1] or found[2], name)
    return "KL" if name == _KL else bare


def not_among(name: str, choices: list[str]) -> str:
    """What to say of a symbol that a picture lacks. Its own are given as they are typed."""
    remedy = f"the symbols are {', '.join(choices)}" if choices else "it has none"
    nearest = _nearest(as_typed(name), choices)
    return f"this picture has no symbol {as_typed(name)}; {nearest or remedy}"


def _nearest(typed: str, choices: list[str]) -> str:
    alike = get_close_matches(typed.lower(), {each.lower() for each in choices})
    nearest = [each for lowered in alike for each in choices if each.lower() == lowered]
    return f"did you mean {' or '.join(nearest[:3])}?" if nearest else ""


def _formula(typed: str) -> str:
    if len(typed) > LONGEST:
        raise BadInput(f"it has {len(typed)} characters, and the limit is {LONGEST}")
    text = re.sub(r"^(\$+)(.*)\1$|^\\\((.*)\\\)$", r"\2\3", one_line(typed)).strip()
    sources = [token.source if token.kind == "symbol" else "$" for token in tokens(text)]
    if not text or {"$", "%", "&", "\\"} & {*sources}:
        raise BadInput(f"expected one formula, with no colours, not {typed!r}")
    if min(levels := [*accumulate((each == "{") - (each == "}") for each in sources)]) < 0 or levels[-1]:
        raise BadInput(f"the braces of {text} do not match")
    text = re.sub("[₀-ₜᵢ-ᵪ]+", lambda found: f"_{{{unicodedata.normalize('NFKC', found[0])}}}", text)
    text = re.sub("[¹²³⁰⁴-⁹]+", lambda found: f"^{{{unicodedata.normalize('NFKC', found[0])}}}", text)
    text = re.sub(r"(?<=[^\W_]|\})[*∗]|\^\{\*\}", "^*", text).replace("′", "'")
    return _KL if text == "KL" else re.sub(rf"{_STYLED}|\\?[a-zA-Z]+|\w(?=([a-zA-Z])?)", _command, text)


def _command(found: re.Match[str]) -> str:
    """A Greek letter or its name as LaTeX has it."""
    name = GREEK.get(found[0], found[0])
    return f"\\{name}{' ' * bool(found[1])}" if name in GREEK.values() else found[0]
