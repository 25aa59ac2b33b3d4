"""Names for paths, files' contents and plain data that are the same on every machine."""

import hashlib
import json
import os
from pathlib import Path


def short_digest(facts: object) -> str:
    return hashlib.sha256(json.dumps(facts, sort_keys=True).encode()).hexdigest()[:20]


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:32]


def relative(path: Path, folder: Path) -> str:
    return Path(os.path.relpath(path, folder)).as_posix()


def portable(path: Path, folder: Path) -> str:
    """A path as a record holds it: from the folder, or from the home folder if only the file is in that."""
    home = Path.home()
    if path.is_relative_to(home) and not folder.is_relative_to(home):
        return f"~/{path.relative_to(home).as_posix()}"
    name = relative(path, folder)
    return f"./{name}" if name.startswith("~/") else name


def located(name: str, folder: Path) -> str:
    """The absolute path that `portable` gave this name."""
    return os.path.normpath(Path.home() / name[2:] if name.startswith("~/") else folder / name)
