"""Applies an author's edits to the diagrams of one topic, and checks the names in them."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cached_property
from itertools import chain

from duallyflat.diagrams.core.diagram import Diagram, Interval, Panel, groups
from duallyflat.diagrams.core.edits import Edits
from duallyflat.diagrams.core.marks import Marks, deferred
from duallyflat.diagrams.core.topic import Topic, memoize
from duallyflat.diagrams.editing.labels import followed, relabelled, titled
from duallyflat.diagrams.editing.limits import limited
from duallyflat.diagrams.editing.matching import matches
from duallyflat.diagrams.editing.names import Names
from duallyflat.diagrams.editing.overlay import GROUP, Overlay, asked_for
from duallyflat.diagrams.editing.symbols import check_apart, check_known
from duallyflat.diagrams.editing.wording import figure_texts, reworded_panel, translated_panel
from duallyflat.diagrams.plot import PlotTopic
from duallyflat.errors import BadInput

Pose = Mapping[str, float]


class Editor:
    """The order is notation, limits, overlay, labels and translation: each makes what the next changes."""

    def __init__(self, topic: Topic, edits: Edits) -> None:
        self.topic, self._edits = topic, edits
        self._labels, self._limits = dict(edits.labels), dict(edits.limits)
        self._last: dict[str, tuple[Panel, Overlay | None, Panel]] = {}

    def figure(self) -> Diagram:
        if notation := self._edits.notation:
            check_apart(notation, texts := [*figure_texts(self.topic, self._figure)])
            if not self._edits.shared:
                check_known(notation, texts)
        if not self._edits.shared:
            self.check()
        figure = self._edited(self._figure, self._overlay)
        notes = self._overlay.notes if self._overlay else []
        return replace(figure, footer=(*figure.footer, *map(self._edits.translated, notes)))

    def diagram(self, /, *arguments: float, **pose: float) -> Diagram:
        return self._edited(self.topic.diagram(*arguments, **pose), self._overlay_at(pose))

    def caption(self) -> str:
        return self._edits.translated(self._edits.notated(self.topic.caption()))

    @cached_property
    def _figure(self) -> Diagram:
        return self.topic.figure()

    @cached_property
    def _printed(self) -> Marks:
        return {name: mark for panel in self._figure.panels.values() for name, mark in panel.marks.items()}

    def _edited(self, diagram: Diagram, overlay: Overlay | None) -> Diagram:
        """A panel that a topic reuses from frame to frame is edited once, and so sampled once."""
        edits, readouts = self._edits, diagram.readouts
        for key, panel in diagram.panels.items():
            last = self._last.get(key)
            if not (last and last[0] is panel and last[1] is overlay):
                new = self._panel(key, panel, overlay)
                self._last[key] = panel, overlay, translated_panel(new, edits) if edits.translates else new
        if edits.translates:
            readouts = {name: edits.translated_readout(text) for name, text in readouts.items()}
        footer = tuple(edits.translated(edits.notated(text)) for text in diagram.footer)
        return Diagram({key: self._last[key][2] for key in diagram.panels}, readouts, footer)

    def _panel(self, key: str, own: Panel, overlay: Overlay | None) -> Panel:
        found = matches(key, own, self._figure)
        own = reworded_panel(own, self._edits.notated) if self._edits.notation else own
        names, panel = found[0].names, limited(own, found, self._limits)
        overlay = overlay if overlay and overlay.adds_to(panel, names) else None
        if panel is own and not (overlay or self._labels):
            return own

        def refill(x: Interval, y: Interval) -> Marks:
            marks = panel.within(x, y).marks
            marks = marks if panel is own else followed(marks, x, y)
            marks = marks | overlay.marks(panel, names, x, y) if overlay else marks
            return relabelled(marks, x, y, names, self._labels, self._printed) if self._labels else marks

        marks = deferred(lambda: refill(panel.x.limits, panel.y.limits))
        return replace(titled(panel, names, self._labels), marks=marks, refill=refill)

    # The overlay

    @cached_property
    def _overlay(self) -> Overlay | None:
        """A Plot has had its overlay already."""
        if not self._edits.overlay or isinstance(self.topic, PlotTopic):
            return None
        return Overlay(self._edits.overlay, self.topic, self._framed)

    @cached_property
    def _framed(self) -> Diagram:
        """The figure in the author's limits, which an overlay's grids and contours must fill."""
        figure = self._figure
        panels = {
            k: limited(each, matches(k, each, figure), self._limits) for k, each in figure.panels.items()
        }
        return replace(figure, panels=panels)

    def _overlay_at(self, pose: Pose) -> Overlay | None:
        """A pose stands for the parameter of its name, so an overlay that reads the topic follows it."""
        if not (self._overlay and asked_for(self._edits.overlay)):
            return self._overlay
        params = self.topic.params
        moved = {k: v for k, v in pose.items() if isinstance(params.get(k), int | float) and params[k] != v}
        return self._moved_overlay(**moved) if moved else self._overlay

    @memoize
    def _moved_overlay(self, /, **moved: float) -> Overlay | None:
        try:
            topic = self.topic.changed(**moved)
        except BadInput:  # a scene may go where no parameter can
            return None
        return Overlay(self._edits.overlay, topic, self._framed, self._overlay)

    @cached_property
    def overlaid(self) -> dict[str, set[str]]:
        """For each of the overlay's marks, the topic's own that share a panel of the figure with it."""
        if self._overlay:
            added = [f"{GROUP}.{name}" for name in self._overlay.plot.steps]
        else:
            added = getattr(self.topic, "overlaid", [])
        found: dict[str, set[str]] = {name: set() for name in added}
        for panel in self._edited(self._figure, self._overlay).panels.values() if added else ():
            theirs = {name: found.keys() & groups(name) for name in panel.marks}
            for name in set[str]().union(*theirs.values()):
                found[name] |= {each for each, owners in theirs.items() if not owners}
        return found

    def check(self, poses: Iterable[Pose] = ()) -> None:
        """Refuses a name that is neither in the figure, nor in the diagram at any of these poses."""
        known, overlay = Names(), self._overlay
        for diagram in chain([self._figure], (self.topic.diagram(**pose) for pose in poses)):
            for key, panel in diagram.panels.items():
                names, marks = matches(key, panel, self._figure)[0].names, panel.marks
                if overlay and overlay.adds_to(panel, names):
                    marks = marks | overlay.marks(panel, names, panel.x.limits, panel.y.limits)
                known.add(names, panel, marks if self._labels else {})
            if not (fault := next(known.faults(self._edits, overlay.plot.graphs if overlay else ()), None)):
                return
        raise BadInput(fault)
