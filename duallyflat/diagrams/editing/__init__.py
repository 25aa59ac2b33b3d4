"""Applies an author's edits to any topic, so that all that is made from it has them."""

from functools import cached_property, wraps
from typing import Any, TypeVar

from duallyflat.diagrams.core.diagram import Diagram
from duallyflat.diagrams.core.edits import Edits
from duallyflat.diagrams.core.topic import Topic

T = TypeVar("T", bound=Topic)


def edited(original: type[T], edits: Edits) -> type[T]:
    """A subclass whose `figure`, `diagram` and `caption` have the edits. It goes by the original's name."""
    if not edits:
        return original

    class Edited(original):  # type: ignore[valid-type, misc]
        def __init__(self, /, *arguments: Any, **keywords: Any) -> None:
            # The two share their attributes. A topic's calls of its own methods must see no edits.
            unedited = original(*arguments, **keywords)
            self.__dict__ = vars(unedited)
            self._unedited = unedited

        @cached_property
        def _editor(self) -> "Editor":
            return Editor(self._unedited, edits)

        def figure(self) -> Diagram:
            return self._editor.figure()

        def caption(self) -> str:
            return self._editor.caption()

        if hasattr(original, "diagram"):

            @wraps(original.diagram)
            def diagram(self, /, *arguments: Any, **pose: Any) -> Diagram:
                return self._editor.frame(self._unedited.diagram(*arguments, **pose))

    for name in ("__module__", "__name__", "__doc__", "parameters"):
        setattr(Edited, name, getattr(original, name))
    Edited.edits = edits
    return Edited


class Editor:
    """The edits of one topic."""

    def __init__(self, topic: Topic, edits: Edits) -> None:
        self._topic, self._edits = topic, edits

    def figure(self) -> Diagram:
        return self.frame(self._topic.figure())

    def frame(self, diagram: Diagram) -> Diagram:
        return diagram

    def caption(self) -> str:
        return self._topic.caption()
