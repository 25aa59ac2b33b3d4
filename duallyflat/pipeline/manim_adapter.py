"""The only module that touches Manim's renderer, camera and file writer: it hands frames to a function."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import pairwise
from struct import Struct
from typing import Any, NamedTuple

import cairo
import numpy as np
from manim import Camera, LineJointType, MovingCamera, MultiCamera, Scene, ThreeDCamera, VMobject, config
from manim.mobject.types.image_mobject import AbstractImageMobject
from manim.mobject.types.point_cloud_mobject import PMobject
from manim.renderer.cairo_renderer import CairoRenderer
from manim.scene.scene_file_writer import SceneFileWriter
from manim.utils.exceptions import EndSceneEarlyException
from manim.utils.iterables import list_update
from manim.utils.sounds import get_full_sound_file_path
from PIL import Image

from duallyflat.errors import BadInput
from duallyflat.pipeline.repainting import Context, Ink, Repainter
from duallyflat.pipeline.screen import LONGEST
from duallyflat.pipeline.sounds import Sound
from duallyflat.pipeline.tiles import Pixels, Sink, Tiles, no_tiles, tiles_under

_CURVE = Struct("12d")  # four points in space
_MOST_SHADES = 20_000


class Stage:
    """A scene that writes no file of its own. The frames that it `wants` go to `sink`, with straight alpha.

    A `sealed` scene runs none of the user's code, so nothing reads or writes the camera's pixels unseen.
    """

    def __init__(self, scene_class: type[Scene], transparent: bool, *, sealed: bool = False) -> None:
        self.scene: Any = scene_class()
        self.sink: Sink = lambda pixels, count, changed: None
        self.wants: Callable[[int, int], int] = lambda first, count: count  # how many of these frames
        self.frames = 0
        self.section_names = [""]  # of the beats
        self._starts = [0]
        self._clock = [(0.0, 0)]  # Manim's time and our frame, wherever a section starts
        self._last_beat: int | None = None
        self._transparent = transparent
        renderer: Any = self.scene.renderer
        renderer.file_writer = _Writer(self)
        if transparent:
            _keep_background_clear(renderer.camera)
        if type(renderer.camera) in (Camera, MovingCamera, MultiCamera, ThreeDCamera):
            _quicken(renderer.camera)
        self._painter = _Painter(renderer, sealed)
        if type(renderer) is CairoRenderer:
            vars(renderer).update(update_frame=self._painter.update_frame, render=self._render)

    @property
    def beats(self) -> list[range]:
        """The frames of each section so far. One without any is not a beat."""
        return [range(*ends) for ends in pairwise([*self._starts, self.frames]) if ends[0] < ends[1]]

    @property
    def beat(self) -> int:
        """The number of the beat that the next frame is in, counting from 1."""
        return len(self._starts)

    def run(self, last_beat: int | None = None) -> None:
        self._last_beat = last_beat
        self.scene.setup()
        with suppress(EndSceneEarlyException):
            self.scene.construct()
        self.scene.tear_down()

    def next_section(self, name: str) -> None:
        self._clock.append((self.scene.time, self.frames))
        if self.frames > self._starts[-1]:
            if self.beat == self._last_beat:
                raise EndSceneEarlyException
            self._starts.append(self.frames)
        self.section_names[self.beat - 1 :] = [name]

    def picture(self) -> Pixels:
        renderer = self.scene.renderer
        renderer.static_image = None
        renderer.update_frame(self.scene)
        return self._straightened(renderer.get_frame())

    def sound(self) -> Sound | None:
        writer = self.scene.renderer.file_writer
        if not writer.includes_sound:
            return None
        audio = writer.audio_segment.set_sample_width(2)
        audio = audio if audio.channels <= 2 else audio.set_channels(1)
        return Sound(np.frombuffer(audio.raw_data, np.int16).reshape(-1, audio.channels), audio.frame_rate)

    def subcaptions(self) -> list[tuple[float, float, str]]:
        """The start, end and text of each, in seconds of the movie, which leaves out skipped sections."""
        added = sorted(self.scene.renderer.file_writer.subcaptions, key=lambda each: each.start)
        times, frames = np.transpose([*self._clock, (self.scene.time, self.frames)])
        seconds = [[each.start.total_seconds(), each.end.total_seconds()] for each in added]
        shown = np.interp(seconds, times, frames) / config.frame_rate
        return [
            (float(a), float(b), each.content) for (a, b), each in zip(shown, added, strict=True) if a < b
        ]

    def write(self, pixels: Pixels, count: int) -> None:
        if wanted := self.wants(self.frames, count):
            self.sink(self._straightened(pixels), wanted, self._painter.changes_in(pixels))
        self.frames += count

    def _render(self, scene: Scene, time: float, mobjects: Any = None) -> None:
        renderer = self.scene.renderer
        pixels = self._painter.paint(scene, mobjects) if self.wants(self.frames, 1) else None
        renderer.add_frame(pixels)

    def _straightened(self, pixels: Pixels) -> Pixels:
        """Cairo multiplies colours by their alpha, and video formats do not."""
        if self._transparent:
            partly = np.nonzero((pixels[..., 3] > 0) & (pixels[..., 3] < 255))
            values = pixels[partly].astype(np.uint32)
            values[:, :3] = np.minimum((255 * values[:, :3] + values[:, 3:] // 2) // values[:, 3:], 255)
            pixels = pixels.copy()
            pixels[partly] = values
        return pixels


class _Writer(SceneFileWriter):
    def __init__(self, stage: Stage) -> None:
        self._stage = stage
        super().__init__(stage.scene.file_writer_settings)

    def next_section(self, name: str, type_: str, skip_animations: bool) -> None:
        self._stage.next_section(name)
        super().next_section(name, type_, skip_animations)

    def begin_animation(self, allow_write: bool = False, **where: Any) -> None:
        if allow_write and self._stage.frames / config.frame_rate + self._stage.scene.duration > LONGEST:
            raise BadInput(f"the scene is longer than the limit of {LONGEST // 3600} hours")

    def write_frame(self, pixels: Any, *, repeat: int = 1) -> None:
        self._stage.write(pixels, repeat)

    def add_sound(self, sound_file: Any, *args: Any, **options: Any) -> None:
        # FFmpeg reads files unseen by Python; opening it here makes the sound part of the fingerprint.
        get_full_sound_file_path(sound_file, self.settings.assets_dir).open("rb").close()
        super().add_sound(sound_file, *args, **options)


class _Seen(NamedTuple):
    """A mobject as it was last painted."""

    points: bytes
    pen: object
    path: cairo.Path
    extents: tuple[float, float, float, float]
    ink: Ink  # it holds the mobject, whose id therefore stays its own


class _Painter:
    """Repaints what changed, if a frame is all vectors under a flat camera. Manim paints any other."""

    def __init__(self, renderer: Any, sealed: bool) -> None:
        self._renderer, self._sealed = renderer, sealed
        self._shape = renderer.camera.pixel_array.shape
        self._repainter = Repainter(*self._shape[:2])
        self._seen: dict[int, _Seen] = {}
        self._background: Any = None
        self._unsent: Tiles | None = None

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
            self._seen = {}
        self._seen = {
            id(mobject): self._look_at(camera, mobject) for mobject in shown if isinstance(mobject, VMobject)
        }
        inks = [seen.ink for seen in self._seen.values()]
        changed = self._repainter.paint(background, inks, anew=self._is_new(background))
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
        known, is_exposed = (
            self._background,
            not self._sealed and background is self._renderer.camera.background,
        )
        if background is known or (is_exposed and _same(background, known)):
            return False
        self._background = background.copy() if is_exposed else background
        return True

    def _look_at(self, camera: Any, mobject: Any) -> _Seen:
        points, widths = (
            mobject.points.tobytes(),
            (mobject.get_stroke_width(), mobject.get_stroke_width(True)),
        )
        fill, line, under = (
            mobject.get_fill_rgbas(),
            mobject.get_stroke_rgbas(),
            mobject.get_stroke_rgbas(True),
        )
        is_graded = len(fill) + len(line) + len(under) > 3
        pen = (
            (fill.tobytes(), line.tobytes(), under.tobytes()),
            is_graded and np.array(mobject.get_gradient_start_and_end_points()).tobytes(),
            (widths, camera.cairo_line_width_multiple, mobject.joint_type, mobject.cap_style),
        )
        known = self._seen.get(id(mobject))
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
        reach = (
            2
            + max(map(abs, context.user_to_device_distance(reach, reach))) * camera.cairo_line_width_multiple
        )
        ink = Ink(partial(_draw, camera, mobject, path), tiles_under(*extents, reach))
        return _Seen(points, pen, path, extents, ink)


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
    """The calls that `Camera.set_cairo_context_path` makes, with Python's floats, which pass more quickly."""
    points = camera.transform_points_pre_display(mobject, mobject.points)
    if len(points) % 4 or not len(points):
        Camera.set_cairo_context_path(camera, context, mobject)
        return
    meet, curve_to = mobject.consider_points_equals_2d, context.curve_to
    start = x, y = points[0, :2].tolist()
    context.new_path()
    context.move_to(x, y)
    for x0, y0, _, x1, y1, _, x2, y2, _, x3, y3, _ in _CURVE.iter_unpack(np.asarray(points, float).tobytes()):
        if (x0 != x or y0 != y) and not meet((x, y), (x0, y0)):
            if meet(start, (x, y)):
                context.close_path()
            start = x0, y0
            context.move_to(x0, y0)
        curve_to(x1, y1, x2, y2, x3, y3)
        x, y = x3, y3
    if meet(start, (x, y)):
        context.close_path()


def _quicken(camera: Any) -> None:
    """Quicker ways to the same pixels, for the frames that Manim's camera paints."""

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


def _keep_background_clear(camera: Any) -> None:
    """Manim keeps a colour in a clear background, and Cairo would add it to whatever is drawn."""
    paint = camera.init_background

    def init_background() -> None:
        paint()
        camera.background[..., :3] = camera.background[..., :3] * (camera.background[..., 3:] / 255)

    camera.init_background = init_background
    init_background()
