"""The only module that touches Manim's renderer and file writer: it hands a scene's frames to a function."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np
from manim import Scene, config, tempconfig
from manim.scene.scene_file_writer import SceneFileWriter
from manim.utils.exceptions import EndSceneEarlyException
from manim.utils.sounds import get_full_sound_file_path

from duallyflat.diagrams.parameters import blame
from duallyflat.errors import BadInput
from duallyflat.pipeline.movies import Pixels, Sink, Sound
from duallyflat.pipeline.screen import LONGEST, Quality, Screen, checked_fps, checked_size


class Stage:
    """A scene that writes no file of its own. Its frames go to `sink`, with straight alpha."""

    def __init__(self, scene_class: type[Scene], transparent: bool) -> None:
        self.scene: Any = scene_class()
        self.sink: Sink = lambda pixels, count: None
        self.on_section: Callable[[], None] = lambda: None
        self.frames = 0
        self._transparent = transparent
        self.scene.renderer.file_writer = _Writer(self)
        if transparent:
            _keep_background_clear(self.scene.renderer.camera)

    def run(self) -> None:
        self.scene.setup()
        with suppress(EndSceneEarlyException):
            self.scene.construct()
        self.scene.tear_down()

    def still(self, beat: int | None) -> Pixels:
        """Runs the scene to the end of a section, or to its own end, and gives the picture there."""
        starts = [0]  # in frames; a section without any is not a beat

        def next_section() -> None:
            if self.frames > starts[-1]:
                if len(starts) == beat:
                    raise EndSceneEarlyException
                starts.append(self.frames)

        self.on_section = next_section
        self.scene.renderer.update_frame = lambda *args, **options: None  # frames on the way need no drawing
        self.run()
        del self.scene.renderer.update_frame
        beats = max(1, len(starts) - (self.frames == starts[-1]))
        if beat and beat > beats:
            raise BadInput(f"still: there is no beat {beat}; the scene has {beats}")
        return self.picture()

    def picture(self) -> Pixels:
        renderer = self.scene.renderer
        renderer.static_image = None
        renderer.update_frame(self.scene)
        return self.straightened(renderer.get_frame())

    def sound(self) -> Sound | None:
        writer = self.scene.renderer.file_writer
        if not writer.includes_sound:
            return None
        audio = writer.audio_segment.set_sample_width(2)
        audio = audio if audio.channels <= 2 else audio.set_channels(1)
        return Sound(np.frombuffer(audio.raw_data, np.int16).reshape(-1, audio.channels), audio.frame_rate)

    def straightened(self, pixels: Pixels) -> Pixels:
        """Cairo multiplies colours by their alpha, and video formats do not."""
        if self._transparent:
            partly = np.nonzero((pixels[..., 3] > 0) & (pixels[..., 3] < 255))
            values = pixels[partly].astype(np.uint32)
            values[:, :3] = np.minimum((255 * values[:, :3] + values[:, 3:] // 2) // values[:, 3:], 255)
            pixels[partly] = values
        return pixels


class _Writer(SceneFileWriter):
    def __init__(self, stage: Stage) -> None:
        self._stage = stage
        super().__init__(stage.scene.file_writer_settings)

    def next_section(self, name: str, type_: str, skip_animations: bool) -> None:
        self._stage.on_section()
        super().next_section(name, type_, skip_animations)

    def begin_animation(self, allow_write: bool = False, **where: Any) -> None:
        if allow_write and self._stage.frames / config.frame_rate + self._stage.scene.duration > LONGEST:
            raise BadInput(f"the scene is longer than the limit of {LONGEST // 3600} hours")

    def write_frame(self, pixels: Any, *, repeat: int = 1) -> None:
        if repeat:
            self._stage.frames += repeat
            self._stage.sink(self._stage.straightened(pixels), repeat)

    def add_sound(self, sound_file: Any, *args: Any, **options: Any) -> None:
        # FFmpeg reads files unseen by Python; opening it here makes the sound part of the fingerprint.
        get_full_sound_file_path(sound_file, self.settings.assets_dir).open("rb").close()
        super().add_sound(sound_file, *args, **options)


def _keep_background_clear(camera: Any) -> None:
    """Manim keeps a colour in a clear background, and Cairo would add it to whatever is drawn."""
    paint = camera.init_background

    def init_background() -> None:
        paint()
        camera.background[..., :3] = camera.background[..., :3] * (camera.background[..., 3:] / 255)

    camera.init_background = init_background
    init_background()


def keep_files_in(scratch: Path) -> None:
    """For the rest of the process, since a user's file may set text as it is imported."""
    config.media_dir = str(scratch)


@contextmanager
def configured(screen: Screen) -> Iterator[Quality]:
    """Manim's settings for a render. What the screen leaves open stays as the user set it."""
    with blame("manim.cfg"):
        size = screen.size or checked_size([config.pixel_width, config.pixel_height])
        quality = Quality(*size, screen.fps or checked_fps(config.frame_rate))
    settings = {
        "pixel_width": quality.width,
        "pixel_height": quality.height,
        "frame_rate": float(quality.fps),
        "background_opacity": float(not screen.transparent),
        "seed": config.seed or 0,
        "dry_run": True,
        "disable_caching": True,
        "renderer": "cairo",
        "progress_bar": "none",
        "verbosity": "WARNING",
        **dict.fromkeys(
            ("preview", "live_preview", "enable_gui", "show_in_file_browser", "log_to_file"), False
        ),
    }
    with tempconfig(settings):
        yield quality
