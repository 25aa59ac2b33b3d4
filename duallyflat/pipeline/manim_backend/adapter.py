"""Runs a scene with no file writer of Manim's: it hands frames to a function, and keeps beats and sound."""

from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
from manim import (
    Camera,
    MovingCamera,
    MultiCamera,
    Scene,
    ThreeDCamera,
    ValueTracker,
    config,
    logger,
)
from manim.manager import Manager
from manim.renderer.cairo_renderer import CairoRenderer
from manim.scene.scene_file_writer import SceneFileWriter
from manim.utils.exceptions import EndSceneEarlyException
from manim.utils.sounds import get_full_sound_file_path

from duallyflat.errors import BadInput
from duallyflat.pipeline.manim_backend.clock import Clock, Moment
from duallyflat.pipeline.manim_backend.painting import Painter, keep_background_clear, quicken
from duallyflat.pipeline.media.audio import Sound
from duallyflat.pipeline.media.margins import with_margins
from duallyflat.pipeline.media.tiles import Pixels, Sink, no_tiles
from duallyflat.pipeline.spec.video_options import LONGEST, Quality


class Stage:
    """A scene that writes no file of its own. The frames that it `wants` go to `sink`, with straight alpha.

    A `sealed` scene runs none of the user's code, so nothing reads or writes the camera's pixels unseen.
    `settle` has the last word on Manim's settings before the camera is made, and gives the movie's quality.
    """

    def __init__(
        self,
        scene_class: type[Scene],
        transparent: bool,
        *,
        sealed: bool = False,
        settle: Callable[[], Quality] | None = None,
    ) -> None:
        self.scene, self.quality = _made(scene_class, settle or _as_configured)
        self.sink: Sink = lambda pixels, count, changed: None
        self.wants: Callable[[int, int], int] = lambda first, count: count  # how many of these frames
        # Takes the picture that a beat ends on, and whether its last frame differs from that.
        self.rest: Callable[[Pixels, bool], None] | None = None
        self.pause = 0  # the frames that a beat with no animation lasts
        self.frames = 0
        self.beats: list[range] = []  # the frames of each that has ended
        self.section_names: list[str] = []  # of those
        self._clock = Clock()
        self._last_beat: int | None = None
        self._transparent = transparent
        self._section: _Section | None = None
        self._opening: tuple[Pixels, list[Any]] | None = None
        self._last_frame: Pixels = np.zeros(0, np.uint8)
        self._last_shown: list[Any] = []
        renderer: Any = self.scene.renderer
        renderer.file_writer = self._writer = _Writer(self, renderer.file_writer)
        self.scene.manager = None
        self._manager = _Manager(self.scene)
        if transparent:
            keep_background_clear(renderer.camera)
        if type(renderer.camera) in (Camera, MovingCamera, MultiCamera, ThreeDCamera):
            quicken(renderer.camera)
        self._painter = Painter(renderer, sealed)
        if type(renderer) is CairoRenderer:
            vars(renderer).update(update_frame=self._painter.update_frame, render=self._render)

    @property
    def beat(self) -> int:
        """The number of the beat that the next frame is in, counting from 1."""
        return len(self.beats) + 1

    @property
    def is_skipping(self) -> bool:
        """Whether an animation would be skipped now. Manim's own flag tells of the one before."""
        renderer = self.scene.renderer
        return bool(
            renderer._original_skipping_status
            or self._writer.sections[-1].skip_animations
            or renderer.num_plays < config.from_animation_number
            or 0 <= config.upto_animation_number < renderer.num_plays
        )

    def run(self, last_beat: int | None = None) -> None:
        self._last_beat = last_beat
        self._section = _Section("", 0, self.is_skipping, None)
        try:
            with suppress(EndSceneEarlyException):
                self.scene.render()
        except (AttributeError, FileNotFoundError) as error:
            if not self._manager.has_rendered:
                raise
            # An overridden `render` may go on to look for the file that Manim would have written.
            logger.warning("%s is whole, but its render() then failed: %r", self.scene, error)
        with suppress(EndSceneEarlyException):
            self._end_section(is_last=True)
        self.now()

    def now(self) -> Moment:
        self._show_opening()
        return self._clock.mark(self.scene.time, float(self.frames / self.quality.fps))

    def next_section(self, name: str) -> None:
        if self._section:
            self._end_section()
            name, is_skipped = name * (name != "unnamed"), self.is_skipping
            self._section = _Section(name, self.frames, is_skipped, 0 if name else self._state())

    def begin_animation(self) -> None:
        if self.frames / self.quality.fps + self.scene.duration > LONGEST:
            raise BadInput(f"the scene is longer than the limit of {LONGEST // 3600} hours")
        self._show_opening()
        self._opening = None

    def end_animation(self, is_shown: bool) -> None:
        self.now()
        if is_shown and self.rest:
            self._last_frame = self._finished(self.scene.renderer.get_frame())
            self._last_shown = list(self.scene.mobjects)

    def picture(self, mobjects: Any = None) -> Pixels:
        renderer = self.scene.renderer
        before, static, renderer.static_image = renderer.get_frame(), renderer.static_image, None
        renderer.update_frame(self.scene, mobjects)
        pixels, renderer.static_image = renderer.get_frame(), static
        renderer.camera.set_pixel_array(before)  # the scene may yet read it
        return self._finished(pixels)

    def sound(self) -> Sound | None:
        mix = SceneFileWriter(self._writer.settings)
        for segment, time, asked, options in self._writer.sounds:
            if time is None:
                mix.add_audio_segment(segment, **options)
            elif time <= asked.time:  # it leads up to the moment, whatever was skipped before that
                start = asked.seconds + time - asked.time + 1e-6
                mix.add_audio_segment(segment[max(-1000 * start, 0) :], max(start, 0), **options)
            elif not self._clock.skips(time):
                mix.add_audio_segment(segment, self._clock.start(time, asked), **options)
        if not mix.includes_sound:
            return None
        audio = mix.audio_segment.set_sample_width(2)
        audio = audio if audio.channels <= 2 else audio.set_channels(1)
        return Sound(np.frombuffer(audio.raw_data, np.int16).reshape(-1, audio.channels), audio.frame_rate)

    def subcaptions(self) -> list[tuple[float, float, str]]:
        """The start, end and text of each, in seconds of the movie, which leaves out skipped sections."""
        clock, asked = self._clock, self._writer.subcaptions_asked
        shown = [
            (
                clock.start(each.start.total_seconds(), asked.get(index, Moment(0, 0))),
                clock.end(each.end.total_seconds()),
                each.content,
            )
            for index, each in enumerate(self._writer.subcaptions)
        ]
        return sorted((each for each in shown if each[1] - each[0] > 1e-3), key=lambda each: each[0])

    def write(self, pixels: Pixels, count: int) -> None:
        if count and (wanted := self.wants(self.frames, count)):
            finished, changed = self._finished(pixels), self._painter.changes_in(pixels)
            if changed is not None and finished.shape != pixels.shape:
                changed = None if changed.any() else no_tiles(finished)
            self.sink(finished, wanted, changed)
        self.frames += count

    def _end_section(self, *, is_last: bool = False) -> None:
        """One with no frames is a beat if it has a name, changes something, or is all that there is."""
        self.now()
        section, self._section, self._opening = self._section, None, None
        if section is None:
            return
        scene, is_still = self.scene, self.frames == section.start
        if is_still:
            if section.is_skipped:
                return
            if section.state is None and not is_last:
                self._opening = (self.picture(), list(scene.mobjects)) if scene.mobjects else None
                return
            if not section.name and (self.beats or not is_last) and section.state == self._state():
                return
        picture = None
        if self.rest:
            # As the next frame would: Manim has brought only mobjects up to date, and only after a play.
            if is_still:
                scene.update_mobjects(0)
            scene.update_self(0)
            # To clear the stage is to make way for the next section.
            picture = self.picture(None if is_still or scene.mobjects else self._last_shown)
        self._end_beat(section.name, section.start, picture)

    def _show_opening(self) -> None:
        """What is added before the first section only sets the stage, unless it would never be seen."""
        if not self._opening or not self._section or self._section.is_skipped:
            return
        (picture, added), present = self._opening, set(self.scene.get_mobject_family_members())
        if not all(
            each in present or present.issuperset(each.family_members_with_points()) for each in added
        ):
            section, self._section, self._opening = self._section, None, None
            self._end_beat("", self.frames, picture)
            self._section = section._replace(start=self.frames)

    def _end_beat(self, name: str, start: int, picture: Pixels | None) -> None:
        is_still = self.frames == start
        if picture is not None and self.rest:
            if is_still and self.pause:
                if self.wants(self.frames, self.pause):
                    self.sink(picture, self.pause, None)
                self.frames += self.pause
                self.now()
            self.rest(picture, not is_still and not np.array_equal(picture, self._last_frame))
        self.beats.append(range(start, self.frames))
        self.section_names.append(name)
        if len(self.beats) == self._last_beat:
            raise EndSceneEarlyException

    def _state(self) -> int:
        """A tracker's new value shows only once the updaters have run."""
        values = [each.points.tobytes() for each in self.scene.mobjects if isinstance(each, ValueTracker)]
        return hash((self.picture().tobytes(), *values))

    def _render(self, scene: Scene, time: float, mobjects: Any = None) -> None:
        renderer = self.scene.renderer
        pixels = self._painter.paint(scene, mobjects) if self.wants(self.frames, 1) else None
        renderer.add_frame(pixels)

    def _finished(self, pixels: Pixels) -> Pixels:
        """At the movie's size. Cairo multiplies colours by their alpha, and video formats do not."""
        pixels = with_margins(pixels, self.quality[:2], self.scene.camera.background[0, 0])
        if self._transparent:
            partly = np.nonzero((pixels[..., 3] > 0) & (pixels[..., 3] < 255))
            values = pixels[partly].astype(np.uint32)
            values[:, :3] = np.minimum((255 * values[:, :3] + values[:, 3:] // 2) // values[:, 3:], 255)
            pixels = pixels.copy()
            pixels[partly] = values
        return pixels


class _Section(NamedTuple):
    name: str
    start: int  # a frame
    is_skipped: bool
    state: int | None  # of the scene as it began; the section that Manim opens by itself has none


def _as_configured() -> Quality:
    return Quality(*config.frame_size, Fraction(config.frame_rate).limit_denominator(1001))


def _made(scene_class: type[Scene], settle: Callable[[], Quality]) -> tuple[Any, Quality]:
    """A scene's own `__init__` may change the settings before it calls Manim's, which makes the camera."""
    original, settled = Scene.__init__, []

    def init(scene: Scene, *args: Any, **options: Any) -> None:
        if isinstance(scene, scene_class):
            settled.append((settle(), config.frame_size))
        original(scene, *args, **options)

    Scene.__init__ = init  # type: ignore[method-assign, assignment]
    try:
        scene = scene_class()
    finally:
        Scene.__init__ = original  # type: ignore[method-assign]
    if not settled:
        raise BadInput(f"{scene_class.__name__}.__init__ must call super().__init__()")
    quality, config.frame_size = settled[0]
    config.frame_rate = float(quality.fps)
    return scene, quality


class _Manager(Manager[Any]):
    has_rendered = False

    def render(self, preview: bool = False) -> bool:
        result = super().render(preview=False)
        self.has_rendered = True
        return result

    def add_sound(self, sound_file: str, time_offset: float = 0, gain: Any = None, **options: Any) -> None:
        """Manim would drop the first sound after a skipped stretch."""
        self.file_writer.add_sound(sound_file, self.time + time_offset, gain, **options)

    def add_subcaption(self, content: str, duration: float = 1, offset: float = 0) -> None:
        writer: Any = self.file_writer
        writer.subcaptions_asked[len(writer.subcaptions)] = writer.stage.now()
        super().add_subcaption(content, duration, offset)


class _Writer(SceneFileWriter):
    """Sounds are mixed at the end, when it is known what was skipped."""

    def __init__(self, stage: Stage, first: SceneFileWriter) -> None:
        """`first` has what the scene's `__init__` added."""
        self.stage = stage
        super().__init__(stage.scene.file_writer_settings)
        self.sections, self.subcaptions = first.sections, first.subcaptions
        self.subcaptions_asked: dict[int, Moment] = {}
        self.sounds: list[tuple[Any, float | None, Moment, dict[str, Any]]] = []
        if first.includes_sound:
            self.sounds.append((first.audio_segment, 0, Moment(0, 0), {}))

    def next_section(self, name: str, type_: str, skip_animations: bool) -> None:
        super().next_section(name, type_, skip_animations)
        self.stage.next_section(name)

    def begin_animation(self, allow_write: bool = False, **where: Any) -> None:
        if allow_write:
            self.stage.begin_animation()

    def end_animation(self, allow_write: bool = False) -> None:
        self.stage.end_animation(allow_write)

    def write_frame(self, pixels: Any, *, repeat: int = 1) -> None:
        self.stage.write(pixels, repeat)

    def add_sound(self, sound_file: Any, *args: Any, **options: Any) -> None:
        if self.stage.is_skipping:
            return
        # FFmpeg reads files unseen by Python; opening it here makes the sound part of the fingerprint.
        get_full_sound_file_path(sound_file, self.settings.assets_dir).open("rb").close()
        super().add_sound(sound_file, *args, **options)

    def add_audio_segment(
        self, new_segment: Any, time: float | None = None, gain_to_background: Any = None
    ) -> None:
        if not self.stage.is_skipping:
            self.sounds.append(
                (new_segment, time, self.stage.now(), {"gain_to_background": gain_to_background})
            )
