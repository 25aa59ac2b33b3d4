"""Our markup as plain Unicode, for subtitles, metadata and other places with no typesetting."""

import re
import unicodedata
from functools import lru_cache

from duallyflat.diagrams.core.markup import GREEK, atoms, one_line, tokens
from duallyflat.diagrams.core.translation import is_english

_RAISED = dict(zip("0123456789+−=()niT*′∗⊤", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁼⁽⁾ⁿⁱᵀ*′*ᵀ", strict=True))
_LOWERED = dict(zip("0123456789+−=()aehijklmnoprstuvx", "₀₁₂₃₄₅₆₇₈₉₊₋₌₍₎ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓ", strict=True))
FRACTIONS = {("1", "2"): "½", ("1", "3"): "⅓", ("1", "4"): "¼", ("3", "4"): "¾"}
_ACCENTS = {"hat": "\u0302", "tilde": "\u0303", "bar": "\u0304", "dot": "\u0307", "ddot": "\u0308"}
_SIGNS = {",": " ", ";": " ", " ": " ", "quad": " ", "qquad": " ", "!": "", "|": "‖", "le": "≤", "ge": "≥"}
_SIGNS |= {"ne": "≠", "cdot": "·", "circ": "°", "ast": "*", "left": "", "right": "", "big": "", "Big": ""}
_SIGNS |= {"pm": "±", "mapsto": "↦", "nabla": "∇"} | {name: letter for letter, name in GREEK.items()}
_STYLES = re.compile(r"math\w+|text\w*|operatorname|boldsymbol|verbatim")
_SPOKEN = {"*": "star", "′": "prime", "=": "equals", "−": "minus", "°": "degrees", "²": "squared", "_": ""}
_SPOKEN |= {"×": "times"} | {accent: name for name, accent in _ACCENTS.items()}
_DIGITS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")


@lru_cache(maxsize=256)  # a script is run again for each frame of a sweep
def unicode(text: str) -> str:
    parts = (_formula(atom.source) if atom.kind == "formula" else atom.text for atom in atoms(text))
    return one_line("".join(parts))


@lru_cache(maxsize=256)
def spoken(text: str, language: str | None = None) -> str:
    """As `unicode`, with the symbols of its formulas spelled out for an English narrator.

    In any other language they stay symbols, which a voice reads in its own words.
    """
    if not is_english(language):
        return unicode(text)
    said = ""
    for atom in atoms(text):
        starts_sentence = not said or said.endswith((". ", "? ", "! "))
        said += _read_out(_formula(atom.source), starts_sentence) if atom.kind == "formula" else atom.text
    return one_line(said)


def _read_out(formula: str, starts_sentence: bool) -> str:
    said = re.sub(r"[₀-₉]+", lambda found: f" {_index(found[0])} ", formula)
    said = re.sub(r" ?[^A-Za-z0-9. ] ?", _said, said).strip()
    # A word takes a capital, but the case of a letter is part of its meaning.
    return said[:1].upper() + said[1:] if starts_sentence and not formula[:1].isascii() else said


def _index(lowered: str) -> str:
    digits = unicodedata.normalize("NFKC", lowered)
    return _DIGITS[int(digits)] if len(digits) == 1 else digits


def _said(found: re.Match[str]) -> str:
    symbol = found[0].strip()
    if symbol in _SPOKEN:
        return f" {_SPOKEN[symbol]} "
    if greek := re.match(r"GREEK (?:\w+ LETTER (?:FINAL )?|LUNATE )?(\w+)", unicodedata.name(symbol, "")):
        return f" {greek[1].lower().replace('lamda', 'lambda')} "
    return f" {unicodedata.normalize('NFKC', symbol)} " if symbol in _LOWERED.values() else found[0]


def _formula(source: str) -> str:
    pending = [token for token in tokens(source) if token.kind != "dollar"][::-1]

    def group() -> str:
        inside = ""
        while pending and pending[-1].source != "}":
            inside += term()
        del pending[-1:]
        return inside

    def argument() -> str:
        while pending and pending[-1].source == " ":
            pending.pop()
        return term() if pending else ""

    def term() -> str:
        token = pending.pop()
        if token.kind == "colour" or token.source == "{":
            return group()
        if token.source in "^_":
            return scripted(argument(), token.source)
        if token.kind == "number" or token.source[0] != "\\":
            return token.text.replace("-", "−").replace("'", "′")
        name = token.source[1:]
        if name in ("frac", "tfrac", "dfrac"):
            top, bottom = argument(), argument()
            return FRACTIONS.get((top, bottom), f"{grouped(top)}/{grouped(bottom)}")
        if name == "sqrt":
            return f"√{grouped(argument())}"
        if name in _ACCENTS:
            return argument() + _ACCENTS[name]
        return argument() if _STYLES.fullmatch(name) else _symbol(name)

    return "".join(iter(lambda: term() if pending else None, None))


def _symbol(name: str) -> str:
    if name in _SIGNS:
        return _SIGNS[name]
    from matplotlib.mathtext import get_unicode_index  # it is slow to import, and seldom needed

    try:
        return chr(get_unicode_index(name))
    except ValueError:
        return name  # such as log


def scripted(text: str, sign: str) -> str:
    small = _RAISED if sign == "^" else _LOWERED
    if all(char in small for char in text):
        return "".join(map(small.__getitem__, text))
    return text if text == "°" else sign + (text if text.isalpha() and sign == "_" else grouped(text))


def grouped(text: str) -> str:
    return text if re.fullmatch(r"\w|[\d.]+(,\d+)?|\(.*\)", text.strip()) else f"({text.strip()})"
