"""One file to make: where its picture comes from, and every option that it depends on.

Each kind of output is a subclass. `workers.makers` has how each kind is checked and written.
"""

import json
import os
from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, ClassVar, Literal, NamedTuple, Self

from duallyflat.diagrams.core.each import Each
from duallyflat.diagrams.core.edits import NO_EDITS, Edits
from duallyflat.diagrams.core.table_paths import table_paths
from duallyflat.diagrams.core.themes import FONTS
from duallyflat.figures.venues import FigureOptions
from duallyflat.pipeline.spec.files import suffix_of
from duallyflat.pipeline.spec.lecture_options import CARD, SPEECH, LectureSpec
from duallyflat.pipeline.spec.portable import portable, relative, short_digest
from duallyflat.pipeline.spec.slides import SlideOptions
from duallyflat.pipeline.spec.video_options import QUALITIES, VideoOptions

SourceKind = Literal["topic", "scene", "figure", "overlay", "card", "slides", "lecture", "gallery"]

PAPER_FORMATS = ("pdf", "svg", "png", "tex")
DATA_FORMATS = ("csv", "json", "values")
MOVIE_FORMATS = ("mp4", "mov", "webm", "gif")
SEGMENTED_FORMATS = ("mp4", "mov", "webm")  # those that can be joined from segments
VECTOR_FORMATS = ("pdf", "svg")
STILL_FORMATS = ("png", *VECTOR_FORMATS)
SUBTITLE_FORMATS = ("srt", "vtt")
FORMATS: dict[SourceKind, tuple[str, ...]] = {
    "topic": PAPER_FORMATS + DATA_FORMATS + MOVIE_FORMATS + SUBTITLE_FORMATS,
    "figure": PAPER_FORMATS,
    "scene": (*MOVIE_FORMATS, *STILL_FORMATS, *SUBTITLE_FORMATS),
    "lecture": ("mp4", "html", "pptx", "pdf", "slides", *SUBTITLE_FORMATS, "txt"),
}


class Source(NamedTuple):
    """One of our topics, or the topic, scene or function of that name in a file of the user's."""

    kind: SourceKind
    name: str
    file: Path | None = None

    def as_typed(self, folder: Path) -> str:
        """What a command that is run in the folder calls it."""
        if self.file is None:
            return self.name
        path = relative(self.file, folder)
        return f"{'./' * path.startswith(('-', '~'))}{path}:{self.name}"


@dataclass(frozen=True)
class Output:
    asset: str
    format: str
    source: Source
    params: dict[str, Any]
    options: Any  # each kind has its own type
    folder: Path  # where the user's code runs, and what recorded paths are relative to
    inputs: tuple[Path, ...] = ()  # files that it is known to depend on before it runs
    parts: "dict[str, Output]" = field(default_factory=dict)  # to assemble it from, by chapter and format
    part_files: dict[str, Path] = field(default_factory=dict)  # those, once they are made
    edits: Edits = NO_EDITS
    each: Each = ()

    command: ClassVar[str | None] = None  # the one that makes such a file without a manifest

    @classmethod
    def among(cls, outputs: "Iterable[Output]") -> list[Self]:
        """Those of this kind."""
        return [output for output in outputs if isinstance(output, cls)]

    @property
    def name(self) -> str:
        return f"{self.asset}{suffix_of(self.format)}"

    @property
    def description(self) -> str:
        """What an error message calls it."""
        return f"asset {self.asset!r}"

    @property
    def font(self) -> str | None:
        return getattr(self.options, "font", None)

    @property
    def code_files(self) -> list[Path]:
        """The user's files that are run to make it."""
        return [source.file for source in (self.source, self.edits.overlay) if source and source.file]

    @property
    def runs_own_code(self) -> bool:
        """Whether the user's code is run for it, or for any of its parts."""
        return bool(self.code_files) or any(part.runs_own_code for part in self.parts.values())

    @property
    def given_edits(self) -> dict[str, Any]:
        """By key. An overlay is as a command in the folder would name it."""
        overlay = self.edits.overlay
        given = _changed(replace(self.edits, overlay=overlay and overlay.as_typed(self.folder)), NO_EDITS)
        if book := self.edits.phrasebook:  # the phrases that chapters share are lookups
            given["phrasebook"] = short_digest([book.path and relative(book.path, self.folder), book.own])
        return given

    @property
    def is_divisible(self) -> bool:
        """Whether it is known in advance that processes can share it. A worker may yet find that they can."""
        return self.source.kind == "topic" and self.format in SEGMENTED_FORMATS

    @property
    def extras(self) -> set[str]:
        """The extras of duallyflat that must be installed to make it."""
        return {extra for part in self.parts.values() for extra in part.extras}

    @property
    def weight(self) -> float:
        """A rough measure of the time that it takes, in figures."""
        return 1 + sum(part.weight for part in self.parts.values())

    def settings(self) -> dict[str, Any]:
        """The settings that ask for its options, by key. Those at their defaults are left out."""
        return {}

    def recipe(self) -> dict[str, Any]:
        """The source, the parameters and the options, as a record holds them."""
        kind, name, file = self.source
        params = self._with_absolute_tables(lambda path: portable(path, self.folder))
        facts = {
            kind: f"{relative(file, self.folder)}:{name}" if file else name,
            "params": _plain_numbers(params) if kind == "topic" and not file else params,
            **self._recorded_options(),
            **self.given_edits,
            "each": self.each,
        }
        if self.font and self.font not in FONTS:
            facts["font"] = portable(Path(self.font), self.folder)
        # Through JSON, so that it compares equal to what a record gives back.
        return json.loads(json.dumps({key: value for key, value in facts.items() if value}, default=str))

    def moved_under(self, root: str) -> Self:
        """The same output, for a copy of the user's disk that is laid out in the folder `root`."""

        def moved(path: Path | str) -> Path:
            return Path(root + os.path.normpath(path))

        output = replace(self, params=self._with_absolute_tables(lambda path: str(moved(path))))
        if self.font and self.font not in FONTS:
            output = replace(self, options=replace(self.options, font=str(moved(self.font))))
        if overlay := self.edits.overlay:
            overlay = overlay._replace(file=moved(overlay.file))
            output = replace(output, edits=replace(self.edits, overlay=overlay))
        source = self.source._replace(file=self.source.file and moved(self.source.file))
        return replace(output, source=source, folder=moved(self.folder), inputs=(*map(moved, self.inputs),))

    def _with_absolute_tables(self, renamed: Callable[[Path], str]) -> dict[str, Any]:
        """The parameters, with another name for each file of data that is given by an absolute path."""
        tables = table_paths(self.params).items()
        return self.params | {key: renamed(path) for key, path in tables if path.is_absolute()}

    def _recorded_options(self) -> dict[str, Any]:
        return asdict(self.options) if self.options else {}


class DataOutput(Output):
    """A topic's numbers and curves, or in the format "about" what `list` says of it."""

    options: None
    command = "data"


class FigureOutput(Output):
    """A figure for print, or its LaTeX environment."""

    options: FigureOptions
    command = "figure"

    def settings(self) -> dict[str, Any]:
        return _changed(self.options, FigureOptions())


class VideoOutput(Output):
    """A scene's movie, still or contact sheet, or as a part its "beats"."""

    options: VideoOptions
    command = "video"

    @property
    def extras(self) -> set[str]:
        return {"video"}

    @property
    def weight(self) -> float:
        if self.format in (*STILL_FORMATS, "beats") or self.source.kind == "card":
            return 5
        (width, height), fps = self.options.size or QUALITIES["h"][:2], float(self.options.fps or 60)
        return fps * (1 + width * height / 1e6) * (1 if self.format == "mp4" else 3)

    def settings(self) -> dict[str, Any]:
        options = self.options
        settings = _changed(replace(options, keeps_shape=False, outlined=False, rests=False), VideoOptions())
        for letter, quality in QUALITIES.items():
            # A quality keeps the shape of a user's scene, which its size alone would not.
            is_quality = options.keeps_shape if self.source.file else options.fps == quality.fps
            if is_quality and options.size == quality[:2]:
                implied = {"size": options.size, "fps": quality.fps}
                return {"quality": letter} | {k: v for k, v in settings.items() if implied.get(k) != v}
        return settings

    def _recorded_options(self) -> dict[str, Any]:
        wording, facts = self.options.wording, asdict(self.options)
        told = {key: short_digest(facts[key]) for key in ("story", "sweep") if facts[key]}
        return facts | told | {"wording": wording and short_digest(wording)}


class SlidesOutput(Output):
    """A part of a chapter of slides: its "beats", its clip or its pages. Its own parts are its figures."""

    options: SlideOptions

    @property
    def code_files(self) -> list[Path]:
        return []

    @property
    def extras(self) -> set[str]:
        return {"video"}

    def _recorded_options(self) -> dict[str, Any]:
        figures = {key: part.asset for key, part in self.parts.items()}
        return vars(self.options) | {"slides": short_digest([self.source.name, self.options.slides, figures])}


class LectureOutput(Output):
    """A file that is assembled from chapters: one of a lecture's, a narrated video, subtitles or a script."""

    options: LectureSpec

    @property
    def description(self) -> str:
        return f"lecture {self.asset!r}" if self.options.title else super().description

    @property
    def extras(self) -> set[str]:
        return super().extras | ({"voice"} if self.options.voice else set())

    def _recorded_options(self) -> dict[str, Any]:
        parts: dict[str, list[str]] = {}
        for key, part in self.parts.items():
            if key != SPEECH:  # it follows from the rest
                parts.setdefault(key.rpartition(".")[0], []).append(part.asset)  # named by its own recipe
        chapters = self.options.chapters
        return asdict(self.options) | {
            "order": [each.name for each in chapters if each.name != CARD],
            "chapters": {each.name: short_digest([each, parts[each.name]]) for each in chapters},
        }


class Gallery(NamedTuple):
    title: str  # in our markup
    build: tuple[str, ...]  # the arguments that build all its files
    is_built_in: bool
    exhibits: dict[str, list[Output]]  # by asset or lecture
    missing: tuple[str, ...] = ()  # the files that a build could not make, so the page must not link to them
    coming: tuple[str, ...] = ()  # in a draft of the page, those that the build has yet to make
    destination: tuple[str, ...] = ()  # any -o; it is not in the recipe, so a copied folder stays fresh


class GalleryOutput(Output):
    """A page of other outputs."""

    options: Gallery

    @property
    def description(self) -> str:
        return "gallery"

    def recipe(self) -> dict[str, Any]:
        title, build, _, exhibits, missing, coming, _ = self.options
        shown = {
            name: short_digest([[each.format, each.recipe()] for each in files])
            for name, files in exhibits.items()
        }
        facts = {"title": title, "command": " ".join(build), "order": [*shown], "assets": shown}
        return facts | ({"missing": [*missing, *coming]} if missing or coming else {})


def _changed(options: object, usual: object) -> dict[str, Any]:
    return {key: value for key, value in vars(options).items() if value != getattr(usual, key)}


def _plain_numbers(params: object) -> object:
    """To our topics 2.0 is 2, though to the user's code it need not be."""
    text = json.dumps(params, default=str)
    return json.loads(
        text, parse_float=lambda typed: int(typed[:-2]) if typed.endswith(".0") else float(typed)
    )
