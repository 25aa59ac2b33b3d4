"""What an author changes in a picture. It is read in the same way from a manifest, a command and Python.

Whether its names are those of marks and panels is found only when it is applied, by `diagrams.editing`.
"""

import re
from collections.abc import Iterator, Mapping
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

from duallyflat.diagrams.core import readers
from duallyflat.diagrams.core.decimals import decimal_sign
from duallyflat.diagrams.core.markup import from_user, with_backslashes
from duallyflat.diagrams.core.notation.spelling import read_replacement, read_symbol
from duallyflat.diagrams.core.notation.substitution import Notation, Replacement, notated
from duallyflat.diagrams.core.translation import (
    Phrasebook,
    is_english,
    phrases_in,
    translated,
    translated_formula,
)
from duallyflat.errors import BadInput, blame, unknown
from duallyflat.keyboard import key_and_value

SIDES = {"right": 0.0, "above": 90.0, "left": 180.0, "below": 270.0}  # in degrees
MOST_EDITS, LONGEST_LABEL, LONGEST_CAPTION = 2000, 300, 10_000
_NARROWEST = 1e-11  # of limits, over their size; any closer, and rounding errors would be drawn

Labels = tuple[tuple[str, str | float], ...]  # by "NAME.text" or "NAME.side"
Limits = tuple[tuple[str, tuple[float, float]], ...]  # by "PANEL.x" or "PANEL.y"


@dataclass(frozen=True)
class Edits:
    """Each field has the name of its setting."""

    notation: Notation = ()
    labels: Labels = ()
    limits: Limits = ()
    overlay: Any = None  # a function, or until it is loaded, its file and name
    caption: str = ""  # LaTeX, as it was typed
    language: str = ""  # a BCP 47 tag
    phrasebook: Phrasebook | None = None  # from the script
    message: str = ""  # likewise, to open a figure's caption
    # The asset has a video too, which checks the names. So its figure passes over those that it lacks.
    shared: bool = False

    def __bool__(self) -> bool:
        return any(vars(self).values())

    @property
    def of_marks(self) -> dict[str, object]:
        """By key, those that only a topic's panels and marks can take."""
        given = vars(self) | {"notation": [name for name, new in self.notation if not new.is_optional]}
        return {key: given[key] for key in ("notation", "labels", "limits", "overlay") if given[key]}

    @property
    def translates(self) -> bool:
        return bool(self.phrasebook) or decimal_sign(self.language) != "."

    @property
    def untranslated(self) -> frozenset[tuple[str, str]]:
        """The phrases that have so far stayed in English for want of an entry, with the script's name."""
        book = self.phrasebook
        if not (book and book.path) or is_english(self.language):
            return frozenset()
        return frozenset((book.path.name, english) for english in book.lacking)

    def notated(self, text: str) -> str:
        return notated(text, self.notation)

    def translated(self, text: str, *, is_needed: bool = True) -> str:
        """It follows the notation, since a formula that is typed in a translation is in that already."""
        if not self.translates:
            return text
        return translated(text, self.phrasebook, decimal_sign(self.language), is_needed=is_needed)

    def translated_readout(self, mathematics: str) -> str:
        return translated_formula(mathematics, self.phrasebook, decimal_sign(self.language))

    def rewords(self, text: str) -> bool:
        """Whether the script has other words for the text, or may come to have them once it is written."""
        book = self.phrasebook
        return bool(book and (phrases_in(text) if book.is_listing else translated(text, book) != text))

    def __or__(self, other: "Edits") -> "Edits":
        """With the other's where it has any. Tables are merged by name."""
        given = {key: value for key, value in vars(other).items() if value}
        tables: dict[str, Any] = {
            key: merged(vars(self)[key], new) for key, new in given.items() if type(new) is tuple
        }
        return Edits(**vars(self) | given | tables)


NO_EDITS = Edits()
# While a build runs a user's figure function: the paper's notation, for the topics and Plots that it draws.
INHERITED: ContextVar[Edits] = ContextVar("inherited", default=NO_EDITS)


def merged(old: tuple[Any, ...], new: tuple[Any, ...]) -> tuple[Any, ...]:
    """An empty table opts out of the old one."""
    return new and tuple(sorted((dict(old) | dict(new)).items()))


def read_notation(given: object) -> Notation:
    found = []
    for key, value in _flat(given, "psi=F"):
        with blame(key[:60]):
            found.append((read_symbol(key), Replacement(read_replacement(_text(value)))))
    return _once_each(found)


def read_labels(given: object) -> Labels:
    found: list[tuple[str, str | float]] = []
    for key, value in _flat(given, "first.label='mixture path'"):
        name, _, part = key.rpartition(".")
        with blame(key):
            if name and part == "side":
                found.append((key, _side(value)))
            else:
                found.append((key if name and part == "text" else f"{key}.text", _label(value)))
    return _once_each(found)


def read_limits(given: object) -> Limits:
    found = []
    for key, value in _flat(given, "chart.x=-3,2"):
        panel, _, axis = key.rpartition(".")
        with blame(key):
            if not panel or axis not in ("x", "y"):
                raise BadInput("name a panel and its x or y, as in chart.x = [-3, 2]")
            found.append((key, _interval(value)))
    return _once_each(found)


def read_caption(given: object) -> str:
    """It is checked only for what would stop LaTeX finding its end."""
    if len(text := _text(given).strip()) > LONGEST_CAPTION:
        raise BadInput(f"it has {len(text)} characters, and the limit is {LONGEST_CAPTION}")
    depth = 0
    for token in re.findall(r"\\.|%.*|[{}]|\\\Z", text):
        if token == "\\":
            raise BadInput("it ends with a backslash; remove it")
        if (depth := depth + (token == "{") - (token == "}")) < 0:
            raise BadInput(r"a } closes no {; for a brace that is printed, write \}")
    if depth:
        raise BadInput(r"a { is never closed; write \{ for a brace that is printed, and \% for a percentage")
    if re.search(r"\n\s*\n", text):
        raise BadInput("LaTeX takes only one paragraph; remove the blank line")
    return text


def _flat(given: object, example: str, group: str = "") -> Iterator[tuple[str, object]]:
    """TOML reads a dotted key as tables in tables, and a command gives KEY=VALUE."""
    if isinstance(given, Mapping):
        for key, value in given.items():
            name = f"{group}{key}".strip()
            yield from _flat(value, example, f"{name}.") if isinstance(value, Mapping) else [(name, value)]
    elif isinstance(given, list | tuple):
        for each in given:
            yield from _flat(each, example)
    elif isinstance(given, str) and (pair := key_and_value(given)):
        yield pair
    elif given is not False:
        raise BadInput(f"expected names with their values, as in {example}, not {given!r:.40}")


def _once_each(pairs: list[tuple[str, Any]]) -> tuple[Any, ...]:
    if len(pairs) > MOST_EDITS:
        raise BadInput(f"there are {len(pairs)}, and the limit is {MOST_EDITS}")
    found: dict[str, Any] = {}
    for key, value in pairs:
        if found.setdefault(key, value) != value:
            raise BadInput(f"{key} is given twice, with different values")
    return tuple(sorted(found.items()))


def _text(given: object) -> str:
    if not isinstance(given, str):
        raise BadInput(f"expected text in quotation marks, not {given!r:.40}")
    return with_backslashes(given)


def _label(given: object) -> str:
    """It stays as it was typed, so that a command can give it again."""
    if len(from_user(text := _text(given).strip())) > LONGEST_LABEL:
        raise BadInput(f"it has {len(text)} characters, and the limit is {LONGEST_LABEL}")
    return text


def _side(given: object) -> float:
    if (word := str(given).strip().lower()) in SIDES:
        return SIDES[word]
    try:
        return readers.number(given) % 360
    except BadInput:
        raise unknown("side", given, SIDES, ", or give degrees anticlockwise from the right") from None


def _interval(given: object) -> tuple[float, float]:
    if len(ends := readers.numbers(given)) != 2:
        raise BadInput(f"expected two numbers, as in [-3, 2], not {given!r:.40}")
    low, high = ends
    if low > high:
        raise BadInput(f"[{low:g}, {high:g}] runs backwards; write [{high:g}, {low:g}]")
    if high - low <= max(_NARROWEST * max(abs(low), abs(high)), 1e-300):
        raise BadInput(f"nothing lies between {low:g} and {high:g}; give limits that are further apart")
    return low, high
