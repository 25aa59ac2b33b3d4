"""Processes that answer queries, so that a slow answer can be abandoned and holds up no other."""

import multiprocessing
import os
import signal
import threading
import traceback
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path

from duallyflat.errors import BadInput, Failure
from duallyflat.explorer.queries import Query
from duallyflat.explorer.watching import Version, Watch
from duallyflat.pipeline.dependencies.user_code import explained

MOST_BUSY = 6
MOST_SECONDS = 60


class Superseded(Exception):
    """The same page has asked something newer."""


class _Worker:
    def __init__(self, version: Version | None) -> None:
        forks = "forkserver" in multiprocessing.get_all_start_methods()
        context = multiprocessing.get_context("forkserver") if forks else multiprocessing.get_context("spawn")
        context.set_forkserver_preload(["duallyflat.explorer.preload"])
        self.pipe, theirs = context.Pipe()
        self.process = context.Process(target=_serve, args=[theirs, version], daemon=True)
        usual = os.environ.get("PYTHONSAFEPATH", "")  # Python takes an empty value as unset
        os.environ["PYTHONSAFEPATH"] = "1"  # so a `numpy.py` in the user's folder is not run
        try:
            self.process.start()
        finally:
            os.environ["PYTHONSAFEPATH"] = usual
        theirs.close()


class Workers:
    def __init__(self, seconds: float = MOST_SECONDS, file: Path | None = None) -> None:
        """`file` is the user's, if the topic is in one."""
        self.seconds, self._watch = seconds, Watch(file) if file else None
        self._lock = threading.Lock()
        self._idle: list[_Worker] = []
        self._busy: dict[str, _Worker] = {}

    def ask(self, route: str, query: Query) -> bytes:
        if not (query.drag or query.slide):
            self.version()
        worker = self._claim(query.page)
        reply: bytes | Exception | None = None
        timed_out = False
        with suppress(EOFError, OSError):
            worker.pipe.send((route, query))
            timed_out = not worker.pipe.poll(self.seconds)
            reply = None if timed_out else worker.pipe.recv()
        with self._lock:
            if self._busy.get(query.page) is not worker:
                raise Superseded
            del self._busy[query.page]
            if reply is None:
                worker.process.kill()
            else:
                self._idle.append(worker)
        if timed_out:
            raise BadInput(f"this takes more than {self.seconds:g} s; make it with `duallyflat figure`")
        if not isinstance(reply, bytes):
            raise reply or Failure("the process that was drawing this has died")
        return reply

    def _claim(self, page: str) -> _Worker:
        with self._lock:
            if older := self._busy.pop(page, None):
                older.process.kill()
            if len(self._busy) >= MOST_BUSY:
                raise Failure(f"{MOST_BUSY} other pictures are being drawn; try again in a moment")
            # The worker that was used last has the warmest caches.
            self._busy[page] = (
                self._idle.pop() if self._idle else _Worker(self._watch.version if self._watch else None)
            )
            return self._busy[page]

    def version(self) -> int:
        """How often the user's files have changed. Each change ends the workers that loaded them."""
        with self._lock:
            if self._watch and self._watch.advance():
                self._end_all()
            return self._watch.version.number if self._watch else 0

    def close(self) -> None:
        with self._lock:
            self._end_all()
            if self._watch:
                self._watch.close()
                self._watch = None

    def _end_all(self) -> None:
        for worker in (*self._idle, *self._busy.values()):
            worker.process.kill()
        self._idle, self._busy = [], {}


def _serve(pipe: Connection, version: Version | None) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the server, which then ends this
    from duallyflat.explorer.answers import answer

    own_code = version.trace().own_code if version else set()
    with suppress(EOFError, OSError):
        while True:
            route, query = pipe.recv()
            reply: bytes | Exception
            try:
                reply = answer(route, query)
            except BaseException as error:
                if not (version or isinstance(error, BadInput)):
                    traceback.print_exc()
                reply = explained(error, own_code, Path.cwd())
            pipe.send(reply)
