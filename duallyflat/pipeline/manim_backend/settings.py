"""Manim's settings during a render."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from manim import config, tempconfig
from manim.mobject.text import text_mobject
from manim.utils import unit

from duallyflat.errors import blame
from duallyflat.pipeline.spec.video_options import (
    QUALITIES,
    SHEET_WIDTH,
    Quality,
    Size,
    VideoOptions,
    at_resolution,
    checked_fps,
    checked_size,
    fitted,
)

_PIXELS, _FRAME = ("pixel_width", "pixel_height"), ("frame_width", "frame_height")
_FULL_HD = QUALITIES["h"][:2]
_NO_FILES_OR_WINDOWS = {
    "dry_run": True,
    "disable_caching": True,
    "renderer": "cairo",
    "progress_bar": "none",
    "verbosity": "WARNING",
    **dict.fromkeys(("preview", "live_preview", "enable_gui", "show_in_file_browser", "log_to_file"), False),
}


def keep_files_in(scratch: Path) -> None:
    """Moves Manim's working files for the rest of the process. `media_dir` stays, for plugins' files."""
    for key in ("tex_dir", "text_dir", "images_dir", "video_dir", "log_dir"):
        config[key] = config[key].replace("{media_dir}", str(scratch))


class Setup:
    """The user's code first sees the size that was asked for, as under `manim render`, and may change it."""

    def __init__(self, options: VideoOptions) -> None:
        self._options, self._cfg_size = options, config.frame_size
        self._apply(self._asked(self._cfg_size))
        self._values = config._d = _Watched(config._d)

    def settle(self, *, fills: bool = False) -> Quality:
        """Fixes the size and rate, just before the camera is made. A scene that `fills` suits any shape."""
        options, own = self._options, self._own_size()
        shape = own or self._frame_shape()
        _lay_out_by(_AtSize(own or config.frame_size))
        with blame("the scene's config"):
            size = self._asked(shape) or checked_size(list(config.frame_size))
            fps = options.fps or checked_fps(config.frame_rate)
        if options.sheet:
            width, height = (max(1, round(SHEET_WIDTH * side / max(size))) for side in size)
            size = width, height
        self._apply(fitted(shape, size) if options.size and not fills else size)
        config.frame_rate = float(fps)
        return Quality(*size, fps)

    def _asked(self, shape: Size) -> Size | None:
        size = self._options.size
        return at_resolution(shape, min(size)) if size and self._options.keeps_shape else size

    def _apply(self, size: Size | None) -> None:
        config.update(_NO_FILES_OR_WINDOWS)
        config.frame_size = size or config.frame_size
        config.frame_rate = float(self._options.fps or config.frame_rate)
        config.background_opacity, config.seed = float(not self._options.transparent), config.seed or 0

    def _own_size(self) -> Size | None:
        """The size that the scene's code has set, or else that of its manim.cfg unless that is 16:9."""
        written, seen = self._values.written, self._values.written | self._values.read
        if not written.intersection(_PIXELS):
            return None if fitted(self._cfg_size, _FULL_HD) == _FULL_HD else self._cfg_size
        # A side that the code neither set nor read is the one from manim.cfg, not the one asked for.
        width, height = (
            config[key] if key in seen else side for key, side in zip(_PIXELS, self._cfg_size, strict=True)
        )
        return width, height

    def _frame_shape(self) -> Size:
        """Some scenes set only their frame, and leave the pixels to the command line."""
        size = self._options.size
        frame = round(1000 * config.frame_width), round(1000 * config.frame_height)
        is_upright = frame[0] <= frame[1] and all(
            key in self._values.written or config._parser.has_option("CLI", key) for key in _FRAME
        )
        return frame if size and (is_upright or fitted(frame, size) == size) else _FULL_HD


class _AtSize:
    """Manim's settings, with another size in pixels."""

    def __init__(self, size: Size) -> None:
        self.pixel_width, self.pixel_height = size

    def __getattr__(self, key: str) -> Any:
        return getattr(config, key)

    def __getitem__(self, key: str) -> Any:
        return getattr(self, key)


def _lay_out_by(settings: object) -> None:
    """Text wrapping and the unit `Pixels` depend on the size in pixels, and must not change with ours."""
    for module in (text_mobject, unit):
        vars(module)["config"] = settings


class _Watched(dict[str, Any]):
    """Manim's settings, with the names of those that were read and written."""

    def __init__(self, values: dict[str, Any]) -> None:
        super().__init__(values)
        self.read: set[str] = set()
        self.written: set[str] = set()

    def __getitem__(self, key: str) -> Any:
        self.read.add(key)
        return super().__getitem__(key)

    def __setitem__(self, key: str, value: Any) -> None:
        self.written.add(key)
        super().__setitem__(key, value)


@contextmanager
def configured(options: VideoOptions) -> Iterator[Setup]:
    """Manim's settings for a render. What the options leave open stays as the user sets it."""
    with tempconfig({}):
        try:
            yield Setup(options)
        finally:
            config._d = dict(config._d)
            _lay_out_by(config)
