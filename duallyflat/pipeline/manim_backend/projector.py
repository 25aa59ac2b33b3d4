"""Gives a stage the frames that playing a topic's film would, without making mobjects of them."""

from collections.abc import Iterable
from struct import Struct

import numpy as np
from cairo import LineCap, LineJoin

from duallyflat.layout.shapes import Layer
from duallyflat.pipeline.manim_backend.adapter import Stage
from duallyflat.pipeline.manim_backend.drawings import Frame, Shape
from duallyflat.scenes.engine.film import Film
from duallyflat.scenes.engine.outlines import Outline
from duallyflat.scenes.engine.timeline import Take

_RGBA = Struct("4d")


class Projector:
    def __init__(self, stage: Stage, film: Film) -> None:
        self._stage, self._film, self._canvas = stage, film, stage.scene.canvas
        self._blank, camera = stage.frame(), stage.scene.camera
        context = camera.get_cairo_context(np.empty((camera.pixel_height, camera.pixel_width, 4), np.uint8))
        self._matrix, self._width_unit = tuple(context.get_matrix()), camera.cairo_line_width_multiple
        # Those of the last frame, by opacity and the outline's id, which it keeps for as long as it is held.
        self._shapes: dict[tuple[int, float], tuple[Outline, Shape]] = {}

    def play(self, takes: Iterable[Take]) -> None:
        film, write = self._film, self._stage.write
        for take in takes:
            if film.shots[take.shot].changes:
                for frame in take.frames:
                    write(self._frame(film.layers(take.shot, take.progress(frame))), 1)
            else:
                write(self._frame(film.layers(take.shot, 1)), len(take.frames))

    def _frame(self, layers: list[Layer]) -> Frame:
        known, self._shapes, shapes = self._shapes, {}, []
        for outline, opacity in self._canvas.outlines_of(layers):
            key = id(outline), opacity
            self._shapes[key] = found = known.get(key) or (outline, self._shape(outline, opacity))
            shapes.append(found[1])
        return self._blank._replace(drawings=tuple(shapes))

    def _shape(self, outline: Outline, opacity: float) -> Shape:
        points, fill, stroke, width = self._canvas.ink(outline, opacity)
        pen = _RGBA.pack(*fill), _RGBA.pack(*stroke), width * self._width_unit
        return Shape(self._matrix, points.tobytes(), *pen, join=LineJoin.ROUND, cap=LineCap.ROUND)
