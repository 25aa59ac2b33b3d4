"""Lets scenes that use manim-voiceover find and share their takes, which may have cost money to make."""

import os
import sys
from contextlib import ExitStack, suppress
from pathlib import Path

from manim import config

from duallyflat.pipeline.dependencies import cache
from duallyflat.pipeline.spec.portable import short_digest

_held = ExitStack()  # until the process ends


def find_voiceovers(beside: Path) -> None:
    """Manim's media folder is where Manim was run: here, or else beside the scene's file."""
    takes = Path(config.media_dir, "voiceovers")
    if not takes.is_dir() and (beside / takes).is_dir():
        config.media_dir = os.path.relpath(beside / config.media_dir)


def wait_for_voiceovers() -> None:
    """Scenes that share a media folder take turns, or each would pay for a take and overwrite the index."""
    if "manim_voiceover" not in sys.modules:
        return
    from filelock import FileLock

    name = short_digest(str(Path(config.media_dir).resolve()))
    with suppress(OSError):  # a cache that cannot be written never stops a build
        _held.enter_context(FileLock(cache.home() / "locks" / f"{name}.lock"))
