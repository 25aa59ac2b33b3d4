r"""The markup that all our text is in: its tokeniser, and how a user's own words become it.

Mathematics goes between dollars, `\e{...}` and the other roles colour their argument, `\num{...}` is a
number, and `\$` is a dollar. Typesetting, wrapping, plain text and LaTeX all start from `tokens`.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import groupby, takewhile
from typing import Literal, NamedTuple, cast, get_args

from duallyflat.diagrams.core.themes import Role
from duallyflat.errors import BadInput

_GREEK_NAMES = (
    "alpha beta gamma delta varepsilon epsilon zeta eta theta vartheta iota kappa lambda mu nu xi pi rho "
    "varrho sigma tau upsilon varphi phi chi psi omega "
    "Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"
)
GREEK = dict(zip("αβγδεϵζηθϑικλμνξπρϱστυφϕχψωΓΔΘΛΞΠΣΥΦΨΩ", _GREEK_NAMES.split(), strict=True))

_COLOUR = rf"\\(?:{'|'.join(get_args(Role))})\{{"
_TOKEN = re.compile(rf"(\\num\{{[^}}]*\}})|({_COLOUR})|(\\[a-zA-Z]+|\\.|.)", re.DOTALL)
_ESCAPES = {f"\\{char}": char for char in "$%&{}\\"}
# Prices stay prices: a formula has no space just inside its dollars, no digit after them, and does not
# open with a number and a word.
FORMULA = r"\$(?!\s|[\d.,]+\s[^\W\d]{2})(?:\\.|[^$\\])+(?<!\s)\$(?!\d)"
_TYPED = re.compile(rf"({FORMULA}|{_COLOUR}|\\[$%&{{}}])|([$\\])")
_SWALLOWED = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]|[\t\r](?=[a-z]{2})|(?<=\$)\n(?=u|abla)")


class Token(NamedTuple):
    """A "symbol" is one character or LaTeX command. Only `atoms` gives a whole "formula"."""

    kind: Literal["symbol", "number", "dollar", "colour", "colour end", "formula"]
    source: str
    is_math: bool
    roles: tuple[Role, ...]  # of the colours that it is inside, outermost first

    @property
    def text(self) -> str:
        """The digits of a number, or the character that an escape stands for."""
        return self.source[5:-1] if self.kind == "number" else _ESCAPES.get(self.source, self.source)


def tokens(text: str) -> Iterator[Token]:
    """Their sources, joined, are the text."""
    roles: tuple[Role, ...] = ()
    braces: list[bool] = []  # for each open brace, whether it starts a colour
    is_math = False
    for number, colour, symbol in _TOKEN.findall(text):
        if colour or symbol == "{":
            braces.append(bool(colour))
        if number:
            yield Token("number", number, is_math, roles)
        elif colour:
            yield Token("colour", colour, is_math, roles)
            roles += (cast(Role, colour[1:-1]),)
        elif symbol == "}" and braces and braces.pop():
            roles = roles[:-1]
            yield Token("colour end", symbol, is_math, roles)
        elif symbol == "$":
            is_math = not is_math
            yield Token("dollar", symbol, is_math, roles)
        else:
            yield Token("symbol", symbol, is_math, roles)


def atoms(text: str) -> Iterator[Token]:
    """The parts that a line break never splits: each whole formula, and each character outside them."""
    stream = tokens(text)
    for token in stream:
        if token.kind == "dollar":
            inside = "".join(each.source for each in takewhile(lambda each: each.is_math, stream))
            yield Token("formula", f"${inside}$", True, token.roles)
        elif token.kind in ("symbol", "number"):
            yield token


def from_atoms(parts: Iterable[Token]) -> str:
    """Markup in which these atoms have the colours that they had."""
    return "".join(
        "".join(f"\\{role}{{" for role in roles) + "".join(atom.source for atom in alike) + "}" * len(roles)
        for roles, alike in groupby(parts, lambda atom: atom.roles)
    )


def one_line(text: str) -> str:
    """The text with one space for each run of white space. No-break spaces stay."""
    return unicodedata.normalize("NFC", re.sub(r"[^\S\xa0\u2007\u202f]+", " ", text.strip()))


def with_backslashes(text: str) -> str:
    r"""The text, unless Python or TOML has read a command in it as an escape, as in "\theta"."""
    if control := _SWALLOWED.search(text):
        raise BadInput(
            f"{control[0]!r} seems to be the start of a LaTeX command; "
            "in Python write r before the text, and in TOML put it in single quotation marks"
        )
    return text


def from_user(text: str) -> str:
    """One line of markup, in which all that is not plainly mathematics or a colour is text."""
    # A formula is never broken, so its no-break spaces can be ordinary ones.
    return _TYPED.sub(
        lambda found: " ".join(found[1].split()) if found[1] else f"\\{found[2]}", one_line(text)
    )


def with_values(text: str) -> str:
    r"""As `from_user`. A value is mathematics, so `\val{name}` among words gets dollars."""
    return re.sub(r"\\(\\val\{\w+\})", r"$\1$", from_user(text))


def with_escapes(text: str) -> str:
    """Text in which `from_user` finds no mathematics and no colour."""
    return re.sub(r"[$%&{}]", r"\\\g<0>", re.sub(r"[\x00-\x1f\x7f]", " ", text))


def literal(text: str) -> str:
    """Markup that shows every character as it is, for a name from a file of data."""
    return from_user(with_escapes(text))


def equation(*sides: str) -> str:
    """Markup with equals signs between the sides. Formulas that meet at one become a single formula."""
    return " = ".join(sides).replace("$ = $", " = ")


def as_mathematics(text: str) -> str:
    """Markup as an axis name, which is put between dollars. Words close them first, and so stay words."""
    if not (found := list(tokens(text))):
        return ""
    text = text[1:] if found[0].kind == "dollar" else "{}$" + text
    return text[:-1] if found[-1].kind == "dollar" else text + "${}"
