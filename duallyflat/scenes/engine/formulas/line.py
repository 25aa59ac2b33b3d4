"""Which formula a frame shows, and where."""

from functools import cache

from duallyflat.layout.shapes import Layer, Words
from duallyflat.layout.style import Style
from duallyflat.layout.typeset import typeset
from duallyflat.scenes.engine import page
from duallyflat.scenes.engine.pictures import Pictures
from duallyflat.scenes.engine.timeline import Shot
from duallyflat.scenes.moves import State, visible


class FormulaLine:
    def __init__(self, shots: list[Shot], style: Style, pictures: Pictures) -> None:
        self._shots, self._style, self._pictures = shots, style, pictures
        self._forms: dict[str, dict[str, None]] = {}  # each formula's texts as its numbers change
        self._width = cache(self._widest_form)
        self._old = cache(self._old_words)

    def note(self, shot: Shot, state: State) -> None:
        """Hears of each keyframe of the film, before any frame is composed."""
        for text, _ in visible(state, "formula"):
            if _coming(shot) in ("", text):
                self._forms.setdefault(text, {})[self._pictures.quote(text, state)] = None

    def recipe(self, index: int) -> object:
        """What a shot's formulas depend on, besides its state."""
        shot = self._shots[index]
        shown = dict.fromkeys(
            text for state in (shot.before, shot.changes) for text, _ in visible(state, "formula")
        )
        old = self._old(index) if _coming(shot) else None
        return [self._forms[text] for text in shown], old and old.text

    def over(self, picture: list[Layer], index: int, state: State) -> list[Layer]:
        """The picture's layers, and then the formula's."""
        text = _coming(self._shots[index])
        if not text or (progress := state["formula", text]) == 1:
            shown = visible(state, "formula")
            return [
                *picture,
                *(Layer("formula", self._words(text, state), opacity) for text, opacity in shown),
            ]
        old, new = self._old(index), self._words(text, state)
        if old and progress < 0.5:
            return [*picture, Layer("formula", old, 1 - 2 * progress)]
        return [*picture, Layer("formula", new, 2 * progress - 1 if old else min(1, 3 * progress))]

    def _words(self, text: str, state: State) -> Words:
        return page.formula(self._pictures.quote(text, state), self._width(text), self._style)

    def _old_words(self, index: int) -> Words | None:
        """The formula that a shot changes keeps its last numbers, since the pose may have jumped."""
        shown = visible(self._shots[index].before, "formula")
        return self._words(shown[0][0], self._shots[index - 1].state(1)) if shown else None

    def _widest_form(self, text: str) -> float:
        return max(typeset(form, self._style.face).width for form in self._forms[text])


def _coming(shot: Shot) -> str:
    """The formula that a shot brings in, if any."""
    return next((text for text, _ in visible(shot.changes, "formula")), "")
