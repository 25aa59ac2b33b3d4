"""The structure of a formula in our markup: its terms, their scripts, and which of them are symbols."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from duallyflat.diagrams.core.markup import GREEK, tokens


def _commands(names: str) -> set[str]:
    return {f"\\{name}" for name in names.split()}


ACCENTS = _commands("hat widehat bar overline tilde widetilde dot ddot vec check breve")
_UPRIGHT = _commands("mathrm text textrm operatorname")
_STYLES = _UPRIGHT | _commands("mathit mathbf mathsf mathtt mathcal mathscr mathbb mathfrak boldsymbol")
# What these hold is a word, a name or a symbol of its own, and so is never looked into.
OPAQUE = _STYLES | _commands("textit textbf textsf texttt mbox val verbatim hspace begin end")
_SCRIPTS = ("_", "^", "'")
_ARGUMENTS = dict.fromkeys(ACCENTS | OPAQUE | {"_", "^", "#", r"\sqrt", r"\underline"}, 1)
_ARGUMENTS |= dict.fromkeys(_commands("frac tfrac dfrac binom overset underset"), 2)
_LETTERS = _commands(" ".join([*GREEK.values(), "ell"]))
_SYNONYMS = {char: f"\\{name}" for char, name in GREEK.items()} | {r"\ast": "*"}
_SYNONYMS |= dict.fromkeys(_UPRIGHT, r"\mathrm")


class Term(NamedTuple):
    """A token with its arguments, or a group with its closing `tail`. With no head, it is a run of terms."""

    head: str
    parts: tuple["Term", ...] = ()
    tail: str = ""
    scripts: tuple["Term", ...] = ()  # each is a prime, or _ or ^ with its argument

    @property
    def base(self) -> "Term":
        return self._replace(scripts=())

    @property
    def is_colour(self) -> bool:
        return len(self.head) > 2 and self.head.endswith("{")


def parsed(formula: str) -> tuple[Term, ...]:
    """It takes no dollars. A brace may be unmatched, since a colour can run on into words."""
    pending = [*tokens(formula)][::-1]

    def term() -> Term:
        token = pending.pop()
        if token.kind == "colour" or token.source == "{":
            return Term(token.source, sequence("}"), pending.pop().source if pending else "")
        return Term(token.source, tuple(argument() for _ in range(_ARGUMENTS.get(token.source, 0))))

    def argument() -> Term:
        while pending and pending[-1].source.isspace():
            pending.pop()
        return term() if pending and pending[-1].source != "}" else Term("")

    def sequence(end: str) -> tuple[Term, ...]:
        terms: list[Term] = []
        while pending and pending[-1].source != end:
            if (new := term()).head in _SCRIPTS and (before := trimmed(terms)):
                while terms.pop().head.isspace():
                    pass
                new = before[-1]._replace(scripts=(*before[-1].scripts, new))
            terms.append(new)
        return tuple(terms)

    return sequence("")


def source_of(*terms: Term) -> str:
    """The inverse of `parsed`. A space keeps a command from running into a letter."""

    def pieces(term: Term) -> Iterator[str]:
        for each in (term.head, *term.parts, term.tail, *term.scripts):
            yield from pieces(each) if isinstance(each, Term) else filter(None, [each])

    return "".join(
        piece + " " * bool(following[:1].isalpha() and re.fullmatch(r"\\[a-zA-Z]+", piece))
        for piece, following in pairwise([*pieces(Term("", terms)), ""])
    )


def trimmed(terms: Sequence[Term]) -> tuple[Term, ...]:
    """Without spaces at either end."""
    solid = [index for index, term in enumerate(terms) if not term.head.isspace()]
    return tuple(terms[solid[0] : solid[-1] + 1]) if solid else ()


def joined(terms: Sequence[Term]) -> Term:
    return terms[0] if len(terms) == 1 else Term("", tuple(terms))


def braced(term: Term) -> Term:
    return term if term.head == "{" and not term.scripts else Term("{", (term,), "}")


def unbraced(term: Term) -> Term:
    return joined(trimmed(term.parts)) if term.head == "{" and not term.scripts else term


def as_argument(term: Term) -> Term:
    """In braces, unless it is one token."""
    return braced(term) if term.parts or term.scripts else term


def depths(terms: Iterable[Term]) -> list[int]:
    """How many brackets are open after each term."""
    return list(accumulate((term.head in ("(", "[")) - (term.head in (")", "]")) for term in terms))


def is_compound(terms: Sequence[Term]) -> bool:
    """Whether they need brackets to be a factor, as a sum does."""
    signs = ("+", "-", "=", r"\pm")
    return any(term.head in signs and not depth for term, depth in zip(terms, depths(terms), strict=True))


def is_symbol(term: Term) -> bool:
    """A letter, perhaps styled or accented, or styled capitals such as KL. It may have scripts."""
    if term.head in ACCENTS | _STYLES:
        inside = unbraced(term.parts[0])
        is_abbreviation = term.head in _STYLES and re.fullmatch("[A-Z]+", source_of(inside))
        return bool(is_abbreviation) or (is_symbol(inside) and not inside.scripts)
    return term.head in _LETTERS or (len(term.head) == 1 and term.head.isalpha())


def name_of(term: Term) -> str:
    """Its source, in one form however it was spaced and braced."""
    return source_of(_normal(term))


def subscripts_first(scripts: Iterable[Term]) -> tuple[Term, ...]:
    return tuple(sorted(scripts, key=lambda script: script.head != "_"))


def _normal(term: Term) -> Term:
    parts = tuple(_normal(part) for part in term.parts if not part.head.isspace())
    scripts = subscripts_first(map(_normal, term.scripts))
    if term.head in ("{", "") and len(parts) == 1 and not (scripts and parts[0].scripts):
        return parts[0]._replace(scripts=scripts or parts[0].scripts)
    if term.head in _ARGUMENTS:
        parts = tuple(map(as_argument if term.head in _SCRIPTS else braced, parts))
    return Term(_SYNONYMS.get(term.head, term.head), parts, term.tail, scripts)
