"""The em algorithm: projections back and forth between two subfamilies."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike

from duallyflat.geometry.core.family import Family, checked_count
from duallyflat.geometry.numerics.arrays import Array, floats


@dataclass(frozen=True)
class Alternation:
    """The history of the em algorithm."""

    points: Array
    """The start, and then each foot in turn: on the data, on the model, on the data, ..."""
    divergences: Array
    """KL[data:model] between each of those points and the next; it never rises."""


class Subfamily(Protocol):
    @property
    def family(self) -> Family: ...

    def project(self, p: Array, kind: str) -> Array: ...


def em(data: Subfamily, model: Subfamily, start: ArrayLike, steps: int) -> Alternation:
    """From a point of the model, `steps` rounds of an e-projection onto the data and an m-projection back."""
    points = [model.family.validate(start)]
    for _ in range(checked_count(steps, "steps", 1, 10_000)):
        on_data = data.project(points[-1], "e")
        points += [on_data, model.project(on_data, "m")]
    history = floats(points)
    on_data, on_model = np.repeat(history[1::2], 2, axis=0), np.repeat(history[::2], 2, axis=0)[1:-1]
    return Alternation(history, model.family.kl(on_data, on_model))
