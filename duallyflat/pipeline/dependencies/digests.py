"""Digests of the contents of files."""

import os
import stat
import time
from pathlib import Path

from duallyflat.pipeline.dependencies import cache
from duallyflat.pipeline.spec.portable import file_digest

ABSENT = "absent"
_LARGE = 8_000_000  # bytes
_SETTLED = 2  # seconds, the coarsest that a disk keeps times


def digest(path: Path) -> str:
    """The first 128 bits of a SHA-256, or ABSENT for anything but a file that can be read."""
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            return ABSENT
        if status.st_size < _LARGE or time.time() - status.st_ctime < _SETTLED:
            return file_digest(path)
        # As Git does, so that large data does not slow an idle build. No program can set the change time.
        now = stamp(path)
        known, _, found = cache.recall("digests", path).partition("=")
        if known != now:
            found = file_digest(path)
            cache.note("digests", path, f"{now}={found}")
    except OSError:
        return ABSENT
    return found


def stamp(path: Path | str) -> str | None:
    """Something that is quick to find, and that changes when the file does."""
    try:
        status = os.stat(path)  # noqa: PTH116
    except OSError:
        return None
    return f"{status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
