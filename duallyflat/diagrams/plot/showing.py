"""The ways to show a Plot. This module alone imports from the layers above, and only when it is asked to."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from duallyflat.scenes.mobject import PlotMobject


class Showable:
    def figure(self: Any, **options: Any) -> "Figure":
        """A matplotlib Figure at a venue's printed size. It takes the keywords of `duallyflat.figure`."""
        from duallyflat import figure

        return figure(self, **options)

    def draw(
        self: Any,
        ax: "Axes | None" = None,
        chart: str | None = None,
        *,
        theme: str | None = None,
        colours: Mapping[str, str] | None = None,
    ) -> "Axes":
        """Draws the first chart, or any other panel, in its own coordinates in `ax` or the current Axes.

        Labels are in the font of the Axes, and by default the `theme` suits its background.
        """
        from duallyflat.diagrams.core.edits import INHERITED
        from duallyflat.diagrams.editing import edited
        from duallyflat.diagrams.plot.lone_panel import LonePanel
        from duallyflat.figures.own.overlay import draw

        panel = LonePanel(self, chart, lambda topic: edited(topic, INHERITED.get()))
        return draw(panel.diagram, ax, theme, colours)

    def mobject(
        self: Any,
        chart: str | None = None,
        *,
        width: float | None = None,
        height: float | None = None,
        theme: str | None = None,
        colours: Mapping[str, str] | None = None,
        font: str | None = None,
    ) -> "PlotMobject":
        """The first chart, or any other panel, as a Manim group that fits in `width` by `height` units.

        By default the `theme` suits `config.background_color`.
        """
        from duallyflat.diagrams.plot.lone_panel import LonePanel
        from duallyflat.scenes.mobject import PlotMobject

        return PlotMobject(LonePanel(self, chart), width, height, theme, colours, font)

    def _repr_png_(self: Any) -> Any:
        """For notebooks."""
        count = len(self.charts) + len(self.graphs) + (self.portrayed is not None)
        return self.figure(width="full" if count > 1 else "10cm")._repr_png_()
