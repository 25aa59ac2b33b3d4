"""The words above and below a frame's picture: the title and the caption."""

from collections.abc import Iterator
from functools import partial

from duallyflat.layout.shapes import Layer
from duallyflat.layout.style import Style
from duallyflat.scenes.engine import page
from duallyflat.scenes.engine.pictures import Pictures
from duallyflat.scenes.engine.timeline import Shot
from duallyflat.scenes.moves import State, visible


class Lettering:
    def __init__(self, title: str, message: str, style: Style, pictures: Pictures) -> None:
        self._title, self._message, self._style, self._pictures = title, message, style, pictures

    def recipe(self, shot: Shot) -> object:
        """What a shot's words depend on, besides its state."""
        shown = [key for key, value in shot.before.items() if value or key in shot.changes]
        return self._title * (("title", "title") in shown), self._message * (("title", "message") in shown)

    def layers(self, state: State) -> Iterator[Layer]:
        quote, style = partial(self._pictures.quote, state=state), self._style
        if opacity := state.get(("title", "title")):
            yield Layer("title", page.title(self._title, style, opening=False), opacity)
        if self._message and (opacity := state.get(("title", "message"))):
            yield Layer("message", page.subtitle(self._message, style), opacity)
        for text, opacity in visible(state, "caption"):
            yield Layer("caption", page.caption(quote(text), style), opacity)
