"""Encodes frames as a segment of a movie, and skips those that repeat the one before."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import av
from av.container import OutputContainer
from av.video.frame import PictureType
from av.video.reformatter import ColorPrimaries, ColorRange, Colorspace, ColorTrc

from duallyflat.pipeline.media import holds
from duallyflat.pipeline.media.conversion import SITING, Picture
from duallyflat.pipeline.media.tiles import Pixels, Sink, Tiles
from duallyflat.pipeline.spec.video_options import Quality

# Limits on the gap between key frames, in seconds and in frames. A still decodes quickly.
KEY_SECONDS, KEY_INTERVAL, STILL_KEY_INTERVAL = 10, 240, 600


class Codec(NamedTuple):
    name: str
    pixels: str
    options: dict[str, str]


# With frames in order, segments join by renumbering. Line art is sharper without the deblocking filter.
# `stitchable` keeps the quantiser out of the header, which all parts of a movie share.
_X264 = "keyint=infinite:scenecut=0:ref=1:weightp=0:me=dia:no-deblock=1:stitchable=1"
# Looking for motion finer than a pixel pays when a camera moves, and costs a diagram a quarter more time.
_FOR_ANY_SCENE = ":subme=2"
# Most of a diagram stays as its key frame has it, so that gets the bits. Narrow dead zones clear trails.
_FOR_A_DIAGRAM = ":subme=0:ipratio=2.8:deadzone-inter=14:deadzone-intra=6"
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
    """In H.264, a frame that repeats the last is left out, and a ready-made packet takes its place."""

    def __init__(
        self, container: Any, codec: Codec, quality: Quality, alone: bool, most: int = KEY_INTERVAL
    ) -> None:
        self._container, self._quality, self._codec, self._alone = container, quality, codec, alone
        self._interval = key_interval(quality.fps, most)
        self._stream = container.add_stream(codec.name, rate=quality.fps)
        _configure(self._stream.codec_context, codec, quality, alone)
        self._picture, self._tick = Picture(codec.pixels, quality), 1 / quality.fps
        self._given = self._written = 0  # frames appended, and muxed
        self._encoded = -1  # the picture's revision that the encoder had last
        self._is_renumbered = False  # whether the encoder has missed a frame since its last key frame

    def append(self, pixels: Pixels, count: int, changed: Tiles | None) -> None:
        self.hold(self._picture.updated(pixels, changed), count)

    def hold(self, frame: av.VideoFrame, count: int) -> None:
        for number in range(self._given, self._given + count):
            is_key = number % self._interval == 0
            is_repeat = self._encoded == self._picture.revision and not is_key
            if not (is_repeat and self._codec is H264 and unchanged(self._quality, self._alone)):
                frame.pts, frame.time_base = number, self._tick
                frame.pict_type = PictureType.I if is_key else PictureType.NONE
                self._write(self._stream.encode(frame))
                self._encoded = self._picture.revision
        self._given += count

    def close(self) -> None:
        self._write(self._stream.encode())
        self._hold_until(self._given)

    def _write(self, packets: list[Any]) -> None:
        for packet in packets:
            self._hold_until(packet.pts)
            self._is_renumbered &= not packet.is_keyframe
            if self._is_renumbered:
                self._mux(holds.renumbered(bytes(packet), self._written % self._interval))
            else:
                self._container.mux(packet)
                self._written += 1

    def _hold_until(self, end: int) -> None:
        for number in range(self._written, end):
            self._mux(unchanged(self._quality, self._alone)[number % self._interval % holds.CYCLE])
            self._is_renumbered = True

    def _mux(self, data: bytes) -> None:
        packet = av.Packet(data)
        packet.stream, packet.time_base = self._stream, self._tick
        packet.pts, packet.dts, packet.duration = self._written, self._written, 1
        self._container.mux(packet)
        self._written += 1


def options(codec: Codec, quality: Quality, alone: bool) -> dict[str, str]:
    # The bytes depend on the number of threads, so that does not come from the machine.
    found = codec.options | {"threads": "3" if alone else "1", "thread_type": "frame"}
    found["g"] = str(key_interval(quality.fps))
    if codec is H264:
        # A frame that stays on screen longer gets more bits, by the rule of x264's own quality setting.
        octaves = math.log2(60 / min(max(float(quality.fps), 10), 60))
        found["qp"] = str(round(25 - 2.4 * octaves if alone else 28 - 3.6 * octaves))
        found["x264-params"] += _FOR_ANY_SCENE if alone else _FOR_A_DIAGRAM
    return found


def _configure(context: Any, codec: Codec, quality: Quality, alone: bool) -> None:
    context.options = options(codec, quality, alone)
    context.width, context.height, context.pix_fmt = quality.width, quality.height, codec.pixels
    context.framerate, context.time_base = quality.fps, 1 / quality.fps
    # The pixels are sRGB. Tagged with BT.709's curve, they would be shown paler by Safari and QuickTime.
    context.color_primaries, context.color_trc = ColorPrimaries.BT709, ColorTrc.IEC61966_2_1
    if codec.pixels.startswith("yuv"):
        context.colorspace, context.color_range = Colorspace.ITU709, ColorRange.MPEG
        context.options["chroma_sample_location"] = SITING
