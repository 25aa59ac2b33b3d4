"""How each kind of output is checked and written. Each branch imports only what its own work needs."""

from contextlib import chdir
from dataclasses import replace

from duallyflat.errors import blame
from duallyflat.pipeline.spec.extras import lacking
from duallyflat.pipeline.spec.outputs import (
    FigureOutput,
    GalleryOutput,
    LectureOutput,
    Output,
    SlidesOutput,
    VideoOutput,
)
from duallyflat.pipeline.spec.tasks import Task, Tell


def check(output: Output) -> None:
    """Raises BadInput for any fault that can be found without rendering, or running the user's code."""
    with chdir(output.folder):  # as in a worker, since a parameter may name a file
        _check(output)


def _check(output: Output) -> None:
    if output.format == "tex":
        from duallyflat.figures.captions import check_stem

        check_stem(output.asset)
    if output.font:
        from duallyflat.layout.fonts import TIMES, typeface

        with blame("font"):
            typeface(output.font, TIMES)
    series = None
    if output.source.kind == "topic" and not output.source.file:
        from duallyflat.diagrams.series import Series
        from duallyflat.pipeline.writers.loading import topic_of

        topic = topic_of(output.source, replace(output.edits, overlay=None))
        series = Series.made(topic, output.params, output.each)
    if output.code_files:
        return
    match output:
        case FigureOutput(options=options) if series and (options.height or output.each):
            from duallyflat.figures.pages.composition import compose

            compose(series.figure(), options)
        case FigureOutput(options=options) if series and (output.edits or not options.is_whole):
            from duallyflat.figures.pages.excerpts import excerpts

            excerpts(series.figure(), options)
        case VideoOutput() if not lacking("video"):
            _check_film(output)


def _check_film(output: VideoOutput) -> None:
    options = output.options
    told = options.wording or options.seconds or options.story or options.sweep
    if options.still or options.beats or told or output.edits:
        from duallyflat.pipeline.manim_backend.loading import import_manim

        import_manim(None)
        from duallyflat.pipeline.manim_backend.settings import configured
        from duallyflat.pipeline.writers.video_files import scene_class

        with configured(options):
            film = scene_class(output).film()
        options.chosen(film.beats)
        film.check_words()


def write(task: Task, tell: Tell) -> None:
    match output := task.output:
        case VideoOutput() if task.reels.exists():  # painting needs neither Manim nor the user's code
            from duallyflat.pipeline.writers import played_segments

            played_segments.assist(task)
        case VideoOutput():
            from duallyflat.pipeline.manim_backend.loading import import_manim

            import_manim(output.source.file and output.source.file.parent)
            from duallyflat.pipeline.writers import video_files

            video_files.write(task, output, tell)
        case SlidesOutput():
            from duallyflat.pipeline.writers import slide_files

            slide_files.write(task, output)
        case LectureOutput():
            from duallyflat.pipeline.lectures import assembly

            assembly.write(task, output.options)
        case GalleryOutput():
            from duallyflat.pipeline.gallery import page

            page.write(task, output.options)
        case FigureOutput(format="phrases"):
            from duallyflat.pipeline.writers import phrase_listing

            phrase_listing.write_for_figure(output, task.file)
        case _:
            from duallyflat.pipeline.writers import figure_files

            figure_files.write(output, task.file)
