"""The card that opens a lecture."""

from duallyflat.diagrams.diagram import Diagram
from duallyflat.diagrams.topic import Topic
from duallyflat.layout.typeset import typeset
from duallyflat.layout.wrapping import balanced
from duallyflat.scenes.diagram_scene import DiagramScene
from duallyflat.scenes.film import Film
from duallyflat.scenes.moves import beat
from duallyflat.scenes.timeline import OPENING, Shot

_SECONDS = 4
_LONGEST_LINE = 19  # ems


class _Blank(Topic):
    def diagram(self) -> Diagram:
        return Diagram({})

    def figure(self) -> Diagram:
        return self.diagram()

    def caption(self) -> str:
        return ""


class TitleCard(DiagramScene[_Blank]):
    topic_name = ""

    @classmethod
    def film(cls, params: dict[str, object] | None = None) -> Film:
        style = cls.style()
        title = balanced(cls.title, style.face, 1 + (typeset(cls.title, style.face).width > _LONGEST_LINE))
        shot = Shot(0, 0, 0, _SECONDS, OPENING, {}, linear=True)
        return Film(_Blank(), title, cls.message or "", [shot], style, [beat("")])
