"""The words above and below a frame's picture: the title and the caption."""

from collections.abc import Iterator
from functools import partial

from duallyflat.layout.shapes import Layer
from duallyflat.scenes.engine.page import Page
from duallyflat.scenes.engine.pictures import Pictures
from duallyflat.scenes.engine.timeline import Shot
from duallyflat.scenes.moves import State, visible


class Lettering:
    def __init__(self, title: str, message: str, page: Page, pictures: Pictures) -> None:
        self._title, self._message, self._page, self._pictures = title, message, page, pictures

    def recipe(self, shot: Shot) -> object:
        """What a shot's words depend on, besides its state."""
        shown = [key for key, value in shot.before.items() if value or key in shot.changes]
        return self._title * (("title", "title") in shown), self._message * (("title", "message") in shown)

    def layers(self, state: State) -> Iterator[Layer]:
        quote, page = partial(self._pictures.quote, state=state), self._page
        if opacity := state.get(("title", "title")):
            yield Layer("title", page.title(self._title), opacity)
        if self._message and (opacity := state.get(("title", "message"))):
            yield Layer("message", page.message(self._message, self._title), opacity)
        for text, opacity in visible(state, "caption"):
            yield Layer("caption", page.caption(quote(text)), opacity)
