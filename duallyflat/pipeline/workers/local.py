"""Renders outputs on worker processes of this machine."""

import pickle
import selectors
import tempfile
import time
from collections import deque
from collections.abc import Generator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import reduce
from itertools import count
from operator import or_
from pathlib import Path
from typing import NamedTuple

from duallyflat.errors import Failure
from duallyflat.pipeline.dependencies.fingerprints import NO_DEPENDENCIES, Dependencies
from duallyflat.pipeline.spec.outputs import Output
from duallyflat.pipeline.spec.tasks import DIVISIBLE, DONE, OUTDATED, Task
from duallyflat.pipeline.workers.pool import Pool
from duallyflat.pipeline.workers.progress import Progress

_MOST_SHARES = 16  # about as many as a scene has segments
_TOO_FAR_ALONG = 0.7  # by then, a video is done before another process is ready to help


class Batch(NamedTuple):
    """What outputs that are made together have in common."""

    scratch: Path  # within the pool's
    pool: Pool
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


def run(queue: deque[Output], batch: Batch) -> Results:
    """Starts the outputs in order, and any that are added meanwhile.

    Processes that are then free help the video that has most work left.
    """
    scratch, started, numbers = Path(tempfile.mkdtemp(dir=batch.scratch)), time.time(), count()
    busy, pool = selectors.DefaultSelector(), batch.pool

    def start(job: _Job, task: Task) -> None:
        worker = pool.take(task)
        busy.register(worker.replies, selectors.EVENT_READ, (worker, job, task))
        worker.start(task)

    try:
        while queue or busy.get_map():
            while len(busy.get_map()) < pool.processes:
                if queue:
                    task = Task(queue.popleft(), scratch / str(next(numbers)), 0, started, batch.force)
                    job = _Job(task, task.output.is_divisible)
                elif (
                    job := max((key.data[1] for key in busy.get_map().values()), key=_Job.need)
                ).need() <= 0:
                    break
                start(job, job.task._replace(share=job.shares))
                job.shares += 1
                batch.progress.advance(job.task.output.name, 0)
            finished = []
            for worker, job, task in (key.data for key, _ in busy.select(0.5)):
                line = worker.replies.readline().decode().strip()
                if line == DIVISIBLE:
                    job.is_divisible = True
                elif line in (DONE, OUTDATED, ""):  # with no line, the worker has died
                    busy.unregister(worker.replies)
                    pool.release(worker, is_usable=line == DONE)
                    if line == OUTDATED:
                        start(job, task)
                    else:
                        finished += job.collect(task)
                else:
                    job.done += float(line)
                    batch.progress.advance(task.output.name, float(line))
            yield finished
    finally:
        for worker, _, _ in [key.data for key in busy.get_map().values()]:
            pool.release(worker, is_usable=False)
        busy.close()
