"""Makes code that draws random numbers give the same picture at every call, in every process."""

import gc
import random
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any, get_args

import numpy as np

Generator = np.random.Generator | np.random.RandomState | random.Random
_KINDS = set(get_args(Generator))


def living_generators() -> list[Generator]:
    """All that exist, such as an `rng` at the top of a module."""
    return [each for each in gc.get_objects() if type(each) in _KINDS]


def generators_of(function: object) -> list[Generator]:
    """Those that a function names, which are quicker to find than all that exist."""
    cells = getattr(function, "__closure__", None) or ()
    named = [*gc.get_referents(*cells), *getattr(function, "__globals__", {}).values()]
    return [each for each in named if type(each) in _KINDS]


@contextmanager
def rewound(generators: Sequence[Generator]) -> Iterator[None]:
    """After the block, the generators are as they were before it."""
    with ExitStack() as undo:
        for each in generators:
            if isinstance(each, np.random.Generator):
                undo.callback(setattr, each.bit_generator, "state", each.bit_generator.state)
            elif isinstance(each, np.random.RandomState):
                undo.callback(each.set_state, each.get_state(legacy=False))
            else:
                undo.callback(each.setstate, each.getstate())
        yield


@contextmanager
def seeded() -> Iterator[None]:
    """Seeds the global generators, and any that NumPy makes within the block with no seed of its own."""
    random.seed(0)
    np.random.seed(0)
    names = vars(np.random.bit_generator)
    entropy, names["randbits"] = names["randbits"], random.Random(0).getrandbits
    try:
        yield
    finally:
        names["randbits"] = entropy


@contextmanager
def repeatable(generators: Sequence[Generator] = ()) -> Iterator[None]:
    """The block is `seeded`, and leaves no trace in the global generators or in these."""
    with ExitStack() as undo:
        undo.callback(random.setstate, random.getstate())
        state: Any = np.random.get_state(legacy=False)
        if state["bit_generator"] == "MT19937":  # NumPy reads a list many times quicker than an array here
            state["state"]["key"] = state["state"]["key"].tolist()
        undo.callback(np.random.set_state, state)
        if torch := sys.modules.get("torch"):
            undo.callback(torch.set_rng_state, torch.get_rng_state())
            torch.default_generator.manual_seed(0)
        with rewound(generators), seeded():
            yield
