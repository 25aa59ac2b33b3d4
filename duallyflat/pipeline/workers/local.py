"""Renders outputs on worker processes of this machine."""

import os
import pickle
import selectors
import signal
import subprocess
import sys
import tempfile
import time
from collections import deque
from collections.abc import Generator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import reduce
from operator import or_
from pathlib import Path
from typing import NamedTuple

from duallyflat.errors import Failure
from duallyflat.pipeline.dependencies import cache
from duallyflat.pipeline.dependencies.fingerprints import NO_DEPENDENCIES, Dependencies
from duallyflat.pipeline.dependencies.program import PACKAGE
from duallyflat.pipeline.spec.outputs import Output
from duallyflat.pipeline.spec.tasks import DIVISIBLE, DONE, Task
from duallyflat.pipeline.workers.progress import Progress

_MOST_SHARES = 16  # about as many as a scene has segments
_TOO_FAR_ALONG = 0.7  # by then, a video is done before another process is ready to help
_START = """
import sys
at_start = set(sys.modules)
sys.path.insert(0, sys.argv[1])
import duallyflat  # this copy, even if another is installed
sys.path.pop(0)
from duallyflat.pipeline.workers.worker import serve
serve(sys.argv[2], at_start)
"""
# Nothing that could make one run differ from another.
_REPRODUCIBLE = {
    "PYTHONHASHSEED": "0",
    "OPENBLAS_NUM_THREADS": "1",
    "MPLBACKEND": "agg",
    "MATPLOTLIBRC": os.devnull,
}


class Batch(NamedTuple):
    """What outputs that are made together have in common."""

    scratch: Path  # the caller removes it, or the workers do if the caller is killed
    processes: int | None
    force: bool
    progress: Progress


class Result(NamedTuple):
    output: Output
    made: Path | Exception  # a file in the batch's scratch folder, or why there is none
    uses: Dependencies = NO_DEPENDENCIES  # up to any error, since a change in one of them may mend it


Results = Generator[list[Result], None, None]  # those just finished, if any, at least twice a second


@dataclass
class _Job:
    """An output, and how far the processes that share it have got."""

    task: Task
    is_divisible: bool
    shares: int = 0
    done: float = 0
    reports: dict[int, Result] = field(default_factory=dict)  # by share

    def need(self) -> float:
        """The work that is left for each of its processes, if another could still help."""
        is_open = self.is_divisible and not self.reports and self.shares < _MOST_SHARES
        return is_open * self.task.output.weight * (_TOO_FAR_ALONG - self.done) / self.shares

    def collect(self, task: Task) -> list[Result]:
        """The output's result, if this task was its last."""
        try:
            made, uses = pickle.loads(task.report.read_bytes())
        except (OSError, EOFError, pickle.UnpicklingError):
            made = Failure("its worker ended early: it was killed, crashed, or ran out of memory or disk")
            uses = NO_DEPENDENCIES
        if isinstance(made, Exception):
            with suppress(OSError):
                task.failure.touch()
        self.reports[task.share] = Result(task.output, made, uses)
        if len(self.reports) < self.shares:
            return []
        failed = [report for report in self.reports.values() if isinstance(report.made, Exception)]
        # The first share's answers win, so that an edit made before another began leaves the output stale.
        uses = reduce(or_, (self.reports[share].uses for share in reversed(range(self.shares))))
        return failed[:1] or [Result(task.output, task.file, uses)]


class _Worker:
    """A process that runs one task at a time, and that ends by itself when its input closes."""

    def __init__(self, scratch: Path) -> None:
        # Its own session keeps Ctrl-C from it, and lets us end whatever the user's code started.
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-c", _START, PACKAGE.parent, scratch],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
            cwd=scratch,
            env=os.environ
            | _REPRODUCIBLE
            | {"PYTHONPATH": _absolute_python_path(), "DUALLYFLAT_CACHE": str(cache.home())},
            start_new_session=True,
        )
        assert self.process.stdin and self.process.stdout
        self.orders, self.replies = self.process.stdin, self.process.stdout

    def start(self, job: _Job) -> None:
        self.job, self.task = job, job.task._replace(share=job.shares)
        job.shares += 1
        with suppress(BrokenPipeError):  # its closed output will say so
            self.orders.write(pickle.dumps(self.task).hex().encode() + b"\n")

    def stop(self) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.communicate()


def run(outputs: Sequence[Output], batch: Batch) -> Results:
    """Starts the outputs in order. Processes that are then free help the video that has most work left."""
    scratch, started = Path(tempfile.mkdtemp(dir=batch.scratch)), time.time()
    tasks = (Task(output, scratch / str(n), 0, started, batch.force) for n, output in enumerate(outputs))
    queue = deque(_Job(task, task.output.is_divisible) for task in tasks)
    busy, processes = selectors.DefaultSelector(), batch.processes or _cores()
    idle: list[_Worker] = []
    try:
        while queue or busy.get_map():
            while len(busy.get_map()) < processes:
                running = (key.data.job for key in busy.get_map().values())
                job = queue.popleft() if queue else max(running, key=_Job.need)
                if job.shares and job.need() <= 0:
                    break
                worker = idle.pop() if idle else _Worker(batch.scratch)
                busy.register(worker.replies, selectors.EVENT_READ, worker)
                worker.start(job)
                batch.progress.advance(job.task.output.name, 0)
            finished = []
            for worker in (key.data for key, _ in busy.select(0.5)):
                line = worker.replies.readline().decode().strip()
                if line == DIVISIBLE:
                    worker.job.is_divisible = True
                elif line in (DONE, ""):  # with no line, the worker has died
                    busy.unregister(worker.replies)
                    if line:
                        idle.append(worker)
                    else:
                        worker.stop()
                    finished += worker.job.collect(worker.task)
                else:
                    worker.job.done += float(line)
                    batch.progress.advance(worker.task.output.name, float(line))
            yield finished
    finally:
        for worker in [*idle, *(key.data for key in busy.get_map().values())]:
            worker.stop()
        busy.close()


def _absolute_python_path() -> str:
    entries = filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep))
    return os.pathsep.join(str(Path(entry).resolve()) for entry in entries)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
