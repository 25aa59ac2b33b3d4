"""Applies an author's edits to any topic, so that all that is made from it has them."""

from functools import wraps
from typing import TYPE_CHECKING, Any, TypeVar

from duallyflat.diagrams.core.diagram import Diagram
from duallyflat.diagrams.core.edits import Edits
from duallyflat.diagrams.core.topic import Topic

if TYPE_CHECKING:
    from duallyflat.diagrams.editing.editor import Editor

T = TypeVar("T", bound=Topic)


def edited(original: type[T], edits: Edits) -> type[T]:
    """A subclass whose `figure`, `diagram` and `caption` have the edits. It goes by the original's name."""
    if not edits:
        return original
    # These are here, so that a picture with no edits does not depend on their code.
    from duallyflat.diagrams.editing.editor import Editor
    from duallyflat.diagrams.editing.plots import with_edited_plots

    base = with_edited_plots(original, edits)

    class Edited(base):  # type: ignore[valid-type, misc]
        def __init__(self, /, *arguments: Any, **keywords: Any) -> None:
            # The two share their attributes. A topic's calls of its own methods must see no edits.
            unedited = base(*arguments, **keywords)
            self.__dict__ = vars(unedited)
            self._editor = Editor(unedited, edits)

        @property
        def unedited(self) -> Topic:
            return self._editor.topic

        def figure(self) -> Diagram:
            return self._editor.figure()

        def caption(self) -> str:
            return self._editor.caption()

        if hasattr(original, "diagram"):

            @wraps(original.diagram)
            def diagram(self, /, *arguments: Any, **pose: Any) -> Diagram:
                return self._editor.diagram(*arguments, **pose)

    for name in ("__module__", "__name__", "__doc__", "parameters"):
        setattr(Edited, name, getattr(original, name))
    Edited.edits = edits
    return Edited


def editor_of(topic: Topic) -> "Editor | None":
    return vars(topic).get("_editor")
