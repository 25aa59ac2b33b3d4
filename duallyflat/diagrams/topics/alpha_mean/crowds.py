"""The members in a chart: a few named points, or a cloud that may fall into classes."""

import numpy as np

from duallyflat.diagrams.components.directions import bearing
from duallyflat.diagrams.components.views import View
from duallyflat.diagrams.core.marks import Cloud, Label, Marks, Point
from duallyflat.diagrams.plot import Plot
from duallyflat.diagrams.topics.alpha_mean.ensembles import Members
from duallyflat.errors import blame
from duallyflat.geometry import Array

MOST_FILMED = 2000  # a frame moves every member that it shows
_MOST_NAMED, _MOST_SPOKES, _MOST_MARKERS = 4, 8, 256


class Crowd:
    """All the members that have a place in the triangle, or a sample of the `most`."""

    def __init__(self, members: Members, most: int | None = None) -> None:
        self.points, labels = members.cloud(most)
        self._is_whole = len(self.points) == len(members.points)
        self._plot: Plot | None = None
        if labels is not None or len(self.points) > _MOST_MARKERS:
            self._plot = Plot(members.atlas)
            with blame("by"):
                if labels is None:
                    self._plot.points(self.points, name="members", role="muted")
                else:
                    self._plot.points(self.points, name="members", by=labels)

    def marks(self, view: View, labelled: bool = True) -> Marks:
        """Only if they are `labelled` do the classes have names."""
        if self._plot:
            marks = self._plot.marks(view)
            return {name: mark for name, mark in marks.items() if labelled or isinstance(mark, Cloud)}
        spots, is_few = view.at(self.points), self._is_whole and len(self.points) <= _MOST_NAMED
        named: Marks = {
            f"members.label{index}": Label(f"$P_{index + 1}$", spot, side=bearing(spot - spots.mean(axis=0)))
            for index, spot in enumerate(spots if is_few else ())
        }
        return {"members": Point(spots, small=not is_few)} | named


def spoke_ends(members: Members) -> Array:
    """The members that have weight and a place, or of many, one that lies far out towards each corner."""
    shown = members.shown(members.points)
    shown = shown[~np.isnan(shown[:, 0]) & (members.weights > 0)]
    if len(shown) <= _MOST_SPOKES:
        return shown
    return shown[np.unique(np.argsort(shown, axis=0)[int(0.98 * len(shown))])]
