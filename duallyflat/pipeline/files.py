"""Writes files so that a reader never sees half of one."""

import secrets
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from duallyflat.errors import BadInput


def format_of(target: Path, formats: Collection[str]) -> str:
    """The format that a file's extension picks, once it is clear that the file can go there."""
    extension = target.suffix.lower().removeprefix(".")
    if extension not in formats:
        raise BadInput(
            f"cannot write {str(target)!r}: its name must end in {', '.join('.' + f for f in formats)}"
        )
    if target.is_dir():
        raise BadInput(f"cannot write {str(target)!r}: it is a folder")
    for parent in target.parents:
        if parent.exists() and not parent.is_dir():
            raise BadInput(f"cannot write {str(target)!r}: {str(parent)!r} is not a folder")
    return extension


@contextmanager
def atomically(target: Path) -> Iterator[Path]:
    """A path beside the target, which replaces it only if the block succeeds."""
    target = target.resolve()  # write through a link, and keep the link
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{secrets.token_hex(8)}.part")
    try:
        yield draft
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
