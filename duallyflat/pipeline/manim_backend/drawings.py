"""A frame as plain data. Equal frames have equal pixels, and any process can paint one without Manim."""

from typing import NamedTuple

from duallyflat.pipeline.spec.video_options import Size

Matrix = tuple[float, ...]  # Cairo's six numbers, from the scene's units to pixels


class Shape(NamedTuple):
    """Cubic curves, which are stroked underneath, filled, and stroked again, as a VMobject is.

    Arrays are the bytes of their float64s. A colour is rows of RGBA, and several rows make a gradient.
    """

    matrix: Matrix
    points: bytes  # rows of x, y and z, four for each curve
    fill: bytes
    stroke: bytes
    width: float  # in the scene's units
    under: bytes = b""
    under_width: float = 0.0
    join: int = 0  # a cairo.LineJoin
    cap: int = 0  # a cairo.LineCap
    axis: bytes = b""  # the two points between which gradients run
    tolerance: float = 1e-6  # ends that are this close are joined


class Bitmap(NamedTuple):
    """An image, stretched between four corners."""

    pixels: bytes  # RGBA
    size: Size
    corners: bytes  # x and y in pixels, as float64s: upper left, upper right, lower left and lower right
    resampling: int  # one of Pillow's filters


class Frame(NamedTuple):
    size: Size
    background: bytes  # RGBA, for one pixel or for all of them
    drawings: tuple[Shape | Bitmap, ...]
    margin: bytes  # the colour around it, in a movie of another shape
