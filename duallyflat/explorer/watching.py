"""Notices when the user's file, or anything that its code has read, is saved."""

import tempfile
from pathlib import Path
from typing import NamedTuple

from duallyflat.pipeline.dependencies import syscalls
from duallyflat.pipeline.dependencies.access_log import AccessLog
from duallyflat.pipeline.dependencies.audit import Audit
from duallyflat.pipeline.dependencies.scope import Scope


class Version(NamedTuple):
    """One state of the user's files. The workers that have loaded it share a log of what they read."""

    file: Path
    scratch: Path
    number: int = 0

    def log(self) -> AccessLog:
        return AccessLog(self.scratch / str(self.number), Scope([Path.cwd(), self.file.parent], self.scratch))

    def trace(self) -> Audit:
        """In a worker, for the rest of its life."""
        log = self.log()
        return Audit(log, syscalls.watch(log))


class Watch:
    def __init__(self, file: Path) -> None:
        self._scratch = tempfile.TemporaryDirectory(prefix="duallyflat-", ignore_cleanup_errors=True)
        self.version = Version(file, Path(self._scratch.name).resolve())
        self._log = self.version.log()

    def advance(self) -> bool:
        """Moves on to a new version, if the files have changed."""
        read = self._log.summary()
        if all(each.answer() == then or each.path in read.written for each, then in read.lookups.items()):
            return False
        self._log.close()
        self.version = self.version._replace(number=self.version.number + 1)
        self._log = self.version.log()
        return True

    def close(self) -> None:
        self._log.close()
        self._scratch.cleanup()
