"""Graphs of one number against another, which may run off the top of their panel."""

from collections.abc import Callable

import numpy as np

from duallyflat.diagrams.core.diagram import Interval
from duallyflat.diagrams.core.marks import Curve, Dash, Label, Marks, Size, xy
from duallyflat.diagrams.core.themes import Role
from duallyflat.geometry import Array

_SHARES = np.array([0.85, 0.7, 0.95, 0.5])


def named_graph(
    name: str,
    text: str,
    height: Callable[[Array], Array],
    knots: Array,
    shown: Interval,
    role: Role,
    dash: Dash | None = None,
) -> Marks:
    """A graph, labelled toward the last of its knots, on the part whose heights are `shown`."""
    curve = Curve(lambda x: xy(x, height(x)), knots, role=role, dash=dash)
    points = curve.trace(knots)
    seen = points[(shown[0] <= points[:, 1]) & (points[:, 1] <= shown[1])]
    if len(seen) == 0:
        return {name: curve}
    rank = _SHARES * (len(seen) - 1)
    # Graphs that leave in their first half are steep, and have little room between them.
    size: Size = "tick" if 2 * len(seen) < len(points) else "label"
    return {name: curve, f"{name}.label": Label(text, seen[rank.astype(int)], role, size=size)}
