"""A panel beside the charts, with plain graphs of one number against another."""

import math
from dataclasses import dataclass, field

import numpy as np

from duallyflat.diagrams.components.views import FLAT_PLANE, View
from duallyflat.diagrams.core.diagram import Axis, Interval, Panel, Ticks, framing
from duallyflat.diagrams.core.formatting import round_step
from duallyflat.diagrams.core.marks import Marks, Point, Polyline, xy
from duallyflat.diagrams.core.markup import as_mathematics
from duallyflat.diagrams.plot.items import Styling, label_along, runs, subdivided
from duallyflat.geometry import Array

_DECADES = 18  # a logarithmic axis goes no further down than this


@dataclass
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
        return [np.where(np.isfinite(line).all(axis=1, keepdims=True), line, np.nan) for line in lines]

    def panel(self) -> Panel:
        points = np.vstack(self._lines())
        xs, ys = (kept if len(kept := points[~np.isnan(points[:, 0])]) else np.zeros((1, 2))).T
        ys = np.maximum(ys, ys.max() - _DECADES) if self.log else ys
        x = framing(xs, margin=0.04, least=float(not np.ptp(xs)))
        y = framing(ys, margin=0.1, least=float(self.log or not np.ptp(ys)))
        is_counted = np.ptp(xs) < 5 and (xs == xs.round()).all()
        x_axis = Axis(x, as_mathematics(self.x_name), retick=_counted_ticks if is_counted else None).within(x)
        y_axis = Axis(y, as_mathematics(self.y_name), retick=_decade_ticks if self.log else None).within(y)
        return Panel(self.title, x_axis, y_axis, self._marks(x, y), refill=self._marks)

    def _marks(self, x: Interval, y: Interval) -> Marks:
        marks: Marks = {}
        for (style, _), line in zip(self.series, self._lines(), strict=True):
            name, pieces = style.name, runs(line)
            marks[name] = Polyline(pieces, **style.pen)
            if not pieces:
                marks[name] = Point(line[~np.isnan(line[:, 0])], style.shape, style.role, small=True)
            for label in label_along(
                subdivided(line, 1 + 200 // len(line)), View(FLAT_PLANE, x, y), style
            ).values():
                marks[f"{name}.label"] = label
        return marks


def _counted_ticks(limits: Interval) -> Ticks:
    return _whole_ticks(limits, r"$\num{{{}}}$")


def _decade_ticks(limits: Interval) -> Ticks:
    return _whole_ticks(limits, "$10^{{{}}}$")


def _whole_ticks(limits: Interval, form: str) -> Ticks:
    step = max(1, int(round_step((limits[1] - limits[0]) / 2.2)))
    counts = range(math.ceil(limits[0] / step), math.floor(limits[1] / step) + 1)
    return tuple((count * step, form.format(count * step)) for count in counts)
