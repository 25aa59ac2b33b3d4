"""Our markup as real LaTeX and back, and plain text as LaTeX that needs no package."""

import re
import unicodedata

from duallyflat.diagrams.core.markup import GREEK, Token, one_line, tokens
from duallyflat.errors import BadInput
from duallyflat.layout.plain import unicode
from duallyflat.layout.typeset import check_formulas

_SYMBOLS = GREEK | {"×": "times", "·": "cdot", "∞": "infty", "≤": "leq", "≥": "geq", "\\": "backslash"}
_ESCAPES = (
    {char: f"\\{char}" for char in "#$%&_{}"}
    | {char: f"${char}$" for char in "<>|"}
    | {char: f"$\\{name}$" for char, name in _SYMBOLS.items()}
    | {"^": r"\^{}", "~": r"\~{}", '"': "''", "`": "{`}", "−": "$-$", "²": "$^2$", "³": "$^3$", "⁴": "$^4$"}
    | {char: char for char in "ßæÆøØœŒłŁ–—‘’“”…"}
)
# In a user's label these are plain text.
_SPECIAL = {char: _ESCAPES[char] for char in "#%&_^"} | {"“": "``", "”": "''", "\xa0": "~", "\u202f": r"\,"}
_SPECIAL |= {char: f"{{{_ESCAPES[char]}}}" for char in "<>|\\" + "".join(GREEK)}
# The accents that LaTeX has in its default font encoding, by combining character.
_MARKS = "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327"
_ACCENTS = dict(zip(_MARKS, "`'^~=u.\"rHvc", strict=True))
_ACCENTED = re.compile(f"[A-Za-z][{_MARKS}]")
_FORMULA = re.compile(r"(?<!\\)\$+((?:\\.|[^$\\])+)\$+|\\\((.+?)\\\)", re.DOTALL)
_KEYED = r"\\(?:[a-z]*cite[a-z]*|[A-Za-z]*ref|dfvalue)\*?(?:\[[^]]*\])*(?:\{[^{}]*\})??\{([^{}]*)\}(?!\{)"
_TYPOGRAPHY = {"---": "—", "--": "–", "``": "“", "''": "”", "~": "\xa0"}


def latex(text: str) -> str:
    """Our markup as LaTeX, in which a colour or a number is just a group."""
    return "".join(map(_token, tokens(text))).replace("–", "--")


def _token(token: Token) -> str:
    if token.kind == "symbol" and not token.is_math and token.text in _SPECIAL:
        return _SPECIAL[token.text]
    if token.is_math and token.source in GREEK:
        return f"{{\\{GREEK[token.source]}}}"
    if token.kind == "number":
        return "{" + token.text.replace(",", "{,}") + "}"
    return "{" if token.kind == "colour" else token.source


def from_latex(source: str) -> str:
    """An author's LaTeX as our markup, for where no TeX will read it. A reference becomes its key."""
    parts = _FORMULA.split(re.sub(r"\\label\{[^{}]*\}|(\\.)|%.*", r"\1", source))
    pieces = (_formula(part) if index % 3 else _words(part) for index, part in enumerate(parts) if part)
    return one_line("".join(pieces))


def _formula(source: str) -> str:
    formula = re.sub(r"\\bm\b", r"\\boldsymbol", f"${' '.join(source.split())}$")
    try:
        check_formulas(formula)
    except BadInput:  # it may use the author's own commands
        return unicode(formula).replace("\\", "").replace("$", r"\$")
    return formula


def _words(source: str) -> str:
    def command(found: re.Match[str]) -> str:
        accent, letter, sign = found.groups()
        if accent:
            return letter[-1] + next(mark for mark, name in _ACCENTS.items() if name == accent)
        return "" if not sign else f"\\{sign}" if sign in "${}" else " " if sign in ",; \\" else sign

    text = re.sub(_KEYED, r"[\1]", source)
    text = re.sub(
        r"""\\([`'^~=."]|[urHvc](?=\W))[ {]?(\\i\b|[A-Za-z])|\\([^A-Za-z])|\\[A-Za-z]+|[{}]""", command, text
    )
    return re.sub("|".join(_TYPOGRAPHY), lambda found: _TYPOGRAPHY[found[0]], text)


def escaped(text: str, *, any_letter: bool = False) -> str:
    """Any text, as a paragraph that prints as it reads. What pdflatex has no glyph for is spelled U+XXXX.

    A document in another language is set up for its own letters, and so takes `any_letter`.
    """
    chars = unicodedata.normalize("NFC", " ".join(text.split()))
    spelled = (char if any_letter and char.isalpha() else _escaped(char) for char in chars)
    return "".join(spelled).replace("$$", "${}$")


def _escaped(char: str) -> str:
    if char in _ESCAPES:
        return _ESCAPES[char]
    if _ACCENTED.fullmatch(parts := unicodedata.normalize("NFD", char)):
        letter = r"\i" if parts[0] == "i" else parts[0]
        return f"\\{_ACCENTS[parts[1]]}{{{letter}}}"
    return char if " " <= char <= "~" else rf"\hspace{{0pt}}[U+{ord(char):04X}]"
