"""The diagram that a state stands for, whose parameters may have moved and whose limits may be held."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np

from duallyflat.diagrams.core.diagram import QUOTED, Diagram, Panel
from duallyflat.diagrams.core.formatting import readout
from duallyflat.diagrams.core.topic import Topic
from duallyflat.errors import BadInput, blame, unknown
from duallyflat.geometry import Array
from duallyflat.scenes.moves import LIMITS, State, of_kinds

# While parameters are moved, a state says which beat of the script its picture is the end of, and whether
# each frame chooses its own viewpoint.
SCRIPT_BEAT: Any = ("origin", "beat")
FREE_VIEW: Any = ("origin", "free view")

_MOST_NUMBERS = 9  # of an array that is quoted
_Numbers = tuple[tuple[str, tuple[float, ...]], ...]  # by parameter


class Pictures:
    """`endings` gives the state at the end of each beat of a topic's script."""

    def __init__(self, topic: Topic, endings: Callable[[Any], Sequence[State]] = lambda topic: [{}]) -> None:
        self.topic = topic
        self._changed, self._endings = lru_cache(64)(self._new_topic), lru_cache(64)(endings)
        self._last: tuple[State | None, Diagram] = None, Diagram({})

    def numbers(self, key: str, topic: Topic | None = None) -> Array:
        """A parameter's value, if it is one that can move."""
        topic = topic or self.topic
        parameter, value = topic.parameter(key), topic.params[key]
        # A topic that chooses a parameter only when it is needed reports its choice.
        if value is None and (value := topic.values.get(key)) is None:
            raise BadInput(f"{key} has no value to start from; set one")
        if parameter.kind in ("choice", "formula") or isinstance(value, str | bool):
            raise BadInput(f"{key} is not a number, so it cannot move")
        try:
            return np.array(value, dtype=float)
        except (TypeError, ValueError):
            raise BadInput(f"{key} is not an array of numbers, so it cannot move") from None

    def moved(self, state: State) -> dict[str, Array]:
        """The parameters that a state has numbers for."""
        found: dict[str, list[float]] = {}
        for (_, name), value in of_kinds(state, "parameter").items():
            found.setdefault(name.partition(" ")[0], []).append(value)
        return {key: np.reshape(values, self.numbers(key).shape) for key, values in found.items()}

    def as_state(self, values: Mapping[str, Array]) -> State:
        """The inverse of `moved`. An integer that has been given a fraction is no longer rounded."""
        state: State = {}
        for key, value in values.items():
            state |= {
                ("parameter", f"{key} {index}"): each for index, each in enumerate(value.ravel().tolist())
            }
            if self._is_whole(key, {}) and value != value.round():
                state["origin", f"fraction {key}"] = 1
        return state

    def ending(self, state: State) -> State:
        """How the beat that a state comes from would end, at the state's parameters."""
        endings = self._endings(self._topic(state, self.moved(state)))
        return endings[min(int(state[SCRIPT_BEAT]), len(endings) - 1)]

    def derived(self, state: State) -> State:
        """What the script worked out from its topic is worked out again from the changed one.

        That leaves alone what a story has changed since, and a pose that is itself a moved parameter.
        """
        if not (moved := self.moved(state)):
            return state
        old, new = self.ending(of_kinds(state, "origin")), self.ending(state)
        return state | {
            (kind, name): value
            for (kind, name), value in of_kinds(new, "pose", "opacity", "drawn").items()
            if state.get((kind, name)) == old.get((kind, name)) and not (kind == "pose" and name in moved)
        }

    def diagram(self, state: State) -> Diagram:
        wanted = of_kinds(state, "pose", "parameter", "origin", "held", *LIMITS)
        if wanted != self._last[0]:
            self._last = wanted, self._moved_diagram(state) if SCRIPT_BEAT in state else self._posed(state)
        return self._last[1]

    def quote(self, text: str, state: State) -> str:
        """The text with readouts filled in, or else the topic's parameters and values."""
        if not (names := QUOTED.findall(text)):
            return text
        diagram = self.diagram(state)
        more = {name: self._reading(name, state) for name in names if name not in diagram.readouts}
        more = {name: self.topic.edits.translated_readout(each) for name, each in more.items()}
        return replace(diagram, readouts={**diagram.readouts, **more}).quote(text)

    def _posed(self, state: State, topic: Topic | None = None) -> Diagram:
        pose = {name: value for (_, name), value in of_kinds(state, "pose").items()}
        diagram = (topic or self.topic).diagram(**pose)
        return replace(diagram, panels={key: _held(each, key, state) for key, each in diagram.panels.items()})

    def _moved_diagram(self, state: State) -> Diagram:
        moved = self.moved(state)
        with blame(
            "at " + ", ".join(f"{key} = {_typed(value)}" for key, value in self._rounded(moved, state))
        ):
            diagram = self._posed(self.derived(state), self._topic(state, moved))
            for (_, key), shown in of_kinds(state, "panel").items():
                if shown and key not in diagram.panels:
                    raise BadInput(f"the picture has no panel {key!r}")
        return diagram

    def _topic(self, state: State, changes: Mapping[str, Array]) -> Topic:
        return (
            self._changed(self._rounded(changes, state), bool(state.get(FREE_VIEW)))
            if changes
            else self.topic
        )

    def _rounded(self, changes: Mapping[str, Array], state: State) -> _Numbers:
        return tuple(
            (key, tuple((value.round() if self._is_whole(key, state) else value).ravel().tolist()))
            for key, value in changes.items()
        )

    def _is_whole(self, key: str, state: State) -> bool:
        return self.topic.parameter(key).kind == "integer" and not state.get(("origin", f"fraction {key}"))

    def _new_topic(self, numbers: _Numbers, is_view_free: bool) -> Topic:
        topic = self.topic
        changes = {key: np.reshape(value, self.numbers(key).shape).tolist() for key, value in numbers}
        return type(topic)(topic.given | changes, None if is_view_free else topic.viewpoint)

    def _reading(self, name: str, state: State) -> str:
        """It is true of what is on screen, where a pose may stand in for the parameter of its name."""
        base, key = self.topic, name.removeprefix(_PARAMETER)
        poses = {pose: value for (_, pose), value in of_kinds(self.derived(state), "pose").items()}
        posed = {each: np.array(poses[each]) for each in base.parameters if each in poses}
        changes = self.moved(state) | {
            each: value for each, value in posed.items() if not self.numbers(each).ndim
        }
        if key in base.parameters:
            value = (
                changes[key] if key in changes else self.numbers(key, self._topic(state, self.moved(state)))
            )
            return _written(
                value, self.numbers(key), self._is_whole(key, state) and not self.numbers(key) % 1
            )
        topic = self._topic(state, changes)
        if name not in topic.values:
            raise unknown(
                "readout", name, {**self.diagram(state).readouts, **topic.values, **base.parameters}
            )
        value = np.asarray(topic.values[name])
        return _written(value, np.asarray(base.values.get(name, value)), value.dtype.kind != "f")


_PARAMETER = "parameter_"


def live(key: str) -> str:
    """Mathematics that quotes a parameter, even if a readout has its name."""
    return rf"\val{{{_PARAMETER}{key}}}"


def limits_of(panel: Panel) -> Array:
    """Its numbers of the kinds in `LIMITS`."""
    return np.array([*panel.x.limits, *panel.y.limits, panel.aspect or 0])


def _held(panel: Panel, key: str, state: State) -> Panel:
    if not (share := state.get(("held", key))):
        return panel
    held = np.array([state[kind, key] for kind in LIMITS])
    left, right, bottom, top, aspect = ((1 - share) * limits_of(panel) + share * held).tolist()
    # No aspect is halfway to none, so then the held one is taken at once.
    aspect = aspect if held[-1] and panel.aspect else float(held[-1]) or None
    return replace(panel.within((left, right), (bottom, top)), aspect=aspect)


def _typed(numbers: Sequence[float]) -> str:
    return ",".join(f"{number:.6g}" for number in numbers[:_MOST_NUMBERS])


def _written(value: Array, usual: Array, is_whole: bool) -> str:
    """The `usual` value sets the power of ten, so that it holds still as the value passes through zero."""
    size = float(np.abs(usual).max(initial=0))
    scale = max(size if size > 1e-12 else 1, float(np.abs(value).max(initial=0)))
    shown = value.ravel()[:_MOST_NUMBERS]
    parts = [rf"\num{{{round(float(each))}}}" if is_whole else readout(each, scale) for each in shown]
    parts += [r"\ldots"] * (value.size > _MOST_NUMBERS)
    if not value.ndim:
        return parts[0]
    rows = (parts[start : start + value.shape[-1]] for start in range(0, len(parts), value.shape[-1] or 1))
    return r",\ ".join("(" + r",\,".join(row) + ")" for row in rows)
