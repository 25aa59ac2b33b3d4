"""The files that make up duallyflat itself."""

import os
import time
from collections.abc import Iterator
from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[2]
_TEMPLATES = str(PACKAGE / "pipeline" / "templates")

templates_read: set[Path] = set()  # by this process; they count as its modules do


def files() -> Iterator[str]:
    """The absolute paths of all modules and templates."""
    for folder, folders, names in os.walk(PACKAGE):
        folders[:] = (name for name in folders if name != "__pycache__")
        has_templates = folder.startswith(_TEMPLATES)
        yield from (f"{folder}/{name}" for name in names if has_templates or name.endswith(".py"))


def name_of(file: str | Path) -> str:
    """What a fingerprint calls one of the files."""
    return Path(os.path.relpath(file, PACKAGE)).as_posix()


def was_saved_since(moment: float, *inputs: Path) -> bool:
    """If so, the files may not hold the code that is running, or the `inputs` what it read."""
    paths = [*map(Path, files()), *filter(Path.exists, inputs)]
    return any(moment - 0.1 < path.stat().st_mtime < time.time() + 1 for path in paths)
