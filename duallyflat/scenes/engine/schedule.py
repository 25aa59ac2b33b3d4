"""Lays a script out in time, with the title, the captions and the rests that every scene has."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from duallyflat.diagrams.core.markup import tokens
from duallyflat.layout.plain import unicode
from duallyflat.scenes.engine.timeline import Shot, after, posed, resolved
from duallyflat.scenes.moves import (
    MORPHED,
    PASSING,
    Beat,
    Kind,
    Move,
    State,
    hold,
    morph,
    of_kinds,
    replacing,
    visible,
)

TITLE: State = {("title", "title"): 1, ("room", "title"): 1}
MESSAGE: State = {("title", "message"): 1, ("room", "message"): 1}

_WORDS_PER_SECOND, _LETTERS_PER_SECOND = 3, 19
_REST, _LAST_REST = 1.2, 3.0  # seconds at the end of a beat, half of which pulses may take
_TITLE_READING, _TITLE_FADE, _REFRAME, _PULSE = 2.0, 0.35, 0.9, 0.8  # seconds
_FACTS: tuple[Kind, ...] = ("pose", "parameter")  # what readouts follow from
_MOST_PULSES = 3
_UNCOLOURED = ("ink", "muted", "grid", "background")


def schedule(beats: Sequence[Beat], pose: dict[str, float]) -> list[Shot]:
    """The title shares the screen with the first beat, and comes back so that the last frame is a poster."""
    clock = _Clock(TITLE | MESSAGE | posed(pose))
    for index, (caption, moves, _) in enumerate(beats):
        clock.beat, is_first, is_last = index, index == 0, index == len(beats) - 1
        early, late = _split(_prefilled(moves, clock.state), is_first)
        leave, enter = replacing("caption", caption)
        leaving: tuple[Kind, ...] = (
            () if _formula_stays(clock.state, [*early, enter, *late]) else ("formula",)
        )
        clock.play([replace(leave, replaces=("caption", "focus", *leaving)), *early])
        if is_last:
            clock.play(morph(Move(0, of_kinds(TITLE, "room")), seconds=_REFRAME))
            enter = replace(enter, targets=enter.targets | of_kinds(TITLE, "title"))
        clock.play([enter])
        captioned = clock.now
        clock.play(late)
        moved = clock.now
        clock.play(_pulses(caption))
        reading = max(len(caption.split()) / _WORDS_PER_SECOND, len(unicode(caption)) / _LETTERS_PER_SECOND)
        read = captioned + reading + _TITLE_READING * is_first
        rest = _LAST_REST if is_last else _REST
        if is_first:
            gone = dict.fromkeys(MESSAGE if is_last else TITLE | MESSAGE, 0.0)
            clock.play([hold(max(read - clock.now, 0)), Move(_TITLE_FADE, of_kinds(gone, "title"))])
            clock.play(morph(Move(0, gone), seconds=_REFRAME))
        clock.play([hold(max(rest / 2, max(read, moved + rest) - clock.now))])
    return clock.shots


class _Clock:
    def __init__(self, state: State) -> None:
        self.state, self.beat, self.now = state, 0, 0.0
        self.shots: list[Shot] = []
        self._seen: State = {}  # in the last frame so far

    def play(self, moves: Iterable[Move]) -> None:
        for move in moves:
            before, changes = resolved(move, self.state)
            self.state = before | changes
            if move.morphs:
                if not self._seen or _picture(self._seen) == _picture(before):
                    continue
                before, changes = before | {MORPHED: 0}, {MORPHED: 1}
            # A move that finds nothing to change takes no time, unless it is a hold.
            if move.sentence or (move.seconds and (changes or not move.targets)):
                self._add(move, before, changes)

    def _add(self, move: Move, before: State, changes: State) -> None:
        last = self.shots[-1] if self.shots else None
        offset = last.offset + last.seconds if last and last.beat == self.beat else 0
        shot = Shot(self.beat, self.now, offset, move.seconds, before, changes, move.linear, move.sentence)
        origin = self._seen if move.morphs else None
        self.shots.append(replace(shot, origin=origin, becoming=move.becoming, trails=move.trails))
        self.now += move.seconds
        self._seen = self.state if move.seconds else self._seen


def _picture(state: State) -> State:
    return {key: value for key, value in state.items() if key[0] not in PASSING}


def _prefilled(moves: Sequence[Move], state: State) -> list[Move]:
    """A panel never comes in empty. It has the marks that are shown next, or a sketch of those drawn next."""
    found, shown = list(moves), {*visible(state, "panel")}
    for move in moves:
        state = after(state, [move])
        if move.resets:
            shown = set()
        elif move.morphs:
            before, shown = shown, {*visible(state, "panel")}
            if shown - before:
                index = next(index for index, each in enumerate(found) if each is move)
                found[index:] = _with_reveal(move, found[index + 1 :])
    return found


def _with_reveal(entrance: Move, rest: list[Move]) -> list[Move]:
    pictorial = [index for index, move in enumerate(rest) if not of_kinds(move.targets, *PASSING)]
    place = next((index for index in pictorial if rest[index].seconds), None)
    if place is None or not visible(opacities := rest[place].starts | rest[place].targets, "opacity"):
        return [entrance, *rest]
    reveal = rest[place]
    if of_kinds(reveal.targets, "drawn") or any(move.sentence for move in rest[:place]):
        sketch: State = {
            ("sketch", name): value for (_, name), value in of_kinds(opacities, "opacity").items()
        }
        inked = replace(reveal, targets=reveal.targets | dict.fromkeys(sketch, 0))
        return [Move(0, sketch, early=entrance.early), entrance, *rest[:place], inked, *rest[place + 1 :]]
    taken = pictorial[: pictorial.index(place) + 1]
    at_once = [replace(rest[index], seconds=0, early=entrance.early) for index in taken]
    return [*at_once, entrance, *(move for index, move in enumerate(rest) if index not in taken)]


def _split(moves: Sequence[Move], is_first: bool) -> tuple[list[Move], list[Move]]:
    """The moves before the caption, and those after it. The first frame has the first arrangement already."""
    early, late = ([move for move in moves if move.early == is_early] for is_early in (True, False))
    if is_first:
        arranged = next((index + 1 for index, move in enumerate(late) if move.morphs), 0)
        count = 0 if any(move.morphs for move in early) else arranged
        early, late = [replace(move, seconds=0) for move in (*early, *late[:count])], late[count:]
    return early, late


def _formula_stays(state: State, moves: Iterable[Move]) -> bool:
    """Whether the formula on screen is true until these moves bring another, and so can wait to become it.

    It is known to be true only at its own pose and parameters, and it may speak of any of its panels.
    If it comes again, it is true of the panels and the pose that it then has, too.
    """
    first, seen = state, list[State]()
    for move in moves:
        before, changes = resolved(move, state)
        if of_kinds(move.targets, "formula"):
            facts = [of_kinds(each, *_FACTS) for each in (first, *([] if changes else [state]))]
            panels = [key for key, shown in of_kinds(first, "panel").items() if shown and changes]
            holds = all(of_kinds(each, *_FACTS) in facts and all(map(each.get, panels)) for each in seen)
            return holds and not move.replaces
        state = before | changes
        if move.sentence or (move.seconds and (changes or not move.targets)):
            seen += [Shot(0, 0, 0, move.seconds, before, changes, True).state(0.5), state]
    return False


def _pulses(caption: str) -> Iterable[Move]:
    roles = dict.fromkeys(
        role for token in tokens(caption) for role in token.roles if role not in _UNCOLOURED
    )
    for role in [*roles][:_MOST_PULSES]:
        yield from (Move(_PULSE, {("pulse", role): 1}), Move(0, {("pulse", role): 0}))
