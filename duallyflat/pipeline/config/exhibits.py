"""The gallery as an output. Its parts are previews, so it needs none of the files that it links to."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

from duallyflat.errors import BadInput
from duallyflat.figures.venues import FigureOptions
from duallyflat.pipeline.config.entries import as_part
from duallyflat.pipeline.spec.lecture_options import CARD
from duallyflat.pipeline.spec.outputs import Gallery, Output, Source
from duallyflat.pipeline.spec.video_options import VideoOptions

MOST_EXHIBITS = 500


def gallery_output(gallery: Gallery, outputs: Sequence[Output], folder: Path) -> Output:
    """Without Manim, videos cannot be made, and the page shows the rest."""
    exhibits: dict[str, list[Output]] = {}
    has_manim = find_spec("manim")
    for output in outputs:
        if output.name.casefold() == "index.html":
            raise BadInput(f"the lecture {output.asset!r} would be index.html too; rename it")
        if has_manim or not output.needs_manim:
            exhibits.setdefault(output.asset, []).append(output)
    if len(exhibits) > MOST_EXHIBITS:
        raise BadInput(f"{len(exhibits)} assets are too many for one page; the limit is {MOST_EXHIBITS}")
    parts = {key: part for name, files in exhibits.items() for key, part in _parts(name, files)}
    inputs = tuple(dict.fromkeys(path for part in parts.values() for path in part.inputs))
    settings = replace(gallery, exhibits=exhibits)
    return Output("index", "html", Source("gallery", "index"), {}, settings, folder, inputs, parts)


def part_key(name: str, kind: str, chapter: str | None = None) -> str:
    """`kind` is figure, poster or beats. No name has a colon."""
    return f"{name}.{kind}" if chapter is None else f"{name}: {chapter or 'the title card'}.{kind}"


def is_lecture(output: Output) -> bool:
    return f"{CARD}.beats" in output.parts


def _parts(name: str, files: list[Output]) -> Iterator[tuple[str, Output]]:
    if is_lecture(files[0]):
        for key, part in files[0].parts.items():
            if key.endswith(".beats"):
                yield part_key(name, "beats", key.removesuffix(".beats")), _outline(part)
        yield part_key(name, "poster"), _poster(name, files[0].parts[f"{CARD}.beats"])
        return
    made = [each for output in files for each in output.parts.values() or [output]]
    if papers := [each for each in made if isinstance(each.settings, FigureOptions)]:
        yield part_key(name, "figure"), as_part(name, replace(papers[0], format="png"))
    screens = [each for each in made if isinstance(each.settings, VideoOptions)]
    stills, movies = ([each for each in screens if (each.format == "png") == kind] for kind in (True, False))
    if screens:
        yield part_key(name, "poster"), _poster(name, [*stills, *movies][0])
    for movie in movies[:1]:
        yield part_key(name, "beats"), _outline(movie, name)


def _outline(output: Output, name: str | None = None) -> Output:
    """For its title and message, which need no frames."""
    assert isinstance(output.settings, VideoOptions)
    screen = replace(output.settings, transparent=False, outlined=False)
    return as_part(name or output.asset.rpartition("-")[0], replace(output, format="beats", settings=screen))


def _poster(name: str, output: Output) -> Output:
    """The asset's own still if it has one, and else its last frame."""
    screen = output.settings
    assert isinstance(screen, VideoOptions)
    still = replace(screen, transparent=False, still=screen.last_beat, beats=None, sheet=False)
    still = replace(still, fps=screen.fps if output.source.file else None, outlined=False, rests=False)
    return as_part(name, replace(output, format="png", settings=still))
