"""Renders outputs on a Dask cluster, longest first. It is used just as LocalRunner is."""

import logging
import shutil
import tempfile
import warnings
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, Self
from uuid import uuid4

from dask.system import CPU_COUNT
from distributed import Client, KilledWorker, get_worker, wait

from duallyflat.errors import BadInput
from duallyflat.pipeline.dependencies.user_code import Explanation
from duallyflat.pipeline.spec.outputs import Output
from duallyflat.pipeline.spec.tasks import Failure
from duallyflat.pipeline.workers.local import Artifact
from duallyflat.pipeline.workers.progress import Progress
from duallyflat.pipeline.workers.remote_job import RemoteJob, Reply, Sender, make

_PATIENCE = 3  # seconds, for the scheduler to answer


class DaskRunner:
    def __init__(
        self,
        outputs: Sequence[Output],
        processes: int | None,
        progress: Progress,
        address: str,
        *,
        force: bool,
    ) -> None:
        self._queue = deque(sorted(outputs, key=lambda output: -output.weight))
        self._processes, self._progress, self._address = processes, progress, address
        self._sender = Sender(force=force)
        self._running: dict[Any, Output] = {}

    def __enter__(self) -> Self:
        for name in ("distributed", "distributed.client"):
            logging.getLogger(name).setLevel(logging.CRITICAL)  # each fault is told once, by us
        warnings.filterwarnings("ignore", "Sending large graph")  # data sent apart would die with its worker
        try:
            self._client: Any = Client(self._address, timeout=_PATIENCE)
        except (ValueError, TypeError, RuntimeError, AssertionError) as error:
            raise BadInput(f"--scheduler: {error!s:.200}; give an address such as tcp://host:8786") from None
        except OSError:
            raise Failure(f"no Dask scheduler answers at {self._address}; check that it is running") from None
        self._scratch = Path(tempfile.mkdtemp(prefix="duallyflat-"))
        return self

    def __exit__(self, *exception: object) -> None:
        shutil.rmtree(self._scratch, ignore_errors=True)
        self._client.close()

    def results(self) -> Iterator[list[tuple[Output, Artifact | Exception]]]:
        """The outputs just finished, if any, at least twice a second."""
        self._progress.expect(len(self._queue))
        threads = None
        while self._queue or self._running:
            before, threads = threads, self._threads()
            if threads == 0 != before:
                self._progress.say(f"waiting for a worker to join {self._address}")
            finished: list[tuple[Output, Artifact | Exception]] = []
            # Only a few jobs are in memory at a time.
            while self._queue and len(self._running) <= 2 * threads:
                output = self._queue.popleft()
                try:
                    self._submit(output)
                except (Failure, OSError) as error:
                    finished.append((output, error))
            with suppress(TimeoutError, CancelledError):
                wait(list(self._running), timeout=0.5, return_when="FIRST_COMPLETED")
            for future in [future for future in self._running if future.done()]:
                output = self._running.pop(future)
                if result := self._collect(output, future):
                    self._progress.finish(output.name)
                    finished.append((output, result))
            yield finished

    def _threads(self) -> int:
        with suppress(OSError):
            if self._client.status == "running":
                return sum(self._client.nthreads().values())
        raise self._lost()

    def _lost(self) -> Failure:
        return Failure(f"lost the scheduler at {self._address}; finished files are kept, so build again")

    def _submit(self, output: Output) -> None:
        job, key = self._sender.pack(output), f"duallyflat-{uuid4().hex}"
        # Bound here, so that Dask does not search the job for tasks of its own.
        work = partial(_run, job, self._processes)
        self._running[self._client.submit(work, key=key, priority=output.weight)] = output
        self._progress.advance(output.name, 0)

    def _collect(self, output: Output, future: Any) -> Artifact | Exception | None:
        try:
            reply: Reply = future.result()
        except CancelledError:
            raise self._lost() from None
        except KilledWorker:
            return Failure("each worker that tried it died; it may need more memory")
        except Exception as error:
            return Failure(f"the cluster could not run it: {error!r:.200}; is duallyflat installed there?")
        finally:
            future.release()
        if self._sender.learn_from(output, reply):
            self._queue.appendleft(output)
            return None
        result = self._sender.accept(output, reply)
        if isinstance(result, Exception):
            return Failure(Explanation(str(result), self._sender.uses(reply)))
        file = self._scratch / output.name
        file.write_bytes(result)
        return Artifact(file, reply.uses)


def _run(job: RemoteJob, processes: int | None) -> Reply:
    worker = get_worker()
    task = worker.state.tasks[worker.get_current_task()]
    processes = processes or max(1, CPU_COUNT // worker.state.nthreads)
    return make(job, worker.local_directory, processes, lambda: task.state != "cancelled")
