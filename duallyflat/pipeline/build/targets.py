"""Checks and backups that are made before an output replaces a file."""

import os
from collections.abc import Iterable
from itertools import count
from pathlib import Path

from duallyflat.errors import BadInput
from duallyflat.pipeline.dependencies.digests import ABSENT, digest
from duallyflat.pipeline.dependencies.fingerprints import Dependencies
from duallyflat.pipeline.workers.progress import say


def check_not_among(target: Path, inputs: Iterable[Path]) -> None:
    if target.exists() and any(path.exists() and path.samefile(target) for path in inputs):
        raise BadInput(f"{target} is one of its own inputs; give the output another name or folder")


def without_target(uses: Dependencies, target: Path) -> Dependencies:
    """Code may look for its own output, or save a copy there, but not read it."""
    read = (
        lookup.path for lookup, answer in uses.lookups.items() if lookup.kind == "files" and answer != ABSENT
    )
    check_not_among(target, (Path(path) for path in read if path not in uses.written))
    own = {os.path.abspath(target), str(target.resolve())}  # noqa: PTH100
    return uses._replace(
        lookups={each: answer for each, answer in uses.lookups.items() if each.path not in own}
    )


def back_up(target: Path, *ours: str) -> Path | None:
    """Sets the file aside if it holds the user's work: anything but the contents with these digests."""
    if target.is_symlink() or digest(target) in (ABSENT, *ours) or not target.stat().st_size:
        return None
    names = (target.with_name(f"{target.name}.{number}.bak") for number in count(1))
    backup = target.rename(next(name for name in names if not os.path.lexists(name)))
    say(f"kept the old {target.name} as {backup}, since it may hold your own work")
    return backup
