"""A worker process. It loads the slow libraries once, and forks a clean copy of itself for each task.

So no task sees another's modules or settings, and the modules that it loads are exactly its own.
"""

import gc
import os
import pickle
import shutil
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from duallyflat.pipeline.dependencies import cache
from duallyflat.pipeline.dependencies.tracing import Tracer
from duallyflat.pipeline.dependencies.user_code import explained
from duallyflat.pipeline.spec.tasks import DONE, Task, Tell
from duallyflat.pipeline.workers import makers


def serve(scratch: str, at_start: set[str]) -> NoReturn:
    """`at_start` are the modules that the interpreter came with, which no output depends on."""
    # The user's code gets no input, and its prints go to standard error.
    orders, replies = os.fdopen(os.dup(0), "rb"), os.dup(1)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)

    def reply(line: object) -> None:
        try:
            os.write(replies, f"{line}\n".encode())
        except BrokenPipeError:
            _abandon(scratch)

    def watch() -> None:
        os.read(orders.fileno(), 1)  # no order comes during a task, so this returns only if the parent dies
        _abandon(scratch)

    for order in _preloaded(orders):
        if child := os.fork():
            os.waitpid(child, 0)
            reply(DONE)
            continue
        try:
            threading.Thread(target=watch, daemon=True).start()
            _run(_task(order), at_start, reply)
            sys.stdout.flush()
        finally:
            os._exit(0)
    _abandon(scratch)


def _task(order: bytes) -> Task:
    return pickle.loads(bytes.fromhex(order.decode()))


def _abandon(scratch: str) -> NoReturn:
    """The parent is gone: leave no file and no process."""
    shutil.rmtree(scratch, ignore_errors=True)
    os.killpg(0, signal.SIGKILL)
    os._exit(1)


def _run(task: Task, at_start: set[str], tell: Tell) -> None:
    task.scratch.mkdir(exist_ok=True)
    os.chdir(task.output.folder)
    cache.ignore_older_than(task.started if task.force else 0)
    tracer = Tracer(task, at_start)
    made: Path | Exception = task.file
    try:
        makers.write(task, tell)
    except BaseException as error:
        if isinstance(error, ModuleNotFoundError) and error.name and tracer.audit:
            tracer.audit.note_missing_module(error.name)  # a library, such as pickle, may have asked
        made = explained(error, tracer.audit.own_code if tracer.audit else set(), task.output.folder)
    task.report.write_bytes(pickle.dumps((made, tracer.uses())))


def _preloaded(orders: Iterator[bytes]) -> Iterator[bytes]:
    """A worker's orders, each yielded in a copy of the worker that has loaded what its kind needs.

    Every output of a kind starts from the same state, and no other output sees it. So neither an output's
    bytes nor its list of modules depends on what came before it.
    """
    order = next(orders, b"")
    while order:
        load = _preloader(order)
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
        while order and _preloader(order) is load:
            yield order
            order = next(orders, b"")
        with os.fdopen(writer, "wb") as pipe:
            pipe.write(order)
        os._exit(0)


def _preloader(order: bytes) -> Callable[[], None]:
    output = _task(order).output
    if output.command == "video":
        return _nothing if output.source.file else _our_scenes
    return _our_figures if output.source.kind == "topic" else _matplotlib_alone


def _nothing() -> None:
    """For a user's scene: Manim must be imported beside its manim.cfg, and it may not need matplotlib."""


def _matplotlib_alone() -> None:
    import matplotlib.figure  # noqa: F401

    gc.set_threshold(50_000)  # the figure's own imports are still to come, and make little garbage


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
