"""Our markup as plain Unicode, for a reader that sets no mathematics."""

import re

from matplotlib.mathtext import get_unicode_index

from duallyflat.diagrams.core.markup import one_line, runs

_RAISED = dict(zip("0123456789+−=()niT*′∗⊤", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁼⁽⁾ⁿⁱᵀ*′*ᵀ", strict=True))
_LOWERED = dict(zip("0123456789+−=()aehijklmnoprstuvx", "₀₁₂₃₄₅₆₇₈₉₊₋₌₍₎ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓ", strict=True))
_FRACTIONS = {("1", "2"): "½", ("1", "3"): "⅓", ("1", "4"): "¼", ("3", "4"): "¾"}
_ACCENTS = {"hat": "\u0302", "tilde": "\u0303", "bar": "\u0304", "dot": "\u0307", "ddot": "\u0308"}
_SIGNS = {",": " ", ";": " ", " ": " ", "quad": " ", "qquad": " ", "!": "", "|": "‖", "le": "≤", "ge": "≥"}
_SIGNS |= {"ne": "≠", "cdot": "·", "circ": "°", "ast": "*"} | dict.fromkeys(
    ("left", "right", "big", "Big"), ""
)
_STYLES = re.compile(r"math\w+|text\w*|operatorname|boldsymbol|num|e|m|fisher|gap|cross|ink|muted|grid")


def unicode(text: str) -> str:
    spelled = "".join(_formula(run[1:-1]) if run[0] == "$" else run.removeprefix("\\") for run in runs(text))
    return one_line(spelled)


def _formula(source: str) -> str:
    tokens = re.findall(r"\\[a-zA-Z]+|\\.|.", source)[::-1]

    def argument() -> str:
        while tokens and tokens[-1] == " ":
            tokens.pop()
        return term() if tokens else ""

    def term() -> str:
        token = tokens.pop()
        if token == "{":
            inside = ""
            while tokens and tokens[-1] != "}":
                inside += term()
            del tokens[-1:]
            return inside
        if token in "^_":
            return _script(argument(), token)
        if token[0] != "\\":
            return token.replace("-", "−").replace("'", "′")
        name = token[1:]
        if name in ("frac", "tfrac", "dfrac"):
            top, bottom = argument(), argument()
            return _FRACTIONS.get((top, bottom), f"{_grouped(top)}/{_grouped(bottom)}")
        if name == "sqrt":
            return f"√{_grouped(argument())}"
        if name in _ACCENTS:
            return argument() + _ACCENTS[name]
        return argument() if _STYLES.fullmatch(name) else _symbol(name)

    return "".join(iter(lambda: term() if tokens else None, None))


def _symbol(name: str) -> str:
    try:
        return _SIGNS[name] if name in _SIGNS else chr(get_unicode_index(name))
    except ValueError:
        return name  # such as log


def _script(text: str, sign: str) -> str:
    small = _RAISED if sign == "^" else _LOWERED
    if all(char in small for char in text):
        return "".join(map(small.__getitem__, text))
    return text if text == "°" else sign + _grouped(text)


def _grouped(text: str) -> str:
    return text if re.fullmatch(r"\w|[\d.]+|\(.*\)", text.strip()) else f"({text.strip()})"
