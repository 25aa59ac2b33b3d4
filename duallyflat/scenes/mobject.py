"""One panel of a Plot as a group of mobjects, for a user's own scene."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np
from manim import ManimColor, VectorizedPoint, VGroup, VMobject, config
from numpy.typing import ArrayLike

from duallyflat.diagrams.core.diagram import groups
from duallyflat.diagrams.core.marks import xy
from duallyflat.diagrams.core.themes import Look, Theme, theme_on
from duallyflat.diagrams.plot.lone_panel import LonePanel
from duallyflat.errors import BadInput, unknown
from duallyflat.geometry import Array
from duallyflat.layout.cutouts import without_backings
from duallyflat.layout.fonts import typeface
from duallyflat.layout.labels import still_layers
from duallyflat.layout.panels import place_panel
from duallyflat.layout.rows import plots_in_row
from duallyflat.layout.shapes import Box, Depth, Layer, PageShape, Stroke, Words
from duallyflat.layout.style import VIDEO
from duallyflat.scenes.engine.canvas import ink
from duallyflat.scenes.engine.outlines import outlines
from duallyflat.scenes.engine.page import WIDE

_UNIT = 8 / WIDE.height  # of Manim's, in a pixel of our videos
_WIDTH, _HEIGHT = 8, 6
_SMALLEST_PAGE = 720, 560  # pixels; a smaller group is this one scaled down, type and all


class PlotMobject(VGroup):
    """`group["name"]` is a mark with its label, `group["name.label"]` that alone, and "axes" the rest."""

    def __init__(
        self,
        source: LonePanel,
        width: float | None = None,
        height: float | None = None,
        theme: str | None = None,
        colours: Mapping[str, str] | None = None,
        font: str | None = None,
    ) -> None:
        size = _size(width, height)
        unit = min(_UNIT, *size / _SMALLEST_PAGE)
        look = Look(
            theme or theme_on(ManimColor(config.background_color).to_rgb().tolist()),
            (*(colours or {}).items(),),
        )
        style = replace(VIDEO, face=typeface(font, VIDEO.face))
        key, panel = source.name, source.diagram.panels[source.name]
        (area,) = plots_in_row([panel], [Box(0, 0, *size / unit)], style)
        placed = place_panel(source.diagram, key, area, style)
        parts = placed.decorations
        layers = [Layer("axes.title" if shape is parts.title else "axes", shape) for shape in parts.shapes]
        # With the backdrop among the axes, a Transform to another chart pairs each mark with itself.
        for name, shape, _ in without_backings(still_layers({key: placed}, style)[key]):
            layers.append(Layer(f"axes.{name}" if name.startswith("backdrop.") else name, shape))

        # Three corners of the plot go wherever the group goes, and so say where its points are.
        corners = (area.box.corners()[[0, 1, 3]] - WIDE.centre) * unit
        frame = VGroup(*(VectorizedPoint((x, y, 0)) for x, y in corners.tolist()))
        super().__init__(frame, *_marks(layers, look.palette(), unit))
        self._frame, self._limits = frame, (panel.x.limits, panel.y.limits)
        self._coordinates = source.coordinates
        self.center()

    def __getitem__(self, key: Any) -> Any:
        if not isinstance(key, str):
            return super().__getitem__(key)
        # A Transform may have added unseen copies, which come after the originals.
        marks = {each.name: each for each in reversed(self.get_family()) if isinstance(each, _Mark)}
        if key not in marks:
            raise unknown("mark", key, reversed(marks))
        return marks[key]

    def position(self, p: ArrayLike) -> Array:
        """Where a point of the family is in the scene just now."""
        return self.c2p(*self._coordinates(p))

    def c2p(self, x: ArrayLike, y: ArrayLike) -> Array:
        """Where these coordinates of the panel are in the scene just now, as for Manim's `Axes`."""
        origin, *ends = (corner.points[0] for corner in self._frame.submobjects[:3])
        low, high = np.transpose(self._limits)
        return origin + (xy(x, y) - low) / (high - low) @ (np.array(ends) - origin)


class _Mark(VGroup):
    """Its `name` is that of a mark, or of a part of one."""


def _size(width: float | None, height: float | None) -> Array:
    for name, given in (("width", width), ("height", height)):
        if given is not None and not (isinstance(given, Real) and 0 < given < 1000):
            raise BadInput(f"the {name} must be a positive number of Manim's units, not {given!r:.40}")
    width = width or min(_WIDTH, (height or _HEIGHT) * _WIDTH / _HEIGHT)
    return np.array([width, height or min(_HEIGHT, width * _HEIGHT / _WIDTH)])


def _marks(layers: list[Layer], palette: Theme, unit: float, level: int = 1) -> list[VMobject]:
    """A group for each name, nested as the names are. Their order alone says which lies on top."""
    members: dict[str, list[Layer]] = {}
    found: list[tuple[list[Layer], VMobject]] = []
    for layer in layers:
        if len(names := groups(layer.name)) >= level:
            members.setdefault(names[-level], []).append(layer)
            continue
        found += [([layer], mobject) for mobject in _mobjects(layer.shape, palette, unit)]
    found += [
        (own, _Mark(*_marks(own, palette, unit, level + 1), name=name)) for name, own in members.items()
    ]
    return [mobject for _, mobject in sorted(found, key=lambda each: _depth(each[0]))]


def _mobjects(shape: PageShape, palette: Theme, unit: float) -> Iterator[VMobject]:
    """Lines keep Manim's flat ends, since Cairo would give a round one to the user's next line too."""
    if isinstance(shape, Stroke) and shape.dashes:
        caps = np.resize([shape.width, -shape.width], len(shape.dashes))
        shape = replace(shape, dashes=tuple(shape.dashes + caps))
    for outline in outlines(shape):
        if len(outline.points):
            mobject = VMobject()
            ink(outline, ManimColor(palette[outline.role]).to_rgb().tolist(), 1, WIDE, unit).give_to(mobject)
            yield mobject


def _depth(layers: list[Layer]) -> tuple[int, int]:
    """A label is clear of all else, so it does not lift its mark."""
    depths = [
        shape.depth
        for name, shape, _ in layers
        if not name.endswith(".label") and not isinstance(shape, Words)
    ]
    return max(depths, default=Depth.TEXT), min(depths, default=Depth.TEXT)
