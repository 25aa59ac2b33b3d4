"""Does once, for a run of like outputs, the loading that each would otherwise do for itself."""

import gc
import os
from collections.abc import Callable, Iterator
from contextlib import suppress

from duallyflat.pipeline.spec.outputs import Output


def preloaded(
    orders: Iterator[bytes], preloader_of: Callable[[bytes], Callable[[], None]]
) -> Iterator[bytes]:
    """A worker's orders, each yielded in a copy of the worker that has loaded what its kind needs.

    Every output of a kind starts from the same state, and no other output sees it. So neither an output's
    bytes nor its list of modules depends on what came before it.
    """
    order = next(orders, b"")
    while order:
        load = preloader_of(order)
        reader, writer = os.pipe()
        if copy := os.fork():
            os.close(writer)
            with os.fdopen(reader, "rb") as pipe:
                order = pipe.read()  # the first that the copy could not take
            if os.waitpid(copy, 0)[1]:
                os._exit(1)  # it was killed, which the runner learns from our closed output
            continue
        gc.disable()
        with suppress(Exception):  # each output will meet the same fault, and report it
            load()
        gc.freeze()  # a collection in a fork would copy every page that it looks at
        gc.enable()
        while order and preloader_of(order) is load:
            yield order
            order = next(orders, b"")
        with os.fdopen(writer, "wb") as pipe:
            pipe.write(order)
        os._exit(0)


def preloader(output: Output) -> Callable[[], None]:
    if output.command == "video":
        return _nothing if output.source.file else _our_scenes
    return _our_figures if output.source.kind == "topic" else _matplotlib_alone


def _nothing() -> None:
    """For a user's scene: Manim must be imported beside its manim.cfg, and it may not need matplotlib."""


def _matplotlib_alone() -> None:
    import matplotlib.figure  # noqa: F401


def _our_scenes() -> None:
    from duallyflat.pipeline.manim_backend.loading import import_manim

    import_manim(None)
    from duallyflat.layout.fonts import MODERN
    from duallyflat.layout.typeset import typeset
    from duallyflat.pipeline.writers import video_files  # noqa: F401
    from duallyflat.scenes import DiagramScene  # noqa: F401

    typeset("$x$", MODERN)


def _our_figures() -> None:
    """Only modules of ours that every figure loads, and more parts of the libraries that they all use."""
    import scipy.special  # noqa: F401
    from matplotlib.figure import Figure

    from duallyflat.figures.captions import Caption
    from duallyflat.figures.saving import file_bytes
    from duallyflat.layout.typeset import stock_settings
    from duallyflat.pipeline.writers import figure_files  # noqa: F401

    with stock_settings({"pdf.fonttype": 42}):
        figure = Figure((1, 1))
        figure.text(0, 0, r"warm $\mathrm{up}^2$", family="STIXGeneral", math_fontfamily="stix")
        file_bytes(figure, "pdf", Caption("", "", ""))
