"""A Plot as a topic: its panels, its footer and its caption."""

from abc import abstractmethod
from dataclasses import dataclass, replace
from functools import cached_property

from duallyflat.diagrams.atlases.line import LineAtlas
from duallyflat.diagrams.components.views import ChartDisplay, View, bend, same_shape
from duallyflat.diagrams.core.diagram import Diagram, Panel
from duallyflat.diagrams.core.formatting import brief, is_moderate, readout
from duallyflat.diagrams.core.marks import Label, Marks, deferred
from duallyflat.diagrams.core.topic import Report, Topic
from duallyflat.diagrams.plot.framing import all_points, closer, covering, family_points, framed, with_limits
from duallyflat.diagrams.plot.objects.fields import ChartGrid, Contours, WholeLine
from duallyflat.diagrams.plot.objects.items import Styling, coordinates
from duallyflat.diagrams.plot.objects.points import Marker, Scatter
from duallyflat.diagrams.plot.plot import Plot
from duallyflat.diagrams.plot.portrait import portrait_panel
from duallyflat.diagrams.plot.wording import Subject, figure_caption, subjects
from duallyflat.errors import wrong_result
from duallyflat.geometry import Array, Family


@dataclass(eq=False)
class Viewpoint:
    """The choices that hold still while a parameter moves."""

    family: Family
    displays: dict[str, ChartDisplay]
    levels: dict[str, Array]
    scales: dict[str, float]  # of the values that start with no power of ten, and so stay without one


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
                display = atlas.graph_of(display, item.at, item.style.label or "$f$")
        elif name not in plot.fixed:
            everything = family_points(atlas, list(plot.items.values()), edge=True)
            display = self.viewpoint.displays.setdefault(name, closer(atlas, display, everything))
        view = framed(atlas, display, list(plot.items.values()), self._points)
        return with_limits(view, *plot.fixed[name]) if name in plot.fixed else view

    @property
    def _contours(self) -> list[Contours]:
        return [item for item in self.plot.items.values() if isinstance(item, Contours)]

    @cached_property
    def views(self) -> dict[str, View]:
        """Each chart's view. The objects that depend on all of them learn of them here."""
        views = {name: self._view(name) for name in self.plot.charts}
        for item in self.plot.items.values():
            if isinstance(item, ChartGrid):
                item.source = self._grid_view(item.chart, views)
            elif isinstance(item, Contours) and item.count and self.plot.family.dim == 2:
                item.levels = self.viewpoint.levels.get(item.style.name)
                self.viewpoint.levels[item.style.name] = item.choose_levels(list(views.values()))
        return views

    def _grid_view(self, chart: str, views: dict[str, View]) -> View:
        """The chart's own panel if it has one, under any of its names."""
        display = self.plot.atlas.display(chart)
        shown = (views[name] for name, each in self.plot.charts.items() if each is display)
        return next(shown, None) or covering(self.plot.family, self._view(chart), views.values())

    @cached_property
    def _route(self) -> tuple[View, ...]:
        return same_shape(list(self.views.values()))

    @cached_property
    def side_panels(self) -> dict[str, Panel]:
        plot = self.plot
        markers = [(item.style, item.at) for item in plot.items.values() if isinstance(item, Marker)]
        shown = [] if plot.portrayed is None else plot.portrayed or markers
        shown = [(style, point) for style, point in shown if plot.family.contains(point)]
        panels = {"portrait": portrait_panel(plot.atlas, shown)} if shown else {}
        panels |= {name: plot.graph_panel(panel=name) for name in plot.graphs}
        return {name: self._accommodating(panel) for name, panel in panels.items()}

    @cached_property
    def subjects(self) -> list[Subject]:
        return subjects(self.plot)

    def _accommodating(self, panel: Panel) -> Panel:
        """Nobody has checked that a user's labels have room, so each may give way to a key."""
        named = {each.style.name: each for each in self.subjects if each.style.label}

        def optional(name: str, label: Label) -> Label:
            subject = named.get(name.removesuffix(".label"))
            return replace(label, optional=True, key=subject.key(label.text) if subject else "")

        def changed(marks: Marks) -> Marks:
            return marks | {name: optional(name, m) for name, m in marks.items() if isinstance(m, Label)}

        refill = panel.refill
        return replace(
            panel, marks=changed(panel.marks), refill=refill and (lambda x, y: changed(refill(x, y)))
        )

    @cached_property
    def _numbers(self) -> dict[str, float]:
        return {name: float(value.item()) for name, (value, _) in self.plot.values.items() if value.size == 1}

    @cached_property
    def _readouts(self) -> dict[str, str]:
        for name, number in self._numbers.items():
            self.viewpoint.scales.setdefault(name, abs(number) * is_moderate(abs(number)))
        return {
            name: brief(number, 16)
            if self.plot.values[name][0].dtype.kind == "i"
            else readout(number, max(abs(number), self.viewpoint.scales[name]))
            for name, number in self._numbers.items()
        }

    @property
    def statements(self) -> list[str]:
        """Each value that is shown, as text with a live readout."""
        labels = {name: self.plot.values[name][1] for name in self._numbers}
        return [
            rf"{label} = $\val{{{name}}}$".replace("$ = $", " = ") for name, label in labels.items() if label
        ]

    @cached_property
    def _drawn(self) -> Plot:
        """The Plot with its markers on top. In one dimension they ride on a graph, its own or ours."""
        plot = self.plot.copy()
        plot.items = dict(sorted(plot.items.items(), key=lambda named: isinstance(named[1], Marker)))
        if plot.family.dim == 1 and not self._contours:
            plot.items["backdrop.graph"] = WholeLine(
                plot.atlas, Styling("backdrop.graph", "", "muted", None, "circle", "thin")
            )
        return plot

    def _panel(self, view: View) -> Panel:
        def marks(view: View) -> Marks:
            return self._accommodating(self._drawn.panel(view)).marks

        return replace(
            view.panel({}), marks=deferred(lambda: marks(view)), refill=lambda x, y: marks(view.within(x, y))
        )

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
        points = all_points(self.plot.family, items)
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
        return figure_caption(self.plot, self.subjects, [view.display.title for view in self.views.values()])
