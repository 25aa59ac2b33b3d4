"""Keeps segments of videos, chapters and speech in the user's cache folder, which is safe to delete."""

import hashlib
import os
import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from duallyflat.pipeline.spec.files import atomically
from duallyflat.pipeline.spec.portable import file_digest

MOST_BYTES = 2 * 10**9

_valid_since = 0.0


def home() -> Path:
    from platformdirs import user_cache_dir  # an idle build does not wait for it

    usual = user_cache_dir("duallyflat", appauthor=False)
    return Path(os.environ.get("DUALLYFLAT_CACHE") or usual).expanduser().absolute()


def folder() -> Path:
    return home() / "pieces"


def ignore_older_than(moment: float) -> None:
    """For the rest of this process. A forced build still shares what it makes among its own outputs."""
    global _valid_since
    _valid_since = moment


def fetch(name: str, target: Path) -> bool:
    """Copies an entry to the target, if it is there and whole."""
    try:
        with _opened(folder() / name) as stored, target.open("wb") as copy:
            checksum = stored.readline(100)
            shutil.copyfileobj(stored, copy)
    except OSError:
        return False
    with suppress(OSError):
        os.utime(folder() / name)
    return checksum == _checksum(target)


def keep(name: str, source: Path) -> None:
    with suppress(OSError):
        folder().mkdir(0o700, parents=True, exist_ok=True)
        with atomically(folder() / name) as draft, draft.open("wb") as copy, source.open("rb") as content:
            copy.write(_checksum(source))
            shutil.copyfileobj(content, copy)


def read(name: str) -> bytes | None:
    """A small entry, if it is there and whole."""
    try:
        with _opened(folder() / name) as stored:
            checksum, content = stored.readline(100), stored.read()
    except OSError:
        return None
    with suppress(OSError):
        os.utime(folder() / name)
    return content if checksum == _checksum_of(content) else None


def write(name: str, content: bytes) -> None:
    with suppress(OSError):
        folder().mkdir(0o700, parents=True, exist_ok=True)
        with atomically(folder() / name) as draft:
            draft.write_bytes(_checksum_of(content) + content)


def kept(name: str, make: Callable[[], bytes], *, force: bool = False) -> bytes:
    """A small entry, which is made if it is not there. Its name must stand for all that it is made from."""
    if force or (content := read(name)) is None:
        write(name, content := make())
    return content


def trim() -> None:
    """Removes the entries that were used longest ago."""
    with suppress(OSError):  # such as when another process is trimming too
        total, found = 0, {path: path.stat() for path in folder().iterdir()}
        for path in sorted(found, key=lambda path: -found[path].st_mtime):
            total += found[path].st_size
            if total > MOST_BYTES:
                path.unlink()


def recall(subject: str, path: Path) -> str:
    """The line that was last noted about a file, or nothing."""
    with suppress(OSError, ValueError), _opened(_note(subject, path)) as stored:
        return stored.read().decode("ascii")
    return ""


def note(subject: str, path: Path, line: str) -> None:
    with suppress(OSError), atomically(_note(subject, path)) as draft:
        draft.write_text(line, "ascii")


def _note(subject: str, path: Path) -> Path:
    return home() / subject / hashlib.sha256(os.fsencode(path.absolute())).hexdigest()[:32]


def _opened(stored: Path) -> BinaryIO:
    if stored.stat().st_mtime < _valid_since:
        raise FileNotFoundError(stored)
    return stored.open("rb")


def _checksum(path: Path) -> bytes:
    """The first line of a stored entry."""
    return f"{file_digest(path)}\n".encode()


def _checksum_of(content: bytes) -> bytes:
    return f"{hashlib.sha256(content).hexdigest()[:32]}\n".encode()
