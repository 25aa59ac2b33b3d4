"""Runs an author's overlay: a function that is given a picture as a Plot, and adds to it."""

from collections.abc import Callable, Mapping, Sequence
from inspect import signature
from itertools import product
from typing import Any, NoReturn

import numpy as np

from duallyflat.diagrams.atlases import ATLASES, any_atlas
from duallyflat.diagrams.atlases.atlas import Atlas
from duallyflat.diagrams.components.views import ChartDisplay, View
from duallyflat.diagrams.core.diagram import Diagram, Interval, Panel, within
from duallyflat.diagrams.core.marks import Marks, Point
from duallyflat.diagrams.core.randomness import generators_of, repeatable
from duallyflat.diagrams.core.topic import Topic, memoize
from duallyflat.diagrams.plot import Plot
from duallyflat.diagrams.plot.graphs import Graphs
from duallyflat.diagrams.plot.objects.items import coordinates
from duallyflat.diagrams.plot.picture import Picture, Viewpoint
from duallyflat.errors import BadInput, blame, place_of, unknown

GROUP = "overlay"  # of its marks, which so keep clear of a topic's names


def run(function: Callable[..., object], plot: Plot, known: Callable[[], Mapping[str, object]]) -> None:
    """The function's arguments after the first are filled in by name, from those that are `known`."""
    names = asked_for(function)
    with blame("overlay"):
        found = known() if names else {}
        for name in (name for name, is_needed in names.items() if is_needed and name not in found):
            raise BadInput(f"{place_of(function)} takes an {unknown('parameter or value', name, found)}")
        plot._trusts = False
        with repeatable(generators_of(function)):
            result = function(plot, **{name: found[name] for name in names if name in found})
        if isinstance(result, Plot) and result is not plot:
            raise BadInput(f"{place_of(function)} returned another Plot; add to the one that it is given")


def asked_for(function: Callable[..., object]) -> dict[str, bool]:
    """Its arguments after the Plot, and whether each lacks a default."""
    if not callable(function) or not (declared := [*signature(function).parameters.values()]):
        raise BadInput(f"overlay: {place_of(function)} must take a Plot, as in `def marks(plot):`")
    named = (each for each in declared[1:] if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD))
    return {each.name: each.default is each.empty for each in named}


def numbers_of(topic: Topic) -> dict[str, Any]:
    return topic.params | {name: value for name, (value, _) in topic.report().items()}


class _Sheet(Plot):
    """A Plot that is laid over panels which are there already."""

    def __init__(self, atlas: Atlas, views: Mapping[str, View]) -> None:
        super().__init__(atlas, None)
        self.charts = {key: view.display for key, view in views.items()}

    def _graphs(self, panel: str) -> Graphs:
        if panel in self.charts:
            raise BadInput(f"the panel {panel!r} is a chart; place points of the family in it, with `point`")
        return self.graphs.get(panel, Graphs())

    def _add(self, item: Any) -> None:
        if not self.charts:
            raise BadInput(
                "this picture has no chart of a family; use `graph_point` or the like, with `panel`"
            )
        super()._add(item)

    def _refuse(self, *arguments: Any, **keywords: Any) -> NoReturn:
        raise BadInput("over this topic, an overlay adds only marks and notes; see `limits` and `story`")

    limits = beat = portrait = value = title = include = _refuse


class Overlay(Picture):
    """The function's marks in the panels of a topic that is not itself a Plot."""

    def __init__(
        self, function: Callable[..., object], topic: Topic, figure: Diagram, first: "Overlay | None" = None
    ) -> None:
        """Where the topic is a `first` one's at other parameters, the two share their levels and grids."""
        self._charts = {key: panel.view for key, panel in figure.panels.items() if panel.view}
        atlas = _atlas(topic, [*self._charts.values()])
        self._charts = {key: view for key, view in self._charts.items() if _is_of(atlas, view.display)}
        plot = _Sheet(atlas, self._charts)
        known = numbers_of(topic) if asked_for(function) else {}
        run(function, plot, lambda: known)
        # Of what it has read, these may be points.
        given = (name for name in asked_for(function) if np.shape(known.get(name, 0)) == (atlas.family.size,))
        self._read = {name: np.array([known[name]], dtype=float) for name in given}
        super().__init__(plot, first._viewpoint if first else Viewpoint(plot.family, {}, {}, {}), first)
        self.views  # noqa: B018 (the contours and the grids learn of them)
        # Each of the figure's markers that stands for one of those, with its name.
        self._markers: set[tuple[str, str]] = (
            first._markers
            if first
            else {
                (mark, name)
                for key in self._charts
                for mark, name in product(figure.panels[key].marks, self._read)
                if self._is_at(figure.panels[key], mark, name)
            }
        )

    def _is_at(self, panel: Panel, mark: str, name: str) -> bool:
        if not isinstance(marker := panel.marks[mark], Point) or np.shape(marker.at) != (2,):
            return False
        (spot,) = coordinates(self.plot.family, panel.view, self._read[name])
        return bool((np.abs(spot - marker.at) < 1e-3 * panel.view.size).all())

    def _view(self, name: str, display: ChartDisplay) -> View:
        own = self._charts.get(name)
        return own if own and own.display is display else super()._view(name, display)

    @property
    def notes(self) -> list[str]:
        """The topic's limits do not grow to hold the overlay, so the footer tells of points beyond them."""
        return [*self.plot.notes, *self._left_out()]

    def adds_to(self, panel: Panel, names: Sequence[str]) -> bool:
        is_chart = panel.view and self.plot.items and _is_of(self.plot.atlas, panel.view.display)
        return bool(is_chart or self.plot.graphs.keys() & names)

    def marks(self, panel: Panel, names: Sequence[str], x: Interval, y: Interval) -> Marks:
        """For a panel that goes by these names, within some limits."""
        view = panel.view
        if view and _is_of(self.plot.atlas, view.display):
            # A scene may take a point where no parameter says, and the marks around it would stay behind.
            if not all(self._is_at(panel, *pair) for pair in self._markers if pair[0] in panel.marks):
                return {}
            chart = next((name for name in names if name in self._charts), "")
            return self._in_chart(chart, view if (x, y) == (view.x, view.y) else view.within(x, y))
        series = (each for name in names for each in self.plot.graphs.get(name, Graphs()).series)
        graphs = Graphs(log=panel.y.log, series=(*series,))
        return self._own(self._filled(panel, graphs.marks).within(x, y).marks)

    @memoize
    def _in_chart(self, chart: str, view: View) -> Marks:
        return self._own(self._chart_panel(chart, view).marks)

    def _own(self, marks: Marks) -> Marks:
        return within(GROUP, {name: mark for name, mark in marks.items() if not name.startswith("backdrop.")})


def _atlas(topic: Topic, views: Sequence[View]) -> Atlas:
    """The topic's own, or else that of its first chart. With no chart, only graphs can be added."""
    if isinstance(own := getattr(topic, "atlas", None), Atlas):
        return own
    for view in views:
        for family in filter(None, [view.display.family, *(each.family for each in ATLASES.values())]):
            if _is_of(atlas := any_atlas(family), view.display):
                return atlas
    return any_atlas("euclidean")


def _is_of(atlas: Atlas, display: ChartDisplay) -> bool:
    if display.family:
        return (type(display.family), display.family.size) == (type(atlas.family), atlas.family.size)
    return display.chart in (*atlas.family.charts.values(), *(each.chart for each in atlas.displays))
