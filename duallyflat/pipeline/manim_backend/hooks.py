"""Stand-ins for Manim's file writer and manager, which write no file and report to a Stage."""

from typing import TYPE_CHECKING, Any

from manim.manager import Manager
from manim.scene.scene_file_writer import SceneFileWriter
from manim.utils.sounds import get_full_sound_file_path

from duallyflat.pipeline.manim_backend.soundtrack import AddedSound, Moment

if TYPE_CHECKING:
    from duallyflat.pipeline.manim_backend.adapter import Stage


class StageManager(Manager[Any]):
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
        writer.subcaptions_added[len(writer.subcaptions)] = writer.stage.now()
        super().add_subcaption(content, duration, offset)


class StageWriter(SceneFileWriter):
    """Sounds are only listed here. They are mixed at the end, when it is known what was skipped."""

    def __init__(self, stage: "Stage", original: SceneFileWriter) -> None:
        """`original` has what the scene's `__init__` added."""
        self.stage = stage
        super().__init__(stage.scene.file_writer_settings)
        self.sections, self.subcaptions = original.sections, original.subcaptions
        self.subcaptions_added: dict[int, Moment] = {}
        self.sounds = [AddedSound(original.audio_segment, 0, Moment())] if original.includes_sound else []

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
            self.sounds.append(AddedSound(new_segment, time, self.stage.now(), gain_to_background))
