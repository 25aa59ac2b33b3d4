"""Converts frames to an encoder's own format, and only where they have changed."""

from functools import lru_cache
from typing import Any

import av
import numpy as np
from av.video.reformatter import ColorRange, Colorspace, Interpolation, VideoReformatter
from numpy.lib.stride_tricks import sliding_window_view

from duallyflat.pipeline.media.tiles import SIDE, Pixels, Tiles
from duallyflat.pipeline.spec.video_options import Quality

# Colour is averaged over 2 by 2 pixels, and exactly, so that a part comes out as it would within the whole.
_SAMPLING = Interpolation.AREA | Interpolation.FULL_CHR_H_INP | Interpolation.BITEXACT
SITING = "center"  # of those 2 by 2 pixels; unless told, a player takes "left"
_STRIP = 32  # tiles that are converted at once, side by side
_MOST_TILED = 0.4  # of the frame; beyond this share, converting it whole is quicker
_SCALES = (1, 2, 2)  # of the planes Y, U and V


class Picture:
    """A frame that is kept up to date. In YUV its `revision` rises only when some value does change."""

    def __init__(self, layout: str, quality: Quality) -> None:
        self.revision = 0
        self._layout, self._time_base = layout, 1 / quality.fps
        self._is_tiled = layout == "yuv420p" and min(quality[:2]) >= SIDE
        self._planes: list[Pixels] = []
        self._strip = np.zeros((SIDE, _STRIP, SIDE), np.uint32)

    def updated(self, pixels: Pixels, changed: Tiles | None) -> av.VideoFrame:
        if self._planes and self._is_tiled and changed is not None and changed.mean() < _MOST_TILED:
            self._update_tiles(pixels, changed)
        elif not self._planes or changed is None or changed.any():
            self._frame, before = _converted(pixels, self._layout), self._planes
            self._frame.time_base, self._planes = self._time_base, _planes(self._frame)
            self.revision += not (before and all(map(np.array_equal, before, self._planes)))
            self._windows: list[Pixels] = []
        return self._frame

    def _update_tiles(self, pixels: Pixels, changed: Tiles) -> None:
        """A tile that the frame's edge cuts off is moved inwards, so that all have one size."""
        self._windows = self._windows or [
            sliding_window_view(plane, (SIDE // scale,) * 2, writeable=True)
            for plane, scale in zip(self._planes, _SCALES, strict=True)
        ]
        source = sliding_window_view(pixels.view(np.uint32)[..., 0], (SIDE, SIDE))
        corners = np.minimum(SIDE * np.argwhere(changed), np.subtract(source.shape[:2], 1)).T
        is_new = False
        for first in range(0, corners.shape[1], _STRIP):
            tops, lefts = some = corners[:, first : first + _STRIP]
            self._strip[:, : len(tops)] = source[tops, lefts].swapaxes(0, 1)
            strip = _converted(self._strip.view(np.uint8).reshape(SIDE, -1, 4), self._layout)
            for windows, plane, scale in zip(self._windows, _planes(strip), _SCALES, strict=True):
                tiles = plane.reshape(len(plane), _STRIP, -1)[:, : len(tops)].swapaxes(0, 1)
                places = tuple(some // scale)
                is_new = is_new or not np.array_equal(windows[places], tiles)
                windows[places] = tiles
        self.revision += is_new


def _converted(pixels: Pixels, layout: str) -> av.VideoFrame:
    rules: dict[str, Any] = {"interpolation": _SAMPLING, "threads": 1}
    if layout.startswith("yuv"):
        rules |= {"dst_colorspace": Colorspace.ITU709, "dst_color_range": ColorRange.MPEG}
    source = av.VideoFrame.from_numpy_buffer(pixels, format="rgba")
    return _converter(pixels.shape).reformat(source, format=layout, **rules)


@lru_cache(maxsize=8)
def _converter(shape: tuple[int, ...]) -> VideoReformatter:
    """One for each size, since setting one up takes longer than converting a strip."""
    return VideoReformatter()


def _planes(frame: Any) -> list[Pixels]:
    return [np.frombuffer(each, np.uint8).reshape(each.height, -1)[:, : each.width] for each in frame.planes]
