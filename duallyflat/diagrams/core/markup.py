r"""The markup that all our text is in, and how a user's own words become it.

Mathematics goes between dollars, `\e{...}` and the other roles colour their argument, and `\$` is a dollar.
"""

import re
import unicodedata
from collections.abc import Iterator
from typing import get_args

from duallyflat.diagrams.core.themes import Role

COLOURING = rf"\\(?:{'|'.join(get_args(Role))})\{{"
_TOKENS = re.compile(rf"\$(?:\\.|[^$\\])*\$|{COLOURING}|\\[$%&{{}}\\]|.", re.DOTALL)
# Prices stay prices: a formula has no space just inside its dollars, no digit after them, and does not
# open with a number and a word.
_FORMULA = r"\$(?!\s|[\d.,]+\s[^\W\d]{2})(?:\\.|[^$\\])+(?<!\s)\$(?!\d)"
_TYPED = re.compile(rf"({_FORMULA}|{COLOURING}|\\[$%&{{}}])|([$\\])")


def one_line(text: str) -> str:
    """With one space for each run of white space. No-break spaces stay."""
    return unicodedata.normalize("NFC", re.sub(r"[^\S\xa0\u2007\u202f]+", " ", text.strip()))


def from_user(text: str) -> str:
    """One line, in which all that is not plainly mathematics or a colour is text."""
    # A formula is never broken, and has no use for other kinds of space.
    return _TYPED.sub(
        lambda found: " ".join(found[1].split()) if found[1] else f"\\{found[2]}", one_line(text)
    )


def tokens(text: str) -> Iterator[tuple[str, tuple[str, ...]]]:
    """Each formula or character, with the colouring commands that it is inside."""
    braces: list[str] = []
    for token in _TOKENS.findall(text):
        if re.fullmatch(COLOURING, token):
            braces.append(token)
        elif token == "}" and braces and braces.pop():
            continue
        else:
            braces += [""] * (token == "{")
            yield token, tuple(filter(None, braces))


def runs(text: str) -> Iterator[str]:
    return (token for token, _ in tokens(text))
