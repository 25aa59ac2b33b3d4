"""A Plot as a topic: its panels, its footer and its caption."""

from abc import abstractmethod
from functools import cached_property
from typing import NamedTuple

import numpy as np

from duallyflat.diagrams.atlases.line import LineAtlas
from duallyflat.diagrams.components.portraits import Member
from duallyflat.diagrams.components.views import ChartDisplay, View, bend, same_shape
from duallyflat.diagrams.core.diagram import Diagram, Panel
from duallyflat.diagrams.core.formatting import brief, readout
from duallyflat.diagrams.core.topic import Report, Topic
from duallyflat.diagrams.plot.fields import ChartGrid, Contours, WholeLine
from duallyflat.diagrams.plot.framing import closer, family_points, framed
from duallyflat.diagrams.plot.items import Styling, coordinates
from duallyflat.diagrams.plot.plot import Plot
from duallyflat.diagrams.plot.points import Marker, Scatter
from duallyflat.errors import wrong_result
from duallyflat.geometry import Array, Family


class Viewpoint(NamedTuple):
    """The choices that hold still while a parameter moves."""

    family: Family
    displays: dict[str, ChartDisplay]
    levels: dict[str, Array]
    scales: dict[str, float]  # of the values, which fix how they are written


class PlotTopic(Topic):
    """A topic whose picture is one Plot, which `draw` makes from its parameters."""

    @abstractmethod
    def draw(self) -> Plot: ...

    def setup(self) -> None:
        self.plot = self.draw()
        if not isinstance(self.plot, Plot):
            raise wrong_result(self.draw, self.plot, "Plot")
        if not isinstance(self.viewpoint, Viewpoint) or self.viewpoint.family is not self.plot.family:
            self.viewpoint = Viewpoint(self.plot.family, {}, {}, {})

    def report(self) -> Report:
        return {name: (value[()], label) for name, (value, label) in self.plot.values.items()}

    @cached_property
    def _points(self) -> Array:
        return family_points(self.plot.atlas, list(self.plot.items.values()))

    def _view(self, name: str) -> View:
        plot, atlas = self.plot, self.plot.atlas
        display = atlas.display(name)
        if isinstance(atlas, LineAtlas):
            for item in self._contours:
                display = atlas.graph_of(display, item.at, item.style.label)
        elif name not in plot.fixed:
            display = self.viewpoint.displays.setdefault(name, closer(atlas, display, self._points))
        view = framed(atlas, display, list(plot.items.values()), self._points)
        if name in plot.fixed:
            x, y = plot.fixed[name]
            view = View(display, x or view.x, y or view.y)
        return view

    @property
    def _contours(self) -> list[Contours]:
        return [item for item in self.plot.items.values() if isinstance(item, Contours)]

    @cached_property
    def views(self) -> dict[str, View]:
        """Each chart's view. The objects that depend on all of them learn of them here."""
        views = {name: self._view(name) for name in self.plot.charts}
        for item in self.plot.items.values():
            if isinstance(item, ChartGrid):
                item.source = views.get(item.chart) or self._view(item.chart)
            elif isinstance(item, Contours) and item.count and self.plot.family.dim == 2:
                item.levels = self.viewpoint.levels.get(item.style.name)
                self.viewpoint.levels[item.style.name] = item.choose_levels(list(views.values()))
        return views

    @cached_property
    def _route(self) -> tuple[View, ...]:
        return same_shape(list(self.views.values()))

    @cached_property
    def side_panels(self) -> dict[str, Panel]:
        plot = self.plot
        panels = {name: graphs.panel() for name, graphs in plot.graphs.items()}
        markers = [(item.style, item.at) for item in plot.items.values() if isinstance(item, Marker)]
        shown = [] if plot.portrayed is None else plot.portrayed or markers
        if shown := [(style, point) for style, point in shown if plot.family.contains(point)]:
            members = {
                style.name: Member(point, style.role, style.label, place, bool(style.label), style.dash)
                for place, (style, point) in enumerate(shown)
            }
            portrait = plot.atlas.portrait(np.array([point for _, point in shown]))
            assert portrait
            title = f"the {plot.atlas.subject}{'s' * (len(shown) > 1)}"
            if len(shown) == 1 and (label := shown[0][0].label):
                title, members = (
                    label,
                    {name: each._replace(label="", named=False) for name, each in members.items()},
                )
            panels = {"portrait": portrait.panel(title, members), **panels}
        return panels

    @cached_property
    def _numbers(self) -> dict[str, float]:
        return {name: float(value.item()) for name, (value, _) in self.plot.values.items() if value.size == 1}

    @cached_property
    def _readouts(self) -> dict[str, str]:
        for name, number in self._numbers.items():
            self.viewpoint.scales.setdefault(name, abs(number))
        return {
            name: readout(number, max(abs(number), self.viewpoint.scales[name]))
            for name, number in self._numbers.items()
        }

    @property
    def statements(self) -> list[str]:
        """Each value that is shown, as text with a live readout."""
        labels = {name: self.plot.values[name][1] for name in self._numbers}
        return [
            rf"{label} = $\val{{{name}}}$".replace("$ = $", " = ") for name, label in labels.items() if label
        ]

    def described(self, name: str) -> str:
        """A phrase for what one call of the Plot added."""
        plot = self.plot
        if name in plot.items:
            return plot.items[name].described()
        if classes := [
            item
            for key, item in plot.items.items()
            if key.startswith(f"{name}.") and isinstance(item, Scatter)
        ]:
            return f"{len(classes[0].everyone)} points in {len(classes)} class{'es' * (len(classes) != 1)}"
        for graphs in plot.graphs.values():
            for style, _ in graphs.series:
                if style.name == name:
                    return f"the graph of {style.label or graphs.y_name}".removesuffix(" of ")
        return f"the {plot.atlas.subject}"

    @cached_property
    def _drawn(self) -> Plot:
        """The Plot, and in one dimension the graph that its points ride on, unless it draws its own."""
        plot = self.plot.copy()
        if plot.family.dim == 1 and not self._contours:
            plot.items["backdrop.graph"] = WholeLine(
                plot.atlas, Styling("backdrop.graph", "", "muted", None, "circle", "thin")
            )
        return plot

    def _panel(self, view: View) -> Panel:
        return self._drawn.panel(view)

    def diagram(self, chart: float = 0) -> Diagram:
        """The panel "chart" bends through the charts in turn, as this number goes from 0 to 1 and on."""
        panels = {name: self._panel(view) for name, view in self.views.items()}
        bending = self._panel(bend(self._route, chart))
        return Diagram({**panels, **self.side_panels, "chart": bending}, self._readouts)

    def figure(self) -> Diagram:
        diagram = Diagram(
            {name: self._panel(view) for name, view in self.views.items()} | self.side_panels, self._readouts
        )
        footer = [*self.plot.atlas.footnotes, *self.statements, *self.plot.notes, *self._left_out()]
        return diagram.for_print(*diagram.panels, footer=footer)

    def _left_out(self) -> list[str]:
        """No point goes missing without a word."""
        items = [item for item in self.plot.items.values() if isinstance(item, Marker | Scatter)]
        points = np.vstack(
            [self._points[:0], *(each for item in items for each in (item.held(), item.spread()))]
        )
        counts = {
            name: (~view.shows(coordinates(self.plot.family, view, points))).sum()
            for name, view in self.views.items()
        }
        return [
            f"{count} {'point is' if count == 1 else 'points are'} off the {name} chart"
            for name, count in counts.items()
            if count and name not in self.plot.fixed
        ]

    def caption(self) -> str:
        charts = "; ".join(view.display.title for view in self.views.values())
        sentences = [
            f"Each panel is a chart of the family ({charts})."
            if len(self.views) > 1
            else f"The chart is that of the {charts}."
        ]
        for item in self._contours:
            if item.levels is not None and len(item.levels):
                levels = ", ".join(f"${brief(level, 6)}$" for level in item.levels)
                sentences.append(f"The {item.described()} are at {levels}.")
        return " ".join(sentences)
