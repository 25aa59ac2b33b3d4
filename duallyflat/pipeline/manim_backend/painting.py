"""Paints the same pixels as Manim's camera does, but faster."""

from functools import partial
from struct import Struct
from typing import Any, NamedTuple

import cairo
import numpy as np
from manim import Camera, LineJointType, MovingCamera, MultiCamera, Scene, ThreeDCamera, VMobject
from manim.mobject.types.image_mobject import AbstractImageMobject
from manim.mobject.types.point_cloud_mobject import PMobject
from manim.renderer.cairo_renderer import CairoRenderer
from manim.utils.iterables import list_update
from PIL import Image

from duallyflat.pipeline.manim_backend.repainting import Context, Drawing, Repainter
from duallyflat.pipeline.media.tiles import Pixels, Tiles, no_tiles, tiles_under

_CURVE = Struct("12d")  # four points in space
_MOST_SHADES = 20_000


class _Painted(NamedTuple):
    """A mobject as it was last painted."""

    points: bytes
    pen: object  # all that its look depends on, apart from its points
    path: cairo.Path
    extents: tuple[float, float, float, float]
    drawing: Drawing  # it keeps the mobject alive, so that no other can take its id


class Painter:
    """Repaints what changed, if a frame is all vectors under a flat camera. Manim paints other frames."""

    def __init__(self, renderer: Any, sealed: bool) -> None:
        self._renderer, self._sealed = renderer, sealed
        self._shape = renderer.camera.pixel_array.shape
        self._repainter = Repainter(*self._shape[:2])
        self._painted: dict[int, _Painted] = {}
        self._background: Any = None
        self._unsent: Tiles | None = None  # the tiles that changed since the last `changes_in`

    def update_frame(self, scene: Scene, mobjects: Any = None, *args: Any, **options: Any) -> None:
        if args or options:
            CairoRenderer.update_frame(self._renderer, scene, mobjects, *args, **options)
        elif (pixels := self.paint(scene, mobjects)) is self._repainter.frame and self._sealed:
            self._renderer.camera.set_pixel_array(pixels)

    def paint(self, scene: Scene, mobjects: Any) -> Pixels:
        renderer, camera = self._renderer, self._renderer.camera
        background = camera.background if renderer.static_image is None else renderer.static_image
        is_flat = type(camera) in (Camera, MovingCamera) and background.shape == self._shape
        wanted = mobjects or list_update(scene.mobjects, scene.foreground_mobjects)
        shown = camera.get_mobjects_to_display(wanted) if is_flat else []
        if not is_flat or any(map(_needs_pixels, shown)):
            CairoRenderer.update_frame(renderer, scene, mobjects)
            return camera.pixel_array

        context, matrix = self._repainter.context, camera.get_cairo_context(camera.pixel_array).get_matrix()
        if matrix != context.get_matrix():
            context.set_matrix(matrix)
            self._painted = {}
        self._painted = {
            id(mobject): self._examine(camera, mobject) for mobject in shown if isinstance(mobject, VMobject)
        }
        drawings = [each.drawing for each in self._painted.values()]
        changed = self._repainter.paint(background, drawings, whole=self._is_new(background))
        if self._unsent is not None:
            self._unsent |= changed
        if not self._sealed:
            camera.set_pixel_array(self._repainter.frame)
        return self._repainter.frame

    def changes_in(self, pixels: Pixels) -> Tiles | None:
        """Where the pixels differ from those last asked about, if that is known."""
        is_ours = pixels is self._repainter.frame
        changes, self._unsent = self._unsent, no_tiles(pixels) if is_ours else None
        return changes if is_ours else None

    def _is_new(self, background: Pixels) -> bool:
        """The camera's own background may be changed in place, so it is compared with a copy."""
        known = self._background
        is_exposed = not self._sealed and background is self._renderer.camera.background
        if background is known or (is_exposed and _same(background, known)):
            return False
        self._background = background.copy() if is_exposed else background
        return True

    def _examine(self, camera: Any, mobject: Any) -> _Painted:
        points = mobject.points.tobytes()
        widths = mobject.get_stroke_width(), mobject.get_stroke_width(background=True)
        fill, line = mobject.get_fill_rgbas(), mobject.get_stroke_rgbas()
        under = mobject.get_stroke_rgbas(background=True)
        has_gradient = len(fill) + len(line) + len(under) > 3
        pen = (
            (fill.tobytes(), line.tobytes(), under.tobytes()),
            has_gradient and np.array(mobject.get_gradient_start_and_end_points()).tobytes(),
            (widths, camera.cairo_line_width_multiple, mobject.joint_type, mobject.cap_style),
        )
        known = self._painted.get(id(mobject))
        if known and known.points == points and known.pen == pen:
            return known

        context = self._repainter.context
        if known and known.points == points:
            path, extents = known.path, known.extents
        else:
            _trace(camera, context, mobject)
            path, (left, bottom, right, top) = context.copy_path(), context.path_extents()
            extents = (*context.user_to_device(left, top), *context.user_to_device(right, bottom))
        # A mitre reaches up to five widths from its corner.
        reach = (0.75 if mobject.joint_type is LineJointType.ROUND else 5) * max(widths)
        across = max(map(abs, context.user_to_device_distance(reach, reach)))
        margin = 2 + across * camera.cairo_line_width_multiple
        drawing = Drawing(partial(_draw, camera, mobject, path), tiles_under(*extents, margin))
        return _Painted(points, pen, path, extents, drawing)


def _needs_pixels(mobject: Any) -> bool:
    if isinstance(mobject, VMobject):
        return bool(mobject.get_background_image())
    return isinstance(mobject, (PMobject, AbstractImageMobject))


def _same(pixels: Pixels, other: Pixels | None) -> bool:
    return other is not None and np.array_equal(pixels.ravel().view(np.uint64), other.ravel().view(np.uint64))


def _draw(camera: Any, mobject: VMobject, path: cairo.Path, context: Context) -> None:
    context.new_path()
    context.append_path(path)
    camera.apply_stroke(context, mobject, background=True)
    camera.apply_fill(context, mobject)
    camera.apply_stroke(context, mobject)


def _trace(camera: Any, context: Context, mobject: Any) -> None:
    """The calls that `Camera.set_cairo_context_path` makes, but with Python's floats, which are faster."""
    points = camera.transform_points_pre_display(mobject, mobject.points)
    if len(points) % 4 or not len(points):
        Camera.set_cairo_context_path(camera, context, mobject)
        return
    meet, curve_to = mobject.consider_points_equals_2d, context.curve_to
    # Most ends are plainly apart, and asking Manim about each is slow.
    far = mobject.tolerance_for_point_equality + 1e-4 * float(np.abs(points).max())
    start = x, y = points[0, :2].tolist()
    context.new_path()
    context.move_to(x, y)
    for x0, y0, _, x1, y1, _, x2, y2, _, x3, y3, _ in _CURVE.iter_unpack(np.asarray(points, float).tobytes()):
        if (x0 != x or y0 != y) and (abs(x0 - x) > far or abs(y0 - y) > far or not meet((x, y), (x0, y0))):
            if not abs(start[0] - x) > far and meet(start, (x, y)):
                context.close_path()
            start = x0, y0
            context.move_to(x0, y0)
        curve_to(x1, y1, x2, y2, x3, y3)
        x, y = x3, y3
    if meet(start, (x, y)):
        context.close_path()


def speed_up(camera: Any) -> None:
    """For the frames that Manim paints itself. A camera class of the user's is left as it is."""
    if type(camera) not in (Camera, MovingCamera, MultiCamera, ThreeDCamera):
        return

    def overlay(pixels: Pixels, image: Image.Image) -> None:
        if box := image.getbbox():
            part = pixels[box[1] : box[3], box[0] : box[2]]
            part[:] = np.asarray(Image.alpha_composite(camera.get_image(part), image.crop(box)))

    camera.set_cairo_context_path, camera.overlay_PIL_image = partial(_trace, camera), overlay
    if isinstance(camera, ThreeDCamera):
        _remember_shading(camera)


def _remember_shading(camera: Any) -> None:
    """A face's shade does not depend on where the camera is."""
    shade = camera.modified_rgbas
    known: dict[object, Any] = {}

    def shaded(face: Any, rgbas: Any) -> Any:
        if not (face.shade_in_3d and camera.should_apply_shading):
            return rgbas
        key = face.points.tobytes(), rgbas.tobytes(), camera.light_source.points.tobytes()
        if key not in known:
            if len(known) > _MOST_SHADES:
                known.clear()
            known[key] = shade(face, rgbas)
        return known[key]

    camera.modified_rgbas = shaded


def keep_background_clear(camera: Any) -> None:
    """Manim keeps a colour in a clear background, and Cairo would add it to whatever is drawn."""
    paint = camera.init_background

    def init_background() -> None:
        paint()
        camera.background[..., :3] = camera.background[..., :3] * (camera.background[..., 3:] / 255)

    camera.init_background = init_background
    init_background()
