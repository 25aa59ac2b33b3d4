"""The named points P, Q and R."""

import numpy as np

from duallyflat.diagrams.components.views import View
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
        same = [other for other in points if np.array_equal(points[other], points[name])]
        if name == same[0]:
            text = f"${' = '.join(same)}$"
            marks[f"{name}.label"] = Label(text, spot, side=view.bearing(middle, spot), size="name")
    return marks
