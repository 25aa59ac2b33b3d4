"""Makes a topic of a function that returns a Plot. Its keywords are the topic's parameters."""

import inspect
import typing
from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, ClassVar, Literal, Union, cast

import numpy as np

from duallyflat.diagrams.core import parameters, readers
from duallyflat.diagrams.core.parameters import Parameter
from duallyflat.diagrams.core.table_paths import public_name, table_paths
from duallyflat.diagrams.plot.framing import family_points
from duallyflat.diagrams.plot.plot import Plot
from duallyflat.diagrams.plot.topic import PlotTopic
from duallyflat.errors import BadInput, place_of, wrong_result
from duallyflat.geometry import Array

# The kinds of single value, with the types of default that stand for each. A bool is also an int.
_SCALARS: dict[type, Any] = {
    bool: bool,
    int: int | np.integer,
    float: float | np.floating,
    str: str,
    Path: Path,
}


class FunctionTopic(PlotTopic):
    """It keeps its parameters apart from its attributes, so they may have any names."""

    function: ClassVar[Callable[..., Any]]

    def _take(self, key: str, parameter: Parameter, given: object) -> None:
        self._params[key] = parameter.default if given is None else parameter.read(given)

    @cached_property
    def _params(self) -> dict[str, Any]:
        return dict.fromkeys(self.parameters)

    @property
    def params(self) -> dict[str, Any]:
        return self._params | {key: public_name(path) for key, path in table_paths(self._params).items()}

    @classmethod
    def required(cls) -> list[str]:
        declared = inspect.signature(cls.function).parameters
        return [key for key in cls.parameters if declared[key].default is inspect.Parameter.empty]

    def draw(self) -> Plot:
        function = type(self).function
        if unset := [key for key in self.required() if self._params[key] is None]:
            raise BadInput(f"{place_of(function)} has no default for {unset[0]}; give it one, or set it")
        # A function that steps an array in place must not change its own default.
        plot = function(**deepcopy(self._params))
        if not isinstance(plot, Plot):
            raise wrong_result(function, plot, "Plot")
        return plot


def function_topic(function: Callable[..., Any]) -> type[FunctionTopic]:
    """The topic has the function's name and docstring."""
    declared = inspect.signature(function).parameters.values()
    named = [each for each in declared if each.kind in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY)]
    whole = function.func if isinstance(function, partial) else function
    found = {each.name: _parameter(each, whole) for each in named}
    members = {"function": staticmethod(function), "__doc__": whole.__doc__}
    name = name if (name := getattr(whole, "__name__", "")).isidentifier() else "plot"
    topic = cast(type[FunctionTopic], type(name, (FunctionTopic,), members))
    topic.parameters = {name: parameter for name, parameter in found.items() if parameter}
    return topic


def _parameter(keyword: inspect.Parameter, function: Callable[..., Any]) -> Parameter | None:
    """By its annotation, or else by its default. A keyword that nobody could type is not a parameter."""
    default: Any = None if keyword.default is keyword.empty else keyword.default
    annotated, *extras = _annotation(keyword, function)
    meaning = next((each for each in extras if isinstance(each, str)), "")
    limits = next((each for each in extras if isinstance(each, tuple)), None)
    if typing.get_origin(annotated) is Literal:
        return _choice(default, meaning, {str(each): each for each in typing.get_args(annotated)})
    by_default = next((each for each, types in _SCALARS.items() if isinstance(default, types)), None)
    kind = annotated if isinstance(annotated, type) and annotated in _SCALARS else by_default
    if kind is bool:
        return cast(Parameter, parameters.boolean(default, meaning))
    if kind in (int, float):
        declare = parameters.integer if kind is int else parameters.number
        declared = replace(cast(Parameter, declare(default, meaning, limits)), from_zero=(default or 0) > 0)
        # `mean=0` does not rule out 0.5, as `steps: int` does.
        return declared if kind is float or annotated is int else replace(declared, read=_whole_or_not)
    if kind or default is None:
        return Parameter("text", default, meaning, kind or _anything)
    is_array = isinstance(default, tuple | list | np.ndarray)
    return _array(keyword.name, deepcopy(default), meaning) if is_array else None


def _annotation(keyword: inspect.Parameter, function: Callable[..., Any]) -> list[Any]:
    """The type without `| None`, and then whatever `Annotated` adds to it."""
    holder = type("Holder", (), {"__annotations__": {"it": keyword.annotation}})
    names = getattr(inspect.unwrap(function), "__globals__", {})
    try:
        (hint,) = typing.get_type_hints(holder, names, {}, include_extras=True).values()
    except (NameError, SyntaxError, TypeError):  # it may name something that only a type checker imports
        return [None]
    kind, *extras = typing.get_args(hint) if typing.get_origin(hint) is Annotated else [hint]
    kinds = typing.get_args(kind) if typing.get_origin(kind) in (Union, UnionType) else [kind]
    return [
        float if float in kinds else next(each for each in kinds if each is not NoneType or len(kinds) == 1),
        *extras,
    ]


def _choice(default: object, meaning: str, choices: Mapping[str, object]) -> Parameter:
    by_name = {name.lower().replace("_", "-"): value for name, value in choices.items()}
    read = readers.one_of(*by_name)
    return Parameter("choice", default, meaning, lambda given: by_name[read(given)], choices=tuple(choices))


def _array(key: str, default: Any, meaning: str) -> Parameter | None:
    """Numbers arrive in the kind of container that the default is, and as integers if it has only those."""
    if len(default) and all(isinstance(each, str) for each in default):
        return Parameter("text", default, meaning, readers.words)
    try:
        example = np.asarray(default)
    except ValueError:
        return None
    if example.dtype.kind not in "iuf" or example.ndim not in (1, 2):
        return None

    def read(given: Any) -> object:
        rows = [readers.numbers(given)] if example.ndim == 1 else readers.rows(given)
        if len(set(map(len, rows))) > 1:
            raise BadInput("its rows differ in length")
        array = np.array(rows[0] if example.ndim == 1 else rows)
        if example.dtype.kind != "f" and (array == array.round()).all():
            array = array.astype(int)
        if isinstance(default, np.ndarray):
            return array
        return tuple(array.tolist()) if isinstance(default, tuple) else array.tolist()

    def components(topic: FunctionTopic) -> Sequence[str]:
        """Those of the family, if the Plot draws it as a point."""
        drawn = family_points(topic.plot.atlas, list(topic.plot.items.values()))
        points = _as_points(topic, key)
        is_drawn = len(points) and np.isclose(drawn, points[0]).all(axis=1).any()
        return topic.plot.atlas.coordinates if is_drawn else ()

    def total(topic: FunctionTopic) -> int | None:
        return topic.plot.atlas.total if len(_as_points(topic, key)) else None

    kind: Any = "numbers" if example.ndim == 1 else "rows"
    return Parameter(kind, default, meaning, read, components=components, total=total)


def _as_points(topic: FunctionTopic, key: str) -> Array:
    """A parameter's rows, or none unless they are all points of the Plot's family."""
    rows, family = np.atleast_2d(np.array(topic.params[key], dtype=float)), topic.plot.family
    fits = rows.shape[1] == family.size and (family.contains(rows) | family.on_edge(rows)).all()
    return rows if fits else rows[:0]


def _whole_or_not(given: Any) -> float:
    return int(found) if (found := readers.number(given)).is_integer() else found


def _anything(given: Any) -> object:
    """With nothing declared, text that reads as a number or as a point is one."""
    for read in (_whole_or_not, readers.numbers) if isinstance(given, str) else ():
        try:
            return read(given)
        except BadInput:
            continue
    return given
