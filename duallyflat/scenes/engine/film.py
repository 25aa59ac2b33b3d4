"""Composes each frame of a scene as layers on its page."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache, partial

import numpy as np

from duallyflat.diagrams.core.diagram import Diagram
from duallyflat.diagrams.core.marks import Mark
from duallyflat.diagrams.core.topic import Topic
from duallyflat.errors import blame
from duallyflat.layout.labels import LEFT_OUT, Slots, Survey, Surveyor, choose_slots, is_struck, label_layers
from duallyflat.layout.panels import PendingLabel, PlacedPanel, place_panel
from duallyflat.layout.plain import spoken, unicode
from duallyflat.layout.shapes import Box, Layer
from duallyflat.layout.style import Style
from duallyflat.layout.typeset import typeset
from duallyflat.scenes.engine import attention
from duallyflat.scenes.engine.formulas.line import FormulaLine
from duallyflat.scenes.engine.lettering import Lettering
from duallyflat.scenes.engine.morphs import Morph, Sheet, Sheets
from duallyflat.scenes.engine.page import Page
from duallyflat.scenes.engine.pictures import SCRIPT_BEAT, Pictures
from duallyflat.scenes.engine.placing import Placing
from duallyflat.scenes.engine.timeline import Shot, mark_value
from duallyflat.scenes.engine.trails import Trails
from duallyflat.scenes.moves import DIMMED, PASSING, Beat, State, of_kinds, visible


class Film:
    """A topic, its script laid out in time, and a page: all that is needed to compose any frame."""

    def __init__(
        self,
        topic: Topic,
        title: str,
        message: str,
        shots: list[Shot],
        page: Page,
        script: Sequence[Beat],
        pictures: Pictures | None = None,
    ) -> None:
        self.page, self.style, self.script = page, page.style, script
        self.topic, self.title, self.message, self.shots = topic, title, message, shots
        self.beats = shots[-1].beat + 1
        self._first_keyframes = np.cumsum([0, *(shot.keyframes + 1 for shot in shots)])
        self._last_placed: tuple[object, dict[str, PlacedPanel]] = None, {}
        self._pictures = pictures or Pictures(topic)
        self._lettering = Lettering(title, message, page, self._pictures)
        self._formula = FormulaLine(shots, page, self._pictures)
        self._placing, self._surveyor = Placing(page, shots, self._pictures), Surveyor(self.style)
        self._morph, self._trails = lru_cache(2)(self._new_morph), Trails(self._pictures, self.style)

    def moment(self, seconds: float) -> tuple[int, float]:
        """The shot that is playing at a time, and its progress."""
        index = max(0, int(np.searchsorted([shot.start for shot in self.shots], seconds)) - 1)
        shot = self.shots[index]
        return index, min(1.0, (seconds - shot.start) / shot.seconds)

    def beat_times(self) -> list[tuple[float, float]]:
        """When each beat starts and ends."""
        beats = map(self._shots_of, range(self.beats))
        return [(shots[0].start, shots[-1].start + shots[-1].seconds) for shots in beats]

    def captioned(self, beat: int) -> float:
        """When a beat's caption has come in, or else when the beat starts."""
        shots = self._shots_of(beat)
        entering = (s for s in shots if any(kind == "caption" and to for (kind, _), to in s.changes.items()))
        return next((shot.start + shot.seconds for shot in entering), shots[0].start)

    def layers(self, index: int, progress: float) -> list[Layer]:
        """Everything on screen at a moment of a shot, in painting order."""
        shot = self.shots[index]
        state = shot.state(progress)
        if shot.origin is not None and progress < 1:
            marks = self._morph(index).layers(progress)
        else:
            steps = min(int(progress * shot.keyframes), shot.keyframes - 1)
            sheets = self._sheets(
                state, self._first_keyframes[index] + steps, progress * shot.keyframes - steps
            )
            marks = [
                Layer(f"{key}.{name}", shape, opacity)
                for key, sheet in sheets.items()
                for name, shape, opacity in sheet.layers
            ]
            if shot.trails:
                marks += self._trails.layers(shot, progress, self.panels(state, self.diagram(state)))
        words = list(self._lettering.layers(state))
        layers = self._formula.over([*words, *marks], index, state)
        layers += attention.glows(state, marks, words, self.style)
        return sorted((layer for layer in layers if layer.opacity > 0), key=lambda layer: layer.shape.depth)

    def _sheets(self, state: State, keyframe: int, share: float) -> Sheets:
        """The panels at a `share` of the way from a keyframe to the next."""
        before, after, sheets = self.slots[keyframe], self.slots[keyframe + 1], {}
        for key, placed in self.panels(state, self.diagram(state)).items():
            frame = [
                Layer("titles" if shape is placed.decorations.title else "axes", shape, placed.panel.presence)
                for shape in placed.decorations.shapes
            ]
            own = [*attention.sketches(state, placed, self.style), *placed.layers]
            for name, label in placed.labels.items():
                text = _label(name, label, before.get((key, name)), after.get((key, name)), share, self.style)
                own += [] if label.is_optional and is_struck(text, frame + own) else text
            if state.get(DIMMED):
                own = [Layer(name, shape, o * attention.in_focus(state, key, name)) for name, shape, o in own]
            shown = state["panel", key]
            layers = [Layer(name, shape, opacity * shown) for name, shape, opacity in frame + own if opacity]
            sheets[key] = Sheet(placed.view.box, layers)
        return sheets

    def _new_morph(self, index: int) -> Morph:
        shot, first = self.shots[index], self._first_keyframes[index]
        old, new = (self._sheets(state, first, end) for end, state in enumerate(shot.key_states()))
        return Morph(old, new, dict(shot.becoming))

    def ending(self, beat: int) -> list[Layer]:
        """The layers that a beat ends on."""
        return self.layers(*self.moment(self.beat_times()[beat][1]))

    def check_words(self) -> None:
        """Typesets the title, the message and each beat's words, to find any fault before rendering."""
        self.page.message(self.message or " ", self.title)
        for index in range(len(self.script)):
            with blame(f"beat {index + 1}"):
                self.page.caption(self.caption(index) or " ")
                for text in self.formulas(index):
                    typeset(text, self.style.face)
                self.speech(index)

    def caption(self, beat: int) -> str:
        """A beat's caption, with any readouts as they are at the beat's end."""
        return self._quoted(self.script[beat].caption, self._shots_of(beat)[-1])

    def speech(self, beat: int) -> str:
        """What a narrator says in a beat."""
        if self.script[beat].speech is None:
            return unicode(self.caption(beat))
        return spoken(self.notes(beat), self.topic.edits.language)

    def notes(self, beat: int) -> str:
        """The beat's own speech as it is written, in our markup."""
        speech = self.script[beat].speech
        return self._quoted(speech, self._shots_of(beat)[-1]) if speech else ""

    def formulas(self, beat: int) -> list[str]:
        """The formulas that a beat shows, each with the last values of its readouts."""
        return [*self._formulas(beat).values()]

    def printed_formulas(self, beat: int) -> list[str]:
        """Without one that only stays on from the beat before, until this beat's own replaces it."""
        own, earlier = self._formulas(beat), self._formulas(beat - 1) if beat else {}
        is_held = len(own) > 1 and [*own][:1] == [*earlier][-1:]
        return [*own.values()][is_held:]

    def _formulas(self, beat: int) -> dict[str, str]:
        shots = (shot for shot in self._shots_of(beat) if shot.seconds)
        last = {text: shot for shot in shots for text, _ in visible(shot.state(1), "formula")}
        own = {key for move in self.script[beat].moves for key in move.targets}  # one may wait from before
        return {text: self._quoted(text, shot) for text, shot in last.items() if ("formula", text) in own}

    def _quoted(self, text: str, shot: Shot) -> str:
        return self._pictures.quote(text, shot.state(1))

    def _shots_of(self, beat: int) -> list[Shot]:
        return [shot for shot in self.shots if shot.beat == beat]

    def recipe(self, index: int) -> object:
        """All that a shot's frames depend on, apart from the topic, the look and the code."""
        shot = self.shots[index]
        slots = self.slots[self._first_keyframes[index] : self._first_keyframes[index + 1]]
        # Words that have left the screen stay in the state, at 0.
        before, origin = (
            {key: value for key, value in state.items() if value or key[0] not in PASSING}
            for state in (shot.before, shot.origin or {})
        )
        cells = [self._placing.cells(state, self._room(state)) for state in (shot.before, shot.origin or {})]
        # While parameters move, the script has more to say than the shot holds.
        moved = [self._pictures.derived(state) for state in shot.key_states() if SCRIPT_BEAT in state]
        derived = [of_kinds(state, "pose", "opacity", "drawn") for state in moved]
        words = self._lettering.recipe(shot), self._formula.recipe(index)
        return (
            words,
            before,
            shot.changes,
            shot.linear,
            slots,
            derived,
            origin,
            cells,
            shot.becoming,
            shot.trails,
        )

    def panels(self, state: State, diagram: Diagram) -> dict[str, PlacedPanel]:
        wordless = [*_wordless(state).items()]
        if wordless != self._last_placed[0]:
            plots = self._placing.plots(state, self._room(state), diagram.panels)
            diagram = replace(diagram, panels={key: panel for key, (panel, _) in plots.items()})
            reveal = partial(_reveal, self._pictures.derived(state))
            placed = {
                key: place_panel(diagram, key, plot, self.style, reveal) for key, (_, plot) in plots.items()
            }
            self._last_placed = wordless, placed
        return self._last_placed[1]

    def _room(self, state: State) -> Box:
        message = self.message if state.get(("room", "message")) else ""
        return self.page.panels(self.title if state.get(("room", "title")) else None, message)

    def diagram(self, state: State) -> Diagram:
        return self._pictures.diagram(state)

    @cached_property
    def slots(self) -> list[Slots]:
        """Labels are placed for the whole scene at once, so each can keep clear of what is coming."""
        states = (state for shot in self.shots for state in self.visit(shot, shot.key_states()))
        return choose_slots([*map(self.survey, states)], self.style)

    def visit(self, shot: Shot, states: Iterable[State]) -> Iterator[State]:
        """Each keyframe is visited, in order, before any frame is composed.

        That sizes the formulas, and a Plot keeps the levels and scales that it first chooses.
        """
        for state in states:
            self.diagram(state)
            self._formula.note(shot, state)
            yield state

    def survey(self, state: State) -> Survey:
        return self._surveyor.survey(self.panels(state, self.diagram(state)))

    def survey_recipe(self, state: State) -> object:
        """All that a survey depends on, apart from the topic, the look and the code."""
        return _wordless(self._pictures.derived(state)), self._placing.cells(state, self._room(state))


def _wordless(state: State) -> State:
    return {key: value for key, value in state.items() if key[0] not in PASSING}


def _reveal(state: State, name: str, mark: Mark) -> tuple[float, float]:
    return mark_value(state, "drawn", name), mark_value(state, "opacity", name, backdrop=mark.backdrop)


def _label(
    name: str, label: PendingLabel, before: int | None, after: int | None, share: float, style: Style
) -> list[Layer]:
    """A label that must change slots fades out of one and into the other, and so never crosses a curve."""
    if before is None or after is None or before == after:
        slot = next((slot for slot in (before, after) if slot is not None), LEFT_OUT)
        return label_layers(name, label, slot, style)
    return label_layers(name, label, before if share < 0.5 else after, style, abs(1 - 2 * share))
