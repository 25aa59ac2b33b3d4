"""Makes Manim's renderer describe its frames, and paint them only for a scene that looks at the pixels."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np
from manim import Camera, MultiCamera, Scene
from manim.renderer.cairo_renderer import CairoRenderer
from manim.utils.iterables import list_update
from PIL import Image

from duallyflat.pipeline.manim_backend.describing import CAMERAS, drawings_of
from duallyflat.pipeline.manim_backend.drawings import Frame
from duallyflat.pipeline.manim_backend.painting import Painter, overlay, trace
from duallyflat.pipeline.media.tiles import Pixels

# As they are before the user's code has run, which may replace their methods.
_STOCK = {kind: dict(vars(kind)) for kind in CAMERAS}
_METHODS = {name for each in _STOCK.values() for name, value in each.items() if callable(value)}


class Recorder:
    """The renderer's arrays are taken away, and one is put back, up to date, when anything asks for it.

    From then on the scene may hold it, so the camera's pixels are painted at every frame, and its background
    is read at every frame.
    """

    def __init__(self, renderer: Any, transparent: bool) -> None:
        self._renderer, self._camera = renderer, renderer.camera
        self._painter = Painter()
        self._pixels: Pixels = self._camera.pixel_array
        self._transparent = transparent
        self._is_stock = type(renderer) is CairoRenderer and type(self._camera) in CAMERAS
        self._own = {"init_background"} | _speed_up(self._camera)  # the camera's methods that are ours
        self._background = Frame((0, 0), b"", (), b"")
        init_background = self._camera.init_background
        self._camera.init_background = lambda: self._keep_background(init_background)
        self._keep_background(init_background if transparent else lambda: None)
        self._latest = self._static = self.of_pixels(self._pixels)
        if self._is_stock:
            _withhold(self._camera, "pixel_array", self._painted)
            renderer.update_frame, renderer.get_frame = self._update, self._copy
            renderer.save_static_frame_data = self._save_static

    def latest(self) -> Frame:
        """What the camera shows."""
        camera = self._renderer.camera
        return self.of_pixels(camera.pixel_array) if "pixel_array" in vars(camera) else self._latest

    def next_frame(self, scene: Scene, mobjects: Any) -> Frame:
        self._renderer.update_frame(scene, mobjects)
        return self._latest if self._renderer.update_frame == self._update else self.latest()

    def whole(self, scene: Scene, mobjects: Any) -> Frame:
        """The mobjects without Manim's static image. The camera goes on showing what it did."""
        renderer, camera, latest = self._renderer, self._renderer.camera, self._latest
        is_painted = "pixel_array" in vars(camera)
        if not is_painted and (frame := self._described(scene, mobjects, self._blank())):
            return frame
        before, static, renderer.static_image = renderer.get_frame(), renderer.static_image, None
        frame = self.next_frame(scene, mobjects)
        renderer.static_image, self._latest = static, latest
        camera.set_pixel_array(before)
        return frame

    def of_pixels(self, pixels: Pixels) -> Frame:
        camera = self._renderer.camera
        margin = camera.background[0, 0].tobytes() if "background" in vars(camera) else None
        return Frame(pixels.shape[1::-1], pixels.tobytes(), (), margin or self._background.margin)

    def _update(self, scene: Scene, mobjects: Any = None, *args: Any, **options: Any) -> None:
        renderer, camera = self._renderer, self._renderer.camera
        if "static_image" not in vars(renderer):
            under = self._static
        else:
            under = self._blank() if renderer.static_image is None else self.of_pixels(renderer.static_image)
        is_held = "pixel_array" in vars(camera)
        if not (args or options) and (frame := self._described(scene, mobjects, under)):
            self._latest = frame
            if is_held:
                camera.set_pixel_array(self._painter.paint(frame)[0])
            return
        is_ours_alone = not is_held and self._is_unchanged()
        if is_ours_alone:
            camera.pixel_array = self._pixels
        CairoRenderer.update_frame(renderer, scene, mobjects, *args, **options)
        self._latest = self.of_pixels(camera.pixel_array)
        if is_ours_alone:
            self._pixels = vars(camera).pop("pixel_array")

    def _save_static(self, scene: Scene, mobjects: Any) -> None:
        self._renderer.static_image = None
        if mobjects:
            static = self._static = self.next_frame(scene, mobjects)
            _withhold(self._renderer, "static_image", lambda: self._painter.paint(static)[0].copy())

    def _described(self, scene: Scene, mobjects: Any, under: Frame) -> Frame | None:
        camera = self._camera
        if not self._is_unchanged() or under.size != (camera.pixel_width, camera.pixel_height):
            return None
        mobjects = mobjects or list_update(scene.mobjects, scene.foreground_mobjects)
        drawings = drawings_of(camera, mobjects, vars(camera).get("pixel_array", self._pixels))
        return None if drawings is None else under._replace(drawings=(*under.drawings, *drawings))

    def _is_unchanged(self) -> bool:
        """Whether the camera is the one that the scene began with, and paints as Manim wrote it."""
        return (
            self._renderer.camera is self._camera
            and vars(self._camera).keys() & _METHODS == self._own
            and all(stock.items() <= vars(kind).items() for kind, stock in _STOCK.items())
        )

    def _copy(self) -> Pixels:
        return self._painter.paint(self.latest())[0].copy()

    def _painted(self) -> Pixels:
        pixels = self._painter.paint(self._latest)[0]
        if pixels.shape != self._pixels.shape:
            return pixels.copy()
        self._pixels[:] = pixels  # the camera has a Cairo context for this very array
        return self._pixels

    def _blank(self) -> Frame:
        if (pixels := vars(self._camera).get("background")) is not None:
            frame = self.of_pixels(np.asarray(pixels, np.uint8))
            self._background = self._background if frame == self._background else frame
        return self._background

    def _keep_background(self, init_background: Callable[[], None]) -> None:
        init_background()
        camera = self._camera
        pixels = camera.background
        if self._transparent:  # Manim keeps a colour in a clear background, which Cairo would add to all
            pixels[..., :3] = pixels[..., :3] * (pixels[..., 3:] / 255)
        if self._is_stock:
            colour = pixels[0, 0].tobytes()
            is_plain = pixels.tobytes() == colour * (pixels.size // 4)
            self._background = Frame(
                pixels.shape[1::-1], colour if is_plain else pixels.tobytes(), (), colour
            )
            _withhold(camera, "background", lambda: pixels)


def _withhold(owner: Any, name: str, make: Callable[[], Pixels]) -> None:
    """Removes an attribute until it is next read or set."""
    if not hasattr(owner, "_withheld"):
        owner.__class__, owner._withheld = _withholding(owner.__class__), {}
    owner._withheld[name] = make
    del vars(owner)[name]


@cache
def _withholding(kind: type) -> type:
    def missing(self: Any, name: str) -> Pixels:
        if name not in vars(self).get("_withheld", ()):
            raise AttributeError(f"{kind.__name__!r} object has no attribute {name!r}")
        return vars(self).setdefault(name, self._withheld[name]())

    return type(kind.__name__, (kind,), {"__getattr__": missing})


def _speed_up(camera: Any) -> set[str]:
    """For the frames that Manim paints itself. A camera class of the user's is left as it is."""
    is_patched = any(not stock.items() <= vars(kind).items() for kind, stock in _STOCK.items())
    if type(camera) not in (*CAMERAS, MultiCamera) or is_patched or vars(camera).keys() & _METHODS:
        return set()
    camera.set_cairo_context_path, camera.overlay_PIL_image = partial(_trace, camera), _overlay
    return {"set_cairo_context_path", "overlay_PIL_image"}


def _trace(camera: Camera, context: Any, mobject: Any) -> None:
    points = camera.transform_points_pre_display(mobject, mobject.points)
    trace(context, np.asarray(points, float).tobytes(), mobject.tolerance_for_point_equality)


def _overlay(pixels: Pixels, image: Image.Image) -> None:
    if box := image.getbbox():
        overlay(pixels[box[1] : box[3], box[0] : box[2]], image.crop(box))
