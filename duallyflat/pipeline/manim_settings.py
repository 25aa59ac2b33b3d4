"""Manim's settings during a render."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from manim import config, tempconfig

from duallyflat.diagrams.parameters import blame
from duallyflat.pipeline.screen import SHEET_WIDTH, Quality, Screen, checked_fps, checked_size


def keep_files_in(scratch: Path) -> None:
    """For the rest of the process, since a user's file may set text as it is imported."""
    config.media_dir = str(scratch)


@contextmanager
def configured(screen: Screen) -> Iterator[Quality]:
    """Manim's settings for a render. What the screen leaves open stays as the user set it."""
    with blame("manim.cfg"):
        size = screen.size or checked_size([config.pixel_width, config.pixel_height])
        quality = Quality(*size, screen.fps or checked_fps(config.frame_rate))
    if screen.sheet:
        height = max(1, round(SHEET_WIDTH * quality.height / max(size)))
        quality = Quality(max(1, round(SHEET_WIDTH * quality.width / max(size))), height, quality.fps)
    settings = {
        "pixel_width": quality.width,
        "pixel_height": quality.height,
        "frame_rate": float(quality.fps),
        "background_opacity": float(not screen.transparent),
        "seed": config.seed or 0,
        "dry_run": True,
        "disable_caching": True,
        "renderer": "cairo",
        "progress_bar": "none",
        "verbosity": "WARNING",
        **dict.fromkeys(
            ("preview", "live_preview", "enable_gui", "show_in_file_browser", "log_to_file"), False
        ),
    }
    with tempconfig(settings):
        yield quality
