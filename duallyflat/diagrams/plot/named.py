"""The points P, Q and R, which look the same in every topic."""

from duallyflat.diagrams.atlases.atlas import Atlas
from duallyflat.diagrams.core.marks import Shape
from duallyflat.diagrams.plot.plot import Plot
from duallyflat.geometry import Array

_SHAPES: dict[str, Shape] = {"P": "circle", "Q": "square", "R": "triangle"}


def named_points(atlas: Atlas, **points: Array) -> Plot:
    """A Plot that starts with these points. A name may have a subscript, as in Q_m."""
    plot = Plot(atlas)
    for name, point in points.items():
        plot.point(point, f"${name}$", name=name, shape=_SHAPES[name[0]])
    return plot
