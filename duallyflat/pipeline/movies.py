"""Joins segments and sound into a movie that plays right everywhere, without encoding the picture again."""

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import av

from duallyflat.pipeline import encoders
from duallyflat.pipeline.screen import Quality
from duallyflat.pipeline.sounds import Sound, Track
from duallyflat.pipeline.tasks import Failure

_LONGEST_HOLD = 600  # frames; past this, a hold gets key frames of its own, so that seeking stays quick


class Cut(NamedTuple):
    """A movie, or those `frames` of it that start at a key frame. Its last is then held, in H.264 only."""

    path: Path
    frames: range | None = None
    hold: int = 0


class Mark(NamedTuple):
    title: str
    frames: range


def join(
    cuts: Sequence[Cut],
    target: Path,
    fps: Fraction,
    sound: Iterable[Sound] = (),
    chapters: Sequence[Mark] = (),
    title: str = "",
) -> None:
    """Copies packets onto one frame clock, with the index at the front for streaming."""
    is_webm = target.suffix == ".webm"
    index = {"cues_to_front": "1"} if is_webm else {"movflags": "+faststart"}
    with av.open(str(target), "w", options=encoders.EXACT | index) as output:
        with av.open(str(cuts[0].path)) as first:
            model = first.streams.video[0]
            stream: Any = output.add_stream_from_template(model, opaque=True)
            stream.metadata.update({k: v for k, v in model.metadata.items() if k.lower() == "alpha_mode"})
            header = model.codec_context.extradata
        output.metadata.update({"title": title} if title else {})
        output.set_chapters([_chapter(number, mark, fps) for number, mark in enumerate(chapters)])
        track = Track(output, sound, "libopus" if is_webm else "aac")
        packets = (packet for cut in cuts for packet in _packets(cut, fps, header, target))
        for number, packet in enumerate(packets):
            packet.stream, packet.time_base = stream, 1 / fps
            packet.pts, packet.dts, packet.duration = number, number, 1
            output.mux(packet)
            track.write_until((number + 1) / fps)
        track.close()


def last_frame(cut: Cut, fps: Fraction) -> av.VideoFrame:
    with av.open(str(cut.path)) as source:
        stream: Any = source.streams.video[0]
        last = round(((cut.frames.stop if cut.frames else stream.frames) - 1) / fps / stream.time_base)
        source.seek(last, stream=stream)
        return next(frame for frame in source.decode(stream) if frame.pts >= last)


def _chapter(number: int, mark: Mark, fps: Fraction) -> Any:
    times = {"start": mark.frames.start, "end": mark.frames.stop, "time_base": 1 / fps}
    return times | {"id": number, "metadata": {"title": mark.title}}


def _packets(cut: Cut, fps: Fraction, header: bytes | None, target: Path) -> Iterator[Any]:
    with av.open(str(cut.path)) as source:
        stream: Any = source.streams.video[0]
        if stream.codec_context.extradata != header:
            raise Failure("its parts are encoded in different ways, and cannot be joined")
        quality, since_key = Quality(stream.width, stream.height, fps), 0
        if cut.frames:
            source.seek(round(cut.frames.start / fps / stream.time_base), stream=stream)
        packets = (packet for packet in source.demux(stream) if packet.size)
        for packet in islice(packets, len(cut.frames) if cut.frames else None):
            since_key = 1 if packet.is_keyframe else since_key + 1
            yield packet
    for number in range(since_key, since_key + min(cut.hold, _LONGEST_HOLD)):
        yield encoders.unchanged_in_file(quality, number)
    if cut.hold > _LONGEST_HOLD:
        still = target.with_stem(f"{target.stem}-held")
        encoders.write_still(still, quality, last_frame(cut, fps), cut.hold - _LONGEST_HOLD)
        yield from _packets(Cut(still), fps, header, target)
        still.unlink()
