"""The jobs that make one file each: a figure or a video."""

import importlib.metadata
import importlib.util
import shlex
import sys
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from duallyflat.diagrams.catalog import entry, load_topic
from duallyflat.diagrams.themes import Look
from duallyflat.errors import BadInput
from duallyflat.pipeline.files import atomically, format_of
from duallyflat.pipeline.qualities import QUALITIES
from duallyflat.pipeline.runner import Part

if TYPE_CHECKING:
    from duallyflat.scenes.film import Film

Settings = tuple[tuple[str, object], ...]  # a topic's parameters

# No dates, so that the same figure is the same bytes.
_FIGURE_METADATA: dict[str, dict[str, Any]] = {
    "pdf": {"CreationDate": None},
    "svg": {"Date": None},
    "png": {},
}
FIGURE_FORMATS = tuple(_FIGURE_METADATA)


@dataclass(frozen=True)
class FigureJob:
    topic: str
    params: Settings
    target: Path
    venue: str = "icml"
    width: str = "column"
    theme: str = "light"

    def parts(self, scratch: Path) -> list[Part]:
        format_of(self.target, FIGURE_FORMATS)
        return [Part(self.write, 20)]

    def finish(self, scratch: Path) -> None:
        """The one part has written the file."""

    def write(self) -> None:
        kind = format_of(self.target, FIGURE_FORMATS)
        from duallyflat.figures.painter import paint

        figure = paint(
            load_topic(self.topic, dict(self.params)).figure(), self.venue, self.width, Look(self.theme)
        )
        with atomically(self.target) as draft:
            figure.savefig(draft, format=kind, metadata=_FIGURE_METADATA[kind])


@dataclass(frozen=True)
class VideoJob:
    """Each beat is a segment of its own, so the bytes do not depend on how many processes share them."""

    topic: str
    params: Settings
    target: Path
    quality: str = "h"
    theme: str = "dark"

    def parts(self, scratch: Path) -> list[Part]:
        format_of(self.target, ["mp4"])
        Look(self.theme).palette()
        if missing := missing_video_extra():
            raise BadInput(missing)
        fps = QUALITIES[self.quality].fps
        times = self._film().beat_times()
        return [
            Part(partial(self._write_beat, beat, scratch), (end - start) * fps)
            for beat, (start, end) in enumerate(times)
        ]

    def finish(self, scratch: Path) -> None:
        from duallyflat.pipeline import mp4

        with atomically(self.target) as draft:
            mp4.join(sorted(scratch.iterdir()), draft, QUALITIES[self.quality].fps)

    def _write_beat(self, beat: int, scratch: Path) -> None:
        from duallyflat.pipeline import manim_adapter, mp4

        quality = QUALITIES[self.quality]
        with (
            mp4.segment(scratch / f"{beat:04}.mp4", quality) as sink,
            manim_adapter.staged(self._scene(), quality, sink) as scene,
        ):
            scene.play_film(self._film(), self.theme, [beat])

    def _scene(self) -> Any:
        from duallyflat import scenes

        return getattr(scenes, entry(self.topic).class_name)

    def _film(self) -> "Film":
        return _film(self._scene(), self.params)


@lru_cache(maxsize=8)
def _film(scene: Any, params: Settings) -> "Film":
    """Kept, so that a process places a video's labels once for all its beats."""
    return scene.film(dict(params))


def missing_video_extra() -> str | None:
    """How to install what videos need, if it is not there."""
    if all(importlib.util.find_spec(module) for module in ("manim", "av")):
        return None
    wanted = [
        line.partition(";")[0].strip()
        for line in importlib.metadata.requires("duallyflat") or []
        if "video" in line
    ]
    command = shlex.join([sys.executable, "-m", "pip", "install", *wanted])
    return f"videos need duallyflat[video], and on Linux the Cairo and Pango headers. Run:\n  {command}"
