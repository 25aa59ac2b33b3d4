"""A topic at each of several values, and the small multiples that show them."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import product

import numpy as np

from duallyflat.diagrams.core.diagram import Diagram, Interval, Multiples, Panel, at_aspect
from duallyflat.diagrams.core.each import Each, Value, typed_each
from duallyflat.diagrams.core.formatting import agree, written, written_point
from duallyflat.diagrams.core.formula_topic import as_formula
from duallyflat.diagrams.core.markup import equation, from_user
from duallyflat.diagrams.core.topic import Topic
from duallyflat.errors import BadInput, blame
from duallyflat.geometry.formulas.to_latex import symbol

_LEAST_SHARE = 0.3  # of shared limits, that each panel's own must fill
_MOST_NUMBERS = 6  # in a title
_POINTS = ("numbers", "rows")


class Series:
    """With no `each`, it is one topic and its ordinary figure."""

    def __init__(self, topics: Sequence[Topic], each: Each = ()) -> None:
        self.topics, self.each, self.edits = topics, each, topics[0].edits

    @classmethod
    def of(cls, subject: "Topic | Series") -> "Series":
        return subject if isinstance(subject, Series) else cls([subject])

    @classmethod
    def made(cls, topic: type[Topic], params: Mapping[str, object] | None, each: Each) -> "Series":
        if not each:
            return cls([topic(params)])
        if len(named := topic.as_declared(dict(each))) < len(each):
            raise BadInput(f"each: {each[0][0]} is given twice")
        each = tuple(zip(named, (values for _, values in each), strict=True))
        kinds = {key: topic.parameters[key].kind for key in named if key in topic.parameters}
        for key, values in each:
            if kinds.get(key) in _POINTS and values[1:] and all(map(_is_number, values)):
                raise BadInput(f"each: put each value of {key} in brackets, as in {key}=(0,1),(2,1)")
        # Another family or formula is another space, and its constants are no parameters of the class.
        is_one_space = all(kinds.get(key) in ("number", "integer", *_POINTS) for key in named)
        topics: list[Topic] = []
        for change in _changes(each):
            given = topic.as_declared(params or {}) | change
            with blame(_place(change)):
                topics.append(_seen_like(topics[0], given) if topics and is_one_space else topic(given))
        return cls(topics, each)

    @property
    def prefixes(self) -> list[str]:
        """What each topic's panels and values have before their names."""
        return [f"{number}." for number in range(1, len(self.topics) + 1)] if self.each else [""]

    @cached_property
    def diagrams(self) -> list[Diagram]:
        if not self.each:
            return [self.topics[0].figure()]
        own = []
        for topic, change in zip(self.topics, _changes(self.each), strict=True):
            with blame(_place(change)):
                own.append(topic.figure())
        return _in_shared_limits(own)

    def figure(self) -> Multiples:
        if not self.each:
            return Multiples(self.diagrams)
        places = (place[::-1] for place in product(*(range(len(values)) for _, values in self.each[::-1])))
        titles = [
            ", ".join(_title(topic, key, index + 1) for (key, _), index in zip(self.each, place, strict=True))
            for topic, place in zip(self.topics, places, strict=True)
        ]
        titles = [self.edits.translated(self.edits.notated(title)) for title in titles]
        return Multiples(self.diagrams, titles, len(self.each[0][1]) if self.each[1:] else 0)


def _changes(each: Each) -> Iterator[dict[str, Value]]:
    """In reading order."""
    for values in product(*(values for _, values in each[::-1])):
        yield dict(zip((key for key, _ in each), values[::-1], strict=True))


def _place(change: Mapping[str, Value]) -> str:
    return "each: " + ", ".join(text[:60] for text in typed_each(tuple((k, (v,)) for k, v in change.items())))


def _is_number(value: Value) -> bool:
    with suppress(TypeError, ValueError):
        return np.ndim(float(value)) == 0  # type: ignore[arg-type]
    return False


def _seen_like(first: Topic, given: Mapping[str, object]) -> Topic:
    """With the first one's camera or contour levels, if they can show it."""
    with suppress(BadInput):
        return type(first)(given, first.viewpoint)
    return type(first)(given)


def _title(topic: Topic, key: str, number: int) -> str:
    parameter, value = topic.parameter(key), topic.params[key]
    if parameter.kind == "formula":  # a family or a potential speaks for itself
        return as_formula(value, topic) or from_user(str(value))
    letter = parameter.symbol or symbol(key)
    is_word = key in type(topic).parameters and not parameter.symbol and r"\mathrm" in letter
    name = from_user(key) if is_word else f"${letter}$"
    try:
        numbers = np.asarray(value)
    except ValueError:  # rows of different lengths
        return f"{name} {number}"
    if numbers.dtype.kind not in "if":
        return f"{name} = {from_user(str(value).lower() if isinstance(value, bool) else str(value))}"
    if numbers.size > _MOST_NUMBERS:
        return f"{name} {number}"
    points = r",\,".join(map(written_point, np.atleast_2d(numbers)))
    return equation(name, f"${points if numbers.ndim else written(float(numbers))}$")


def _in_shared_limits(diagrams: list[Diagram]) -> list[Diagram]:
    """Panels of one name share their limits if they have the same axes."""
    groups: dict[object, list[tuple[int, str]]] = {}
    for index, diagram in enumerate(diagrams):
        for key, panel in diagram.panels.items():
            axes = (replace(axis, limits=(0, 1)) for axis in (panel.x, panel.y))
            groups.setdefault((key, bool(panel.aspect), *axes), []).append((index, key))
    panels = [dict(diagram.panels) for diagram in diagrams]
    for group in groups.values():
        for (index, key), panel in zip(group, _alike([panels[i][key] for i, key in group]), strict=True):
            panels[index][key] = panel
    return [replace(diagram, panels=own) for diagram, own in zip(diagrams, panels, strict=True)]


def _alike(panels: list[Panel]) -> list[Panel]:
    """The panels in common limits, on each axis where that leaves none of their pictures small."""
    xs, ys = [panel.x.limits for panel in panels], [panel.y.limits for panel in panels]
    x, y = _union(xs), _union(ys)
    ratios = np.ptp(xs, axis=1) / np.ptp(ys, axis=1)
    aspect = panels[0].aspect
    if not aspect or not agree(ratios / [panel.aspect for panel in panels]):
        return [panel.within(x or panel.x.limits, y or panel.y.limits) for panel in panels]
    # Their two axes are to scale, and must stay so.
    if not (x and y):
        return panels
    if len({*xs}) > 1 and len({*ys}) > 1:
        x, y = at_aspect(x, y, float(ratios[0]))
    else:  # limits that all have may be the author's, so the shape gives way
        aspect *= float(np.ptp(x) / np.ptp(y) / ratios[0])
    return [replace(panel.within(x, y), aspect=aspect) for panel in panels]


def _union(limits: list[Interval]) -> Interval | None:
    low, high = min(low for low, _ in limits), max(high for _, high in limits)
    return (low, high) if np.ptp(limits, axis=1).min() >= _LEAST_SHARE * (high - low) else None
