"""A worker process. It loads the libraries for one kind of output, and forks a clean copy for each task.

So no task sees another's modules or settings, and the modules that it loads are exactly its own.
"""

import gc
import os
import pickle
import shutil
import signal
import sys
import threading
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

from duallyflat.pipeline.dependencies import cache
from duallyflat.pipeline.dependencies.digests import stamp
from duallyflat.pipeline.dependencies.tracing import Tracer
from duallyflat.pipeline.dependencies.user_code import explained
from duallyflat.pipeline.spec.tasks import DONE, OUTDATED, Task, Tell
from duallyflat.pipeline.workers import makers
from duallyflat.pipeline.workers.preloading import Kind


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

    kind: Kind = _unpacked(orders.readline())
    loaded = _stamps([kind.manim_settings])
    gc.disable()
    with suppress(Exception):  # each output will meet the same fault, and report it
        kind.preload()
    loaded |= _stamps(getattr(each, "__dict__", {}).get("__file__") for each in [*sys.modules.values()])
    gc.freeze()  # a collection in a fork would copy every page that it looks at
    gc.enable()
    for order in orders:
        if _stamps(loaded) != loaded:  # what is loaded cannot be replaced, so another worker must take over
            reply(OUTDATED)
            continue
        if child := os.fork():
            os.waitpid(child, 0)
            reply(DONE)
            continue
        try:
            threading.Thread(target=watch, daemon=True).start()
            _run(_unpacked(order), at_start, reply)
            sys.stdout.flush()
        finally:
            os._exit(0)
    _abandon(scratch)


def _unpacked(order: bytes) -> Any:
    return pickle.loads(bytes.fromhex(order.decode()))


def _stamps(files: Iterable[Path | str | None]) -> dict[str, object]:
    return {str(file): stamp(file) for file in files if file}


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
