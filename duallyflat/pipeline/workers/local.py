"""Renders outputs on worker processes, longest first."""

import os
import pickle
import selectors
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import reduce
from operator import or_
from pathlib import Path
from typing import NamedTuple, Self

from duallyflat.pipeline.dependencies import cache
from duallyflat.pipeline.dependencies.fingerprints import Dependencies
from duallyflat.pipeline.dependencies.program import PACKAGE
from duallyflat.pipeline.spec.outputs import Output
from duallyflat.pipeline.spec.tasks import DIVISIBLE, DONE, Failure, Task
from duallyflat.pipeline.workers.makers import maker_of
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


class Artifact(NamedTuple):
    file: Path  # in scratch, until the runner closes
    uses: Dependencies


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

    def start(self, task: Task) -> None:
        self.task = task
        with suppress(BrokenPipeError):  # its closed output will say so
            self.orders.write(pickle.dumps(task).hex().encode() + b"\n")

    def stop(self) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.communicate()


class LocalRunner:
    def __init__(
        self,
        outputs: Sequence[Output],
        processes: int | None,
        progress: Progress,
        within: Path | None = None,
        *,
        force: bool = False,
    ) -> None:
        """`within` is a scratch folder of the caller's, which workers remove too if the caller is killed."""
        self._within, self._force = within, force
        self._outputs, self._processes, self._progress = outputs, processes or _cores(), progress
        self._busy = selectors.DefaultSelector()
        self._idle: list[_Worker] = []
        self._divisible = {output.name for output in outputs if maker_of(output).is_divisible()}
        self._reports: dict[str, dict[int, Dependencies | Exception]] = {}  # by output and share
        self._shares: Counter[str] = Counter()
        self._done: dict[str, float] = {}

    def __enter__(self) -> Self:
        self._scratch = Path(tempfile.mkdtemp(prefix="duallyflat-", dir=self._within)).resolve()
        return self

    def __exit__(self, *exception: object) -> None:
        for worker in [*self._idle, *(key.data for key in self._busy.get_map().values())]:
            worker.stop()
        self._busy.close()
        shutil.rmtree(self._scratch, ignore_errors=True)

    def results(self) -> Iterator[list[tuple[Output, Artifact | Exception]]]:
        """The outputs just finished, if any, at least twice a second."""
        self._progress.expect(len(self._outputs))
        started, outputs = time.time(), sorted(self._outputs, key=lambda output: -output.weight)
        queue = deque(
            Task(output, self._scratch / str(n), 0, started, self._force) for n, output in enumerate(outputs)
        )
        while queue or self._busy.get_map():
            while len(self._busy.get_map()) < self._processes:
                if not (task := queue.popleft() if queue else self._helping_task()):
                    break
                worker = self._idle.pop() if self._idle else _Worker(self._within or self._scratch)
                self._busy.register(worker.replies, selectors.EVENT_READ, worker)
                worker.start(task)
                self._shares[task.output.name] += 1
                self._advance(task, 0)
            finished = []
            for key, _ in self._busy.select(0.5):
                task = key.data.task
                if self._has_ended(key.data) and (result := self._collect(task)):
                    self._progress.finish(task.output.name)
                    finished.append((task.output, result))
            yield finished

    def _helping_task(self) -> Task | None:
        """A task that helps with the video that has most work left for each of its processes."""

        def left(task: Task) -> float:
            name = task.output.name
            is_open = (
                name in self._divisible and name not in self._reports and self._shares[name] < _MOST_SHARES
            )
            return is_open * task.output.weight * (_TOO_FAR_ALONG - self._done[name]) / self._shares[name]

        task: Task = max((key.data.task for key in self._busy.get_map().values()), key=left)
        return task._replace(share=self._shares[task.output.name]) if left(task) > 0 else None

    def _advance(self, task: Task, fraction: float) -> None:
        self._done[task.output.name] = self._done.get(task.output.name, 0) + fraction
        self._progress.advance(task.output.name, fraction)

    def _has_ended(self, worker: _Worker) -> bool:
        """Reads one line from a worker, and returns whether its task is over."""
        line = worker.replies.readline().decode().strip()
        if line == DIVISIBLE:
            self._divisible.add(worker.task.output.name)
            return False
        if line not in ("", DONE):
            self._advance(worker.task, float(line))
            return False
        self._busy.unregister(worker.replies)
        if line:
            self._idle.append(worker)
        else:
            worker.stop()
        return True

    def _collect(self, task: Task) -> Artifact | Exception | None:
        """The output's result, if this task was its last."""
        reports = self._reports.setdefault(task.output.name, {})
        try:
            reports[task.share] = pickle.loads(task.report.read_bytes())
        except (OSError, EOFError, pickle.UnpicklingError):
            reports[task.share] = Failure(
                "its worker ended early: it was killed, crashed, or ran out of memory or disk"
            )
        if len(reports) < self._shares[task.output.name]:
            return None
        if errors := [report for report in reports.values() if isinstance(report, Exception)]:
            return errors[0]
        # The first share's answers win, so that an edit made before another began leaves the output stale.
        seen = [
            report for _, report in sorted(reports.items(), reverse=True) if isinstance(report, Dependencies)
        ]
        return Artifact(task.file, reduce(or_, seen))


def _absolute_python_path() -> str:
    entries = filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep))
    return os.pathsep.join(str(Path(entry).resolve()) for entry in entries)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
