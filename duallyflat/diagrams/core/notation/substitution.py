"""An author's notation: other LaTeX for some of the symbols in our markup, all replaced at once."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from duallyflat.diagrams.core.markup import tokens
from duallyflat.diagrams.core.notation.terms import (
    ACCENTS,
    OPAQUE,
    Term,
    as_argument,
    braced,
    depths,
    is_compound,
    is_symbol,
    joined,
    name_of,
    parsed,
    source_of,
    subscripts_first,
    trimmed,
    unbraced,
)

_PLACES = [name_of(*parsed(place)) for place in ("#1", "#2")]
_OPENING = re.compile(r"[(\[]|\\(\{|left|langle|[bB]igg?l?)")
_FENCE = re.compile(r"[()\[\],:;=<>|]|\\(\||Vert|mid|parallel|left|right|middle|[lr]angle|q?quad| )")


class Replacement(NamedTuple):
    latex: str  # #1 and #2 stand for the two arguments in [a:b]
    is_optional: bool = False  # it is for many pictures, so any one may lack the symbol


Notation = tuple[tuple[str, Replacement], ...]  # by the symbols' names


class Symbol(NamedTuple):
    """A symbol as a reader tells it from others: with its subscript or its star, but with no power."""

    name: str
    is_function: bool  # a bracket follows, as in p(x)
    keys: frozenset[str]  # every name under which a notation would change it


def as_optional(notation: Notation) -> Notation:
    return tuple((name, new._replace(is_optional=True)) for name, new in notation)


@lru_cache(maxsize=2048)
def notated(text: str, notation: Notation) -> str:
    """Only what is between dollars changes, and a formula with none of the symbols keeps its very source."""
    if not notation:
        return text

    def replaced(formula: str) -> str:
        new = _substitution(notation).sequence(old := parsed(formula))
        return formula if name_of(joined(new)) == name_of(joined(old)) else source_of(*new)

    return "".join(replaced(run) if is_math else run for is_math, run in _runs(text))


def verbatim(text: str) -> str:
    """Marks text that is in the author's notation already. `notated` takes the marks off again."""
    return "".join(rf"\verbatim{{{run}}}" if is_math else run for is_math, run in _runs(text))


def symbols_in(text: str) -> Iterator[Symbol]:
    for is_math, run in _runs(text):
        yield from _symbols(parsed(run)) if is_math else ()


def _runs(text: str) -> Iterator[tuple[bool, str]]:
    for is_math, run in groupby(tokens(text), lambda token: token.is_math and token.kind != "dollar"):
        yield is_math, "".join(token.source for token in run)


def _symbols(terms: Sequence[Term]) -> Iterator[Symbol]:
    for index, term in enumerate(terms):
        if is_symbol(term):
            own = [each for each in term.scripts if each.head == "_" or name_of(each) == "^*"]
            forms = (term, *filter(None, [_unaccented(term)]))
            keys = frozenset(name for form in forms for name, _ in _readings(form))
            is_function = any(following.head == "(" for following in terms[index + 1 : index + 2])
            yield Symbol(name_of(term._replace(scripts=tuple(own))), is_function, keys)
        elif term.head not in OPAQUE:
            yield from _symbols(term.parts)
        yield from _symbols(term.scripts)


def _readings(term: Term) -> Iterator[tuple[str, tuple[Term, ...]]]:
    """The names that a symbol goes by, the fullest first, each with the scripts that it leaves over."""
    scripts = subscripts_first(term.scripts)
    splits = [(scripts[:count], scripts[count:]) for count in range(len(scripts), 0, -1)]
    for taken, left in (*splits, (scripts[1:], scripts[:1]), ((), scripts)):
        yield name_of(term._replace(scripts=taken)), left


def _unaccented(term: Term) -> Term | None:
    is_accented = term.head in ACCENTS and is_symbol(term)
    return unbraced(term.parts[0])._replace(scripts=term.scripts) if is_accented else None


class _Template(NamedTuple):
    """A replacement, cut before the bracket of its arguments. The `name` is what a bare symbol becomes."""

    name: Term | None
    call: tuple[Term, ...] = ()


@lru_cache(maxsize=16)
def _substitution(notation: Notation) -> "_Substitution":
    return _Substitution({name: _template(new.latex) for name, new in notation})


def _template(latex: str) -> _Template:
    terms = parsed(latex)
    if not any(map(_has_place, terms)):
        return _Template(joined(terms))
    cut = next(index for index, term in enumerate(terms) if _OPENING.fullmatch(term.head) or _has_place(term))
    while cut and terms[cut - 1].head in (" ", r"\!", r"\,"):
        cut -= 1
    return _Template(joined(terms[:cut]) if cut else None, terms[cut:])


def _has_place(term: Term) -> bool:
    return term.head == "#" or any(map(_has_place, term.parts + term.scripts))


class _Substitution:
    def __init__(self, table: Mapping[str, _Template]) -> None:
        self._table = table

    def sequence(self, terms: Sequence[Term]) -> tuple[Term, ...]:
        done, start = [], 0
        while start < len(terms):
            new, count = self._call(terms[start], terms[start + 1 :]) or (self._term(terms[start]), 1)
            if new.head == r"\verbatim":
                new = Term("", new.parts[0].parts)
            elif not new.head and is_compound(new.parts):
                beside = trimmed(terms[:start])[-1:] + trimmed(terms[start + count :])[:1]
                new = new if all(_FENCE.fullmatch(each.head) for each in beside) else _bracketed(new)
            done.append(new)
            start += count
        return tuple(done)

    def _find(self, term: Term) -> tuple[_Template, tuple[Term, ...]] | None:
        """Its replacement, and the scripts that go on that."""
        for name, left in _readings(term) if is_symbol(term) or term.head == "#" else ():
            if name in self._table:
                return self._table[name], self.sequence(left)
        return None

    def _term(self, term: Term) -> Term:
        if (found := self._find(term)) and found[0].name:
            return _with_scripts(found[0].name, found[1])
        if letter := _unaccented(term):  # the accent stays on the letter, and clear of its scripts
            new = self._term(letter)
            return Term(term.head, (as_argument(new.base),), scripts=new.scripts)
        parts = term.parts
        if term.head == "{" or term.is_colour:
            parts = self.sequence(parts)
        elif term.head not in OPAQUE:
            parts = tuple(new if (new := self._term(old)) == old else as_argument(new) for old in parts)
        return Term(term.head, parts, term.tail, self.sequence(term.scripts))

    def _call(self, term: Term, following: Sequence[Term]) -> tuple[Term, int] | None:
        """A template filled from the [a:b] that follows, and the number of terms that this takes."""
        found = self._find(joined(trimmed(term.parts)) if term.is_colour else term)
        if not (found and found[0].call and (split := _arguments(following))):
            return None
        ((name, call), scripts), (arguments, close) = found, split
        # A colour cuts a formula into pieces, which must each be whole.
        if any(each.head == r"\left" or (each.head != "#" and _has_place(each)) for each in call):
            arguments = [tuple(map(_uncoloured, each)) for each in arguments]
        filling = [_Template(joined(self.sequence(each))) for each in arguments]
        *rest, last = _Substitution(dict(zip(_PLACES, filling, strict=True))).sequence(call)
        last = _with_scripts(last, self.sequence(following[close].scripts))
        whole = Term("", (_with_scripts(name or Term(""), scripts), *rest, last))
        return term._replace(parts=(whole,)) if term.is_colour else whole, close + 2


def _arguments(terms: Sequence[Term]) -> tuple[list[tuple[Term, ...]], int] | None:
    """If they open with [a:b], then a and b, and the index of the closing bracket."""
    levels = depths(terms)
    start = next((index for index, term in enumerate(terms) if not term.head.isspace()), None)
    if start is None or terms[start].head != "[" or 0 not in levels[start:]:
        return None
    close = levels.index(0, start)
    colons = [index for index in range(start, close) if terms[index].head == ":" and levels[index] == 1]
    if len(colons) != 1:
        return None
    return [trimmed(terms[start + 1 : colons[0]]), trimmed(terms[colons[0] + 1 : close])], close


def _uncoloured(term: Term) -> Term:
    head = "{" if term.is_colour else term.head
    return term._replace(head=head, parts=tuple(map(_uncoloured, term.parts)))


def _bracketed(term: Term) -> Term:
    return Term("(", (term,), ")")


def _with_scripts(term: Term, scripts: tuple[Term, ...]) -> Term:
    """Two subscripts are joined by a comma, and a second superscript goes outside the first."""
    if not scripts:
        return term
    (lower, upper), (new_lower, new_upper) = map(_lower_and_upper, (term.scripts, scripts))
    if (not term.head and term.parts) or (upper and new_upper):
        is_starred = upper and re.fullmatch(r"(\^\*|')+", "".join(map(name_of, upper)))
        return (braced(term) if is_starred else _bracketed(term))._replace(scripts=scripts)
    if lower and new_lower:
        first, second = (unbraced(each[0].parts[0]) for each in (lower, new_lower))
        lower, new_lower = [Term("_", (Term("{", (first, Term(","), second), "}"),))], []
    return term._replace(scripts=(*lower, *new_lower, *upper, *new_upper))


def _lower_and_upper(scripts: Sequence[Term]) -> tuple[list[Term], list[Term]]:
    return [each for each in scripts if each.head == "_"], [each for each in scripts if each.head != "_"]
