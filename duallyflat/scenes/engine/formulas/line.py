"""Which formula a frame shows, and where."""

from functools import cache, lru_cache, partial

from duallyflat.layout.shapes import Layer, Words
from duallyflat.scenes.engine.formulas.change import Change
from duallyflat.scenes.engine.formulas.flights import Sources, origins, sources
from duallyflat.scenes.engine.formulas.terms import SetTerm, set_terms
from duallyflat.scenes.engine.page import Page
from duallyflat.scenes.engine.pictures import Pictures
from duallyflat.scenes.engine.timeline import Shot
from duallyflat.scenes.moves import State, visible


class FormulaLine:
    def __init__(self, shots: list[Shot], page: Page, pictures: Pictures) -> None:
        self._shots, self._page, self._pictures = shots, page, pictures
        self._lines: dict[str, str] = {}  # each formula with its line breaks
        self._forms: dict[str, dict[str, None]] = {}  # each formula's texts as its numbers change
        self._form = cache(lambda text: page.formula_form(self._forms[text]))
        self._change = lru_cache(1)(self._planned)

    def note(self, shot: Shot, state: State) -> None:
        """Hears of each keyframe of the film, before any frame is composed."""
        for text, _ in visible(state, "formula"):
            if _coming(shot) in ("", text):
                quote = partial(self._pictures.quote, state=state)
                if text not in self._lines:
                    self._lines[text] = self._page.formula_lines(text, quote)
                self._forms.setdefault(text, {})[quote(self._lines[text])] = None

    def recipe(self, index: int) -> object:
        """What a shot's formulas depend on, besides its state."""
        shot = self._shots[index]
        shown = [text for state in (shot.before, shot.changes) for text, _ in visible(state, "formula")]
        old = [self._pictures.quote(*each) for each in self._old(index)]
        return [self._forms[text] for text in shown], old, _coming(shot) and self._last(index)

    def over(self, picture: list[Layer], index: int, state: State) -> list[Layer]:
        """The picture's layers, and then the formula's."""
        text = _coming(self._shots[index])
        if not text or (progress := state["formula", text]) == 1:
            shown = [(self._words(text, state), opacity) for text, opacity in visible(state, "formula")]
            return [*picture, *(Layer("formula", *each) for each in shown)]
        return self._change(index, sources(picture)).over(picture, progress)

    def _words(self, text: str, state: State) -> Words:
        return self._page.formula(self._pictures.quote(self._lines[text], state), self._form(text))

    def _terms(self, text: str, state: State) -> list[SetTerm]:
        quote = partial(self._pictures.quote, state=state)
        return set_terms(text, self._words(text, state), self._page.style.face, quote)

    def _planned(self, index: int, marks: Sources) -> Change:
        shot = self._shots[index]
        old = [term for each in self._old(index) for term in self._terms(*each)]
        new = self._terms(_coming(shot), shot.state(1))
        return Change(old, new, origins(new, self._last(index), marks, self._page.style.face))

    def _old(self, index: int) -> list[tuple[str, State]]:
        """The formula that a shot changes, and the state that it last had, since the pose may have jumped."""
        shot = self._shots[index]
        shown = visible(shot.before, "formula") if _coming(shot) else []
        return [(text, self._shots[index - 1].state(1) if index else shot.before) for text, _ in shown]

    def _last(self, index: int) -> str:
        """The formula before that of a shot, even if it has left."""
        states = (shot.state(1) for shot in reversed(self._shots[:index]))
        return next((text for state in states for text, _ in visible(state, "formula")), "")


def _coming(shot: Shot) -> str:
    """The formula that a shot brings in, if any."""
    return next((text for text, _ in visible(shot.changes, "formula")), "")
