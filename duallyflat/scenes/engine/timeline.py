"""Shots and takes: any frame's state is known without playing up to it."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from duallyflat.diagrams.core.diagram import groups
from duallyflat.scenes.moves import DIMMED, LIMITS, WORDS, Kind, Move, State, of_kinds

_KEYFRAME_SECONDS = 0.15
_MOVING = ("pose", "parameter", "held", *LIMITS)


@dataclass(frozen=True)
class Shot:
    """A move with its place in time. Labels are placed at `keyframes` even steps through it.

    A morph has the state that it ends on throughout, and starts from the picture of its `origin`.
    """

    beat: int
    start: float
    offset: float  # from the start of its beat
    seconds: float
    before: State
    changes: State
    linear: bool
    sentence: int = 0  # that it waits for, and so it takes no time in a silent film
    scripted: float | None = None  # its seconds before it was retimed, which leaves its keyframes alone
    origin: State | None = None
    becoming: tuple[tuple[str, str], ...] = ()
    trails: tuple[str, ...] = ()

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
        if self.origin is not None:
            return [self.origin, self.state(1)]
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


def after(state: State, moves: Iterable[Move]) -> State:
    """The picture that some moves leave."""
    for move in moves:
        before, changes = resolved(move, state)
        state = before | changes
    return {key: value for key, value in state.items() if key[0] not in WORDS}


def key_states(move: Move, state: State) -> list[State]:
    """The states at the keyframes of a move."""
    return Shot(0, 0, 0, move.seconds, *resolved(move, state), move.linear).key_states()


def resolved(move: Move, state: State) -> tuple[State, State]:
    """The state as the move starts, and the values that it then changes."""
    state = of_kinds(state, *WORDS) if move.resets else state
    before = state | _with_members(move.starts, state)
    targets = _with_members(move.targets, before)
    if move.replaces:
        targets = {key: 0 for key in state if key[0] in move.replaces and key not in targets}
    elif of_kinds(targets, "formula"):  # there is room for only one
        targets = dict.fromkeys(of_kinds(state, "formula"), 0.0) | targets
    elif DIMMED in targets:
        targets = dict.fromkeys(of_kinds(state, "focus"), 0.0) | targets
    for (kind, name), target in targets.items():
        if kind in ("left", "right"):
            before.setdefault((kind, name), target)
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
