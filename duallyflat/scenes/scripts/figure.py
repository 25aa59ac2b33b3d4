"""The scene of a topic that has no script: its figure is drawn, a row of panels at a time."""

from collections.abc import Iterator, Mapping
from typing import Any

from duallyflat.diagrams.core.diagram import Diagram
from duallyflat.diagrams.core.parameters import Parameter
from duallyflat.diagrams.core.topic import Topic
from duallyflat.diagrams.editing import editor_of
from duallyflat.diagrams.editing.wording import figure_texts
from duallyflat.diagrams.sources import UserTopic
from duallyflat.scenes.engine.diagram_scene import DiagramScene
from duallyflat.scenes.moves import Script, arrange, beat, draw, formula, hold

_MOST_IN_A_ROW = 3


class FigureScene(DiagramScene[Topic]):
    is_script_edited = True

    @classmethod
    def topic_class(cls) -> type[Topic]:
        """The topic with its figure as its diagram, since nothing says how to pose its own."""
        own = super().topic_class()

        class Printed(Topic, UserTopic):
            edits = own.edits

            def _declare(self) -> Mapping[str, Parameter]:
                self._own = own(self.given, self.viewpoint)
                return self._own.parameters

            def setup(self) -> None:
                self._figure, self.viewpoint = self._own.figure(), self._own.viewpoint
                if editor := editor_of(self._own):
                    editor.check()

            @property
            def params(self) -> dict[str, Any]:
                return self._own.params

            @property
            def unedited(self) -> Topic:
                return self._own.unedited

            def figure(self) -> Diagram:
                return self._figure

            def caption(self) -> str:
                return self._own.caption()

            diagram = figure

        Printed.parameters, Printed.__name__, Printed.__doc__ = own.parameters, own.__name__, own.__doc__
        Printed.edits = own.edits
        return Printed

    @classmethod
    def texts(cls, topic: Topic) -> Iterator[str]:
        return figure_texts(topic.unedited)

    @classmethod
    def script(cls, topic: Topic) -> Script:
        figure = topic.figure()
        keys, drawn = figure.numbered, set[str]()
        for start in range(0, len(keys), _MOST_IN_A_ROW):
            row = {key: figure.panels[key] for key in keys[start : start + _MOST_IN_A_ROW]}
            marks = {
                name for panel in row.values() for name, mark in panel.marks.items() if not mark.backdrop
            }
            titles = "; ".join(panel.title for panel in row.values() if panel.title)
            caption = titles and f"{titles[0].upper()}{titles[1:]}."
            yield beat(caption, arrange(*row), draw(*sorted(marks - drawn), seconds=2))
            drawn |= marks
        if topic.caption() or figure.footer:
            yield beat(topic.caption(), formula(r"$\qquad$".join(figure.footer)), hold(1))
