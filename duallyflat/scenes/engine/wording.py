"""All the text of a topic's own beats, and the same beats in an author's notation."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial

from duallyflat.diagrams.core.notation.substitution import Notation, notated
from duallyflat.diagrams.core.topic import Topic
from duallyflat.diagrams.editing.wording import panel_texts
from duallyflat.scenes.engine.telling import Extras, OwnBeat
from duallyflat.scenes.moves import Beat, State, of_kinds


def notated_beat(beat: Beat, notation: Notation) -> Beat:
    def changed(state: State) -> State:
        return {
            (kind, notated(name, notation) if kind == "formula" else name): value
            for (kind, name), value in state.items()
        }

    if not notation:
        return beat
    moves = (replace(move, targets=changed(move.targets), starts=changed(move.starts)) for move in beat.moves)
    return Beat(notated(beat.caption, notation), (*moves,), beat.speech and notated(beat.speech, notation))


def notated_extras(extras: Extras, notation: Notation) -> Extras:
    changed = partial(notated, notation=notation)
    beats = [beat.reworded(changed) for beat in extras.beats]
    return extras._replace(statements=[*map(changed, extras.statements)], beats=beats)


def script_texts(topic: Topic, beats: Iterable[OwnBeat], extras: Extras) -> Iterator[str]:
    """The words of each beat, and those of the panels that it ends on."""
    yield from extras.statements
    yield from (text for beat in extras.beats for text in beat.words if text)
    for own in beats:
        caption, moves, speech = own.beat
        yield from (caption, speech or "")
        yield from (text for move in moves for _, text in of_kinds(move.targets, "formula"))
        diagram = topic.diagram(**{name: value for (_, name), value in of_kinds(own.end, "pose").items()})
        for (_, key), is_shown in of_kinds(own.end, "panel").items():
            yield from panel_texts(diagram.panels[key]) if is_shown else ()
