"""Encodes frames as segments, and joins segments and sound into a movie that plays right everywhere."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path
from typing import Any, NamedTuple

import av
import numpy as np
from av.video.reformatter import (
    ColorPrimaries,
    ColorRange,
    Colorspace,
    ColorTrc,
    Interpolation,
    VideoReformatter,
)
from numpy.typing import NDArray

from duallyflat.pipeline.screen import Quality

Pixels = NDArray[np.uint8]
Sink = Callable[[Pixels, int], None]  # RGBA pixels, and how many frames they last


class Sound(NamedTuple):
    samples: NDArray[np.int16]  # (count, channels)
    rate: int


class _Codec(NamedTuple):
    name: str
    pixels: str
    options: dict[str, str]


# With frames in order, segments join by renumbering. One thread gives the same bytes on any number of cores.
_H264 = _Codec("libx264", "yuv420p", {"preset": "veryfast", "qp": "22", "bf": "0", "threads": "1"})
_VP9_OPTIONS = {
    "deadline": "realtime",
    "cpu-used": "7",
    "crf": "22",
    "b": "0",
    "lag-in-frames": "0",
    "threads": "1",
}
_CODECS = {  # by extension, and whether there is alpha
    (".mp4", False): _H264,
    (".mov", False): _H264,
    (".mov", True): _Codec("qtrle", "argb", {"g": "250"}),
    (".webm", False): _Codec("libvpx-vp9", "yuv420p", _VP9_OPTIONS | {"g": "250"}),
    (".webm", True): _Codec("libvpx-vp9", "yuva420p", _VP9_OPTIONS | {"g": "250"}),
}
_EXACT = {"fflags": "+bitexact"}


@contextmanager
def segment(path: Path, quality: Quality, transparent: bool = False) -> Iterator[Sink]:
    """Opens a segment, and gives the function that appends frames to it."""
    codec = _CODECS[path.suffix, transparent]
    with av.open(str(path), "w", options=_EXACT) as container:
        stream: Any = container.add_stream(codec.name, rate=quality.fps, options=codec.options)
        stream.width, stream.height, stream.pix_fmt = quality.width, quality.height, codec.pixels
        conversion: dict[str, Any] = {
            "format": codec.pixels,
            "interpolation": Interpolation.AREA,
            "threads": 1,
        }
        context = stream.codec_context
        context.color_primaries, context.color_trc = ColorPrimaries.BT709, ColorTrc.BT709
        if codec.pixels.startswith("yuv"):
            context.colorspace, context.color_range = Colorspace.ITU709, ColorRange.MPEG
            conversion |= {"dst_colorspace": Colorspace.ITU709, "dst_color_range": ColorRange.MPEG}
        converter, written = VideoReformatter(), 0

        def append(pixels: Pixels, count: int) -> None:
            nonlocal written
            frame = converter.reformat(av.VideoFrame.from_numpy_buffer(pixels, format="rgba"), **conversion)
            frame.time_base = 1 / quality.fps
            for number in range(written, written + count):
                frame.pts = number
                container.mux(stream.encode(frame))
            written += count

        yield append
        container.mux(stream.encode())


def join(segments: Iterable[Path], target: Path, fps: Fraction, sound: Sound | None = None) -> None:
    """Copy the segments' packets onto one frame clock, with the index at the front for streaming."""
    is_webm = target.suffix == ".webm"
    index = {"cues_to_front": "1"} if is_webm else {"movflags": "+faststart"}
    with av.open(str(target), "w", options=_EXACT | index) as output:
        stream, track, written = None, None, 0
        for path in segments:
            with av.open(str(path)) as source:
                if stream is None:
                    stream = output.add_stream_from_template(source.streams.video[0], opaque=True)
                    stream.metadata.update(
                        {
                            k: v
                            for k, v in source.streams.video[0].metadata.items()
                            if k.lower() == "alpha_mode"
                        }
                    )
                    track = _Track(output, sound, "libopus" if is_webm else "aac") if sound else None
                for packet in filter(lambda packet: packet.size, source.demux(video=0)):
                    packet.stream, packet.time_base = stream, 1 / fps
                    packet.pts, packet.dts, packet.duration = written, written, 1
                    output.mux(packet)
                    written += 1
                    if track:
                        track.write_until(written / fps)
        if track:
            track.close()


class _Track:
    """Sound, written in step with the picture so that the file can be played as it arrives."""

    def __init__(self, output: Any, sound: Sound, codec: str) -> None:
        self._output, self._sound, self._written = output, sound, 0
        self._layout = "stereo" if sound.samples.shape[1] == 2 else "mono"
        self._stream = output.add_stream(codec, rate=48000, layout=self._layout, options={"b": "160k"})

    def write_until(self, seconds: Fraction) -> None:
        samples = self._sound.samples[self._written : round(seconds * self._sound.rate)]
        if len(samples):
            frame = av.AudioFrame.from_ndarray(samples.reshape(1, -1), format="s16", layout=self._layout)
            frame.sample_rate, frame.pts, frame.time_base = (
                self._sound.rate,
                self._written,
                Fraction(1, self._sound.rate),
            )
            self._output.mux(self._stream.encode(frame))
            self._written += len(samples)

    def close(self) -> None:
        """Sound that outlasts the picture is kept."""
        self.write_until(Fraction(len(self._sound.samples), self._sound.rate))
        self._output.mux(self._stream.encode())
