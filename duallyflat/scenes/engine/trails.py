"""The fading trails of moving points, through the places that the geometry gave them a moment ago."""

import math
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any

import numpy as np

from duallyflat.diagrams.core.diagram import groups
from duallyflat.diagrams.core.marks import Point
from duallyflat.diagrams.core.themes import Role
from duallyflat.geometry import Array
from duallyflat.layout.lines import clipped
from duallyflat.layout.panels import PlacedPanel
from duallyflat.layout.shapes import Box, Depth, Layer, Stroke
from duallyflat.layout.style import Style
from duallyflat.scenes.engine.pictures import Pictures
from duallyflat.scenes.engine.timeline import Shot, mark_value
from duallyflat.scenes.moves import visible

_LENGTH, _CORNERS = 7, 2  # in keyframes, and for each of them
_STROKES, _ALPHA = 6, 0.14


class Trails:
    def __init__(self, pictures: Pictures, style: Style) -> None:
        self._pictures, self._style = pictures, style
        self._points = lru_cache(4 * _LENGTH * _CORNERS)(self._points_in)

    def layers(self, shot: Shot, progress: float, panels: Mapping[str, PlacedPanel]) -> Iterator[Layer]:
        """A trail grows from nothing, and has caught up with its point by the end of the shot."""
        length = min(progress, _LENGTH / shot.keyframes, 1.5 * (1 - progress))
        count = _CORNERS * shot.keyframes
        steps = range(math.ceil((progress - length) * count), math.ceil(progress * count))
        if not steps:
            return
        earlier = [self._points((*shot.state(step / count).items(),), shot.trails) for step in steps]
        state = shot.state(progress)
        for (key, name), point in self._points_in((*state.items(),), shot.trails).items():
            now, view = np.reshape(point.at, (-1, 2)), panels[key].view
            past = (np.reshape(each[key, name].at, (-1, 2)) for each in earlier if (key, name) in each)
            if places := [each for each in past if each.shape == now.shape]:
                strokes = self._strokes(view.to_page([*places, now]), point.role, view.box)
                opacity = mark_value(state, "opacity", name)
                yield from (Layer(f"{key}.{name}.trail", stroke, opacity) for stroke in strokes)

    def _points_in(self, items: tuple[Any, ...], names: tuple[str, ...]) -> dict[tuple[str, str], Point]:
        panels = self._pictures.diagram(state := dict(items)).panels
        return {
            (key, name): mark
            for key, _ in visible(state, "panel")
            for name, mark in panels[key].marks.items()
            if isinstance(mark, Point) and not {*names}.isdisjoint(groups(name))
        }

    def _strokes(self, places: Array, role: Role, box: Box) -> Iterator[Stroke]:
        """`places` has the shape (moments, points, 2). Faint strokes that all end now make a smooth fade."""
        for start in np.linspace(0, len(places) - 1, _STROKES, endpoint=False).tolist():
            index = int(start)
            tail = places[index] + (start - index) * (places[index + 1] - places[index])
            paths = np.concatenate([tail[None], places[index + 1 :]]).swapaxes(0, 1)
            width = self._style.point * (0.25 + 0.45 * start / (len(places) - 1))
            lines = [part for path in paths for part in clipped(path, box)]
            yield Stroke(lines, role, width, Depth.THIN, alpha=_ALPHA)
