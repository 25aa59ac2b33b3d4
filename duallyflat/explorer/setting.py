"""A topic with its parameters as text. Every picture comes from the text, so a command can repeat it."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from duallyflat.diagrams.core.catalog import topic_class
from duallyflat.diagrams.core.diagram import Diagram
from duallyflat.diagrams.core.parameters import for_topic
from duallyflat.diagrams.core.topic import Topic
from duallyflat.errors import BadInput
from duallyflat.geometry import Array
from duallyflat.pipeline.writers.listing import typed

_MOST_NUMBERS = 12  # a parameter with more is only typed
_DIGITS = 14  # enough to hide the error in a rounded number


class NumberGroup(NamedTuple):
    """Numbers that move together: a parameter, or one point of a parameter that has several."""

    key: str
    place: int


@dataclass(frozen=True)
class Setting:
    name: str
    given: tuple[tuple[str, str], ...] = ()
    viewpoint: Hashable = None  # another setting's, for as long as a point in space is dragged

    @property
    def topic(self) -> Topic:
        return _topic(self)

    @property
    def diagram(self) -> Diagram:
        return _drawn(self)

    def pinned(self) -> "Setting":
        """The same, but whatever is moved from here is seen from this viewpoint."""
        return replace(self, viewpoint=self.topic.viewpoint)

    def accepted(self) -> bool:
        """Whether the topic takes these parameters. Nothing is drawn to find out."""
        try:
            _topic(self)
        except BadInput:
            return False
        return True

    def drawable(self) -> bool:
        try:
            _drawn(self)
        except BadInput:
            return False
        return True

    def rows(self) -> list[NumberGroup]:
        return [
            NumberGroup(key, place) for key in self.topic.parameters for place in range(len(self._table(key)))
        ]

    def numbers(self, row: NumberGroup) -> Array:
        return self._table(row.key)[row.place]

    def total(self, row: NumberGroup) -> int | None:
        """What the row must add up to, if anything: 1 for probabilities, and 0 for changes in them."""
        return for_topic(self.topic, self.topic.parameters[row.key].total)

    def moved(self, rows: Mapping[NumberGroup, Array]) -> "Setting":
        tables = {row.key: self._table(row.key) for row in rows}
        for row, numbers in rows.items():
            tables[row.key][row.place] = numbers
        texts = dict(self.given) | {key: typed(table, _DIGITS) for key, table in tables.items()}
        return replace(self, given=tuple(sorted(texts.items())))

    def _table(self, key: str) -> Array:
        stated = self.topic.params.get(key)
        # A topic that makes its own choice may report it among its values.
        value = np.array(self.topic.values.get(key) if stated is None else stated)
        if value.dtype.kind not in "iuf" or value.size > _MOST_NUMBERS:
            return np.empty((0, 0))
        return np.atleast_2d(value).astype(float)


@lru_cache(maxsize=64)
def _topic(setting: Setting) -> Topic:
    return topic_class(setting.name)(dict(setting.given), setting.viewpoint)


@lru_cache(maxsize=64)
def _drawn(setting: Setting) -> Diagram:
    return setting.topic.figure()


def after_changing(key: str, setting: Setting) -> Setting:
    """A new family or formula keeps as many of the other parameters as still make sense."""
    parameters = topic_class(setting.name).parameters
    words = {name for name, parameter in parameters.items() if parameter.choices or parameter.kind == "text"}
    if key not in words or setting.drawable():
        return setting
    formulas = {name for name in words if parameters[name].kind == "formula"}
    fewer = [
        Setting(setting.name, tuple(pair for pair in setting.given if pair[0] in kept))
        for kept in (words, formulas | {key})
    ]
    return next(filter(Setting.drawable, fewer), fewer[0])


def rounded(numbers: Array, units: Array | float, total: int | None) -> Array:
    """To multiples of the units. The largest number makes up the total, if there is one."""
    if total is None:
        return np.round(numbers / units) * units
    unit = np.min(units)
    counts = np.round(numbers / unit)
    counts[np.abs(counts).argmax()] += round(total / unit) - counts.sum()
    return counts * unit
