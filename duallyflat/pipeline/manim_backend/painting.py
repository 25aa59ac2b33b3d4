"""Paints frames with the same pixels as Manim's camera gives them, and repaints only what has changed."""

import math
from collections import defaultdict
from functools import partial
from struct import Struct
from typing import NamedTuple

import cairo
import numpy as np
from PIL import Image

from duallyflat.pipeline.manim_backend.drawings import Bitmap, Frame, Matrix, Shape
from duallyflat.pipeline.manim_backend.repainting import Context, Drawing, Repainter
from duallyflat.pipeline.media.frames import with_margins, with_straight_alpha
from duallyflat.pipeline.media.tiles import Pixels, Tiles, no_tiles, tiles_under
from duallyflat.pipeline.spec.video_options import Size

_POINT, _CURVE, _RGBA, _AXIS = Struct("2d8x"), Struct("2d8x" * 4), Struct("4d"), Struct("2d8x" * 2)


class _Outline(NamedTuple):
    matrix: cairo.Matrix
    path: cairo.Path
    extents: tuple[float, float, float, float]  # in pixels
    scale: float  # pixels to a unit


class Painter:
    """Takes frames one after another. The pixels that it gives are written over by the next frame."""

    def __init__(self) -> None:
        self._frame = Frame((0, 0), b"", (), b"")
        self._drawings: dict[Shape | Bitmap, list[Drawing]] = {}
        self._outlines: dict[tuple[Matrix, bytes, float], _Outline] = {}

    def paint(self, frame: Frame) -> tuple[Pixels, Tiles]:
        """The pixels as a camera has them, and where they may differ from the last frame's."""
        (width, height), before, self._frame = frame.size, self._frame, frame
        if frame.size != before.size:
            self._repainter = Repainter(height, width)
        is_new = frame[:2] != before[:2]
        if is_new:
            pixels = frame.background * (width * height if len(frame.background) == 4 else 1)
            self._background = np.frombuffer(pixels, np.uint8).reshape(height, width, 4)
        known, self._drawings = self._drawings, defaultdict(list)
        outlines, self._outlines, drawings = self._outlines, {}, []
        for each in frame.drawings:
            equals, earlier = self._drawings[each], known.get(each, ())
            if len(equals) < len(earlier):
                drawing = earlier[len(equals)]
            elif isinstance(each, Bitmap):
                drawing = _bitmap(each, frame.size)
            else:
                key = each.matrix, each.points, each.tolerance
                self._outlines[key] = outlines.get(key) or _outline(self._repainter.context, each)
                drawing = _shape(each, self._outlines[key])
            equals.append(drawing)
            drawings.append(drawing)
        changed = self._repainter.paint(self._background, drawings, whole=is_new)
        return self._repainter.frame, changed

    def finished(self, frame: Frame, size: Size, transparent: bool) -> tuple[Pixels, Tiles | None]:
        """The same for a movie of this size, with straight alpha."""
        is_same_margin = frame.margin == self._frame.margin
        painted, changed = self.paint(frame)
        pixels = with_margins(painted, size, np.frombuffer(frame.margin, np.uint8))
        pixels = with_straight_alpha(pixels) if transparent else pixels
        if frame.size == size:
            return pixels, changed
        return pixels, no_tiles(pixels) if is_same_margin and not changed.any() else None


def _outline(context: Context, shape: Shape) -> _Outline:
    matrix = cairo.Matrix(*shape.matrix)
    context.set_matrix(matrix)
    trace(context, shape.points, shape.tolerance)
    left, bottom, right, top = context.path_extents()
    extents = (*matrix.transform_point(left, top), *matrix.transform_point(right, bottom))
    return _Outline(matrix, context.copy_path(), extents, max(abs(matrix.xx), abs(matrix.yy)))


def trace(context: Context, points: bytes, tolerance: float) -> None:
    """The path that `Camera.set_cairo_context_path` makes, but with Python's floats, which are faster."""

    def meet(x: float, y: float, u: float, v: float) -> bool:
        return abs(x - u) <= tolerance + 1e-5 * abs(u) and abs(y - v) <= tolerance + 1e-5 * abs(v)

    context.new_path()
    whole = len(points) - len(points) % _CURVE.size
    if not whole or not math.isfinite(sum(memoryview(points).cast("d"))):
        return
    x, y = _POINT.unpack_from(points)
    start = x, y
    context.move_to(x, y)
    curve_to = context.curve_to
    for x0, y0, x1, y1, x2, y2, x3, y3 in _CURVE.iter_unpack(points[:whole]):
        if (x0 != x or y0 != y) and not meet(x, y, x0, y0):
            if meet(*start, x, y):
                context.close_path()
            start = x0, y0
            context.move_to(x0, y0)
        curve_to(x1, y1, x2, y2, x3, y3)
        x, y = x3, y3
    if whole < len(points) and meet(x, y, *_POINT.unpack_from(points, whole)):
        x, y = _POINT.unpack_from(points, -_POINT.size)  # of a curve that is not finished
    if meet(*start, x, y):
        context.close_path()


def _shape(shape: Shape, outline: _Outline) -> Drawing:
    # A mitre reaches up to five widths from its corner.
    reach = (0.75 if shape.join == cairo.LineJoin.ROUND else 5) * max(shape.width, shape.under_width)
    return Drawing(partial(_draw, shape, outline), tiles_under(*outline.extents, 2 + reach * outline.scale))


def _draw(shape: Shape, outline: _Outline, context: Context) -> None:
    context.set_matrix(outline.matrix)
    context.new_path()
    context.append_path(outline.path)
    if shape.under_width:
        _stroke(context, shape, shape.under, shape.under_width)
    _dip(context, shape.fill, shape.axis)
    context.fill_preserve()
    if shape.width:
        _stroke(context, shape, shape.stroke, shape.width)


def _stroke(context: Context, shape: Shape, colour: bytes, width: float) -> None:
    _dip(context, colour, shape.axis)
    context.set_line_width(width)
    context.set_line_join(shape.join)  # type: ignore[arg-type]
    context.set_line_cap(shape.cap)  # type: ignore[arg-type]
    context.stroke_preserve()


def _dip(context: Context, colour: bytes, axis: bytes) -> None:
    """Cairo keeps blue first, so red and blue change places."""
    if len(colour) == _RGBA.size:
        red, green, blue, alpha = _RGBA.unpack(colour)
        context.set_source_rgba(blue, green, red, alpha)
        return
    gradient, last = cairo.LinearGradient(*_AXIS.unpack(axis)), len(colour) // _RGBA.size - 1
    for number, (red, green, blue, alpha) in enumerate(_RGBA.iter_unpack(colour)):
        gradient.add_color_stop_rgba(1 if number == last else number * (1 / last), blue, green, red, alpha)
    context.set_source(gradient)


def _bitmap(bitmap: Bitmap, size: Size) -> Drawing:
    corners = np.frombuffer(bitmap.corners).reshape(4, 2)
    (left, top), (right, bottom) = (end(corners.astype(int), axis=0).tolist() for end in (np.min, np.max))
    box = max(left, 0), max(top, 0), min(right, size[0]), min(bottom, size[1])
    is_seen = box[0] < box[2] and box[1] < box[3]
    if not is_seen or not (perspective := _perspective(corners - (left, top), bitmap.size)):
        return Drawing(lambda context: None, (slice(0), slice(0)))
    image = Image.frombytes("RGBA", bitmap.size, bitmap.pixels).transform(
        (right - left, bottom - top), Image.Transform.PERSPECTIVE, perspective, bitmap.resampling
    )
    image = image.crop((box[0] - left, box[1] - top, box[2] - left, box[3] - top))

    def draw(context: Context) -> None:
        pixels = np.frombuffer(context.get_target().get_data(), np.uint8).reshape(size[1], size[0], 4)
        overlay(pixels[box[1] : box[3], box[0] : box[2]], image)

    return Drawing(draw, tiles_under(*box, 0))


def overlay(pixels: Pixels, image: Image.Image) -> None:
    pixels[:] = np.asarray(Image.alpha_composite(Image.fromarray(pixels), image))


def _perspective(corners: np.ndarray, size: Size) -> list[float]:
    """Pillow's map from the frame to the image. Manim leaves out an image less than half a pixel thick."""
    sides = corners[[1, 3, 2, 0]] - corners[[0, 1, 3, 2]]
    lengths = np.linalg.norm(sides, axis=1)
    longest, before = sides[lengths.argmax()], sides[lengths.argmax() - 1]
    if not lengths.max() or abs(longest[0] * before[1] - longest[1] * before[0]) / lengths.max() < 0.5:
        return []
    own = np.array([(0, 0), (1, 0), (0, 1), (1, 1)]) * size
    rows = [
        row
        for (x, y), (u, v) in zip(corners, own, strict=True)
        for row in ([x, y, 1, 0, 0, 0, -u * x, -u * y], [0, 0, 0, x, y, 1, -v * x, -v * y])
    ]
    try:
        return np.linalg.solve(rows, own.ravel()).tolist()
    except np.linalg.LinAlgError:
        return []
