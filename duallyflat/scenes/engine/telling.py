"""Turns a story into beats of moves, and takes each of a topic's own beats to the state it starts from."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import starmap
from types import MappingProxyType
from typing import NamedTuple

import numpy as np

from duallyflat.diagrams.core.diagram import QUOTED, Panel, at_aspect, groups
from duallyflat.diagrams.core.formatting import agree, written, written_point
from duallyflat.diagrams.core.story import NewBeat, Story
from duallyflat.errors import BadInput, blame, unknown
from duallyflat.geometry import Array
from duallyflat.scenes.engine.pictures import FREE_VIEW, SCRIPT_BEAT, Pictures, limits_of, live
from duallyflat.scenes.engine.timeline import after, key_states, mark_value
from duallyflat.scenes.moves import (
    LIMITS,
    Beat,
    Move,
    State,
    arrange,
    draw,
    focus,
    formula,
    hide,
    hold,
    jump,
    morph,
    of_kinds,
    show,
    sweep,
    trailing,
)

_MOVE, _BEND, _REVEAL, _RETURN, _REFRAME, _FADE = 4.0, 3.0, 1.0, 1.2, 0.7, 0.4  # seconds
_MOST_NUMBERS = 4  # in a caption


class Extras(NamedTuple):
    """What a topic's scene offers a story, besides its script."""

    charts: Sequence[str] = ()  # the panel "chart" bends through them, as the pose `chart` counts from 0
    statements: Sequence[str] = ()  # live values to show in a move, if the script's formula is not that
    # By parameter, the moves that bring it into view, if the finished picture may not show it.
    views: Mapping[str, Sequence[Move]] = MappingProxyType({})
    beats: Sequence[NewBeat] = ()  # if any, they are the topic's own beats, and the script only its picture


class OwnBeat(NamedTuple):
    start: State
    beat: Beat
    origin: int  # the beat of the script whose picture it ends on, or -1 for the last

    @property
    def end(self) -> State:
        return after(self.start, self.beat.moves)

    @property
    def ending(self) -> State:
        """The picture at its end, and the formula under it."""
        formulas = [found for move in self.beat.moves if (found := of_kinds(move.targets, "formula"))]
        return self.end | (formulas[-1] if formulas else {})


def own_beats(script: Sequence[Beat], opening: State, original: Sequence[Beat] = ()) -> list[OwnBeat]:
    """Each follows on from the last, unless it is a beat of the `original` script that is out of turn.

    Such a beat is known by its moves, or by its caption if they have been edited.
    """
    known = own_beats(original, opening) if original else []
    found, state, due = [], opening, 0
    for index, beat in enumerate(script):
        likeness = [(each.beat.moves == beat.moves, each.beat.caption == beat.caption) for each in known]
        if alike := [place for place, same in enumerate(likeness) if any(same)]:
            place = max(alike, key=lambda place: (likeness[place], place == due))
            state, due = state if place == due else known[place].start, place + 1
        found.append(OwnBeat(state, beat, index if index < len(script) - 1 else -1))
        state = found[-1].end
    return found


class Teller:
    """Follows the state through a story, since a new beat's moves depend on what is then on screen."""

    def __init__(self, pictures: Pictures, extras: Extras, opening: State) -> None:
        self._pictures, self._extras, self._opening = pictures, extras, opening
        self._state, self._origin = opening, -1
        self._moves: list[Move] = []

    def chosen(self, story: Story, own: Sequence[OwnBeat]) -> list[OwnBeat]:
        """The beats of a story, each with the state that it starts from."""
        found: list[OwnBeat] = []
        for entry in story:
            if isinstance(entry, NewBeat):
                self._origin = (found or own)[-1].origin
                start = found[-1].end if found else _before(story, own[-1].end)
                with blame(entry.place):
                    found.append(OwnBeat(start, self._new(entry, start), self._origin))
            else:
                with blame("story"):
                    found += [own[index] for index in entry.among(len(own))]
        return found

    def joined(self, beats: Sequence[OwnBeat]) -> list[Beat]:
        """Before its caption comes in, each takes the screen to its own start."""
        found, state = [], self._opening
        for each in beats:
            self._state, self._moves, own = state, [], each.beat.moves
            if state != each.start and not self._eased_to(each.start):
                # If the beat opens with a morph of its own, that one does for both.
                count = next((index + 1 for index, move in enumerate(own) if move.seconds), 0)
                count *= bool(count and own[count - 1].morphs)
                self._moves, own = (
                    [Move(0, starts=each.start, resets=True), *(own[:count] or morph())],
                    own[count:],
                )
            early = (replace(move, early=True) for move in self._moves)
            found.append(each.beat._replace(moves=(*early, *own)))
            state, self._origin = each.end, each.origin
        return found

    def _play(self, *moves: Move) -> None:
        self._moves += moves
        self._state = after(self._state, moves)

    # From one beat to another

    def _eased_to(self, start: State) -> bool:
        """A pose may be a switch, with no true picture between its values, so poses must already agree."""
        pictures, state = self._pictures, self._state
        wanted = {key: pictures.numbers(key) for key in pictures.moved(state)} | pictures.moved(start)
        poses = {key: value for key, value in of_kinds(start, "pose").items() if key[1] in wanted}
        is_posed = of_kinds(state | poses, "pose") == of_kinds(start, "pose")
        if not is_posed or _arrangement(state) != _arrangement(start):
            return False
        marks = of_kinds(state | start, "opacity", "drawn")
        self._play(Move(_FADE * bool(marks), {key: mark_value(start, *key) for key in marks}))
        try:
            self._move(wanted, poses, _RETURN)
        except BadInput:  # the straight way back passes through values that cannot be drawn
            return False
        self._hold(of_kinds(start, "held", *LIMITS))
        self._play(Move(0, starts=start, resets=True))
        return True

    # A new beat

    def _new(self, beat: NewBeat, start: State) -> Beat:
        self._state, self._moves = start, []
        known = self._marks()
        targets = self._targets(dict(beat.move))
        for key in targets if self._origin == -1 and not beat.chart else ():
            self._play(*self._extras.views.get(key, ()))
        with blame("chart"):
            has_bent = beat.chart and self._turn_to(beat.chart, (not targets and beat.seconds) or _BEND)
        spare = 0 if targets or has_bent else beat.seconds or 0  # for a reveal, or else for a hold
        if beat.hide:
            self._play(hide(*beat.hide))
        if unseen := [name for name in beat.show if not mark_value(self._state, "opacity", name)]:
            self._play(draw(*unseen, seconds=spare or _REVEAL))
        if beat.show:
            self._play(show(*beat.show))
        if beat.focus:
            self._play(focus(*beat.focus))
        if text := self._readings(targets) if beat.formula is None and targets else beat.formula:
            self._play(*formula(text))
        poses = of_kinds(start, "pose").keys() & {("pose", key) for key in targets if not targets[key].ndim}
        seen = self._move(
            targets, {key: targets[key[1]].item() for key in sorted(poses)}, beat.seconds or _MOVE, beat.trail
        )
        self._play(hold(0 if unseen else spare))
        panels = self._pictures.diagram(self._state).panels
        for name in (
            *beat.show,
            *beat.hide,
            *beat.trail,
            *(each for each in beat.focus if each not in panels),
        ):
            if name not in known and name not in (known := known | self._marks(seen) | self._marks()):
                raise unknown("mark", name, sorted(known))
        return Beat(_caption(targets) if beat.caption is None else beat.caption, (*self._moves,), beat.say)

    def _readings(self, targets: Mapping[str, Array]) -> str:
        """The parameters, and the script's formula for these panels if it is live and holds at both ends."""
        pictures, state = self._pictures, self._state | {SCRIPT_BEAT: self._origin, FREE_VIEW: 1}
        now, then = (
            of_kinds(pictures.ending(each), "formula") for each in (state, state | pictures.as_state(targets))
        )
        fits = now == then and _arrangement(state).keys() == _arrangement(pictures.ending(state)).keys()
        own = [text for _, text in now if fits and QUOTED.search(text)]
        return r"$\qquad$".join(
            [*(f"{key} = ${live(key)}$" for key in targets), *(self._extras.statements or own)]
        )

    def _marks(self, panels: Iterable[Panel] | None = None) -> set[str]:
        """The names in these panels, or else in all of the picture as it stands."""
        panels = self._pictures.diagram(self._state).panels.values() if panels is None else panels
        return {group for panel in panels for name in panel.marks for group in groups(name)}

    def _targets(self, given: Mapping[str, object]) -> dict[str, Array]:
        """The values as the topic itself reads them."""
        pictures, topic = self._pictures, self._pictures.topic
        given = topic.as_declared(given)
        shapes = {key: pictures.numbers(key).shape for key in given}
        if not given:
            return {}
        so_far = {key: value.tolist() for key, value in pictures.moved(self._state).items()}
        changed = topic.changed(**so_far | given)
        targets = {key: pictures.numbers(key, changed) for key in given}
        for key, value in targets.items():
            if value.shape != shapes[key]:
                had, has = (" by ".join(map(str, shape or (1,))) for shape in (shapes[key], value.shape))
                raise BadInput(f"{key} has {had} numbers, and cannot move to a value with {has}")
        return targets

    def _turn_to(self, names: Sequence[str], seconds: float) -> bool:
        """A lone chart is shown in the panel that bends. Returns whether it bends there on screen."""
        charts, panels = self._extras.charts, self._pictures.diagram(self._state).panels
        named = [name for name in names if name in charts]
        chart = named[0] if len(named) == 1 else None
        row = ["chart" if name == chart else name for name in names]
        for name in row:
            if name not in panels:
                raise unknown("chart or panel", name, panels if named else dict.fromkeys([*charts, *panels]))
        is_shown = chart and self._state.get(("panel", "chart"))
        if chart and not is_shown:
            self._play(jump(chart=charts.index(chart)), Move(0, {("held", "chart"): 0}))
        if not (is_shown and len(row) == 1):  # or else the panels beside it stay
            self._play(*arrange(*row, widths=[0.2 if panels[key].connector else 1 for key in row]))
        if not chart or self._state["pose", "chart"] == charts.index(chart):
            return False
        # Limits that were held are those of one chart, and mean nothing in the next.
        self._hold(of_kinds(self._state, "held", *LIMITS) | {("held", "chart"): 0})
        self._play(sweep(seconds, chart=charts.index(chart)))
        return True

    def _move(
        self, targets: Mapping[str, Array], poses: State, seconds: float, trails: Sequence[str] = ()
    ) -> list[Panel]:
        """Moves parameters within limits that hold all the way, and returns the panels that were seen."""
        pictures = self._pictures
        now = {key: pictures.numbers(key) for key in targets} | pictures.moved(self._state)
        move = Move(seconds, pictures.as_state(targets) | poses)
        if after(self._state | pictures.as_state(now), [move]) == self._state | pictures.as_state(now):
            return []
        pictures.diagram(self._state)  # the user's own parameters are the first to choose a viewpoint
        shown = of_kinds(pictures.derived(self._state), "pose")
        starts = pictures.as_state(now) | {SCRIPT_BEAT: self._origin} | {key: shown[key] for key in poses}
        self._play(Move(0, starts=starts))
        try:
            limits, panels = self._survey(move)
        except BadInput:  # a viewpoint may have no room for the whole move
            self._play(Move(0, {FREE_VIEW: 1}))
            limits, panels = self._survey(move)
        self._hold(limits)
        self._play(trailing(move, *trails))
        return panels

    def _survey(self, move: Move) -> tuple[State, list[Panel]]:
        """The limits that hold the picture all along a move, and the panels that were on screen."""
        free = self._state | dict.fromkeys(of_kinds(self._state, "held"), 0)
        seen: dict[str, list[Panel]] = {key: [] for key in _arrangement(free)}
        for state in key_states(move, free):
            for key, found in seen.items():
                found.append(self._pictures.diagram(state).panels[key])
        limits: State = {}
        for key, found in seen.items():
            if all(panel.has_axes_of(found[0]) for panel in found):  # a close-up may take other coordinates
                limits["held", key] = 1
                limits |= {(kind, key): each for kind, each in zip(LIMITS, _union(found), strict=True)}
        return limits, [panel for found in seen.values() for panel in found]

    def _hold(self, limits: State) -> None:
        """Eases to these limits, and lets go of all others."""
        state = self._state
        starts = {
            key: value for key, value in of_kinds(limits, *LIMITS).items() if not state.get(("held", key[1]))
        }
        move = Move(_REFRAME, dict.fromkeys(of_kinds(state, "held"), 0.0) | limits, starts)
        old, new = (self._pictures.diagram(each).panels for each in (state, after(state, [move])))
        shows = any(not agree([limits_of(old[key]), limits_of(new[key])]) for key in _arrangement(state))
        self._play(move if shows else replace(move, seconds=0))


def _before(story: Story, finished: State) -> State:
    """The finished picture, less what the opening beats will show or the first of them hides."""
    hidden: list[str] = []
    mentioned: set[str] = set()
    for beat in story:
        if not isinstance(beat, NewBeat):
            break
        hidden += [name for name in beat.show if mentioned.isdisjoint(groups(name))]
        hidden += beat.hide if beat is story[0] else ()
        mentioned.update(beat.show, beat.hide)
    return after(finished, [hide(*hidden)])


def _arrangement(state: State) -> dict[str, tuple[float, ...]]:
    """The panels on screen, with their opacities and their edges."""
    return {
        key: (shown, state["left", key], state["right", key])
        for (_, key), shown in of_kinds(state, "panel").items()
        if shown
    }


def _union(panels: list[Panel]) -> Iterable[float]:
    """Of their limits. Where shape matters, the two scales keep the ratio that they have in the first."""
    limits = np.array([limits_of(panel) for panel in panels])
    low, high, (left, right, bottom, top, aspect) = limits.min(axis=0), limits.max(axis=0), limits[0]
    x, y = (low[0], high[1]), (low[2], high[3])
    ratio = (right - left) / (top - bottom)
    if aspect and (low == high)[:4].reshape(2, 2).all(axis=1).any():  # they may be the author's, so they stay
        aspect *= (x[1] - x[0]) / (y[1] - y[0]) / ratio
    elif aspect:
        x, y = at_aspect(x, y, ratio)
    return map(float, (*x, *y, aspect))


def _caption(targets: Mapping[str, Array]) -> str:
    def phrase(key: str, value: Array) -> str:
        if value.ndim > 1 or value.size > _MOST_NUMBERS:
            return f"{key} moves"
        return f"{key} moves to ${written_point(value) if value.ndim else written(value.item())}$"

    return f"Now {' and '.join(starmap(phrase, targets.items()))}." if targets else ""
