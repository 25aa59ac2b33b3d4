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
from duallyflat.pipeline.manim_backend.hooks import StageManager, StageWriter
from duallyflat.pipeline.manim_backend.painting import Painter, keep_background_clear, speed_up
from duallyflat.pipeline.media.audio import Sound
from duallyflat.pipeline.media.frames import with_margins, with_straight_alpha
from duallyflat.pipeline.media.tiles import Pixels, Sink, no_tiles
from duallyflat.pipeline.spec.video_options import LONGEST, Quality


class _Section(NamedTuple):
    name: str
    start: int  # a frame
    is_skipped: bool
    state: int | None  # a hash of the scene as it began; the section that Manim opens by itself has none


class Stage:
    """A scene that writes no file of its own. The frames that it `wants` go to `sink`, with straight alpha.

    A `sealed` scene runs none of the user's code, so nothing else reads or writes the camera's pixels.
    `settle` makes Manim's settings final just before the camera is made, and gives the movie's quality.
    """

    def __init__(
        self,
        scene_class: type[Scene],
        transparent: bool,
        settle: Callable[[], Quality],
        *,
        sealed: bool = False,
    ) -> None:
        self.scene, self.quality = _create_scene(scene_class, settle)
        self.sink: Sink = lambda pixels, count, changed: None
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
        self._opening: tuple[Pixels, list[Any]] | None = None
        self._last_frame: Pixels = np.zeros(0, np.uint8)
        self._last_shown: list[Any] = []
        renderer: Any = self.scene.renderer
        renderer.file_writer = self._writer = StageWriter(self, renderer.file_writer)
        self.scene.manager = None
        self._manager = StageManager(self.scene)
        if transparent:
            keep_background_clear(renderer.camera)
        speed_up(renderer.camera)
        self._painter = Painter(renderer, sealed)
        if type(renderer) is CairoRenderer:
            vars(renderer).update(update_frame=self._painter.update_frame, render=self._render)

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
            self._last_frame = self._finished(self.scene.renderer.get_frame())
            self._last_shown = list(self.scene.mobjects)

    def picture(self, mobjects: Any = None) -> Pixels:
        renderer = self.scene.renderer
        before, static, renderer.static_image = renderer.get_frame(), renderer.static_image, None
        renderer.update_frame(self.scene, mobjects)
        pixels, renderer.static_image = renderer.get_frame(), static
        renderer.camera.set_pixel_array(before)  # the scene may still read it
        return self._finished(pixels)

    def sound(self) -> Sound | None:
        return soundtrack.mixed(self._writer.sounds, self._clock, self._writer.settings)

    def subcaptions(self) -> list[tuple[float, float, str]]:
        """The start, end and text of each, in seconds of the movie, which leaves out skipped sections."""
        return soundtrack.shown(self._writer.subcaptions, self._writer.subcaptions_added, self._clock)

    def write(self, pixels: Pixels, count: int) -> None:
        if count and (wanted := self.wants(self.frames, count)):
            finished, changed = self._finished(pixels), self._painter.changes_in(pixels)
            if changed is not None and finished.shape != pixels.shape:
                changed = None if changed.any() else no_tiles(finished)
            self.sink(finished, wanted, changed)
            if changed is None:  # a wait is painted whole, though it may only repeat the frame before it
                is_new = count == 1 or not np.array_equal(finished, self._last_frame)
            else:
                is_new = bool(changed.any())
            self._last_change = self.frames if is_new else self._last_change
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
                self._opening = (self.picture(), list(scene.mobjects)) if scene.mobjects else None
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
            picture = self.picture(None if is_still or scene.mobjects else self._last_shown)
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

    def _end_beat(self, name: str, start: int, picture: Pixels | None) -> None:
        is_still = self.frames == start
        held = max(start + self.lengths.get(self.beat, self.pause * is_still) - self.frames, 0)
        is_new = not is_still and picture is not None and not np.array_equal(picture, self._last_frame)
        if picture is not None and held:
            self._last_change = self.frames if is_new else self._last_change
            if self.wants(self.frames, held):
                self.sink(picture, held, None)
            self.frames += held
            self._painter.changes_in(picture)  # so the next frame is not taken to follow the one before
            self.now()
        if picture is not None and self.rest:
            self.rest(picture, is_new and not held)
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
        renderer = self.scene.renderer
        pixels = self._painter.paint(scene, mobjects) if self.wants(self.frames, 1) else None
        renderer.add_frame(pixels)

    def _finished(self, pixels: Pixels) -> Pixels:
        """A frame of the camera's as a frame of the movie."""
        pixels = with_margins(pixels, self.quality[:2], self.scene.camera.background[0, 0])
        return with_straight_alpha(pixels) if self._transparent else pixels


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
