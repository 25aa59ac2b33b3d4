"""LaTeX mathematics as MathML, by math-core. It reads no file, and refuses what it does not know."""

import re
from html.entities import html5
from typing import get_args
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from math_core import LatexError, LatexToMathML

from duallyflat.diagrams.core.themes import SERIES, Role
from duallyflat.errors import BadInput

# MathML has only colours, so each role stands in it as one that nobody would choose.
ROLES: dict[str, Role] = {f"#0001{index:02X}": role for index, role in enumerate(get_args(Role))}
LONGEST, DEEPEST = 5000, 40  # characters, and levels of MathML

_COLOURS = {role: rf"\color[RGB]{{0,1,{index}}}" for index, role in enumerate(ROLES.values())}
_MACROS = {str(role): f"{{{colour}#1}}" for role, colour in _COLOURS.items() if role not in SERIES} | {
    "ldots": "…",
    "dots": "…",
    "substack": r"\begin{subarray}{c}#1\end{subarray}",
    "mathbbm": r"\mathbb{#1}",
    "mathds": r"\mathbb{#1}",
    "mbox": r"\text{#1}",
    "smash": "{#1}",
    "num": "#1",
}
_NAME = r"\s*\{?\s*(\\[a-zA-Z]+)\s*\}?"
_GROUP = r"\{(?:[^{}]|\{[^{}]*\})*\}"
# What math-core lacks, in terms that it has.
_SPELLINGS = {
    **{rf"\\{role}\{{": f"{{\\{_COLOURS[role]}" for role in SERIES},  # no macro has a digit in its name
    rf"\\DeclareMathOperator(\*?){_NAME}\s*({_GROUP})": r"\\def\2{\\operatorname\1\3}",
    rf"\\(?:re)?newcommand\*?{_NAME}": r"\\def\1{}\\renewcommand{\1}",  # it has more names than LaTeX
    r"(\\num\{[-+]?\d+),": r"\1{,}",  # a decimal comma has no space after it
    r"\A =": "{} =",  # it goes on from the words before it
    r"\\!(?=\^\\circ)": "",  # only mathtext sets a degree too far off
    r"\\\\\*?\[-?[\d.]+\s*[a-z]{2}\]": r"\\\\",
    r"(?<!\\)%(?=.*\Z)": r"\\%",  # on the last line it cannot be meant as a comment
    r"\\(begin|end)\{split\}": r"\\\1{aligned}",
    r"\\(begin|end)\{(align|gather|equation|multline)\}": r"\\\1{\2*}",
    r"\\(begin|end)\{smallmatrix\}": r"\\\1{matrix}",
}
_COLOURED = rf"(\\(?:{'|'.join(_COLOURS)}))\{{([^{{}}]*)\}}"
_WORDS = re.compile(rf"\\text\{{(?:{_COLOURED}|\\.|[^{{}}$\\]|\$[^$]+\$)*+\}}")


class Formulas:
    """The formulas of one document. A macro that one defines holds for those after it."""

    def __init__(self) -> None:
        self._converter = LatexToMathML(
            macros=_MACROS, global_group=True, fancy_error=False, allow_unreliable_rendering=True
        )

    def mathml(self, latex: str, *, display: bool = False) -> str:
        if len(latex) > LONGEST:
            raise BadInput(f"a formula has {len(latex)} characters, and the limit is {LONGEST}")
        spelled = _WORDS.sub(_only_words, latex)
        for pattern, replacement in _SPELLINGS.items():
            spelled = re.sub(pattern, replacement, spelled)
        if r"\\" in spelled and not re.search(r"\\begin|\\substack", spelled):
            spelled = rf"\begin{{gathered}}{spelled}\end{{gathered}}"  # or its lines would run together
        try:
            found = self._converter.convert_with_global_state(spelled, displaystyle=display)
        except LatexError as error:
            cause = re.sub(r"^\d+: ", "", str(error)).rstrip(".")
            shown = " ".join(latex.split())
            raise BadInput(f"cannot set ${shown:.50}{'…' * (len(shown) > 50)}$: {cause}") from None
        found = found.replace("&ApplyFunction;", html5["ApplyFunction;"])  # XML does not have HTML's names
        if _depth(ElementTree.fromstring(found)) > DEEPEST:
            raise BadInput(f"a formula is nested past the limit of {DEEPEST} levels")
        return found


def rows_of(math: Element) -> list[Element]:
    """The lines of a derivation: those of the first table that is not inside brackets."""
    table = math.find("mtable")
    return [] if table is None else [*table]


def _only_words(text: re.Match[str]) -> str:
    r"""Ends a `\text` before each formula or colour in it, which math-core does not take there."""
    parts = re.split(r"(?<!\\)\$", text[0])
    parts[::2] = (re.sub(_COLOURED, r"}\1{\\text{\2}}\\text{", words) for words in parts[::2])
    parts[1::2] = (f"}}{formula}\\text{{" for formula in parts[1::2])
    return "".join(parts)


def _depth(math: Element) -> int:
    level, depth = [math], 0
    while level := [child for each in level for child in each]:
        depth += 1
    return depth
