"""A story: which of a topic's own beats a video has, and the new ones among them.

It is read in the same way from a manifest, the command line and Python. Whether its names are those of
marks, charts and parameters is found only when it is told.
"""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from duallyflat.diagrams.core import readers
from duallyflat.diagrams.core.markup import one_line, with_backslashes, with_values
from duallyflat.errors import BadInput, blame, unknown
from duallyflat.keyboard import key_and_value

LONGEST_BEAT = 120  # seconds
MOST_BEATS = 200

Value = str | float | tuple["Value", ...]  # of a parameter, which reads it later


class BeatRange(NamedTuple):
    """Some beats, counting from 1. With no `last`, they run to the end."""

    first: int
    last: int | None

    def among(self, count: int) -> range:
        """Which of so many beats they are, counting from 0."""
        if (furthest := self.last or self.first) > count:
            raise BadInput(f"there is no beat {furthest}; the scene has {count}")
        return range(self.first - 1, self.last or count)


@dataclass(frozen=True)
class NewBeat:
    """A beat that an author adds. With no `caption` or `formula`, one that moves says what it moves."""

    place: str  # where it was written, for errors
    caption: str | None = None
    say: str | None = None
    seconds: float | None = None
    formula: str | None = None
    show: tuple[str, ...] = ()
    hide: tuple[str, ...] = ()
    chart: tuple[str, ...] = ()
    move: tuple[tuple[str, Value], ...] = ()
    focus: tuple[str, ...] = ()
    trail: tuple[str, ...] = ()

    @property
    def words(self) -> tuple[str | None, ...]:
        return self.caption, self.say, self.formula

    def reworded(self, change: Callable[[str], str]) -> "NewBeat":
        caption, say, formula = (text and change(text) for text in self.words)
        return replace(self, caption=caption, say=say, formula=formula)


Story = tuple[BeatRange | NewBeat, ...]
EVERY_BEAT: Story = (BeatRange(1, None),)


def read_story(given: object) -> Story:
    """From a list of numbers, ranges and tables. A story that has been read stays as it is."""
    if isinstance(given, str):
        given = given.split(",")
    entries = _listed(given)
    if not 0 < len(entries) <= MOST_BEATS:
        raise BadInput(f"give from 1 to {MOST_BEATS} beats, as in [2, 3, '6-']")
    story: list[BeatRange | NewBeat] = []
    for number, entry in enumerate(entries, 1):
        with blame(f"entry {number}"):
            if isinstance(entry, Mapping):
                entry = read_beat(entry, f"story: entry {number}")
            story.append(entry if isinstance(entry, BeatRange | NewBeat) else read_range(entry))
    return tuple(story)


def read_sweep(given: object) -> tuple[NewBeat, ...]:
    """A beat for each key, from a table, from "KEY=VALUE", or from a list of those."""
    return tuple(NewBeat("sweep", move=(pair,)) for pair in _pairs(given))


def read_range(given: object) -> BeatRange:
    """From 3, "3-5", or "3-" for the rest."""
    found = re.fullmatch(
        r"([1-9]\d{0,5})(?:\s*(-|–|\.\.|:)\s*([1-9]\d{0,5}|last)?)?", str(given).strip().lower()
    )
    if not found:
        raise BadInput(f"expected a beat or a range, counting from 1, such as 3 or 3-5, not {given!r:.40}")
    first = int(found[1])
    last = first if not found[2] else None if found[3] in (None, "last") else int(found[3])
    if last and last < first:
        raise BadInput(f"{first}-{last} runs backwards; write {last}-{first}")
    return BeatRange(first, last)


def read_beat(table: Mapping[str, object], place: str) -> NewBeat:
    values: dict[str, Any] = {}
    for typed, value in table.items():
        if (key := str(typed).lower()) not in _READERS:
            raise unknown("key", typed, _READERS)
        if key in values:
            raise BadInput(f"{key} is given twice")
        if value is not None:
            with blame(key):
                values[key] = _READERS[key](value)
    beat = NewBeat(place, **values)
    if both := set(beat.show) & set(beat.hide):
        raise BadInput(f"{min(both)!r} is both shown and hidden")
    if beat.trail and not beat.move:
        raise BadInput("trail: only a `move` leaves one")
    return beat


def _text(given: object) -> str:
    if not isinstance(given, str):
        raise BadInput(f"expected text in quotation marks, not {given!r:.40}")
    return one_line(with_backslashes(given))


def _caption(given: object) -> str:
    return with_values(_text(given))


def _formula(given: object) -> str:
    """With no dollars, all of it is mathematics."""
    text = _text(given)
    return f"${text}$" if text and "$" not in text else _caption(text)


def read_seconds(given: object) -> float:
    if not 0 < (seconds := readers.number(given)) <= LONGEST_BEAT:
        raise BadInput(f"cannot use {seconds:g}; give more than 0, and at most {LONGEST_BEAT}")
    return seconds


def _names(given: object) -> tuple[str, ...]:
    names = (name.strip() for each in _listed(given) for name in _text(each).split(","))
    return tuple(dict.fromkeys(filter(None, names)))


def _pairs(given: object) -> tuple[tuple[str, Value], ...]:
    pairs: list[tuple[str, Value]] = []
    for each in _listed(given):
        if isinstance(each, Mapping):
            pairs += [(str(key), _value(value)) for key, value in each.items()]
        elif isinstance(each, str) and (pair := key_and_value(each)):
            pairs.append(pair)
        else:
            raise BadInput(f"expected a parameter and its value, as in tilt=30, not {each!r:.40}")
    return tuple(pairs)


def _value(given: Any) -> Value:
    if isinstance(given, str):
        return given
    given = given.tolist() if hasattr(given, "tolist") else given
    return tuple(map(_value, given)) if isinstance(given, list | tuple) else readers.number(given)


def _listed(given: object) -> list[Any]:
    return [*given] if isinstance(given, Iterable) and not isinstance(given, str | Mapping) else [given]


_READERS: dict[str, Callable[[object], object]] = {
    "caption": _caption,
    "say": _caption,
    "seconds": read_seconds,
    "formula": _formula,
    "show": _names,
    "hide": _names,
    "chart": _names,
    "move": _pairs,
    "focus": _names,
    "trail": _names,
}
