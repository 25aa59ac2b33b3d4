"""Runs jobs on a pool of processes, longest parts first."""

import multiprocessing
import os
import tempfile
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from contextlib import closing
from pathlib import Path
from typing import NamedTuple, Protocol

from duallyflat.pipeline.progress import Progress


class Part(NamedTuple):
    """Work that any process can do. `weight` is roughly its time, in frames of video."""

    work: Callable[[], None]
    weight: float


class Job(Protocol):
    @property
    def target(self) -> Path: ...

    def parts(self, scratch: Path) -> list[Part]:
        """Check the input and divide the work. Parts may leave files in `scratch`."""

    def finish(self, scratch: Path) -> None:
        """Called once all parts have succeeded."""


def run(jobs: Sequence[Job], processes: int | None, progress: Progress) -> dict[Path, BaseException]:
    """Make every target that can be made, and return the errors of the rest."""
    failures: dict[Path, BaseException] = {}
    with tempfile.TemporaryDirectory(prefix="duallyflat-") as folder:
        scratches = [Path(tempfile.mkdtemp(dir=folder)) for _ in jobs]
        parts = [(index, part) for index, job in enumerate(jobs) for part in job.parts(scratches[index])]
        parts.sort(key=lambda item: -item[1].weight)
        waiting = [sum(owner == index for owner, _ in parts) for index in range(len(jobs))]

        with progress, closing(_outcomes([part for _, part in parts], processes or _cores())) as outcomes:
            for index, job in enumerate(jobs):
                progress.start(job.target, sum(part.weight for owner, part in parts if owner == index))
            for position, error in outcomes:
                index, part = parts[position]
                job = jobs[index]
                waiting[index] -= 1
                if job.target in failures:
                    continue
                if error is None and waiting[index] == 0:
                    error = _attempt(job.finish, scratches[index])
                if error is not None:
                    failures[job.target] = error
                progress.advance(job.target, part.weight, finished=waiting[index] == 0, error=error)
    return failures


def _outcomes(parts: list[Part], processes: int) -> Generator[tuple[int, BaseException | None]]:
    if min(processes, len(parts)) <= 1:
        yield from ((position, _attempt(part.work)) for position, part in enumerate(parts))
        return
    # Spawned, not forked: the parent has threads, and Manim's settings are global.
    pool = ProcessPoolExecutor(min(processes, len(parts)), multiprocessing.get_context("spawn"))
    try:
        futures = {pool.submit(part.work): position for position, part in enumerate(parts)}
        yield from ((futures[future], future.exception()) for future in as_completed(futures))
    finally:
        pool.shutdown(cancel_futures=True)


def _attempt(work: Callable[..., None], *args: object) -> Exception | None:
    try:
        work(*args)
    except Exception as error:
        return error
    return None


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
