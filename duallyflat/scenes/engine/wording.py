"""All the text of a topic's own beats, and the same beats in an author's notation and language."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from functools import partial

from duallyflat.diagrams.core.edits import Edits
from duallyflat.diagrams.core.notation.substitution import Notation, notated
from duallyflat.diagrams.core.topic import Topic
from duallyflat.diagrams.editing.wording import Change, panel_texts
from duallyflat.scenes.engine.telling import Extras, OwnBeat
from duallyflat.scenes.moves import Beat, State, of_kinds


def notated_beat(beat: Beat, notation: Notation) -> Beat:
    change = partial(notated, notation=notation)
    return _reworded(beat, change, change) if notation else beat


def translated_beat(beat: Beat, edits: Edits, written: Collection[str], final: Collection[str]) -> Beat:
    """A script has a line of its own for a caption that was `written`, and so need not have its phrases."""

    def formula(text: str) -> str:
        return text if text in final else edits.translated(text)

    def words(text: str) -> str:
        is_needed = text == beat.caption and text not in written
        return text if text in final else edits.translated(text, is_needed=is_needed)

    return _reworded(beat, words, formula)


def _reworded(beat: Beat, words: Change, formula: Change) -> Beat:
    def changed(state: State) -> State:
        return {
            (kind, formula(name) if kind == "formula" else name): value
            for (kind, name), value in state.items()
        }

    moves = (replace(move, targets=changed(move.targets), starts=changed(move.starts)) for move in beat.moves)
    return beat._replace(
        caption=words(beat.caption), moves=(*moves,), speech=beat.speech and words(beat.speech)
    )


def beat_texts(beat: Beat) -> Iterator[str]:
    yield from (beat.caption, beat.speech or "")
    yield from (text for move in beat.moves for _, text in of_kinds(move.targets, "formula"))


def notated_extras(extras: Extras, notation: Notation) -> Extras:
    changed = partial(notated, notation=notation)
    beats = [beat.reworded(changed) for beat in extras.beats]
    return extras._replace(statements=[*map(changed, extras.statements)], beats=beats)


def script_texts(topic: Topic, beats: Iterable[OwnBeat], extras: Extras) -> Iterator[str]:
    """The words of each beat, and those of the panels that it ends on."""
    yield from extras.statements
    yield from (text for beat in extras.beats for text in beat.words if text)
    for own in beats:
        yield from beat_texts(own.beat)
        diagram = topic.diagram(**{name: value for (_, name), value in of_kinds(own.end, "pose").items()})
        for (_, key), is_shown in of_kinds(own.end, "panel").items():
            yield from panel_texts(diagram.panels[key]) if is_shown else ()
