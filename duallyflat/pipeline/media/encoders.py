"""Encodes frames as a segment of a movie, converting only what changed and skipping most of a hold."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import av
import numpy as np
from av.container import OutputContainer
from av.video.frame import PictureType
from av.video.reformatter import (
    ColorPrimaries,
    ColorRange,
    Colorspace,
    ColorTrc,
    Interpolation,
    VideoReformatter,
)

from duallyflat.pipeline.media import holds
from duallyflat.pipeline.media.tiles import Pixels, Sink, Tiles, areas
from duallyflat.pipeline.spec.video_options import Quality

# Limits on the gap between key frames, in seconds and in frames. A still decodes quickly.
KEY_SECONDS, KEY_INTERVAL, STILL_KEY_INTERVAL = 10, 240, 600
# Colour is averaged over 2 by 2 pixels, and exactly, so that a part comes out as it would within the whole.
_SAMPLING = Interpolation.AREA | Interpolation.FULL_CHR_H_INP | Interpolation.BITEXACT
_SITING = "center"  # of those 2 by 2 pixels; unless told, a player takes "left"


class Codec(NamedTuple):
    name: str
    pixels: str
    options: dict[str, str]


# With frames in order, segments join by renumbering. Line art is sharper without the deblocking filter.
_X264 = "keyint=infinite:scenecut=0:ref=1:weightp=0:me=dia:no-deblock=1"
H264 = Codec("libx264", "yuv420p", {"preset": "veryfast", "bf": "0", "forced-idr": "1", "x264-params": _X264})
_VP9 = {"deadline": "realtime", "cpu-used": "7", "crf": "22", "b": "0", "lag-in-frames": "0"}
_CODECS = {  # by extension, and whether there is alpha
    (".mp4", False): H264,
    (".mov", False): H264,
    (".mov", True): Codec("qtrle", "argb", {}),
    (".webm", False): Codec("libvpx-vp9", "yuv420p", _VP9),
    (".webm", True): Codec("libvpx-vp9", "yuva420p", _VP9),
}


def new_movie(path: Path, *, index_first: bool = False) -> OutputContainer:
    if path.suffix == ".webm":
        flags = {"cues_to_front": str(int(index_first))}
    else:
        # Without write_colr, a mov in RGB would get no colour tags, as it has no matrix to name.
        flags = {"movflags": "+write_colr" + "+faststart" * index_first}
    return av.open(str(path), "w", options={"fflags": "+bitexact"} | flags)


def key_interval(fps: Fraction, most: int = KEY_INTERVAL) -> int:
    """In frames."""
    return min(math.floor(KEY_SECONDS * fps), most)


@contextmanager
def segment(
    path: Path, quality: Quality, transparent: bool = False, *, alone: bool = False
) -> Iterator[Sink]:
    """Opens a segment. A scene that one process plays `alone` leaves cores free for the encoder."""
    with new_movie(path) as container:
        encoder = _Encoder(container, _CODECS[path.suffix, transparent], quality, alone)
        yield encoder.append
        encoder.close()


def write_still(path: Path, quality: Quality, frame: av.VideoFrame, count: int) -> None:
    """A segment that holds a frame which is already in the encoder's format."""
    with new_movie(path) as container:
        encoder = _Encoder(container, H264, quality, alone=False, most=STILL_KEY_INTERVAL)
        encoder.hold(frame, count)
        encoder.close()


@cache
def unchanged(quality: Quality, alone: bool, /) -> list[bytes]:
    """A cycle of ready-made "no change" packets for this set-up of x264. It is empty if they are unsafe."""
    context = av.CodecContext.create(H264.name, "w")
    _configure(context, H264, quality, alone)
    return holds.ready_made(context)


class _Encoder:
    """In H.264, a hold leaves out whole cycles of frames, and ready-made packets take their place."""

    def __init__(
        self, container: Any, codec: Codec, quality: Quality, alone: bool, most: int = KEY_INTERVAL
    ) -> None:
        self._container, self._quality, self._codec, self._alone = container, quality, codec, alone
        self._interval = key_interval(quality.fps, most)
        self._stream = container.add_stream(codec.name, rate=quality.fps)
        _configure(self._stream.codec_context, codec, quality, alone)
        self._picture = Picture(codec.pixels, quality)
        self._due = self._given = self._written = 0  # frames appended, sent to be encoded, and muxed

    def append(self, pixels: Pixels, count: int, changed: Tiles | None) -> None:
        if changed is None or changed.any():
            self._catch_up()
            self._frame = self._picture.updated(pixels, changed)
        self._due += count

    def hold(self, frame: av.VideoFrame, count: int) -> None:
        self._frame, frame.time_base = frame, 1 / self._quality.fps
        self._due += count

    def close(self) -> None:
        self._catch_up()
        self._write(self._stream.encode())
        self._hold_until(self._given)

    def _catch_up(self) -> None:
        """Encodes the current picture for all the frames that it lasts."""
        while self._given < self._due:
            phase = self._given % self._interval
            self._frame.pts = self._given
            self._frame.pict_type = PictureType.NONE if phase else PictureType.I
            self._write(self._stream.encode(self._frame))
            self._given += 1
            cycles = min(self._due - self._given, self._interval - phase - 1) // holds.CYCLE
            if cycles and self._codec is H264 and unchanged(self._quality, self._alone):
                self._given += cycles * holds.CYCLE

    def _write(self, packets: list[Any]) -> None:
        for packet in packets:
            self._hold_until(packet.pts)
            self._container.mux(packet)
            self._written += 1

    def _hold_until(self, end: int) -> None:
        for number in range(self._written, end):
            packet = av.Packet(unchanged(self._quality, self._alone)[number % self._interval % holds.CYCLE])
            packet.stream, packet.time_base = self._stream, 1 / self._quality.fps
            packet.pts, packet.dts, packet.duration = number, number, 1
            self._container.mux(packet)
        self._written = end


def options(codec: Codec, quality: Quality, alone: bool) -> dict[str, str]:
    # The bytes depend on the number of threads, so that does not come from the machine.
    found = codec.options | {"threads": "3" if alone else "1", "thread_type": "frame"}
    found["g"] = str(key_interval(quality.fps))
    if codec is H264:
        # A frame that stays on screen longer gets more bits, by the rule of x264's own quality setting.
        found["qp"] = str(round(25 + 2.4 * math.log2(min(max(float(quality.fps), 10), 60) / 60)))
        # Looking for motion finer than a pixel pays when a camera moves, and hardly in a diagram.
        found["x264-params"] += f":subme={2 if alone else 0}"
    return found


def _configure(context: Any, codec: Codec, quality: Quality, alone: bool) -> None:
    context.options = options(codec, quality, alone)
    context.width, context.height, context.pix_fmt = quality.width, quality.height, codec.pixels
    context.framerate, context.time_base = quality.fps, 1 / quality.fps
    # The pixels are sRGB. Tagged with BT.709's curve, they would be shown paler by Safari and QuickTime.
    context.color_primaries, context.color_trc = ColorPrimaries.BT709, ColorTrc.IEC61966_2_1
    if codec.pixels.startswith("yuv"):
        context.colorspace, context.color_range = Colorspace.ITU709, ColorRange.MPEG
        context.options["chroma_sample_location"] = _SITING


class Picture:
    """A frame in an encoder's own format, kept up to date part by part."""

    def __init__(self, layout: str, quality: Quality) -> None:
        self._layout, self._time_base = layout, 1 / quality.fps
        self._frame: av.VideoFrame | None = None

    def updated(self, pixels: Pixels, changed: Tiles | None) -> av.VideoFrame:
        if self._frame is None or changed is None or self._layout != "yuv420p":
            self._frame = self._converted(pixels)
            self._frame.time_base, self._planes = self._time_base, _planes(self._frame)
            return self._frame
        for rows, columns in areas(changed):
            part = _planes(self._converted(pixels[rows, columns]))
            for plane, new, scale in zip(self._planes, part, (1, 2, 2), strict=True):
                plane[rows.start // scale :, columns.start // scale :][: len(new), : new.shape[1]] = new
        return self._frame

    def _converted(self, pixels: Pixels) -> av.VideoFrame:
        rules: dict[str, Any] = {"interpolation": _SAMPLING, "threads": 1}
        if self._layout.startswith("yuv"):
            rules |= {"dst_colorspace": Colorspace.ITU709, "dst_color_range": ColorRange.MPEG}
        source = av.VideoFrame.from_numpy_buffer(pixels, format="rgba")
        return _converter(pixels.shape).reformat(source, format=self._layout, **rules)


@lru_cache(maxsize=128)
def _converter(shape: tuple[int, ...]) -> VideoReformatter:
    """One for each size, since setting one up takes longer than converting a small part."""
    return VideoReformatter()


def _planes(frame: Any) -> list[Pixels]:
    return [np.frombuffer(each, np.uint8).reshape(each.height, -1)[:, : each.width] for each in frame.planes]
