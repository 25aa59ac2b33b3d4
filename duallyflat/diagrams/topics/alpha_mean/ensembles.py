"""A user's own distributions and weights, the three classes that a triangle shows, and their means."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from duallyflat.diagrams.core.marks import ABOVE, BELOW, Dash, Label, Marks, Point
from duallyflat.diagrams.core.themes import Role
from duallyflat.diagrams.tables import Dataset
from duallyflat.diagrams.tables.classes import Classes
from duallyflat.errors import BadInput
from duallyflat.geometry import Array

ARITHMETIC, GEOMETRIC, HARMONIC = -1.0, 1.0, 3.0
LANDMARKS: dict[float, tuple[str, Role, Dash]] = {
    ARITHMETIC: ("arithmetic", "m", "dashed"),
    GEOMETRIC: ("geometric", "e", "solid"),
    HARMONIC: ("harmonic", "muted", "dotted"),
}


def with_mean(spot: Array, marks: Marks, side: float = ABOVE) -> Marks:
    """The marks and the mean M, whose label is placed first and whose marker is painted last."""
    label: Marks = {"mean.label": Label("$M$", spot, "gap", side)}
    return label | marks | {"mean": Point(spot, "square", "gap")}


def landmark(alpha: float, text: str, spot: Array) -> Marks:
    name, role, _ = LANDMARKS[alpha]
    label = Label(text, spot, role, BELOW if alpha < 0 else ABOVE, "tick")
    return {f"{name}.point": Point(spot, role=role, small=True), f"{name}.label": label}


class Members(Dataset):
    """Conditioning on three classes maps α-geodesics to α-geodesics, and merging classes does not."""

    merges = False
    classes: Classes

    def __init__(self, members: Any, **options: Any) -> None:
        is_flat = isinstance(members, tuple) and len(members) == 1
        super().__init__(
            _unflattened(members[0]) if is_flat else members, "categorical", key="members", **options
        )
        if self.family.size < 3:
            raise BadInput("members: a triangle needs 3 or more classes, not 2")
        self.drawn = np.ravel(self.classes.groups)

    def _check_count(self, count: int) -> None:
        if count < 2:
            raise BadInput(
                f"there must be 2 or more, not {count}; name a file, "
                'or write them as in "0.8,0.1,0.1; 0.1,0.3,0.6"'
            )


def _unflattened(row: Sequence[float]) -> Array:
    """Distributions typed one after another: their sum says how many there are."""
    count = round(sum(row))
    return np.reshape(row, (1 if count < 2 or len(row) % count else count, -1))
