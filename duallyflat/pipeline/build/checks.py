"""Checks that need heavy imports, made before anything renders and only for what is to be rendered."""

from collections.abc import Sequence

from duallyflat.diagrams.core.catalog import load_topic
from duallyflat.errors import blame
from duallyflat.figures.venues import FigureOptions
from duallyflat.pipeline.spec.extras import lacking
from duallyflat.pipeline.spec.lecture_options import LectureSpec
from duallyflat.pipeline.spec.outputs import Output
from duallyflat.pipeline.spec.video_options import VideoOptions


def check(output: Output) -> None:
    if output.format == "tex":
        from duallyflat.figures.captions import check_stem

        check_stem(output.asset)
    if font := _font_of(output):
        from duallyflat.layout.fonts import TIMES, typeface

        with blame("font"):
            typeface(font, TIMES)
    if output.source.kind == "topic":
        topic = load_topic(output.source.name, output.params)
        if isinstance(output.settings, FigureOptions) and not output.settings.is_whole:
            from duallyflat.figures.excerpts import excerpt

            excerpt(topic.figure(), output.settings)
    screen = output.settings
    if not isinstance(screen, VideoOptions) or output.source.file or missing_extra(output):
        return
    if screen.still or screen.beats or screen.wording:
        from duallyflat.pipeline.manim_backend.loading import import_manim

        import_manim(None)
        from duallyflat.pipeline.writers.video_files import scene_class

        film = scene_class(output).film()
        screen.chosen(film.beats)
        film.check_words()


def check_all(outputs: Sequence[Output]) -> None:
    """The outputs and their parts, each once."""
    checked = set()
    for output in outputs:
        kind = "lecture" if getattr(output.settings, "title", None) else "asset"
        with blame("gallery" if output.source.kind == "gallery" else f"{kind} {output.asset!r}"):
            check(output)
            for key, part in output.parts.items():
                if part.asset not in checked:
                    checked.add(part.asset)
                    with blame(key.rpartition(".")[0] or "title"):
                        check(part)


def _font_of(output: Output) -> str | None:
    settings = output.settings
    if isinstance(settings, FigureOptions):
        return settings.look.font
    return settings.font if isinstance(settings, VideoOptions | LectureSpec) else None


def missing_extra(output: Output) -> str | None:
    """How to install what the output needs, if that is not there."""
    needs = {
        "video": output.needs_manim,
        "voice": isinstance(output.settings, LectureSpec) and bool(output.settings.voice),
    }
    return next(filter(None, (lacking(extra) for extra, is_needed in needs.items() if is_needed)), None)
