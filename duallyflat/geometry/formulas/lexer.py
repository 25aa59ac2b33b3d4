"""The many ways to spell a formula (LaTeX, Unicode, NumPy), reduced to one list of plain tokens."""

import re
from difflib import get_close_matches
from typing import NamedTuple

import numpy as np
import sympy

from duallyflat.errors import BadInput, unknown
from duallyflat.geometry.formulas.formula import FUNCTIONS
from duallyflat.geometry.formulas.to_latex import GREEK
from duallyflat.keyboard import QUOTES, decimal_points, plain

MOST_CHARACTERS = 400

_NAMINGS = [("x", "y"), ("x1", "x2"), ("theta1", "theta2"), ("theta",), ("t",)]
_AS_X_AND_Y = {name: "xy"[axis] for naming in _NAMINGS for axis, name in enumerate(naming)}

_SUPERSCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻ˣʸ", "0123456789+-xy")
_CHARACTERS = str.maketrans(
    dict(zip("×·⋅∗≤≥‖{}[]₀₁₂₃₄₅₆₇₈₉$", "****<>|()()0123456789 ", strict=True))
    | GREEK
    | {"θ": "theta", "ϑ": "theta", "π": "pi", "∞": "inf", "√": "sqrt", "½": "(1/2)"}
)
# In order, on lower-case text in which every bracket is round.
_REWRITES = [
    (r"\\(left|right|bigg?[lr]?|displaystyle)\b", ""),
    (r"\\[,;:! ]", " "),
    (r"\\(?:mathrm|operatorname|text) ?\((\w+)\)", r"\\\1"),
    (r"\\(cdot|times)", "*"),
    (r"\\[lr]?vert", "|"),
    (r"\\leq?(?![a-z])|<=", "<"),
    (r"\\geq?(?![a-z])|>=", ">"),
    (r"(?<=[a-z])\\", " "),
    (r"\\", ""),
    (r"[dt]frac", "frac"),
    (r"frac ?(\d) ?(\d)", r"frac(\1)(\2)"),
    (r"(?<=[a-z])_(?:(\d)|\((\d+)\))", r"\1\2"),
    (r"(?<=[a-z])_\(([a-z]+)\)", r"_\1"),
    (r"\b(np|jnp|numpy|math|torch|(scipy\.)?special)\.", ""),
    (r"(log|ln) ?gamma|gammaln", "lgamma"),
    (r"arctan(?!h)", "atan"),
    (r"arc?(sinh|cosh|tanh)", r"a\1"),
    (r"(sinh|cosh|tanh) ?\^ ?(\(-1\)|-1(?![\d.]))", r"a\1"),
    (r"\b(besseli|iv) ?\(0 ?,", "i0("),
    (r"var(theta|epsilon|phi)", r"\1"),
    (r"\b(infinity|infty|oo)\b", "inf"),
    (r"\*\*", "^"),
    (r"^ *[^\W\d]\w*( ?\((x|t|theta|x, ?y|x1, ?x2|theta1, ?theta2)\))? ?:?=", ""),  # ψ(x) =
]
# Each of these would parse, but as a different function from the one that was meant.
_MISREADINGS = {
    r"(x|theta) ?\(-?\d\)|theta ?\^ ?(1(?![\d.])|\(+1\))": "an index is not understood; write x1 and x2",
    r"\^ ?1 ?/": "a fraction in a power needs brackets; write x^(1/2)",
}

_NUMBER = r"(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?"
# Names may touch, as in xlogx, but ex and log2x are ambiguous: e^x or e*x, and log(2x) or log2(x).
_NAME = "|".join(
    [
        *(name + "(?![a-z])" * name[-1].isdigit() for name in sorted(FUNCTIONS, key=len, reverse=True)),
        *(name + r"(?!\d)" for name in sorted(_AS_X_AND_Y, key=len, reverse=True)),
        r"frac|pi|inf|e(?![\w(])",
    ]
)
_GREEK = rf"(?!gamma *\()(?:{'|'.join(GREEK.values())})\d*"
_KNOWN = rf"(?=(?:{_GREEK}|{_NAME})+(?![a-z_]))(?:{_GREEK}|{_NAME})"
# Any other name is a constant: a letter, which may touch a variable as in ax, or else a whole word.
_LETTER = r"(?![etxy])[a-z]\d*(?=(?:[xy][12]?|theta[12]?)*\b)"
_WORD = r"[a-z][a-z\d]*(?:_[a-z\d]+)?\b(?! *\()"
_TOKEN = re.compile(rf"( *)({_NUMBER}|{_KNOWN}|{_LETTER}|(?P<word>{_WORD})|[-+*/^()|,<>])")


class Token(NamedTuple):
    text: str
    touches: bool
    """Whether it follows the last one with no space between."""


def one_formula(text: str) -> str:
    """The text in plain characters. It is not a list, so a comma between digits is a decimal comma."""
    text = plain(text).rstrip("; ")
    if base := re.search(r"(?:log|ln) ?\((?:[^()]|\([^()]*\))*?\b([1-9]\d*),(\d+)\)", text, re.IGNORECASE):
        raise BadInput(
            f"{base[1]},{base[2]} may have a decimal comma or give the logarithm a base; "
            f"write {base[1]}.{base[2]}, or divide by log({base[2]})"
        )
    return decimal_points(text)


def _simplified(text: str) -> str:
    if len(text) > MOST_CHARACTERS:
        raise BadInput(f"the formula has {len(text)} characters; shorten it to {MOST_CHARACTERS}")
    if re.search(r"\f(?=rac)|\t(?=heta|imes|anh|frac)|\r(?=ight)", text):
        raise BadInput(r"a backslash became a control character; double it, or use a raw string: r'\frac...'")
    if re.search(r"(sqrt|√) *\[\d+\]", text):
        raise BadInput("only square roots have a sign; write the others as powers, such as x^(1/3)")
    text = re.sub(r"^\s*\\[(\[](.*)\\[)\]]\s*$", r"\1", text)  # \( ... \)
    text = re.sub("[⁰¹²³⁴-⁹⁺⁻ˣʸ]+", lambda run: f"^({run[0].translate(_SUPERSCRIPTS)})", text)
    simple = " ".join(plain(text).lower().translate(_CHARACTERS).split())
    for pattern, replacement in _REWRITES:
        simple = re.sub(pattern, replacement, simple)
    if odd := re.search(r"[^a-z0-9 _.,+\-*/^()|<>]", simple):
        raise _bad_character(odd[0])
    for pattern, message in _MISREADINGS.items():
        if re.search(pattern, simple):
            raise BadInput(message)
    return simple.strip()


def _bad_character(character: str) -> BadInput:
    if character in QUOTES:
        return BadInput(f"the quotation mark {character} cannot appear in a formula; leave it out")
    if character == ";":
        return BadInput("a semicolon cannot appear in a formula; give one formula, and its domain separately")
    return BadInput(f"{character!r} cannot appear in a formula; use x, y, numbers, functions and + - * / ^")


def _is_other_function(word: str) -> bool:
    """One that SymPy or NumPy knows is neither a constant nor a misspelling, so asin must not suggest sin."""
    name = re.sub("^arc?", "a", word)
    return any(isinstance(getattr(each, name, None), sympy.FunctionClass | np.ufunc) for each in (sympy, np))


def _unknown_at(simple: str, place: int) -> BadInput:
    """The error for text that starts no token."""
    word = next((w for w in re.finditer(r"[a-z]\w*", simple) if w.start() <= place < w.end()), None)
    if word is None:
        return _bad_character(simple[place])
    if word[0] == "gamma":
        return BadInput("the gamma function is known only by its logarithm; write lgamma(x)")
    is_call = simple[word.end() :].lstrip().startswith("(")
    if _is_other_function(word[0]) or (is_call and not get_close_matches(word[0], FUNCTIONS)):
        listed = (name for name in FUNCTIONS if name not in ("ln", "log2", "log10"))
        return BadInput(f"unknown function {word[0]!r}; write it with {' '.join(listed)}")
    if is_call:
        return unknown("function", word[0], FUNCTIONS)
    return BadInput(f"unknown name {word[0]!r} in the formula; use x, y, numbers and functions, as in x*e^y")


def tokens(text: str) -> list[Token]:
    """Numbers, names and signs, with the variables renamed x and y."""
    simple, place, found = _simplified(text), 0, []
    while place < len(simple):
        match = _TOKEN.match(simple, place)
        if not match or _is_other_function(match["word"] or ""):
            raise _unknown_at(simple, len(simple) - len(simple[place:].lstrip()))
        found.append(Token(match[2], not match[1]))
        place = match.end()
    used = {token.text for token in found} & _AS_X_AND_Y.keys()
    if not any(used.issubset(naming) for naming in _NAMINGS):
        raise BadInput(
            f"the formula mixes the variables {', '.join(sorted(used))}; use x and y, with ^ for powers"
        )
    letters = set(re.findall(r"(?<![^\W\d])[^\W\d_](?![^\W\d_xy])", text.rpartition("=")[2]))
    if twice := sorted(
        each for each in letters - set("extyθγ") if each.islower() and each.upper() in letters
    ):
        raise BadInput(f"{twice[0].upper()} and {twice[0]} would be the same constant; rename one of them")
    return [Token(_AS_X_AND_Y.get(word, word), touches) for word, touches in found]
