"""Cuts our markup into phrases, and puts a script's translations in their place.

A phrase is a sentence, a line, or what lies between wide spaces. Its formulas and numbers become {1}, {2} and
so on, so it is the same at any parameters and in any notation. An upright word in a formula is a phrase too.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from duallyflat.diagrams.core.decimals import with_decimal_sign
from duallyflat.diagrams.core.markup import Token, atoms, from_atoms, from_user, one_line, tokens
from duallyflat.diagrams.core.themes import Role

Pairs = tuple[tuple[str, str], ...]  # phrases, each in English and as the script has it

# Phrases are found in a line that has one character for each atom, with these for a formula and a wide space.
_VALUE, _BREAK = "\ufffc", "\n"
_LINE = re.compile(r"\S(?:.*\S)?")
_SENTENCE = re.compile(r"\S.*?(?:(?<=[.?!])(?= [^\sa-z])|(?= *$))", re.MULTILINE)
_NUMBER = r"(?<![\w.-])-?\d+(?:[.,]\d+)*(?:e[-+]\d+)?(?!\w)"
_VALUES = re.compile(rf"(?:{_VALUE}|{_NUMBER})(?:{_VALUE}| = {_VALUE})*")

_WIDE_SPACES = re.compile(r"\$((?:\s*\\q?quad)*)(.*?)((?:\\q?quad\s*)*)\$", re.DOTALL)
_FORMULA = r"\$(?:\\.|[^$\\])*\$"
_MATHEMATICS = re.compile(rf"({_FORMULA}|\\num\{{[^}}]*\}})|\\.")
_PLACEHOLDER = re.compile(rf"{_FORMULA}|\\[a-z]+\d?\{{|\\.|\{{(\d+)\}}")
_WORDS = re.compile(r"\\(?:mathrm\{(?=[a-z]{2})|text\{)((?:[^{}\\]|\\ )+)\}")


@dataclass(eq=False)
class Phrasebook:
    """A script's phrases, for one output. It notes which are asked for, as the output depends on those."""

    path: Path | None = None
    shared: Pairs = ()
    own: Pairs = ()  # the chapter's, which win
    is_listing: bool = False  # whether it is there only to learn the phrases, for a new script
    asked: set[str] = field(default_factory=set, init=False, repr=False)
    # Those that belong in a script, with what their placeholders first stood for.
    needed: dict[str, Sequence[str]] = field(default_factory=dict, init=False, repr=False)

    @cached_property
    def _table(self) -> dict[str, str]:
        return dict(self.shared + self.own)

    @property
    def changes(self) -> dict[str, str]:
        """Those of the phrases asked for that it does not leave as they are."""
        return {each: own for each in sorted(self.asked) if (own := self._table.get(each, each)) != each}

    @property
    def lacking(self) -> set[str]:
        return self.needed.keys() - self._table.keys()

    def get(self, english: str, values: Sequence[str] = (), *, is_needed: bool = True) -> str | None:
        """The translation as it was typed, if it differs."""
        self.asked.add(english)
        if is_needed:
            self.needed.setdefault(english, values)
        own = self._table.get(english, english)
        return None if own == english else own


class Phrase(NamedTuple):
    english: str  # with placeholders, and without any colour that all of it has
    values: Sequence[str]
    place: slice  # among the atoms of its text


@lru_cache(maxsize=2048)
def translated(text: str, book: Phrasebook | None, sign: str = ".", *, is_needed: bool = True) -> str:
    """With the book's phrases, and with this decimal sign in its mathematics."""

    def local(markup: str) -> str:
        return _MATHEMATICS.sub(
            lambda found: translated_formula(found[1], book, sign, is_needed) if found[1] else found[0],
            markup,
        )

    parts, is_changed = _parts(text) if book else [], False
    pending = [(each, book.get(*each[:2], is_needed=is_needed)) for each in _phrases(parts) if book]
    parts = [part._replace(source=local(part.source)) if part.kind != "symbol" else part for part in parts]
    for (_, values, place), own in reversed(pending):  # so that the places of the rest stay as they were
        if own:
            filled = _filled(from_user(own), [*map(local, values)])
            parts[place], is_changed = [Token("formula", filled, True, _roles(parts[place]))], True
    return from_atoms(parts) if is_changed else local(text)


def is_english(language: str | None) -> bool:
    return (language or "en").partition("-")[0] == "en"


def phrases_in(text: str) -> list[str]:
    """But for the words inside its formulas."""
    return [phrase.english for phrase in _phrases(_parts(text))]


def placeholders(typed: str) -> set[int]:
    return {int(number) for number in _PLACEHOLDER.findall(from_user(typed)) if number}


def _parts(text: str) -> list[Token]:
    """Its atoms, less empty formulas, and with the wide spaces at either end of a formula set apart."""
    parts = []
    for atom in atoms(text):
        if atom.kind == "formula" and (found := _WIDE_SPACES.fullmatch(atom.source)):
            parts += [atom._replace(source=f"${each}$") for each in found.groups() if each.strip("{} ")]
        else:
            parts.append(atom)
    return parts


def _character(atom: Token) -> str:
    if atom.kind == "symbol":
        return atom.text[0]
    return _BREAK if re.fullmatch(r"\$(\s*\\q?quad\s*)+\$", atom.source) else _VALUE


def _phrases(parts: Sequence[Token]) -> Iterator[Phrase]:
    line = "".join(map(_character, parts))
    for found in (_SENTENCE if line.endswith(".") else _LINE).finditer(line):
        if sum(map(str.isalpha, _VALUES.sub("", found[0]))) > 1:  # a lone letter is a symbol
            place = slice(*found.span())
            yield Phrase(*_template(parts[place], found[0]), place)


def _template(parts: Sequence[Token], line: str) -> tuple[str, list[str]]:
    """A colour that has no words in it goes into the placeholder."""
    parts, values = _inside(parts, len(_roles(parts))), []
    found = [*_VALUES.finditer(line)]
    for number, (start, stop) in reversed([*enumerate((each.span() for each in found), 1)]):
        value, neighbours = parts[start:stop], parts[max(0, start - 1) : start] + parts[stop : stop + 1]
        roles = max((_roles([*value, each]) for each in neighbours), key=len)
        values.append(from_atoms(_inside(value, len(roles))))
        parts[start:stop] = [Token("symbol", f"{{{number}}}", False, roles)]
    return one_line(from_atoms(parts)), values[::-1]


def _roles(parts: Sequence[Token]) -> tuple[Role, ...]:
    """The colours that all of them are inside."""
    levels = zip(*(part.roles for part in parts), strict=False)
    return tuple(level[0] for level in takewhile(lambda level: len({*level}) == 1, levels))


def _inside(parts: Sequence[Token], colours: int) -> list[Token]:
    return [part._replace(roles=part.roles[colours:]) for part in parts]


def _filled(markup: str, values: Sequence[str]) -> str:
    return _PLACEHOLDER.sub(lambda found: values[int(found[1]) - 1] if found[1] else found[0], markup)


def translated_formula(source: str, book: Phrasebook | None, sign: str, is_needed: bool = True) -> str:
    """A translated word is set as text, outside the dollars, unless there are none or it lies too deep."""

    def replaced(found: re.Match[str]) -> str:
        if not (book and (own := book.get(one_line(found[1].replace("\\ ", " ")), is_needed=is_needed))):
            return found[0]
        before = found.string[: found.start()]
        last = [*tokens(f"{before} ")][-1]
        depth = before.count("{") - before.count("}") + before.count(r"\left") - before.count(r"\right")
        if not last.is_math or depth > len(last.roles) or before.endswith(("_", "^")):
            return r"\mathrm{" + re.sub(r"[ $%#_{}]", r"\\\g<0>", own) + "}"
        opening, closing = "".join(f"\\{role}{{" for role in last.roles), "}" * len(last.roles)
        return f"{{}}{closing}${opening}{from_user(own)}{closing}${opening}{{}}"

    return _WORDS.sub(replaced, with_decimal_sign(source, sign))
