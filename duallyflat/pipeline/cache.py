"""Keeps pieces of videos, chapters and speech in the user's cache folder, which is safe to delete."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

from duallyflat.pipeline.files import atomically
from duallyflat.pipeline.fingerprints import digest

MOST_BYTES = 2 * 10**9


def home() -> Path:
    usual = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache", "duallyflat")
    return Path(os.environ.get("DUALLYFLAT_CACHE") or usual).expanduser().absolute()


def folder() -> Path:
    return home() / "pieces"


def fetch(name: str, target: Path) -> bool:
    """Copies a piece to the target, if it is there and whole."""
    try:
        with (folder() / name).open("rb") as stored, target.open("wb") as copy:
            seal = stored.readline(100)
            shutil.copyfileobj(stored, copy)
    except OSError:
        return False
    with suppress(OSError):
        os.utime(folder() / name)
    return seal == _seal(target)


def keep(name: str, source: Path) -> None:
    with suppress(OSError):
        folder().mkdir(0o700, parents=True, exist_ok=True)
        with atomically(folder() / name) as draft, draft.open("wb") as copy, source.open("rb") as content:
            copy.write(_seal(source))
            shutil.copyfileobj(content, copy)


def trim() -> None:
    """Removes the pieces that were used longest ago."""
    with suppress(OSError):  # such as when another process is trimming too
        total, found = 0, {path: path.stat() for path in folder().iterdir()}
        for path in sorted(found, key=lambda path: -found[path].st_mtime):
            total += found[path].st_size
            if total > MOST_BYTES:
                path.unlink()


def _seal(path: Path) -> bytes:
    """The first line of a stored piece."""
    return f"{digest(path)}\n".encode()
