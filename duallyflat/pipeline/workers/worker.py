"""A worker process. It loads the slow libraries once, and forks a clean copy of itself for each task.

So no task sees another's modules or settings, and the modules that it loads are exactly its own.
"""

import os
import pickle
import shutil
import signal
import sys
import threading
from collections.abc import Callable
from typing import NoReturn

from duallyflat.errors import BadInput
from duallyflat.figures.venues import FigureOptions
from duallyflat.pipeline.dependencies import cache
from duallyflat.pipeline.dependencies.tracing import Tracer
from duallyflat.pipeline.dependencies.user_code import explain, load
from duallyflat.pipeline.spec.lecture_options import LectureSpec
from duallyflat.pipeline.spec.outputs import Gallery
from duallyflat.pipeline.spec.tasks import DONE, Failure, Task
from duallyflat.pipeline.spec.video_options import VideoOptions
from duallyflat.pipeline.workers.preload import warmed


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

    for order in warmed(orders):
        if child := os.fork():
            os.waitpid(child, 0)
            reply(DONE)
            continue
        try:
            threading.Thread(target=watch, daemon=True).start()
            _run(pickle.loads(bytes.fromhex(order.decode())), at_start, reply)
            sys.stdout.flush()
        finally:
            os._exit(0)
    _abandon(scratch)


def _abandon(scratch: str) -> NoReturn:
    """The parent is gone: leave no file and no process."""
    shutil.rmtree(scratch, ignore_errors=True)
    os.killpg(0, signal.SIGKILL)
    os._exit(1)


def _run(task: Task, at_start: set[str], advance: Callable[[float], None]) -> None:
    task.scratch.mkdir(exist_ok=True)
    os.chdir(task.output.folder)
    cache.ignore_older_than(task.started if task.force else 0)
    tracer = Tracer(task, at_start)
    report: object
    try:
        _make(task, advance)
        report = tracer.uses()
    except BaseException as error:
        message = explain(error, tracer.own_code, task.output.folder)
        report = BadInput(message) if isinstance(error, BadInput) else Failure(message)
    task.report.write_bytes(pickle.dumps(report))


def _make(task: Task, advance: Callable[[float], None]) -> None:
    output, source = task.output, task.output.source
    if isinstance(output.settings, LectureSpec):
        from duallyflat.pipeline.lectures import assembly

        assembly.write(task, output.settings)
        return
    if isinstance(output.settings, Gallery):
        from duallyflat.pipeline.gallery import page

        page.write(output, output.settings, task.file)
        return
    if isinstance(output.settings, VideoOptions):
        from duallyflat.pipeline.manim_backend.loading import import_manim

        import_manim(source.file.parent if source.file else None)
        from duallyflat.pipeline.writers import video_files

        video_files.write(task, output.settings, advance)
        return

    from duallyflat.pipeline.writers import figure_files

    paper = output.settings or FigureOptions()
    if output.format == "handout-figure":
        from duallyflat.pipeline.lectures import handout_figure

        handout_figure.write(source.name, output.params, paper, task.file)
        return
    if source.file is None:
        figure_files.write_topic(source.name, output.params, paper, output.format, task.file, output.asset)
        return
    settings = source.file.with_name("matplotlibrc")
    # Loaded inside the call, so that styles set as their file is imported hold for their function.
    figure_files.write_function(
        lambda: load(source)(**output.params),
        paper,
        output.format,
        task.file,
        output.asset,
        settings if settings.is_file() else None,
    )
