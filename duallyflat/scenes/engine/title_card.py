"""The card that opens a lecture."""

from collections.abc import Iterator

from duallyflat.diagrams.core.diagram import Diagram
from duallyflat.diagrams.core.topic import Topic
from duallyflat.layout.shapes import Layer
from duallyflat.layout.typeset import typeset
from duallyflat.layout.wrapping import balanced
from duallyflat.scenes.engine import page
from duallyflat.scenes.engine.diagram_scene import DiagramScene
from duallyflat.scenes.engine.film import Film
from duallyflat.scenes.engine.timeline import OPENING, Shot
from duallyflat.scenes.moves import State, beat

_SECONDS = 4
_BREAKS = (19, 48, 72)  # ems: a title takes another line for each that it exceeds


class _Blank(Topic):
    def diagram(self) -> Diagram:
        return Diagram({})

    def figure(self) -> Diagram:
        return self.diagram()


class _Card(Film):
    """Breaks the title only as it paints it, since the handout, the decks and the subtitles quote `title`."""

    def check_words(self) -> None:
        list(self.layers(0, 1))

    def _words(self, state: State) -> Iterator[Layer]:
        width = typeset(self.title, self.style.face).width
        lines = balanced(self.title, self.style.face, 1 + sum(width > each for each in _BREAKS))
        yield Layer("title", page.title(lines, self.style, opening=True))
        if self.message:
            yield Layer("message", page.message(self.message, self.style))


class TitleCard(DiagramScene[_Blank]):
    @classmethod
    def film(cls, params: dict[str, object] | None = None) -> Film:
        shot = Shot(0, 0, 0, _SECONDS, OPENING, {}, linear=True)
        return _Card(_Blank(), cls.title, cls.message or "", [shot], cls.style(), [beat("")])
