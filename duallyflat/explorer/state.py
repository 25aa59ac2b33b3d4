"""A topic with its parameters as text. Every picture comes from the text, so a command can repeat it."""

from collections.abc import Callable, Hashable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from duallyflat.diagrams.core.diagram import Diagram
from duallyflat.diagrams.core.formula_topic import FormulaTopic
from duallyflat.diagrams.core.parameters import for_topic
from duallyflat.diagrams.core.topic import Topic
from duallyflat.diagrams.sources import TopicSource, UserTopic, topic_from
from duallyflat.errors import BadInput
from duallyflat.geometry import Array
from duallyflat.pipeline.writers.listing import typed

_MOST_NUMBERS = 12  # a parameter with more has a text field, but no sliders
_DIGITS = 14  # enough to hide the error in a rounded number
_STARTS = ("2", "1", "0.5", "-1")  # for the constants of a new formula
_remembered = lru_cache(maxsize=64)  # equal states share one topic and one diagram


class NumberGroup(NamedTuple):
    """Numbers that move together: a parameter, or one point of a parameter that has several."""

    key: str
    place: int


@dataclass(frozen=True)
class State:
    source: TopicSource
    given: tuple[tuple[str, str], ...] = ()
    viewpoint: Hashable = None  # another state's, for as long as a point in space is dragged

    @property
    @_remembered
    def topic(self) -> Topic:
        return topic_from(self.source)(dict(self.given), self.viewpoint)

    @property
    @_remembered
    def diagram(self) -> Diagram:
        return self.topic.figure()

    def pinned(self) -> "State":
        """The same state, but any state that is moved from it keeps its viewpoint."""
        return replace(self, viewpoint=self.topic.viewpoint)

    def keeping(self, keys: set[str]) -> "State":
        return State(self.source, tuple(pair for pair in self.given if pair[0] in keys))

    def accepted(self) -> bool:
        """Whether the topic takes these parameters. Nothing is drawn to find out."""
        return self._succeeds(lambda: self.topic)

    def drawable(self) -> bool:
        return self._succeeds(lambda: self.diagram)

    @np.errstate(all="ignore")
    def _succeeds(self, make: Callable[[], object]) -> bool:
        """A user's code may refuse a value with any error, such as a division by zero."""
        try:
            make()
        except Exception if issubclass(topic_from(self.source), UserTopic) else BadInput:  # noqa: B030
            return False
        return True

    def groups(self) -> list[NumberGroup]:
        keys = [
            key for key, each in self.topic.parameters.items() if not each.choices and each.kind != "words"
        ]
        counts = {key: len(self._table(key)) for key in keys}
        return [NumberGroup(key, place) for key, count in counts.items() for place in range(count)]

    def numbers(self, group: NumberGroup) -> Array:
        return self._table(group.key)[group.place]

    def total(self, group: NumberGroup) -> int | None:
        """What the group must add up to, if anything: 1 for probabilities, and 0 for changes in them."""
        return for_topic(self.topic, self.topic.parameters[group.key].total)

    def moved(self, groups: Mapping[NumberGroup, Array]) -> "State":
        tables = {group.key: self._table(group.key) for group in groups}
        for group, numbers in groups.items():
            tables[group.key][group.place] = numbers
        texts = dict(self.given) | {key: typed(table, _DIGITS) for key, table in tables.items()}
        return replace(self, given=tuple(sorted(texts.items())))

    def _table(self, key: str) -> Array:
        """A parameter's numbers, with a row for each group."""
        stated = self.topic.params.get(key)
        # A topic that leaves a parameter as None may report its own choice as a value of that name.
        value = np.array(self.topic.values.get(key) if stated is None else stated)
        if value.dtype.kind not in "iuf" or value.size > _MOST_NUMBERS:
            return np.empty((0, 0))
        return np.atleast_2d(value).astype(float)


def after_reloading(state: State) -> State:
    """Without the parameters that the user's file no longer has."""
    return state.keeping({*topic_from(state.source).parameters, *_constants(state)})


def after_changing(key: str, state: State) -> State:
    """A new family or formula keeps as many of the other parameters as still make sense.

    Its new constants start at a value that can be drawn, since they have no controls until they have one.
    """
    parameters = topic_from(state.source).parameters
    textual = {name for name, each in parameters.items() if each.choices or each.kind == "text"}
    if key not in textual or state.drawable():
        return state
    formulas = {name for name in textual if parameters[name].kind == "formula"}
    reduced = [state.keeping({*kept, *_constants(state)}) for kept in (parameters, textual, formulas | {key})]
    tries = [
        replace(
            each, given=tuple(sorted((dict.fromkeys(_constants(each), start) | dict(each.given)).items()))
        )
        for each in map(after_reloading, reduced)
        for start in _STARTS
    ]
    return next(filter(State.drawable, dict.fromkeys(tries)), tries[len(_STARTS)] if formulas else state)


def _constants(state: State) -> list[str]:
    """A formula that cannot be read has none, and its topic says why."""
    topic = topic_from(state.source)
    with suppress(BadInput):
        return [*topic.constants_in(dict(state.given))] if issubclass(topic, FormulaTopic) else []
    return []


def rounded(numbers: Array, units: Array | float, total: int | None) -> Array:
    """Round to multiples of the units. If there is a total, the largest number is adjusted to keep it."""
    if total is None:
        return np.round(numbers / units) * units
    unit = np.min(units)
    counts = np.round(numbers / unit)
    counts[np.abs(counts).argmax()] += round(total / unit) - counts.sum()
    return counts * unit
