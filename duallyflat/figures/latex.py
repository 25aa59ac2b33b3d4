"""Our markup as real LaTeX, and plain text as LaTeX that needs no package."""

import re
import unicodedata

from duallyflat.diagrams.core.markup import GREEK, Token, tokens

_SYMBOLS = GREEK | {"×": "times", "·": "cdot", "∞": "infty", "≤": "leq", "≥": "geq", "\\": "backslash"}
_ESCAPES = (
    {char: f"\\{char}" for char in "#$%&_{}"}
    | {char: f"${char}$" for char in "<>|"}
    | {char: f"$\\{name}$" for char, name in _SYMBOLS.items()}
    | {"^": r"\^{}", "~": r"\~{}", '"': "''", "`": "{`}", "−": "$-$", "²": "$^2$", "³": "$^3$", "⁴": "$^4$"}
    | {char: char for char in "ßæÆøØœŒłŁ–—‘’“”…"}
)
# In a user's label these are plain text.
_SPECIAL = {char: _ESCAPES[char] for char in "#%&_^"} | {"“": "``", "”": "''"}
_SPECIAL |= {char: f"{{{_ESCAPES[char]}}}" for char in "<>|\\" + "".join(GREEK)}
# The accents that LaTeX has in its default font encoding, by combining character.
_MARKS = "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327"
_ACCENTS = dict(zip(_MARKS, "`'^~=u.\"rHvc", strict=True))
_ACCENTED = re.compile(f"[A-Za-z][{_MARKS}]")


def latex(text: str) -> str:
    """Our markup as LaTeX, in which a colour or a number is just a group."""
    return "".join(map(_token, tokens(text))).replace("–", "--")


def _token(token: Token) -> str:
    if token.kind == "symbol" and not token.is_math and token.text in _SPECIAL:
        return _SPECIAL[token.text]
    if token.is_math and token.source in GREEK:
        return f"{{\\{GREEK[token.source]}}}"
    return f"{{{token.text}}}" if token.kind == "number" else "{" if token.kind == "colour" else token.source


def escaped(text: str) -> str:
    """Any text, as a paragraph that prints as it reads. What pdflatex has no glyph for is spelled U+XXXX."""
    return "".join(map(_escaped, unicodedata.normalize("NFC", " ".join(text.split())))).replace("$$", "${}$")


def _escaped(char: str) -> str:
    if char in _ESCAPES:
        return _ESCAPES[char]
    if _ACCENTED.fullmatch(parts := unicodedata.normalize("NFD", char)):
        letter = r"\i" if parts[0] == "i" else parts[0]
        return f"\\{_ACCENTS[parts[1]]}{{{letter}}}"
    return char if " " <= char <= "~" else rf"\hspace{{0pt}}[U+{ord(char):04X}]"
