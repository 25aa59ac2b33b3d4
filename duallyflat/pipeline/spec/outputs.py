"""One file to make: where its picture comes from, and every setting that it depends on."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from duallyflat.figures.venues import FigureOptions
from duallyflat.pipeline.spec.lecture_options import LectureSpec
from duallyflat.pipeline.spec.video_options import QUALITIES, VideoOptions

Kind = Literal["topic", "scene", "figure", "card", "lecture", "gallery"]

PAPER_FORMATS = ("pdf", "svg", "png", "tex")
DATA_FORMATS = ("csv", "json")
MOVIE_FORMATS = ("mp4", "mov", "webm", "gif")
SUBTITLE_FORMATS = ("srt", "vtt")
FORMATS: dict[Kind, tuple[str, ...]] = {
    "topic": PAPER_FORMATS + DATA_FORMATS + MOVIE_FORMATS + SUBTITLE_FORMATS,
    "figure": PAPER_FORMATS,
    "scene": (*MOVIE_FORMATS, "png", *SUBTITLE_FORMATS),
    "lecture": ("mp4", "html", "pptx", "pdf", *SUBTITLE_FORMATS, "txt"),
}


@dataclass(frozen=True)
class Source:
    """A topic by name, or the scene or function of that name in a file of the user's."""

    kind: Kind
    name: str
    file: Path | None = None


@dataclass(frozen=True)
class Gallery:
    """A page of other outputs."""

    title: str  # in our markup
    build: tuple[str, ...]  # the arguments that build them all
    is_built_in: bool = False
    exhibits: "dict[str, list[Output]]" = field(default_factory=dict)  # by asset or lecture


@dataclass(frozen=True)
class Output:
    asset: str
    format: str
    source: Source
    params: dict[str, Any]
    settings: FigureOptions | VideoOptions | LectureSpec | Gallery | None  # data has none
    folder: Path  # where the user's code runs, and what recorded paths are relative to
    inputs: tuple[Path, ...] = ()  # files that it is known to depend on before it runs
    parts: "dict[str, Output]" = field(
        default_factory=dict
    )  # what it is assembled from, by chapter and format
    part_files: dict[str, Path] = field(default_factory=dict)  # those, once they are made

    @property
    def name(self) -> str:
        return f"{self.asset}.{self.format}"

    @property
    def needs_manim(self) -> bool:
        return isinstance(self.settings, VideoOptions) or any(
            part.needs_manim for part in self.parts.values()
        )

    @property
    def is_outlined(self) -> bool:
        return isinstance(self.settings, VideoOptions) and self.settings.outlined

    @cached_property
    def divisible(self) -> bool:
        """Whether more processes may help. Only a scene that is made from a topic can be shared."""
        file = self.source.file
        is_movie = self.format in ("mp4", "mov", "webm") and self.source.kind in ("topic", "scene")
        if self.is_outlined:
            return False  # its beats are added once it is whole
        return is_movie and (not file or b"duallyflat" in file.read_bytes())

    @property
    def weight(self) -> float:
        """A rough measure of the time that it takes, in figures."""
        if not isinstance(self.settings, VideoOptions):
            return 1 + sum(part.weight for part in self.parts.values())
        if self.format in ("png", "beats") or self.source.kind == "card":
            return 5
        width, height = self.settings.size or QUALITIES["h"][:2]
        return (
            float(self.settings.fps or 60) * (1 + width * height / 1e6) * (1 if self.format == "mp4" else 3)
        )
