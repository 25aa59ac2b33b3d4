"""Lays a script out in time, so that any frame's state is known without playing up to it."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

from duallyflat.diagrams.core.diagram import groups
from duallyflat.layout.plain import unicode
from duallyflat.scenes.moves import LIMITS, WORDS, Beat, Kind, Move, State, hold, of_kinds, replacing

OPENING: State = {("title", "opening"): 1}
_WORDS_PER_SECOND, _LETTERS_PER_SECOND = 3, 19
_REST, _LAST_REST = 1.2, 3.0  # seconds: the shortest hold at the end of a beat
_KEYFRAME_SECONDS = 0.15
_FACTS: tuple[Kind, ...] = ("pose", "parameter")  # what readouts follow from
_MOVING = ("pose", "left", "right", "room", "parameter", "held", *LIMITS)


@dataclass(frozen=True)
class Shot:
    """A move with its place in time. Labels are placed at `keyframes` even steps through it."""

    beat: int
    start: float
    offset: float  # from the start of its beat
    seconds: float
    before: State
    changes: State
    linear: bool
    sentence: int = 0  # that it waits for, and so it takes no time in a silent film
    scripted: float | None = None  # its seconds before it was retimed, which leaves its keyframes alone

    def frames(self, fps: float) -> int:
        """Counted from the start of its beat, so rounding does not add up and other beats do not matter."""
        return round((self.offset + self.seconds) * fps) - round(self.offset * fps)

    def state(self, progress: float) -> State:
        if progress >= 1:
            return self.before | self.changes
        share = progress if self.linear else (1 - math.cos(math.pi * progress)) / 2
        return self.before | {
            key: (1 - share) * self.before[key] + share * end for key, end in self.changes.items()
        }

    @property
    def keyframes(self) -> int:
        moving = any(kind in _MOVING for kind, _ in self.changes)
        return max(1, math.ceil((self.scripted or self.seconds) / _KEYFRAME_SECONDS)) if moving else 1

    def key_states(self) -> list[State]:
        return [self.state(step / self.keyframes) for step in range(self.keyframes + 1)]


class Take(NamedTuple):
    """Some of the `total` frames of a shot."""

    shot: int
    frames: range
    total: int

    def progress(self, frame: int) -> float:
        """The shot's last frame shows its end."""
        return (frame + 1) / self.total


def takes(shots: list[Shot], fps: float, beat: int, first: int = 0, stop: float = math.inf) -> list[Take]:
    """The takes that make up a beat, or its frames from `first` until `stop`."""
    found, start = [], 0
    for index, shot in enumerate(shots):
        total = shot.frames(fps) * (shot.beat == beat)
        if frames := range(max(first - start, 0), int(min(stop - start, total))):
            found.append(Take(index, frames, total))
        start += total
    return found


def mark_value(state: State, kind: Kind, name: str, *, backdrop: bool = False) -> float:
    """A mark's own value, or else its group's. Marks start fully drawn, and hidden unless backdrop."""
    for group in groups(name):
        if (kind, group) in state:
            return state[kind, group]
    return float(kind == "drawn" or backdrop)


def posed(pose: dict[str, float]) -> State:
    return {("pose", name): value for name, value in pose.items()}


def schedule(beats: list[Beat], pose: dict[str, float]) -> list[Shot]:
    state: State = OPENING | posed(pose)
    shots: list[Shot] = []
    now = 0.0

    def play(index: int, moves: Iterable[Move]) -> None:
        nonlocal state, now
        for move in moves:
            before, changes = _resolved(move, state)
            state = before | changes
            # A move that finds nothing to change takes no time, unless it is a hold.
            if move.sentence or (move.seconds and (changes or not move.targets)):
                offset = shots[-1].offset + shots[-1].seconds if shots and shots[-1].beat == index else 0
                shots.append(
                    Shot(index, now, offset, move.seconds, before, changes, move.linear, move.sentence)
                )
                now += move.seconds

    play(0, [hold(2.8), Move(0.4, {("title", "opening"): 0})])
    for index, (caption, moves, _) in enumerate(beats):
        leave, enter = replacing("caption", caption)
        stays = _formula_stays(state, sorted(moves, key=lambda move: not move.early))
        play(index, [leave if stays else replace(leave, replaces=("caption", "formula"))])
        play(index, (move for move in moves if move.early))
        if last := index == len(beats) - 1:  # the title comes back, so that the last frame is a poster
            play(index, [Move(0.5 * bool(index), {("room", "title"): 1})])
            enter = replace(enter, targets=enter.targets | {("title", "closing"): 1})
        play(index, [enter])
        shown = len(shots)
        play(index, (move for move in moves if not move.early))
        reading = max(len(caption.split()) / _WORDS_PER_SECOND, len(unicode(caption)) / _LETTERS_PER_SECOND)
        unread = reading - sum(shot.seconds for shot in shots[shown:])
        play(index, [hold(max(_LAST_REST if last else _REST, unread))])
    return shots


def after(state: State, moves: Iterable[Move]) -> State:
    """The picture that some moves leave."""
    for move in moves:
        before, changes = _resolved(move, state)
        state = before | changes
    return {key: value for key, value in state.items() if key[0] not in WORDS}


def key_states(move: Move, state: State) -> list[State]:
    """The states at the keyframes of a move."""
    return Shot(0, 0, 0, move.seconds, *_resolved(move, state), move.linear).key_states()


def _formula_stays(state: State, moves: Iterable[Move]) -> bool:
    """Whether the formula on screen is true until these moves bring another, and so can wait to become it.

    It is known to be true only at its own pose and parameters, and it may speak of any of its panels.
    If it comes again, it is true of the panels and the pose that it then has, too.
    """
    first, seen = state, list[State]()
    for move in moves:
        before, changes = _resolved(move, state)
        if of_kinds(move.targets, "formula"):
            facts = [of_kinds(each, *_FACTS) for each in (first, *([] if changes else [state]))]
            panels = [key for key, shown in of_kinds(first, "panel").items() if shown and changes]
            holds = all(of_kinds(each, *_FACTS) in facts and all(map(each.get, panels)) for each in seen)
            return holds and not move.replaces
        state = before | changes
        if move.seconds and (changes or not move.targets):
            seen += [Shot(0, 0, 0, move.seconds, before, changes, True).state(0.5), state]
    return False


def _resolved(move: Move, state: State) -> tuple[State, State]:
    """The state as the move starts, and the values that it then changes."""
    state = of_kinds(state, *WORDS) if move.resets else state
    before = state | _with_members(move.starts, state)
    targets = _with_members(move.targets, before)
    if move.replaces:
        targets = {key: 0 for key in state if key[0] in move.replaces and key not in targets}
    elif of_kinds(targets, "formula"):  # there is room for only one
        targets = dict.fromkeys(of_kinds(state, "formula"), 0.0) | targets
    for (kind, name), target in targets.items():
        if kind in ("left", "right") and not before.get(("panel", name)):
            before[kind, name] = target  # a panel that is off screen has nowhere to slide from
        elif kind == "pose" and (kind, name) not in before:
            raise KeyError(f"give {name!r} a starting value in the scene's pose")
        elif kind in ("drawn", "opacity"):
            before[kind, name] = mark_value(before, kind, name)
        else:
            before.setdefault((kind, name), 0)
    return before, {key: target for key, target in targets.items() if target != before[key]}


def _with_members(values: State, state: State) -> State:
    """A value for a group also overrides those that its marks were given earlier."""
    members = {
        (kind, name): values[kind, group]
        for kind, name in state
        for group in reversed(groups(name))
        if kind in ("drawn", "opacity") and (kind, group) in values
    }
    return members | values
