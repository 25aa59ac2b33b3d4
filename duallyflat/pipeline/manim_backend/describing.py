"""Says what one of Manim's own cameras would draw, as plain data."""

from collections.abc import Iterable
from contextlib import AbstractContextManager
from functools import cache
from operator import attrgetter
from typing import Any

import numpy as np
from manim import Camera, Mobject, MovingCamera, ThreeDCamera, VMobject
from manim.camera.camera import CAP_STYLE_MAP, LINE_JOIN_MAP
from manim.mobject.types.image_mobject import AbstractImageMobject
from manim.mobject.types.point_cloud_mobject import PMobject

from duallyflat.figures.patching import patched
from duallyflat.pipeline.manim_backend import faces
from duallyflat.pipeline.manim_backend.drawings import Bitmap, Matrix, Shape
from duallyflat.pipeline.media.tiles import Pixels

CAMERAS = (Camera, MovingCamera, ThreeDCamera)
_JOINS, _CAPS = ({key: int(value) for key, value in each.items()} for each in (LINE_JOIN_MAP, CAP_STYLE_MAP))
_ONE_COLOUR = 32  # bytes


def drawings_of(camera: Any, mobjects: Iterable[Any], pixels: Pixels) -> list[Shape | Bitmap] | None:
    """There are none if only Manim can paint one of the mobjects. `pixels` are the camera's."""
    shown = _in_order(mobjects, camera.use_z_index)
    if not all(map(_is_described, shown)):
        return None
    # A camera keeps the matrix that it had when it first drew a curve.
    has_curves = any(isinstance(each, VMobject) for each in shown)
    matrix = tuple(camera.get_cairo_context(pixels).get_matrix()) if has_curves else ()
    shown = [each for each in shown if isinstance(each, (VMobject, AbstractImageMobject))]
    drawings = (
        _shape(camera, each, matrix) if isinstance(each, VMobject) else _bitmap(camera, each)
        for each in shown
    )
    if not isinstance(camera, ThreeDCamera):
        return list(drawings)
    camera.reset_rotation_matrix()
    with _extents_remembered():
        return faces.as_seen(camera, shown, list(drawings))


def _in_order(mobjects: Iterable[Any], by_z_index: bool) -> list[Any]:
    """As `Camera.get_mobjects_to_display`, where one that comes twice is drawn at its last place."""
    seen, found = set(), []

    def visit(mobject: Any) -> None:
        if mobject not in seen:
            seen.add(mobject)
            for part in reversed(mobject.submobjects):
                visit(part)
            if len(mobject.points):
                found.append(mobject)

    for mobject in reversed(list(mobjects)):
        visit(mobject)
    found.reverse()
    return sorted(found, key=attrgetter("z_index")) if by_z_index else found


def _extents_remembered() -> AbstractContextManager[None]:
    """Each piece of an axis in space asks for the ends of the whole axis. Nothing moves within a frame."""
    find = Mobject.get_critical_point
    known = cache(lambda mobject, *direction: find(mobject, np.array(direction)))
    return patched(Mobject, "get_critical_point", lambda self, direction: known(self, *direction).copy())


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
