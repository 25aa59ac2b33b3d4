"""The card that opens a lecture."""

from duallyflat.diagrams.core.diagram import Diagram
from duallyflat.diagrams.core.themes import Role
from duallyflat.diagrams.core.topic import Topic
from duallyflat.errors import BadInput, blame
from duallyflat.layout.shapes import Layer, Words, words
from duallyflat.layout.typeset import LEADING, typeset
from duallyflat.layout.wrapping import balanced
from duallyflat.scenes.engine import page
from duallyflat.scenes.engine.diagram_scene import DiagramScene
from duallyflat.scenes.engine.film import Film
from duallyflat.scenes.engine.timeline import OPENING, Shot
from duallyflat.scenes.moves import beat

_SECONDS = 4
_BYLINE = 290  # its first baseline, unless a long subtitle pushes it down
_BREAKS = (19, 48, 72)  # ems: a title takes another line for each that it exceeds


class _Blank(Topic):
    def diagram(self) -> Diagram:
        return Diagram({})

    def figure(self) -> Diagram:
        return self.diagram()


class _Card(Film):
    """Breaks the title only as it paints it, since the handout, the decks and the subtitles quote `title`."""

    author = date = ""

    def check_words(self) -> None:
        self.layers(0, 1)

    def layers(self, index: int, progress: float) -> list[Layer]:
        style = self.style
        width = typeset(self.title, style.face).width
        lines = balanced(self.title, style.face, 1 + sum(width > each for each in _BREAKS))
        shown = {"title": page.title(lines, style, opening=True)}
        if self.message:
            shown["message"] = page.message(self.message, style)
        lowest = min(each.box.bottom for each in shown.values())
        baseline = min(_BYLINE, lowest - LEADING * style.label)
        if self.author:
            shown["author"] = self._line("author", self.author, baseline, "ink")
            baseline -= 1.4 * style.label
        if self.date:
            shown["date"] = self._line("date", self.date, baseline, "muted")
        return [Layer(name, each) for name, each in shown.items()]

    def _line(self, key: str, text: str, baseline: float, role: Role) -> Words:
        at, room = (page.PAGE.centre[0], baseline), page.SAFE.width
        with blame(key):
            line = words(text, at, self.style, self.style.label, role, align=(0.5, None), room=room)
            if line.box.width > room + 1 or baseline < page.SAFE.bottom:
                raise BadInput("the title card has no room for it; shorten it, or the subtitle")
        return line


class TitleCard(DiagramScene[_Blank]):
    """Its `params` are the lecture's author and date."""

    @classmethod
    def film(cls, params: dict[str, object] | None = None) -> Film:
        shot = Shot(0, 0, 0, _SECONDS, OPENING, {}, linear=True)
        card = _Card(_Blank(), cls.title, cls.message or "", [shot], cls.style(), [beat("")])
        card.author, card.date = (str(cls.params.get(key, "")) for key in ("author", "date"))
        return card
