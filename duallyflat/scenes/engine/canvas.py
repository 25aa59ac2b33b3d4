"""Shows layers as VMobjects, which are built once and then only given new points and colours."""

import numpy as np
from manim import CapStyleType, LineJointType, ManimColor, VGroup, VMobject

from duallyflat.diagrams.core.themes import Theme
from duallyflat.layout.shapes import Box, Depth, Layer
from duallyflat.scenes.engine.outlines import Outline, outlines

_STROKE_UNIT = 0.01  # Manim units in one unit of stroke_width
_NO_POINTS = np.empty((0, 3))


class Canvas(VGroup):
    def __init__(
        self, theme: Theme, page: Box, frame_width: float, frame_height: float, *, opaque: bool
    ) -> None:
        super().__init__()
        self._opaque = opaque
        self._rgbs = {role: ManimColor(colour).to_rgb().tolist() for role, colour in theme.items()}
        self._shown: list[tuple[Outline, float]] = []
        self._page, self._unit = page, min(frame_width / page.width, frame_height / page.height)

    def show_layers(self, layers: list[Layer]) -> None:
        # With no background, a label's backing would show as a box.
        layers = [layer for layer in layers if self._opaque or layer.shape.depth != Depth.BACKING]
        wanted = [(outline, layer.opacity) for layer in layers for outline in outlines(layer.shape)]
        while len(self.submobjects) < len(wanted):
            # Manim paints mobjects that join in mid-animation first, unless their z_index says otherwise.
            depth = len(self.submobjects) - 1e6
            self.add(VMobject(joint_type=LineJointType.ROUND, cap_style=CapStyleType.ROUND, z_index=depth))
        shown, self._shown = self._shown, wanted
        for index, (outline, opacity) in enumerate(wanted):
            if index >= len(shown) or shown[index][0] is not outline or shown[index][1] != opacity:
                assign(
                    self.submobjects[index],
                    outline,
                    self._rgbs[outline.role],
                    opacity,
                    self._page,
                    self._unit,
                )
        for spare in self.submobjects[len(wanted) : len(shown)]:
            spare.points = _NO_POINTS


def assign(
    mobject: VMobject, outline: Outline, rgb: list[float], opacity: float, page: Box, unit: float
) -> None:
    """The page's centre goes to the origin, and each of its pixels is `unit` long."""
    points = np.zeros((len(outline.points), 3))
    spots = (outline.points - complex(*page.centre)) * unit
    points[:, 0], points[:, 1] = spots.real, spots.imag
    mobject.points = points
    rgba = np.array([[*rgb, outline.alpha * opacity]])
    mobject.stroke_rgbas = rgba
    mobject.fill_rgbas = np.zeros((1, 4)) if outline.width else rgba.copy()
    mobject.stroke_width = outline.width * unit / _STROKE_UNIT
