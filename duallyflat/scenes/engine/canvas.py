"""Shows layers as VMobjects, which are built once and then only given new points and colours."""

from typing import NamedTuple

import numpy as np
from manim import CapStyleType, LineJointType, ManimColor, VGroup, VMobject

from duallyflat.diagrams.core.themes import Theme
from duallyflat.geometry import Array
from duallyflat.layout.shapes import Box, Depth, Layer
from duallyflat.scenes.engine.outlines import Outline, outlines

_STROKE_UNIT = 0.01  # Manim units in one unit of stroke_width
_NO_POINTS = np.empty((0, 3))
_CLEAR = (0.0, 0.0, 0.0, 0.0)


class Ink(NamedTuple):
    """An outline in a VMobject's terms."""

    points: Array
    fill: tuple[float, ...]  # RGBA
    stroke: tuple[float, ...]
    stroke_width: float

    def give_to(self, mobject: VMobject) -> None:
        mobject.points, mobject.stroke_width = self.points, self.stroke_width
        mobject.fill_rgbas, mobject.stroke_rgbas = np.array([self.fill]), np.array([self.stroke])


class Canvas(VGroup):
    def __init__(
        self, theme: Theme, page: Box, frame_width: float, frame_height: float, *, opaque: bool
    ) -> None:
        super().__init__()
        self._opaque = opaque
        self._rgbs = {role: ManimColor(colour).to_rgb().tolist() for role, colour in theme.items()}
        self._shown: list[tuple[Outline, float]] = []
        self._page, self._unit = page, min(frame_width / page.width, frame_height / page.height)

    def outlines_of(self, layers: list[Layer]) -> list[tuple[Outline, float]]:
        """Each with its opacity, in the order of painting."""
        # With no background, a label's backing would show as a box.
        layers = [layer for layer in layers if self._opaque or layer.shape.depth != Depth.BACKING]
        return [(outline, layer.opacity) for layer in layers for outline in outlines(layer.shape)]

    def ink(self, outline: Outline, opacity: float) -> Ink:
        return ink(outline, self._rgbs[outline.role], opacity, self._page, self._unit)

    def show_layers(self, layers: list[Layer]) -> None:
        wanted = self.outlines_of(layers)
        while len(self.submobjects) < len(wanted):
            # Manim paints mobjects that join in mid-animation first, unless their z_index says otherwise.
            depth = len(self.submobjects) - 1e6
            self.add(VMobject(joint_type=LineJointType.ROUND, cap_style=CapStyleType.ROUND, z_index=depth))
        shown, self._shown = self._shown, wanted
        for index, (outline, opacity) in enumerate(wanted):
            if index >= len(shown) or shown[index][0] is not outline or shown[index][1] != opacity:
                self.ink(outline, opacity).give_to(self.submobjects[index])
        for spare in self.submobjects[len(wanted) : len(shown)]:
            spare.points = _NO_POINTS


def ink(outline: Outline, rgb: list[float], opacity: float, page: Box, unit: float) -> Ink:
    """The page's centre goes to the origin, and each of its pixels is `unit` long."""
    points = np.zeros((len(outline.points), 3))
    spots = (outline.points - complex(*page.centre)) * unit
    points[:, 0], points[:, 1] = spots.real, spots.imag
    rgba = (*rgb, outline.alpha * opacity)
    return Ink(points, _CLEAR if outline.width else rgba, rgba, outline.width * unit / _STROKE_UNIT)
