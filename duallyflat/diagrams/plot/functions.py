"""Makes a topic of a function that returns a Plot. Its keywords are the topic's parameters."""

import inspect
import typing
from collections.abc import Callable, Mapping
from copy import deepcopy
from dataclasses import replace
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, ClassVar, Literal, Union, cast

import numpy as np

from duallyflat.diagrams.core import parameters, readers
from duallyflat.diagrams.core.parameters import Parameter
from duallyflat.diagrams.plot.plot import Plot
from duallyflat.diagrams.plot.topic import PlotTopic
from duallyflat.errors import BadInput, blame

# The kinds of single value, with the types of default that stand for each. A bool is also an int.
_SCALARS: dict[type, Any] = {
    bool: bool,
    int: int | np.integer,
    float: float | np.floating,
    str: str,
    Path: Path,
}
_TRUTHS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


class FunctionTopic(PlotTopic):
    """It keeps its parameters apart from its attributes, so they may have any names."""

    function: ClassVar[Callable[..., Any]]

    def __init__(
        self, given: Mapping[str, object] | None = None, /, viewpoint: Any = None, **keywords: object
    ) -> None:
        self.given, self.viewpoint = {**(given or {}), **keywords}, viewpoint
        self._params = {key: parameter.default for key, parameter in self.parameters.items()}
        for key, value in self.given.items():
            parameter = self.parameter(key)
            with blame(key):
                self._params[key] = parameter.default if value is None else parameter.read(value)
        self.setup()

    @property
    def params(self) -> dict[str, Any]:
        return dict(self._params)

    def draw(self) -> Plot:
        function = type(self).function
        for key, declared in inspect.signature(function).parameters.items():
            if declared.default is declared.empty and key in self._params and self._params[key] is None:
                raise BadInput(f"{_place(function)} has no default for {key}; give it one, or set it")
        # A function that steps an array in place must not change its own default.
        plot = function(**deepcopy(self._params))
        if not isinstance(plot, Plot):
            remedy = "end it with `return plot`" if plot is None else "return a duallyflat.Plot"
            raise BadInput(f"{_place(function)} returned {type(plot).__name__}; {remedy}")
        return plot


def function_topic(function: Callable[..., Any]) -> type[FunctionTopic]:
    """Its docstring is the topic's, and the first paragraph of that is the message."""
    declared = inspect.signature(function).parameters.values()
    named = [each for each in declared if each.kind in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY)]
    found = {each.name: _parameter(each, function) for each in named}
    members = {"function": staticmethod(function), "__doc__": inspect.getdoc(function)}
    topic = cast(type[FunctionTopic], type(getattr(function, "__name__", "plot"), (FunctionTopic,), members))
    topic.parameters = {name: parameter for name, parameter in found.items() if parameter}
    return topic


def _place(function: Callable[..., Any]) -> str:
    code = getattr(inspect.unwrap(function), "__code__", None)
    return f"{Path(code.co_filename).name}:{code.co_firstlineno}: {code.co_name}" if code else "the function"


def _parameter(keyword: inspect.Parameter, function: Callable[..., Any]) -> Parameter | None:
    """By its annotation, or else by its default. A keyword that nobody could type is not a parameter."""
    default: Any = None if keyword.default is keyword.empty else keyword.default
    kind, *extras = _annotation(keyword, function)
    meaning = next((each for each in extras if isinstance(each, str)), "")
    limits = next((each for each in extras if isinstance(each, tuple)), None)
    if typing.get_origin(kind) is Literal:
        return _choice(default, meaning, {str(each): each for each in typing.get_args(kind)})
    if kind not in _SCALARS:
        kind = next((each for each, types in _SCALARS.items() if isinstance(default, types)), None)
    if kind is bool:
        return replace(_choice(default, meaning, _TRUTHS), choices=("true", "false"))
    if kind in (int, float):
        declare = parameters.integer if kind is int else parameters.number
        return cast(Parameter, declare(default, meaning, limits))
    if kind or default is None:
        return Parameter("text", default, meaning, kind or _anything)
    return _array(default, meaning) if isinstance(default, tuple | list | np.ndarray) else None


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


def _array(default: Any, meaning: str) -> Parameter | None:
    """Numbers arrive in the kind of container that the default is, and as integers if it has only those."""
    if len(default) and all(isinstance(each, str) for each in default):
        return Parameter("text", default, meaning, _words)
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

    return Parameter("numbers" if example.ndim == 1 else "rows", default, meaning, read)


def _words(given: Any) -> list[str]:
    return [word.strip() for word in given.split(",")] if isinstance(given, str) else list(given)


def _anything(given: Any) -> object:
    """With nothing declared, text that reads as a number or as a point is one."""
    for read in (readers.number, readers.numbers) if isinstance(given, str) else ():
        try:
            return read(given)
        except BadInput:
            continue
    return given
