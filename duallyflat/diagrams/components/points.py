"""The named points P, Q and R."""

import numpy as np
from numpy.typing import ArrayLike

from duallyflat.diagrams.components.views import View
from duallyflat.diagrams.core.formatting import written_point
from duallyflat.diagrams.core.marks import Label, Marks, Point, Shape
from duallyflat.geometry import Array

_SHAPES: dict[str, Shape] = {"P": "circle", "Q": "square", "R": "triangle"}


def named_points(view: View, **points: Array) -> Marks:
    """Markers with their names on the outside of the group. Equal points share one label.

    A name may have a subscript, as in Q_m.
    """
    spots = {name: view.at(point) for name, point in points.items()}
    middle = np.mean(list(spots.values()), axis=0)
    marks: Marks = {}
    for name, spot in spots.items():
        marks[name] = Point(spot, _SHAPES[name[0]])
        same = equal_to(name, points)
        if name == same[0]:
            text = f"${' = '.join(same)}$"
            marks[f"{name}.label"] = Label(text, spot, side=view.bearing(middle, spot), size="name")
    return marks


def moving_point(at: ArrayLike, name: str = "R", side: float | None = None) -> Marks:
    """A ring and a name for a point that is being moved."""
    return {name: Point(at, "ring"), f"{name}.label": Label(f"${name}$", at, side=side, size="name")}


def equal_to(name: str, points: dict[str, Array]) -> list[str]:
    """The names of all the points that equal the named one."""
    return [other for other in points if np.array_equal(points[other], points[name])]


def stated(**points: ArrayLike) -> str:
    """Text that gives each point's numbers, for a footer."""
    return "$" + r",\ ".join(f"{name} = {written_point(point)}" for name, point in points.items()) + "$"
