"""What every topic provides."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cached_property, lru_cache
from inspect import signature
from types import MappingProxyType
from typing import Any, ClassVar, Self

from numpy.typing import ArrayLike

from duallyflat.diagrams.core.diagram import Diagram
from duallyflat.diagrams.core.edits import NO_EDITS, Edits
from duallyflat.diagrams.core.parameters import Parameter
from duallyflat.errors import BadInput, blame, unknown

Report = dict[str, tuple[ArrayLike, str]]  # by name, each value and its meaning

# A memoized method returns the same marks while a pose holds, so the layout does not sample them again.
memoize = lru_cache(maxsize=16)


def keyword_defaults(function: Callable[..., Any]) -> dict[str, Any]:
    named = (each for each in signature(function).parameters.values() if each.kind != each.VAR_KEYWORD)
    return {each.name: None if each.default is each.empty else each.default for each in named}


class Topic(ABC):
    """The user's parameters, checked, and all that follows from them. It never changes once made.

    A subclass declares each parameter as a class attribute, with a function from `parameters`. It inherits
    those of its bases, and assigning a plain value to one of them changes its default.
    """

    parameters: Mapping[str, Parameter] = MappingProxyType({})
    slow_parameters: tuple[str, ...] = ()  # a change of one takes too long to follow a drag
    edits: ClassVar[Edits] = NO_EDITS  # an author's, which `editing.edited` has applied
    given: dict[str, object]  # the parameters as they were passed

    # What fixes the view of a picture in space, such as its camera. `setup` chooses one unless another
    # topic's was passed, which keeps a surface still while a parameter changes.
    viewpoint: Any

    # A pure function of a pose: keyword numbers that a scene sweeps. Limits already allow for them.
    diagram: Callable[..., Diagram]

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        found: dict[str, Parameter] = {}
        for base in reversed(cls.__mro__):
            for key, value in vars(base).items():
                if isinstance(value, Parameter):
                    found[key] = value
                elif key in found:
                    found[key] = replace(found[key], default=value)
        if taken := [key for key in found if hasattr(Topic, key) or key in Topic.__annotations__]:
            raise TypeError(f"{cls.__name__} cannot have a parameter named {taken[0]}, since Topic uses it")
        cls.parameters = found

    def __init__(
        self, given: Mapping[str, object] | None = None, /, viewpoint: Any = None, **keywords: object
    ) -> None:
        """Like `dict`, it takes a mapping or keywords. A value may be text, as it is typed after -s."""
        self.given, self.viewpoint = self.as_declared({**(given or {}), **keywords}), viewpoint
        self.parameters = self._declare()
        for key in dict.fromkeys([*self.given, *self.parameters]):
            parameter = self.parameter(key)
            with blame(key):
                self._take(key, parameter, self.given.get(key))
        self.setup()

    def _declare(self) -> Mapping[str, Parameter]:
        """The class's parameters, and any more that follow from what was given."""
        return self.parameters

    def _take(self, key: str, parameter: Parameter, given: object) -> None:
        setattr(self, key, parameter.value(given))

    @classmethod
    def as_declared(cls, given: Mapping[str, object]) -> dict[str, object]:
        """The values under the parameters' own names. Case matters only between two such as `n` and `N`."""
        names = {key.lower(): key for key in cls.parameters}
        return {
            key if key in cls.parameters else names.get(key.lower(), key.lower()): value
            for key, value in given.items()
        }

    def parameter(self, key: str) -> Parameter:
        if not self.parameters:
            raise BadInput(f"{key!r:.60} cannot be set, since {type(self).__name__} has no parameters")
        if key not in self.parameters:
            raise unknown("parameter", key, self.parameters)
        return self.parameters[key]

    @classmethod
    def required(cls) -> list[str]:
        """The parameters that must be given."""
        return []

    def setup(self) -> None:  # noqa: B027
        """Check the parameters together, fill in those that are None, and work out what follows."""

    def report(self) -> Report:
        """The numbers that the topic is about."""
        return {}

    @abstractmethod
    def figure(self) -> Diagram:
        """The diagram that goes in a paper."""

    def caption(self) -> str:
        """What the figure's panels and line styles show. It names no colours, since themes change them."""
        return ""

    def poses(self) -> dict[str, Any]:
        """The keywords of `diagram`, with their defaults. One that has none is None."""
        return keyword_defaults(getattr(self, "diagram", self.figure))

    @property
    def unedited(self) -> "Topic":
        """The topic as it is without its `edits`."""
        return self

    def changed(self, /, **changes: object) -> Self:
        """A new topic, from what this one was given and some changes."""
        return type(self)(self.given | changes)

    @property
    def params(self) -> dict[str, Any]:
        """Every parameter, as `setup` left it. Captions and `data` state these."""
        return {key: getattr(self, key) for key in type(self).parameters}

    @cached_property
    def values(self) -> dict[str, ArrayLike]:
        return {name: value for name, (value, _) in self._report.items()}

    @property
    def meanings(self) -> dict[str, str]:
        """What each of the `values` is, unless its name says all."""
        return {name: "" if meaning == name else meaning for name, (_, meaning) in self._report.items()}

    @cached_property
    def _report(self) -> Report:
        return self.report()
