"""Keeps encoded pieces of videos in the user's cache folder. It is safe to delete, and never needed."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

from duallyflat.pipeline.files import atomically

MOST_BYTES = 2 * 10**9
_SEAL = hashlib.sha256().digest_size


def home() -> Path:
    usual = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache", "duallyflat")
    return Path(os.environ.get("DUALLYFLAT_CACHE") or usual).expanduser().absolute()


def folder() -> Path:
    return home() / "pieces"


def fetch(name: str, target: Path) -> bool:
    """Copies a piece to the target, if it is there and whole."""
    try:
        stored = (folder() / name).read_bytes()
    except OSError:
        return False
    if _seal(stored[_SEAL:]) != stored[:_SEAL]:
        return False
    target.write_bytes(stored[_SEAL:])
    with suppress(OSError):
        os.utime(folder() / name)
    return True


def keep(name: str, source: Path) -> None:
    content = source.read_bytes()
    with suppress(OSError):
        folder().mkdir(0o700, parents=True, exist_ok=True)
        with atomically(folder() / name) as draft:
            draft.write_bytes(_seal(content) + content)


def trim() -> None:
    """Removes the pieces that were used longest ago."""
    with suppress(OSError):  # such as when another process is trimming too
        total, found = 0, {path: path.stat() for path in folder().iterdir()}
        for path in sorted(found, key=lambda path: -found[path].st_mtime):
            total += found[path].st_size
            if total > MOST_BYTES:
                path.unlink()


def _seal(content: bytes) -> bytes:
    return hashlib.sha256(content).digest()
