"""A panel beside the charts, with plain graphs of one number against another."""

import math
from dataclasses import dataclass, field

import numpy as np

from duallyflat.diagrams.components.views import FLAT_PLANE, View
from duallyflat.diagrams.core.diagram import Axis, Interval, Panel, framing
from duallyflat.diagrams.core.marks import Marks, Point, Polyline, xy
from duallyflat.diagrams.core.markup import as_mathematics
from duallyflat.diagrams.plot.items import Styling, before_running_away, label_along, runs, subdivided
from duallyflat.geometry import Array

_DECADES = 18  # a logarithmic axis goes no further down than this


@dataclass(eq=False)
class Graphs:
    """Names are markup. With `log`, the vertical axis shows powers of ten."""

    title: str = ""
    x_name: str = ""
    y_name: str = ""
    log: bool = False
    series: list[tuple[Styling, Array]] = field(default_factory=list)

    @np.errstate(all="ignore")
    def _lines(self) -> list[Array]:
        """With NaN for a point that cannot be shown."""
        lines = [xy(line[:, 0], np.log10(line[:, 1])) if self.log else line for _, line in self.series]
        return [np.where((np.abs(line) < 1e300).all(axis=1, keepdims=True), line, np.nan) for line in lines]

    def _held(self) -> Array:
        """The points to show. A series that diverges may leave the panel, so that the others can be read."""
        lines = self._lines()
        counts = [len(before_running_away(line[:, 1:])) for _, line in self.series]
        if any(count == len(line) for count, line in zip(counts, lines, strict=True)):
            lines = [line[:count] for count, line in zip(counts, lines, strict=True)]
        points = np.vstack(lines)
        return kept if len(kept := points[~np.isnan(points[:, 0])]) else np.zeros((1, 2))

    def panel(self, x: Interval | None = None, y: Interval | None = None) -> Panel:
        """Limits that are not given hold the lines."""
        xs, ys = self._held().T
        if self.log:
            ys = np.maximum(ys, ys.max() - _DECADES)
            y = (math.log10(y[0]), math.log10(y[1])) if y and y[0] > 0 else None
        x = x or framing(xs, margin=0.04, least=float(not np.ptp(xs)))
        y = y or framing(ys, margin=0.1, least=float(not np.ptp(ys)))
        x_axis = Axis(x, as_mathematics(self.x_name), counts=bool((xs == xs.round()).all()))
        y_axis = Axis(y, as_mathematics(self.y_name), log=self.log)
        return Panel(self.title, x_axis, y_axis, self._marks(x, y), refill=self._marks)

    def _marks(self, x: Interval, y: Interval) -> Marks:
        marks: Marks = {}
        for (style, _), line in zip(self.series, self._lines(), strict=True):
            name, pieces = style.name, runs(line)
            lone = Point(line[~np.isnan(line[:, 0])], style.shape, style.role, small=True)
            marks[name] = Polyline(pieces, **style.pen) if pieces else lone
            for label in label_along(
                subdivided(line, 1 + 200 // len(line)), View(FLAT_PLANE, x, y), style
            ).values():
                marks[f"{name}.label"] = label
        return marks
