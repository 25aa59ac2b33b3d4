"""Says what one of Manim's own cameras would draw, as plain data."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from manim import Camera, MovingCamera, ThreeDCamera, VMobject
from manim.camera.camera import CAP_STYLE_MAP, LINE_JOIN_MAP
from manim.mobject.types.image_mobject import AbstractImageMobject
from manim.mobject.types.point_cloud_mobject import PMobject

from duallyflat.pipeline.manim_backend import faces
from duallyflat.pipeline.manim_backend.drawings import Bitmap, Matrix, Shape
from duallyflat.pipeline.media.tiles import Pixels

CAMERAS = (Camera, MovingCamera, ThreeDCamera)
_JOINS, _CAPS = ({key: int(value) for key, value in each.items()} for each in (LINE_JOIN_MAP, CAP_STYLE_MAP))
_ONE_COLOUR = 32  # bytes


def drawings_of(camera: Any, mobjects: Iterable[Any], pixels: Pixels) -> list[Shape | Bitmap] | None:
    """There are none if only Manim can paint one of the mobjects. `pixels` are the camera's."""
    is_3d = isinstance(camera, ThreeDCamera)
    if is_3d:
        camera.reset_rotation_matrix()
    shown = Camera.get_mobjects_to_display(camera, mobjects)
    if not all(map(_is_described, shown)):
        return None
    # A camera keeps the matrix that it had when it first drew a curve.
    has_curves = any(isinstance(each, VMobject) for each in shown)
    matrix = tuple(camera.get_cairo_context(pixels).get_matrix()) if has_curves else ()
    shown = [each for each in shown if isinstance(each, (VMobject, AbstractImageMobject))]
    drawings = [
        _shape(camera, each, matrix) if isinstance(each, VMobject) else _bitmap(camera, each)
        for each in shown
    ]
    return faces.as_seen(camera, shown, drawings) if is_3d else drawings


def _is_described(mobject: Any) -> bool:
    if isinstance(mobject, VMobject):
        return not mobject.get_background_image()
    if isinstance(mobject, AbstractImageMobject):
        pixels, points = mobject.get_pixel_array(), mobject.points
        is_rgba = pixels.dtype == np.uint8 and pixels.shape[2:] == (4,)
        return is_rgba and len(points) == 4 and bool(np.isfinite(points).all())
    return not isinstance(mobject, PMobject)


def _shape(camera: Any, mobject: Any, matrix: Matrix) -> Shape:
    width, under_width = mobject.get_stroke_width(), mobject.get_stroke_width(True)
    fill = np.asarray(mobject.get_fill_rgbas(), float).tobytes()
    stroke = np.asarray(mobject.get_stroke_rgbas(), float).tobytes() if width else b""
    under = np.asarray(mobject.get_stroke_rgbas(True), float).tobytes() if under_width else b""
    has_gradient = len(fill) != _ONE_COLOUR or len(stroke) > _ONE_COLOUR or len(under) > _ONE_COLOUR
    return Shape(
        matrix,
        np.asarray(mobject.points, float).tobytes(),
        fill,
        stroke,
        float(width * camera.cairo_line_width_multiple),
        under,
        float(under_width * camera.cairo_line_width_multiple),
        _JOINS[mobject.joint_type],
        _CAPS[mobject.cap_style],
        np.array(mobject.get_gradient_start_and_end_points(), float).tobytes() if has_gradient else b"",
        float(mobject.tolerance_for_point_equality),
    )


def _bitmap(camera: Any, mobject: Any) -> Bitmap:
    pixels, corners = mobject.get_pixel_array(), camera.points_to_subpixel_coords(mobject, mobject.points)
    return Bitmap(pixels.tobytes(), pixels.shape[1::-1], corners.tobytes(), int(mobject.resampling_algorithm))
