"""Writes files so that a reader never sees half of one, and no work of the user's is lost."""

import os
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from duallyflat.errors import BadInput

DRAFTS = ".duallyflat-*.part"
RECORDS = "duallyflat*.record"
BACKUPS = "*.[0-9]*.bak"
_SUFFIXES = {"values": ".values.tex", "slides": ".slides.pdf"}


def suffix_of(format: str) -> str:
    return _SUFFIXES.get(format, f".{format}")


def split_name(name: str) -> tuple[str, str]:
    """A file's asset and format."""
    for format, suffix in _SUFFIXES.items():
        if name.lower().endswith(suffix):
            return name[: -len(suffix)], format
    return Path(name).stem, Path(name).suffix.lower().removeprefix(".")


def format_of(target: Path, formats: Collection[str]) -> str:
    """The format that a file's extension picks, once it is clear that the file can go there."""
    _, format = split_name(target.name)
    format = "pdf" if format == "slides" else format  # only a manifest makes a lecture's slides
    if format not in formats or not target.name.lower().endswith(suffix_of(format)):
        raise BadInput(
            f"cannot write {str(target)!r}: its name must end in {', '.join(map(suffix_of, formats))}"
        )
    if target.is_dir():
        raise BadInput(f"cannot write {str(target)!r}: it is a folder")
    check_folder(target.parent)
    return format


def check_folder(folder: Path) -> None:
    for path in (folder, *folder.parents):
        if path.exists() and not path.is_dir():
            raise BadInput(f"cannot write in {str(path)!r}: it is not a folder")


@contextmanager
def atomically(target: Path) -> Iterator[Path]:
    """A path beside the target, which replaces it only if the block succeeds."""
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(DRAFTS.replace("*", os.urandom(8).hex()))
    try:
        yield draft
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
