"""The words of a frame that stand outside its panels: the title, the caption and the formula."""

from collections.abc import Iterator
from functools import cache, partial

from duallyflat.layout.shapes import Layer
from duallyflat.layout.style import Style
from duallyflat.layout.typeset import typeset
from duallyflat.scenes.engine import page
from duallyflat.scenes.engine.pictures import Pictures
from duallyflat.scenes.engine.timeline import Shot
from duallyflat.scenes.moves import State, visible


class Lettering:
    def __init__(self, title: str, message: str, style: Style, pictures: Pictures) -> None:
        self._title, self._message, self._style, self._pictures = title, message, style, pictures
        self._forms: dict[str, dict[str, None]] = {}  # each formula's texts as its numbers change
        self._width = cache(self._widest_form)

    def note(self, state: State) -> None:
        """Hears of each keyframe of the film, before any frame is composed."""
        for text, _ in visible(state, "formula"):
            self._forms.setdefault(text, {})[self._pictures.quote(text, state)] = None

    def recipe(self, shot: Shot) -> object:
        """What a shot's words depend on, besides its state."""
        shown = [key for key, value in shot.before.items() if value or key in shot.changes]
        forms = [self._forms[text] for kind, text in shown if kind == "formula"]
        titled = any(kind == "title" for kind, _ in shown)
        return self._title * titled, self._message * (("title", "opening") in shown), forms

    def layers(self, state: State) -> Iterator[Layer]:
        quote, style = partial(self._pictures.quote, state=state), self._style
        for when, opacity in visible(state, "title"):
            yield Layer("title", page.title(self._title, style, opening=when == "opening"), opacity)
            if self._message and when == "opening":
                yield Layer("message", page.message(self._message, style), opacity)
        for text, opacity in visible(state, "caption"):
            yield Layer("caption", page.caption(quote(text), style), opacity)
        for text, opacity in visible(state, "formula"):
            yield Layer("formula", page.formula(quote(text), self._width(text), style), opacity)

    def _widest_form(self, text: str) -> float:
        return max(typeset(form, self._style.face).width for form in self._forms[text])
