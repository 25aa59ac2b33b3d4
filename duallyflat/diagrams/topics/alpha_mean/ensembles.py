"""A user's own distributions and weights, the three classes that a triangle shows, and their means."""

from collections.abc import Sequence

import numpy as np

from duallyflat.diagrams.core.marks import ABOVE, BELOW, Dash, Label, Marks, Point
from duallyflat.diagrams.core.parameters import Points
from duallyflat.diagrams.core.themes import Role
from duallyflat.errors import BadInput, blame
from duallyflat.geometry import Array, Categorical
from duallyflat.geometry.families.categorical import normalised

MOST_MEMBERS, MOST_CLASSES = 256, 1000
_RAREST = 1e-50  # below the least that single precision can hold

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


class Members:
    def __init__(self, members: Points, weights: Array | None) -> None:
        with blame("members"):
            self.members = _checked(_unflattened(members[0]) if len(members) == 1 else members)
        count = len(self.members)
        self.weights = np.ones(count) if weights is None else np.array(weights, dtype=float)
        if len(self.weights) != count:
            raise BadInput(f"weights: there are {len(self.weights)} for {count} members; give one for each")
        if self.weights.min() < 0 or not self.weights.any():
            raise BadInput("weights: one is negative or all are 0; give weights of 0 or more")
        self.shares = normalised(self.weights)
        self.classes = np.sort(np.argsort(-self.shares @ self.members, kind="stable")[:3])

    @property
    def is_whole(self) -> bool:
        return self.members.shape[1] == 3

    def shown(self, points: Array) -> Array:
        """The points conditioned on the three drawn classes, which maps α-geodesics to α-geodesics."""
        return normalised(points[..., self.classes])


def _unflattened(row: Sequence[float] | Array) -> Points:
    """Distributions typed one after another: their sum says how many there are."""
    count = round(sum(row))
    if count < 2 or len(row) % count:
        return np.array([row])
    return np.reshape(row, (count, -1)).tolist()


def _checked(members: Points) -> Array:
    if not 2 <= len(members) <= MOST_MEMBERS:
        raise BadInput(
            f"there must be from 2 to {MOST_MEMBERS}, not {len(members)}; "
            'write them as in "0.8,0.1,0.1; 0.1,0.3,0.6"'
        )
    sizes = sorted({len(member) for member in members})
    if len(sizes) > 1:
        raise BadInput(f"some have {sizes[0]} classes and some {sizes[-1]}; give each the same classes")
    if not 3 <= sizes[0] <= MOST_CLASSES:
        raise BadInput(f"a triangle needs from 3 to {MOST_CLASSES} classes, not {sizes[0]}")
    points = np.array(members, dtype=float)
    for place, point in enumerate(points, 1):
        if 0 <= point.min() < _RAREST:
            raise BadInput(
                f"number {place} has a probability of {point.min():g}, and the limit is {_RAREST:g}; "
                "give more digits, or a small number such as 1e-9"
            )
        if not Categorical(sizes[0]).contains(point):
            raise BadInput(
                f"number {place} is not probabilities that sum to 1; if they are logits, apply softmax"
            )
    return normalised(points)
