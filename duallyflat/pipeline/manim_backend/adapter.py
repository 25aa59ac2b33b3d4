"""Runs a Manim scene, hands its frames to a function, and divides them into beats by its sections."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
from manim import Scene, ValueTracker, config, logger
from manim.renderer.cairo_renderer import CairoRenderer
from manim.utils.exceptions import EndSceneEarlyException

from duallyflat.errors import BadInput
from duallyflat.figures.patching import patched
from duallyflat.pipeline.manim_backend import soundtrack
from duallyflat.pipeline.manim_backend.drawings import Frame
from duallyflat.pipeline.manim_backend.hooks import StageManager, StageWriter
from duallyflat.pipeline.manim_backend.painting import Painter
from duallyflat.pipeline.manim_backend.recording import Recorder
from duallyflat.pipeline.media.audio import Sound
from duallyflat.pipeline.media.tiles import Pixels, Sink
from duallyflat.pipeline.spec.video_options import LONGEST, Quality


class _Section(NamedTuple):
    name: str
    start: int  # a frame
    is_skipped: bool
    state: int | None  # a hash of the scene as it began; the section that Manim opens by itself has none


class Stage:
    """A scene that writes no file of its own. The frames that it `wants` go to `show`, which paints them.

    `settle` makes Manim's settings final just before the camera is made, and gives the movie's quality.
    """

    def __init__(self, scene_class: type[Scene], transparent: bool, settle: Callable[[], Quality]) -> None:
        self.scene, self.quality = _create_scene(scene_class, settle)
        self.sink: Sink = lambda pixels, count, changed: None  # takes straight alpha
        self.show: Callable[[Frame, int], None] = self._paint  # takes how many times the frame repeats
        # Takes the number of a frame and how many times it repeats, and gives how many of those to paint.
        self.wants: Callable[[int, int], int] = lambda first, count: count
        # Takes the picture that a beat ends on, and whether its last frame differs from that.
        self.rest: Callable[[Pixels, bool], None] | None = None
        self.pause = 0  # how many frames a beat with no animation lasts
        self.lengths: dict[int, int] = {}  # by beat: its end is held until it has this many frames
        self.frames = 0
        self.beats: list[range] = []  # the frames of each beat that has ended
        self.section_names: list[str] = []  # one for each of those beats
        self.motions: list[int] = []  # likewise: its last painted frame that was new, counting from 0
        self._last_change = 0  # a frame
        self._clock = soundtrack.Clock()
        self._last_beat: int | None = None
        self._transparent = transparent
        self._section: _Section | None = None
        self._opening: tuple[Frame, list[Any]] | None = None
        self._last_frame: Frame | None = None
        self._last_shown: list[Any] = []
        renderer: Any = self.scene.renderer
        renderer.file_writer = self._writer = StageWriter(self, renderer.file_writer)
        self.scene.manager = None
        self._manager = StageManager(self.scene)
        self._painter, self._still_painter = Painter(), Painter()
        self._recorder = Recorder(renderer, transparent)
        if type(renderer) is CairoRenderer:
            vars(renderer).update(render=self._render, freeze_current_frame=self._freeze)

    @property
    def beat(self) -> int:
        """The number of the beat that the next frame is in, counting from 1."""
        return len(self.beats) + 1

    @property
    def is_skipping(self) -> bool:
        """Whether an animation would be skipped now. Manim's own flag is about the previous one."""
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

    def now(self) -> soundtrack.Moment:
        self._show_opening()
        return self._clock.mark(self.scene.time, float(self.frames / self.quality.fps))

    def next_section(self, name: str) -> None:
        if self._section:
            self._end_section()
            name = "" if name == "unnamed" else name
            self._section = _Section(name, self.frames, self.is_skipping, 0 if name else self._state())

    def begin_animation(self) -> None:
        if self.frames / self.quality.fps + self.scene.duration > LONGEST:
            raise BadInput(f"the scene is longer than the limit of {LONGEST // 3600} hours")
        self._show_opening()
        self._opening = None

    def end_animation(self, is_shown: bool) -> None:
        self.now()
        if is_shown and (self.rest or self.lengths):
            self._last_frame = self._recorder.latest()
            self._last_shown = list(self.scene.mobjects)

    def frame(self) -> Frame:
        return self._recorder.whole(self.scene, None)

    def picture(self) -> Pixels:
        return self._pixels(self.frame())

    def sound(self) -> Sound | None:
        return soundtrack.mixed(self._writer.sounds, self._clock, self._writer.settings)

    def subcaptions(self) -> list[tuple[float, float, str]]:
        """The start, end and text of each, in seconds of the movie, which leaves out skipped sections."""
        return soundtrack.shown(self._writer.subcaptions, self._writer.subcaptions_added, self._clock)

    def write(self, frame: Frame | Pixels, count: int) -> None:
        if count and (wanted := self.wants(self.frames, count)):
            frame = frame if isinstance(frame, Frame) else self._recorder.of_pixels(frame)
            self.show(frame, wanted)
            # A wait may draw other things than the frame before it, and yet only repeat its pixels.
            is_exact = count > 1 and (self.rest or self.lengths)
            if self._looks_new(frame) if is_exact else frame != self._last_frame:
                self._last_change = self.frames
            self._last_frame = frame
        self.frames += count

    def _end_section(self, *, is_last: bool = False) -> None:
        """A section with no frames is a beat if it has a name, changes something, or is the only one."""
        self.now()
        section, self._section, self._opening = self._section, None, None
        if section is None:
            return
        scene, is_still = self.scene, self.frames == section.start
        if is_still:
            if section.is_skipped:
                return
            if section.state is None and not is_last:
                self._opening = (
                    (self._recorder.whole(scene, None), list(scene.mobjects)) if scene.mobjects else None
                )
                return
            if not section.name and (self.beats or not is_last) and section.state == self._state():
                return
        picture = None
        if self.rest or self.beat in self.lengths:
            # Run the updaters as the next frame would. Manim has run only the mobjects', after a play.
            if is_still:
                scene.update_mobjects(0)
            scene.update_self(0)
            # A section that ends by clearing the stage rests on what was there before that.
            picture = self._recorder.whole(scene, None if is_still or scene.mobjects else self._last_shown)
        self._end_beat(section.name, section.start, picture)

    def _show_opening(self) -> None:
        """What is added before the first section is a beat only if it is removed before anything plays."""
        if not self._opening or not self._section or self._section.is_skipped:
            return
        (picture, added), present = self._opening, set(self.scene.get_mobject_family_members())
        if not all(
            each in present or present.issuperset(each.family_members_with_points()) for each in added
        ):
            section, self._section, self._opening = self._section, None, None
            self._end_beat("", self.frames, picture)
            self._section = section._replace(start=self.frames)

    def _end_beat(self, name: str, start: int, picture: Frame | None) -> None:
        is_still = self.frames == start
        held = max(start + self.lengths.get(self.beat, self.pause * is_still) - self.frames, 0)
        is_new = not is_still and picture is not None and self._looks_new(picture)
        if picture is not None and held:
            self._last_change = self.frames if is_new else self._last_change
            if self.wants(self.frames, held):
                self.show(picture, held)
            self.frames += held
            self._last_frame = None
            self.now()
        if picture is not None and self.rest:
            self.rest(self._pixels(picture), is_new and not held)
        self.beats.append(range(start, self.frames))
        self.section_names.append(name)
        self.motions.append(max(self._last_change - start, 0))
        if len(self.beats) == self._last_beat:
            raise EndSceneEarlyException

    def _state(self) -> int:
        """Trackers count as well as the picture, which shows their values only once the updaters have run."""
        values = [each.points.tobytes() for each in self.scene.mobjects if isinstance(each, ValueTracker)]
        return hash((self.picture().tobytes(), *values))

    def _render(self, scene: Scene, time: float, mobjects: Any = None) -> None:
        frame = self._recorder.next_frame(scene, mobjects) if self.wants(self.frames, 1) else None
        self.scene.renderer.add_frame(frame)

    def _freeze(self, duration: float) -> None:
        step = 1 / self.scene.camera.frame_rate  # so that it is rounded as Manim rounds it
        self.scene.renderer.add_frame(self._recorder.latest(), int(duration / step))

    def _paint(self, frame: Frame, count: int) -> None:
        pixels, changed = self._painter.finished(frame, self.quality[:2], self._transparent)
        self.sink(pixels, count, changed)

    def _pixels(self, frame: Frame) -> Pixels:
        return self._still_painter.finished(frame, self.quality[:2], self._transparent)[0].copy()

    def _looks_new(self, frame: Frame) -> bool:
        last = self._last_frame
        return frame != last and not (last and np.array_equal(self._pixels(last), self._pixels(frame)))


def _create_scene(scene_class: type[Scene], settle: Callable[[], Quality]) -> tuple[Any, Quality]:
    """A scene's own `__init__` may change the settings before it calls Manim's, which makes the camera."""
    original, settled = Scene.__init__, []

    def init(scene: Scene, *args: Any, **options: Any) -> None:
        if isinstance(scene, scene_class):
            settled.append((settle(), config.frame_size))
        original(scene, *args, **options)

    with patched(Scene, "__init__", init):
        scene = scene_class()
    if not settled:
        raise BadInput(f"{scene_class.__name__}.__init__ must call super().__init__()")
    quality, config.frame_size = settled[0]
    config.frame_rate = float(quality.fps)
    return scene, quality
