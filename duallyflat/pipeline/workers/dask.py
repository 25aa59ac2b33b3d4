"""Renders outputs on a Dask cluster."""

import logging
import warnings
from collections import deque
from concurrent.futures import CancelledError
from contextlib import closing, suppress
from functools import partial
from typing import Any
from uuid import uuid4

from dask.system import CPU_COUNT
from distributed import Client, KilledWorker, get_worker, wait

from duallyflat.errors import BadInput, Failure
from duallyflat.pipeline.spec.outputs import Output
from duallyflat.pipeline.workers.local import Batch, Result, Results
from duallyflat.pipeline.workers.progress import say
from duallyflat.pipeline.workers.remote_job import RemoteJob, Reply, Sender, make

_PATIENCE = 3  # seconds, for the scheduler to answer
_LOST = "lost the scheduler at {}; finished files are kept, so build again"


def run(queue: deque[Output], batch: Batch, address: str) -> Results:
    """As `local.run`, but each output goes to one of the cluster's workers."""
    sender, threads = Sender(force=batch.force), None
    running: dict[Any, Output] = {}
    with closing(_connect(address)) as client:
        while queue or running:
            before, threads = threads, _threads(client, address)
            if threads == 0 != before:
                say(f"waiting for a worker to join {address}")
            finished = []
            while queue and len(running) <= 2 * threads:  # only a few jobs are in memory at a time
                output = queue.popleft()
                try:
                    # Bound here, so that Dask does not search the job for tasks of its own.
                    work = partial(_run, sender.pack(output), batch.pool.jobs)
                    future = client.submit(work, key=f"duallyflat-{uuid4().hex}", priority=output.weight)
                except (Failure, OSError) as error:
                    finished.append(Result(output, error))
                else:
                    running[future] = output
                    batch.progress.advance(output.name, 0)
            with suppress(TimeoutError, CancelledError):
                wait(list(running), timeout=0.5, return_when="FIRST_COMPLETED")
            for future in [future for future in running if future.done()]:
                output, reply = running.pop(future), _reply(future, address)
                if sender.learn_from(output, reply):
                    queue.appendleft(output)
                else:
                    file = batch.scratch / f"{future.key}.{output.format}"
                    finished.append(sender.unpack(output, reply, file))
            yield finished


def _connect(address: str) -> Any:
    for name in ("distributed", "distributed.client"):
        logging.getLogger(name).setLevel(logging.CRITICAL)  # each fault is told once, by us
    warnings.filterwarnings("ignore", "Sending large graph")  # data sent apart would die with its worker
    try:
        return Client(address, timeout=_PATIENCE)
    except (ValueError, TypeError, RuntimeError, AssertionError) as error:
        raise BadInput(f"--scheduler: {error!s:.200}; give an address such as tcp://host:8786") from None
    except OSError:
        raise Failure(f"no Dask scheduler answers at {address}; check that it is running") from None


def _threads(client: Any, address: str) -> int:
    with suppress(OSError):
        if client.status == "running":
            return sum(client.nthreads().values())
    raise Failure(_LOST.format(address))


def _reply(future: Any, address: str) -> Reply:
    try:
        return future.result()
    except CancelledError:
        raise Failure(_LOST.format(address)) from None
    except KilledWorker:
        return Reply(Failure("each worker that tried it died; it may need more memory"))
    except Exception as error:
        return Reply(Failure(f"the cluster could not run it: {error!r:.200}; is duallyflat installed there?"))
    finally:
        future.release()


def _run(job: RemoteJob, processes: int | None) -> Reply:
    worker = get_worker()
    task = worker.state.tasks[worker.get_current_task()]
    processes = processes or max(1, CPU_COUNT // worker.state.nthreads)
    return make(job, worker.local_directory, processes, lambda: task.state != "cancelled")
