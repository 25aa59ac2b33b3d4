"""What every topic provides."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any, ClassVar, Self

from numpy.typing import ArrayLike

from duallyflat.diagrams.core.diagram import Diagram
from duallyflat.diagrams.core.parameters import Parameter
from duallyflat.errors import BadInput, blame, unknown

# For methods whose marks should be the same objects, and so not be sampled again, while a pose holds.
memoize = lru_cache(maxsize=16)


class Topic(ABC):
    """The user's parameters, checked, and all that follows from them. It never changes once made.

    The constructor takes the `parameters` as keywords and sets `params` (with the defaults filled
    in) and `values` (the numbers that the topic is about).
    """

    parameters: ClassVar[dict[str, Parameter]]
    params: dict[str, Any]
    values: dict[str, ArrayLike]

    # A pure function of a pose: keyword numbers that a scene sweeps. Limits already allow for them.
    diagram: Callable[..., Diagram]

    @abstractmethod
    def figure(self) -> Diagram:
        """The diagram that goes in a paper."""

    @abstractmethod
    def caption(self) -> str:
        """What the figure's panels and line styles show. It names no colours, since themes change them."""

    @classmethod
    def given(cls, params: Mapping[str, object]) -> Self:
        typed = {}
        for key, value in params.items():
            if key == "potential" and key not in cls.parameters and "family" in cls.parameters:
                raise BadInput("this topic takes a potential in x and y as its `family`")
            if key not in cls.parameters:
                raise unknown("parameter", key, cls.parameters)
            with blame(key):
                typed[key] = None if value is None else cls.parameters[key].read(value)
        return cls(**{key: value for key, value in typed.items() if value is not None})
