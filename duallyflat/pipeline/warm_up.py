"""Does once, for a run of topics' figures, the loading that each would otherwise do for itself."""

import gc
import os
import pickle
from collections.abc import Iterator
from contextlib import suppress

from duallyflat.pipeline.screen import Screen


def warmed(orders: Iterator[bytes]) -> Iterator[bytes]:
    """A worker's orders. Those for topics' figures are yielded in a warmed copy of the worker.

    Every such figure starts from the same state, and no other output sees it. So neither an output's
    bytes nor its list of modules depends on what came before it.
    """
    order = next(orders, b"")
    while order:
        if not _is_figure(order):
            yield order
            order = next(orders, b"")
            continue
        reader, writer = os.pipe()
        if copy := os.fork():
            os.close(writer)
            with os.fdopen(reader, "rb") as pipe:
                order = pipe.read()  # the first that the copy could not take
            if os.waitpid(copy, 0)[1]:
                os._exit(1)  # it was killed, which the runner learns from our closed output
            continue
        with suppress(Exception):  # each figure will meet the same fault, and report it
            _warm_up()
        while order and _is_figure(order):
            yield order
            order = next(orders, b"")
        with os.fdopen(writer, "wb") as pipe:
            pipe.write(order)
        os._exit(0)


def _is_figure(order: bytes) -> bool:
    output = pickle.loads(bytes.fromhex(order.decode())).output
    return output.source.kind == "topic" and not isinstance(output.settings, Screen)


def _warm_up() -> None:
    """Only modules of ours that every figure loads, and more parts of the libraries that they all use."""
    gc.disable()
    try:
        import scipy.special  # noqa: F401
        from matplotlib.figure import Figure

        from duallyflat.figures.captions import Caption
        from duallyflat.figures.saving import file_bytes
        from duallyflat.layout.typeset import stock_settings
        from duallyflat.pipeline import figure_files  # noqa: F401

        with stock_settings({"pdf.fonttype": 42}):
            figure = Figure((1, 1))
            figure.text(0, 0, r"warm $\mathrm{up}^2$", family="STIXGeneral", math_fontfamily="stix")
            file_bytes(figure, "pdf", Caption("", "", ""))
    finally:
        gc.freeze()  # a collection in a fork would copy every page that it looks at
        gc.enable()
