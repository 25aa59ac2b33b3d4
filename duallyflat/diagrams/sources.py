"""Turns whatever stands for a topic into its class, and tells a topic's name, title and message."""

import inspect
import re
import sys
from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any, NamedTuple, TypeAlias

from duallyflat.diagrams.core.catalog import MESSAGES, TopicInfo, entries, topic_class
from duallyflat.diagrams.core.diagram import Diagram
from duallyflat.diagrams.core.markup import from_user
from duallyflat.diagrams.core.randomness import Generator, living_generators, repeatable
from duallyflat.diagrams.core.topic import Topic
from duallyflat.errors import BadInput, place_of, wrong_result

# The name of one of our topics, a Topic subclass, a function that returns a Plot, or a Plot.
TopicSource: TypeAlias = Any

# In a docstring that is not raw, Python has read the start of \theta as a tab, and so on.
_MISREAD = str.maketrans({"\a": r"\a", "\b": r"\b", "\f": r"\f", "\r": r"\r", "\t": r"\t", "\v": r"\v"})


class UserTopic:
    """Marks the class of a user's topic, once `topic_from` has checked it."""


class Heading(NamedTuple):
    name: str
    title: str  # this and the message are in our markup
    message: str


def topic_from(source: TopicSource, name: str | None = None) -> type[Topic]:
    """A user's topic is called `name`, or else as its function or class is."""
    if isinstance(source, str):
        return topic_class(source)
    if not (isinstance(source, type) and issubclass(source, Topic)):
        source = _plot_topic(source, name)
    if issubclass(source, UserTopic) or _own_entry(source):
        return source
    if missing := sorted(source.__abstractmethods__):
        result = "Plot" if missing[0] == "draw" else "Diagram"
        raise BadInput(f"{place_of(source)} needs a method `{missing[0]}` that returns a {result}")
    generators = living_generators()
    names = ("setup", "report", "figure", "draw", "animate")
    methods = {key: method for key in names if callable(method := getattr(source, key, None))}
    methods["diagram"] = getattr(source, "diagram", source.figure)
    guarded = {
        key: _guarded(method, generators, draws=key in ("figure", "diagram"))
        for key, method in methods.items()
    }
    found = type(name or source.__name__, (source, UserTopic), guarded | {"__doc__": source.__doc__})
    found.parameters = source.parameters  # type: ignore[attr-defined]
    return found


def heading(topic: type[Topic]) -> Heading:
    (name, *texts), edits = _heading(topic), topic.edits
    return Heading(name, *(edits.translated(edits.notated(text), is_needed=False) for text in texts))


def _heading(topic: type[Topic]) -> Heading:
    """A user's title comes from their name for it, and their message from its docstring."""
    declared = getattr(topic, "video_title", "")
    if own := _own_entry(topic):
        return Heading(own.name, declared, MESSAGES[own.name])
    paragraph = re.split(r"\n\s*\n", (topic.__doc__ or "").strip())[0]
    message = from_user(re.sub(r"\$[^$]*\$", lambda formula: formula[0].translate(_MISREAD), paragraph))
    base = catalog_entry(topic)
    title = declared or title_from(topic.__name__)
    return Heading(topic.__name__, from_user(title), message or (MESSAGES[base.name] if base else ""))


def title_from(name: str) -> str:
    """The name of a function or a class, as words."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|_", " ", name).split()
    title = " ".join(word.lower() if word.istitle() and len(word) > 1 else word for word in spaced)
    return title[:1].upper() + title[1:]


def catalog_entry(topic: type[Topic]) -> TopicInfo | None:
    """The topic of ours that a class is, or is derived from."""
    return next(filter(None, map(_own_entry, topic.__mro__)), None)


def _own_entry(topic: type) -> TopicInfo | None:
    place = topic.__module__, topic.__name__
    return next((each for each in entries().values() if (each.path, each.class_name) == place), None)


def is_plot(value: object) -> bool:
    """Without importing Plot, so that a figure which does not use it does not depend on its code."""
    module = sys.modules.get("duallyflat.diagrams.plot")
    return module is not None and isinstance(value, module.Plot)


def _plot_topic(source: TopicSource, name: str | None) -> type[Topic]:
    from duallyflat.diagrams.plot import Plot
    from duallyflat.diagrams.plot.functions import function_topic

    def plot() -> Plot:
        return source

    if not isinstance(source, Plot) and (inspect.isclass(source) or not callable(source)):
        what = name or getattr(source, "__name__", f"{source!r:.60}")
        raise BadInput(f"{what} is not a Plot, a function that returns one, or a Topic subclass")
    return function_topic(plot if isinstance(source, Plot) else source)


def _guarded(method: Callable[..., Any], generators: Sequence[Generator], draws: bool) -> Callable[..., Any]:
    """The method with the same random numbers at every call. One that `draws` must return a Diagram."""

    @wraps(method)
    def guarded(*arguments: Any, **keywords: Any) -> Any:
        with repeatable(generators):
            result = method(*arguments, **keywords)
        if draws and not isinstance(result, Diagram):
            raise wrong_result(method, result, "Diagram")
        return result

    return guarded
