"""Encodes frames as H.264 segments and joins them into an MP4 that plays right everywhere."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path
from typing import Any

import av
from av.video.reformatter import (
    ColorPrimaries,
    ColorRange,
    Colorspace,
    ColorTrc,
    Interpolation,
    VideoReformatter,
)

from duallyflat.pipeline.manim_adapter import Pixels, Sink
from duallyflat.pipeline.qualities import Quality

# Without B-frames, segments join by renumbering. One thread gives the same bytes on any number of cores.
_X264 = {"preset": "veryfast", "qp": "22", "bf": "0", "threads": "1"}
_EXACT = {"fflags": "+bitexact"}


@contextmanager
def segment(path: Path, quality: Quality) -> Iterator[Sink]:
    """Opens a segment, and gives the function that appends frames to it."""
    with path.open("wb") as file, av.open(file, "w", format="mp4", options=_EXACT) as container:
        stream: Any = container.add_stream("libx264", rate=quality.fps, options=_X264)
        stream.width, stream.height, stream.pix_fmt = quality.width, quality.height, "yuv420p"
        codec = stream.codec_context
        codec.colorspace, codec.color_range = Colorspace.ITU709, ColorRange.MPEG
        codec.color_primaries, codec.color_trc = ColorPrimaries.BT709, ColorTrc.BT709
        converter, written = VideoReformatter(), 0

        def append(pixels: Pixels, count: int) -> None:
            nonlocal written
            frame = converter.reformat(
                av.VideoFrame.from_numpy_buffer(pixels, format="rgba"),
                format="yuv420p",
                dst_colorspace=Colorspace.ITU709,
                dst_color_range=ColorRange.MPEG,
                interpolation=Interpolation.AREA,
                threads=1,
            )
            frame.time_base = Fraction(1, quality.fps)
            for number in range(written, written + count):
                frame.pts = number
                container.mux(stream.encode(frame))
            written += count

        yield append
        container.mux(stream.encode())


def join(segments: Iterable[Path], target: Path, fps: int) -> None:
    """Copy the segments' packets onto one frame clock, with the index at the front for streaming."""
    # An absolute path cannot be mistaken for one of FFmpeg's protocols.
    with av.open(
        str(target.absolute()), "w", format="mp4", options=_EXACT | {"movflags": "+faststart"}
    ) as output:
        stream, written = None, 0
        for path in segments:
            with av.open(str(path.absolute())) as source:
                stream = stream or output.add_stream_from_template(source.streams.video[0])
                for packet in source.demux(video=0):
                    if packet.size:
                        packet.stream, packet.time_base = stream, Fraction(1, fps)
                        packet.pts, packet.dts, packet.duration = written, written, 1
                        output.mux(packet)
                        written += 1
