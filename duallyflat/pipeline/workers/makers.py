"""How each kind of output is checked and written. Each method imports only what its own work needs."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from duallyflat.diagrams.core.catalog import load_topic
from duallyflat.errors import blame
from duallyflat.pipeline.spec import outputs
from duallyflat.pipeline.spec.extras import lacking
from duallyflat.pipeline.spec.tasks import Task, Tell
from duallyflat.pipeline.workers import preload

if TYPE_CHECKING:
    from duallyflat.diagrams.core.topic import Topic


class Maker:
    def __init__(self, output: outputs.Output) -> None:
        self.output = output

    def check(self) -> None:
        """Raises BadInput for any fault that can be found without rendering, or running the user's code."""
        output = self.output
        if output.font:
            from duallyflat.layout.fonts import TIMES, typeface

            with blame("font"):
                typeface(output.font, TIMES)
        if output.source.kind == "topic":
            self.check_with(load_topic(output.source.name, output.params))

    def check_with(self, topic: "Topic") -> None:
        """Further checks, for the output of a topic whose parameters are good."""

    def preloader(self) -> Callable[[], None]:
        """What a worker runs once, for all the outputs that give the same function here."""
        return preload.our_figures if self.output.source.kind == "topic" else preload.matplotlib_alone

    def is_divisible(self) -> bool:
        """Whether it is known in advance that processes can share it. A worker may yet find that they can."""
        return False

    def write(self, file: Path) -> None:
        """For a kind that needs nothing else of a worker, and so can be made in any process."""
        raise NotImplementedError

    def run(self, task: Task, tell: Tell) -> None:
        self.write(task.file)


class _Data(Maker):
    def write(self, file: Path) -> None:
        from duallyflat.pipeline.writers.figure_files import write_data

        write_data(self.output.source.name, self.output.params, self.output.format, file)


class _Figure(Maker):
    output: outputs.FigureOutput

    def check(self) -> None:
        if self.output.format == "tex":
            from duallyflat.figures.captions import check_stem

            check_stem(self.output.asset)
        super().check()

    def check_with(self, topic: "Topic") -> None:
        if not self.output.options.is_whole:
            from duallyflat.figures.excerpts import excerpt

            excerpt(topic.figure(), self.output.options)

    def write(self, file: Path) -> None:
        from duallyflat.pipeline.writers import figure_files

        output, source, options = self.output, self.output.source, self.output.options
        if output.format == "handout-figure":
            from duallyflat.pipeline.lectures import handout_figure

            handout_figure.write(source.name, output.params, options, file)
        elif source.file is None:
            figure_files.write_topic(source.name, output.params, options, output.format, file, output.asset)
        else:
            from duallyflat.pipeline.dependencies.user_code import load

            rc_file = source.file.with_name("matplotlibrc")
            # Loaded inside the call, so that styles set as their file is imported hold for their function.
            figure_files.write_function(
                lambda: load(source)(**output.params),
                options,
                output.format,
                file,
                output.asset,
                rc_file if rc_file.is_file() else None,
            )


class _Video(Maker):
    output: outputs.VideoOutput

    def check(self) -> None:
        super().check()
        output, options = self.output, self.output.options
        needs_film = options.still or options.beats or options.wording
        if needs_film and not output.source.file and not lacking("video"):
            self._import_manim()
            from duallyflat.pipeline.writers.video_files import scene_class

            film = scene_class(output).film()
            options.chosen(film.beats)
            film.check_words()

    def preloader(self) -> Callable[[], None]:
        return preload.nothing if self.output.source.file else preload.our_scenes

    def is_divisible(self) -> bool:
        return self.output.source.kind == "topic" and self.output.format in outputs.SEGMENTED_FORMATS

    def run(self, task: Task, tell: Tell) -> None:
        self._import_manim()
        from duallyflat.pipeline.writers import video_files

        video_files.write(task, self.output, tell)

    def _import_manim(self) -> None:
        from duallyflat.pipeline.manim_backend.loading import import_manim

        import_manim(self.output.source.file and self.output.source.file.parent)


class _Lecture(Maker):
    output: outputs.LectureOutput

    def run(self, task: Task, tell: Tell) -> None:
        from duallyflat.pipeline.lectures import assembly

        assembly.write(task, self.output.options)


class _Gallery(Maker):
    output: outputs.GalleryOutput

    def write(self, file: Path) -> None:
        from duallyflat.pipeline.gallery import page

        page.write(self.output, self.output.options, file)


_MAKERS: dict[type[outputs.Output], type[Maker]] = {
    outputs.DataOutput: _Data,
    outputs.FigureOutput: _Figure,
    outputs.VideoOutput: _Video,
    outputs.LectureOutput: _Lecture,
    outputs.GalleryOutput: _Gallery,
}


def maker_of(output: outputs.Output) -> Maker:
    return _MAKERS[type(output)](output)
