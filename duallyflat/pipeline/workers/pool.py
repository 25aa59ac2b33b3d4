"""Worker processes, which stay loaded from one task to the next, and under `--watch` between builds."""

import os
import pickle
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from duallyflat.pipeline.dependencies import cache
from duallyflat.pipeline.dependencies.program import PACKAGE
from duallyflat.pipeline.spec.outputs import Output, VideoOutput
from duallyflat.pipeline.spec.tasks import Task
from duallyflat.pipeline.workers.preloading import PAINTING, Kind, kind_of

_SPARE = 4  # workers that are kept beyond those that can run at once, for other kinds of output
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


class Worker:
    """A process that runs one task of its kind at a time, and that ends by itself when its input closes."""

    def __init__(self, kind: Kind, scratch: Path) -> None:
        self.kind, self.has_run_own_code = kind, False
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
        self._orders, self.replies = self.process.stdin, self.process.stdout
        self._send(kind)

    def start(self, task: Task) -> None:
        self.has_run_own_code |= bool(task.output.code_files)
        self._send(task)

    def stop(self) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.communicate()

    def _send(self, order: Kind | Task) -> None:
        with suppress(BrokenPipeError):  # its closed output will say so
            self._orders.write(pickle.dumps(order).hex().encode() + b"\n")


class Pool:
    """The workers remove `scratch` if this process is killed. At most `processes` of them run at once."""

    def __init__(self, scratch: Path, jobs: int | None) -> None:
        self.scratch, self.jobs, self.processes = scratch, jobs, jobs or _cores()
        self._idle: list[Worker] = []  # the one that has waited longest is first
        self._busy: set[Worker] = set()

    def take(self, task: Task) -> Worker:
        kind = PAINTING if task.reels.exists() else kind_of(task.output)
        if worker := next((each for each in reversed(self._idle) if each.kind == kind), None):
            self._idle.remove(worker)
        else:
            if len(self._idle) + len(self._busy) >= self.processes + _SPARE:
                self._idle.pop(0).stop()
            worker = Worker(kind, self.scratch)
        self._busy.add(worker)
        return worker

    def release(self, worker: Worker, *, is_usable: bool) -> None:
        self._busy.remove(worker)
        if is_usable:
            self._idle.append(worker)
        else:
            worker.stop()

    def prepare(self, outputs: Iterable[Output]) -> None:
        """Between builds: ends what the user's code left running, and loads workers for these outputs."""
        needs = {
            kind_of(each): min(self.processes, 2) if isinstance(each, VideoOutput) else 1
            for output in outputs
            for each in (output, *output.parts.values())
        }
        if self.processes > 1 and any(kind.manim_settings for kind in needs):
            needs[PAINTING] = 1
        for worker in [*self._idle]:
            if worker.has_run_own_code or worker.kind not in needs or worker.process.poll() is not None:
                self._idle.remove(worker)
                worker.stop()
        for kind, count in needs.items():
            lacking = count - sum(each.kind == kind for each in self._idle)
            room = self.processes + _SPARE - len(self._idle)
            self._idle += [Worker(kind, self.scratch) for _ in range(min(lacking, room))]

    def close(self) -> None:
        for worker in [*self._idle, *self._busy]:
            worker.stop()


@contextmanager
def started(jobs: int | None, within: str | None = None) -> Iterator[Pool]:
    """A pool with a temporary folder. When the block ends, so do its workers."""
    with tempfile.TemporaryDirectory(prefix="duallyflat-", dir=within, ignore_cleanup_errors=True) as scratch:
        pool = Pool(Path(scratch).resolve(), jobs)
        try:
            yield pool
        finally:
            pool.close()


def _absolute_python_path() -> str:
    entries = filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep))
    return os.pathsep.join(str(Path(entry).resolve()) for entry in entries)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
