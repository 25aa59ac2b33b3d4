"""The calls of a Plot that set up its panels, and draw nothing."""

from typing import Any

from duallyflat.diagrams.core.diagram import Interval
from duallyflat.diagrams.plot import arguments
from duallyflat.diagrams.plot.arguments import one_of
from duallyflat.diagrams.plot.graphing import Graphing
from duallyflat.diagrams.plot.objects.items import Styling
from duallyflat.errors import BadInput
from duallyflat.geometry import Array


class Arranging(Graphing):
    def __init__(self) -> None:
        super().__init__()
        self.titles: dict[str, str] = {}  # in place of the charts' own
        self.stretched: dict[str, bool] = {}  # whether a chart with limits gives up its equal scales
        self.leading: list[str] = []  # the panels that come first in the figure
        self.labelling = ""  # the one chart that labels curves, if not all do
        self.portrayed: list[tuple[Styling, Array]] | None = None  # if empty, every `point` is

    def title(self, text: Any, chart: str | None = None) -> None:
        """Replaces the title of a chart's panel; by default, the first one's."""
        key = one_of("chart", chart or next(iter(self.charts), ""), (*self.charts,))
        self.titles[key] = self._markup(text)

    def limits(
        self,
        chart: str | None = None,
        *,
        x: Interval | None = None,
        y: Interval | None = None,
        stretch: bool = False,
    ) -> None:
        """Fixes the limits of the panel of a chart or a graph; by default, the first chart's.

        With `stretch`, a chart fills its room, whatever that does to angles.
        """
        panels = (*self.charts, *self.graphs)
        name = one_of("chart", chart or next(iter(panels), ""), panels)
        x = None if x is None else arguments.interval(x, "x")
        y = None if y is None else arguments.interval(y, "y")
        if y and name in self.graphs and self.graphs[name].log and y[0] <= 0:
            raise BadInput(f"a logarithmic axis cannot reach {y[0]:g}; give limits above 0")
        self.fixed[name], self.stretched[name] = (x, y), stretch

    def order(self, *panels: str) -> None:
        """Puts these panels first in the figure."""
        known = (*self.charts, *["portrait"] * (self.portrayed is not None), *self.graphs)
        self.leading = [one_of("panel", panel, known) for panel in panels]

    def label_curves(self, chart: str) -> None:
        """Only this chart labels the paths and curves, which the others show with the same looks."""
        self.labelling = one_of("chart", chart, (*self.charts,))
