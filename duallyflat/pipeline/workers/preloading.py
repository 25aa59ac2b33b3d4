"""What a worker loads before its first task, for each kind of output.

Every output of a kind starts from the same state, and no other output sees it. So neither an output's bytes
nor its list of modules depends on what came before it. None of the user's code is loaded here.
"""

import gc
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from duallyflat.pipeline.manim_backend.loading import import_manim
from duallyflat.pipeline.spec.outputs import LectureOutput, Output, SlidesOutput, VideoOutput


class Kind(NamedTuple):
    load: Callable[[], None]
    manim_settings: Path | None = None  # Manim reads this file, if it exists, as it is imported

    def preload(self) -> None:
        if self.load is not _scenes:  # whose garbage may hold an image for each frame
            gc.set_threshold(50_000)  # imports and drawing make many objects, but few cycles
        if self.load in (_films, _scenes):
            import_manim(self.manim_settings and self.manim_settings.parent)
        self.load()


def kind_of(output: Output) -> Kind:
    kind, _, file = output.source
    if isinstance(output, VideoOutput):
        return Kind(_scenes if kind == "scene" else _films, file and file.with_name("manim.cfg"))
    if isinstance(output, LectureOutput | SlidesOutput):
        return Kind(_lectures)
    return Kind(_own_figures if kind == "figure" else _own_topics if file else _topics)


def _painting() -> None:
    """For a process that helps with a scene which another plays."""
    from duallyflat.pipeline.writers import played_segments  # noqa: F401


PAINTING = Kind(_painting)


def _scenes() -> None:
    """A user's scene may not need matplotlib."""
    from duallyflat.pipeline.writers import video_files  # noqa: F401


def _films() -> None:
    from duallyflat.layout.fonts import MODERN
    from duallyflat.layout.typeset import typeset
    from duallyflat.pipeline.writers import video_files  # noqa: F401
    from duallyflat.scenes import DiagramScene  # noqa: F401

    typeset("$x$", MODERN)


def _lectures() -> None:
    import av  # noqa: F401

    import duallyflat.layout.plain  # noqa: F401


def _own_figures() -> None:
    import matplotlib.pyplot  # noqa: F401

    from duallyflat.figures.own import functions  # noqa: F401

    _figures()


def _own_topics() -> None:
    from duallyflat.diagrams.plot import Plot  # noqa: F401

    _topics()


def _topics() -> None:
    import scipy.special  # noqa: F401

    _figures()


def _figures() -> None:
    """Only modules of ours that every figure loads, and more parts of the libraries that they all use."""
    from matplotlib.figure import Figure

    from duallyflat.figures.captions import Caption
    from duallyflat.figures.saving import file_bytes
    from duallyflat.layout.typeset import stock_settings
    from duallyflat.pipeline.writers import figure_files  # noqa: F401

    with stock_settings({"pdf.fonttype": 42}):
        figure = Figure((1, 1))
        figure.text(0, 0, r"warm $\mathrm{up}^2$", family="STIXGeneral", math_fontfamily="stix")
        file_bytes(figure, "pdf", Caption("", "", ""))
