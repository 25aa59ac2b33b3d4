"""Which parameters name a file of data. A build asks this of every asset, so it imports nothing heavy."""

import os
from collections.abc import Mapping
from pathlib import Path

from duallyflat.keyboard import QUOTES

SUFFIXES = (".csv", ".tsv", ".npy")


def table_path(value: object) -> Path | None:
    """The file that a value names, perhaps as it was typed on Windows."""
    if not isinstance(value, str | os.PathLike) or "\0" in (typed := str(os.fspath(value))):
        return None
    path = Path(os.path.expanduser(typed.strip(f"{QUOTES} ").replace("\\", "/")))  # noqa: PTH111
    return path if path.suffix.lower() in SUFFIXES else None


def table_paths(params: Mapping[str, object]) -> dict[str, Path]:
    return {key: path for key, value in params.items() if (path := table_path(value))}


def public_name(path: Path) -> str:
    """What a caption calls a file. It does not say where the author keeps one outside the project."""
    return path.name if path.is_absolute() or ".." in path.parts else path.as_posix()
