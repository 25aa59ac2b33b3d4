"""The card that opens a lecture."""

import math

from manim import config

from duallyflat.diagrams.core.diagram import Diagram
from duallyflat.diagrams.core.themes import Role
from duallyflat.diagrams.core.topic import Topic
from duallyflat.errors import BadInput, blame
from duallyflat.layout.shapes import Layer, Words, words
from duallyflat.layout.typeset import LEADING, typeset
from duallyflat.layout.wrapping import balanced
from duallyflat.scenes.engine.diagram_scene import DiagramScene
from duallyflat.scenes.engine.film import Film
from duallyflat.scenes.engine.page import WIDE, Page
from duallyflat.scenes.engine.timeline import Shot
from duallyflat.scenes.moves import beat

_SECONDS = 4
_TITLE_SIZE = 104
# From the middle of the page: the title's last baseline, the message's top, and the byline's first baseline,
# unless a long message pushes it down.
_TITLE, _MESSAGE, _BYLINE = 60, -20, -250
_BREAKS = (19, 48, 72)  # ems: on a 16:9 page, a title takes another line for each that it exceeds
_MESSAGE_LINE, _MOST_MESSAGE_LINES = 27, 7  # ems, and lines on a 16:9 page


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
        shown = {"title": self._heading()}
        if self.message:
            shown["message"] = self._subtitle()
        lowest = min(each.box.bottom for each in shown.values())
        baseline = min(self.page.whole.centre[1] + _BYLINE, lowest - LEADING * style.label)
        if self.author:
            shown["author"] = self._line("author", self.author, baseline, "ink")
            baseline -= (1.4 + LEADING * shown["author"].text.count("\n")) * style.label
        if self.date:
            shown["date"] = self._line("date", self.date, baseline, "muted")
        return [Layer(name, each) for name, each in shown.items()]

    def _heading(self) -> Words:
        page, style, (x, y) = self.page, self.style, self.page.whole.centre
        width = typeset(self.title, style.face).width
        count = 1 + sum(width > each for each in _BREAKS)
        if not page.is_wide:  # it keeps its size, if the upper half has room for the lines
            needed = math.ceil(width * _TITLE_SIZE / page.safe.width)
            count = max(count, min(needed, int(0.6 * y / _TITLE_SIZE)))
        lines = balanced(self.title, style.face, count)
        size = page.fitted(lines, _TITLE_SIZE)
        return words(
            lines, (x, y + _TITLE + lines.count("\n") * LEADING * size), style, size, align=(0.5, None)
        )

    def _subtitle(self) -> Words:
        page, style, (x, y) = self.page, self.style, self.page.whole.centre
        line = min(_MESSAGE_LINE, 0.9 * page.safe.width / style.name)
        most = int(_MOST_MESSAGE_LINES * page.whole.height / WIDE.height)
        count = min(math.ceil(typeset(self.message, style.face).width / line), most)
        lines = balanced(self.message, style.face, count) if count > 1 else self.message
        return words(lines, (x, y + _MESSAGE), style, page.fitted(lines, style.name), "muted", align=(0.5, 1))

    def _line(self, key: str, text: str, baseline: float, role: Role) -> Words:
        page, size = self.page, self.style.label
        at, room = (page.whole.centre[0], baseline), page.safe.width
        with blame(key):
            line = words(page.wrapped(text, size), at, self.style, size, role, align=(0.5, None), room=room)
            if (
                line.box.width > room + 1
                or baseline - line.text.count("\n") * LEADING * size < page.safe.bottom
            ):
                raise BadInput("the title card has no room for it; shorten it, or the subtitle")
        return line


class TitleCard(DiagramScene[_Blank]):
    """Its `params` are the lecture's author and date."""

    @classmethod
    def film(cls, params: dict[str, object] | None = None) -> Film:
        shot = Shot(0, 0, 0, _SECONDS, {}, {}, linear=True)
        page = Page(config.frame_size, cls.style())
        card = _Card(_Blank(), cls.title, cls.message or "", [shot], page, [beat("")])
        card.author, card.date = (str(cls.params.get(key, "")) for key in ("author", "date"))
        return card
