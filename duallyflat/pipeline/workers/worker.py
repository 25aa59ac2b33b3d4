"""A worker process. It loads the slow libraries once, and forks a clean copy of itself for each task.

So no task sees another's modules or settings, and the modules that it loads are exactly its own.
"""

import os
import pickle
import shutil
import signal
import sys
import threading
from typing import NoReturn

from duallyflat.errors import BadInput
from duallyflat.pipeline.dependencies import cache
from duallyflat.pipeline.dependencies.tracing import Tracer
from duallyflat.pipeline.dependencies.user_code import explain
from duallyflat.pipeline.spec.tasks import DONE, Failure, Task, Tell
from duallyflat.pipeline.workers.makers import maker_of
from duallyflat.pipeline.workers.preload import preloaded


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

    for order in preloaded(orders, lambda order: maker_of(_task(order).output).preloader()):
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
    report: object
    try:
        maker_of(task.output).run(task, tell)
        report = tracer.uses()
    except BaseException as error:
        message = explain(error, tracer.own_code, task.output.folder)
        report = BadInput(message) if isinstance(error, BadInput) else Failure(message)
    task.report.write_bytes(pickle.dumps(report))
