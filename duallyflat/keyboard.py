"""Numbers and formulas as word processors and other keyboards write them, reduced to plain characters."""

import re

from duallyflat.errors import BadInput

QUOTES = "\"'`´‘’‚“”„«»‹›"
_PLAIN = str.maketrans(
    dict.fromkeys("−‐‑‒–—―﹣", "-")
    | dict.fromkeys("⁄∕÷", "/")
    | dict.fromkeys("\u00a0\u2002\u2003\u2007\u2009\u200a\u202f\u3000", " ")
    | dict.fromkeys("\u200b\u200c\u200d\u200e\u200f\u2060\u2061\ufeff", "")  # these cannot be seen
    | {"ˆ": "^", "、": ",", "٫": "."}
    | {chr(code + 0xFEE0): chr(code) for code in range(0x21, 0x7F)}  # full-width forms
)


def plain(text: str) -> str:
    """The text with ordinary signs and spaces, and without any quotation marks that enclose it."""
    text = text.translate(_PLAIN)
    quoted = re.fullmatch(rf"\s*[{QUOTES}]([^{QUOTES}]*)[{QUOTES}]\s*", text)
    return quoted[1] if quoted else text


def key_and_value(typed: str) -> tuple[str, str] | None:
    """From KEY=VALUE. The shell takes straight quotes away, but not those that a word processor curled."""
    bare = typed[1:-1] if typed[:1] in "“‘„«" and typed[-1:] in "”’“»" else typed
    key, equals, value = (part.strip() for part in bare.partition("="))
    return (key, value) if equals else None


def decimal_points(text: str) -> str:
    """Turns decimal commas into points. Only for text in which a comma cannot separate items."""
    if doubtful := re.search(r"(?<![\d.,])([1-9]\d{0,2}),(\d{3})(?![\d,.])", text):
        whole, rest = doubtful.groups()
        raise BadInput(
            f"{doubtful[0]} may have a decimal comma or a thousands separator; "
            f"write {whole}.{rest} or {whole}{rest}"
        )
    return re.sub(r"(?<![\d.,])(\d+)(?:,|\{,\})(\d+)(?![\d,.])", r"\1.\2", text)
