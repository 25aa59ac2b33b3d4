"""The gallery as an output. Its parts are previews, so it needs none of the files that it links to."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import TypeGuard

from duallyflat.errors import BadInput
from duallyflat.pipeline.config.entries import as_part
from duallyflat.pipeline.spec.lecture_options import CARD
from duallyflat.pipeline.spec.outputs import (
    STILL_FORMATS,
    FigureOutput,
    Gallery,
    GalleryOutput,
    LectureOutput,
    Output,
    Source,
    VideoOutput,
)

MOST_EXHIBITS = 500


def gallery_output(gallery: Gallery, outputs: Sequence[Output], folder: Path) -> Output:
    """Without Manim, videos cannot be made, and the page shows the rest."""
    exhibits: dict[str, list[Output]] = {}
    has_manim = find_spec("manim")
    for output in outputs:
        if output.name.casefold() == "index.html":
            raise BadInput(f"the lecture {output.asset!r} would be index.html too; rename it")
        if has_manim or "video" not in output.extras:
            exhibits.setdefault(output.asset, []).append(output)
    if len(exhibits) > MOST_EXHIBITS:
        raise BadInput(f"{len(exhibits)} assets are too many for one page; the limit is {MOST_EXHIBITS}")
    parts = {key: part for name, files in exhibits.items() for key, part in parts_of(name, files)}
    subtitles = [vtt for name, files in exhibits.items() if (vtt := subtitles_of(name, files)[0])]
    inputs = tuple(dict.fromkeys(path for each in (*parts.values(), *subtitles) for path in each.inputs))
    gallery = gallery._replace(exhibits=exhibits)
    return GalleryOutput("index", "html", Source("gallery", "index"), {}, gallery, folder, inputs, parts)


def part_key(name: str, kind: str, chapter: str | None = None) -> str:
    """`kind` is figure, poster or beats. No name has a colon."""
    return f"{name}.{kind}" if chapter is None else f"{name}: {chapter or 'the title card'}.{kind}"


def is_lecture(output: Output) -> TypeGuard[LectureOutput]:
    """Only a lecture has a title card."""
    return f"{CARD}.beats" in output.parts


def subtitles_of(name: str, files: list[Output]) -> tuple[Output | None, dict[str, str]]:
    """Those that the page's player shows. By each of the page's keys for their parts, their own key."""
    formats = {each.format: each for each in files}
    if "vtt" not in formats or formats.keys().isdisjoint(("mp4", "webm")):
        return None, {}
    return formats["vtt"], {f"{name}: subtitles: {key}": key for key in formats["vtt"].parts}


def parts_of(name: str, files: list[Output]) -> Iterator[tuple[str, Output]]:
    """What the page needs for one asset or lecture, by key."""
    yield from _previews(name, files)
    vtt, keys = subtitles_of(name, files)
    yield from ((key, vtt.parts[own]) for key, own in keys.items() if vtt)


def _previews(name: str, files: list[Output]) -> Iterator[tuple[str, Output]]:
    if is_lecture(files[0]):
        chapters = {key: part for key, part in files[0].parts.items() if key.endswith(".beats")}
        for key, part in chapters.items():
            yield (
                part_key(name, "beats", key.removesuffix(".beats")),
                _outline(part.asset.rpartition("-")[0], part) if isinstance(part, VideoOutput) else part,
            )
        yield part_key(name, "poster"), _poster(name, VideoOutput.among(chapters.values())[0])
        return
    made = [each for output in files for each in output.parts.values() or [output]]
    if figures := FigureOutput.among(made):
        yield part_key(name, "figure"), as_part(name, replace(figures[0], format="png"))
    if videos := VideoOutput.among(made):
        yield (
            part_key(name, "poster"),
            _poster(name, min(videos, key=lambda each: each.format not in STILL_FORMATS)),
        )
    if movies := [each for each in videos if each.format not in STILL_FORMATS]:
        yield part_key(name, "beats"), _outline(name, movies[0])


def _outline(name: str, output: VideoOutput) -> Output:
    """For its title and message, which need no frames."""
    options = replace(output.options, transparent=False, outlined=False)
    return as_part(name, replace(output, format="beats", options=options))


def _poster(name: str, output: VideoOutput) -> Output:
    """The asset's own still if it has one, and else its last frame."""
    options = output.options
    still = replace(options, transparent=False, still=options.last_beat, beats=None, sheet=False)
    still = replace(still, fps=options.fps if output.source.file else None, outlined=False, rests=False)
    return as_part(name, replace(output, format="png", options=still))
